//! Stability selection with a bound on false discoveries, by integrated paths (Melikechi and Miller 2024, arXiv:2403.15877)
//! on complementary halves (Shah and Samworth 2013, J. R. Stat. Soc. B 75:55).
//!
//! The lasso ranks the features in both halves of B splits. With π(q) the share of the halves that have a feature among
//! their first q of p, its stability is Σ (2 π(q) - 1)³ over the q at which π > ½. Features that reach a stability τ include
//! at most Σ (q² / B²p + 3 (B - 1) q⁴ / B²p³ + (B - 1)(B - 2) q⁶ / B²p⁵) / τ false ones on average, if false features are
//! chosen independently. The neighbours of a marker are not, so `rivals` adds their chance of standing in for it.
//! Cost: 2 B short lasso paths on half of the rows.

mod rivals;

use super::anova::f_scores;
use super::elastic_net::ElasticNet;
use super::{Selection, Selector, Traits};
use crate::data::first_max;
use crate::resample::{Folds, map_parts};
use crate::target::Training;
use crate::{Context, Result};
use rivals::Rivals;

/// B.
const SPLITS: usize = 50;
/// The paths are followed while their bound stays below this on average, as its authors advise.
const MEAN_BOUND: f64 = 0.05;

/// Chooses the most features whose expected share of false ones is at most `rate`. That may be none. A feature scores its
/// stability, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stability {
    /// The false discovery rate.
    pub rate: f64,
}

impl Selector for Stability {
    fn traits(&self) -> Traits {
        Traits { chooses_size: true, takes_covariates: true, is_costly: true, ..Traits::default() }
    }

    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        let (depth, bound) = depth_and_bound(data);
        let half = |part: usize| {
            let folds = Folds::stratified(data, 2, context.seed.child(part / 2));
            let rows = Some(folds.inside(part % 2)).filter(|rows| rows.len() > 1);
            rows.map_or(Ok(Vec::new()), |rows| {
                ElasticNet { l1_ratio: 1.0 }.first_entries(&data.with_rows(&rows), depth, context)
            })
        };
        let scores = stabilities(&map_parts(data, 2 * SPLITS, half)?, depth, data.n_candidates());
        let mut selection = Selection::by_scores(scores, &f_scores(&data.candidates()));
        selection.ranking.sort_by_cached_key(|&feature| data.x.column(feature).is_constant());

        let n_false: Vec<f64> =
            selection.ranking.iter().map(|&j| bound / selection.scores[j]).collect();
        let n_stable = (1..=n_false.len())
            .rfind(|&size| n_false[size - 1] <= self.rate * size as f64)
            .unwrap_or(0);
        let chosen =
            self.undoubted(data, &selection.ranking[..n_stable], &n_false, &selection.scores);
        selection.lead_with(&chosen);
        Ok(Selection { own_size: Some(chosen.len()), may_be_empty: true, ..selection })
    }
}

impl Stability {
    /// Drops from the `stable` features whichever adds most to the false ones, until those are few enough. `n_false` is the
    /// bound down to each place.
    fn undoubted(
        self,
        data: &Training,
        stable: &[usize],
        n_false: &[f64],
        scores: &[f64],
    ) -> Vec<usize> {
        let (mut rivals, mut places): (_, Vec<usize>) =
            (Rivals::new(data, stable), (0..stable.len()).collect());
        while let Some(&last) = places.last() {
            let mut costs: Vec<f64> =
                places.iter().map(|&place| rivals.doubt(place, scores[stable[place]])).collect();
            if n_false[last] + costs.iter().sum::<f64>() <= self.rate * places.len() as f64 {
                break;
            }
            let before = places.iter().rev().nth(1).map_or(0.0, |&place| n_false[place]);
            costs[places.len() - 1] += n_false[last] - before;
            rivals.drop(places.remove(first_max(&costs)));
        }
        places.into_iter().map(|place| stable[place]).collect()
    }
}

/// How many places of each path count, and the mean over those of the bound for a stability of 1.
fn depth_and_bound(data: &Training) -> (usize, f64) {
    let (p, b) = (data.n_candidates() as f64, SPLITS as f64);
    let bound = |q: f64| {
        let share = (q / p).powi(2);
        p * share * (1.0 + 3.0 * (b - 1.0) * share + (b - 1.0) * (b - 2.0) * share * share)
            / (b * b)
    };
    // A lasso on half of the rows that takes half as many features fits noise.
    let most = (data.n_rows() / 4).clamp(1, 200);
    let means = (1..=most).scan(0.0, |sum, q| {
        *sum += bound(q as f64);
        Some((q, *sum / q as f64))
    });
    means.take_while(|&(q, mean)| q == 1 || mean <= MEAN_BOUND).last().expect("one place counts")
}

/// Each feature's mean of (2 π(q) - 1)³ down to `depth`.
fn stabilities(paths: &[Vec<usize>], depth: usize, n_features: usize) -> Vec<f64> {
    let (mut counts, mut scores, mut frequent) =
        (vec![0; n_features], vec![0.0; n_features], Vec::new());
    for place in 0..depth {
        for &feature in paths.iter().filter_map(|path| path.get(place)) {
            counts[feature] += 1;
            frequent.extend((counts[feature] == SPLITS + 1).then_some(feature));
        }
        for &feature in &frequent {
            scores[feature] +=
                (counts[feature] as f64 / SPLITS as f64 - 1.0).powi(3) / depth as f64;
        }
    }
    scores
}
