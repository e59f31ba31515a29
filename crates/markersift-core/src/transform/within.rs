//! Compares features within a sample, so that neither its depth, nor its loading, nor any other sample matters.
//!
//! Cost: a sort of each row for ranks, and a pass over the table for ratios.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Values;
use crate::data::{Undetected, View, mean, quantile_of};
use crate::target::Training;

/// A count below this is mostly chance, and too little to assay.
const FEW_READS: f64 = 10.0;
/// On any other scale, so is this share of a table's values.
const FAINTEST: f64 = 0.2;

/// What a portable model compares a feature with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WithinSample {
    /// The rest of its panel.
    Ranks,
    /// So many reference features, which lead the candidates and every panel.
    Reference(usize),
}

impl WithinSample {
    /// The number of reference features.
    pub fn n_reference(self) -> usize {
        if let Self::Reference(count) = self { count } else { 0 }
    }

    /// The size of a panel that has so many markers, and something to compare them with.
    pub fn size_for(self, n_markers: usize) -> usize {
        (n_markers + self.n_reference()).max(2)
    }
}

/// Turns the leading columns into their ranks within each row, from 0 to 1. What was below detection is lowest, and
/// other gaps stay.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SampleRanks {
    pub n_columns: usize,
}

impl SampleRanks {
    pub fn apply(self, values: &mut Values) {
        let x = values.view();
        let rows: Vec<Vec<f32>> =
            (0..x.n_rows()).into_par_iter().map(|row| self.of_row(&x, row)).collect();
        values.change(|j, column| {
            if j < self.n_columns {
                column.iter_mut().zip(&rows).for_each(|(value, ranks)| *value = ranks[j]);
            }
        });
    }

    fn of_row(self, x: &View, row: usize) -> Vec<f32> {
        let cell = |j: usize| {
            let value = x.column(j).measured_at(row);
            (Undetected::of(value).map_or(value, |_| f32::MIN), j)
        };
        let mut cells: Vec<_> =
            (0..self.n_columns).map(cell).filter(|(value, _)| !value.is_nan()).collect();
        cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut ranks, mut below) = (vec![f32::NAN; self.n_columns], 0);
        for tied in cells.chunk_by(|a, b| a.0 == b.0) {
            let rank = (2 * below + tied.len()) as f64 / (2 * cells.len()) as f64;
            tied.iter().for_each(|&(_, j)| ranks[j] = rank as f32);
            below += tied.len();
        }
        ranks
    }
}

/// Takes the mean of the reference from values on a log scale. The reference is the leading columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ratios {
    /// How far each reference feature lies above their mean, so that the others can stand in for one that is missing.
    leads: Vec<f64>,
    pub applies: Vec<bool>,
}

impl Ratios {
    pub fn fit(training: &View, n_reference: usize, applies: &[bool]) -> Self {
        let means = (0..n_reference).map(|j| mean(training.column(j).numbers()));
        let centre = mean(means.clone());
        Self { leads: means.map(|own| own - centre).collect(), applies: applies.into() }
    }

    pub fn apply(&self, values: &mut Values) {
        let x = values.view();
        let level = |row: usize| {
            let each = self
                .leads
                .iter()
                .enumerate()
                .map(|(j, lead)| f64::from(x.column(j).measured_at(row)) - lead);
            let mut measured = each.filter(|level| !level.is_nan()).peekable();
            if measured.peek().is_some() { mean(measured) } else { f64::NAN }
        };
        let levels: Vec<f64> = (0..x.n_rows()).map(level).collect();
        values.change(|j, column| {
            for (value, level) in column
                .iter_mut()
                .zip(&levels)
                .filter(|(value, _)| self.applies[j] && !value.is_nan())
            {
                *value = ((f64::from(*value) - level) as f32).clamp(f32::MIN, f32::MAX);
            }
        });
    }

    pub fn for_columns(&self, columns: &[usize]) -> Self {
        Self {
            leads: self.leads.clone(),
            applies: columns.iter().map(|&j| self.applies[j]).collect(),
        }
    }

    pub fn is_sound(&self, n_columns: usize) -> bool {
        self.applies.len() == n_columns && self.leads.len() <= n_columns
    }
}

/// Whether each candidate is abundant enough to assay in some stratum of the `training` rows, which are as given.
pub fn are_abundant(training: &Training, are_counts: bool) -> Vec<bool> {
    const WIDE: usize = 100;
    const SAMPLED: usize = 1000;
    let (x, y, p) = (&training.x, training.y.strata(), training.n_candidates());
    let bar = match p {
        _ if are_counts => FEW_READS,
        // A narrow table is an assay already.
        ..WIDE => f64::MIN,
        _ => quantile_of((0..p.min(SAMPLED)).flat_map(|j| x.column(j).numbers()), FAINTEST),
    };
    let strata: Vec<View> =
        y.present().into_iter().map(|class| x.with_rows(&y.rows_of(class))).collect();
    let is_abundant = |j| strata.iter().any(|rows| mean(rows.column(j).numbers()) >= bar);
    (0..p).into_par_iter().with_min_len(256).map(is_abundant).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Matrix;

    #[test]
    fn ties_share_a_rank_and_the_undetected_are_lowest() {
        let x = Matrix::new(1, 6, vec![7.0, f32::NAN, 2.0, Undetected::Amount.value(), 2.0, 99.0]);
        let ranks = SampleRanks { n_columns: 5 }.of_row(&View::new(&x), 0);
        assert!(ranks[1].is_nan() && [0, 2, 3, 4].map(|j| ranks[j]) == [0.875, 0.5, 0.125, 0.5]);
    }
}
