//! Size factors against a reference of steady features.
//!
//! A sample's factor is the mean of its ratios to the reference's means, s = Σ wⱼ (xⱼ / meanⱼ) / Σ wⱼ. Each weight is
//! the inverse of that ratio's variance in the training rows, and a ratio is cut off four deviations above s. So a
//! feature counts for no more by being abundant, and for less by differing between samples. Unlike the median of ratios
//! (Anders and Huber 2010, Genome Biology 11:R106), it is linear in the counts, and holds when most of them are 0.
//!
//! In some microbial communities nothing is steady. The reference is then the most abundant features, and a factor is
//! their total.
//!
//! Cost: six passes over the table to fit, and five over the reference to apply.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::{Column, Matrix, View, median_of};
use crate::kernels::{capped::CappedMeans, level};

/// The most features in a reference.
const SIZE: usize = 1000;
const ROUNDS: usize = 3;
const CUT_OFF: f64 = 4.0;
const ROWS_AT_ONCE: usize = 256;

/// One steady feature.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Steady {
    /// Its mean in a sample whose factor is 1.
    pub mean: f32,
    /// What it counts for.
    pub weight: f32,
    /// Its coefficient of variation.
    pub variation: f32,
}

/// A reference that has been fitted, with the factors of the rows that it was fitted to. Their median is 1.
pub struct ReferenceFit {
    /// The columns, and what each is like.
    pub features: Vec<(usize, Steady)>,
    /// For each row.
    pub factors: Vec<f64>,
    /// The standard error of a factor's logarithm.
    pub standard_error: f64,
}

impl ReferenceFit {
    /// Fits to the `columns` of `x`, which has no negative value there.
    pub fn new(x: &View, columns: &[usize]) -> Self {
        let mut fit =
            Self { features: Vec::new(), factors: totals(x, columns), standard_error: 0.0 };
        for _ in 0..ROUNDS {
            fit.centre();
            fit.features = steadiest(x, columns, &fit.factors);
            fit.factors = size_factors(x, &fit.features);
        }
        fit.standard_error = fit
            .features
            .iter()
            .map(|(_, steady)| f64::from(steady.weight))
            .sum::<f64>()
            .sqrt()
            .recip();
        if !fit.has_steady_features() {
            fit.features = most_abundant(x, columns);
            fit.factors = size_factors(x, &fit.features);
        }
        let typical = fit.centre() as f32;
        fit.features.iter_mut().for_each(|(_, steady)| steady.mean *= typical);
        fit
    }

    /// Whether the steadiest vary by less than their mean, apart from the chance in counting.
    fn has_steady_features(&self) -> bool {
        let beyond_chance = |(_, steady): &(usize, Steady)| {
            f64::from(steady.variation.powi(2) - steady.mean.recip().min(1e3))
        };
        median_of(self.features.iter().take(20).map(beyond_chance)) < 1.0
    }

    /// Divides the factors by their median, and returns that.
    fn centre(&mut self) -> f64 {
        let typical = median_of(self.factors.iter().copied());
        self.factors.iter_mut().for_each(|factor| *factor /= typical);
        typical
    }
}

/// A row without any value counts as the least of the others.
fn totals(x: &View, columns: &[usize]) -> Vec<f64> {
    let totals = x.with_columns(columns).row_totals();
    let least = totals.iter().copied().filter(|&total| total > 0.0).reduce(f64::min).unwrap_or(1.0);
    totals.into_iter().map(|total| total.max(least)).collect()
}

/// The mean of a column's values over `factors`, and their squared coefficient of variation.
pub fn moments(column: Column, factors: &[f64]) -> (f64, f64) {
    let (mut n, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for (value, factor) in column.measured().zip(factors).filter(|(value, _)| !value.is_nan()) {
        let ratio = f64::from(value) / factor;
        (n, sum, squares) = (n + 1.0, sum + ratio, squares + ratio * ratio);
    }
    let mean = sum / n;
    (mean, (squares / n / (mean * mean) - 1.0).max(0.0) * n / (n - 1.0))
}

fn steadiest(x: &View, columns: &[usize], factors: &[f64]) -> Vec<(usize, Steady)> {
    let all = columns.par_iter().with_min_len(256).map(|&j| (j, moments(x.column(j), factors)));
    let mut all: Vec<_> = all
        .filter(|&(_, (mean, spread))| (mean as f32).is_normal() && spread.is_finite())
        .collect();
    all.sort_unstable_by(|a, b| a.1.1.total_cmp(&b.1.1).then(a.0.cmp(&b.0)));
    // Some dozens share the highest weight, or the factors would follow one feature, which would then seem steadier.
    let sharing = (all.len() / 20).clamp(20, 200).min(all.len() / 2);
    let floor = all.get(sharing).map_or(1.0, |(_, (_, spread))| spread.max(1e-4));
    let steady = |(j, (mean, spread)): (usize, (f64, f64))| {
        (
            j,
            Steady {
                mean: mean as f32,
                weight: spread.max(floor).recip() as f32,
                variation: spread.max(floor).sqrt() as f32,
            },
        )
    };
    all.into_iter().take(SIZE).map(steady).collect()
}

fn most_abundant(x: &View, columns: &[usize]) -> Vec<(usize, Steady)> {
    const NEVER_CUT_OFF: f32 = 1e9;
    let totals = totals(x, columns);
    let typical = median_of(totals.iter().copied());
    let means = columns.iter().map(|&j| (j, (moments(x.column(j), &totals).0 * typical) as f32));
    let mut all: Vec<(usize, f32)> = means.filter(|(_, mean)| mean.is_normal()).collect();
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    all.into_iter()
        .take(SIZE)
        .map(|(j, mean)| (j, Steady { mean, weight: mean, variation: NEVER_CUT_OFF }))
        .collect()
}

/// Each row's factor. One that has none of the reference gets 1.
pub fn size_factors(x: &View, reference: &[(usize, Steady)]) -> Vec<f64> {
    let (rows, columns): (Vec<usize>, Vec<usize>) =
        ((0..x.n_rows()).collect(), reference.iter().map(|&(j, _)| j).collect());
    let x = x.with_columns(&columns).without_fills();
    rows.par_chunks(ROWS_AT_ONCE)
        .flat_map_iter(|rows| of_rows(&x.with_rows(rows).to_matrix(), reference))
        .collect()
}

/// `x` has the reference's columns.
fn of_rows(x: &Matrix, reference: &[(usize, Steady)]) -> Vec<f64> {
    let mut factors = vec![f64::INFINITY; x.n_rows()];
    for _ in 0..5 {
        // Few reads vary more, so a shallow sample's cut-off is wider.
        let spreads: Vec<f64> =
            factors.iter().map(|&factor| CUT_OFF * factor.max(factor.sqrt())).collect();
        let mut means = CappedMeans::new(factors, spreads);
        for (j, (_, Steady { mean, weight, variation })) in reference.iter().enumerate() {
            means.add(
                level(),
                x.column(j),
                [f64::from(*mean).recip(), f64::from(*weight), f64::from(*variation)],
            );
        }
        factors = means.finish().map(|mean| mean.unwrap_or(1.0)).collect();
    }
    factors
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Matrix;
    use crate::random::Seed;

    #[test]
    fn neither_a_dominant_feature_nor_a_fifth_that_rise_nor_a_new_spike_bends_the_factors() {
        let (mut rng, depth) = (Seed(1).rng(), |row: usize| 1.0 + (row % 5) as f64);
        let mut x = Matrix::from_fn(40, 400, |row, j| {
            let change = match j {
                0 if row >= 20 => 2000.0,
                1..80 if row >= 20 => 4.0,
                _ => 1.0,
            };
            (depth(row) * change * (10 + j) as f64 * libm::exp(0.2 * rng.normal())) as f32
        });
        let fit = ReferenceFit::new(&View::new(&x), &(0..400).collect::<Vec<_>>());
        x.column_mut(200)[3] *= 1e4;
        let factors = size_factors(&View::new(&x), &fit.features);
        let errors: Vec<f64> = (0..40).map(|row| factors[row] * 3.0 / depth(row)).collect();
        assert!(errors.iter().all(|error| (error - 1.0).abs() < 0.07), "{errors:?}");
    }
}
