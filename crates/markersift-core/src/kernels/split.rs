//! The forest's split search. Each SIMD lane takes one candidate feature of one node, sorts the node's rows by it,
//! and scans them for the cut of greatest Gini decrease:
//!
//! gain = sum over classes of (L_c W - W_c L)² / (L (W - L) W), with W the node's weight and L the weight on the left.
//!
//! Lanes may serve different nodes and trees, so they stay full however few candidates a node has.

use fearless_simd::{Level, dispatch, prelude::*};

use super::sort::{BLOCK, sort_lanes};

/// Ranks stay below this one, which pads short lanes.
pub const RANK_LIMIT: u16 = u16::MAX;
const PADDING: u32 = (RANK_LIMIT as u32) << 16;

/// A row in a tree's bootstrap sample.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Entry {
    /// The row.
    pub row: u32,
    /// The row's weight above its class, in 16 bits: see [`Packing`].
    pub payload: u32,
}

/// How a weight and a class share 16 bits: few classes leave room for finer weights.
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

    /// The largest weight that fits.
    pub fn max_weight(self) -> u32 {
        0xFFFF >> self.class_bits
    }

    /// Packs a row. Too large a weight saturates.
    #[inline]
    pub fn entry(self, row: usize, class: u8, weight: u32) -> Entry {
        Entry {
            row: row as u32,
            payload: weight.min(self.max_weight()) << self.class_bits | u32::from(class),
        }
    }

    /// The class of an entry.
    #[inline]
    pub fn class(self, entry: Entry) -> u8 {
        (entry.payload & ((1 << self.class_bits) - 1)) as u8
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

    /// The decrease in weighted Gini impurity (half of it with two classes), unless no candidate can split.
    pub fn gain(self) -> Option<f32> {
        ((self.0 >> 32) as u32).checked_sub(1).map(f32::from_bits)
    }

    /// The winner's place among the candidates.
    pub fn candidate(self) -> usize {
        usize::from(!(self.0 >> 16) as u16)
    }

    /// Rows up to this rank go left.
    pub fn rank(self) -> u16 {
        self.0 as u16
    }
}

/// The best cut for each request. `ranks` holds `n_rows` ranks for each feature in turn.
///
/// Requests of similar size should be neighbours, since lanes wait for the longest. The order changes no result.
pub fn best_cuts(
    level: Level,
    ranks: &[u16],
    n_rows: usize,
    packing: Packing,
    requests: &[Request],
) -> Vec<Cut> {
    dispatch!(level, simd => best_cuts_with(simd, ranks, n_rows, packing, requests))
}

#[inline(always)]
fn best_cuts_with<S: Simd>(
    simd: S,
    ranks: &[u16],
    n_rows: usize,
    packing: Packing,
    requests: &[Request],
) -> Vec<Cut> {
    let longest = requests.iter().map(|request| request.entries.len()).max().unwrap_or(0);
    let mut keys = vec![S::u32s::splat(simd, PADDING); longest.next_multiple_of(BLOCK)];
    let mut sums = vec![[S::f32s::splat(simd, 0.0); 2]; longest];
    let mut cuts = vec![Cut::default(); requests.len()];
    let mut jobs = requests.iter().enumerate().flat_map(|(index, request)| {
        request
            .candidates
            .iter()
            .enumerate()
            .map(move |(candidate, &feature)| (index, candidate, feature))
    });
    let mut owners = [(0, 0); 16];
    loop {
        let (mut lanes, mut len, mut classes) = (0, 0, 0);
        while lanes < S::u32s::LEN
            && let Some((index, candidate, feature)) = jobs.next()
        {
            let request = &requests[index];
            let column = &ranks[feature as usize * n_rows..][..n_rows];
            for (key, entry) in keys.iter_mut().zip(request.entries) {
                key[lanes] = u32::from(column[entry.row as usize]) << 16 | entry.payload;
            }
            owners[lanes] = (index, candidate);
            (lanes, len, classes) =
                (lanes + 1, len.max(request.entries.len()), classes | request.classes);
        }
        if lanes == 0 {
            return cuts;
        }
        sort_lanes(&mut keys[..len.next_multiple_of(BLOCK)]);
        let (gains, cut_ranks) = scan(simd, &mut keys[..len], &mut sums[..len], packing, classes);
        for (lane, &(index, candidate)) in owners[..lanes].iter().enumerate() {
            cuts[index] = cuts[index].max(Cut::new(gains[lane], candidate, cut_ranks[lane]));
        }
    }
}

/// Each lane's best gain (negative if all its ranks tie) and that cut's rank. Leaves `keys` as padding.
#[inline(always)]
fn scan<S: Simd>(
    simd: S,
    keys: &mut [S::u32s],
    sums: &mut [[S::f32s; 2]],
    packing: Packing,
    classes: u64,
) -> (S::f32s, S::u32s) {
    let (zero, none) = (S::u32s::splat(simd, 0), S::f32s::splat(simd, 0.0));
    let class_mask = (1 << packing.class_bits) - 1;
    let mut weight = zero;
    for (&key, sums) in keys.iter().zip(&mut *sums) {
        weight += (key & 0xFFFF) >> packing.class_bits;
        *sums = [to_float::<S>(weight), none];
    }
    let total = to_float::<S>(weight);
    // With two classes the second term repeats the first. A class that a lane lacks adds exactly 0 to it.
    let n_terms = if packing.n_classes == 2 { 1 } else { packing.n_classes };
    for class in (0..n_terms).filter(|class| classes >> (class % 64) & 1 == 1) {
        let mut class_total = zero;
        for &key in &*keys {
            class_total +=
                (key & class_mask).simd_eq(class).select(key & 0xFFFF, zero) >> packing.class_bits;
        }
        let (class_total, mut class_left) = (to_float::<S>(class_total), zero);
        for (&key, [left, squares]) in keys.iter().zip(&mut *sums) {
            class_left +=
                (key & class_mask).simd_eq(class).select(key & 0xFFFF, zero) >> packing.class_bits;
            let excess = to_float::<S>(class_left) * total - class_total * *left;
            *squares += excess * excess;
        }
    }
    let (mut best, mut best_rank) = (S::f32s::splat(simd, -1.0), zero);
    for (pair, &[left, squares]) in keys.windows(2).zip(&*sums) {
        let rank = pair[0] >> 16;
        let gain = squares / (left * (total - left));
        let better = rank.simd_ne(pair[1] >> 16) & left.simd_lt(total) & gain.simd_gt(best);
        (best, best_rank) = (better.select(gain, best), better.select(rank, best_rank));
    }
    keys.fill(S::u32s::splat(simd, PADDING));
    (best / total, best_rank)
}

/// Signed conversion is one instruction everywhere, and weights stay below 2^31.
#[inline(always)]
fn to_float<S: Simd>(weights: S::u32s) -> S::f32s {
    weights.bitcast::<S::i32s>().to_float()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::levels;
    use crate::random::Seed;

    /// The textbook decrease in weighted Gini impurity, or None if one side is empty.
    fn plain_gain(entries: &[Entry], column: &[u16], cut: u16, packing: Packing) -> Option<f64> {
        let purity = |side: &dyn Fn(u16) -> bool| {
            let mut weights = vec![0.0; packing.n_classes as usize];
            for &entry in entries.iter().filter(|entry| side(column[entry.row as usize])) {
                weights[packing.class(entry) as usize] += f64::from(packing.weight(entry));
            }
            weights.iter().map(|w| w * w).sum::<f64>() / weights.iter().sum::<f64>()
        };
        let gain = purity(&|rank| rank <= cut) + purity(&|rank| rank > cut) - purity(&|_| true);
        (!gain.is_nan()).then_some(if packing.n_classes == 2 { gain / 2.0 } else { gain })
    }

    #[test]
    fn finds_the_plain_best_cut_at_every_level_in_any_company() {
        let mut rng = Seed(3).rng();
        for (n_classes, n_ranks) in [(2, 1), (2, 3), (2, 90), (3, 5), (14, 40), (200, 60)] {
            let (packing, n_rows, features) = (Packing::new(n_classes), 90, [4, 0, 2, 3, 1]);
            let ranks: Vec<u16> = (0..5 * n_rows).map(|_| rng.below(n_ranks) as u16).collect();
            let mut entry =
                |row| packing.entry(row, rng.below(n_classes) as u8, 1 + rng.below(200) as u32);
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
            let together = best_cuts(Level::new(), &ranks, n_rows, packing, &requests);
            for (request, cut) in requests.iter().zip(together) {
                for (_, level) in levels() {
                    assert_eq!(best_cuts(level, &ranks, n_rows, packing, &[*request]), [cut]);
                }
                let gain = |feature: u32, rank| {
                    plain_gain(request.entries, &ranks[feature as usize * n_rows..], rank, packing)
                };
                let all = request
                    .candidates
                    .iter()
                    .flat_map(|&f| (0..90).filter_map(move |rank| gain(f, rank)));
                let Some(best) = all.reduce(f64::max) else {
                    assert_eq!(cut.gain(), None);
                    continue;
                };
                let chosen = gain(request.candidates[cut.candidate()], cut.rank()).unwrap();
                assert!((chosen - best).abs() <= 1e-4 * best + 1e-6);
                assert!((f64::from(cut.gain().unwrap()) - best).abs() <= 1e-4 * best + 1e-6);
            }
        }
    }
}
