//! The settings of one pipeline: how features are ranked, how many are taken, and what is fitted to them.

use super::{Rule, curve};
use crate::learn::OnPanel;
use crate::learn::any::AnyLearner;
use crate::learn::one_vs_rest::{ClassVote, OneVsRest};
use crate::select::{AnySelector, Selection, Size};
use crate::target::{Balance, Target, Training};
use crate::transform::within::WithinSample;

/// A fit's inner folds read about so many cells at most, though a table of any width gets four.
const TUNING_CELLS: usize = 200_000_000;
/// The trees of a blend in the many fits of the inner folds.
const TUNING_TREES: usize = 32;
/// So many outer folds can serve as each other's inner folds.
const LENDING: std::ops::RangeInclusive<usize> = 5..=20;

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
    /// Whether the inner folds also calibrate its scores.
    pub calibrates: bool,
}

/// The costly part of a pipeline, which no size, rule or learner changes.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchSpec {
    /// Ranks the features.
    pub selector: AnySelector,
    /// Weighs the rows, for the selector and the learner.
    pub balance: Balance,
    /// For a portable model, what each feature is compared with.
    pub within: Option<WithinSample>,
    /// The folds within the training rows, if anything is tuned.
    pub inner: Option<InnerFolds>,
    /// Whether those folds' rankings are for a vote, and stand in for one from all rows.
    pub for_vote: bool,
}

impl SearchSpec {
    /// The same search, for one ranking of all rows.
    pub(super) fn untuned(&self) -> Self {
        Self { inner: None, for_vote: false, ..self.clone() }
    }
}

/// The folds that tune.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InnerFolds {
    /// How many the rows are dealt into, at most.
    pub asked: usize,
    /// How many of them are held out, at most.
    pub most_held_out: usize,
    /// If an outer fold takes other outer folds in their place: how many.
    pub borrowed: Option<usize>,
}

impl InnerFolds {
    /// The number that is asked for by default.
    pub const USUAL: usize = 10;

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
    ///
    /// Where there are about as many outer folds as inner ones, they lend each other their rows. A ranking then serves two
    /// folds but has more rows, so slightly fewer are held out.
    pub fn limit_effort(&mut self, n_groups: usize, n_cells: usize, n_outer: usize) {
        let budget = if self.search.for_vote { 7500 } else { 2500 };
        if let Some(inner) = &mut self.search.inner {
            inner.most_held_out = (budget / n_groups)
                .min(if self.search.for_vote {
                    usize::MAX
                } else {
                    (TUNING_CELLS / n_cells).max(4)
                })
                .clamp(1, inner.asked);
            let borrows = !self.search.for_vote
                && inner.asked == InnerFolds::USUAL
                && LENDING.contains(&n_outer);
            inner.borrowed =
                borrows.then(|| (inner.most_held_out * (n_outer - 1) * 7).div_ceil(90));
        }
    }

    /// The same pipeline, which also gives risks. That takes inner folds. If it has none to tune on, the final fit gets the
    /// usual ones, and one of `n_outer` outer folds half as many.
    pub fn calibrating(&self, n_groups: usize, n_outer: Option<usize>) -> Self {
        let asked = InnerFolds::USUAL / n_outer.map_or(1, |_| 2);
        let most_held_out = (250 * asked / n_groups).clamp(1, asked);
        let borrowed = n_outer
            .filter(|count| LENDING.contains(count))
            .map(|count| (most_held_out * (count - 1) / 11).max(1));
        let inner = self.search.inner.or(Some(InnerFolds { asked, most_held_out, borrowed }));
        Self {
            calibrates: true,
            search: SearchSpec { inner, ..self.search.clone() },
            ..self.clone()
        }
    }

    /// About how many rankings one pass of so many outer folds makes.
    pub fn n_rankings(&self, n_outer: usize) -> usize {
        let inner = |inner: InnerFolds| inner.borrowed.unwrap_or(2 * inner.most_held_out);
        n_outer + n_outer * self.search.inner.map_or(0, inner) / 2
    }

    /// The size that needs no tuning, if there is one.
    pub fn untuned_size(&self) -> Option<Size> {
        match self.sizing {
            Sizing::Given(size) => Some(size),
            Sizing::VoteFor(size) => Some(Size::Total(size)),
            Sizing::Curve(_) | Sizing::Vote(_) => None,
        }
    }

    /// The sizes at which its inner folds are scored.
    pub(super) fn tried_sizes(&self, data: &Training) -> Vec<Size> {
        self.untuned_size().map_or_else(
            || curve::sizes(self, data).into_iter().map(Size::Total).collect(),
            |size| vec![size],
        )
    }

    /// The number of features that the user has asked for, in all or for each class.
    pub fn given_size(&self) -> Option<usize> {
        let (Size::Total(size) | Size::PerClass(size)) = self.untuned_size()? else { return None };
        Some(size)
    }

    /// How many places of a ranking it may use.
    pub fn depth(&self, data: &Training) -> usize {
        let tried = || curve::sizes(self, data).pop().unwrap_or(1);
        let depth = match self.sizing {
            Sizing::Given(Size::Own) => 1,
            Sizing::Given(Size::Total(size) | Size::PerClass(size)) => size,
            Sizing::VoteFor(size) | Sizing::Vote(Rule::Fixed(size)) => size.max(tried()),
            Sizing::Curve(_) | Sizing::Vote(_) => tried(),
        };
        depth.min(data.n_candidates())
    }

    /// The learner on `panel`.
    pub fn learner_on(&self, panel: &[usize]) -> OnPanel<AnyLearner> {
        let on_ranks = self.search.within == Some(WithinSample::Ranks);
        OnPanel { panel: panel.to_vec(), learner: self.learner.clone(), on_ranks }
    }

    /// The learner on the panel of `size`, for the rows that `selection` was made from.
    pub fn learner(&self, selection: &Selection, size: Size) -> OnPanel<AnyLearner> {
        let plain = self.learner_on(&selection.panel(size));
        let Some(vote) = self.class_vote else { return plain };
        let ensemble =
            OneVsRest { learner: plain.learner, vote, problems: selection.class_problems(size) };
        OnPanel { learner: AnyLearner::OneVsRest(Box::new(ensemble)), ..plain }
    }

    /// The same, for an inner fold.
    pub fn inner_learner(&self, selection: &Selection, size: Size) -> OnPanel<AnyLearner> {
        let own = self.learner(selection, size);
        OnPanel { learner: own.learner.with_at_most(TUNING_TREES), ..own }
    }
}
