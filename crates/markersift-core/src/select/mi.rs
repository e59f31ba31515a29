//! Ranking by mutual information with the class, or information gain: I(X; Y) = H(Y) - H(Y | X), in bits.
//!
//! Cost: that of the bins.

use super::Selection;
use super::filter::{Filter, FilterInput};
use crate::transform::bins::Bins;
use crate::{Context, Result};

/// Ranks each feature on its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mi {
    /// How values are binned.
    pub bins: Bins,
}

impl Filter for Mi {
    fn rank(&self, input: &FilterInput, _depth: usize, context: &Context) -> Result<Selection> {
        Ok(input.bin(self.bins, false, context)?.by_relevance())
    }
}
