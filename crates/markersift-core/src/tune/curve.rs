//! The tuning score against the panel's size, and the size that a rule picks from it.

use super::search::Search;
use super::{Pipeline, Rule};
use crate::data::mean;
use crate::resample::{Split, map_parts};
use crate::schema::{Metric, Point, RuleChoice, Tuning};
use crate::select::{Size, SizeScores};
use crate::target::Training;
use crate::{Context, Result};

const SIZES: [usize; 19] = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200];

/// The sizes to try: up to 50, or four a class if that is more.
pub fn sizes(data: &Training) -> Vec<usize> {
    let limit = (4 * data.y.strata().count).max(50);
    let mut sizes: Vec<usize> = SIZES
        .iter()
        .take_while(|&&size| size <= limit)
        .map(|&size| size.min(data.n_candidates()))
        .collect();
    sizes.dedup();
    sizes
}

/// The size that `rule` picks from the inner folds' mean curve.
pub fn pick_size(
    pipeline: &Pipeline,
    rule: Rule,
    search: &Search,
    context: &Context,
) -> Result<(usize, Tuning)> {
    let curve = average(&score_sizes(pipeline, search, &search.splits, context)?, search);
    let tuning = record(curve, rule, Metric::headline(&search.data.y));
    Ok((tuning.rules[0].size, tuning))
}

/// For each inner fold, the score of its own panel of each size on its one of `splits`.
pub fn score_sizes(
    pipeline: &Pipeline,
    search: &Search,
    splits: &[Split],
    context: &Context,
) -> Result<Vec<SizeScores>> {
    let (data, sizes) = (&search.data, sizes(&search.data));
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

/// Averages `folds`, which have the same sizes. A single fold's error is that of its rows.
pub fn average(folds: &[SizeScores], search: &Search) -> Vec<Point> {
    let point = |(place, &size): (usize, &usize)| {
        let scores = || folds.iter().map(|fold| fold.scores[place]);
        let centre = mean(scores());
        let variance = match folds.len() {
            1 => Metric::headline(&search.data.y)
                .sampling_variance(centre, search.splits[0].test.n_rows()),
            count => mean(scores().map(|score| (score - centre).powi(2))) / (count - 1) as f64,
        };
        Point { size, mean: centre, standard_error: variance.sqrt() }
    };
    folds[0].sizes.iter().enumerate().map(point).collect()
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
