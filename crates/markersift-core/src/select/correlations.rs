//! Minimum redundancy and maximum relevance for a number or survival, as in mRMRe (De Jay et al. 2013): the
//! information of a correlation r is -log(1 - r²) / 2, and a feature's relevance is that with the residuals.
//!
//! Cost: a pass over the table for each place.

use super::{Selection, Selector};
use crate::data::first_max;
use crate::linear::UnitColumns;
use crate::target::Training;
use crate::{Context, Result};

/// Takes features that are centred. The score is the relevance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CorrelationMrmr {
    /// Each step looks only at this many features: the most relevant of those not yet chosen.
    pub window: Option<usize>,
}

impl Selector for CorrelationMrmr {
    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let (table, all) = (&*data.x.to_dense(), (0..data.n_features()).collect::<Vec<_>>());
        let columns = UnitColumns::new(table, &all);
        let information = |values: Vec<f64>| -> Vec<f64> {
            let shares = columns.squared_correlations(&values).into_iter();
            shares.map(|share| -libm::log1p(-share.min(0.999_999)) / 2.0).collect()
        };
        let mut selection = Selection::by_scores(
            information(data.y.residuals().unwrap_or_default()),
            &columns.factors,
        );
        let mut waiting: Vec<usize> =
            selection.ranking.iter().copied().take_while(|&j| selection.scores[j] > 0.0).collect();
        let (mut chosen, mut redundancy) = (Vec::new(), vec![0.0; all.len()]);
        while chosen.len() < depth && !waiting.is_empty() {
            context.check()?;
            let merit =
                |&j: &usize| selection.scores[j] - redundancy[j] / chosen.len().max(1) as f64;
            let merits: Vec<f64> =
                waiting.iter().take(self.window.unwrap_or(usize::MAX)).map(merit).collect();
            let best = waiting.remove(first_max(&merits));
            redundancy
                .iter_mut()
                .zip(information(columns.column(best)))
                .for_each(|(sum, shared)| *sum += shared);
            chosen.push(best);
        }
        selection.lead_with(&chosen);
        Ok(selection)
    }
}
