//! Multinomial logistic regression with an L2 penalty: the minimum of ½ |W|² - C Σ weightᵢ log p(classᵢ | xᵢ).
//! Two classes share one weight vector, and the biases are free, as in scikit-learn.
//!
//! Cost: that of a [`RidgeSolver`].

use serde::{Deserialize, Serialize};

use super::{Learner, Model};
use crate::data::Scores;
use crate::data::View;
use crate::kernels::{dense::softmax, level};
use crate::linear::{ClassMap, LinearMap, RidgeSolver, likelihood};
use crate::target::Training;
use crate::transform::scale::Scaling;
use crate::{Context, Result};

/// Logistic regression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Logistic {
    /// C, which is positive: the smaller, the stronger the penalty.
    pub cost: f64,
    /// The scale on which weights are penalised.
    pub scaling: Scaling,
}

impl Learner for Logistic {
    type Model = LogisticModel;

    fn fit(&self, data: &Training, context: &Context) -> Result<LogisticModel> {
        let (scaler, table) = self.scaling.fit(&data.x);
        let mut solver = RidgeSolver::new(&table, 0, context)?;
        solver.solve(&*likelihood(data, self.cost), context)?;
        let (weights, biases) = solver.finish();
        Ok(LogisticModel(ClassMap::new(data.classes(), LinearMap { scaler, weights, biases })))
    }
}

/// A fitted [`Logistic`]. Its scores are probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogisticModel(pub(super) ClassMap);

impl Model for LogisticModel {
    fn scores(&self, x: &View) -> Scores {
        let (n, ClassMap { n_classes, classes, map }) = (x.n_rows(), &self.0);
        let mut outputs = map.outputs(x);
        if classes.len() == 2 {
            outputs.splice(..0, vec![0.0; n]);
        }
        softmax(level(), &mut outputs, n);
        let mut scores = vec![0.0; n * n_classes];
        for (place, probability) in outputs.into_iter().enumerate() {
            scores[place % n * n_classes + usize::from(classes[place / n])] = probability;
        }
        Scores::normalised(*n_classes, scores)
    }

    fn is_sound(&self, n_features: usize, n_classes: usize) -> bool {
        let present = self.0.classes.len();
        self.0.is_sound(n_features, n_classes, if present == 2 { 1 } else { present })
    }
}
