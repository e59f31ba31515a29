//! The chance that a chosen feature only stands in for one that it is correlated with.
//!
//! Given the other chosen features, it and each of its rivals get the likelihood ratio of a linear model, and the chance is
//! the share that is not its own, as in fine-mapping (Wang et al. 2020, J. R. Stat. Soc. B 82:1273). "None of them" is a
//! rival too. The regressions are those of Goodnight's (1979) sweep, so dropping a feature needs no new pass.

use crate::data::solve::solve;
use crate::kernels::{dense::dot, level};
use crate::linear::UnitColumns;
use crate::select::screen::null_residuals;
use crate::target::Training;
use crate::transform::scale::Scaling;

/// A feature's rivals are at most so many, with at least this correlation.
const MOST: usize = 30;
const CORRELATION: f64 = 0.3;
/// The log likelihood ratio of "none of them" for a feature of stability 0. For one of stability 1 it is the opposite.
const OF_NONE: f64 = 4.0;

/// The regressions of the rivals and of the outcome on the chosen features and the covariates.
pub(super) struct Rivals {
    /// The inverse of those predictors' correlations.
    inverse: Vec<Vec<f64>>,
    /// For each chosen feature: itself, and then its rivals.
    rivals: Vec<Vec<Regression>>,
    outcomes: Vec<Regression>,
    freedom: f64,
}

/// Of a column of length 1.
struct Regression {
    coefficients: Vec<f64>,
    /// Its residuals' product with themselves, and with those of each outcome.
    square: f64,
    products: Vec<f64>,
}

impl Rivals {
    pub fn new(data: &Training, chosen: &[usize]) -> Self {
        let (table, all) =
            (Scaling::Standard.table(&data.x), (0..data.n_features()).collect::<Vec<_>>());
        let columns = UnitColumns::new(&table, &all);
        let predictors: Vec<Vec<f64>> =
            data.model_columns(chosen).into_iter().map(|j| columns.column(j)).collect();
        let with_predictors = |values: &[f64]| {
            predictors.iter().map(|own| dot(level(), own, values)).collect::<Vec<_>>()
        };
        let mut correlations: Vec<Vec<f64>> =
            predictors.iter().map(|own| with_predictors(own)).collect();
        // A covariate's indicators add up to a constant.
        (0..predictors.len()).for_each(|i| correlations[i][i] += 1e-6);
        let unit_vector =
            |i: usize| (0..predictors.len()).map(|other| f64::from(other == i)).collect();
        let inverse: Vec<Vec<f64>> =
            (0..predictors.len()).map(|i| solve(correlations.clone(), unit_vector(i))).collect();

        let to_unit = |own: Vec<f64>| {
            let length = dot(level(), &own, &own).sqrt().max(f64::MIN_POSITIVE);
            own.into_iter().map(|value| value / length).collect()
        };
        let outcomes: Vec<Vec<f64>> = null_residuals(data).into_iter().map(to_unit).collect();
        let of_outcomes: Vec<Vec<f64>> = outcomes.iter().map(|own| with_predictors(own)).collect();
        let regression = |values: &[f64]| {
            let own = with_predictors(values);
            let coefficients: Vec<f64> =
                inverse.iter().map(|row| dot(level(), row, &own)).collect();
            let product = |(outcome, fitted): (&Vec<f64>, &Vec<f64>)| {
                dot(level(), outcome, values) - dot(level(), &coefficients, fitted)
            };
            Regression {
                square: 1.0 - dot(level(), &coefficients, &own),
                products: outcomes.iter().zip(&of_outcomes).map(product).collect(),
                coefficients,
            }
        };
        let of_feature = |(&feature, values): (&usize, &Vec<f64>)| {
            let links = columns.products(values);
            let mut others: Vec<usize> = (0..data.n_candidates())
                .filter(|&j| j != feature && links[j].abs() >= CORRELATION)
                .collect();
            others.sort_by(|&a, &b| links[b].abs().total_cmp(&links[a].abs()));
            [feature]
                .into_iter()
                .chain(others.into_iter().take(MOST))
                .map(|j| regression(&columns.column(j)))
                .collect()
        };
        Self {
            rivals: chosen.iter().zip(&predictors).map(of_feature).collect(),
            outcomes: outcomes.iter().map(|own| regression(own)).collect(),
            freedom: data.n_rows() as f64 - predictors.len() as f64 - 1.0,
            inverse,
        }
    }

    /// The chance that the chosen feature at `place` is not the one that matters.
    pub fn doubt(&self, place: usize, stability: f64) -> f64 {
        let pivot = self.inverse[place][place];
        let square = |own: &Regression| own.square + own.coefficients[place].powi(2) / pivot;
        // K classes' residuals have K - 1 degrees of freedom.
        let count = self.outcomes.len() as f64;
        let weight = self.freedom.max(1.0) / 2.0 * (count - 1.0).max(1.0) / count;
        let log_ratio = |own: &Regression| {
            let left = |(outcome, product): (&Regression, &f64)| {
                let product =
                    product + own.coefficients[place] * outcome.coefficients[place] / pivot;
                libm::log((1.0 - product * product / (square(own) * square(outcome))).max(1e-12))
            };
            // One that the others make up is among them already.
            if square(own) > 1e-3 {
                -weight * self.outcomes.iter().zip(&own.products).map(left).sum::<f64>()
            } else {
                f64::MIN
            }
        };
        let logs: Vec<f64> = self.rivals[place]
            .iter()
            .map(log_ratio)
            .chain([OF_NONE * (1.0 - 2.0 * stability) + count - 1.0])
            .collect();
        1.0 - logs.iter().map(|log| libm::exp(log - logs[0])).sum::<f64>().recip()
    }

    /// Takes the chosen feature at `place` out of the regressions.
    pub fn drop(&mut self, place: usize) {
        let (row, pivot) = (self.inverse[place].clone(), self.inverse[place][place]);
        let of_outcomes: Vec<f64> =
            self.outcomes.iter().map(|own| own.coefficients[place]).collect();
        let without = |values: &mut [f64]| {
            let share = values[place] / pivot;
            values.iter_mut().zip(&row).for_each(|(value, own)| *value -= share * own);
        };
        for own in self.rivals.iter_mut().flatten().chain(&mut self.outcomes) {
            let coefficient = own.coefficients[place];
            own.square += coefficient * coefficient / pivot;
            own.products
                .iter_mut()
                .zip(&of_outcomes)
                .for_each(|(product, outcome)| *product += coefficient * outcome / pivot);
            without(&mut own.coefficients);
        }
        self.inverse.iter_mut().for_each(|own| without(own));
        self.freedom += 1.0;
    }
}
