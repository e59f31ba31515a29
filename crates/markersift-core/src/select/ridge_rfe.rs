//! Recursive elimination by ridge regression (Hoerl and Kennard 1970, Technometrics 12:55): for each class, minimise
//! λ |w|² + Σ weightᵢ (w·xᵢ + b - tᵢ)², where t is 1 in the class and -1 outside it, or the residual of
//! another outcome. Drop the features of least summed squared weight, and repeat.
//!
//! Cost: in the dual, n² p in all, and at each step n³ / 6 and n K for each feature left. Otherwise n p K an iteration.

use super::eliminate::{Ranker, Step, eliminate_varying};
use super::{Selection, Selector};
use crate::data::Matrix;
use crate::linear::{Cholesky, Design, Gram, Primal, Responses, Squares, suits_dual};
use crate::target::Training;
use crate::{Context, Result};

/// For each step in the primal, which starts from the step before.
const MAX_ITERATIONS: usize = 100;

/// Recursive elimination by the weights of ridge regressions. The features must be on one scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RidgeRfe {
    /// λ for each row, which is positive.
    pub penalty: f64,

    /// How many features each step drops.
    pub step: Step,
}

impl Selector for RidgeRfe {
    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        let (table, n) = (&*data.x.to_dense(), data.n_rows());
        let all: Vec<usize> = (0..data.n_features()).collect();
        let gram = suits_dual(n, all.len()).then(|| Gram::new(&Design::new(table, &all), context));
        let loss = Squares::new(data, 1.0 / (self.penalty * n as f64));
        let mut ridge =
            RidgeRanker { table, loss, gram: gram.transpose()?, primal: Primal::default() };
        eliminate_varying(&mut ridge, data, self.step, context)
    }
}

struct RidgeRanker<'a> {
    table: &'a Matrix,
    loss: Squares,
    gram: Option<Gram>,
    primal: Primal,
}

impl Ranker for RidgeRanker<'_> {
    fn importances(&mut self, alive: &[usize], _: &[usize], context: &Context) -> Result<Vec<f64>> {
        let design = Design::new(self.table, alive);
        let weights = match &mut self.gram {
            Some(gram) if suits_dual(design.n_rows(), alive.len()) => {
                gram.narrow(&design, context)?;
                design.products(&duals(gram, &self.loss.0, context)?)
            }
            _ => {
                self.primal.fit(&design, &self.loss, MAX_ITERATIONS, context)?;
                self.primal.weights.clone()
            }
        };
        let by_feature = weights.chunks(self.loss.0.n_outputs());
        Ok(by_feature.map(|weights| weights.iter().map(|w| w * w).sum()).collect())
    }
}

/// For each class, the a with (XXᵀ + 1 / cost) a + b = t and Σ a = 0. Then w = Xᵀa.
fn duals(gram: &Gram, responses: &Responses, context: &Context) -> Result<Vec<f64>> {
    let factor = Cholesky::new(gram, |row| 1.0 / responses.costs[row], context)?;
    let mut by_bias = vec![1.0; responses.costs.len()];
    factor.solve(&mut by_bias);
    let mut duals: Vec<f64> = responses.targets.clone();
    for dual in duals.chunks_mut(by_bias.len()) {
        factor.solve(dual);
        let bias = dual.iter().sum::<f64>() / by_bias.iter().sum::<f64>();
        dual.iter_mut().zip(&by_bias).for_each(|(dual, share)| *dual -= bias * share);
    }
    Ok(duals)
}
