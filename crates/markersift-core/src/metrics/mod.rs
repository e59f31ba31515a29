//! How good predictions are, and how sure that is.

pub mod classes;
mod influence;
pub mod interval;
mod metric;
mod numeric;
mod order;
mod out_of_fold;
mod risk_groups;
mod risks;
pub mod stability;
mod subjects;
mod survival;
pub mod winner;

pub use out_of_fold::OutOfFold;

use crate::schema::{Estimate, Metric, Performance};
use crate::target::Target;
use influence::Influence;

/// The outcomes that predictions are held against, with what their intervals need to know of the design.
#[derive(Clone, Copy, Debug)]
pub struct Evaluation<'a> {
    /// Each row's outcome.
    pub y: &'a Target,
    /// Each row's group, below the number of rows.
    pub groups: &'a [u32],
    /// The number of folds, if the predictions come from cross-validation and not from one model on new samples.
    pub n_folds: Option<usize>,
    /// The factor on every standard error.
    pub widening: f64,
}

impl<'a> Evaluation<'a> {
    /// For one model on samples that it never saw.
    pub fn of_new_samples(y: &'a Target, groups: &'a [u32]) -> Self {
        Self { y, groups, n_folds: None, widening: 1.0 }
    }

    /// Every metric of `repeats`, each of which scores every row once.
    pub fn performance(self, repeats: &[OutOfFold]) -> Performance {
        match self.y {
            Target::Classes(y) => classes::performance(self, y, repeats),
            _ => self
                .y
                .kind()
                .metrics()
                .iter()
                .filter_map(|&metric| Some((metric, self.estimate(metric, repeats)?)))
                .collect(),
        }
    }

    /// One metric that has an influence, with its interval.
    pub fn estimate(self, metric: Metric, repeats: &[OutOfFold]) -> Option<Estimate> {
        if metric == Metric::BalancedAccuracy && self.y.classes().present().len() < 2 {
            return None;
        }
        let estimate = self.influence(metric, repeats)?.interval(metric, self);
        let grows = metric == Metric::headline(self.y) || metric == Metric::Accuracy;
        let (Some(n_folds), true) = (self.n_folds, grows) else { return Some(estimate) };
        let chance = Metric::chance(self.y);
        let low = if self.is_too_small() { estimate.low.min(chance) } else { estimate.low };
        Some(Estimate { low, ..estimate }.with_more_rows(n_folds, chance))
    }

    /// The `metric` of `first` less that of `second`, paired by sample. Where it is undefined, it is anything.
    pub fn difference(self, metric: Metric, first: &[OutOfFold], second: &[OutOfFold]) -> Estimate {
        let [first, second] = [first, second].map(|repeats| self.influence(metric, repeats));
        let most = if matches!(self.y, Target::Numeric(_)) { f64::MAX } else { 1.0 };
        let gain = first.zip(second).map(|(first, second)| first.less(&second, self));
        gain.unwrap_or(Estimate::around(0.0, 1.0)).map(|end| end.clamp(-most, most))
    }

    /// The same evaluation, widened as far as the headline of `held_out` differs between its folds, which are cohorts.
    pub fn across_cohorts(self, held_out: &[OutOfFold]) -> Self {
        let influence = self.influence(Metric::headline(self.y), held_out);
        let more =
            influence.map_or(1.0, |influence| influence.between_cohorts(self, &held_out[0].folds));
        Self { widening: self.widening * more, ..self }
    }

    /// Whether even flawless predictions could not rule out chance.
    pub fn is_too_small(self) -> bool {
        let flawless = Influence { score: 1.0, by_row: vec![0.0; self.groups.len()] };
        let is_open =
            flawless.interval(Metric::headline(self.y), self).low <= Metric::chance(self.y);
        is_open
            || matches!(self.y, Target::Classes(y) if classes::n_partitions(y, self.groups) < 40.0)
    }

    /// That of the mean of the repeats that define `metric`.
    fn influence(self, metric: Metric, repeats: &[OutOfFold]) -> Option<Influence> {
        let once = vec![1.0; self.groups.len()];
        Influence::average(
            &repeats
                .iter()
                .filter_map(|own| metric.influence(self.y, own, &once))
                .collect::<Vec<_>>(),
        )
    }

    /// Kish's effective sample size of the rows that pass `test`, if a group's rows err together.
    fn effective_n(self, test: impl Fn(usize) -> bool) -> f64 {
        self.weighted_n((0..self.groups.len()).map(|row| f64::from(test(row))))
    }

    /// The same of a mean in which the rows have these `weights`.
    fn weighted_n(self, weights: impl Iterator<Item = f64> + Clone) -> f64 {
        weights.clone().sum::<f64>().powi(2)
            / squared_sums(self.groups.iter().map(|&group| group as usize), weights).max(1e-300)
            / self.widening.powi(2)
    }
}

/// The sum of the squares of each set's sum of `values`. Sets are numbered below the number of values.
fn squared_sums(
    sets: impl ExactSizeIterator<Item = usize>,
    values: impl Iterator<Item = f64>,
) -> f64 {
    let mut sums = vec![0.0; sets.len()];
    sets.zip(values).for_each(|(set, value)| sums[set] += value);
    sums.iter().map(|sum| sum * sum).sum()
}
