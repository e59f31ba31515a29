//! Choices made on inner folds: the panel's size, and the threshold for a specificity.

use serde::{Deserialize, Serialize};

use super::search::{Search, Trial};
use super::{Panel, Point, Rule, Task, rule};
use crate::learn::Scores;
use crate::settings::{Pipeline, Size};
use crate::validate::folds::map_parts;
use crate::validate::metrics::balanced_accuracy;
use crate::{Context, Result};

const SIZES: [usize; 19] = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200];

/// The scores that helped to choose the panel. They are optimistic, and never the headline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// Balanced accuracy against size, averaged over the inner folds.
    pub curve: Vec<Point>,
    /// What each rule picks from that curve.
    pub rules: Vec<RuleChoice>,
    /// With a vote: what each inner fold chose.
    pub folds: Vec<FoldChoice>,
    /// With a vote: how many features got one vote, two votes, and so on.
    pub features_by_votes: Vec<usize>,
    /// With a vote and a rule: the panel at each threshold, strictest first, and then all features.
    pub thresholds: Vec<VoteRow>,
}

/// A rule, and the size that it picks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleChoice {
    /// The rule.
    pub rule: Rule,
    /// The size.
    pub size: usize,
}

/// One inner fold's subset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoldChoice {
    /// Its size.
    pub size: usize,
    /// Its balanced accuracy on the fold's test rows, which had no part in choosing it.
    pub test_score: f64,
}

/// The features with more votes than a threshold, cross-validated on the rows that voted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VoteRow {
    /// The threshold. None stands for no selection.
    pub more_than: Option<usize>,
    /// The number of features.
    pub size: usize,
    /// The mean of `sensitivities`.
    pub balanced_accuracy: f64,
    /// The share of each class that was recognised.
    pub sensitivities: Vec<Option<f64>>,
    /// Whether this is the panel.
    pub chosen: bool,
}

impl Tuning {
    /// The record of `curve`, with the usual rules and `used` marked on it.
    pub(super) fn new(curve: Vec<Point>, used: Rule) -> Self {
        let others =
            [Rule::Best, Rule::Within(90.0), Rule::OneSe].into_iter().filter(|&rule| rule != used);
        let rules = [used]
            .into_iter()
            .chain(others)
            .map(|rule| RuleChoice { rule, size: rule.pick(&curve) })
            .collect();
        Self { curve, rules, ..Self::default() }
    }
}

/// The sizes to try: up to 50, or four a class if that is more.
pub fn sizes(task: &Task) -> Vec<usize> {
    let limit = (4 * task.data.n_classes).max(50);
    let mut sizes: Vec<usize> = SIZES
        .iter()
        .take_while(|&&size| size <= limit)
        .map(|&size| size.min(task.n_candidates))
        .collect();
    sizes.dedup();
    sizes
}

/// Scores the trial's own panel of `size` on its held rows.
fn try_out(
    pipeline: &Pipeline,
    size: Size,
    trial: &Trial,
    task: &Task,
    context: &Context,
) -> Result<Scores> {
    let selection = &trial.path.selection;
    let model =
        Panel::new(selection, size).learn(pipeline, selection, task, &trial.split.fit, context)?;
    Ok(model.scores(&trial.split.held.x))
}

/// The size that `rule` picks from the inner folds' mean curve.
pub fn size(
    pipeline: &Pipeline,
    rule: Rule,
    search: &Search,
    context: &Context,
) -> Result<(usize, Tuning)> {
    let (Search { task, trials, .. }, sizes) = (search, sizes(search.task));
    let scores = map_parts(&task.data, trials.len() * sizes.len(), |part| {
        let (trial, size) = (&trials[part / sizes.len()], Size::Total(sizes[part % sizes.len()]));
        Ok(balanced_accuracy(&trial.split.held.y, &try_out(pipeline, size, trial, task, context)?))
    })?;
    let curve = rule::curve(
        &sizes,
        &scores.chunks(sizes.len()).collect::<Vec<_>>(),
        trials[0].split.held.n_rows(),
    );
    Ok((rule.pick(&curve), Tuning::new(curve, rule)))
}

/// The score of the positive class that the share `specificity` of new negative samples is expected not to exceed.
pub fn threshold(
    pipeline: &Pipeline,
    size: Size,
    specificity: f64,
    search: &Search,
    context: &Context,
) -> Result<f64> {
    let (positive, mut negatives) = (search.task.positive.unwrap_or(1), Vec::new());
    for trial in &search.trials {
        let scores = try_out(pipeline, size, trial, search.task, context)?;
        let rows =
            scores.rows().zip(trial.split.held.y.iter()).filter(|(_, class)| **class != positive);
        negatives.extend(rows.map(|(row, _)| row[positive as usize]));
    }
    negatives.sort_by(f64::total_cmp);
    // A new value falls below the k-th of n with probability k / (n + 1).
    let place = (specificity * (negatives.len() + 1) as f64 - 1e-9).ceil() as usize;
    Ok(negatives.get(place.min(negatives.len()).saturating_sub(1)).copied().unwrap_or(0.5))
}
