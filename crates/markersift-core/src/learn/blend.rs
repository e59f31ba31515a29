//! The mean score of a forest and of logistic regression on rank-normalised features. The two err differently.
//!
//! Cost: that of both.

use serde::{Deserialize, Serialize};

use super::forest::{Forest, ForestModel};
use super::logistic::{Logistic, LogisticModel};
use super::{Learner, Model};
use crate::data::{Scores, View};
use crate::target::Training;
use crate::transform::scale::Scaling;
use crate::{Context, Result};

/// Features chosen on the training rows part the classes better there than anywhere else, so the penalty is strong.
const REGRESSION: Logistic = Logistic { cost: 0.2, scaling: Scaling::Rank };

/// A forest and a logistic regression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend(pub Forest);

/// Two models whose scores are averaged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlendModel {
    forest: ForestModel,
    logistic: LogisticModel,
}

impl Learner for Blend {
    type Model = BlendModel;

    fn fit(&self, data: &Training, context: &Context) -> Result<BlendModel> {
        Ok(BlendModel {
            forest: self.0.fit(data, context)?,
            logistic: REGRESSION.fit(data, context)?,
        })
    }
}

impl Model for BlendModel {
    fn scores(&self, x: &View) -> Scores {
        let (votes, second) = (self.forest.scores(x), self.logistic.scores(x));
        // Shares of votes are too timid. Squared, they weigh about as much as the other model's scores.
        let first = Scores::normalised(
            votes.n_classes(),
            votes.rows().flatten().map(|share| share * share).collect(),
        );
        let sums = first.rows().flatten().zip(second.rows().flatten()).map(|(a, b)| a + b);
        Scores::normalised(first.n_classes(), sums.collect())
    }

    fn is_sound(&self, n_features: usize, n_classes: usize) -> bool {
        self.forest.is_sound(n_features, n_classes) && self.logistic.is_sound(n_features, n_classes)
    }
}
