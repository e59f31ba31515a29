//! The model of a number or of survival: a ridge regression, a forest, or a blend of the two.
//!
//! In the blend the forest counts for half, or for as much as the regression leaves unexplained if that is less.
//!
//! For survival both give the log of a hazard ratio. Hazards are taken as proportional, and their common level makes the
//! training rows' mean risk by the horizon that of their Kaplan-Meier curve. Cost: that of the parts.

use serde::{Deserialize, Serialize};

use super::forest::{Forest, ForestModel};
use super::ridge::{Ridge, RidgeModel};
use super::{Learner, Model};
use crate::data::{SURVIVAL_SCORES, Scores, View, mean, median_of};
use crate::linear::Lines;
use crate::metrics::interval::edge;
use crate::target::{Survival, Target, Training};
use crate::{Context, Result};

/// One or both parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regressor {
    /// The linear part.
    pub linear: Option<Ridge>,
    /// The forest.
    pub forest: Option<Forest>,
}

/// A fitted [`Regressor`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegressorModel {
    linear: Option<RidgeModel>,
    forest: Option<ForestModel>,
    prognosis: Option<Prognosis>,
}

/// What a risk score means.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Prognosis {
    /// The log of the cumulative hazard by the horizon, at a score of 0.
    log_hazard: f64,
    /// The training rows' median score. Higher ones are of high risk.
    cut: f64,
}

impl Learner for Regressor {
    type Model = RegressorModel;

    fn fit(&self, data: &Training, context: &Context) -> Result<RegressorModel> {
        // Covariates alone get the plain regression that a panel has to beat.
        let forest = self.forest.filter(|_| self.linear.is_none() || data.n_candidates() > 0);
        let mut model = RegressorModel {
            linear: self.linear.map(|ridge| ridge.fit(data, context)).transpose()?,
            forest: forest.map(|forest| forest.fit(data, context)).transpose()?,
            prognosis: None,
        };
        if let Target::Survival(y) = &data.y {
            // So many rows tell a level and a median well enough.
            model.prognosis =
                Some(Prognosis::new(y, &model.means(&data.x.with_spaced_rows(1000), true)));
        }
        Ok(model)
    }
}

impl RegressorModel {
    /// The model as a line, if it is one, and the score above which a risk is high.
    pub(super) fn line(&self) -> Option<(Lines, Option<f64>)> {
        Some((
            self.linear.as_ref().filter(|_| self.forest.is_none())?.line()?,
            self.prognosis.map(|own| own.cut),
        ))
    }

    /// The blend of the parts, for each row.
    fn means(&self, x: &View, are_hazards: bool) -> Vec<f64> {
        // The forest gives a hazard ratio less 1, which can fall below -1. This is its logarithm where that is safe.
        let link = |value: f64| if are_hazards { libm::asinh(value) } else { value };
        let share = match (&self.linear, &self.forest) {
            (Some(linear), Some(_)) => linear.unexplained.clamp(0.0, 0.5),
            (_, forest) => f64::from(forest.is_some()),
        };
        let mut sums = vec![0.0; x.n_rows()];
        if let Some(linear) = &self.linear {
            sums.iter_mut()
                .zip(linear.scores(x).column(0))
                .for_each(|(sum, score)| *sum += (1.0 - share) * score);
        }
        if let Some(forest) = &self.forest {
            sums.iter_mut()
                .zip(forest.scores(x).column(0))
                .for_each(|(sum, score)| *sum += share * link(score));
        }
        sums
    }
}

impl Prognosis {
    fn new(y: &Survival, scores: &[f64]) -> Self {
        Self { log_hazard: log_hazard_for(y, scores), cut: median_of(scores.iter().copied()) }
    }
}

/// The log of the cumulative hazard at a score of 0 that gives `scores` the mean risk of `y` by its horizon.
pub(super) fn log_hazard_for(y: &Survival, scores: &[f64]) -> f64 {
    let wanted = 1.0 - y.kaplan_meier().at(y.horizon);
    edge(-100.0, 100.0, |log_hazard| {
        mean(scores.iter().map(|score| risk(log_hazard + score))) < wanted
    })
}

pub(super) fn risk(log_hazard: f64) -> f64 {
    -libm::expm1(-libm::exp(log_hazard))
}

impl Model for RegressorModel {
    fn scores(&self, x: &View) -> Scores {
        let means = self.means(x, self.prognosis.is_some());
        let Some(Prognosis { log_hazard, cut }) = self.prognosis else {
            return Scores::new(1, means);
        };
        let row = |score: f64| [score, risk(log_hazard + score), f64::from(score > cut)];
        Scores::new(SURVIVAL_SCORES, means.into_iter().flat_map(row).collect())
    }

    fn is_sound(&self, n_features: usize, width: usize) -> bool {
        width == self.prognosis.map_or(1, |_| SURVIVAL_SCORES)
            && (self.linear.is_some() || self.forest.is_some())
            && self.linear.iter().all(|model| model.is_sound(n_features, 1))
            && self.forest.iter().all(|model| model.is_sound(n_features, 1))
    }
}
