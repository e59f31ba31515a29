//! The settings of one pipeline: how features are ranked, how many are taken, and what is fitted to them.

use super::{Rule, curve};
use crate::learn::OnPanel;
use crate::learn::any::AnyLearner;
use crate::learn::one_vs_rest::{ClassVote, OneVsRest};
use crate::select::{AnySelector, Selection, Size};
use crate::target::{Balance, Target, Training};

/// How a panel and its model are learned from training rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    /// The rankings.
    pub search: SearchSpec,
    /// What settles the panel's size.
    pub sizing: Sizing,
    /// The model on the panel.
    pub learner: AnyLearner,
    /// If each class gets a model on its own features: how those decide together.
    pub class_vote: Option<ClassVote>,
    /// The specificity to find a threshold for.
    pub specificity: Option<f64>,
}

/// The costly part of a pipeline, which no size, rule or learner changes.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchSpec {
    /// Ranks the features.
    pub selector: AnySelector,
    /// Weighs the rows, for the selector and the learner.
    pub balance: Balance,
    /// The folds within the training rows, if anything is tuned.
    pub inner: Option<InnerFolds>,
    /// Whether those folds' rankings are for a vote, and stand in for one from all rows.
    pub for_vote: bool,
}

/// The folds that tune.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InnerFolds {
    /// How many the rows are dealt into, at most.
    pub asked: usize,
    /// How many of them are held out, at most.
    pub most_held_out: usize,
}

impl InnerFolds {
    /// As many as asked for, and at least three, if each gets one of every class, or else three numbers or events.
    pub fn count(self, data: &Training) -> usize {
        let filled = match data.y {
            Target::Classes(_) => {
                data.groups_by_stratum().into_iter().filter(|&count| count > 0).min().unwrap_or(0)
            }
            _ => data.n_telling_groups() / 3,
        };
        filled.clamp(3, self.asked)
    }
}

/// What settles the panel's size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sizing {
    /// The user, or the method itself.
    Given(Size),
    /// A rule, on the inner folds' mean curve.
    Curve(Rule),
    /// A rule in each inner fold, and then the best threshold on their votes.
    Vote(Rule),
    /// Each inner fold votes for so many features, and so many with the most votes are the panel.
    VoteFor(usize),
}

impl Pipeline {
    /// Holds out fewer inner folds in a study of many independent groups, where a few hold enough to tune on. A vote needs more of
    /// them, since they also choose the features. The whole study decides, so every fold does what the final fit does.
    pub fn limit_effort(&mut self, n_groups: usize) {
        let budget = if self.search.for_vote { 7500 } else { 2500 };
        if let Some(inner) = &mut self.search.inner {
            inner.most_held_out = (budget / n_groups).clamp(1, inner.asked);
        }
    }

    /// The number of features that the user has asked for, in all or for each class.
    pub fn given_size(&self) -> Option<usize> {
        match self.sizing {
            Sizing::Given(Size::Total(size) | Size::PerClass(size)) | Sizing::VoteFor(size) => {
                Some(size)
            }
            _ => None,
        }
    }

    /// How many places of a ranking it may use.
    pub(super) fn depth(&self, data: &Training) -> usize {
        let tried = || curve::sizes(data).pop().unwrap_or(1);
        let depth = match self.sizing {
            Sizing::Given(Size::Own) => 1,
            Sizing::Given(Size::Total(size) | Size::PerClass(size)) => size,
            Sizing::VoteFor(size) | Sizing::Vote(Rule::Fixed(size)) => size.max(tried()),
            Sizing::Curve(_) | Sizing::Vote(_) => tried(),
        };
        depth.min(data.n_candidates())
    }

    /// The learner on `panel`.
    pub(super) fn learner_on(&self, panel: &[usize]) -> OnPanel<AnyLearner> {
        OnPanel { panel: panel.to_vec(), learner: self.learner.clone() }
    }

    /// The learner on the panel of `size`, for the rows that `selection` was made from.
    pub(super) fn learner(&self, selection: &Selection, size: Size) -> OnPanel<AnyLearner> {
        let OnPanel { panel, learner } = self.learner_on(&selection.panel(size));
        let Some(vote) = self.class_vote else { return OnPanel { panel, learner } };
        let ensemble = OneVsRest { learner, vote, problems: selection.class_problems(size) };
        OnPanel { panel, learner: AnyLearner::OneVsRest(Box::new(ensemble)) }
    }
}
