//! Scores with each row's influence on them, from which their intervals and those of paired differences follow
//! (the infinitesimal jackknife; Efron 1982).

use std::collections::BTreeMap;

use super::interval::Z;
use super::{Evaluation, classes, squared_sums};
use crate::data::mean;
use crate::schema::{Estimate, Metric};
use crate::target::{Classes, Target};

/// A score, and how fast it changes with the weight of each row.
#[derive(Clone, Debug)]
pub(super) struct Influence {
    pub score: f64,
    pub by_row: Vec<f64>,
}

impl Influence {
    /// The mean of `values` under `weights`. None without any weight.
    pub fn of_mean(values: impl Iterator<Item = f64> + Clone, weights: &[f64]) -> Option<Self> {
        let total = Some(weights.iter().sum::<f64>()).filter(|&total| total > 0.0)?;
        let score =
            values.clone().zip(weights).map(|(value, weight)| value * weight).sum::<f64>() / total;
        Some(Self { score, by_row: values.map(|value| (value - score) / total).collect() })
    }

    /// `score`, as a function of two others with the given `slopes`.
    pub fn of_two(score: f64, [first, second]: [&Self; 2], slopes: [f64; 2]) -> Self {
        let by_row =
            first.by_row.iter().zip(&second.by_row).map(|(a, b)| slopes[0] * a + slopes[1] * b);
        Self { score, by_row: by_row.collect() }
    }

    /// The mean of those of several repeats, if there are any.
    pub fn average(repeats: &[Self]) -> Option<Self> {
        let by_row = (0..repeats.first()?.by_row.len())
            .map(|row| mean(repeats.iter().map(|own| own.by_row[row])));
        Some(Self { score: mean(repeats.iter().map(|own| own.score)), by_row: by_row.collect() })
    }

    /// The interval of `metric`, which this is.
    pub fn interval(&self, metric: Metric, evaluation: Evaluation) -> Estimate {
        if let Target::Classes(y) = evaluation.y {
            return self.of_hits(evaluation, y, metric);
        }
        let n = evaluation.n_telling();
        let (score, of_errors) = (self.score, |errors| self.of_errors(errors, evaluation, n));
        match metric {
            Metric::R2 => {
                let Estimate { low, high, .. } = of_errors(1.0 - score);
                Estimate { estimate: score, low: 1.0 - high, high: 1.0 - low }
            }
            Metric::Rmse | Metric::Mae => of_errors(score),
            Metric::Brier => of_errors(score).map(|end| end.min(score.max(1.0))),
            _ => self.of_pairs(evaluation, n),
        }
    }

    /// The interval of a mean of `errors` in `n` rows. It is skewed, and its logarithm much less. A few samples can agree by chance.
    pub fn of_errors(&self, errors: f64, evaluation: Evaluation, n: f64) -> Estimate {
        let reach = Z
            * (self.standard_error(evaluation) / errors.max(f64::MIN_POSITIVE)).max(0.5 / n.sqrt());
        let factor = libm::exp(reach.min(10.0));
        Estimate { estimate: errors, low: errors / factor, high: errors * factor }
    }

    /// The interval of a share of pairs that rest on `n` rows. Without signal each counts as three cases at most, and
    /// that bound keeps the interval of a perfect score open.
    pub fn of_pairs(&self, evaluation: Evaluation, n: f64) -> Estimate {
        let (score, error) = (self.score, self.standard_error(evaluation));
        Estimate::proportion(score, (score * (1.0 - score) / (error * error)).min(3.0 * n))
    }

    /// The interval of a share of hits. A group's rows of one class are taken to err together, until enough hits and
    /// misses show how far its rows do. What pushes a pair towards one class makes only one of the two wrong.
    fn of_hits(&self, evaluation: Evaluation, y: &Classes, metric: Metric) -> Estimate {
        const PRIOR: f64 = 5.0;
        let weights = classes::row_weights(metric, y);
        let mut first_rows = BTreeMap::new();
        let cells = (0..).zip(evaluation.groups.iter().zip(y.of_row.iter()));
        let groups: Vec<u32> =
            cells.map(|(row, cell)| *first_rows.entry(cell).or_insert(row)).collect();
        let n = Evaluation { groups: &groups, ..evaluation }.weighted_n(weights.into_iter());
        let spread = self.score * (1.0 - self.score);
        let (seen, evidence) =
            (self.standard_error(evaluation).powi(2) * n, 2.0 * n * evaluation.widening.powi(2));
        let ratio = (evidence * seen + PRIOR) / (evidence * spread + PRIOR);
        Estimate::proportion(self.score, n / ratio)
    }

    /// This score less `other`, paired by row. One more disagreement keeps the interval open when there is none.
    pub fn less(&self, other: &Self, evaluation: Evaluation) -> Estimate {
        let gain = Self::of_two(self.score - other.score, [self, other], [1.0, -1.0]);
        let floor = evaluation.widening / self.by_row.len() as f64;
        Estimate::around(
            gain.score,
            Z * (gain.standard_error(evaluation).powi(2) + floor * floor).sqrt(),
        )
    }

    /// The factor on the standard error that allows for the spread between `cohorts`, where that is the greater.
    pub fn between_cohorts(&self, evaluation: Evaluation, cohorts: &[usize]) -> f64 {
        let count = cohorts.iter().max().map_or(0, |last| last + 1) as f64;
        let between = squared_sums(cohorts.iter().copied(), self.by_row.iter().copied()) * count
            / (count - 1.0).max(1.0);
        let excess = between / self.standard_error(evaluation).powi(2).max(1e-300) - 1.0;
        // Student's quantile over the normal one, to its first order, since few cohorts tell their spread poorly.
        let student = 1.0 + (Z * Z + 1.0) / (4.0 * (count - 1.5).max(1.0));
        (1.0 + student * student * excess.max(0.0)).sqrt()
    }

    /// A group's rows err together.
    pub fn standard_error(&self, evaluation: Evaluation) -> f64 {
        let groups = evaluation.groups.iter().map(|&group| group as usize);
        evaluation.widening * squared_sums(groups, self.by_row.iter().copied()).sqrt()
    }
}
