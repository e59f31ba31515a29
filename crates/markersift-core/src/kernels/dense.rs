//! Dense arithmetic in `f64`, on columns of `f32` or `f64`.
//!
//! Sums run in eight lanes at every instruction set, and no multiplication is fused, so the bits never vary.

use std::array::from_fn;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use rayon::prelude::*;

/// The width of every accumulator.
pub const LANES: usize = 8;
/// Columns that share each load of a vector.
const GROUP: usize = 4;

/// What a column holds.
pub trait Value: Copy + Into<f64> {}
impl Value for f32 {}
impl Value for f64 {}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, values: &[impl Value; LANES]) -> f64x8<S> {
    let mut wide = [0.0; LANES];
    for lane in 0..LANES {
        wide[lane] = values[lane].into();
    }
    f64x8::load_array(simd, wide)
}

#[inline(always)]
fn total<S: Simd>(lanes: f64x8<S>) -> f64 {
    let (low, high) = lanes.split();
    let (low, high) = (low + high).split();
    let pair = low + high;
    pair[0] + pair[1]
}

#[inline(always)]
pub(super) fn dots<S: Simd, T: Value, const N: usize>(
    simd: S,
    columns: [&[T]; N],
    v: &[f64],
) -> [f64; N] {
    let (body, tail) = v.as_chunks::<LANES>();
    let chunks: [_; N] = from_fn(|c| &columns[c].as_chunks::<LANES>().0[..body.len()]);
    let mut lanes = [f64x8::splat(simd, 0.0); N];
    for (i, v) in body.iter().enumerate() {
        for c in 0..N {
            lanes[c] += load(simd, &chunks[c][i]) * load(simd, v);
        }
    }
    let mut sums = [0.0; N];
    for c in 0..N {
        let rest = columns[c][body.len() * LANES..].iter().zip(tail);
        sums[c] = total(lanes[c]) + rest.fold(0.0, |sum, (&x, v)| sum + x.into() * v);
    }
    sums
}

#[inline(always)]
fn axpys<S: Simd, T: Value, const N: usize>(
    simd: S,
    factors: [f64; N],
    columns: [&[T]; N],
    sum: &mut [f64],
) {
    let (body, tail) = sum.as_chunks_mut::<LANES>();
    let chunks: [_; N] = from_fn(|c| &columns[c].as_chunks::<LANES>().0[..body.len()]);
    for (i, sum) in body.iter_mut().enumerate() {
        let mut lanes = load(simd, sum);
        for c in 0..N {
            lanes += load(simd, &chunks[c][i]) * factors[c];
        }
        *sum = lanes.to_array();
    }
    for (i, sum) in (body.len() * LANES..).zip(tail) {
        *sum = (0..N).fold(*sum, |sum, c| sum + columns[c][i].into() * factors[c]);
    }
}

/// Σ xᵢ vᵢ.
pub fn dot(level: Level, x: &[impl Value], v: &[f64]) -> f64 {
    dispatch!(level, simd => dots(simd, [x], v)[0])
}

/// Adds `factor` times `x` to `sum`.
pub fn axpy(level: Level, factor: f64, x: &[impl Value], sum: &mut [f64]) {
    dispatch!(level, simd => axpys(simd, [factor], [x], sum));
}

/// Σ wᵢ (xᵢ - origin), and Σ wᵢ (xᵢ - origin)².
pub fn moments(level: Level, x: &[f32], origin: f64, weights: &[f64]) -> [f64; 2] {
    dispatch!(level, simd => {
        let ((body, tail), (of_body, of_tail)) = (x.as_chunks::<LANES>(), weights.as_chunks::<LANES>());
        let (mut sums, mut squares) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
        for (x, weights) in body.iter().zip(of_body) {
            let apart = load(simd, x) - origin;
            let weighted = apart * load(simd, weights);
            (sums, squares) = (sums + weighted, squares + weighted * apart);
        }
        let [sum, square] = tail.iter().zip(of_tail).fold([0.0; 2], |[sum, square], (&x, weight)| {
            let apart = f64::from(x) - origin;
            [sum + apart * weight, square + apart * weight * apart]
        });
        [total(sums) + sum, total(squares) + square]
    })
}

/// Replaces each x with (x - origin) * factor, within ±`limit`.
pub fn rescale(level: Level, x: &mut [f32], origin: f64, factor: f64, limit: f64) {
    dispatch!(level, _ => for value in x {
        *value = ((f64::from(*value) - origin) * factor).max(-limit).min(limit) as f32;
    });
}

/// Adds the product of `column(j)` and `vectors[k]` to `products[j * vectors.len() + k]`.
pub fn add_products<'a, T: Value + 'a>(
    level: Level,
    column: impl Fn(usize) -> &'a [T],
    vectors: &[&[f64]],
    products: &mut [f64],
) {
    let width = vectors.len();
    dispatch!(level, simd => {
        for (group, products) in products.chunks_mut(GROUP * width).enumerate() {
            // A short last group repeats its last column.
            let last = products.len() / width - 1;
            let columns: [_; GROUP] = from_fn(|c| column(group * GROUP + c.min(last)));
            for (k, vector) in vectors.iter().enumerate() {
                for (c, sum) in dots(simd, columns, vector).into_iter().enumerate().take(last + 1) {
                    products[c * width + k] += sum;
                }
            }
        }
    });
}

/// Adds `factors[j * sums.len() + k]` times `column(j)` to `sums[k]`, for each `j` in order.
pub fn add_multiples<'a, T: Value + 'a>(
    level: Level,
    column: impl Fn(usize) -> &'a [T],
    factors: &[f64],
    sums: &mut [&mut [f64]],
) {
    let width = sums.len();
    dispatch!(level, simd => {
        for (group, factors) in factors.chunks(GROUP * width).enumerate() {
            // A short last group repeats its last column, with a factor of 0.
            let last = factors.len() / width - 1;
            let columns: [_; GROUP] = from_fn(|c| column(group * GROUP + c.min(last)));
            for (k, sum) in sums.iter_mut().enumerate() {
                let factors = from_fn(|c| factors.get(c * width + k).copied().unwrap_or(0.0));
                axpys(simd, factors, columns, sum);
            }
        }
    });
}

/// Replaces each value x with eˣ, to about 14 digits, after clipping x to ±700.
pub fn exp(level: Level, values: &mut [f64]) {
    // Adding this rounds to a whole number, which the low bits then hold.
    const ROUND: f64 = 1.5 * (1u64 << 52) as f64;
    const TAYLOR: [f64; 12] = {
        let (mut terms, mut power) = ([1.0; 12], 1);
        while power < 12 {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };
    dispatch!(level, _ => {
        for value in values {
            let x = value.clamp(-700.0, 700.0);
            let rounded = x * std::f64::consts::LOG2_E + ROUND;
            let rest = x - (rounded - ROUND) * std::f64::consts::LN_2;
            let series = TAYLOR.iter().rev().fold(0.0, |sum, term| sum * rest + term);
            *value = series * f64::from_bits((rounded.to_bits() + 1023) << 52);
        }
    });
}

/// Replaces the `logits` of `n` rows, stored class by class, with probabilities. A lone logit competes with 0.
pub fn softmax(level: Level, logits: &mut [f64], n: usize) {
    if n == 0 {
        return;
    }
    dispatch!(level, _ => {
        let lone = logits.len() == n;
        if !lone {
            let mut tops = vec![f64::MIN; n];
            for class in logits.chunks(n) {
                tops.iter_mut().zip(class).for_each(|(top, &logit)| *top = top.max(logit));
            }
            for class in logits.chunks_mut(n) {
                class.iter_mut().zip(&tops).for_each(|(logit, top)| *logit -= top);
            }
        }
        exp(level, logits);
        let mut totals = vec![f64::from(lone); n];
        for class in logits.chunks(n) {
            totals.iter_mut().zip(class).for_each(|(total, odds)| *total += odds);
        }
        for class in logits.chunks_mut(n) {
            class.iter_mut().zip(&totals).for_each(|(odds, total)| *odds /= total);
        }
    });
}

/// Adds `sign` times Σ x xᵀ over `columns` to the lower triangle of `gram`, which is stored row by row.
/// `size`, the length of a column and the side of `gram`, is a multiple of [`LANES`].
pub fn add_gram(level: Level, size: usize, columns: &[f32], sign: f64, gram: &mut [f64]) {
    let depth = columns.len() / size;
    // A strip holds eight rows of every column.
    let mut strips = vec![[0.0; LANES]; columns.len() / LANES];
    for (k, column) in columns.chunks(size).enumerate() {
        for (strip, rows) in column.as_chunks::<LANES>().0.iter().enumerate() {
            strips[strip * depth + k] = rows.map(f64::from);
        }
    }
    let bands = gram.par_chunks_mut(LANES * size).zip(strips.par_chunks(depth)).enumerate();
    bands.with_min_len(16).for_each(|(band, (rows, left))| {
        dispatch!(level, simd => {
            for (tile, right) in strips.chunks(depth).take(band + 1).enumerate() {
                let mut sums = [f64x8::splat(simd, 0.0); LANES];
                for (left, right) in left.iter().zip(right) {
                    for row in 0..LANES {
                        sums[row] += load(simd, right) * left[row];
                    }
                }
                for (row, sum) in sums.into_iter().enumerate() {
                    let cells = &mut rows[row * size..].as_chunks_mut::<LANES>().0[tile];
                    *cells = (load(simd, cells) + sum * sign).to_array();
                }
            }
        });
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::levels;
    use crate::simulate::Simulated;

    fn plain_dot(x: &[f32], v: &[f64]) -> f64 {
        let (mut lanes, mut rest) = ([0.0; LANES], 0.0);
        let body = x.len() / LANES * LANES;
        for (i, (&x, v)) in x.iter().zip(v).enumerate() {
            *(if i < body { &mut lanes[i % LANES] } else { &mut rest }) += f64::from(x) * v;
        }
        let quarter = |i: usize| lanes[i] + lanes[i + 4];
        (quarter(0) + quarter(2)) + (quarter(1) + quarter(3)) + rest
    }

    #[test]
    fn products_and_multiples_equal_plain_loops_at_every_level() {
        for (n, p) in [(1, 1), (7, 4), (8, 3), (45, 10)] {
            let x = Simulated::new(&[n], p + 2, 0, 0.0, 1).x;
            let thirds = |j| x.column(j).iter().map(|&v| f64::from(v) / 3.0).collect::<Vec<_>>();
            let vectors = [thirds(p), thirds(p + 1)];
            let plain: Vec<f64> =
                (0..2 * p).map(|i| plain_dot(x.column(i / 2), &vectors[i % 2])).collect();
            let plain_sum = |k: usize, p: usize| -> Vec<f64> {
                let term = |i: usize, j: usize| f64::from(x.column(j)[i]) * plain[2 * j + k];
                (0..n).map(|i| (0..p).fold(vectors[k][i], |sum, j| sum + term(i, j))).collect()
            };
            for (_, level) in levels() {
                let mut products = vec![0.0; 2 * p];
                add_products(level, |j| x.column(j), &[&vectors[0], &vectors[1]], &mut products);
                assert_eq!(products, plain);
                assert_eq!(dot(level, x.column(0), &vectors[0]), plain[0]);

                let [mut first, mut second] = vectors.clone();
                add_multiples(level, |j| x.column(j), &plain, &mut [&mut first, &mut second]);
                assert_eq!([first, second], [plain_sum(0, p), plain_sum(1, p)]);
                let mut sum = vectors[0].clone();
                axpy(level, plain[0], x.column(0), &mut sum);
                assert_eq!(sum, plain_sum(0, 1));
            }
        }
    }

    #[test]
    fn moments_and_rescaling_equal_plain_loops_at_every_level() {
        for n in [1, 8, 45] {
            let x = Simulated::new(&[n], 1, 0, 0.0, 3).x.column(0).to_vec();
            let weights: Vec<f64> = (0..n).map(|row| 1.0 / (row + 1) as f64).collect();
            let apart = || x.iter().map(|&value| f64::from(value) - 0.3);
            let terms: Vec<f64> =
                apart().zip(&weights).map(|(apart, weight)| apart * weight).collect();
            let ones = vec![1.0; n];
            let squares: Vec<f64> = apart().zip(&terms).map(|(apart, term)| term * apart).collect();
            let plain = [plain_dot(&ones, &terms), plain_dot(&ones, &squares)];
            for (_, level) in levels() {
                assert_eq!(moments(level, &x, 0.3, &weights), plain);
                let mut scaled = x.clone();
                rescale(level, &mut scaled, 0.3, 2.0, 1.5);
                assert!(
                    scaled
                        .into_iter()
                        .eq(apart().map(|apart| (2.0 * apart).clamp(-1.5, 1.5) as f32))
                );
            }
        }
    }

    #[test]
    fn gram_equals_a_plain_loop_at_every_level() {
        let x = Simulated::new(&[24], 13, 0, 0.0, 2).x;
        for (_, level) in levels() {
            let mut gram = vec![1.0; 24 * 24];
            add_gram(level, 24, x.values(), -1.0, &mut gram);
            for (a, b) in (0..24).flat_map(|a| (0..=a).map(move |b| (a, b))) {
                let terms = x.values().chunks(24).map(|x| f64::from(x[a]) * f64::from(x[b]));
                assert_eq!(gram[a * 24 + b], 1.0 - terms.sum::<f64>());
            }
        }
    }

    #[test]
    fn softmax_equals_its_definition_at_every_level() {
        let logits: Vec<f64> = (0..57).map(|i| f64::from(i * i % 13) - 6.0).collect();
        for n in [19, 57] {
            let total =
                |i: usize| logits[i % n..].iter().step_by(n).map(|&z| libm::exp(z)).sum::<f64>();
            let plain = |i: usize| libm::exp(logits[i]) / (total(i) + f64::from(n == 57));
            let mut first = None;
            for (_, level) in levels() {
                let mut got = logits.clone();
                softmax(level, &mut got, n);
                assert!(got.iter().enumerate().all(|(i, p)| (p - plain(i)).abs() < 1e-13));
                assert_eq!(first.get_or_insert(got.clone()), &got);
            }
        }
    }

    #[test]
    fn exp_is_close_to_libm_and_the_same_at_every_level() {
        let inputs: Vec<f64> = (-1000..1000).map(|i| f64::from(i) * 0.731).collect();
        let results = levels().into_iter().map(|(_, level)| {
            let mut values = inputs.clone();
            exp(level, &mut values);
            values
        });
        let results: Vec<_> = results.collect();
        assert!(results.iter().all(|result| *result == results[0]));
        for (x, got) in inputs.iter().zip(&results[0]) {
            assert!((got / libm::exp(x.clamp(-700.0, 700.0)) - 1.0).abs() < 1e-13, "{x}");
        }
    }
}
