//! The Gram matrix XXᵀ of the rows, kept up to date as features leave, and its Cholesky factor.
//!
//! The product of two `f32` is exact as `f64`, so subtracting columns loses no accuracy that matters.
//! Cost: n² / 2 for each feature that is added or dropped; n³ / 6 for the factor.

use super::Design;
use crate::data::Matrix;
use crate::kernels::dense::{LANES, add_gram, add_multiples, dot};
use crate::kernels::level;
use crate::{Context, Result};

/// No Gram matrix has more rows, so none takes more than 32 MiB.
pub const MAX_GRAM_ROWS: usize = 2048;
/// Features that are added at once.
const BATCH: usize = 128;

/// Whether a problem is better solved on its Gram matrix: it is small, or wide and not too large.
pub fn suits_dual(n_rows: usize, n_features: usize) -> bool {
    n_rows <= n_features.clamp(512, MAX_GRAM_ROWS)
}

/// The products of each two rows, padded with zeros to a multiple of [`LANES`].
#[derive(Clone)]
pub struct Gram {
    n_rows: usize,
    side: usize,
    values: Vec<f64>,
    features: Vec<usize>,
}

impl Gram {
    pub fn new(design: &Design, context: &Context) -> Result<Self> {
        let mut gram = Self::zeros(design);
        gram.add(design, 1.0, context)?;
        Ok(gram)
    }

    fn zeros(design: &Design) -> Self {
        let side = design.n_rows().next_multiple_of(LANES);
        let features = design.features.to_vec();
        Self { n_rows: design.n_rows(), side, values: vec![0.0; side * side], features }
    }

    /// Becomes the matrix of `design`, which has the same rows and some of the features.
    pub fn narrow(&mut self, design: &Design, context: &Context) -> Result<()> {
        let mut kept = design.features.iter().peekable();
        let mut dropped = std::mem::replace(&mut self.features, design.features.to_vec());
        dropped.retain(|feature| kept.next_if_eq(&feature).is_none());
        if dropped.len() < design.features.len() {
            self.add(&Design { features: &dropped, ..design.clone() }, -1.0, context)
        } else {
            self.values.fill(0.0);
            self.add(design, 1.0, context)
        }
    }

    /// The matrix of `design`, which has the same features and some of the rows.
    pub fn part(&self, design: &Design) -> Self {
        let mut part = Self::zeros(design);
        let rows = design.runs.iter().cloned().flatten();
        for (row, values) in rows.zip(part.values.chunks_mut(part.side)) {
            for (run, places) in design.placed_runs() {
                values[places].copy_from_slice(&self.row(row)[run]);
            }
        }
        part
    }

    fn add(&mut self, design: &Design, sign: f64, context: &Context) -> Result<()> {
        let side = self.side;
        let mut columns = vec![0.0; side * BATCH.min(design.features.len())];
        for batch in design.features.chunks(BATCH) {
            context.check()?;
            for (column, &feature) in columns.chunks_mut(side).zip(batch) {
                for (run, places) in design.placed_runs() {
                    column[places].copy_from_slice(&design.table.column(feature)[run]);
                }
            }
            add_gram(level(), side, &columns[..side * batch.len()], sign, &mut self.values);
        }
        for row in 0..self.n_rows {
            for column in 0..row {
                self.values[column * side + row] = self.values[row * side + column];
            }
        }
        Ok(())
    }

    /// One row, with its padding.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.side..][..self.side]
    }

    /// The diagonal, with its padding.
    pub fn diagonal(&self) -> Vec<f64> {
        self.values.iter().step_by(self.side + 1).copied().collect()
    }
}

/// The lower triangle L with LLᵀ = XXᵀ + D, for a diagonal D.
pub struct Cholesky {
    /// Each column, from the diagonal down.
    columns: Vec<Vec<f64>>,
}

impl Cholesky {
    /// `ridge(row)` gives D. It is raised to a billionth of the largest product, so that L is invertible.
    pub fn new(gram: &Gram, ridge: impl Fn(usize) -> f64, context: &Context) -> Result<Self> {
        let floor = 1e-9 * gram.diagonal().into_iter().fold(1.0, f64::max);
        let mut columns: Vec<Vec<f64>> = Vec::with_capacity(gram.n_rows);
        let mut factors = Vec::new();
        for j in 0..gram.n_rows {
            context.check()?;
            let mut column = gram.row(j)[j..gram.n_rows].to_vec();
            column[0] += ridge(j).max(floor);
            factors.clear();
            factors.extend((0..j).map(|k| -columns[k][j - k]));
            add_multiples(level(), |k| &columns[k][j - k..], &factors, &mut [&mut column]);
            let scale = 1.0 / column[0].max(floor).sqrt();
            column.iter_mut().for_each(|value| *value *= scale);
            columns.push(column);
        }
        Ok(Self { columns })
    }

    /// L as a table. Its rows lie to each other as those of X do, in only n dimensions.
    pub fn to_table(&self) -> Matrix {
        let n = self.columns.len();
        Matrix::from_fn(n, n, |row, j| {
            row.checked_sub(j).map_or(0.0, |i| self.columns[j][i] as f32)
        })
    }

    /// Replaces `v` with L⁻ᵀ v.
    pub fn solve_transposed(&self, v: &mut [f64]) {
        for (j, column) in self.columns.iter().enumerate().rev() {
            v[j] = (v[j] - dot(level(), &column[1..], &v[j + 1..])) / column[0];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::Simulated;

    #[test]
    fn dropping_features_one_by_one_keeps_the_matrix_accurate() -> Result<()> {
        let (table, context) = (Simulated::new(&[21], 2000, 0, 0.0, 1).x, Context::new(0));
        let features: Vec<usize> = (0..2000).collect();
        let mut gram = Gram::new(&Design::new(&table, &features), &context)?;
        for first in 1..=1998 {
            gram.narrow(&Design::new(&table, &features[first..]), &context)?;
        }
        let fresh = Gram::new(&Design::new(&table, &features[1998..]), &context)?;
        assert!(gram.values.iter().zip(fresh.values).all(|(a, b)| (a - b).abs() < 1e-10));
        Ok(())
    }
}
