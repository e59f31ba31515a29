//! RF-RFE (Chen et al. 2018): recursive elimination by a forest's out-of-bag permutation importance.
//!
//! The forest is kept between small steps, and only the nodes that a drop touches grow again. Cost: about 10 forests
//! on all features with 20% steps, and about 20 one feature at a time.  `tune::vote` holds the paper's vote.

use super::anova::f_scores;
use super::eliminate::{Ranker, Step, eliminate};
use super::{Selection, Selector, SizeScores};
use crate::data::first_max;
use crate::learn::forest::{Forest, ForestData, KeptForest, Mtry};
use crate::resample::Split;
use crate::schema::Metric;
use crate::target::Training;
use crate::{Context, Result};

/// The candidate counts that tuning tries. The first wins a tie.
const TUNED: [Mtry; 3] = [Mtry::SQRT, Mtry(0.5), Mtry(2.0)];

/// One path of elimination.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RfRfe {
    /// The forest that ranks.
    pub forest: Forest,
    /// The schedule.
    pub step: Step,
    /// Whether rows that are set aside pick the number of candidates a node, for each size.
    pub tunes_mtry: bool,
}

impl RfRfe {
    /// Eliminates on the training rows of `split`, and scores every size on its test rows.
    fn run(
        &self,
        split: &Split,
        tuning: Option<&Split>,
        constant: impl Fn(usize) -> bool,
        context: &Context,
    ) -> Result<(Selection, SizeScores)> {
        let data = ForestData::new(self.forest, &split.train, context)?;
        let tuning = tuning
            .map(|split| Ok((ForestData::new(self.forest, &split.train, context)?, &split.test)));
        let tuning = tuning.transpose()?;
        let choices = &TUNED[..if tuning.is_some() { TUNED.len() } else { 1 }];
        let shrinking = |data, test| {
            choices.iter().map(move |&mtry| Shrinking { data, test, mtry, forest: None })
        };
        let mut ranker = Forests {
            tuners: tuning.iter().flat_map(|(data, test)| shrinking(data, *test)).collect(),
            rankers: shrinking(&data, &split.test).collect(),
            curve: Vec::new(),
        };
        let selection =
            eliminate(&mut ranker, &f_scores(&split.train), constant, self.step, context)?;
        let (sizes, scores) = ranker.curve.into_iter().rev().unzip();
        Ok((selection, SizeScores { sizes, scores }))
    }
}

impl Selector for RfRfe {
    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        let split = Split { train: data.clone(), test: data.with_rows(&[]), test_rows: Vec::new() };
        Ok(self.run(&split, None, |j| data.x.column(j).is_constant(), context)?.0)
    }

    /// Constants are not set aside, so all folds pass through the same sizes.
    fn select_and_score(
        &self,
        split: &Split,
        within: Option<&Split>,
        _depth: usize,
        context: &Context,
    ) -> Result<(Selection, Option<SizeScores>)> {
        let (selection, scores) =
            self.run(split, within.filter(|_| self.tunes_mtry), |_| false, context)?;
        Ok((selection, Some(scores)))
    }
}

/// A forest that follows the elimination.
struct Shrinking<'a> {
    data: &'a ForestData<'a>,
    test: &'a Training<'a>,
    mtry: Mtry,
    forest: Option<KeptForest<'a>>,
}

impl Shrinking<'_> {
    /// Brings the forest to the features `alive`, and returns its score on the held rows.
    fn follow(&mut self, alive: &[usize], dropped: &[usize], context: &Context) -> Result<f64> {
        let forest =
            match self.forest.take().filter(|forest| forest.is_worth_keeping(dropped.len())) {
                Some(mut forest) => {
                    forest.remove(dropped);
                    forest
                }
                None => KeptForest::new(
                    self.data,
                    alive,
                    self.mtry,
                    &self.test.x,
                    &context.child(alive.len()),
                )?,
            };
        Ok(Metric::of_fold(self.data.y(), &self.test.y, self.forest.insert(forest).probe_scores()))
    }
}

/// A forest for each candidate count, and when there are several, as many that choose among them.
struct Forests<'a> {
    tuners: Vec<Shrinking<'a>>,
    rankers: Vec<Shrinking<'a>>,
    curve: Vec<(usize, f64)>,
}

impl Ranker for Forests<'_> {
    fn importances(
        &mut self,
        alive: &[usize],
        dropped: &[usize],
        context: &Context,
    ) -> Result<Vec<f64>> {
        let follow = |forests: &mut [Shrinking]| -> Result<Vec<f64>> {
            forests.iter_mut().map(|forest| forest.follow(alive, dropped, context)).collect()
        };
        let chosen = first_max(&follow(&mut self.tuners)?);
        self.curve.push((alive.len(), follow(&mut self.rankers)?[chosen]));
        let forest = self.rankers[chosen].forest.as_ref().expect("it has just followed");
        // Gini importance only settles ties, which are the norm on wide tables.
        Ok(alive
            .iter()
            .map(|&j| forest.importance(j))
            .map(|[permutation, gini]| permutation + 1e-9 * gini)
            .collect())
    }
}
