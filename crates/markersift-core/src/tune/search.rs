//! The rankings that a pipeline needs: one without each inner fold, and one from all training rows.

use super::{Pipeline, SearchSpec};
use crate::learn::cross_validate;
use crate::metrics::OutOfFold;
use crate::resample::{Folds, Split, map_parts};
use crate::select::batches::across_batches;
use crate::select::tables::across_tables;
use crate::select::{Selection, Selector, Size, SizeScores, portable};
use crate::target::Training;
use crate::transform::adjust::adjusted;
use crate::{Context, Result};

/// Rankings from some training rows.
pub struct Search<'a> {
    /// The rows, with the pipeline's weights, and the outcomes that choose a panel.
    pub data: Training<'a>,
    /// From all of them. A vote has none.
    pub whole: Option<Selection>,
    /// The inner folds, of which the first are held out in turn.
    folds: Option<Folds>,
    /// For each fold that is held out: the rows.
    pub splits: Vec<Split<'a>>,
    /// For each of those: a ranking that never saw its test rows.
    pub inner: Vec<InnerRanking>,
}

impl SearchSpec {
    /// The selector's ranking of `data`, with all that the design asks of it.
    fn rank(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let depth = self
            .within
            .map_or(depth, |within| portable::depth_for(within, depth).min(data.n_candidates()));
        let select = |data: &Training, depth| {
            across_batches(data, |data| match self.selector.traits().takes_covariates {
                true => self.selector.select(data, depth, context),
                false => adjusted(data, |data| self.selector.select(data, depth, context)),
            })
        };
        let selection = across_tables(data, depth, select)?;
        Ok(match self.within {
            Some(within) => portable::arranged(selection, within, data, depth),
            None => selection,
        })
    }
}

/// The ranking of one inner fold.
pub struct InnerRanking {
    pub selection: Selection,
    /// For a vote, if the selector scores the sizes itself.
    pub size_scores: Option<SizeScores>,
}

/// Predictions of some training rows by models that saw neither them nor the rows to be scored, at each size that a
/// pipeline tries. They stand in for those of its own inner folds.
pub struct Lent(pub Vec<OutOfFold>);

/// Where a pipeline's tuning scores come from.
#[derive(Clone, Copy)]
pub struct Inner<'a> {
    pub search: &'a Search<'a>,
    pub lent: Option<&'a Lent>,
}

impl Inner<'_> {
    /// The inner folds' predictions with their own panels of `size`.
    pub fn held_out(self, pipeline: &Pipeline, size: Size, context: &Context) -> Result<OutOfFold> {
        let Some(Lent(by_size)) = self.lent else {
            return self.search.cross_validate(pipeline, size, &self.search.splits, context);
        };
        let place = pipeline.tried_sizes(&self.search.data).iter().position(|&tried| tried == size);
        Ok(by_size[place.unwrap_or(0).min(by_size.len() - 1)].clone())
    }
}

impl<'a> Search<'a> {
    /// Ranks to `depth`. Also returns the share of the progress that is left.
    pub fn new(
        spec: &SearchSpec,
        data: &Training<'a>,
        depth: usize,
        context: &Context,
    ) -> Result<(Self, Context)> {
        let data = Training { y: data.y.for_selection().weighted(spec.balance), ..data.clone() };
        let folds = spec
            .inner
            .map(|inner| Folds::stratified(&data, inner.count(&data), context.seed.named("inner")));
        let held_out = |(inner, folds): (super::InnerFolds, &Folds)| {
            map_parts(&data, folds.count.min(inner.most_held_out), |fold| {
                Ok(folds.split(&data, fold))
            })
        };
        let splits = spec.inner.zip(folds.as_ref()).map_or(Ok(Vec::new()), held_out)?;
        let mut search = Self { data, whole: None, folds, splits, inner: Vec::new() };

        let n_rankings = search.splits.len() + usize::from(!spec.for_vote);
        let context = context.one_of(n_rankings + 1);
        let mut rankings = map_parts(&search.data, n_rankings, |part| {
            search.rank(spec, part, depth, &context).inspect(|_| context.finish())
        })?;
        search.whole = rankings.split_off(search.splits.len()).pop().map(|whole| whole.selection);
        search.inner = rankings;
        Ok((search, context))
    }

    /// The ranking without the inner fold `part`, or after the last of those the one from all rows.
    fn rank(
        &self,
        spec: &SearchSpec,
        part: usize,
        depth: usize,
        context: &Context,
    ) -> Result<InnerRanking> {
        context.check()?;
        let select = |data: &Training, context| spec.rank(data, depth, &context);
        let Some(split) = self.splits.get(part) else {
            let selection = select(&self.data, context.named("select"))?;
            return Ok(InnerRanking { selection, size_scores: None });
        };
        let context = context.named("trial").child(part);
        let (selection, size_scores) = if spec.for_vote {
            let [scoring, within] = [1, 2].map(|apart| self.split_after(part, apart));
            let scoring = scoring.expect("there is a next fold");
            // A selector's own scores would ignore the covariates, the batches and the tables.
            match (self.data.n_covariates, &self.data.batches, &self.data.tables) {
                (0, None, None) => {
                    spec.selector.select_and_score(&scoring, within.as_ref(), depth, &context)?
                }
                _ => (select(&scoring.train, context)?, None),
            }
        } else {
            (select(&split.train, context)?, None)
        };
        // Nothing reads an inner ranking's scores, which would add up to much of a wide table's memory.
        Ok(InnerRanking { selection: Selection { scores: Vec::new(), ..selection }, size_scores })
    }

    /// Chen's splits: `fold` is kept for testing, the one `apart` after it is scored, and the folds after that are
    /// learned from. A second split needs more than three folds.
    pub fn split_after(&self, fold: usize, apart: usize) -> Option<Split<'a>> {
        let folds = self.folds.as_ref().filter(|folds| apart == 1 || folds.count > apart + 1)?;
        let taken: Vec<usize> = (fold..=fold + apart).map(|fold| fold % folds.count).collect();
        Some(Split::new(&self.data, &folds.outside(&taken), &folds.inside(taken[apart])))
    }

    /// Each inner fold's own panel of `size`, fitted to and tested on that fold's one of `splits`.
    pub fn cross_validate(
        &self,
        pipeline: &Pipeline,
        size: Size,
        splits: &[Split],
        context: &Context,
    ) -> Result<OutOfFold> {
        cross_validate(
            splits,
            |fold| pipeline.inner_learner(&self.inner[fold].selection, size),
            context,
        )
    }
}
