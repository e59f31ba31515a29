//! The tuning score against the panel's size, and the size that a rule picks from it.

use super::search::{Inner, Search};
use super::{Pipeline, Rule};
use crate::data::mean;
use crate::resample::{Split, map_parts};
use crate::schema::{Metric, Point, RuleChoice, Tuning};
use crate::select::{Size, SizeScores};
use crate::target::Training;
use crate::{Context, Result};

const SIZES: [usize; 19] = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200];

/// The sizes to try: up to 50, or four a class if that is more.
pub fn sizes(pipeline: &Pipeline, data: &Training) -> Vec<usize> {
    let limit = (4 * data.y.strata().count).max(50);
    let mut sizes: Vec<usize> = SIZES
        .iter()
        .take_while(|&&size| size <= limit)
        .map(|&size| pipeline.search.within.map_or(size, |within| within.size_for(size)))
        .map(|size| size.min(data.n_candidates()))
        .collect();
    sizes.dedup();
    sizes
}

/// The size that `rule` picks from the inner folds' curve.
pub fn pick_size(
    pipeline: &Pipeline,
    rule: Rule,
    inner: Inner,
    context: &Context,
) -> Result<(usize, Tuning)> {
    let (data, sizes) = (&inner.search.data, sizes(pipeline, &inner.search.data));
    let point = |place: usize| {
        let held_out = inner.held_out(pipeline, Size::Total(sizes[place]), context)?;
        let point = spread(
            sizes[place],
            &held_out.fold_scores(&data.y),
            Metric::headline(&data.y),
            held_out.rows.len(),
        );
        // A fold may lack a small class, so the folds' mean would slight it.
        Ok(Point { mean: held_out.score(&data.y), ..point })
    };
    let tuning = record(map_parts(data, sizes.len(), point)?, rule, Metric::headline(&data.y));
    Ok((tuning.rules[0].size, tuning))
}

/// For each inner fold, the score of its own panel of each size on its one of `splits`.
pub fn score_sizes(
    pipeline: &Pipeline,
    search: &Search,
    splits: &[Split],
    context: &Context,
) -> Result<Vec<SizeScores>> {
    let (data, sizes) = (&search.data, sizes(pipeline, &search.data));
    let by_size = map_parts(data, sizes.len(), |place| {
        let predictions =
            search.cross_validate(pipeline, Size::Total(sizes[place]), splits, context)?;
        Ok(predictions.fold_scores(&data.y))
    })?;
    let of_fold = |fold: usize| SizeScores {
        sizes: sizes.clone(),
        scores: by_size.iter().map(|scores| scores[fold]).collect(),
    };
    Ok((0..splits.len()).map(of_fold).collect())
}

/// Averages `folds`, which have the same sizes.
pub fn average(folds: &[SizeScores], search: &Search) -> Vec<Point> {
    let point = |(place, &size): (usize, &usize)| {
        let scores: Vec<f64> = folds.iter().map(|fold| fold.scores[place]).collect();
        spread(size, &scores, Metric::headline(&search.data.y), search.splits[0].test.n_rows())
    };
    folds[0].sizes.iter().enumerate().map(point).collect()
}

/// The mean of some folds' `scores`, and its error. That of a single fold is the error of its `n_rows`.
fn spread(size: usize, scores: &[f64], metric: Metric, n_rows: usize) -> Point {
    let centre = mean(scores.iter().copied());
    let variance = match scores.len() {
        0 | 1 => metric.sampling_variance(centre, n_rows.max(1)),
        count => mean(scores.iter().map(|score| (score - centre).powi(2))) / (count - 1) as f64,
    };
    Point { size, mean: centre, standard_error: variance.sqrt() }
}

/// The record of `curve`, with the pick of the rule that is `used` and then those of the usual ones.
pub fn record(curve: Vec<Point>, used: Rule, metric: Metric) -> Tuning {
    let others =
        [Rule::Best, Rule::Within(90.0), Rule::OneSe].into_iter().filter(|&rule| rule != used);
    let choice = |rule: Rule| RuleChoice {
        rule: rule.to_string(),
        size: rule.pick(&curve, metric.direction()),
    };
    let rules = [used].into_iter().chain(others).map(choice).collect();
    Tuning { curve, rules, ..Tuning::default() }
}
