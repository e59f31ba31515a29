//! Turns scores into risks, by a map that is fitted to held-out predictions.
//!
//! For classes, risk_c ∝ prevalence_c exp(slope log score_c + b_c), which for two is Platt's (1999) scaling, with targets
//! softened a quarter as much as his: enough to keep the slope finite. For survival the risk score gets its Cox slope, and the level of the hazard is set anew.

use serde::{Deserialize, Serialize};

use super::regressor::{log_hazard_for, risk};
use crate::data::solve::{Slopes, maximise};
use crate::data::{RISK_SCORE, Scores};
use crate::metrics::OutOfFold;
use crate::target::{Classes, Survival, Target, centre_and_spread};

/// Added to shares of votes, of which 0 does not mean never.
const VOTE_FLOOR: f64 = 0.02;

/// A fitted map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// What the log scores, or the risk score, are multiplied by. It is 0 where they told nothing.
    pub slope: f64,
    /// For each class. For survival, the log of the cumulative hazard by the horizon at a score of 0.
    pub intercepts: Vec<f64>,
    /// The share of each class where the model is used. Survival has none.
    pub prevalences: Vec<f64>,
    floor: f64,
}

impl Calibration {
    /// `held_out` predicts some of the rows of `y`. The scores of a model that `is_linear` are log odds already. A number has no risks.
    pub fn fit(y: &Target, held_out: &OutOfFold, is_linear: bool) -> Option<Self> {
        match y {
            Target::Classes(y) => {
                Some(Self::of_classes(y, held_out, if is_linear { 0.0 } else { VOTE_FLOOR }))
            }
            Target::Survival(y) => y.outlasts_horizon().then(|| Self::of_survival(y, held_out)),
            Target::Numeric(_) => None,
        }
    }

    fn of_classes(y: &Classes, held_out: &OutOfFold, floor: f64) -> Self {
        let own = y.with(held_out.rows.iter().map(|&row| y.of_row[row]).collect());
        let logs: Vec<Vec<f64>> =
            held_out.scores.rows().map(|row| log_scores(row, floor).collect()).collect();
        let fit = |unit: f64| {
            maximise(vec![0.0; 1 + y.count], |at| multinomial_slopes(&own, &logs, unit, at)).0
        };
        let unit = centre_and_spread(&logs.concat()).1.recip();
        let at = Some(fit(unit)).filter(|at| at[0] > 0.0).unwrap_or_else(|| vec![0.0; 1 + y.count]);
        let prevalences = y.shares();
        Self { slope: at[0] * unit, intercepts: at[1..].into(), prevalences, floor }
    }

    fn of_survival(y: &Survival, held_out: &OutOfFold) -> Self {
        let scores: Vec<f64> = held_out.scores.column(RISK_SCORE).collect();
        let (own, (centre, spread)) = (y.take(&held_out.rows), centre_and_spread(&scores));
        let standard: Vec<f64> = scores.iter().map(|score| (score - centre) / spread).collect();
        // A weak prior keeps the slope finite where a few events are in perfect order.
        let slopes = |at: &[f64]| {
            let (gradient, curvature) = own.cox_slopes(&[&standard], at);
            (vec![gradient[0] - at[0] / 4.0], vec![vec![curvature[0][0] + 0.25]])
        };
        let slope = maximise(vec![0.0], slopes).0[0].max(0.0) / spread;
        let scaled: Vec<f64> = scores.iter().map(|score| slope * score).collect();
        Self {
            slope,
            intercepts: vec![log_hazard_for(y, &scaled)],
            prevalences: Vec::new(),
            floor: 0.0,
        }
    }

    /// The same, where the `positive` one of two classes has this `share`, if both are given.
    pub fn at_prevalence(self, positive: Option<u8>, share: Option<f64>) -> Self {
        let Some((positive, share)) = positive.zip(share) else { return self };
        Self {
            prevalences: [0, 1]
                .map(|class| if class == positive { share } else { 1.0 - share })
                .into(),
            ..self
        }
    }

    /// Each row's risk of each class, or of the event by the horizon.
    pub fn risks(&self, scores: &Scores) -> Scores {
        if self.prevalences.is_empty() {
            return Scores::new(
                1,
                scores
                    .column(RISK_SCORE)
                    .map(|score| risk(self.intercepts[0] + self.slope * score))
                    .collect(),
            );
        }
        let row = |row: &[f64]| {
            let logs = log_scores(row, self.floor)
                .zip(&self.intercepts)
                .map(|(log, intercept)| self.slope * log + intercept);
            softmax(&logs.collect::<Vec<_>>(), &self.prevalences)
        };
        Scores::new(scores.n_classes(), scores.rows().flat_map(row).collect())
    }

    /// Whether a map read from a file fits a model of so many classes, or without any of survival.
    pub fn is_sound(&self, n_classes: usize) -> bool {
        self.prevalences.len() == n_classes
            && self.intercepts.len() == n_classes.max(1)
            && self.intercepts.iter().chain([&self.slope]).all(|own| own.abs() < 1e100)
            && self.prevalences.iter().chain([&self.floor]).all(|share| (0.0..=1.0).contains(share))
    }
}

fn log_scores(row: &[f64], floor: f64) -> impl Iterator<Item = f64> {
    row.iter().map(move |score| libm::log((score + floor).max(f64::MIN_POSITIVE)))
}

/// Shares in proportion to `priors` times the exponentials of `logs`.
fn softmax(logs: &[f64], priors: &[f64]) -> Vec<f64> {
    let top = logs
        .iter()
        .zip(priors)
        .filter(|(_, prior)| **prior > 0.0)
        .fold(f64::MIN, |top, (&log, _)| top.max(log));
    let weights: Vec<f64> = logs
        .iter()
        .zip(priors)
        .map(|(log, prior)| prior * libm::exp((log - top).min(0.0)))
        .collect();
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    weights.into_iter().map(|weight| weight / total).collect()
}

/// Of the log likelihood, by the slope on `logs` in `unit`s and then by each class's intercept.
fn multinomial_slopes(y: &Classes, logs: &[Vec<f64>], unit: f64, at: &[f64]) -> Slopes {
    // Keeps the intercepts, of which only differences count, around 0.
    const RIDGE: f64 = 0.01;
    let (k, sizes) = (y.count, y.sizes().into_iter().map(|size| size as f64).collect::<Vec<_>>());
    let n: f64 = sizes.iter().sum();
    let (mut gradient, mut curvature) = (vec![0.0; 1 + k], vec![vec![0.0; 1 + k]; 1 + k]);
    for (logs, class) in logs.iter().zip(y.of_row.iter().map(|&class| usize::from(class))) {
        let x: Vec<f64> = logs.iter().map(|log| unit * log).collect();
        let risks = softmax(&(0..k).map(|c| at[0] * x[c] + at[1 + c]).collect::<Vec<_>>(), &sizes);
        let (centre, doubt) = (
            risks.iter().zip(&x).map(|(risk, x)| risk * x).sum::<f64>(),
            0.25 / (sizes[class] + 1.0),
        );
        for c in 0..k {
            let target = if c == class {
                1.0 - doubt
            } else {
                doubt * sizes[c] / (n - sizes[class]).max(1.0)
            };
            let (residual, apart) = (target - risks[c], x[c] - centre);
            (gradient[0], gradient[1 + c]) =
                (gradient[0] + residual * apart, gradient[1 + c] + residual);
            curvature[0][0] += risks[c] * apart * apart;
            curvature[0][1 + c] += risks[c] * apart;
            curvature[1 + c][0] += risks[c] * apart;
            (0..k).for_each(|other| {
                curvature[1 + c][1 + other] += risks[c] * (f64::from(c == other) - risks[other])
            });
        }
    }
    (1..=k).for_each(|c| {
        (gradient[c], curvature[c][c]) = (gradient[c] - RIDGE * at[c], curvature[c][c] + RIDGE)
    });
    (gradient, curvature)
}
