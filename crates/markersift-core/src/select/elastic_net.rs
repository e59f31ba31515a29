//! The elastic net (Zou and Hastie 2005, J. R. Stat. Soc. B 67:301), which includes the lasso: features rank in the
//! order in which they enter the [`Path`] of a penalised regression.
//!
//! A feature scores the λ at which it enters; those that enter together rank by the size of their coefficients.
//! The rest score the λ at which they would enter the last model. Cost: that of the path, as far as it is followed.

use std::collections::BTreeMap;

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
        let (mut scores, entries) =
            (vec![0.0; data.n_candidates()], follow(&mut path, data, depth, context)?);
        scores
            .iter_mut()
            .zip(path.entry_lambdas())
            .for_each(|(score, next)| *score = next.min(path.lambda()));
        entries.iter().for_each(|&(feature, lambda)| scores[feature] = lambda);
        let mut selection = Selection::by_scores(scores, &vec![0.0; data.n_candidates()]);
        selection.lead_with(&entries.into_iter().map(|(feature, _)| feature).collect::<Vec<_>>());
        // A feature whose classes have equal means scores 0, as a constant does, but it may still be of use.
        selection.ranking.sort_by_cached_key(|&feature| data.x.column(feature).is_constant());
        Ok(selection)
    }
}

impl ElasticNet {
    /// Up to `count` features as they enter a rough path.
    pub(super) fn first_entries(
        self,
        data: &Training,
        count: usize,
        context: &Context,
    ) -> Result<Vec<usize>> {
        let mut path = Path::new(data, self.l1_ratio, context)?.rough();
        Ok(follow(&mut path, data, count, context)?
            .into_iter()
            .take(count)
            .map(|(feature, _)| feature)
            .collect())
    }
}

/// Follows `path` until `count` candidates have entered, and gives them in that order, each with its λ.
fn follow(
    path: &mut Path,
    data: &Training,
    count: usize,
    context: &Context,
) -> Result<Vec<(usize, f64)>> {
    let (mut entries, mut has_entered) = (Vec::new(), vec![false; data.n_candidates()]);
    while entries.len() < count && path.advance(context)? {
        let mut sizes: BTreeMap<usize, f64> = BTreeMap::new();
        for (feature, _, value) in
            path.coefficients().filter(|&(feature, ..)| has_entered.get(feature) == Some(&false))
        {
            *sizes.entry(feature).or_default() += value.abs();
        }
        let mut newcomers: Vec<(usize, f64)> = sizes.into_iter().collect();
        newcomers.sort_by(|a, b| b.1.total_cmp(&a.1));
        newcomers.iter().for_each(|&(feature, _)| has_entered[feature] = true);
        entries.extend(newcomers.into_iter().map(|(feature, _)| (feature, path.lambda())));
    }
    Ok(entries)
}
