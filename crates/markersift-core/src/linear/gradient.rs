//! The slope of a loss by each coefficient, worked out anew only where it could matter.
//!
//! A standardised feature's slope moves by no more than the rows' slopes do, in the norm that the rows' costs give
//! (Cauchy-Schwarz). Most features lie far below the threshold of entry, and so wait several steps of a path.

use super::{Design, Responses};
use crate::data::Matrix;

pub struct Gradient {
    /// For each feature and output. One that is out of date is below the last threshold, and so is its true value.
    pub slopes: Vec<f64>,
    /// For each feature, the most that any of its true slopes can be.
    bounds: Vec<f64>,
    /// The rows' slopes at the last update, and their costs.
    by_row: Vec<f64>,
    costs: Vec<f64>,
}

impl Gradient {
    /// The costs of `responses` sum to 1, and the features are standardised under them.
    pub fn new(n_features: usize, responses: &Responses) -> Self {
        Self {
            slopes: vec![0.0; n_features * responses.n_outputs()],
            bounds: vec![0.0; n_features],
            by_row: vec![0.0; responses.targets.len()],
            costs: responses.costs.clone(),
        }
    }

    /// Takes the rows' new slopes, and works out those of the features that could reach `threshold`.
    pub fn update(&mut self, table: &Matrix, by_row: Vec<f64>, threshold: f64) {
        let moves = by_row.chunks(self.costs.len()).zip(self.by_row.chunks(self.costs.len())).map(
            |(new, old)| {
                new.iter()
                    .zip(old)
                    .zip(&self.costs)
                    .map(|((new, old), cost)| (new - old).powi(2) / cost)
                    .sum::<f64>()
            },
        );
        // The margin is for the rounding of the features.
        let (drift, width) =
            (1.001 * moves.fold(0.0, f64::max).sqrt(), by_row.len() / self.costs.len());
        let (mut stale, mut count) = (vec![0; self.bounds.len()], 0);
        for (feature, bound) in self.bounds.iter_mut().enumerate() {
            (*bound, stale[count]) = (*bound + drift, feature);
            count += usize::from(*bound >= threshold);
        }
        let products = Design::new(table, &stale[..count]).products(&by_row);
        for (&feature, products) in stale.iter().zip(products.chunks(width)) {
            self.bounds[feature] = 0.0;
            for (slope, &product) in self.slopes[feature * width..].iter_mut().zip(products) {
                (*slope, self.bounds[feature]) = (product, self.bounds[feature].max(product.abs()));
            }
        }
        self.by_row = by_row;
    }
}
