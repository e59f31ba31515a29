//! Squared Euclidean distances from some rows to many.
//!
//! Each SIMD lane holds another row, so every sum runs over the columns in order. Cost: queries x rows x columns.

use std::collections::BinaryHeap;

use fearless_simd::{Level, dispatch, prelude::*};

use crate::data::Matrix;

/// A good number of queries for one call of [`squared_distances`].
pub const QUERIES: usize = 64;

/// The columns that are summed apart, which keeps them in the cache and the rounding error small.
const COLUMNS: usize = 128;
/// The queries whose sums stay in registers.
const TOGETHER: usize = 8;

/// The distances from the first row of `queries` to each row of `points`, then from the second, and so on.
pub fn squared_distances(level: Level, queries: &Matrix, points: &Matrix) -> Vec<f32> {
    dispatch!(level, simd => squared_distances_with(simd, queries, points))
}

#[inline(always)]
fn squared_distances_with<S: Simd>(simd: S, queries: &Matrix, points: &Matrix) -> Vec<f32> {
    let (n, lanes, zero) = (points.n_rows(), S::f32s::LEN, S::f32s::splat(simd, 0.0));
    let mut totals = vec![zero; queries.n_rows().next_multiple_of(TOGETHER) * n.div_ceil(lanes)];
    let mut packed = vec![[[0.0; TOGETHER]; COLUMNS]; queries.n_rows().div_ceil(TOGETHER)];
    let mut panel = [zero; COLUMNS];
    for first in (0..points.n_columns()).step_by(COLUMNS) {
        let columns = first..points.n_columns().min(first + COLUMNS);
        for (at, column) in columns.clone().enumerate() {
            for (group, values) in packed.iter_mut().zip(queries.column(column).chunks(TOGETHER)) {
                group[at][..values.len()].copy_from_slice(values);
            }
        }
        let mut totals = totals.as_chunks_mut::<TOGETHER>().0.iter_mut();
        for row in (0..n).step_by(lanes) {
            for (values, column) in panel.iter_mut().zip(columns.clone()) {
                let rest = &points.column(column)[row..];
                match rest.get(..lanes) {
                    Some(full) => *values = S::f32s::from_slice(simd, full),
                    None => values.as_mut_slice()[..rest.len()].copy_from_slice(rest),
                }
            }
            for (group, totals) in packed.iter().zip(&mut totals) {
                let mut sums = [zero; TOGETHER];
                for (&values, queries) in panel[..columns.len()].iter().zip(group) {
                    for (sum, &query) in sums.iter_mut().zip(queries) {
                        let difference = values - query;
                        *sum += difference * difference;
                    }
                }
                for (total, sum) in totals.iter_mut().zip(sums) {
                    *total += sum;
                }
            }
        }
    }
    let mut distances = Vec::with_capacity(queries.n_rows() * n + lanes);
    for query in 0..queries.n_rows() {
        for total in totals.iter().skip(query).step_by(packed.len() * TOGETHER) {
            distances.extend_from_slice(total.as_slice());
        }
        distances.truncate((query + 1) * n);
    }
    distances
}

/// The `count` least of `items`, in ascending order. The bits of distances order as the distances do.
pub fn least<T: Ord>(mut items: impl Iterator<Item = T>, count: usize) -> Vec<T> {
    let mut heap: BinaryHeap<T> = items.by_ref().take(count).collect();
    for item in items {
        if heap.peek().is_some_and(|largest| item < *largest) {
            heap.pop();
            heap.push(item);
        }
    }
    heap.into_sorted_vec()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::levels;
    use crate::random::Seed;

    #[test]
    fn equals_plain_sums_at_every_shape_and_level() {
        let mut rng = Seed(1).rng();
        for (m, n, p) in [(1, 1, 0), (0, 3, 2), (1, 1, 1), (8, 16, 128), (9, 37, 300), (70, 5, 3)] {
            let [queries, points] =
                [m, n].map(|rows| Matrix::from_fn(rows, p, |_, _| rng.normal() as f32));
            let distance = |query: usize, row: usize| -> f32 {
                let squares: Vec<f32> = (0..p)
                    .map(|j| (points.column(j)[row] - queries.column(j)[query]).powi(2))
                    .collect();
                squares.chunks(COLUMNS).map(|part| part.iter().sum::<f32>()).sum()
            };
            let plain: Vec<f32> = (0..m * n).map(|at| distance(at / n, at % n)).collect();
            for (_, level) in levels() {
                assert_eq!(squared_distances(level, &queries, &points), plain);
            }
        }
    }
}
