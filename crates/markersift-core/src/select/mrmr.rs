//! Minimum redundancy, maximum relevance (Peng, Long and Ding 2005): the next feature X has the greatest
//! I(X; Y) - mean I(X; W) over the features W already chosen.
//!
//! Cost: the bins, and at most depth x candidates pairs. Redundancy only grows, so a feature is left alone as soon
//! as it cannot win, and most pairs are never counted.

use rayon::prelude::*;

use super::Selection;
use super::filter::{Binned, Filter, Problem, lead_with};
use crate::prepare::bins::Bins;
use crate::{Context, Result};

/// Chooses greedily among the features with any relevance. The score is the relevance.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mrmr {
    /// How values are binned.
    pub bins: Bins,
    /// Each step looks only at this many features: the most relevant of those not yet chosen.
    pub window: Option<usize>,
}

struct Candidate {
    feature: usize,
    /// The sum of its information with the first `compared` of the chosen features.
    redundancy: f64,
    compared: usize,
}

impl Filter for Mrmr {
    fn rank(&self, problem: &Problem, depth: usize, context: &Context) -> Result<Selection> {
        let binned = problem.bin(self.bins, true, context)?;
        let mut selection = binned.by_relevance();
        // A feature of one bin is redundant with nothing, so it would beat informative ones.
        let relevant = selection.ranking.iter().take_while(|&&f| binned.relevance[f] > 0.0);
        let mut candidates: Vec<Candidate> =
            relevant.map(|&feature| Candidate { feature, redundancy: 0.0, compared: 0 }).collect();
        let mut chosen = Vec::new();
        while chosen.len() < depth && !candidates.is_empty() {
            context.check()?;
            let window = self.window.unwrap_or(usize::MAX).clamp(1, candidates.len());
            let place = best_place(&binned, &mut candidates[..window], &chosen);
            chosen.push(candidates.remove(place).feature);
        }
        lead_with(&chosen, &mut selection.ranking);
        Ok(selection)
    }
}

/// Goes down `candidates` in waves of doubling size. The best score so far is what each wave has to reach.
fn best_place(binned: &Binned, candidates: &mut [Candidate], chosen: &[usize]) -> usize {
    let (mut best, mut start) = ((0, (candidates[0].feature, f64::NEG_INFINITY)), 0);
    while candidates.get(start).is_some_and(|next| binned.relevance[next.feature] >= best.1.1) {
        let (end, floor) = (candidates.len().min(2 * start + 1), best.1.1);
        let wave = candidates[start..end].par_iter_mut().zip(start..end).with_min_len(64);
        let scored = wave.map_init(Vec::new, |table, (candidate, place)| {
            (place, (candidate.feature, candidate.score(binned, chosen, floor, table)))
        });
        best =
            scored.reduce(|| best, |a, b| std::cmp::max_by(a, b, |a, b| binned.compare(a.1, b.1)));
        start = end;
    }
    best.0
}

impl Candidate {
    /// The criterion, or a bound on it that is below `floor`.
    fn score(
        &mut self,
        binned: &Binned,
        chosen: &[usize],
        floor: f64,
        table: &mut Vec<u32>,
    ) -> f64 {
        let Binned { counter, features, relevance, .. } = binned;
        loop {
            let bound = relevance[self.feature] - self.redundancy / chosen.len().max(1) as f64;
            if bound < floor || self.compared == chosen.len() {
                return bound;
            }
            let (own, other) = (&features[self.feature], &features[chosen[self.compared]]);
            self.redundancy += counter.bits(counter.information(other, own, table));
            self.compared += 1;
        }
    }
}
