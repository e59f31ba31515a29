//! Centred columns on one scale, without a copy.

use super::Design;
use crate::data::Matrix;
use crate::kernels::{dense::dot, level};

/// The columns of a table, as if each had length 1.
pub struct UnitColumns<'a> {
    pub design: Design<'a>,
    /// The inverse of each one's length, or 0 for a constant.
    pub factors: Vec<f64>,
}

impl<'a> UnitColumns<'a> {
    pub fn new(table: &'a Matrix, features: &'a [usize]) -> Self {
        let mut wide = vec![0.0; table.n_rows()];
        let factor = |&j: &usize| {
            wide.iter_mut().zip(table.column(j)).for_each(|(wide, &value)| *wide = value.into());
            Some(dot(level(), &wide, &wide))
                .filter(|&square| square > 1e-12)
                .map_or(0.0, |square| square.sqrt().recip())
        };
        Self {
            factors: features.iter().map(factor).collect(),
            design: Design::new(table, features),
        }
    }

    pub fn column(&self, feature: usize) -> Vec<f64> {
        self.design
            .table
            .column(feature)
            .iter()
            .map(|&value| f64::from(value) * self.factors[feature])
            .collect()
    }

    pub fn products(&self, values: &[f64]) -> Vec<f64> {
        let mut products = self.design.products(values);
        products.iter_mut().zip(&self.factors).for_each(|(product, factor)| *product *= factor);
        products
    }

    /// Each column's squared correlation with `values`, which are centred.
    pub fn squared_correlations(&self, values: &[f64]) -> Vec<f64> {
        let square = dot(level(), values, values).max(f64::MIN_POSITIVE);
        self.products(values).into_iter().map(|product| product * product / square).collect()
    }
}
