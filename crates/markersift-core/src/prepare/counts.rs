//! Raw sequencing counts, put on the scale `log2(1 + 10^6 * count / depth)`.
//!
//! A sample's depth is the sum of its counts, so the step uses no other sample and cannot leak
//! between folds. Law et al. (2014), "voom", Genome Biology 15:R29. The cost is one pass over the table.

use crate::data::{Labels, Note};
use crate::{Error, Matrix, Result};

crate::words! {
    /// Whether the values are raw sequencing counts.
    #[derive(Default)]
    pub enum Counts {
        /// Decided by [`is_counts`].
        #[default]
        Auto,
        /// They are.
        Yes,
        /// They are not: use them as they stand.
        No,
    }
}

/// Sums are kept in whole multiples of 2^-20, so that they do not depend on the order of the terms.
const UNIT: f64 = (1 << 20) as f64;

/// The reads that a feature needs, on average in the shallowest class, to be free of depth.
/// It is also the default of edgeR's `filterByExpr`.
const MIN_READS: f64 = 10.0;

/// A missing cell is 0.
fn units(count: f64) -> i128 {
    i128::from((count * UNIT) as i64)
}

/// Puts `matrix` on the log scale if it holds counts, and takes from `candidates` those that would mark depth.
/// Returns how many those were, or None if the values are not counts.
pub fn rescale(
    matrix: &mut Matrix,
    choice: Counts,
    labels: &Labels,
    candidates: &mut Vec<usize>,
    notes: &mut Vec<Note>,
) -> Result<Option<usize>> {
    if choice == Counts::No || choice == Counts::Auto && !is_counts(matrix) {
        return Ok(None);
    }
    if matrix.values().iter().any(|&value| value < 0.0) {
        return Err(Error::setting(
            "counts",
            "the table has negative values, so it does not hold counts",
        ));
    }
    let (depths, n_before) = (depths(matrix), candidates.len());
    let faint = faint_features(matrix, &depths, labels);
    candidates.retain(|column| faint.binary_search(column).is_err());
    to_log_cpm(matrix, &depths);
    notes.push(Note::Info(
        "The values are taken as sequencing counts, and put on the scale log2(1 + counts per million). \
         --counts no uses them as they are."
            .into(),
    ));
    notes.extend(depth_warning(&depths, labels));
    match n_before - candidates.len() {
        0 => Ok(Some(0)),
        _ if candidates.is_empty() => Err(Error::Data(
            "sequencing depth differs by class, and no feature has enough reads to be free of it; \
             rarefy the counts to one depth"
                .into(),
        )),
        n_faint => {
            notes.push(Note::Warning(format!("Set aside for so few reads that their zeros would mark depth, not class: {n_faint} of the features.")));
            Ok(Some(n_faint))
        }
    }
}

/// Whether `matrix` looks like raw sequencing counts.
///
/// Counts are never negative and are mostly whole, even salmon's. Unlike genotypes and scores, many
/// features pass 10. Unlike compositions, the samples' totals differ. Unlike intensities, they go
/// down to single reads, and grow more common on the way unless sequencing was very deep.
pub fn is_counts(matrix: &Matrix) -> bool {
    // Adding 2^23 rounds away a fraction. These passes vectorise, and most tables go no further.
    const WHOLE_FROM: f32 = (1 << 23) as f32;
    let count = |test: &dyn Fn(&[f32]) -> u32| {
        matrix.values().chunks(1 << 16).map(|part| test(part) as usize).sum::<usize>()
    };
    let fractions = |part: &[f32]| {
        part.iter().map(|&v| u32::from((v < WHOLE_FROM) & (v + WHOLE_FROM - WHOLE_FROM != v))).sum()
    };
    let reads = |part: &[f32]| part.iter().map(|&value| u32::from(value >= 1.0)).sum();
    if 2 * count(&fractions) > count(&reads) || matrix.values().iter().any(|&value| value < 0.0) {
        return false;
    }
    // How many cells hold 0, 1, ..., 19, then how many hold more.
    let mut tally = [0_usize; 21];
    matrix
        .values()
        .iter()
        .filter(|value| !value.is_nan())
        .for_each(|&value| tally[(value as usize).min(20)] += 1);
    let cells = |from: usize, to: usize| tally[from..=to].iter().sum::<usize>();
    let large =
        (0..matrix.n_columns()).filter(|&j| matrix.column(j).iter().any(|&value| value > 10.0));
    if large.count() < 10.max(matrix.n_columns() / 100) || cells(0, 5) == 0 {
        return false;
    }
    let totals = depths(matrix);
    let spread = totals.iter().copied().fold(0.0, f64::max)
        / totals.iter().copied().fold(f64::MAX, f64::min);
    let is_falling = 5 * cells(2, 10) > 6 * cells(11, 19);
    // Intensities that were cut off at 0 or 1 pile up there, with no slope above the pile.
    let is_clipped = cells(0, 1) > 3 * cells(2, 10);
    let is_complete = cells(0, 20) == matrix.values().len();
    if is_falling { spread > 1.001 } else { spread > 1.5 && is_complete && !is_clipped }
}

/// The sum of each sample's counts, whatever the order of the columns.
pub fn depths(matrix: &Matrix) -> Vec<f64> {
    let mut sums = vec![0; matrix.n_rows()];
    for column in 0..matrix.n_columns() {
        for (sum, &count) in sums.iter_mut().zip(matrix.column(column)) {
            *sum += units(count.into());
        }
    }
    sums.into_iter().map(|sum| sum as f64 / UNIT).collect()
}

/// Replaces counts by log2(1 + counts per million). Missing cells stay missing.
pub fn to_log_cpm(matrix: &mut Matrix, depths: &[f64]) {
    assert_eq!(depths.len(), matrix.n_rows(), "each sample needs a depth");
    let scales: Vec<f64> =
        depths.iter().map(|&depth| if depth > 0.0 { 1e6 / depth } else { 0.0 }).collect();
    for column in 0..matrix.n_columns() {
        for (count, scale) in matrix.column_mut(column).iter_mut().zip(&scales) {
            if *count > 0.0 {
                *count = libm::log2f((1.0 + f64::from(*count) * scale) as f32);
            }
        }
    }
}

/// A warning when one class was sequenced plainly deeper than another.
pub fn depth_warning(depths: &[f64], labels: &Labels) -> Option<Note> {
    let (deep, shallow) = depth_gap(depths, labels)?;
    Some(Note::Warning(format!(
        "Sequencing depth differs by class: \"{}\" has {:.1} times the reads of \"{}\". \
         Check that the classes were not sequenced in separate batches.",
        deep.name,
        libm::exp(deep.mean - shallow.mean),
        shallow.name
    )))
}

/// The columns of raw `counts` to set aside because they would reveal a depth that differs by class.
///
/// Counts per million level a feature's mean but not its zeros and its noise, from which a classifier
/// learns the depth. These are the features with fewer than 10 expected reads at the shallower class's
/// depth. There are none when depth does not differ. The labels set only that one bar, for all features.
pub fn faint_features(counts: &Matrix, depths: &[f64], labels: &Labels) -> Vec<usize> {
    let Some((_, shallow)) = depth_gap(depths, labels) else { return Vec::new() };
    let shallow = libm::exp(shallow.mean);
    let rows: Vec<usize> =
        (0..depths.len()).filter(|&row| labels.of_sample[row].is_some()).collect();
    let is_faint = |&column: &usize| {
        let counts = counts.column(column);
        let measured = || rows.iter().filter(|&&row| !counts[row].is_nan());
        let reads =
            measured().map(|&row| units(f64::from(counts[row]) * shallow / depths[row].max(1.0)));
        reads.sum::<i128>() < units(MIN_READS) * measured().count() as i128
    };
    (0..counts.n_columns()).filter(is_faint).collect()
}

/// The mean of one class's log depths.
#[derive(Clone, Copy)]
struct ClassDepth<'a> {
    name: &'a str,
    mean: f64,
    variance_of_mean: f64,
}

/// The deep and the shallow class whose depths differ most, if by a quarter and by three standard errors.
fn depth_gap<'a>(depths: &[f64], labels: &'a Labels) -> Option<(ClassDepth<'a>, ClassDepth<'a>)> {
    let mut logs = vec![Vec::new(); labels.names.len()];
    for (&depth, class) in depths.iter().zip(&labels.of_sample) {
        if let Some(class) = class {
            logs[*class as usize].push(libm::log(depth.max(1.0)));
        }
    }
    let mut classes = Vec::new();
    for (mut logs, name) in logs.into_iter().zip(&labels.names).filter(|(logs, _)| logs.len() > 1) {
        logs.sort_by(f64::total_cmp);
        let n = logs.len() as f64;
        let mean = logs.iter().sum::<f64>() / n;
        let squares: f64 = logs.iter().map(|log| (log - mean) * (log - mean)).sum();
        classes.push(ClassDepth { name, mean, variance_of_mean: squares / (n - 1.0) / n });
    }
    let gap = |(deep, shallow): &(ClassDepth, ClassDepth)| deep.mean - shallow.mean;
    let pairs =
        classes.iter().flat_map(|&deep| classes.iter().map(move |&shallow| (deep, shallow)));
    pairs
        .filter(|pair| gap(pair) > 3.0 * (pair.0.variance_of_mean + pair.1.variance_of_mean).sqrt())
        .filter(|pair| gap(pair) > libm::log(1.25))
        .max_by(|a, b| gap(a).total_cmp(&gap(b)))
}

#[cfg(test)]
mod tests {
    use super::*;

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
        let mut matrix = Matrix::new(3, 2, vec![3.0, 0.0, f32::NAN, 999_997.0, 0.0, 7.0]);
        let depths = depths(&matrix);
        assert_eq!(depths, [1e6, 0.0, 7.0]);
        to_log_cpm(&mut matrix, &depths);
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

    #[test]
    fn a_depth_that_differs_by_class_is_reported_and_its_traces_set_aside() {
        let labels = Labels {
            names: vec!["a".into(), "b".into()],
            of_sample: (0..12).map(|row| Some(row % 2)).collect(),
            positive: Some(1),
        };
        let even = levels(1.0, f32::round);
        assert_eq!(depth_warning(&depths(&even), &labels), None);
        assert!(faint_features(&even, &depths(&even), &labels).is_empty());

        let uneven = levels(4.0, f32::round);
        let warning = depth_warning(&depths(&uneven), &labels);
        assert!(
            matches!(warning, Some(Note::Warning(text)) if text.contains("\"b\" has 4.1 times"))
        );
        // The shallow class expects 0.1 * 1.1 * 1.051^column reads, which passes 10 at column 91.
        assert_eq!(faint_features(&uneven, &depths(&uneven), &labels), Vec::from_iter(0..91));
    }
}
