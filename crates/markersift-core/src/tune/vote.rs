//! Chen's vote across folds (Chen et al. 2018, section 3.5), for any selector.
//!
//! Each fold's rule picks a subset from its own ranking. G(u) holds the features in more than u subsets, and the panel
//! is the G(u) of best cross-validated score, the smallest on a tie. Those rows took part in the vote, so that score is
//! far too high: on pure noise, the balanced accuracy is about 70%.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::search::Search;
use super::{Choice, Detail, Pipeline, Rule, curve};
use crate::data::first_max;
use crate::learn::cross_validate;
use crate::metrics::classes::sensitivities;
use crate::schema::{FoldChoice, Metric, VoteRow};
use crate::select::{Selection, Size, SizeScores};
use crate::target::Target;
use crate::{Context, Result};

/// Lets the inner folds of `search` vote. With an `exact` size, no threshold is sought.
pub fn hold(
    pipeline: &Pipeline,
    rule: Rule,
    exact: Option<usize>,
    search: &Search,
    detail: Detail,
    context: &Context,
) -> Result<Choice<'static>> {
    let (metric, curves) =
        (Metric::headline(&search.data.y), fold_curves(pipeline, search, context)?);
    let mut tuning = curve::record(curve::average(&curves, search), rule, metric);
    let subset_size = |own: &SizeScores| match rule {
        // The standard error is that across folds.
        Rule::OneSe => tuning.rules[0].size,
        _ => rule.pick(&curve::average(std::slice::from_ref(own), search), metric.direction()),
    };
    let subsets: Vec<Vec<usize>> = search
        .inner
        .iter()
        .zip(&curves)
        .map(|(fold, own)| fold.selection.panel(Size::Total(subset_size(own))))
        .collect();
    let depth = curves[0].sizes.last().copied().unwrap_or(0).max(pipeline.depth(&search.data));
    let selection = count_votes(&subsets, depth, search);

    if exact.is_none() {
        tuning.thresholds = thresholds(pipeline, &selection, search, detail, context)?;
    }
    let size = exact.unwrap_or_else(|| choose(&mut tuning.thresholds, metric));
    if detail == Detail::Everything {
        tuning.features_by_votes =
            (0..subsets.len()).map(|u| above(&selection, u) - above(&selection, u + 1)).collect();
        let tested =
            cross_validate(&search.splits, |fold| pipeline.learner_on(&subsets[fold]), context)?;
        let scores = subsets.iter().zip(tested.fold_scores(&search.data.y));
        tuning.folds = scores
            .map(|(subset, test_score)| FoldChoice { size: subset.len(), test_score })
            .collect();
    }
    Ok(Choice { selection: Cow::Owned(selection), size: Size::Total(size), tuning: Some(tuning) })
}

/// Each fold's score against size, on the fold after it: the selector's own, or else the classifier's.
fn fold_curves(pipeline: &Pipeline, search: &Search, context: &Context) -> Result<Vec<SizeScores>> {
    if let Some(own) = search.inner.iter().map(|fold| fold.size_scores.clone()).collect() {
        return Ok(own);
    }
    let splits: Vec<_> =
        (0..search.inner.len()).filter_map(|fold| search.split_after(fold, 1)).collect();
    curve::score_sizes(pipeline, search, &splits, context)
}

/// Ranks by votes, which are the scores, and then by the geometric mean of a feature's places down to `depth`.
fn count_votes(subsets: &[Vec<usize>], depth: usize, search: &Search) -> Selection {
    let mut votes = vec![0.0; search.data.n_candidates()];
    let mut standing = votes.clone();
    subsets.iter().flatten().for_each(|&feature| votes[feature] += 1.0);
    for (place, &feature) in
        search.inner.iter().flat_map(|fold| fold.selection.ranking.iter().enumerate())
    {
        standing[feature] -= libm::log1p(place.min(depth) as f64);
    }
    Selection::by_scores(votes, &standing)
}

/// The number of features with more than `threshold` votes.
fn above(selection: &Selection, threshold: usize) -> usize {
    selection.ranking.partition_point(|&feature| selection.scores[feature] > threshold as f64)
}

/// Cross-validates the features above each threshold, strictest first.
fn thresholds(
    pipeline: &Pipeline,
    selection: &Selection,
    search: &Search,
    detail: Detail,
    context: &Context,
) -> Result<Vec<VoteRow>> {
    let (y, mut rows) = (&search.data.y, Vec::<VoteRow>::new());
    let voted = (0..search.inner.len())
        .rev()
        .map(|u| (Some(u), above(selection, u)))
        .filter(|&(_, size)| size > 0);
    let no_selection = (detail == Detail::Everything).then_some((None, search.data.n_candidates()));
    for (more_than, size) in voted.chain(no_selection) {
        if let Some(same) = rows.last().filter(|row| row.size == size) {
            rows.push(VoteRow { more_than, ..same.clone() });
            continue;
        }
        let tested = cross_validate(
            &search.splits,
            |_| pipeline.learner_on(&selection.ranking[..size]),
            context,
        )?;
        rows.push(VoteRow {
            more_than,
            size,
            scores: [(Metric::headline(y), tested.score(y))].into(),
            sensitivities: match y.take(&tested.rows) {
                Target::Classes(y) => sensitivities(&y, &tested.scores),
                _ => Vec::new(),
            },
            chosen: false,
        });
    }
    Ok(rows)
}

/// Marks the best threshold, and returns its size.
fn choose(rows: &mut [VoteRow], metric: Metric) -> usize {
    // Equal scores can differ in their last bits, having been summed in another order.
    let merit = |row: &VoteRow| (metric.direction().merit(row.score()) * 1e9).round();
    let standings: Vec<_> =
        rows.iter().map(|row| (row.more_than.is_some(), merit(row), Reverse(row.size))).collect();
    let best = &mut rows[first_max(&standings)];
    best.chosen = true;
    best.size
}
