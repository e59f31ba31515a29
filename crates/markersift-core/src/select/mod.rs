//! Selectors: each turns training rows into a ranking of the features.

pub mod anova;
mod any;
pub mod batches;
pub mod boruta;
pub mod consensus;
pub mod correlations;
pub mod discriminant;
pub mod elastic_net;
pub mod eliminate;
pub mod fcbf;
pub mod filter;
pub mod iefs;
pub mod importance;
pub mod jmi;
pub mod mi;
pub mod mrmr;
pub mod portable;
pub mod preconditioned;
pub mod rf_rfe;
pub mod screen;
mod selection;
pub mod stability;
pub mod svm_rfe;
pub mod tables;

pub use any::{AnySelector, Comparable};
pub use selection::{ClassRanking, Selection, Size, SizeScores, in_turn};

use crate::resample::Split;
use crate::target::Training;
use crate::{Context, Result};

/// Ranks features from training rows alone. Only [`Self::select`] has to be written.
pub trait Selector: Comparable {
    /// Ranks every candidate of `data`, which has covariates only if the traits ask for them.
    ///
    /// Callers use at most the first `depth` places, so a greedy method may stop there and order the rest by a
    /// cheaper score.
    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection>;

    /// Ranks on the training rows of `split`. A method that fits a model at each size on its way also scores those on
    /// the test rows. `within` splits the training rows once more, for any tuning of its own.
    fn select_and_score(
        &self,
        split: &Split,
        _within: Option<&Split>,
        depth: usize,
        context: &Context,
    ) -> Result<(Selection, Option<SizeScores>)> {
        Ok((self.select(&split.train, depth, context)?, None))
    }

    /// What its selections are like.
    fn traits(&self) -> Traits {
        Traits::default()
    }
}

/// What can be known of a selector's selections before it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traits {
    /// They have an `own_size`.
    pub chooses_size: bool,
    /// They have a ranking for each class.
    pub ranks_by_class: bool,
    /// A larger depth may change their first places.
    pub depends_on_depth: bool,
    /// One takes as long as a hundred of the usual kind.
    pub is_costly: bool,
    /// They rank the candidates by what those add to the covariates.
    pub takes_covariates: bool,
}
