//! Learners: each turns training rows into a model that scores new rows.

pub mod classifier;
pub mod forest;
pub mod knn;
pub mod logistic;
pub mod one_vs_rest;
pub mod svm;

use crate::data::{Training, View};
use crate::{Context, Result};

/// Fits a model to training rows alone.
pub trait Learner: Sync {
    /// The fitted type.
    type Model: Model;

    /// Learns from every row and feature of `data`.
    fn fit(&self, data: &Training, context: &Context) -> Result<Self::Model>;
}

/// A fitted classifier.
pub trait Model: Send + Sync {
    /// Scores rows that have the training rows' features, in the same order.
    /// A row's scores do not depend on the other rows.
    fn scores(&self, x: &View) -> Scores;

    /// Whether a model read from a file can score such rows without panicking or hanging.
    fn is_sound(&self, n_features: usize, n_classes: usize) -> bool;
}

/// A score for each row and class. A row's scores lie in [0, 1] and sum to 1; a class never seen scores 0.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Scores {
    n_classes: usize,
    values: Vec<f64>,
}

impl Scores {
    /// Takes scores that already sum to 1, row by row.
    pub fn new(n_classes: usize, values: Vec<f64>) -> Self {
        Self { n_classes, values }
    }

    /// Divides each row of non-negative `weights` by its sum. A row of zeros becomes equal scores.
    pub fn normalised(n_classes: usize, mut weights: Vec<f64>) -> Self {
        for row in weights.chunks_mut(n_classes) {
            let sum: f64 = row.iter().sum();
            row.iter_mut()
                .for_each(|w| *w = if sum > 0.0 { *w / sum } else { 1.0 / n_classes as f64 });
        }
        Self { n_classes, values: weights }
    }

    /// The number of classes.
    pub fn n_classes(&self) -> usize {
        self.n_classes
    }

    /// Each row's scores.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.values.chunks(self.n_classes)
    }

    /// One row's scores.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.n_classes..][..self.n_classes]
    }

    /// The given rows, in the given order.
    pub fn with_rows(&self, rows: &[usize]) -> Self {
        Self::new(self.n_classes, rows.iter().flat_map(|&row| self.row(row)).copied().collect())
    }

    /// Whether scores read from a file have this shape.
    pub fn has_shape(&self, n_rows: usize, n_classes: usize) -> bool {
        self.n_classes == n_classes && self.values.len() == n_rows * n_classes
    }

    /// The class of highest score in each row, the first on a tie.
    pub fn predicted(&self) -> Vec<u8> {
        self.rows().map(|row| first_max(row) as u8).collect()
    }
}

/// The index of the first of the largest values.
pub fn first_max<T: PartialOrd>(values: &[T]) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}
