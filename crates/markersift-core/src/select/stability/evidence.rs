//! Two ways in which a chosen feature can be false: by luck, or by standing in for one that it is correlated with.
//!
//! Both come from linear models of the outcome, beside the covariates. Luck is an F test. For standing in, the feature and
//! each of its rivals get a likelihood ratio, and the chance is the share that is not its own, as in fine-mapping (Wang et
//! al. 2020, J. R. Stat. Soc. B 82:1273). Features that cause the outcome show best beside each other, and those that it
//! shifts show best alone, so both views count. The regressions are those of Goodnight's (1979) sweep, so dropping a
//! feature needs no new pass.

use crate::data::solve::solve;
use crate::data::{f_tail, first_max, mean};
use crate::kernels::{dense::dot, level};
use crate::linear::UnitColumns;
use crate::select::screen::null_residuals;
use crate::target::Training;
use crate::transform::adjust::{basis, project_out};
use crate::transform::scale::Scaling;

/// A feature's rivals are at most so many, with at least this correlation.
const MOST: usize = 30;
const CORRELATION: f64 = 0.3;
/// A feature whose own p-value is higher is no marker, though it may cancel the noise of one.
const FAINT: f64 = 0.1;

/// Of one chosen feature.
pub(super) struct Evidence {
    pub p_value: f64,
    /// The chance that it is not the one that matters.
    pub stands_in: f64,
}

/// The regressions of the rivals and of the outcome on the chosen features.
pub(super) struct Regressions {
    /// The inverse of those features' correlations.
    inverse: Vec<Vec<f64>>,
    /// For each chosen feature: itself, and then its rivals.
    rivals: Vec<Vec<Regression>>,
    /// For each chosen feature: how many rows count as one in its tests.
    design_effects: Vec<f64>,
    /// With more than two classes, each has its own, and a feature is judged by the best.
    outcomes: Vec<Regression>,
    /// The residual degrees of freedom of a feature alone, and beside the others.
    freedom_alone: f64,
    freedom: f64,
}

/// Of a column of length 1.
struct Regression {
    coefficients: Vec<f64>,
    /// Its residuals' product with themselves, and with those of each outcome.
    square: f64,
    products: Vec<f64>,
    /// Its [`fit`] with no other feature beside it.
    fit_alone: f64,
}

impl Regressions {
    pub fn new(data: &Training, chosen: &[usize]) -> Self {
        let (table, all) =
            (Scaling::Standard.table(&data.x), (0..data.n_features()).collect::<Vec<_>>());
        let (columns, covariates) =
            (UnitColumns::new(&table, &all), basis(&data.with_panel(&[]).x));
        let adjusted = |values: Vec<f64>| {
            let rest = project_out(&covariates, values);
            let length = dot(level(), &rest, &rest).sqrt().max(1e-9);
            rest.into_iter().map(|value| value / length).collect::<Vec<_>>()
        };
        let predictors: Vec<Vec<f64>> =
            chosen.iter().map(|&j| adjusted(columns.column(j))).collect();
        let with_predictors = |values: &[f64]| {
            predictors.iter().map(|own| dot(level(), own, values)).collect::<Vec<_>>()
        };
        let mut correlations: Vec<Vec<f64>> =
            predictors.iter().map(|own| with_predictors(own)).collect();
        // Two of them may be copies.
        (0..chosen.len()).for_each(|i| correlations[i][i] += 1e-6);
        let unit_vector = |i: usize| (0..chosen.len()).map(|other| f64::from(other == i)).collect();
        let inverse: Vec<Vec<f64>> =
            (0..chosen.len()).map(|i| solve(correlations.clone(), unit_vector(i))).collect();

        let outcomes: Vec<Vec<f64>> = null_residuals(data).into_iter().map(adjusted).collect();
        let of_outcomes: Vec<Vec<f64>> = outcomes.iter().map(|own| with_predictors(own)).collect();
        let regression = |values: &[f64]| {
            let own = with_predictors(values);
            let coefficients: Vec<f64> =
                inverse.iter().map(|row| dot(level(), row, &own)).collect();
            let plain: Vec<f64> =
                outcomes.iter().map(|outcome| dot(level(), outcome, values)).collect();
            let product =
                |(plain, fitted): (&f64, &Vec<f64>)| plain - dot(level(), &coefficients, fitted);
            Regression {
                square: 1.0 - dot(level(), &coefficients, &own),
                products: plain.iter().zip(&of_outcomes).map(product).collect(),
                fit_alone: fit(plain.iter().map(|r| r * r)),
                coefficients,
            }
        };
        let of_feature = |(&feature, values): (&usize, &Vec<f64>)| {
            let links = columns.products(values);
            let mut others: Vec<usize> = (0..data.n_candidates())
                .filter(|&j| j != feature && links[j].abs() >= CORRELATION)
                .collect();
            others.sort_by(|&a, &b| links[b].abs().total_cmp(&links[a].abs()));
            let rivals = [feature].into_iter().chain(others.into_iter().take(MOST));
            rivals.map(|j| regression(&adjusted(columns.column(j)))).collect()
        };
        let groups = data.rows_by_group();
        let freedom_alone = data.n_rows() as f64 - (covariates.len() + 2) as f64;
        Self {
            rivals: chosen.iter().zip(&predictors).map(of_feature).collect(),
            design_effects: predictors
                .iter()
                .map(|own| design_effect(own, &outcomes, &groups) * skew_effect(own, &outcomes))
                .collect(),
            outcomes: outcomes.iter().map(|own| regression(own)).collect(),
            freedom_alone,
            freedom: freedom_alone + 1.0 - chosen.len() as f64,
            inverse,
        }
    }

    /// Of the chosen feature at `place`.
    pub fn evidence(&self, place: usize) -> Evidence {
        let pivot = self.inverse[place][place];
        let square = |own: &Regression| own.square + own.coefficients[place].powi(2) / pivot;
        let fit_beside = |own: &Regression| {
            let explained = |(outcome, product): (&Regression, &f64)| {
                let product =
                    product + own.coefficients[place] * outcome.coefficients[place] / pivot;
                product * product / (square(own) * square(outcome))
            };
            fit(self.outcomes.iter().zip(&own.products).map(explained))
        };
        let (rivals, design_effect) = (&self.rivals[place], self.design_effects[place]);
        // A rival that the others make up is among them already, and such a feature adds nothing.
        let is_new = |own: &&Regression| square(own) > 1e-3;
        let own_fit = Some(&rivals[0]).filter(is_new).map_or(0.0, fit_beside);
        let fits = [own_fit].into_iter().chain(rivals[1..].iter().filter(is_new).map(fit_beside));
        let beside = self.judge(fits.collect(), self.freedom / design_effect);
        let alone = self.judge(
            rivals.iter().map(|own| own.fit_alone).collect(),
            self.freedom_alone / design_effect,
        );
        Evidence {
            // The better of two tests counts twice.
            p_value: if alone.p_value > FAINT {
                1.0
            } else {
                2.0 * beside.p_value.min(alone.p_value)
            },
            stands_in: (beside.stands_in * alone.stands_in).sqrt().min(beside.stands_in),
        }
    }

    /// From the `fits` of a feature and then of its rivals. That none of them matters is a rival too.
    fn judge(&self, fits: Vec<f64>, freedom: f64) -> Evidence {
        let (count, freedom) = (self.outcomes.len() as f64, freedom.max(1.0));
        let against_own = |fit: f64| libm::exp((fit - fits[0]) * freedom / 2.0);
        let total = fits.iter().copied().map(against_own).sum::<f64>() + count * against_own(0.0);
        Evidence {
            p_value: count * f_tail(libm::expm1(fits[0]) * freedom, 1.0, freedom),
            stands_in: 1.0 - total.recip(),
        }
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

/// Minus the logarithm of what the highest of these squared correlations leaves unexplained.
fn fit(explained: impl Iterator<Item = f64>) -> f64 {
    -libm::log((1.0 - explained.fold(0.0, f64::max)).max(1e-12))
}

/// How much the likeness of rows within `groups` widens the variance of a feature's product with the outcome (Moulton 1986).
fn design_effect(feature: &[f64], outcomes: &[Vec<f64>], groups: &[Vec<usize>]) -> f64 {
    let excess = |values: &[f64]| {
        groups
            .iter()
            .map(|rows| rows.iter().map(|&row| values[row]).sum::<f64>().powi(2))
            .sum::<f64>()
            - 1.0
    };
    let n_mates = groups.iter().map(|rows| rows.len() * (rows.len() - 1)).sum::<usize>() as f64
        / feature.len() as f64;
    if n_mates == 0.0 {
        return 1.0;
    }
    1.0 + (excess(feature) / n_mates).clamp(0.0, 1.0)
        * mean(outcomes.iter().map(|own| excess(own))).max(0.0)
}

/// The same for a feature that is mostly one value, whose product with a rare class has a long tail. That is taken as a gamma
/// distribution's (Zhou and Wright 2015), by Wilson and Hilferty's cube root.
fn skew_effect(feature: &[f64], outcomes: &[Vec<f64>]) -> f64 {
    let links: Vec<f64> = outcomes.iter().map(|own| dot(level(), own, feature)).collect();
    let best = first_max(&links.iter().map(|link| link.abs()).collect::<Vec<_>>());
    let cubes = |values: &[f64]| values.iter().map(|value| value.powi(3)).sum::<f64>();
    let root = (feature.len() as f64).sqrt().copysign(links[best]);
    let (z, skew) = (root * links[best], root * cubes(feature) * cubes(&outcomes[best]));
    if skew < 1e-3 {
        return 1.0;
    }
    let normal = 6.0 / skew * (libm::cbrt(1.0 + skew * z / 2.0) - 1.0) + skew / 6.0;
    (z / normal).powi(2).max(1.0)
}
