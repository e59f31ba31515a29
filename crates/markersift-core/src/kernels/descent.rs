//! A sweep of coordinate descent on a weighted sum of squares with an elastic-net penalty.
//!
//! Short columns take less time than a call, so the whole sweep is one kernel. Cost: two passes over each column.

use fearless_simd::{Level, dispatch, prelude::*};

use super::dense::{LANES, dots, load};

/// One coefficient, while the weights stay the same.
pub struct Coordinate<'a> {
    /// Its feature.
    pub column: &'a [f32],
    /// The coefficient.
    pub value: f64,
    /// On its size, and on half its square.
    pub penalties: [f64; 2],
    /// The weighted sum of the column's squares, once that has been needed.
    pub curvature: Option<f64>,
}

/// Moves each of `coordinates` to its minimum in turn, and keeps the weighted `residuals` up to date. Those at 0 are
/// tried only `with_zeros`. Returns the largest gain of a step.
pub fn sweep(
    level: Level,
    coordinates: &mut [Coordinate],
    with_zeros: bool,
    weights: &[f64],
    residuals: &mut [f64],
) -> f64 {
    dispatch!(level, simd => {
        let (mut gain, mut weighted) = (0.0_f64, Vec::new());
        for Coordinate { column, value, penalties: [l1, l2], curvature } in coordinates {
            if *value == 0.0 && !with_zeros {
                continue;
            }
            let pull = dots(simd, [*column], residuals)[0];
            if *value == 0.0 && pull.abs() <= *l1 {
                continue;
            }
            if curvature.is_none() {
                weighted.clear();
                weighted.resize(weights.len(), 0.0);
                add_weighted(simd, 1.0, column, weights, &mut weighted);
                *curvature = Some(dots(simd, [*column], &weighted)[0]);
            }
            let curvature = curvature.unwrap_or_default();
            let free = pull + curvature * *value;
            let shrunk = (free.abs() - *l1).max(0.0).copysign(free) / (curvature + *l2);
            let step = shrunk - std::mem::replace(value, shrunk);
            add_weighted(simd, -step, column, weights, residuals);
            gain = gain.max(curvature * step * step);
        }
        gain
    })
}

/// Adds `factor` times the products of `column` and `weights` to `sums`.
#[inline(always)]
fn add_weighted<S: Simd>(simd: S, factor: f64, column: &[f32], weights: &[f64], sums: &mut [f64]) {
    let ((body, tail), (xs, x_tail), (ws, w_tail)) =
        (sums.as_chunks_mut::<LANES>(), column.as_chunks(), weights.as_chunks());
    for ((sum, x), weight) in body.iter_mut().zip(xs).zip(ws) {
        *sum = (load(simd, sum) + load(simd, x) * load(simd, weight) * factor).to_array();
    }
    for ((sum, &x), weight) in tail.iter_mut().zip(x_tail).zip(w_tail) {
        *sum += f64::from(x) * weight * factor;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::levels;
    use crate::random::Seed;

    #[test]
    fn equals_the_plain_soft_threshold_at_every_level() {
        let mut rng = Seed(1).rng();
        let column: Vec<f32> = (0..21).map(|_| rng.normal() as f32).collect();
        let (weights, start): (Vec<f64>, Vec<f64>) =
            column.iter().map(|&x| (rng.unit(), f64::from(x) + rng.normal())).unzip();
        let sum = |term: &dyn Fn(usize, f64) -> f64| {
            (0..21).map(|i| term(i, column[i].into())).sum::<f64>()
        };
        let plain = (sum(&|i, x| x * start[i]) - 0.5) / (sum(&|i, x| x * x * weights[i]) + 2.0);
        let results = levels().into_iter().map(|(_, level)| {
            let mut own = [Coordinate {
                column: &column,
                value: 0.0,
                penalties: [0.5, 2.0],
                curvature: None,
            }];
            let mut residuals = start.clone();
            assert_eq!(sweep(level, &mut own, false, &weights, &mut residuals), 0.0);
            sweep(level, &mut own, true, &weights, &mut residuals);
            (own[0].value, residuals)
        });
        let results: Vec<_> = results.collect();
        let (value, residuals) = &results[0];
        assert!(results.iter().all(|own| *own == results[0]) && (value - plain).abs() < 1e-12);
        assert!(
            (0..21).all(|i| (start[i] - plain * f64::from(column[i]) * weights[i] - residuals[i])
                .abs()
                < 1e-12)
        );
    }
}
