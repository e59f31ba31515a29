//! Recursive elimination by ridge regression (Hoerl and Kennard 1970, Technometrics 12:55): for each class, minimise
//! λ |w|² + Σ weightᵢ (w·xᵢ + b - tᵢ)², where t is 1 in the class and -1 outside it. Drop the features of least
//! summed squared weight, and repeat.
//!
//! Cost: in the dual, n² p in all, and at each step n³ / 6 and n K for each feature left. Otherwise n p K an iteration.

use super::eliminate::{Ranker, Step};
use super::{Selection, Selector};
use crate::data::Training;
use crate::linear::{Cholesky, Design, Gram, Primal, ScaledTable, Squares, Targets, suits_dual};
use crate::prepare::scale::Scaling;
use crate::{Context, Result};

/// For each step in the primal, which starts from the step before.
const MAX_ITERATIONS: usize = 100;

/// Recursive elimination by the weights of ridge regressions.
#[derive(Clone, Copy, Debug)]
pub struct RidgeRfe {
    /// λ, which is positive.
    pub penalty: f64,
    /// Whether each class, rather than each row, counts equally.
    pub balanced: bool,
    /// The scale on which weights are compared.
    pub scaling: Scaling,
    /// How many features each step drops.
    pub step: Step,
}

impl RidgeRfe {
    /// Ranks the features of a table that is already scaled.
    pub fn select_scaled(&self, table: &ScaledTable, context: &Context) -> Result<Selection> {
        let loss = Squares(Targets::new(&table.data, 1.0 / self.penalty, self.balanced));
        let mut ridge = Ridge { table, loss, gram: table.gram.clone(), primal: Primal::default() };
        table.eliminate(&mut ridge, self.step, context)
    }
}

impl Selector for RidgeRfe {
    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        self.select_scaled(&ScaledTable::new(data, self.scaling, context)?, context)
    }
}

struct Ridge<'a> {
    table: &'a ScaledTable<'a>,
    loss: Squares,
    gram: Option<Gram>,
    primal: Primal,
}

impl Ranker for Ridge<'_> {
    fn importances(&mut self, alive: &[usize], _: &[usize], context: &Context) -> Result<Vec<f64>> {
        let design = Design::new(&self.table.values, alive);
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
fn duals(gram: &Gram, targets: &Targets, context: &Context) -> Result<Vec<f64>> {
    let factor = Cholesky::new(gram, |row| 1.0 / targets.costs[row], context)?;
    let mut by_bias = vec![1.0; targets.costs.len()];
    factor.solve(&mut by_bias);
    let mut duals: Vec<f64> = targets.members.iter().map(|member| 2.0 * member - 1.0).collect();
    for dual in duals.chunks_mut(by_bias.len()) {
        factor.solve(dual);
        let bias = dual.iter().sum::<f64>() / by_bias.iter().sum::<f64>();
        dual.iter_mut().zip(&by_bias).for_each(|(dual, share)| *dual -= bias * share);
    }
    Ok(duals)
}
