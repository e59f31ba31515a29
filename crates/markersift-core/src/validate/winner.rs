//! The score of "try many settings and keep the best", by bootstrap bias correction (Tsamardinos et al. 2018).
//!
//! Each bootstrap sample of the groups picks its winner from the stored predictions, and that winner is scored on the
//! groups left out. No model is fitted again.

use rayon::prelude::*;

use super::metrics::Truth;
use crate::learn::{Scores, first_max};
use crate::random::Seed;

/// How many winners score each sample.
const DRAWS: usize = 200;

/// Predictions that stand for the winner's without its luck: in each, a row is scored by a setting that won without it.
///
/// `settings` holds each setting's scores, by repeat.
pub fn corrected(truth: Truth, settings: &[&[Scores]], seed: Seed) -> Vec<Scores> {
    let hits: Vec<Vec<f64>> = settings.iter().map(|repeats| truth.hits(repeats)).collect();
    let n_groups = truth.groups.iter().max().map_or(0, |&last| last as usize + 1);
    // A group is left out of at least a quarter of the draws, so five times as many are enough.
    let draws: Vec<(usize, Vec<bool>)> = (0..5 * DRAWS)
        .into_par_iter()
        .map(|draw| {
            let (mut rng, mut times) = (seed.child(draw).rng(), vec![0.0; n_groups]);
            (0..n_groups).for_each(|_| times[rng.below(n_groups)] += 1.0);
            let rows = || {
                truth
                    .groups
                    .iter()
                    .zip(truth.y)
                    .map(|(&group, &class)| (times[group as usize], class as usize))
            };
            let mut sizes = vec![0.0; truth.n_classes];
            rows().for_each(|(times, class)| sizes[class] += times);
            let weights: Vec<f64> =
                rows().map(|(times, class)| times / f64::max(sizes[class], 1.0)).collect();
            let score =
                |hits: &Vec<f64>| hits.iter().zip(&weights).map(|(hit, weight)| hit * weight).sum();
            let winner = first_max(&hits.iter().map(score).collect::<Vec<f64>>());
            (winner, times.iter().map(|&times| times == 0.0).collect())
        })
        .collect();
    let mut values = vec![Vec::new(); DRAWS];
    for (row, &group) in truth.groups.iter().enumerate() {
        let winners = draws.iter().filter(|(_, left_out)| left_out[group as usize]).cycle();
        for (draw, (values, (winner, _))) in values.iter_mut().zip(winners).enumerate() {
            let repeats = settings[*winner];
            values.extend(repeats[draw % repeats.len()].row(row));
        }
    }
    values.into_iter().map(|values| Scores::normalised(truth.n_classes, values)).collect()
}
