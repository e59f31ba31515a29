//! The part X of a scaled table that one model is fitted to, and products with it.

use std::ops::Range;

use rayon::prelude::*;

use crate::data::Matrix;
use crate::kernels::dense::{add_multiples, add_products};
use crate::kernels::level;

/// Multiplications that are worth a task of their own.
const TASK: usize = 1 << 20;
/// The most tasks for one product, as each may need sums of its own.
const MAX_TASKS: usize = 16;

/// Some columns of a table, and some runs of its rows.
#[derive(Clone)]
pub struct Design<'a> {
    pub table: &'a Matrix,
    /// Ascending.
    pub features: &'a [usize],
    pub runs: Vec<Range<usize>>,
}

impl<'a> Design<'a> {
    /// Every row of `features`.
    pub fn new(table: &'a Matrix, features: &'a [usize]) -> Self {
        Self { table, features, runs: std::iter::once(0..table.n_rows()).collect() }
    }

    pub fn n_rows(&self) -> usize {
        self.runs.iter().map(Range::len).sum()
    }

    /// Xᵀv for each of the `vectors`.
    pub fn products(&self, vectors: &[f64]) -> Vec<f64> {
        let n = self.n_rows();
        let (width, batch) = (vectors.len() / n, self.batch(vectors.len()));
        let mut products = vec![0.0; self.features.len() * width];
        let tasks = products.par_chunks_mut(batch * width).zip(self.features.par_chunks(batch));
        tasks.for_each(|(products, features)| {
            for (run, places) in self.placed_runs() {
                let parts: Vec<_> = vectors.chunks(n).map(|v| &v[places.clone()]).collect();
                let column = |j: usize| &self.table.column(features[j])[run.clone()];
                add_products(level(), column, &parts, products);
            }
        });
        products
    }

    /// Xw for each of the `width` outputs of `weights`.
    pub fn apply(&self, weights: &[f64], width: usize) -> Vec<f64> {
        let n = self.n_rows();
        let batch = self.batch(n * width);
        let tasks = weights.par_chunks(batch * width).zip(self.features.par_chunks(batch));
        let partial_sums = tasks.map(|(weights, features)| {
            let mut sums = vec![0.0; n * width];
            for (run, places) in self.placed_runs() {
                let mut parts: Vec<_> =
                    sums.chunks_mut(n).map(|v| &mut v[places.clone()]).collect();
                let column = |j: usize| &self.table.column(features[j])[run.clone()];
                add_multiples(level(), column, weights, &mut parts);
            }
            sums
        });
        let total = partial_sums.collect::<Vec<_>>().into_iter().reduce(|mut total, sums| {
            total.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            total
        });
        total.unwrap_or_else(|| vec![0.0; n * width])
    }

    /// Each run, with its place among this design's rows.
    pub fn placed_runs(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        self.runs.iter().scan(0, |end, run| {
            *end += run.len();
            Some((run.clone(), *end - run.len()..*end))
        })
    }

    /// The features of one task. It depends on the shape alone, so sums do not depend on the threads.
    fn batch(&self, work_a_feature: usize) -> usize {
        TASK.div_ceil(work_a_feature).max(self.features.len().div_ceil(MAX_TASKS))
    }
}
