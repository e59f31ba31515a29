//! The two searches by which sequential minimal optimisation picks a pair of rows.
//!
//! Every slice has one length, a multiple of [`LANES`]. A row is barred by a `barrier` of -∞, and open at 0.
//! Each search returns the first row of largest value, and that value.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::dense::{LANES, load};

/// Stands in for the distance between identical rows.
pub const MIN_CURVATURE: f64 = 1e-12;

/// The largest of `sign * slope + barrier`.
pub fn steepest(level: Level, sign: f64, slopes: &[f64], barriers: &[f64]) -> (usize, f64) {
    dispatch!(level, simd => {
        let mut best = Best::new(simd);
        for (slope, barrier) in chunks(slopes).zip(chunks(barriers)) {
            best.offer(load(simd, slope) * sign + load(simd, barrier));
        }
        best.finish()
    })
}

/// The largest of `gap |gap| / curvature + barrier`, where the gap is how far a row's slope is below that of row
/// `first`, and the curvature is the squared distance between the two. `products` is row `first` of the Gram matrix.
pub fn best_partner(
    level: Level,
    first: usize,
    slopes: &[f64],
    barriers: &[f64],
    diagonal: &[f64],
    products: &[f64],
) -> (usize, f64) {
    dispatch!(level, simd => {
        let mut best = Best::new(simd);
        let top = f64x8::splat(simd, slopes[first]);
        let rows = chunks(slopes).zip(chunks(barriers)).zip(chunks(diagonal).zip(chunks(products)));
        for ((slope, barrier), (square, product)) in rows {
            let gap = top - load(simd, slope);
            let curvature = load(simd, square) + diagonal[first] - load(simd, product) * 2.0;
            best.offer(gap * gap.abs() / curvature.max(MIN_CURVATURE) + load(simd, barrier));
        }
        best.finish()
    })
}

#[inline(always)]
fn chunks(values: &[f64]) -> std::slice::Iter<'_, [f64; LANES]> {
    values.as_chunks().0.iter()
}

/// The largest value that each lane has seen, and its row.
struct Best<S: Simd> {
    values: f64x8<S>,
    rows: f64x8<S>,
    next_rows: f64x8<S>,
}

impl<S: Simd> Best<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let rows = f64x8::from_fn(simd, |lane| lane as f64);
        Self { values: f64x8::splat(simd, f64::NEG_INFINITY), rows, next_rows: rows }
    }

    #[inline(always)]
    fn offer(&mut self, values: f64x8<S>) {
        self.rows = values.simd_gt(self.values).select(self.next_rows, self.rows);
        self.values = values.max(self.values);
        self.next_rows += LANES as f64;
    }

    #[inline(always)]
    fn finish(self) -> (usize, f64) {
        let top = self.values.reduce_max();
        (self.values.simd_eq(top).select(self.rows, self.next_rows).reduce_min() as usize, top)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::first_max;
    use crate::kernels::levels;
    use crate::random::Seed;

    #[test]
    fn equal_plain_searches_at_every_level() {
        let mut rng = Seed(1).rng();
        for n in [8, 16, 72].repeat(20) {
            let mut draw = || (0..n).map(|_| rng.below(5) as f64 / 3.0).collect::<Vec<_>>();
            let (slopes, diagonal, products) = (draw(), draw(), draw());
            let bar = |draw: &f64| if *draw > 0.5 { f64::NEG_INFINITY } else { 0.0 };
            let barriers: Vec<f64> = draw().iter().map(bar).collect();
            let plain = |value: &dyn Fn(usize) -> f64| {
                let values: Vec<f64> = (0..n).map(|i| value(i) + barriers[i]).collect();
                (first_max(&values), values[first_max(&values)])
            };
            let partner = plain(&|i| {
                let gap = slopes[3] - slopes[i];
                gap * gap.abs() / (diagonal[i] + diagonal[3] - products[i] * 2.0).max(MIN_CURVATURE)
            });
            for (_, level) in levels() {
                assert_eq!(steepest(level, -1.0, &slopes, &barriers), plain(&|i| -slopes[i]));
                assert_eq!(
                    best_partner(level, 3, &slopes, &barriers, &diagonal, &products),
                    partner
                );
            }
        }
    }
}
