//! Supervised cuts by minimum description length (Fayyad and Irani 1993).
//!
//! A stretch S of n sorted rows is cut where the class entropy E of its halves is least, the lowest cut on a tie, if
//!
//! H(S) - E > (log C + log(3^k - 2) - k H(S) + k₁ H(S₁) + k₂ H(S₂)) / n,
//!
//! with C the gaps between distinct values and k the classes present. Then each half is tried. The best cut never
//! lies inside a run of one class, so the search steps over runs. Cost: one pass over the runs a level of cuts.

use crate::kernels::count::Counter;
use crate::kernels::sort::Cell;

/// A bin's number must fit in a byte.
const MOST_CUTS: usize = u8::MAX as usize;

/// Sorted rows of one class, with no useful cut among them.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    /// The rows up to its end.
    end: u32,
    /// The gaps between distinct values up to its end.
    gaps: u32,
    class: u8,
    /// Whether a gap follows it.
    open: bool,
}

/// A search for cuts, with its working space.
pub(super) struct Mdl<'a> {
    counter: &'a Counter,
    y: &'a [u8],
    /// log(3^k - 2) for each number of classes k.
    class_costs: Vec<f64>,
    /// An empty run comes first, so that each stretch starts at the end of a run.
    runs: Vec<Run>,
    stretches: Vec<(usize, usize)>,
    sizes: [u32; 256],
    left: [u32; 256],
}

impl<'a> Mdl<'a> {
    pub(super) fn new(counter: &'a Counter, y: &'a [u8], n_classes: usize) -> Self {
        let cost = |k| libm::log2(libm::pow(3.0, k as f64) - 2.0);
        Self {
            counter,
            y,
            class_costs: (1..=n_classes).map(cost).collect(),
            runs: vec![Run::default(); y.len() + 1],
            stretches: Vec::new(),
            sizes: [0; 256],
            left: [0; 256],
        }
    }

    /// Adds to `cuts` the last value of each bin of the sorted `cells` but the highest.
    pub(super) fn cuts(&mut self, cells: &[Cell], cuts: &mut Vec<f32>) {
        let last = self.find_runs(cells);
        self.stretches.clear();
        self.stretches.push((0, last));
        let mut next = 0;
        while let Some(&(start, end)) = self.stretches.get(next)
            && cuts.len() < MOST_CUTS
        {
            if let Some(middle) = self.split(start, end) {
                cuts.push(cells[self.runs[middle].end as usize - 1].value());
                self.stretches.extend([(start, middle), (middle, end)]);
            }
            next += 1;
        }
    }

    /// Returns the index of the last run.
    fn find_runs(&mut self, cells: &[Cell]) -> usize {
        let (mut at, mut gaps, mut tie_before) = (1, 0, false);
        for (row, &cell) in cells.iter().enumerate() {
            let (class, next) = (self.y[cell.row()], cells.get(row + 1));
            let open = next.is_none_or(|&next| !next.ties(cell));
            let tie_after = next.zip(cells.get(row + 2)).is_some_and(|(a, &b)| a.ties(b));
            gaps += u32::from(open);
            self.runs[at] = Run { end: row as u32 + 1, gaps, class, open };
            // Tied rows may mix classes, so the gaps on both sides of them stay candidates.
            let changes = next.is_none_or(|next| self.y[next.row()] != class);
            at += usize::from(changes | open & (tie_before | tie_after));
            tie_before = !open;
        }
        at - 1
    }

    /// The run after which to cut the stretch from the end of run `start` to the end of run `end`.
    fn split(&mut self, start: usize, end: usize) -> Option<usize> {
        let (runs, n_classes) = (&self.runs[start..=end], self.class_costs.len());
        let candidates = (self.runs[end].gaps - runs[0].gaps).saturating_sub(1);
        if candidates == 0 || runs.len() < 3 {
            return None;
        }
        let term = |count: u32| self.counter.terms()[count as usize];
        let (first, n) = (runs[0].end, self.runs[end].end - runs[0].end);
        count_classes(runs, &mut self.sizes, n_classes);
        self.left[..n_classes].fill(0);
        let (whole, k) = self.spread(self.sizes[..n_classes].iter().copied());
        let (mut sum, mut least, mut best) = (term(n) - whole, whole, 0);
        for (at, pair) in runs[..runs.len() - 1].windows(2).enumerate() {
            let (run, class) = (pair[1], pair[1].class as usize);
            let (size, before) = (self.sizes[class], self.left[class]);
            let after = before + run.end - pair[0].end;
            self.left[class] = after;
            sum += term(after) + term(size - after) - term(before) - term(size - before);
            let entropy = term(run.end - first) + term(n + first - run.end) - sum;
            let entropy = if run.open { entropy } else { i64::MAX };
            best = std::hint::select_unpredictable(entropy < least, at + 1, best);
            least = least.min(entropy);
        }
        if best == 0 {
            return None;
        }
        count_classes(&runs[..=best], &mut self.left, n_classes);
        let left = self.left[..n_classes].iter().copied();
        let right = left.clone().zip(&self.sizes).map(|(left, size)| size - left);
        let weighted = |(entropy, k): (i64, usize), n: u32| {
            k as f64 * self.counter.bits_over(entropy, n as usize)
        };
        let n_left = runs[best].end - first;
        let cost = libm::log2(candidates.into()) + self.class_costs[k - 1]
            - weighted((whole, k), n)
            + weighted(self.spread(left), n_left)
            + weighted(self.spread(right), n - n_left);
        (self.counter.bits_over(whole - least, 1) > cost).then_some(start + best)
    }

    /// n H of these class sizes, and how many are not zero.
    fn spread(&self, sizes: impl Iterator<Item = u32>) -> (i64, usize) {
        let terms = self.counter.terms();
        let (mut n, mut sum, mut present) = (0, 0, 0);
        for size in sizes {
            n += size as usize;
            sum += terms[size as usize];
            present += usize::from(size > 0);
        }
        (terms[n] - sum, present)
    }
}

/// Counts the rows of each class in all but the first of `runs`.
fn count_classes(runs: &[Run], sizes: &mut [u32; 256], n_classes: usize) {
    sizes[..n_classes].fill(0);
    runs.windows(2).for_each(|pair| sizes[pair[1].class as usize] += pair[1].end - pair[0].end);
}
