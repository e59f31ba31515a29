//! Scores with each row's influence on them, from which their intervals and those of paired differences follow
//! (the infinitesimal jackknife; Efron 1982).

use super::Evaluation;
use super::interval::Z;
use crate::data::mean;
use crate::schema::{Estimate, Metric};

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

    /// The interval of `metric`, which this is. `n` is the effective number of samples, or of events.
    pub fn interval(&self, metric: Metric, evaluation: Evaluation, n: f64) -> Estimate {
        let (score, error) = (self.score, self.standard_error(evaluation));
        // A mean of errors is skewed, and its logarithm much less. A few samples can agree by chance.
        let of_errors = |errors: f64| {
            let reach = Z * (error / errors.max(f64::MIN_POSITIVE)).max(0.5 / n.sqrt());
            let factor = libm::exp(reach.min(10.0));
            Estimate { estimate: errors, low: errors / factor, high: errors * factor }
        };
        match metric {
            Metric::R2 => {
                let Estimate { low, high, .. } = of_errors(1.0 - score);
                Estimate { estimate: score, low: 1.0 - high, high: 1.0 - low }
            }
            Metric::Rmse | Metric::Mae => of_errors(score),
            Metric::Brier => of_errors(score).map(|end| end.min(score.max(1.0))),
            // Without signal an event counts as three cases at most. That bound keeps the interval of a perfect score open.
            _ => {
                Estimate::proportion(score, (score * (1.0 - score) / (error * error)).min(3.0 * n))
            }
        }
    }

    /// This score less `other`, paired by row.
    pub fn less(&self, other: &Self, evaluation: Evaluation) -> Estimate {
        let gain = Self::of_two(self.score - other.score, [self, other], [1.0, -1.0]);
        Estimate::around(gain.score, Z * gain.standard_error(evaluation))
    }

    /// A group's rows err together.
    fn standard_error(&self, evaluation: Evaluation) -> f64 {
        let mut by_group = vec![0.0; self.by_row.len()];
        evaluation
            .groups
            .iter()
            .zip(&self.by_row)
            .for_each(|(&group, own)| by_group[group as usize] += own);
        evaluation.widening() * by_group.iter().map(|sum| sum * sum).sum::<f64>().sqrt()
    }
}
