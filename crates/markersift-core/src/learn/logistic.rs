//! Multinomial logistic regression with an L2 penalty: the minimum of ½ |W|² - C Σ weightᵢ log p(classᵢ | xᵢ).
//! Two classes share one weight vector, and the biases are free, as in scikit-learn.
//!
//! The weights lie in the span of the rows, so a wide table is first reduced to n features (Hastie and Tibshirani
//! 2004, Biostatistics 5:329). Cost: n p K an iteration; for a wide table, n² p once and then n² K an iteration.

use serde::{Deserialize, Serialize};

use super::{Learner, Model};
use crate::data::Scores;
use crate::data::View;
use crate::kernels::{dense::softmax, level};
use crate::linear::{Cholesky, Design, Gram, LinearMap, MAX_GRAM_ROWS, Primal, Responses, Softmax};
use crate::target::Training;
use crate::transform::scale::Scaling;
use crate::{Context, Result};

const MAX_ITERATIONS: usize = 1000;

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
        let features: Vec<usize> = (0..data.n_features()).collect();
        let design = Design::new(&table, &features);
        let loss = Softmax(Responses::new(data, self.cost));
        let mut fit = Primal::default();
        if data.n_rows() <= MAX_GRAM_ROWS.min(data.n_features() / 2) {
            let factor = Cholesky::new(&Gram::new(&design, context)?, |_| 0.0, context)?;
            let reduced = factor.to_table();
            let reduced = Design::new(&reduced, &features[..data.n_rows()]);
            fit.fit(&reduced, &loss, MAX_ITERATIONS, context)?;
            let width = fit.biases.len();
            let duals = (0..width).flat_map(|output| {
                let mut dual: Vec<f64> = fit.weights.chunks(width).map(|w| w[output]).collect();
                factor.solve_transposed(&mut dual);
                dual
            });
            fit.weights = design.products(&duals.collect::<Vec<_>>());
        } else {
            fit.fit(&design, &loss, MAX_ITERATIONS, context)?;
        }
        let (n_classes, classes) = (data.classes().count, data.classes().present());
        let Primal { weights, biases, .. } = fit;
        Ok(LogisticModel(LinearMap { n_classes, classes, scaler, weights, biases }))
    }
}

/// A fitted [`Logistic`]. Its scores are probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogisticModel(LinearMap);

impl Model for LogisticModel {
    fn scores(&self, x: &View) -> Scores {
        let (n, LinearMap { n_classes, classes, .. }) = (x.n_rows(), &self.0);
        let mut outputs = self.0.outputs(x);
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
