//! Minimum redundancy, maximum relevance (Peng, Long and Ding 2005): the next feature X has the greatest
//! I(X; Y) - mean I(X; W) over the features W already chosen.
//!
//! Cost: the bins, and at most depth x candidates pairs. Redundancy only grows, so a feature is left alone as soon
//! as it cannot win, and most pairs are never counted.

use rayon::prelude::*;

use super::Selection;
use super::filter::{Binned, Filter, FilterInput};
use crate::transform::bins::Bins;
use crate::{Context, Result};

/// Chooses greedily among the features with any relevance. The score is the relevance.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mrmr {
    /// How values are binned.
    pub bins: Bins,
    /// Each step looks only at this many features: the most relevant of those not yet chosen.
    pub window: Option<usize>,
}

/// Candidates that one task scores.
const CHUNK: usize = 128;
/// Pairs that are counted once a candidate is in the cache. Later steps are likely to need them.
const BATCH: usize = 3;

struct Candidate {
    feature: usize,
    relevance: i64,
    /// The sum of its information with the first `compared` of the chosen features.
    redundancy: i128,
    compared: usize,
}

impl Filter for Mrmr {
    fn rank(&self, input: &FilterInput, depth: usize, context: &Context) -> Result<Selection> {
        let binned = input.bin(self.bins, true, context)?;
        let mut selection = binned.by_relevance();
        let candidates = selection.ranking.iter().map(|&feature| Candidate {
            feature,
            relevance: binned.relevance[feature],
            redundancy: 0,
            compared: 0,
        });
        // A feature of one bin is redundant with nothing, so it would beat informative ones.
        let mut candidates: Vec<_> = candidates.take_while(|one| one.relevance > 0).collect();
        let mut chosen = Vec::new();
        while chosen.len() < depth && !candidates.is_empty() {
            let window = self.window.unwrap_or(usize::MAX).clamp(1, candidates.len());
            let best = best_of(&binned, &mut candidates[..window], &chosen, context)?;
            chosen.push(best);
            candidates.extract_if(.., |one| one.feature == best).next();
        }
        selection.lead_with(&chosen);
        Ok(selection)
    }
}

/// Goes down `candidates` in waves of growing size. The best score so far is what each wave has to reach.
fn best_of(
    binned: &Binned,
    candidates: &mut [Candidate],
    chosen: &[usize],
    context: &Context,
) -> Result<usize> {
    let better = |a, b| std::cmp::max_by(a, b, |&a, &b| binned.compare(a, b));
    let (mut best, mut start) = ((0, i128::MIN), 0);
    while candidates.get(start).is_some_and(|next| next.gain(chosen) >= best.1) {
        let end = candidates.len().min(4 * start + CHUNK);
        let chunks =
            candidates[start..end].par_chunks_mut(CHUNK).map_init(Vec::new, |table, chunk| {
                context.check()?;
                Ok(chunk.iter_mut().fold(best, |best, candidate| {
                    let score = candidate.score(binned, chosen, best.1, table);
                    if score < best.1 { best } else { better(best, (candidate.feature, score)) }
                }))
            });
        (best, start) = (chunks.try_reduce(|| best, |a, b| Ok(better(a, b)))?, end);
    }
    Ok(best.0)
}

impl Candidate {
    /// Scores are multiplied by the number of features chosen, which keeps them whole.
    fn gain(&self, chosen: &[usize]) -> i128 {
        i128::from(self.relevance) * chosen.len().max(1) as i128
    }

    /// The criterion, or a bound on it that is below `floor`.
    fn score(
        &mut self,
        binned: &Binned,
        chosen: &[usize],
        floor: i128,
        table: &mut Vec<u32>,
    ) -> i128 {
        let (gain, Binned { counter, features, .. }) = (self.gain(chosen), binned);
        while gain - self.redundancy >= floor && self.compared < chosen.len() {
            for &other in chosen[self.compared..].iter().take(BATCH) {
                let shared = counter.information(&features[other], &features[self.feature], table);
                self.redundancy += i128::from(shared);
                self.compared += 1;
            }
        }
        gain - self.redundancy
    }
}
