//! The elastic net (Zou and Hastie 2005, J. R. Stat. Soc. B 67:301), which includes the lasso: features rank in the
//! order in which they enter the [`Path`] of a penalised regression.
//!
//! A feature scores the λ at which it enters; those that enter together rank by the size of their coefficients.
//! The rest score the λ at which they would enter the last model. Cost: that of the path, as far as it is followed.

use super::{Selection, Selector, Traits};
use crate::linear::Path;
use crate::target::Training;
use crate::{Context, Result};

/// Ranks by entry into the elastic-net path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ElasticNet {
    /// The share of the penalty that is L1, from 0 to 1. The lasso is 1.
    pub l1_ratio: f64,
}

impl Selector for ElasticNet {
    fn traits(&self) -> Traits {
        Traits { takes_covariates: true, ..Traits::default() }
    }

    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let mut path = Path::new(data, self.l1_ratio, context)?;
        let mut entries = vec![None; data.n_candidates()];
        let mut sizes = vec![0.0; data.n_candidates()];
        let mut entered = 0;
        while entered < depth && path.advance(context)? {
            for (feature, _, coefficient) in
                path.coefficients().filter(|&(feature, ..)| feature < data.n_candidates())
            {
                entered += usize::from(entries[feature].is_none());
                if *entries[feature].get_or_insert(path.lambda()) == path.lambda() {
                    sizes[feature] += coefficient.abs();
                }
            }
        }
        let scores = entries.iter().zip(path.entry_lambdas());
        let scores = scores.map(|(entry, next)| entry.unwrap_or(next.min(path.lambda())));
        let mut selection = Selection::by_scores(scores.collect(), &sizes);
        // A feature whose classes have equal means scores 0, as a constant does, but it may still be of use.
        selection.ranking.sort_by_cached_key(|&feature| data.x.column(feature).is_constant());
        Ok(selection)
    }
}
