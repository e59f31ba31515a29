//! The score of "try many settings and keep the best", by bootstrap bias correction (Tsamardinos et al. 2018).
//!
//! Each bootstrap sample of the groups picks its winner from the stored predictions, and that winner is scored on the
//! groups left out. No model is fitted again.

use rayon::prelude::*;

use super::{Evaluation, OutOfFold};
use crate::data::{Scores, first_max};
use crate::random::Seed;
use crate::schema::Metric;

/// How many winners score each sample.
const DRAWS: usize = 200;

/// One bootstrap sample.
struct Draw {
    winner: usize,
    /// For each group.
    is_left_out: Vec<bool>,
}

/// Predictions that stand for the winner's without its luck: in each, a row is scored by a setting that won without it.
///
/// `settings` holds each setting's predictions, by repeat.
pub fn corrected(
    evaluation: Evaluation,
    metric: Metric,
    settings: &[Vec<OutOfFold>],
    seed: Seed,
) -> Vec<OutOfFold> {
    let (draws, repeats) = (draws(evaluation, metric, settings, seed), &settings[0]);
    let mut values = vec![Vec::new(); DRAWS];
    for (row, &group) in evaluation.groups.iter().enumerate() {
        let without = draws.iter().filter(|draw| draw.is_left_out[group as usize]).cycle();
        for (index, (values, draw)) in values.iter_mut().zip(without).enumerate() {
            values.extend(settings[draw.winner][index % repeats.len()].scores.row(row));
        }
    }
    let like = |(repeat, values): (&OutOfFold, _)| OutOfFold {
        rows: repeat.rows.clone(),
        folds: repeat.folds.clone(),
        scores: Scores::normalised(repeat.scores.n_classes(), values),
    };
    repeats.iter().cycle().zip(values).map(like).collect()
}

fn draws(
    evaluation: Evaluation,
    metric: Metric,
    settings: &[Vec<OutOfFold>],
    seed: Seed,
) -> Vec<Draw> {
    let (rescore, groups) = (metric.rescorer(evaluation.y, settings), evaluation.groups);
    let n_groups = groups.iter().max().map_or(0, |&last| last as usize + 1);
    let draw = |draw: usize| {
        let (mut rng, mut times) = (seed.child(draw).rng(), vec![0.0; n_groups]);
        (0..n_groups).for_each(|_| times[rng.below(n_groups)] += 1.0);
        let weights: Vec<f64> = groups.iter().map(|&group| times[group as usize]).collect();
        let merits: Vec<f64> =
            rescore(&weights).into_iter().map(|score| metric.direction().merit(score)).collect();
        Draw {
            winner: first_max(&merits),
            is_left_out: times.iter().map(|&times| times == 0.0).collect(),
        }
    };
    // A group is left out of at least a quarter of the draws, so five times as many are enough.
    (0..5 * DRAWS).into_par_iter().map(draw).collect()
}
