//! Chen's vote across folds (Chen et al. 2018, section 3.5).
//!
//! Each fold's rule picks a subset from its own path. G(u) holds the features in more than u subsets, and the panel is
//! the G(u) of highest cross-validated balanced accuracy, the smallest on a tie. Those rows took part in the vote, so
//! that score is far too high: on pure noise it is about 70%.

use std::cmp::Reverse;

use super::search::{Search, Trial};
use super::{FoldChoice, Record, Rule, Tuning, VoteRow, rule};
use crate::learn::{Scores, first_max};
use crate::select::Selection;
use crate::settings::{Pipeline, Size};
use crate::validate::folds::map_parts;
use crate::validate::metrics::{balanced_accuracy, mean, recalls};
use crate::{Context, Result};

/// The outcome of a vote.
pub struct Voted {
    /// Ranks by votes, and then by the geometric mean of a feature's places in the paths. A score is a count of votes.
    pub selection: Selection,
    /// The panel's size.
    pub size: usize,
    pub tuning: Tuning,
}

/// Lets the inner folds of `search` vote.
pub fn vote(
    pipeline: &Pipeline,
    search: &Search,
    record: Record,
    context: &Context,
) -> Result<Voted> {
    let Search { task, trials, .. } = search;
    let (rule, exact) = match pipeline.sizing() {
        Size::Total(size) => (Rule::Fixed(size), Some(size)),
        Size::Tuned(rule) => (rule, None),
        Size::Own | Size::PerClass(_) => unreachable!("RF-RFE has neither"),
    };
    let (sizes, n_held) = (&trials[0].path.sizes, trials[0].split.held.n_rows());
    let across = rule::curve(
        sizes,
        &trials.iter().map(|trial| &trial.path.scores[..]).collect::<Vec<_>>(),
        n_held,
    );
    let subsets: Vec<&[usize]> = (trials.iter())
        .map(|Trial { path, .. }| {
            // The standard error is that across folds.
            let size = if rule == Rule::OneSe {
                rule.pick(&across)
            } else {
                rule.pick(&rule::curve(sizes, &[&path.scores], n_held))
            };
            &path.selection.ranking[..size.min(task.n_candidates)]
        })
        .collect();

    let (mut votes, mut standing) = (vec![0.0; task.n_candidates], vec![0.0; task.n_candidates]);
    subsets.iter().copied().flatten().for_each(|&feature| votes[feature] += 1.0);
    for (place, &feature) in
        trials.iter().flat_map(|trial| trial.path.selection.ranking.iter().enumerate())
    {
        standing[feature] -= libm::log1p(place as f64);
    }
    let selection = Selection::by_scores(votes, &standing);
    let above = |threshold: usize| {
        selection.ranking.partition_point(|&j| selection.scores[j] > threshold as f64)
    };

    let test = |features: &[usize], Trial { split, .. }: &Trial| -> Result<Scores> {
        Ok(task.learn(&pipeline.learner(), features, &split.fit, context)?.scores(&split.held.x))
    };
    let mut tuning = Tuning::new(across, rule);
    if exact.is_none() {
        let thresholds =
            (0..trials.len()).rev().map(|u| (Some(u), above(u))).filter(|&(_, size)| size > 0);
        let no_selection = (record == Record::Everything).then_some((None, task.n_candidates));
        for (more_than, size) in thresholds.chain(no_selection) {
            let sensitivities = match tuning.thresholds.last().filter(|row| row.size == size) {
                Some(same) => same.sensitivities.clone(),
                None => pooled_recalls(search, |trial| test(&selection.ranking[..size], trial))?,
            };
            let balanced_accuracy = mean(sensitivities.iter().flatten().copied());
            tuning.thresholds.push(VoteRow {
                more_than,
                size,
                balanced_accuracy,
                sensitivities,
                chosen: false,
            });
        }
    }
    let size = exact.unwrap_or_else(|| {
        let standings: Vec<_> = (tuning.thresholds.iter())
            .map(|row| {
                (
                    row.more_than.is_some(),
                    (row.balanced_accuracy * 1e9).round() as u64,
                    Reverse(row.size),
                )
            })
            .collect();
        let best = &mut tuning.thresholds[first_max(&standings)];
        best.chosen = true;
        best.size
    });
    if record == Record::Everything {
        tuning.features_by_votes = (0..trials.len()).map(|u| above(u) - above(u + 1)).collect();
        tuning.folds = map_parts(&task.data, trials.len(), |fold| {
            let test_score =
                balanced_accuracy(&trials[fold].split.held.y, &test(subsets[fold], &trials[fold])?);
            Ok(FoldChoice { size: subsets[fold].len(), test_score })
        })?;
    }
    Ok(Voted { selection, size, tuning })
}

/// Each class's recall over the held rows of all trials.
fn pooled_recalls(
    search: &Search,
    score: impl Fn(&Trial) -> Result<Scores> + Sync,
) -> Result<Vec<Option<f64>>> {
    let Search { task, trials, .. } = search;
    let predicted =
        map_parts(&task.data, trials.len(), |fold| Ok(score(&trials[fold])?.predicted()))?;
    let truth: Vec<u8> =
        trials.iter().flat_map(|trial| trial.split.held.y.iter().copied()).collect();
    Ok(recalls(&truth, &predicted.concat(), task.data.n_classes))
}
