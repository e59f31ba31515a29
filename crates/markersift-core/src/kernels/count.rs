//! The entropy of discrete variables, alone and in pairs: n H = n log n - Σ c log c over the counts c.
//!
//! Cost of a pair with a and b levels: a b n / 64 population counts when both have few levels, else n increments.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

/// Up to this many levels, bit masks of the rows of each are quicker than a table of counts.
const MOST_PLANES: usize = 16;
/// Spare words after the masks, so that a whole vector can be read from any place.
const SPARE: usize = 7;

/// A variable with few values. Each of its levels has at least one row.
#[derive(Clone, Debug, Default)]
pub struct Variable<Code = u8> {
    codes: Box<[Code]>,
    /// For each 64 rows, a mask of those at each level. Empty when there are many levels.
    planes: Box<[u64]>,
    levels: usize,
    entropy: i64,
}

impl<Code> Variable<Code> {
    /// Whether it has more than one value. If not, it holds no rows, and the default variable stands for it.
    pub fn varies(&self) -> bool {
        self.levels > 1
    }

    /// Its entropy, in the units of its [`Counter`].
    pub fn entropy(&self) -> i64 {
        self.entropy
    }
}

/// Computes entropies for one number of rows, as whole numbers.
///
/// The logarithm of a count is the sum of the rounded logarithms of its prime factors. So entropies that are equal
/// in theory are equal here, and independent variables share exactly no information.
#[derive(Clone, Debug)]
pub struct Counter {
    level: Level,
    terms: Vec<i64>,
    unit: f64,
}

impl Counter {
    /// A counter for variables of `n_rows` rows.
    pub fn new(level: Level, n_rows: usize) -> Self {
        // Leaves room for n log n, and for sums of a few of them.
        let unit = (1u64 << (54 - n_rows.max(1).ilog2())) as f64;
        let mut logs = vec![0; n_rows + 1];
        for prime in 2..=n_rows {
            if logs[prime] == 0 {
                let log = (libm::log2(prime as f64) * unit).round() as i64;
                let powers = std::iter::successors(Some(prime), |power| power.checked_mul(prime));
                for power in powers.take_while(|&power| power <= n_rows) {
                    logs.iter_mut().step_by(power).for_each(|sum| *sum += log);
                }
            }
        }
        Self { level, terms: (0..).zip(logs).map(|(count, log)| count * log).collect(), unit }
    }

    /// c log c for each count c up to the number of rows.
    pub fn terms(&self) -> &[i64] {
        &self.terms
    }

    /// Converts an entropy, or a sum of terms, to bits over `n_rows` rows.
    pub fn bits_over(&self, entropy: i64, n_rows: usize) -> f64 {
        entropy as f64 / (self.unit * n_rows as f64)
    }

    /// Converts an entropy to bits.
    pub fn bits(&self, entropy: i64) -> f64 {
        self.bits_over(entropy, self.n_rows().max(1))
    }

    fn n_rows(&self) -> usize {
        self.terms.len() - 1
    }

    /// The variable whose value in each row is the number of `cuts`, at most 255, below that row's value.
    pub fn cut(&self, values: &[f32], cuts: &[f32]) -> Variable {
        if cuts.is_empty() {
            return Variable::default();
        }
        let mut codes = vec![0u8; values.len()];
        dispatch!(self.level, _ => count_cuts_below(values, cuts, &mut codes));
        self.variable(codes, cuts.len() + 1)
    }

    /// The variable whose values are the pairs of the values of `a` and `b`.
    pub fn pair(&self, a: &Variable, b: &Variable) -> Variable<u16> {
        let code = |of: &Variable, row| u16::from(of.codes.get(row).copied().unwrap_or(0));
        let stride = b.levels.max(1);
        let codes = (0..self.n_rows()).map(|row| code(a, row) * stride as u16 + code(b, row));
        self.variable(codes.collect(), a.levels.max(1) * stride)
    }

    /// The variable with these `codes`, which are below `bound`.
    pub fn variable<Code>(&self, mut codes: Vec<Code>, bound: usize) -> Variable<Code>
    where
        Code: Copy + Default + Into<usize> + TryFrom<usize>,
    {
        let (mut planes, mut sizes) = (Vec::new(), vec![0; bound]);
        if bound <= MOST_PLANES {
            planes = dispatch!(self.level, simd => to_planes(simd, &codes, &mut sizes));
        } else {
            codes.iter().for_each(|&code| sizes[code.into()] += 1);
        }
        let used = || (0..bound).filter(|&code| sizes[code] > 0);
        let levels = used().count();
        if levels < 2 {
            return Variable::default();
        }
        if levels < bound {
            let mut renamed = vec![Code::default(); bound];
            for (new, old) in used().enumerate() {
                renamed[old] = Code::try_from(new).unwrap_or_default();
            }
            codes.iter_mut().for_each(|code| *code = renamed[(*code).into()]);
            return self.variable(codes, levels);
        }
        let sum: i64 = sizes.iter().map(|&size| self.terms[size]).sum();
        let entropy = self.terms[self.n_rows()] - sum;
        Variable { codes: codes.into(), planes: planes.into(), levels, entropy }
    }

    /// H(a, b). `table` is working space: it starts empty, and may be used again.
    #[inline]
    pub fn joint_entropy<Code: Copy + Into<usize>>(
        &self,
        a: &Variable<Code>,
        b: &Variable,
        table: &mut Vec<u32>,
    ) -> i64 {
        if !a.varies() || !b.varies() {
            return a.entropy + b.entropy;
        }
        let sum = if a.planes.is_empty() || b.planes.is_empty() {
            self.sum_by_table(a, b, table)
        } else if a.levels <= 4 {
            dispatch!(self.level, simd => self.sum_by_planes::<_, _, 2>(simd, a, b))
        } else {
            dispatch!(self.level, simd => self.sum_by_planes::<_, _, 5>(simd, a, b))
        };
        self.terms[self.n_rows()] - sum
    }

    /// I(a; b) = H(a) + H(b) - H(a, b).
    #[inline]
    pub fn information(&self, a: &Variable, b: &Variable, table: &mut Vec<u32>) -> i64 {
        a.entropy + b.entropy - self.joint_entropy(a, b, table)
    }

    /// Counts the levels of `b`, one in each lane, against a `GROUP` of the levels of `a` at a time.
    #[inline(always)]
    fn sum_by_planes<S: Simd, Code, const GROUP: usize>(
        &self,
        simd: S,
        a: &Variable<Code>,
        b: &Variable,
    ) -> i64 {
        let (words, lanes) = (self.n_rows().div_ceil(64), S::u64s::LEN);
        let (of_a, of_b, mut sum) = (&a.planes[..], &b.planes[..], 0);
        let mut counts = [0; 5 * MOST_PLANES];
        for group in 0..a.levels.div_ceil(GROUP) {
            // Lanes past the last level spill into the next row of counts. Going backwards overwrites them.
            for vector in (0..b.levels.div_ceil(lanes)).rev() {
                let mut sums = [S::u64s::splat(simd, 0); GROUP];
                for word in 0..words {
                    let masks = &of_b[word * b.levels + vector * lanes..][..lanes];
                    let others = &of_a[word * a.levels + group * GROUP..][..GROUP];
                    for (sum, &other) in sums.iter_mut().zip(others) {
                        *sum += (S::u64s::from_slice(simd, masks) & other).count_ones();
                    }
                }
                for (row, sum) in sums.iter().enumerate() {
                    sum.store_slice(&mut counts[row * b.levels + vector * lanes..][..lanes]);
                }
            }
            let counts = &counts[..GROUP.min(a.levels - group * GROUP) * b.levels];
            let (unrolled, rest) = counts.as_chunks::<GROUP>();
            let add = |counts: &[u64]| {
                counts.iter().map(|&count| self.terms[count as usize]).sum::<i64>()
            };
            sum += unrolled.iter().map(|counts| add(counts)).sum::<i64>() + add(rest);
        }
        sum
    }

    fn sum_by_table<Code: Copy + Into<usize>>(
        &self,
        a: &Variable<Code>,
        b: &Variable,
        table: &mut Vec<u32>,
    ) -> i64 {
        let size = a.levels * b.levels;
        table.resize(size.max(table.len()), 0);
        let table = &mut table[..size];
        let cells = a.codes.iter().zip(&b.codes).map(|(&i, &j)| i.into() * b.levels + j as usize);
        cells.clone().for_each(|cell| table[cell] += 1);
        // Reading a count clears it, so a large table can be read through the rows, repeats and all.
        let take = |count: &mut u32| self.terms[std::mem::take(count) as usize];
        if size <= 2 * self.n_rows() {
            table.iter_mut().map(take).sum()
        } else {
            cells.map(|cell| take(&mut table[cell])).sum()
        }
    }
}

/// The least and the greatest of `values`, over which bins of equal width are spread.
pub fn range(level: Level, values: &[f32]) -> (f32, f32) {
    // Whole numbers in the same order, whose extremes the compiler may find in any order.
    let ordered = |bits: i32| bits ^ (bits >> 31) & i32::MAX;
    let keys = values.iter().map(|value| ordered(value.to_bits() as i32));
    let (min, max) = dispatch!(level, _ => {
        keys.fold((i32::MAX, i32::MIN), |(min, max), key| (min.min(key), max.max(key)))
    });
    (f32::from_bits(ordered(min) as u32), f32::from_bits(ordered(max) as u32))
}

#[inline(always)]
fn count_cuts_below(values: &[f32], cuts: &[f32], codes: &mut [u8]) {
    for &cut in cuts {
        for (code, &value) in codes.iter_mut().zip(values) {
            *code += u8::from(value > cut);
        }
    }
}

/// A mask of the rows of each level. Also counts those rows into `sizes`.
#[inline(always)]
fn to_planes<S: Simd, Code: Copy + Into<usize>>(
    simd: S,
    codes: &[Code],
    sizes: &mut [usize],
) -> Vec<u64> {
    let mut planes = Vec::with_capacity(codes.len().div_ceil(64) * sizes.len() + SPARE);
    for codes in codes.chunks(64) {
        let mut bytes = [u8::MAX; 64];
        bytes.iter_mut().zip(codes).for_each(|(byte, &code)| *byte = code.into() as u8);
        let bytes = u8x64::load_array(simd, bytes);
        for (level, size) in sizes.iter_mut().enumerate() {
            let mask = bytes.simd_eq(level as u8).to_bitmask();
            planes.push(mask);
            *size += mask.count_ones() as usize;
        }
    }
    planes.extend([0; SPARE]);
    planes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::{level, levels};
    use crate::random::Seed;

    fn plain_entropy<T: Ord>(items: impl IntoIterator<Item = T>) -> f64 {
        let mut items: Vec<T> = items.into_iter().collect();
        items.sort();
        let shares = items.chunk_by(T::eq).map(|same| same.len() as f64 / items.len() as f64);
        shares.map(|share| -share * share.log2()).sum()
    }

    #[test]
    fn equals_plain_entropies_for_any_rows_and_levels() {
        let mut rng = Seed(1).rng();
        let table = &mut Vec::new();
        for n in [1, 2, 63, 64, 65, 200, 3000] {
            for bounds in
                [[1, 2, 2], [2, 1, 3], [2, 3, 4], [16, 17, 15], [10, 5, 10], [256, 255, 40]]
            {
                let [a, b, c] =
                    bounds.map(|bound| (0..n).map(|_| rng.below(bound) as u8).collect::<Vec<_>>());
                let values: Vec<f32> = c.iter().map(|&code| code.into()).collect();
                let cuts: Vec<f32> = (1..bounds[2]).map(|code| code as f32 - 1.0).collect();
                let plain = [
                    plain_entropy(&c),
                    plain_entropy(a.iter().zip(&c)),
                    plain_entropy(a.iter().zip(&b).zip(&c)),
                ];
                for (_, level) in levels() {
                    let counter = Counter::new(level, n);
                    let a = counter.variable(a.clone(), bounds[0]);
                    let b = counter.variable(b.clone(), bounds[1]);
                    let c = counter.cut(&values, &cuts);
                    let fast = [
                        c.entropy(),
                        counter.joint_entropy(&a, &c, table),
                        counter.joint_entropy(&counter.pair(&a, &b), &c, table),
                    ];
                    for (fast, plain) in fast.into_iter().zip(plain) {
                        assert!((counter.bits(fast) - plain).abs() < 1e-11, "{n} {bounds:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn the_range_holds_for_either_sign() {
        let values: Vec<f32> = (-70..90).map(|value| (value * 37 % 101) as f32).collect();
        for part in [&values[..60], &values[..], &values[80..], &values[..1]] {
            let extreme = |pick| part.iter().copied().reduce::<fn(f32, f32) -> f32>(pick).unwrap();
            for (_, level) in levels() {
                assert_eq!(range(level, part), (extreme(f32::min), extreme(f32::max)));
            }
        }
    }

    #[test]
    fn independent_variables_share_exactly_nothing() {
        let n = 105_000;
        let counter = Counter::new(level(), n);
        let cycle = |k| counter.variable((0..n).map(|row| (row % k) as u8).collect(), k);
        assert_eq!(counter.information(&cycle(3), &cycle(7), &mut Vec::new()), 0);
        assert_eq!(counter.information(&cycle(21), &cycle(250), &mut Vec::new()), 0);
    }
}
