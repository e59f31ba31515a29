//! From training rows to a panel and its model: prepare, select, choose a size, learn.
//!
//! Pipelines that differ only in size, rule or classifier share one search, and give what each would give alone.

mod panel;
mod rule;
mod search;
mod tune;
mod vote;

use std::borrow::Cow;

use rayon::prelude::*;

pub use panel::Panel;
pub use rule::{Point, Rule};
pub use search::{inner_fold_count, most_trials};
pub use tune::{FoldChoice, RuleChoice, Tuning, VoteRow};

use crate::data::{Training, View};
use crate::learn::classifier::AnyModel;
use crate::learn::{Learner, Model, Scores};
use crate::select::Selection;
use crate::settings::{Pipeline, Size};
use crate::validate::folds::map_parts;
use crate::{Context, Result};
use search::Search;

/// Training rows whose first columns are candidates for the panel. The rest are covariates.
#[derive(Clone, Debug)]
pub struct Task<'a> {
    /// The rows, imputed.
    pub data: Training<'a>,
    /// The number of candidates.
    pub n_candidates: usize,
    /// With two classes, the positive one.
    pub positive: Option<u8>,
    /// The samples in the whole study. They set the effort, so that every fold does what the final fit does.
    pub n_samples: usize,
}

impl Task<'_> {
    /// `features`, then the covariates.
    pub fn columns(&self, features: &[usize]) -> Vec<usize> {
        features.iter().copied().chain(self.n_candidates..self.data.n_features()).collect()
    }

    /// `rows`, which have this task's columns, without the covariates.
    fn candidates<'b>(&self, rows: &Training<'b>) -> Training<'b> {
        rows.with_features(&(0..self.n_candidates).collect::<Vec<_>>())
    }

    /// Fits `learner` to `features` and the covariates of `rows`, which have this task's columns.
    pub fn learn<L: Learner>(
        &self,
        learner: &L,
        features: &[usize],
        rows: &Training,
        context: &Context,
    ) -> Result<OnColumns<L::Model>> {
        let columns = self.columns(features);
        let model = learner.fit(&rows.with_features(&columns), &context.named("learn"))?;
        Ok(OnColumns { columns, model })
    }
}

/// A model of some of a task's columns.
#[derive(Clone, Debug)]
pub struct OnColumns<M = AnyModel> {
    /// The panel, then the covariates.
    pub columns: Vec<usize>,
    /// The model of those.
    pub model: M,
}

impl<M: Model> OnColumns<M> {
    /// Scores rows that have all of the task's columns.
    pub fn scores(&self, x: &View) -> Scores {
        self.model.scores(&x.with_columns(&self.columns))
    }
}

/// All that a pipeline learned.
pub struct Fitted<'a> {
    /// The chosen features.
    pub panel: Panel,
    /// The ranking that they lead.
    pub selection: &'a Selection,
    /// The classifier.
    pub model: OnColumns,
    /// How the size was chosen, if by tuning scores.
    pub tuning: Option<Tuning>,
    /// The positive class's score above which the wanted specificity holds.
    pub threshold: Option<f64>,
}

/// How much to record of the tuning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Record {
    /// What the choice needs.
    Choice,
    /// Also the scores that only explain it.
    Everything,
}

/// Fits every pipeline to `task`, and returns what `finish` makes of each.
pub fn fit_all<T: Send>(
    pipelines: &[Pipeline],
    task: &Task,
    record: Record,
    context: &Context,
    finish: impl Fn(Fitted) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut families: Vec<(_, Vec<usize>)> = Vec::new();
    for (index, pipeline) in pipelines.iter().enumerate() {
        let key = search::key(pipeline, task);
        match families.iter_mut().find(|(other, _)| *other == key) {
            Some((_, members)) => members.push(index),
            None => families.push((key, vec![index])),
        }
    }
    let context = &context.one_of(families.len());
    let done = map_parts(&task.data, families.len(), |family| {
        let members = &families[family].1;
        let (search, rest) =
            Search::new(members.iter().map(|&index| &pipelines[index]), task, context)?;
        let fit_member = |&index: &usize| {
            Ok((index, fit(&pipelines[index], &search, record, context, &finish)?))
        };
        let done: Result<Vec<(usize, T)>> = members.par_iter().map(fit_member).collect();
        rest.finish();
        done
    })?;
    let mut done: Vec<(usize, T)> = done.into_iter().flatten().collect();
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().map(|(_, finished)| finished).collect())
}

fn fit<T>(
    pipeline: &Pipeline,
    search: &Search,
    record: Record,
    context: &Context,
    finish: impl Fn(Fitted) -> Result<T>,
) -> Result<T> {
    let (selection, size, tuning) = settle(pipeline, search, record, context)?;
    let selection = &*selection;
    let threshold =
        pipeline.specificity.map(|wanted| tune::threshold(pipeline, size, wanted, search, context));
    let panel = Panel::new(selection, size);
    let model = panel.learn(pipeline, selection, search.task, &search.task.data, context)?;
    finish(Fitted { panel, selection, model, tuning, threshold: threshold.transpose()? })
}

/// The panel and the ranking that [`fit_all`] gives for `pipeline`, without the cost of its model.
pub fn choose(pipeline: &Pipeline, task: &Task, context: &Context) -> Result<(Panel, Selection)> {
    let (search, rest) = Search::new([pipeline].into_iter(), task, context)?;
    let (selection, size, _) = settle(pipeline, &search, Record::Choice, context)?;
    rest.finish();
    Ok((Panel::new(&selection, size), selection.into_owned()))
}

/// The ranking, the panel's size, and the tuning behind that size.
fn settle<'a>(
    pipeline: &Pipeline,
    search: &'a Search,
    record: Record,
    context: &Context,
) -> Result<(Cow<'a, Selection>, Size, Option<Tuning>)> {
    Ok(match (&search.whole, pipeline.sizing()) {
        (None, _) => {
            let voted = vote::vote(pipeline, search, record, context)?;
            (Cow::Owned(voted.selection), Size::Total(voted.size), Some(voted.tuning))
        }
        (Some(selection), Size::Tuned(rule)) => {
            let (size, tuning) = tune::size(pipeline, rule, search, context)?;
            (Cow::Borrowed(selection), Size::Total(size), Some(tuning))
        }
        (Some(selection), size) => (Cow::Borrowed(selection), size, None),
    })
}
