//! The stored form of a linear model.

use serde::{Deserialize, Serialize};

use crate::data::View;
use crate::kernels::dense::add_multiples;
use crate::kernels::level;
use crate::target::Classes;
use crate::transform::scale::Scaler;

/// A scale, and then a weighted sum of the features for each output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearMap {
    pub scaler: Scaler,
    pub weights: Vec<f64>,
    pub biases: Vec<f64>,
}

/// Sums over the features as they are given.
#[derive(Clone, Debug, PartialEq)]
pub struct Lines {
    pub intercepts: Vec<f64>,
    /// For each feature: its coefficient in each sum, and any limits on its value.
    pub terms: Vec<(Vec<f64>, Option<[f64; 2]>)>,
}

impl LinearMap {
    /// The same map without its scale, unless that is no line.
    pub fn lines(&self) -> Option<Lines> {
        let mut lines = Lines { intercepts: self.biases.clone(), terms: Vec::new() };
        for (feature, weights) in self.weights.chunks(self.biases.len().max(1)).enumerate() {
            let (origin, factor, limits) = self.scaler.line(feature)?;
            lines
                .intercepts
                .iter_mut()
                .zip(weights)
                .for_each(|(intercept, weight)| *intercept -= weight * factor * origin);
            lines.terms.push((weights.iter().map(|weight| weight * factor).collect(), limits));
        }
        Some(lines)
    }

    /// The value of each output for each row of `x`.
    pub fn outputs(&self, x: &View) -> Vec<f64> {
        let n = x.n_rows();
        let mut outputs: Vec<f64> =
            self.biases.iter().flat_map(|&bias| std::iter::repeat_n(bias, n)).collect();
        if !outputs.is_empty() {
            let (mut sums, mut column): (Vec<_>, _) =
                (outputs.chunks_mut(n).collect(), vec![0.0; n]);
            for (feature, weights) in self.weights.chunks(self.biases.len()).enumerate() {
                self.scaler.apply_to_column(x, feature, &mut column);
                add_multiples(level(), |_| &column[..], weights, &mut sums);
            }
        }
        outputs
    }

    /// Whether a map read from a file has this shape, and coefficients that cannot overflow.
    pub fn is_sound(&self, n_features: usize, n_outputs: usize) -> bool {
        self.scaler.is_sound(n_features)
            && self.biases.len() == n_outputs
            && self.weights.len() == n_outputs * n_features
            && self.weights.iter().chain(&self.biases).all(|value| value.abs() < 1e100)
    }
}

/// A map whose outputs stand for classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassMap {
    pub n_classes: usize,
    /// The classes that had training rows, ascending.
    pub classes: Vec<u8>,
    #[serde(flatten)]
    pub map: LinearMap,
}

impl ClassMap {
    pub fn new(y: &Classes, map: LinearMap) -> Self {
        Self { n_classes: y.count, classes: y.present(), map }
    }

    /// As [`LinearMap::is_sound`].
    pub fn is_sound(&self, n_features: usize, n_classes: usize, n_outputs: usize) -> bool {
        self.n_classes == n_classes
            && self.classes.is_sorted_by(|a, b| a < b)
            && self.classes.last().is_some_and(|&last| usize::from(last) < n_classes)
            && self.map.is_sound(n_features, n_outputs)
    }
}
