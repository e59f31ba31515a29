//! Fills gaps, from the training rows.
//!
//! A value that was below detection is put beyond the values that were measured: a half to six standard deviations
//! below the least, or for qPCR cycles above the greatest. A plain gap is taken to be one of those if its feature's gaps differ
//! by class, or if the table's fainter features have more of them. Any other takes the median.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Values;
use crate::data::{Column, Undetected, View, correlation, mean, rare_chi_squared};
use crate::schema::Gaps;
use crate::target::{Classes, Training};

/// The means of qPCR cycles lie here.
const CYCLES: std::ops::Range<f64> = 15.0..45.0;
/// The table's pattern of gaps is judged from so many features.
const SAMPLED: usize = 2000;

/// The median of the values that were measured, or 0 without any.
pub fn median(column: Column) -> f32 {
    let mut values: Vec<f32> = column.measured().filter(|value| !value.is_nan()).collect();
    let (middle, is_even) = (values.len() / 2, values.len().is_multiple_of(2));
    if values.is_empty() {
        return 0.0;
    }
    let (below, &mut upper, _) = values.select_nth_unstable_by(middle, f32::total_cmp);
    if is_even { below.iter().copied().fold(f32::MIN, f32::max).midpoint(upper) } else { upper }
}

/// All rows of `data`, with its plain gaps filled from the rows `training` alone.
pub fn impute<'a>(data: &Training<'a>, training: &[usize]) -> Training<'a> {
    data.with_values(data.x.with_fills(&Impute::fit(&data.with_rows(training)).fills))
}

/// The end of a feature's range at which it goes undetected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// For amounts.
    Low,
    /// For cycles.
    High,
}

/// What stands in for the gaps of each column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Impute {
    /// For a plain gap.
    pub fills: Vec<f32>,
    /// For each kind of [`Undetected`] cell. Empty if the table has none.
    pub undetected: Vec<[f32; 2]>,
}

impl Impute {
    /// Serves the table that the `training` rows are in, where a column without gaps never uses its fill.
    pub fn fit(training: &Training) -> Self {
        let x = &training.x;
        let gapped: Vec<usize> = (0..x.n_columns())
            .into_par_iter()
            .with_min_len(1024)
            .filter(|&j| x.column(j).may_have_gaps())
            .collect();
        let is_marked = gapped.iter().any(|&j| x.column(j).may_have_undetected());
        let own = Self::for_columns(&gapped, training, is_marked);
        let mut all = Self {
            fills: vec![0.0; x.n_columns()],
            undetected: vec![[0.0; 2]; if is_marked { x.n_columns() } else { 0 }],
        };
        gapped.iter().zip(own.fills).for_each(|(&j, fill)| all.fills[j] = fill);
        gapped.iter().zip(own.undetected).for_each(|(&j, limits)| all.undetected[j] = limits);
        all
    }

    /// Serves any table that has only `columns` of `training`.
    pub fn for_columns(columns: &[usize], training: &Training, with_undetected: bool) -> Self {
        let (x, y) = (&training.x, training.y.strata());
        let n_tables = if columns.is_empty() { 0 } else { training.n_tables() };
        let by_table: Vec<_> =
            (0..n_tables).map(|table| censoring(&training.of_table(table).x)).collect();
        let fill = |&j: &usize| {
            let (column, of_table) = (x.column(j), by_table[training.table_of(j)]);
            let is_undetected = match training.gaps {
                // A covariate is no assay, and has no limit of detection.
                _ if j >= training.n_candidates() => false,
                Gaps::Auto => of_table.is_some() || gaps_follow_class(column, y),
                Gaps::Low => true,
                Gaps::Median => false,
            };
            if is_undetected {
                beyond(column, y, of_table.unwrap_or(Limit::Low))
            } else {
                median(column)
            }
        };
        let limits = |&j: &usize| {
            let (column, usual) =
                (x.column(j), by_table[training.table_of(j)].unwrap_or(Limit::Low));
            let for_cycles =
                if CYCLES.contains(&mean(column.numbers())) { Limit::High } else { usual };
            [usual, for_cycles].map(|limit| beyond(column, y, limit))
        };
        let undetected = columns.par_iter().filter(|_| with_undetected).map(limits).collect();
        Self { fills: columns.par_iter().with_min_len(64).map(fill).collect(), undetected }
    }

    pub fn apply(&self, values: &mut Values) {
        if !self.undetected.is_empty() {
            values.change(|j, column| {
                for value in column {
                    *value = Undetected::of(*value)
                        .map_or(*value, |kind| self.undetected[j][kind as usize]);
                }
            });
        }
        values.fill(&self.fills);
    }

    pub fn is_sound(&self, n_columns: usize) -> bool {
        [self.fills.len(), self.undetected.len()] == [n_columns; 2]
            && self.fills.iter().chain(self.undetected.as_flattened()).all(|fill| fill.is_finite())
    }
}

fn gaps(column: Column) -> Vec<f64> {
    column.measured().map(|value| f64::from(value.is_nan())).collect()
}

/// The share of each class that a feature is missing in.
pub fn gap_shares(column: Column, y: &Classes) -> Vec<f64> {
    y.means(&gaps(column))
}

/// Whether a feature's gaps differ by class, at the 1% level of the chi-squared test.
pub fn gaps_follow_class(column: Column, y: &Classes) -> bool {
    let share = mean(gaps(column));
    let between = gap_shares(column, y)
        .into_iter()
        .zip(y.sizes())
        .map(|(own, size)| size as f64 * (own - share).powi(2));
    let bar = rare_chi_squared(y.present().len().saturating_sub(1));
    between.sum::<f64>() > bar * share * (1.0 - share) && share > 0.0
}

/// The end at which a table's values go missing, if the features that lie nearer to it have more gaps.
pub fn censoring(x: &View) -> Option<Limit> {
    let features = (0..x.n_columns().min(SAMPLED))
        .map(|j| x.column(j))
        .filter(|&column| column.numbers().next().is_some());
    let mut features: Vec<(f64, f64)> =
        features.map(|column| (mean(column.numbers()), mean(gaps(column)))).collect();
    features.sort_by(|a, b| a.0.total_cmp(&b.0));
    let link =
        correlation(features.iter().enumerate().map(|(place, &(_, gaps))| (place as f64, gaps)));
    let is_clear = link.abs() > 0.2 && link.abs() * (features.len() as f64).sqrt() > 4.0;
    let are_cycles = || CYCLES.contains(&features[features.len() / 2].0);
    is_clear
        .then(|| if link < 0.0 { Some(Limit::Low) } else { are_cycles().then_some(Limit::High) })?
}

/// A value beyond the measured ones. It is at the end towards which the classes with more gaps lie, if that is
/// clear, and otherwise at `usual`.
fn beyond(column: Column, y: &Classes, usual: Limit) -> f32 {
    let (values, shares) = (column.numbers(), gap_shares(column, y));
    let Some((least, most)) = values.clone().reduce(f64::min).zip(values.clone().reduce(f64::max))
    else {
        return 0.0;
    };
    let rows = column.measured().zip(y.of_row.iter()).filter(|(value, _)| !value.is_nan());
    let link = correlation(rows.map(|(value, &class)| (value.into(), shares[usize::from(class)])));
    let is_clear = link.abs() * (values.clone().count() as f64).sqrt() > 2.5;
    let centre = mean(values.clone());
    let spread = if most > least {
        mean(values.map(|value| (value - centre).powi(2))).sqrt()
    } else {
        least.abs().max(1.0)
    };
    // The more of a class goes undetected, the further its values lie beyond the limit.
    let spread = spread * (0.5 + 5.5 * shares.iter().copied().fold(0.0, f64::max).powi(2));
    let value = match if is_clear { link > 0.0 } else { usual == Limit::High } {
        true => most + spread,
        false if least > 0.0 => (least - spread).max(least / 2.0),
        false => least - spread,
    };
    value.clamp(f32::MIN.into(), f32::MAX.into()) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Matrix;

    #[test]
    fn stray_gaps_take_the_median_of_the_training_rows() {
        let matrix = Matrix::new(5, 1, vec![1.0, f32::NAN, 4.0, 100.0, f32::NAN]);
        let data = Training::new(View::new(&matrix), &[0; 5], 1);
        let filled: Vec<f32> = impute(&data, &[0, 1, 2]).x.column(0).iter().collect();
        assert_eq!(filled, [1.0, 2.5, 4.0, 100.0, 2.5]);
    }

    #[test]
    fn gaps_that_follow_the_class_go_beyond_the_end_that_their_class_lies_towards() {
        let y: Vec<u8> = (0..60).map(|row| row / 30).collect();
        let fill = |sign: f32, gaps| {
            let value = |row: usize| {
                if row >= 40 { f32::NAN } else { sign * (row / 30 * 4 + row % 3) as f32 }
            };
            let matrix = Matrix::from_fn(60, 1, |row, _| value(row));
            Impute::fit(&Training { gaps, ..Training::new(View::new(&matrix), &y, 2) }).fills[0]
        };
        assert!(fill(1.0, Gaps::Auto) > 6.0 && fill(-1.0, Gaps::Auto) < -6.0);
        assert_eq!(fill(1.0, Gaps::Median), 1.5);
    }
}
