//! From training rows to a panel and its model: rank, settle the size on inner folds, learn.
//!
//! Pipelines with equal [`SearchSpec`]s share one search, and give what each would give alone.

mod curve;
mod pipeline;
mod rule;
mod search;
mod threshold;
mod vote;

use std::borrow::Cow;

use rayon::prelude::*;

pub use pipeline::{InnerFolds, Pipeline, SearchSpec, Sizing};
pub use rule::Rule;

use crate::learn::any::AnyModel;
use crate::learn::{Learner, PanelModel};
use crate::resample::map_parts;
use crate::schema::Tuning;
use crate::select::{Selection, Selector, Size};
use crate::target::Training;
use crate::{Context, Result};
use search::Search;

/// What a pipeline chose.
pub struct Choice<'a> {
    /// The ranking from all training rows.
    pub selection: Cow<'a, Selection>,
    /// How much of it is the panel.
    pub size: Size,
    /// How that was settled, if by tuning scores.
    pub tuning: Option<Tuning>,
}

impl Choice<'_> {
    /// The chosen features, best first.
    pub fn panel(&self) -> Vec<usize> {
        self.selection.panel(self.size)
    }
}

/// All that a pipeline learned.
pub struct Fit<'a> {
    /// The panel.
    pub choice: Choice<'a>,
    /// The model on it.
    pub model: PanelModel<AnyModel>,
    /// The positive class's score above which the wanted specificity holds.
    pub threshold: Option<f64>,
}

/// How much to record of the tuning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    /// What the choice needs.
    Choice,
    /// Also the scores that only explain it.
    Everything,
}

/// Fits every pipeline to `data`, and returns what `finish` makes of each.
pub fn fit_all<T: Send>(
    pipelines: &[Pipeline],
    data: &Training,
    detail: Detail,
    context: &Context,
    finish: impl Fn(Fit) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let families = families(pipelines, data);
    let context = &context.one_of(families.len());
    let done = map_parts(data, families.len(), |family| {
        let members = &families[family];
        let depth = members.iter().map(|&index| pipelines[index].depth(data)).max().unwrap_or(1);
        let (search, rest) = Search::new(&pipelines[members[0]].search, data, depth, context)?;
        let fit_member = |&index: &usize| {
            Ok((index, finish(fit(&pipelines[index], data, &search, detail, context)?)?))
        };
        let done: Result<Vec<(usize, T)>> = members.par_iter().map(fit_member).collect();
        rest.finish();
        done
    })?;
    let mut done: Vec<(usize, T)> = done.into_iter().flatten().collect();
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().map(|(_, finished)| finished).collect())
}

/// The choice that [`fit_all`] makes for `pipeline`, without the cost of its model.
pub fn choose(pipeline: &Pipeline, data: &Training, context: &Context) -> Result<Choice<'static>> {
    let (search, rest) = Search::new(&pipeline.search, data, pipeline.depth(data), context)?;
    let Choice { selection, size, tuning } = settle(pipeline, &search, Detail::Choice, context)?;
    rest.finish();
    Ok(Choice { selection: Cow::Owned(selection.into_owned()), size, tuning })
}

/// The sets of pipelines that can share a search.
fn families(pipelines: &[Pipeline], data: &Training) -> Vec<Vec<usize>> {
    let shares = |a: &Pipeline, b: &Pipeline| {
        a.search == b.search
            && (!a.search.selector.traits().depends_on_depth || a.depth(data) == b.depth(data))
    };
    let mut families: Vec<Vec<usize>> = Vec::new();
    for (index, pipeline) in pipelines.iter().enumerate() {
        match families.iter_mut().find(|members| shares(&pipelines[members[0]], pipeline)) {
            Some(members) => members.push(index),
            None => families.push(vec![index]),
        }
    }
    families
}

fn fit<'a>(
    pipeline: &Pipeline,
    data: &Training,
    search: &'a Search,
    detail: Detail,
    context: &Context,
) -> Result<Fit<'a>> {
    let choice = settle(pipeline, search, detail, context)?;
    let threshold = pipeline
        .specificity
        .map(|wanted| threshold::for_specificity(pipeline, choice.size, wanted, search, context));
    let model = pipeline
        .learner(&choice.selection, choice.size)
        .fit(&data.weighted(pipeline.search.balance), context)?;
    Ok(Fit { choice, model, threshold: threshold.transpose()? })
}

fn settle<'a>(
    pipeline: &Pipeline,
    search: &'a Search,
    detail: Detail,
    context: &Context,
) -> Result<Choice<'a>> {
    let whole = || Cow::Borrowed(search.whole.as_ref().expect("only a vote does without it"));
    match pipeline.sizing {
        Sizing::Given(size) => Ok(Choice { selection: whole(), size, tuning: None }),
        Sizing::Curve(rule) => {
            let (size, tuning) = curve::pick_size(pipeline, rule, search, context)?;
            Ok(Choice { selection: whole(), size: Size::Total(size), tuning: Some(tuning) })
        }
        Sizing::Vote(rule) => vote::hold(pipeline, rule, None, search, detail, context),
        Sizing::VoteFor(size) => {
            vote::hold(pipeline, Rule::Fixed(size), Some(size), search, detail, context)
        }
    }
}
