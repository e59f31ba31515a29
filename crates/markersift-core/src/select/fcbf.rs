//! The fast correlation-based filter (Yu and Liu 2003), on SU(a, b) = 2 I(a; b) / (H(a) + H(b)).
//!
//! Going down the ranking by SU(f, class), each surviving f removes every later g with SU(f, g) ≥ SU(g, class).
//! Cost: the bins, and at most survivors x features pairs.

use rayon::prelude::*;

use super::Selection;
use super::filter::{Filter, FilterInput};
use crate::kernels::count::Variable;
use crate::transform::bins::Bins;
use crate::{Context, Result};

/// Uncertainties that are this close count as equal.
const TOLERANCE: f64 = 1e-8;

/// Chooses its own size. The features that it removes follow the survivors, by their score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fcbf {
    /// How values are binned.
    pub bins: Bins,
    /// A survivor's symmetric uncertainty with the class must exceed this. The best feature always survives.
    pub threshold: f64,
}

impl Filter for Fcbf {
    fn has_own_size(&self) -> bool {
        true
    }

    fn rank(&self, input: &FilterInput, _depth: usize, context: &Context) -> Result<Selection> {
        let binned = input.bin(self.bins, true, context)?;
        let (counter, features) = (&binned.counter, &binned.features);
        let uncertainty = |information: i64, a: &Variable, b: &Variable| {
            2.0 * information as f64 / (a.entropy() + b.entropy()).max(1) as f64
        };
        let scores = binned.relevance.iter().zip(features);
        let scores = scores.map(|(&relevance, f)| uncertainty(relevance, f, &binned.class));
        let mut selection = Selection::by_scores(scores.collect(), binned.second);
        let Selection { ranking, scores, .. } = &selection;

        let passing = ranking.partition_point(|&feature| scores[feature] > self.threshold.max(0.0));
        let mut alive: Vec<usize> = ranking.iter().copied().take(passing.max(1)).collect();
        let mut survivors = Vec::new();
        while let Some((&best, later)) = alive.split_first() {
            context.check()?;
            survivors.push(best);
            let later = later.par_iter().with_min_len(256).map_init(Vec::new, |table, &other| {
                let (f, g) = (&features[best], &features[other]);
                let shared = uncertainty(counter.information(f, g, table), f, g);
                (shared <= scores[other] - TOLERANCE).then_some(other)
            });
            alive = later.flatten_iter().collect();
        }
        selection.lead_with(&survivors);
        Ok(Selection { own_size: Some(survivors.len()), ..selection })
    }
}
