//! The minimum of ½ |W|² + loss(XW + b), in which the last few features may go unpenalised.
//!
//! The penalised weights lie in the span of the rows, so a wide table is first reduced to n features (Hastie and
//! Tibshirani 2004, Biostatistics 5:329). Cost: n p K an iteration; for a wide table, n² p once and then n² K.

use super::lbfgs::Solution;
use super::loss::Loss;
use super::{Cholesky, Design, Gram, MAX_GRAM_ROWS, Primal};
use crate::data::Matrix;
use crate::{Context, Result};

const MAX_ITERATIONS: usize = 1000;

/// A table that can be fitted under one loss after another, each fit starting from the last.
pub struct RidgeSolver<'a> {
    table: &'a Matrix,
    features: Vec<usize>,
    n_free: usize,
    /// The factor of the penalised features' Gram matrix, and the table that it makes with the free ones.
    reduced: Option<(Cholesky, Matrix)>,
    fit: Primal,
}

impl<'a> RidgeSolver<'a> {
    pub fn new(table: &'a Matrix, n_free: usize, context: &Context) -> Result<Self> {
        let features: Vec<usize> = (0..table.n_columns()).collect();
        let (penalised, free) = features.split_at(features.len() - n_free);
        let mut reduced = None;
        if table.n_rows() <= MAX_GRAM_ROWS.min(penalised.len() / 2) {
            let factor = Cholesky::new(
                &Gram::new(&Design::new(table, penalised), context)?,
                |_| 0.0,
                context,
            )?;
            let mut rows = factor.to_table();
            free.iter().for_each(|&j| rows.push_column(table.column(j)));
            reduced = Some((factor, rows));
        }
        Ok(Self { table, features, n_free, reduced, fit: Primal::with_free(n_free) })
    }

    /// Moves to the minimum under `loss`.
    pub fn solve(&mut self, loss: &dyn Loss, context: &Context) -> Result<Solution> {
        let table = self.reduced.as_ref().map_or(self.table, |(_, rows)| rows);
        let design = Design::new(table, &self.features[..table.n_columns()]);
        self.fit.fit(&design, loss, MAX_ITERATIONS, context)
    }

    /// The weights and the biases of the last minimum.
    pub fn finish(self) -> (Vec<f64>, Vec<f64>) {
        let Primal { mut weights, biases, .. } = self.fit;
        let Some((factor, _)) = self.reduced else { return (weights, biases) };
        let free = weights.split_off(self.table.n_rows() * biases.len());
        let duals = (0..biases.len()).flat_map(|output| {
            let mut dual: Vec<f64> = weights.chunks(biases.len()).map(|w| w[output]).collect();
            factor.solve_transposed(&mut dual);
            dual
        });
        let penalised =
            Design::new(self.table, &self.features[..self.features.len() - self.n_free]);
        ([penalised.products(&duals.collect::<Vec<_>>()), free].concat(), biases)
    }
}
