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
pub use search::Lent;

use crate::data::Scores;
use crate::learn::any::AnyModel;
use crate::learn::calibration::Calibration;
use crate::learn::{Learner, PanelModel, fit_predict};
use crate::resample::{Split, map_parts};
use crate::schema::Tuning;
use crate::select::{Selection, Selector, Size};
use crate::target::Training;
use crate::{Context, Result};
use search::{Inner, Search};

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
    /// What turns its scores into risks.
    pub calibration: Option<Calibration>,
}

/// How much to record of the tuning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    /// What the choice needs.
    Choice,
    /// Also the scores that only explain it.
    Everything,
}

/// Fits every pipeline to `data`, and returns what `finish` makes of each. Some may have been `lent` their inner folds.
pub fn fit_all<T: Send>(
    pipelines: &[Pipeline],
    data: &Training,
    lent: &[Option<Lent>],
    detail: Detail,
    context: &Context,
    finish: impl Fn(Fit) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let lent = |index: usize| lent.get(index).and_then(Option::as_ref);
    let spec = |index: usize| {
        lent(index)
            .map_or_else(|| pipelines[index].search.clone(), |_| pipelines[index].search.untuned())
    };
    search_all(&pipelines.iter().collect::<Vec<_>>(), spec, data, context, |index, search| {
        finish(fit(&pipelines[index], data, Inner { search, lent: lent(index) }, detail, context)?)
    })
}

/// Ranks `data` for every pipeline without any tuning. `finish` also gets the rows as the pipeline weighs them.
pub fn rank_all<T: Send>(
    pipelines: &[&Pipeline],
    data: &Training,
    context: &Context,
    finish: impl Fn(&Pipeline, &Selection, &Training) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    search_all(
        pipelines,
        |index| pipelines[index].search.untuned(),
        data,
        context,
        |index, search| {
            finish(
                pipelines[index],
                search.whole.as_ref().expect("only a vote does without it"),
                &search.data,
            )
        },
    )
}

/// For each pipeline that borrows its inner folds, the scores of the test rows of `split` at each size that it tries.
pub fn try_sizes(
    pipelines: &[Pipeline],
    split: &Split,
    context: &Context,
) -> Result<Vec<Vec<Scores>>> {
    let borrows =
        |pipeline: &Pipeline| pipeline.search.inner.is_some_and(|inner| inner.borrowed.is_some());
    let borrowers: Vec<&Pipeline> = pipelines.iter().filter(|pipeline| borrows(pipeline)).collect();
    let mut scores = rank_all(&borrowers, &split.train, context, |pipeline, selection, train| {
        let (split, sizes) =
            (Split { train: train.clone(), ..split.clone() }, pipeline.tried_sizes(train));
        map_parts(train, sizes.len(), |place| {
            fit_predict(&pipeline.inner_learner(selection, sizes[place]), &split, context)
        })
    })?
    .into_iter();
    Ok(pipelines
        .iter()
        .map(|pipeline| borrows(pipeline).then(|| scores.next()).flatten().unwrap_or_default())
        .collect())
}

/// The choice that [`fit_all`] makes for `pipeline`, without the cost of its model.
pub fn choose(pipeline: &Pipeline, data: &Training, context: &Context) -> Result<Choice<'static>> {
    let (search, rest) = Search::new(&pipeline.search, data, pipeline.depth(data), context)?;
    let Choice { selection, size, tuning } =
        settle(pipeline, Inner { search: &search, lent: None }, Detail::Choice, context)?;
    rest.finish();
    Ok(Choice { selection: Cow::Owned(selection.into_owned()), size, tuning })
}

/// Makes the search that `spec` gives for each pipeline, once for all that share it, and hands it to `finish`.
fn search_all<T: Send>(
    pipelines: &[&Pipeline],
    spec: impl Fn(usize) -> SearchSpec,
    data: &Training,
    context: &Context,
    finish: impl Fn(usize, &Search) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut families: Vec<(SearchSpec, Vec<usize>)> = Vec::new();
    for (index, spec) in (0..pipelines.len()).map(|index| (index, spec(index))) {
        let is_as_deep = |other: usize| {
            !spec.selector.traits().depends_on_depth
                || pipelines[other].depth(data) == pipelines[index].depth(data)
        };
        match families.iter_mut().find(|(own, members)| *own == spec && is_as_deep(members[0])) {
            Some((_, members)) => members.push(index),
            None => families.push((spec, vec![index])),
        }
    }
    let context = &context.one_of(families.len());
    let done = map_parts(data, families.len(), |family| {
        let (spec, members) = &families[family];
        let depth = members.iter().map(|&index| pipelines[index].depth(data)).max().unwrap_or(1);
        let (search, rest) = Search::new(spec, data, depth, context)?;
        let done: Result<Vec<(usize, T)>> =
            members.par_iter().map(|&index| Ok((index, finish(index, &search)?))).collect();
        rest.finish();
        done
    })?;
    let mut done: Vec<(usize, T)> = done.into_iter().flatten().collect();
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().map(|(_, finished)| finished).collect())
}

fn fit<'a>(
    pipeline: &Pipeline,
    data: &Training,
    inner: Inner<'a>,
    detail: Detail,
    context: &Context,
) -> Result<Fit<'a>> {
    let choice = settle(pipeline, inner, detail, context)?;
    let needs_held_out = pipeline.specificity.is_some() || pipeline.calibrates;
    let held_out =
        needs_held_out.then(|| inner.held_out(pipeline, choice.size, context)).transpose()?;
    let threshold = pipeline
        .specificity
        .zip(held_out.as_ref())
        .map(|(wanted, own)| threshold::for_specificity(data.classes(), own, wanted));
    let model = pipeline
        .learner(&choice.selection, choice.size)
        .fit(&data.weighted(pipeline.search.balance), context)?;
    let calibration = held_out
        .filter(|_| pipeline.calibrates)
        .and_then(|own| Calibration::fit(&data.y, &own, model.model.lines().is_some()));
    Ok(Fit { choice, model, threshold, calibration })
}

fn settle<'a>(
    pipeline: &Pipeline,
    inner: Inner<'a>,
    detail: Detail,
    context: &Context,
) -> Result<Choice<'a>> {
    let search = inner.search;
    let whole = || Cow::Borrowed(search.whole.as_ref().expect("only a vote does without it"));
    match pipeline.sizing {
        Sizing::Given(size) => Ok(Choice { selection: whole(), size, tuning: None }),
        Sizing::Curve(rule) => {
            let (size, tuning) = curve::pick_size(pipeline, rule, inner, context)?;
            Ok(Choice { selection: whole(), size: Size::Total(size), tuning: Some(tuning) })
        }
        Sizing::Vote(rule) => vote::hold(pipeline, rule, None, search, detail, context),
        Sizing::VoteFor(size) => {
            vote::hold(pipeline, Rule::Fixed(size), Some(size), search, detail, context)
        }
    }
}
