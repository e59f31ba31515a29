//! Raw sequencing counts, put on the scale `log2(1 + 10^6 * count / depth)`.
//!
//! A sample's depth is the sum of its counts, so the step uses no other sample and cannot leak
//! between folds. Law et al. (2014), "voom", Genome Biology 15:R29. The cost is one pass over the table.

use serde::{Deserialize, Serialize};

use super::Values;
use crate::data::View;

/// Sums are kept in whole multiples of 2^-20, so that they do not depend on the order of the terms.
const UNIT: f64 = (1 << 20) as f64;

/// A missing cell is 0.
fn units(count: f64) -> i128 {
    i128::from((count * UNIT) as i64)
}

/// Whether `table` looks like raw sequencing counts.
///
/// Counts are never negative and are mostly whole, even salmon's. Unlike genotypes and scores, many
/// features pass 10. Unlike compositions, the samples' totals differ. Unlike intensities, they go
/// down to single reads, and grow more common on the way unless sequencing was very deep.
pub fn is_counts(table: &View) -> bool {
    // Adding 2^23 rounds away a fraction. This pass vectorises, and most tables go no further.
    const WHOLE_FROM: f32 = (1 << 23) as f32;
    let columns = || (0..table.n_columns()).map(|j| table.column(j).measured());
    let (mut fractions, mut reads, mut is_negative) = (0_usize, 0_usize, false);
    for column in columns() {
        for v in column {
            fractions += usize::from((v < WHOLE_FROM) & (v + WHOLE_FROM - WHOLE_FROM != v));
            reads += usize::from(v >= 1.0);
            is_negative |= v < 0.0;
        }
    }
    if 2 * fractions > reads || is_negative {
        return false;
    }
    // How many cells hold 0, 1, ..., 19, then how many hold more.
    let mut tally = [0_usize; 21];
    columns()
        .flatten()
        .filter(|value| !value.is_nan())
        .for_each(|value| tally[(value as usize).min(20)] += 1);
    let cells = |from: usize, to: usize| tally[from..=to].iter().sum::<usize>();
    let large = columns().filter(|column| column.clone().any(|value| value > 10.0));
    // A few dozen whole numbers are more likely clinical measures.
    if table.n_columns() < 50 || large.count() < 10.max(table.n_columns() / 100) || cells(0, 5) == 0
    {
        return false;
    }
    let totals = depths(table);
    let spread = totals.iter().copied().fold(0.0, f64::max)
        / totals.iter().copied().fold(f64::MAX, f64::min);
    let is_falling = 5 * cells(2, 10) > 6 * cells(11, 19);
    // Intensities that were cut off at 0 or 1 pile up there, with no slope above the pile.
    let is_clipped = cells(0, 1) > 3 * cells(2, 10);
    let is_complete = cells(0, 20) == table.n_rows() * table.n_columns();
    if is_falling { spread > 1.001 } else { spread > 1.5 && is_complete && !is_clipped }
}

/// The sum of each sample's counts, whatever the order of the columns.
pub fn depths(matrix: &View) -> Vec<f64> {
    let mut sums = vec![0; matrix.n_rows()];
    for column in 0..matrix.n_columns() {
        for (sum, count) in sums.iter_mut().zip(matrix.column(column).measured()) {
            *sum += units(count.into());
        }
    }
    sums.into_iter().map(|sum| sum as f64 / UNIT).collect()
}

/// Replaces counts by log2(1 + counts per million). Missing cells stay missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LogCpm {
    /// How many features had reads in training, and so made up the depths.
    pub n_features: usize,
}

impl LogCpm {
    pub fn apply(&self, values: &mut Values) {
        let scale = |&depth: &f64| if depth > 0.0 { 1e6 / depth } else { 0.0 };
        let scales: Vec<f64> = values.depths().iter().map(scale).collect();
        values.change(|_, counts| {
            for (count, scale) in counts.iter_mut().zip(&scales).filter(|(count, _)| **count > 0.0)
            {
                *count = libm::log2f((1.0 + f64::from(*count) * scale) as f32);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Matrix;

    fn is_counts(matrix: &Matrix) -> bool {
        super::is_counts(&View::new(matrix))
    }

    fn depths(matrix: &Matrix) -> Vec<f64> {
        super::depths(&View::new(matrix))
    }

    /// Levels spread evenly on the log scale from 0.1 to 2,000, in samples whose odd rows are `ratio` times deeper.
    fn levels(ratio: f32, finish: impl Fn(f32) -> f32) -> Matrix {
        Matrix::from_fn(12, 200, |row, column| {
            let depth = (1.0 + row as f32 / 50.0) * if row % 2 == 1 { ratio } else { 1.0 };
            finish(0.1 * 1.051_f32.powi(column as i32) * depth)
        })
    }

    #[test]
    fn counts_are_told_from_other_values() {
        assert!(is_counts(&levels(1.0, f32::round)));
        assert!(is_counts(&levels(1.0, |level| if level > 500.0 { level } else { level.round() })));
        let counts = levels(1.0, f32::round);
        let with_age =
            |row: usize, column: usize| if column == 0 { 30 + row } else { (row + column) % 3 };
        for (what, matrix) in [
            ("intensities", levels(2.0, |level| level)),
            ("with negatives", levels(2.0, |level| level.round() - 1.0)),
            ("with a floor", levels(2.0, |level| level.round().max(20.0))),
            (
                "clipped",
                Matrix::from_fn(12, 200, |row, column| {
                    (column + 10 * row).saturating_sub(150) as f32
                }),
            ),
            ("genotypes", Matrix::from_fn(12, 200, |row, column| with_age(row, column) as f32)),
            (
                "rarefied",
                Matrix::from_fn(12, 200, |row, column| counts.column((row + column) % 200)[0]),
            ),
        ] {
            assert!(!is_counts(&matrix), "{what}");
        }
    }

    #[test]
    fn the_scale_is_log2_of_one_plus_counts_per_million() {
        let matrix = Matrix::new(3, 2, vec![3.0, 0.0, f32::NAN, 999_997.0, 0.0, 7.0]);
        let depths = depths(&matrix);
        assert_eq!(depths, [1e6, 0.0, 7.0]);
        let mut values = Values::new(View::new(&matrix), 2, Some(&depths));
        LogCpm { n_features: 2 }.apply(&mut values);
        let matrix = values.view().to_matrix();
        assert_eq!(matrix.column(0)[..2], [2.0, 0.0]);
        assert!(matrix.column(0)[2].is_nan());
        assert!((matrix.column(1)[2] - 19.931_57).abs() < 1e-4);
    }

    #[test]
    fn depths_do_not_depend_on_the_order_of_columns() {
        let counts = vec![1e-9, 0.3, 1e11, 7e-7, 12.345];
        let reversed = counts.iter().rev().copied().collect();
        assert_eq!(depths(&Matrix::new(1, 5, counts)), depths(&Matrix::new(1, 5, reversed)));
    }
}
