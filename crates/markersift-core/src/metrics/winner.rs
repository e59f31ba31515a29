//! The score of "try many settings and keep the best", by bootstrap bias correction (Tsamardinos et al. 2018).
//!
//! Each bootstrap sample of the groups picks its winner from the stored predictions, and that winner is scored on the
//! groups left out. No model is fitted again.

use rayon::prelude::*;

use super::{Evaluation, OutOfFold};
use crate::data::{RISK_SCORE, Scores, first_max};
use crate::random::Seed;
use crate::schema::Metric;
use crate::target::{Target, centre_and_spread};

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
    let on_one_scale = |repeats: &Vec<OutOfFold>| {
        repeats.iter().map(|repeat| comparable(evaluation.y, repeat)).collect()
    };
    let scores: Vec<Vec<Scores>> = settings.iter().map(on_one_scale).collect();
    let mut values = vec![Vec::new(); DRAWS];
    for (row, &group) in evaluation.groups.iter().enumerate() {
        let without = draws.iter().filter(|draw| draw.is_left_out[group as usize]).cycle();
        for (index, (values, draw)) in values.iter_mut().zip(without).enumerate() {
            values.extend(scores[draw.winner][index % repeats.len()].row(row));
        }
    }
    let like = |(repeat, values): (&OutOfFold, _)| OutOfFold {
        rows: repeat.rows.clone(),
        folds: repeat.folds.clone(),
        scores: Scores::new(repeat.scores.n_classes(), values),
    };
    repeats.iter().cycle().zip(values).map(like).collect()
}

/// Each setting's risk scores have a scale of their own, so they are standardised within each fold.
fn comparable(y: &Target, OutOfFold { folds, scores, .. }: &OutOfFold) -> Scores {
    let Target::Survival(_) = y else { return scores.clone() };
    let mut by_fold = vec![Vec::new(); folds.iter().max().map_or(0, |last| last + 1)];
    folds
        .iter()
        .zip(scores.column(RISK_SCORE))
        .for_each(|(&fold, score)| by_fold[fold].push(score));
    let scales: Vec<(f64, f64)> = by_fold.iter().map(|scores| centre_and_spread(scores)).collect();
    let mut values: Vec<f64> = scores.rows().flatten().copied().collect();
    for (row, &fold) in values.chunks_mut(scores.n_classes()).zip(folds) {
        row[RISK_SCORE] = (row[RISK_SCORE] - scales[fold].0) / scales[fold].1;
    }
    Scores::new(scores.n_classes(), values)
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
