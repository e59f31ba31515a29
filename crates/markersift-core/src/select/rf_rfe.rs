//! RF-RFE (Chen et al. 2018): recursive elimination by a forest's out-of-bag permutation importance.
//!
//! The forest is kept between small steps, and only the nodes that a drop touches grow again. Cost: about 10 forests
//! on all features with 20% steps, and about 20 one feature at a time. `pipeline::vote` holds the paper's vote.

use super::anova::f_scores;
use super::eliminate::{Ranker, Step, eliminate};
use super::{Selection, Selector};
use crate::data::Training;
use crate::learn::first_max;
use crate::learn::forest::{Candidates, Forest, Ground, KeptForest};
use crate::validate::folds::Split;
use crate::validate::metrics::balanced_accuracy;
use crate::{Context, Result};

/// The candidate counts that tuning tries. The first wins a tie.
const TUNED: [Candidates; 3] = [Candidates::SQRT, Candidates(0.5), Candidates(2.0)];

/// One path of elimination.
#[derive(Clone, Copy, Debug)]
pub struct RfRfe {
    /// The forest that ranks.
    pub forest: Forest,
    /// The schedule.
    pub step: Step,
}

/// A ranking, with the forest's balanced accuracy on held-out rows at each size on the way.
#[derive(Clone, Debug)]
pub struct Path {
    /// The order of elimination, reversed.
    pub selection: Selection,
    /// The sizes, ascending.
    pub sizes: Vec<usize>,
    /// The score at each size.
    pub scores: Vec<f64>,
}

impl RfRfe {
    /// Eliminates on the fitting rows of `split`, and scores every size on its held rows. With `tuning`, a further
    /// split of the fitting rows picks the candidate count for each size.
    ///
    /// Constants are not set aside, so the paths of all folds pass through the same sizes.
    pub fn path(&self, split: &Split, tuning: Option<&Split>, context: &Context) -> Result<Path> {
        self.run(split, tuning, |_| false, context)
    }

    fn run(
        &self,
        split: &Split,
        tuning: Option<&Split>,
        constant: impl Fn(usize) -> bool,
        context: &Context,
    ) -> Result<Path> {
        let ground = Ground::new(self.forest, &split.fit, context)?;
        let tuning =
            tuning.map(|split| Ok((Ground::new(self.forest, &split.fit, context)?, &split.held)));
        let tuning = tuning.transpose()?;
        let choices = &TUNED[..if tuning.is_some() { TUNED.len() } else { 1 }];
        let shrinking = |ground, held| {
            choices.iter().map(move |&candidates| Shrinking {
                ground,
                held,
                candidates,
                forest: None,
            })
        };
        let mut ranker = Forests {
            tuners: tuning.iter().flat_map(|(ground, held)| shrinking(ground, *held)).collect(),
            rankers: shrinking(&ground, &split.held).collect(),
            curve: Vec::new(),
        };
        let selection =
            eliminate(&mut ranker, &f_scores(&split.fit), constant, self.step, context)?;
        let (sizes, scores) = ranker.curve.into_iter().rev().unzip();
        Ok(Path { selection, sizes, scores })
    }
}

impl Selector for RfRfe {
    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        let split = Split { fit: data.clone(), held: data.with_rows(&[]) };
        Ok(self.run(&split, None, |j| data.x.column(j).is_constant(), context)?.selection)
    }
}

/// A forest that follows the elimination.
struct Shrinking<'a> {
    ground: &'a Ground<'a>,
    held: &'a Training<'a>,
    candidates: Candidates,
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
                    self.ground,
                    alive,
                    self.candidates,
                    &self.held.x,
                    &context.child(alive.len()),
                )?,
            };
        Ok(balanced_accuracy(&self.held.y, &self.forest.insert(forest).probe_scores()))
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
