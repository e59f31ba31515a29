//! Supervised cuts by minimum description length (Fayyad and Irani 1993).
//!
//! A stretch S of n sorted rows is cut where the class entropy E of its halves is least, the lowest cut on a tie, if
//!
//! H(S) - E > (log C + log(3^k - 2) - k H(S) + k₁ H(S₁) + k₂ H(S₂)) / n,
//!
//! with C the gaps between distinct values and k the classes present. Then each half is tried. The best cut never
//! lies inside a run of one class, so the search steps over runs. Cost: one pass over the runs a level of cuts.

use std::hint::select_unpredictable;

use crate::kernels::count::Counter;
use crate::kernels::tile::ClassRun;

/// A bin's number must fit in a byte.
const MOST_CUTS: usize = u8::MAX as usize;

/// The classes of some rows.
#[derive(Clone, Copy, Debug, Default)]
struct Mix {
    /// n H, in the counter's units.
    entropy: i64,
    present: u32,
}

/// The best place to cut a stretch.
struct BestCut {
    /// The last run below the cut, or 0 when no cut gains anything.
    at: usize,
    whole: Mix,
    low: Mix,
    high: Mix,
}

/// A search for cuts, with its working space.
pub(super) struct Mdl<'a> {
    counter: &'a Counter,
    /// log(3^k - 2) for each number of classes k, from 1.
    class_costs: Vec<f64>,
    /// The first and last run of each stretch to try. The first run's own rows lie before the stretch.
    stretches: Vec<(usize, usize)>,
    /// For each run, the rows of the stretch up to its end, and those after it.
    below: Vec<Mix>,
    above: Vec<Mix>,
}

impl<'a> Mdl<'a> {
    pub(super) fn new(counter: &'a Counter, y: &[u8]) -> Self {
        let n_classes = y.iter().max().map_or(0, |&last| usize::from(last) + 1);
        let cost = |k| libm::log2(libm::pow(3.0, k as f64) - 2.0);
        Self {
            counter,
            class_costs: (1..=n_classes).map(cost).collect(),
            stretches: Vec::new(),
            below: vec![Mix::default(); y.len() + 1],
            above: vec![Mix::default(); y.len() + 1],
        }
    }

    /// Adds to `cuts` the last value of each bin but the highest, and returns the information that they gain.
    pub(super) fn cuts(&mut self, runs: &[ClassRun], cuts: &mut Vec<f32>) -> i64 {
        let (mut next, mut information) = (0, 0);
        self.stretches.clear();
        self.stretches.push((0, runs.len() - 1));
        while let Some(&(first, last)) = self.stretches.get(next)
            && cuts.len() < MOST_CUTS
        {
            next += 1;
            let runs = &runs[first..=last];
            let split = match self.class_costs.len() {
                ..=2 => split_two(self.counter.terms(), runs),
                _ => self.split_many(runs),
            };
            let gain = split.whole.entropy - split.low.entropy - split.high.entropy;
            if split.at > 0 && self.counter.bits_over(gain, 1) > self.cost(runs, &split) {
                cuts.push(runs[split.at].value());
                information += gain;
                let middle = first + split.at;
                self.stretches.extend((split.low.present > 1).then_some((first, middle)));
                self.stretches.extend((split.high.present > 1).then_some((middle, last)));
            }
        }
        information
    }

    /// The bits that it takes to describe a cut.
    fn cost(&self, runs: &[ClassRun], split: &BestCut) -> f64 {
        let (counter, first, last) = (self.counter, &runs[0], &runs[runs.len() - 1]);
        let weighted = |mix: Mix, from: &ClassRun, to: &ClassRun| {
            f64::from(mix.present) * counter.bits_over(mix.entropy, (to.end - from.end) as usize)
        };
        let candidates = (last.gaps - first.gaps - 1) as usize;
        counter.bits_over(counter.terms()[candidates], candidates)
            + self.class_costs[split.whole.present as usize - 1]
            - weighted(split.whole, first, last)
            + weighted(split.low, first, &runs[split.at])
            + weighted(split.high, &runs[split.at], last)
    }

    fn split_many(&mut self, runs: &[ClassRun]) -> BestCut {
        let (terms, last) = (self.counter.terms(), runs.len() - 1);
        let (below, above) = (&mut self.below[..=last], &mut self.above[..=last]);
        sweep(terms, runs.windows(2).zip(&mut below[1..]));
        sweep(terms, runs.windows(2).zip(&mut above[..last]).rev());
        let at = least_at(runs, below[last].entropy, |at| below[at].entropy + above[at].entropy);
        BestCut { at, whole: below[last], low: below[at], high: above[at] }
    }
}

/// With two classes, the ends of a stretch tell its mix, which halves the work.
#[inline(never)]
fn split_two(terms: &[i64], runs: &[ClassRun]) -> BestCut {
    let (first, last) = (&runs[0], &runs[runs.len() - 1]);
    let mix = |from, to| mix_of_two(terms, from, to);
    let whole = mix(first, last);
    let at = least_at(
        runs,
        whole.entropy,
        #[inline(always)]
        |at| mix(first, &runs[at]).entropy + mix(&runs[at], last).entropy,
    );
    BestCut { at, whole, low: mix(first, &runs[at]), high: mix(&runs[at], last) }
}

#[inline(always)]
fn mix_of_two(terms: &[i64], from: &ClassRun, to: &ClassRun) -> Mix {
    let (n, ones) = ((to.end - from.end) as usize, (to.class_sum - from.class_sum) as usize);
    let present = u32::from(ones > 0) + u32::from(ones < n);
    Mix { entropy: terms[n] - terms[ones] - terms[n - ones], present }
}

/// The first run to be followed by a gap of the least `entropy`, or 0 if none is below `whole`.
#[inline(always)]
fn least_at(runs: &[ClassRun], whole: i64, entropy: impl Fn(usize) -> i64) -> usize {
    let (mut least, mut best) = (whole, 0);
    for at in (1..runs.len() - 1).filter(|&at| runs[at].open) {
        let entropy = entropy(at);
        best = select_unpredictable(entropy < least, at, best);
        least = least.min(entropy);
    }
    best
}

/// Takes in the second run of each pair, and writes down the mix so far.
fn sweep<'a>(terms: &[i64], steps: impl Iterator<Item = (&'a [ClassRun], &'a mut Mix)>) {
    let (mut sizes, mut n, mut sum, mut present) = ([0; 256], 0, 0, 0);
    for (pair, mix) in steps {
        let (size, rows) = (&mut sizes[usize::from(pair[1].class())], pair[1].end - pair[0].end);
        present += u32::from(*size == 0);
        sum += terms[(*size + rows) as usize] - terms[*size as usize];
        *size += rows;
        n += rows as usize;
        *mix = Mix { entropy: terms[n] - sum, present };
    }
}
