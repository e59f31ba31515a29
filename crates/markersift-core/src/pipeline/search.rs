//! The costly part of a pipeline, which no size, rule or classifier changes: the rankings.

use super::{Task, tune};
use crate::data::Training;
use crate::select::Selection;
use crate::select::rf_rfe::{Path, RfRfe};
use crate::settings::{Pipeline, Size};
use crate::validate::folds::{Folds, Split, map_parts};
use crate::{Context, Result};

/// Rankings from a task's rows.
pub struct Search<'a> {
    pub task: &'a Task<'a>,
    /// From all rows. A method whose folds vote has none.
    pub whole: Option<Selection>,
    /// One for each inner fold, if any pipeline tunes.
    pub trials: Vec<Trial<'a>>,
}

/// A ranking that never saw one inner fold.
pub struct Trial<'a> {
    pub split: Split<'a>,
    /// Only RF-RFE scores sizes on the way.
    pub path: Path,
}

/// As many inner folds as asked for, but no more than the smallest class can fill, and at least three.
pub fn inner_fold_count(data: &Training, asked: usize) -> usize {
    data.groups_by_class().into_iter().filter(|&count| count > 0).min().unwrap_or(0).clamp(3, asked)
}

/// How many of the inner folds are held out, at most. With many samples, a few hold enough rows to tune on.
/// A vote needs more of them, since they also choose the features.
pub fn most_trials(pipeline: &Pipeline, n_samples: usize) -> usize {
    (if pipeline.method.votes() { 7500 } else { 2500 } / n_samples).max(1)
}

/// Pipelines with equal keys can share a search.
pub fn key(pipeline: &Pipeline, task: &Task) -> (Pipeline, usize) {
    let Pipeline {
        classifier,
        vote,
        size_per_class,
        size,
        rule,
        specificity,
        neighbours,
        cost,
        trees,
        ..
    } = Pipeline::default();
    let ranks_with = |option| pipeline.method.options().contains(&option);
    let cost = if ranks_with("cost") { pipeline.cost } else { cost };
    let trees = if ranks_with("trees") { pipeline.trees } else { trees };
    let shared = Pipeline {
        classifier,
        vote,
        size_per_class,
        size,
        rule,
        specificity,
        neighbours,
        cost,
        trees,
        ..pipeline.clone()
    };
    // With several rounds, IEFS's schedule depends on where it ends.
    (shared, if pipeline.rounds > 1 { depth(pipeline, task) } else { 0 })
}

/// How many places of a ranking the pipeline may use.
fn depth(pipeline: &Pipeline, task: &Task) -> usize {
    match pipeline.sizing() {
        Size::Total(size) | Size::PerClass(size) => size.min(task.n_candidates),
        Size::Own => 1,
        Size::Tuned(_) => tune::sizes(task).pop().unwrap_or(1),
    }
}

impl<'a> Search<'a> {
    /// Ranks for `pipelines`, which have the same [`key`]. Also returns the share of the progress that is left.
    pub fn new<'p>(
        pipelines: impl Iterator<Item = &'p Pipeline>,
        task: &'a Task<'a>,
        context: &Context,
    ) -> Result<(Self, Context)> {
        let pipelines: Vec<&Pipeline> = pipelines.collect();
        let (pipeline, data) = (pipelines[0], &task.data);
        let depth = pipelines.iter().map(|pipeline| depth(pipeline, task)).max().unwrap_or(1);
        let folds = Folds::stratified(
            data,
            inner_fold_count(data, pipeline.inner_folds),
            context.seed.named("inner"),
        );
        let n_trials = match pipelines.iter().any(|pipeline| pipeline.tunes()) {
            false => 0,
            true => folds.count.min(most_trials(pipeline, task.n_samples)),
        };
        let n_rankings = n_trials + usize::from(!pipeline.method.votes());
        let context = context.one_of(n_rankings + 1);
        let selector = pipeline.selector();
        let rank = |rows: &Training, context: &Context| {
            selector.select(&task.candidates(rows), depth, context)
        };
        // The part after the trials is the ranking from all rows.
        let mut parts = map_parts(data, n_rankings, |fold| {
            let (split, context) = match fold < n_trials {
                true => (folds.split(data, fold), context.named("trial").child(fold)),
                false => (
                    Split { fit: data.clone(), held: data.with_rows(&[]) },
                    context.named("select"),
                ),
            };
            let path = match pipeline.method.votes() {
                true => chen_path(pipeline, task, &folds, fold, &context)?,
                false => Path {
                    selection: rank(&split.fit, &context)?,
                    sizes: Vec::new(),
                    scores: Vec::new(),
                },
            };
            context.finish();
            Ok(Trial { split, path })
        })?;
        let whole = parts.split_off(n_trials).pop().map(|whole| whole.path.selection);
        Ok((Self { task, whole, trials: parts }, context))
    }
}

/// Chen's split of one fold: it is kept for testing, the next scores every size, and the rest fit the forests.
/// When candidates are tuned, the fold after that does the tuning.
fn chen_path(
    pipeline: &Pipeline,
    task: &Task,
    folds: &Folds,
    fold: usize,
    context: &Context,
) -> Result<Path> {
    let data = task.candidates(&task.data);
    let split = |apart: usize| {
        let taken: Vec<usize> = (fold..=fold + apart).map(|fold| fold % folds.count).collect();
        Split::new(&data, &folds.outside(&taken), &folds.inside(taken[apart]))
    };
    let tuning = (pipeline.tune_candidates && folds.count > 3).then(|| split(2));
    RfRfe { forest: pipeline.forest(), step: pipeline.drop }.path(
        &split(1),
        tuning.as_ref(),
        context,
    )
}
