//! A few columns side by side, one in each SIMD lane: read, extended by SMOTE, and sorted into runs of one class.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::sort::{BLOCK, sort_lanes};
use crate::data::View;
use crate::random::Seed;

/// The columns in a [`Tile`].
pub const LANES: usize = 16;

/// Up to [`LANES`] columns, row by row.
#[derive(Clone, Debug, Default)]
pub struct Tile {
    rows: Vec<[f32; LANES]>,
    n_columns: usize,
}

/// A row at a uniformly random point of the box between two earlier rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Synthetic {
    /// The row that it starts from.
    pub seed: usize,
    /// The row that it moves towards.
    pub neighbour: usize,
    /// Hashed with a column's key, this gives how far it moves in that column.
    pub gaps: u32,
}

impl Synthetic {
    #[inline(always)]
    fn value(self, from: f32, to: f32, key: u32, is_discrete: bool) -> f32 {
        // The finaliser of MurmurHash3.
        let hash = self.gaps ^ key;
        let hash = (hash ^ hash >> 16).wrapping_mul(0x85EB_CA6B);
        let hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
        let gap = f64::from((hash >> 1) as i32) / f64::from(1u32 << 31);
        let gap = if is_discrete { f64::from(hash >> 31) } else { gap };
        (f64::from(from) + gap * (f64::from(to) - f64::from(from))) as f32
    }
}

/// Neighbours in sorted order that have one class, and either one value or values that no other row has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ClassRun {
    /// The rows up to its end.
    pub end: u32,
    /// The gaps between distinct values up to its end, counting one after the last row.
    pub gaps: u32,
    /// The sum of the classes up to its end. With two classes, that counts the rows of the second.
    pub class_sum: u32,
    /// Whether a gap follows it.
    pub open: bool,
    key: u64,
}

impl ClassRun {
    /// Its last value.
    pub fn value(&self) -> f32 {
        f64::from_bits(self.key) as f32
    }

    /// Its class.
    pub fn class(&self) -> u8 {
        self.key as u8
    }
}

impl Tile {
    /// Reads `columns` of `x` in place of what the tile held.
    pub fn read(&mut self, x: &View, columns: impl ExactSizeIterator<Item = usize> + Clone) {
        self.n_columns = columns.len();
        self.rows.resize(x.n_rows(), [0.0; LANES]);
        // Touching each cache line first lets the waits for memory overlap.
        for column in columns.clone().map(|column| x.column(column)) {
            (0..x.n_rows()).step_by(16).for_each(|row| _ = std::hint::black_box(column.get(row)));
        }
        for (lane, column) in (0..LANES).zip(columns) {
            self.rows.iter_mut().zip(x.column(column).iter()).for_each(|(row, v)| row[lane] = v);
        }
    }

    /// Adds `synthetic` rows. `keys` has a number for each column.
    pub fn extend(&mut self, level: Level, synthetic: &[Synthetic], keys: &[usize]) {
        let mut hashed = [0; LANES];
        hashed.iter_mut().zip(keys).for_each(|(hash, &key)| *hash = Seed(0).child(key).0 as u32);
        let is_discrete: [bool; LANES] =
            std::array::from_fn(|lane| !synthetic.is_empty() && self.is_discrete(lane));
        dispatch!(level, _ => for &row in synthetic {
            let (mut values, to) = (self.rows[row.seed], self.rows[row.neighbour]);
            for lane in 0..LANES {
                values[lane] = row.value(values[lane], to[lane], hashed[lane], is_discrete[lane]);
            }
            self.rows.push(values);
        });
    }

    /// Whether a column has only a few values, as genotypes do with their median. A synthetic row then takes one of
    /// its parents' values, since any value between them would mark the synthetic rows and pass for a marker.
    fn is_discrete(&self, lane: usize) -> bool {
        const FEW: usize = 4;
        let (mut seen, mut count) = ([f32::NAN; FEW + 1], 0);
        self.rows.len() > 2 * FEW
            && self.column(lane).all(|value| {
                if !seen.contains(&value) {
                    (seen[count], count) = (value, count + 1);
                }
                count <= FEW
            })
    }

    /// The values of one column.
    pub fn column(&self, lane: usize) -> impl Iterator<Item = f32> {
        self.rows.iter().map(move |row| row[lane])
    }

    /// The tile with each column in ascending order.
    pub fn sorted(&self, level: Level) -> Self {
        let rows = dispatch!(level, simd => {
            let mut rows: Vec<_> = self.rows.iter().map(|&row| f32x16::load_array(simd, row) + 0.0).collect();
            rows.resize(rows.len().next_multiple_of(BLOCK), f32x16::splat(simd, f32::MAX));
            sort_lanes(&mut rows);
            rows[..self.rows.len()].iter().map(|row| row.to_array()).collect()
        });
        Self { rows, n_columns: self.n_columns }
    }

    /// Calls `visit(lane, runs)` for each column in turn, with its runs in ascending order after an empty one.
    pub fn runs(&self, level: Level, y: &[u8], mut visit: impl FnMut(usize, &[ClassRun])) {
        dispatch!(level, simd => self.runs_with(simd, y, &mut visit));
    }

    #[inline(always)]
    fn runs_with<S: Simd>(&self, simd: S, y: &[u8], visit: &mut dyn FnMut(usize, &[ClassRun])) {
        let (n, lanes) = (self.rows.len(), S::f64s::LEN);
        let mut keys = vec![S::f64s::splat(simd, f64::MAX); n.next_multiple_of(BLOCK) + 1];
        let zero = S::u64s::splat(simd, 0);
        let (mut marks, mut runs) =
            (vec![(zero, zero); n.div_ceil(64)], vec![ClassRun::default(); n + 1]);
        for first in (0..self.n_columns).step_by(lanes) {
            for ((key, row), &class) in keys.iter_mut().zip(&self.rows).zip(y) {
                // The class goes in the low bits, which a widened value leaves free. The tiny term is lost on every
                // value but the two zeros, which it makes one ordinary number.
                let row = &row[first..][..lanes];
                let wide = S::f64s::from_fn(simd, |lane| row[lane].into()) + 1e-300;
                *key = S::f64s::from_bits(wide.to_bits() & !0xFF | u64::from(class));
            }
            sort_lanes(&mut keys[..n.next_multiple_of(BLOCK)]);
            mark_changes(simd, &keys[..=n], &mut marks);
            for lane in 0..lanes.min(self.n_columns - first) {
                let (mut count, mut end, mut gaps, mut class_sum, mut tie_before) = (1, 0, 0, 0, 0);
                for (word, (value_changes, class_changes)) in marks.iter().enumerate() {
                    let open = value_changes[lane];
                    let next = marks.get(word + 1).map_or(1, |(open, _)| open[lane]);
                    let rows = u64::MAX >> (64 - (n - 64 * word).min(64));
                    // Tied rows may mix classes, so a run ends on both sides of them.
                    let beside_tie = !open << 1 | tie_before | !(open >> 1 | next << 63);
                    let last = u64::from(word + 1 == marks.len()) << ((n - 1) % 64);
                    let mut ends = (class_changes[lane] | open & beside_tie | last) & rows;
                    while ends != 0 {
                        let bit = ends.trailing_zeros();
                        let (row, up_to) = (64 * word + bit as usize, open << (63 - bit));
                        let key = keys[row][lane].to_bits();
                        class_sum += (row as u32 + 1 - end) * u32::from(key as u8);
                        end = row as u32 + 1;
                        let (gaps, open) = (gaps + up_to.count_ones(), up_to >> 63 == 1);
                        runs[count] = ClassRun { end, gaps, class_sum, open, key };
                        count += 1;
                        ends &= ends - 1;
                    }
                    (gaps, tie_before) = (gaps + open.count_ones(), !open >> 63);
                }
                visit(first + lane, &runs[..count]);
            }
        }
    }
}

/// Sets a bit for each key whose value differs from the next one's, and one for each whose class does.
#[inline(always)]
fn mark_changes<S: Simd>(simd: S, keys: &[S::f64s], marks: &mut [(S::u64s, S::u64s)]) {
    let zero = S::u64s::splat(simd, 0);
    for (word, marks) in marks.iter_mut().enumerate() {
        let (mut values, mut classes, mut bit) = (zero, zero, zero + 1);
        for pair in keys[64 * word..].windows(2).take(64) {
            let change = pair[0].to_bits() ^ pair[1].to_bits();
            values = (change & !0xFF).simd_eq(zero).select(values, values | bit);
            classes = (change & 0xFF).simd_eq(zero).select(classes, classes | bit);
            bit += bit;
        }
        *marks = (values, classes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Matrix;
    use crate::kernels::levels;

    fn plain_runs(values: &[f32], y: &[u8]) -> Vec<(u32, u32, u32, bool, f32, u8)> {
        // The class bits of a negative key run backwards.
        let order = |&(value, class): &(f32, u8)| (value, if value < 0.0 { !class } else { class });
        let mut cells: Vec<(f32, u8)> = values.iter().copied().zip(y.iter().copied()).collect();
        cells.sort_by(|a, b| order(a).partial_cmp(&order(b)).unwrap());
        let tied = |value| values.iter().filter(|&&other| other == value).count() > 1;
        let (mut runs, mut gaps, mut class_sum) = (vec![Default::default()], 0, 0);
        for (row, &(value, class)) in cells.iter().enumerate() {
            let next = cells.get(row + 1);
            let open = next.is_none_or(|next| next.0 != value);
            gaps += u32::from(open);
            class_sum += u32::from(class);
            if next.is_none_or(|next| next.1 != class || open && (tied(value) || tied(next.0))) {
                runs.push((row as u32 + 1, gaps, class_sum, open, value, class));
            }
        }
        runs
    }

    #[test]
    fn synthetic_rows_and_runs_equal_plain_ones_at_every_level() {
        let mut rng = Seed(1).rng();
        for n in [1, 2, 7, 58, 59, 60, 123, 124, 300] {
            let x = Matrix::from_fn(n, 13, |_, j| (rng.normal() * (j * j) as f64).round() as f32);
            let y: Vec<u8> = (0..n + 5).map(|_| [0, 0, 0, 1, 254][rng.below(5)]).collect();
            let draw = |rows| Synthetic {
                seed: rng.below(rows),
                neighbour: rng.below(rows),
                gaps: rows as u32,
            };
            let (synthetic, keys): (Vec<_>, Vec<_>) =
                ((n..n + 5).map(draw).collect(), (0..13).collect());
            for (_, level) in levels() {
                let (mut tile, mut seen) = (Tile::default(), 0);
                tile.read(&View::new(&x), 0..13);
                tile.extend(level, &synthetic, &keys);
                tile.runs(level, &y, |j, runs| {
                    let (mut plain, key) = (x.column(j).to_vec(), Seed(0).child(j).0 as u32);
                    let distinct: std::collections::HashSet<i32> =
                        plain.iter().map(|&v| v as i32).collect();
                    let is_discrete = n > 8 && distinct.len() <= 4;
                    for row in &synthetic {
                        plain.push(row.value(
                            plain[row.seed],
                            plain[row.neighbour],
                            key,
                            is_discrete,
                        ));
                    }
                    assert_eq!(tile.column(j).collect::<Vec<_>>(), plain);
                    let fields =
                        |r: &ClassRun| (r.end, r.gaps, r.class_sum, r.open, r.value(), r.class());
                    assert_eq!(runs.iter().map(fields).collect::<Vec<_>>(), plain_runs(&plain, &y));
                    plain.sort_by(f32::total_cmp);
                    assert_eq!(tile.sorted(level).column(j).collect::<Vec<_>>(), plain);
                    seen += 1;
                });
                assert_eq!(seen, 13);
            }
        }
    }
}
