//! Sorts many short lists at once, one in each SIMD lane, with a bitonic network: no branch depends on the data.
//!
//! Cost: about n log²(n) / 4 exchanges for all lanes together.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

use crate::data::View;

/// [`sort_lanes`] takes a multiple of this many rows, which it holds in registers.
pub const BLOCK: usize = 8;

macro_rules! exchange {
    ($rows:ident: $(($low:expr, $high:expr)),*) => {$({
        let (a, b) = ($rows[$low], $rows[$high]);
        ($rows[$low], $rows[$high]) = (a.min(b), a.max(b));
    })*};
}

/// Sorts each lane of `rows` in ascending order. Callers pad `rows` with large keys to a multiple of [`BLOCK`].
#[inline(always)]
pub fn sort_lanes<S: Simd, V: SimdBase<S>>(rows: &mut [V]) {
    for block in rows.as_chunks_mut::<BLOCK>().0 {
        let mut v = *block;
        exchange!(v: (0, 2), (1, 3), (4, 6), (5, 7), (0, 4), (1, 5), (2, 6), (3, 7), (0, 1), (2, 3));
        exchange!(v: (4, 5), (6, 7), (2, 4), (3, 5), (1, 4), (3, 6), (1, 2), (3, 4), (5, 6));
        *block = v;
    }
    let mut run = BLOCK;
    while run < rows.len() {
        for pair in rows.chunks_mut(2 * run).filter(|pair| pair.len() > run) {
            merge(pair, run);
        }
        run *= 2;
    }
}

/// Merges the sorted runs before and after `run`. Rows past the end count as infinite, so they need no exchange.
#[inline(always)]
fn merge<S: Simd, V: SimdBase<S>>(rows: &mut [V], run: usize) {
    let (low, high) = rows.split_at_mut(run);
    for (a, b) in low.iter_mut().rev().zip(high) {
        (*a, *b) = (a.min(*b), a.max(*b));
    }
    let mut distance = run / 2;
    while distance >= BLOCK {
        for chunk in rows.chunks_mut(2 * distance).filter(|chunk| chunk.len() > distance) {
            let (low, high) = chunk.split_at_mut(distance);
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = (a.min(*b), a.max(*b));
            }
        }
        distance /= 2;
    }
    for block in rows.as_chunks_mut::<BLOCK>().0 {
        let mut v = *block;
        exchange!(v: (0, 4), (1, 5), (2, 6), (3, 7), (0, 2), (1, 3), (4, 6), (5, 7));
        exchange!(v: (0, 1), (2, 3), (4, 5), (6, 7));
        *block = v;
    }
}

/// A value and its row, packed into a float that orders as the value does and then as the row.
/// Every instruction set has a minimum of doubles, which is not so for 64-bit integers.
#[derive(Clone, Copy, Debug)]
pub struct Cell(f64);

impl Cell {
    const ROW_BITS: u32 = 24;

    /// Packs a finite value and a row below 2^24.
    #[inline(always)]
    pub fn new(value: f32, row: usize) -> Self {
        // Adding zero turns -0 into 0, so that the two tie.
        let bits = (value + 0.0).to_bits();
        let ordered = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
        Self(f64::from_bits(1 << 62 | u64::from(ordered) << Self::ROW_BITS | row as u64))
    }

    /// The value.
    #[inline(always)]
    pub fn value(self) -> f32 {
        let ordered = (self.0.to_bits() >> Self::ROW_BITS) as u32;
        f32::from_bits(ordered ^ ((!ordered as i32 >> 31) as u32 | 1 << 31))
    }

    /// The row.
    #[inline(always)]
    pub fn row(self) -> usize {
        (self.0.to_bits() & ((1 << Self::ROW_BITS) - 1)) as usize
    }

    /// Whether the two values are equal.
    #[inline(always)]
    pub fn ties(self, other: Self) -> bool {
        (self.0.to_bits() ^ other.0.to_bits()) >> Self::ROW_BITS == 0
    }
}

/// Calls `visit(column, cells)` for each of `columns` in turn, with its cells in ascending order.
pub fn sort_columns(
    level: Level,
    x: &View,
    columns: Range<usize>,
    mut visit: impl FnMut(usize, &[Cell]),
) {
    dispatch!(level, simd => sort_columns_with(simd, x, columns, &mut visit));
}

#[inline(always)]
fn sort_columns_with<S: Simd>(
    simd: S,
    x: &View,
    columns: Range<usize>,
    visit: &mut dyn FnMut(usize, &[Cell]),
) {
    let n = x.n_rows();
    let mut rows = vec![S::f64s::splat(simd, f64::MAX); n.next_multiple_of(BLOCK)];
    let mut cells = Vec::with_capacity(n);
    for first in columns.clone().step_by(S::f64s::LEN) {
        let batch = first..columns.end.min(first + S::f64s::LEN);
        for (lane, column) in batch.clone().enumerate() {
            for (row, (keys, value)) in rows.iter_mut().zip(x.column(column).iter()).enumerate() {
                keys[lane] = Cell::new(value, row).0;
            }
        }
        sort_lanes(&mut rows);
        for (lane, column) in batch.enumerate() {
            cells.clear();
            cells.extend(rows[..n].iter().map(|keys| Cell(keys[lane])));
            visit(column, &cells);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Matrix;
    use crate::kernels::levels;
    use crate::random::Seed;

    #[test]
    fn equals_a_plain_sort_at_every_length_and_level() {
        let mut rng = Seed(1).rng();
        for n in (0..70).chain([127, 200, 1000]) {
            let matrix =
                Matrix::from_fn(n, 11, |_, j| ((rng.normal() * j as f64).round() / 3.0) as f32);
            for (_, level) in levels() {
                let mut seen = 0;
                sort_columns(level, &View::new(&matrix), 0..11, |j, cells| {
                    let mut plain: Vec<_> = matrix.column(j).iter().copied().zip(0..).collect();
                    plain.sort_by(|a, b| a.partial_cmp(b).unwrap());
                    assert_eq!(
                        cells.iter().map(|c| (c.value(), c.row())).collect::<Vec<_>>(),
                        plain
                    );
                    seen += 1;
                });
                assert_eq!(seen, 11);
            }
        }
    }
}
