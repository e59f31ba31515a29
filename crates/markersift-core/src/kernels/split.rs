//! The forest's split search. Each SIMD lane takes one candidate feature of one node, sorts the node's rows by it,
//! and scans them for the cut of greatest Gini decrease:
//!
//! gain = sum over classes of (L_c W - W_c L)² / (L (W - L) W), with W the node's weight and L the weight on the left.
//!
//! For a number there is one term, with the weighted sums of the responses for L_c and W_c: the fall in squared error.
//!
//! Lanes may serve different nodes and trees, so they stay full however few candidates a node has.

use fearless_simd::{Level, dispatch, prelude::*};

use super::ranks::{RANK_LIMIT, Ranks};
use super::sort::{BLOCK, sort_lanes};

/// The key that fills short lanes: the last rank, and no weight.
const PADDING: u32 = RANK_LIMIT << 16;

/// A row in a tree's bootstrap sample.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Entry {
    /// The row.
    pub row: u32,
    /// The row's weight above its class, in 16 bits: see [`Packing`].
    pub payload: u32,
}

/// How a weight and a class share 16 bits: few classes leave room for finer weights. A number is rounded to one of
/// 4,096 classes.
#[derive(Clone, Copy, Debug)]
pub struct Packing {
    n_classes: u32,
    class_bits: u32,
}

impl Packing {
    /// The packing for up to 256 classes.
    pub fn new(n_classes: usize) -> Self {
        Self { n_classes: n_classes as u32, class_bits: n_classes.next_power_of_two().ilog2() }
    }

    /// The packing for a number.
    pub const NUMBERS: Self =
        Self { n_classes: 1 << Self::NUMBER_BITS, class_bits: Self::NUMBER_BITS };
    /// The bits that a number keeps.
    pub const NUMBER_BITS: u32 = 12;

    /// Whether the classes stand for numbers.
    #[inline(always)]
    pub fn has_numbers(self) -> bool {
        self.class_bits == Self::NUMBER_BITS
    }

    /// The largest weight that fits.
    pub fn max_weight(self) -> u32 {
        0xFFFF >> self.class_bits
    }

    /// Packs a row. Too large a weight saturates.
    #[inline]
    pub fn entry(self, row: usize, class: u16, weight: u32) -> Entry {
        Entry {
            row: row as u32,
            payload: weight.min(self.max_weight()) << self.class_bits | u32::from(class),
        }
    }

    /// The class of an entry.
    #[inline]
    pub fn class(self, entry: Entry) -> u16 {
        (entry.payload & ((1 << self.class_bits) - 1)) as u16
    }

    /// The weight of an entry.
    #[inline]
    pub fn weight(self, entry: Entry) -> u32 {
        entry.payload >> self.class_bits
    }
}

/// A node and the features to try on it.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The node's rows. Their weights sum to less than 2^31.
    pub entries: &'a [Entry],
    /// Bit `c % 64` is set for each class `c` in the node.
    pub classes: u64,
    /// At most 65,536 features.
    pub candidates: &'a [u32],
}

/// The best cut of a node, packed so that the greater of two is the better, and the earlier candidate on a tie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cut(u64);

impl Cut {
    #[inline(always)]
    fn new(gain: f32, candidate: usize, rank: u32) -> Self {
        // A gain of zero is a cut too, so 0 is kept for "none".
        let merit = if gain < 0.0 { 0 } else { gain.to_bits() + 1 };
        Self(u64::from(merit) << 32 | u64::from(!(candidate as u16)) << 16 | u64::from(rank))
    }

    /// The decrease in weighted Gini impurity (half of it with two classes) or squared error, unless no candidate can split.
    pub fn gain(self) -> Option<f32> {
        ((self.0 >> 32) as u32).checked_sub(1).map(f32::from_bits)
    }

    /// The winner's place among the candidates.
    pub fn candidate(self) -> usize {
        usize::from(!(self.0 >> 16) as u16)
    }

    /// Rows up to this rank go left.
    pub fn rank(self) -> u32 {
        self.0 as u32 & 0xFFFF
    }
}

/// The best cut for each request.
///
/// Requests of similar size should be neighbours, since lanes wait for the longest. The order changes no result.
pub fn best_cuts(level: Level, ranks: &Ranks, packing: Packing, requests: &[Request]) -> Vec<Cut> {
    dispatch!(level, simd => best_cuts_with(simd, ranks, packing, requests))
}

/// Neighbouring lanes that serve one request.
#[derive(Clone, Copy, Default)]
struct LaneRun {
    request: usize,
    first_candidate: usize,
    first_lane: usize,
    len: usize,
}

#[inline(always)]
fn best_cuts_with<S: Simd>(
    simd: S,
    ranks: &Ranks,
    packing: Packing,
    requests: &[Request],
) -> Vec<Cut> {
    let (padding, n_lanes) = (S::u32s::splat(simd, PADDING), S::u32s::LEN);
    let longest = requests.iter().map(|request| request.entries.len()).max().unwrap_or(0);
    let mut keys = vec![padding; longest.next_multiple_of(BLOCK)];
    let mut words =
        vec![padding; ranks.n_words().next_multiple_of(n_lanes).min(WORDS_A_ROW * longest + 16)];
    let mut sums = vec![[S::f32s::splat(simd, 0.0); 3]; longest];
    let mut cuts = vec![Cut::default(); requests.len()];
    let (mut request, mut candidate) = (0, 0);
    let (mut runs, mut features) = ([LaneRun::default(); 16], [0; 16]);
    while request < requests.len() {
        let (mut n_runs, mut lane, mut n_rows, mut classes) = (0, 0, 0, 0);
        while lane < n_lanes && request < requests.len() {
            let Request { entries, classes: own, candidates } = requests[request];
            let len = (n_lanes - lane).min(candidates.len() - candidate);
            features[lane..lane + len].copy_from_slice(&candidates[candidate..candidate + len]);
            runs[n_runs] = LaneRun { request, first_candidate: candidate, first_lane: lane, len };
            (n_runs, lane, n_rows, classes) =
                (n_runs + 1, lane + len, n_rows.max(entries.len()), classes | own);
            candidate += len;
            if candidate == candidates.len() {
                (request, candidate) = (request + 1, 0);
            }
        }
        let (runs, keys) = (&runs[..n_runs], &mut keys[..n_rows.next_multiple_of(BLOCK)]);
        fill(simd, ranks, requests, runs, &features, &mut words, keys);
        // The next batch's ranks arrive while this one is sorted and scanned.
        if ranks.is_large() {
            let (mut wanted, mut first) = (n_lanes, candidate);
            for Request { entries, candidates, .. } in &requests[request..] {
                let next = &candidates[first..candidates.len().min(first + wanted)];
                next.iter().for_each(|&feature| {
                    ranks.prefetch(feature, entries.iter().map(|entry| entry.row))
                });
                (wanted, first) = (wanted - next.len(), 0);
                if wanted == 0 {
                    break;
                }
            }
        }
        sort_lanes(keys);
        let (gains, cut_ranks, perfect) = match packing.has_numbers() {
            true => scan_numbers(simd, &keys[..n_rows]),
            false => scan(simd, &keys[..n_rows], &mut sums[..n_rows], packing, classes),
        };
        keys.fill(padding);
        for run in runs {
            let lanes = (run.first_lane..run.first_lane + run.len).zip(run.first_candidate..);
            let found =
                lanes.map(|(lane, candidate)| Cut::new(gains[lane], candidate, cut_ranks[lane]));
            cuts[run.request] = found.fold(cuts[run.request], Cut::max);
        }
        // Nothing beats a cut that leaves both sides pure, so the node's other candidates need no try.
        if candidate > 0 && perfect >> runs[n_runs - 1].first_lane != 0 {
            (request, candidate) = (request + 1, 0);
        }
    }
    cuts
}

/// Transposing a word of every lane's column costs about this much less than looking up a row in every lane.
const WORDS_A_ROW: usize = 10;

/// Writes each lane's keys: a row's rank above its payload.
#[inline(always)]
fn fill<S: Simd>(
    simd: S,
    ranks: &Ranks,
    requests: &[Request],
    runs: &[LaneRun],
    features: &[u32; 16],
    words: &mut [S::u32s],
    keys: &mut [S::u32s],
) {
    let (n_lanes, n_words) = (S::u32s::LEN, ranks.n_words().next_multiple_of(S::u32s::LEN));
    if n_words <= words.len()
        && n_words * n_lanes <= WORDS_A_ROW * keys.len() * (n_lanes - runs.len())
    {
        let words = &mut words[..n_words];
        ranks.transpose(simd, features, words);
        let numbers = S::u32s::from_fn(simd, |lane| lane as u32);
        for run in runs {
            let own = (numbers - run.first_lane as u32).simd_lt(run.len as u32);
            for (key, entry) in keys.iter_mut().zip(requests[run.request].entries) {
                *key = own.select(ranks.lanes::<S>(words, entry.row) << 16 | entry.payload, *key);
            }
        }
        return;
    }
    for run in runs {
        for lane in run.first_lane..run.first_lane + run.len {
            let rank = ranks.column(features[lane]);
            for (key, entry) in keys.iter_mut().zip(requests[run.request].entries) {
                key[lane] = rank(entry.row) << 16 | entry.payload;
            }
        }
    }
}

/// Each lane's best gain (negative if all its ranks tie), that cut's rank, and a bit for whether it is perfect.
///
/// `sums` holds, for each row, its weight, the weight up to it, and the sum of squares in the gain.
#[inline(always)]
fn scan<S: Simd>(
    simd: S,
    keys: &[S::u32s],
    sums: &mut [[S::f32s; 3]],
    packing: Packing,
    classes: u64,
) -> (S::f32s, S::u32s, u64) {
    let (mut left, zero) = (S::u32s::splat(simd, 0), S::f32s::splat(simd, 0.0));
    for (&key, sums) in keys.iter().zip(&mut *sums) {
        let weight = (key & 0xFFFF) >> packing.class_bits;
        left += weight;
        *sums = [to_float::<S>(weight), to_float::<S>(left), zero];
    }
    let total = to_float::<S>(left);
    // With two classes the second term repeats the first. A class that a lane lacks adds exactly 0 to it.
    let n_terms = if packing.n_classes == 2 { 1 } else { packing.n_classes };
    let mut present = (0..n_terms).filter(|class| classes >> (class % 64) & 1 == 1);
    let mut impurity = zero;
    while let Some(first) = present.next() {
        let impurity = &mut impurity;
        match (present.next(), present.next()) {
            (Some(second), Some(third)) => {
                add_terms(simd, keys, sums, packing, total, impurity, [first, second, third])
            }
            (Some(second), None) => {
                add_terms(simd, keys, sums, packing, total, impurity, [first, second])
            }
            _ => add_terms(simd, keys, sums, packing, total, impurity, [first]),
        }
    }
    let (mut best, mut best_key) = (S::f32s::splat(simd, -1.0), keys[0]);
    for (pair, &[_, left, squares]) in keys.windows(2).zip(&*sums) {
        offer::<S>(pair, [left, total, squares], &mut best, &mut best_key);
    }
    // All perfect cuts get the same gain, whatever the rounding, so that the first of them wins.
    let perfect = best.simd_gt(impurity * 0.99999);
    (perfect.select(impurity, best) / total, best_key >> 16, perfect.to_bitmask())
}

/// As [`scan`], for numbers. No cut is taken as perfect.
#[inline(always)]
fn scan_numbers<S: Simd>(simd: S, keys: &[S::u32s]) -> (S::f32s, S::u32s, u64) {
    let (zero, bits) = (S::f32s::splat(simd, 0.0), Packing::NUMBER_BITS);
    // Measuring from one of the node's own values keeps the sums from cancelling.
    let origin = to_float::<S>(keys[0] & ((1 << bits) - 1));
    let (mut total, mut sum) = (zero, zero);
    for &key in keys {
        let weight = to_float::<S>((key & 0xFFFF) >> bits);
        (total, sum) =
            (total + weight, sum + weight * (to_float::<S>(key & ((1 << bits) - 1)) - origin));
    }
    let (mut left, mut left_sum, mut best, mut best_key) = (zero, zero, zero - 1.0, keys[0]);
    for pair in keys.windows(2) {
        let weight = to_float::<S>((pair[0] & 0xFFFF) >> bits);
        (left, left_sum) = (
            left + weight,
            left_sum + weight * (to_float::<S>(pair[0] & ((1 << bits) - 1)) - origin),
        );
        let excess = left_sum * total - sum * left;
        offer::<S>(pair, [left, total, excess * excess], &mut best, &mut best_key);
    }
    (best / total, best_key >> 16, 0)
}

/// Keeps the cut between a `pair` of keys in the lanes where it is the best so far.
#[inline(always)]
fn offer<S: Simd>(
    pair: &[S::u32s],
    [left, total, squares]: [S::f32s; 3],
    best: &mut S::f32s,
    best_key: &mut S::u32s,
) {
    let is_cut = (pair[0] | 0xFFFF).simd_lt(pair[1]) & left.simd_lt(total);
    // Only the maximum carries over from row to row, which keeps the chain of dependent operations short.
    let gain = is_cut.select(squares / (left * (total - left)), *best);
    (*best, *best_key) = (best.max(gain), gain.simd_gt(*best).select(pair[0], *best_key));
}

/// Adds the terms of some classes to each row's sum of squares, and to the node's impurity times its weight.
/// Several at once share the loads and hide latency.
#[inline(always)]
fn add_terms<S: Simd, const N: usize>(
    simd: S,
    keys: &[S::u32s],
    sums: &mut [[S::f32s; 3]],
    packing: Packing,
    total: S::f32s,
    impurity: &mut S::f32s,
    classes: [u32; N],
) {
    let (class_mask, zero) = ((1 << packing.class_bits) - 1, S::f32s::splat(simd, 0.0));
    let (mut totals, mut lefts) = ([zero; N], [zero; N]);
    for (&key, &[weight, ..]) in keys.iter().zip(&*sums) {
        for term in 0..N {
            totals[term] = (key & class_mask)
                .simd_eq(classes[term])
                .select(totals[term] + weight, totals[term]);
        }
    }
    for own in totals {
        *impurity += own * (total - own);
    }
    for (&key, [weight, left, squares]) in keys.iter().zip(sums) {
        let (scaled, mut sum) = (*weight * total, *squares);
        for term in 0..N {
            lefts[term] =
                (key & class_mask).simd_eq(classes[term]).select(lefts[term] + scaled, lefts[term]);
            let excess = totals[term].mul_sub_precise(*left, lefts[term]);
            sum = excess.mul_add_precise(excess, sum);
        }
        *squares = sum;
    }
}

/// Signed conversion is one instruction everywhere, and weights stay below 2^31.
#[inline(always)]
fn to_float<S: Simd>(weights: S::u32s) -> S::f32s {
    weights.bitcast::<S::i32s>().to_float()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Context;
    use crate::data::{Matrix, View};
    use crate::kernels::levels;
    use crate::random::Seed;

    /// The textbook decrease in weighted Gini impurity or squared error, or None if one side is empty.
    fn plain_gain(
        entries: &[Entry],
        goes_left: impl Fn(u32) -> bool,
        packing: Packing,
    ) -> Option<f64> {
        let purity = |side: &dyn Fn(u32) -> bool| {
            let mut weights = vec![0.0; packing.n_classes as usize];
            for &entry in entries.iter().filter(|entry| side(entry.row)) {
                weights[packing.class(entry) as usize] += f64::from(packing.weight(entry));
            }
            let sum: f64 =
                weights.iter().zip(0..).map(|(weight, number)| weight * f64::from(number)).sum();
            let squares =
                if packing.has_numbers() { sum * sum } else { weights.iter().map(|w| w * w).sum() };
            squares / weights.iter().sum::<f64>()
        };
        let gain = purity(&goes_left) + purity(&|row| !goes_left(row)) - purity(&|_| true);
        (!gain.is_nan()).then_some(if packing.n_classes == 2 { gain / 2.0 } else { gain })
    }

    #[test]
    fn finds_the_plain_best_cut_at_every_level_in_any_company() {
        let (mut rng, features) = (Seed(3).rng(), [4, 0, 2, 3, 1]);
        let cases = [
            (2, 1, 90),
            (2, 3, 256),
            (2, 900, 90),
            (3, 5, 257),
            (14, 900, 700),
            (200, 60, 90),
            (4096, 3, 90),
            (4096, 900, 300),
        ];
        for (n_classes, n_values, n_rows) in cases {
            let x = Matrix::from_fn(n_rows, 5, |_, _| rng.below(n_values) as f32);
            let (packing, ranks) =
                (Packing::new(n_classes), Ranks::new(&View::new(&x), &Context::new(0)).unwrap());
            let mut entry = |i| {
                packing.entry(
                    n_rows - 1 - i,
                    rng.below(n_classes) as u16,
                    1 + rng.below(200) as u32,
                )
            };
            let nodes: Vec<Vec<Entry>> =
                [2, 90, 3, 8, 9, 33].map(|len| (0..len).map(&mut entry).collect()).into();
            let requests: Vec<Request> = (nodes.iter().zip([5, 1, 3, 5, 5, 4]))
                .map(|(entries, count)| Request {
                    entries,
                    classes: entries
                        .iter()
                        .fold(0, |bits, &entry| bits | 1 << (packing.class(entry) % 64)),
                    candidates: &features[..count],
                })
                .collect();
            for (request, cut) in
                requests.iter().zip(best_cuts(Level::new(), &ranks, packing, &requests))
            {
                for (_, level) in levels() {
                    assert_eq!(best_cuts(level, &ranks, packing, &[*request]), [cut]);
                }
                let gains =
                    request.candidates.iter().map(|&feature| x.column(feature as usize)).flat_map(
                        |column| {
                            let at = |value: f32| {
                                plain_gain(
                                    request.entries,
                                    |row| column[row as usize] <= value,
                                    packing,
                                )
                            };
                            request
                                .entries
                                .iter()
                                .filter_map(move |entry| at(column[entry.row as usize]))
                        },
                    );
                let Some(best) = gains.reduce(f64::max) else {
                    assert_eq!(cut.gain(), None);
                    continue;
                };
                let rank = ranks.column(request.candidates[cut.candidate()]);
                let chosen =
                    plain_gain(request.entries, |row| rank(row) <= cut.rank(), packing).unwrap();
                assert!((chosen - best).abs() <= 1e-4 * best + 1e-6);
                assert!((f64::from(cut.gain().unwrap()) - best).abs() <= 1e-4 * best + 1e-6);
            }
        }
    }
}
