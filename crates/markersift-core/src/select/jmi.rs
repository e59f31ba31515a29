//! Joint mutual information (Yang and Moody 1999): after the most relevant feature, the next feature X has the
//! greatest sum of I(X, W; Y) = H(X, W) + H(Y) - H(X, W, Y) over the features W already chosen.
//!
//! Cost: the bins, and 2 x depth x features pairs.

use rayon::prelude::*;

use super::Selection;
use super::filter::{Binned, Filter, FilterInput};
use crate::transform::bins::Bins;
use crate::{Context, Result};

/// Chooses greedily among the features with more than one bin. The score is the relevance.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Jmi {
    /// How values are binned.
    pub bins: Bins,
}

impl Filter for Jmi {
    fn rank(&self, input: &FilterInput, depth: usize, context: &Context) -> Result<Selection> {
        let binned = input.bin(self.bins, true, context)?;
        let Binned { counter, class, features, .. } = &binned;
        let mut selection = binned.by_relevance();
        let mut sums: Vec<(usize, i128)> =
            (0..features.len()).filter(|&f| features[f].varies()).map(|f| (f, 0)).collect();
        let mut chosen = Vec::new();
        let mut next = selection.ranking.iter().copied().find(|&f| features[f].varies());
        while let Some(last) = next {
            chosen.push(last);
            if chosen.len() >= depth {
                break;
            }
            sums.retain(|&(feature, _)| feature != last);
            let with_class = counter.pair(&features[last], class);
            sums.par_chunks_mut(128).try_for_each_init(Vec::new, |table, sums| {
                for (feature, sum) in sums {
                    let pair = counter.joint_entropy(&features[last], &features[*feature], table);
                    let triple = counter.joint_entropy(&with_class, &features[*feature], table);
                    *sum += i128::from(pair + class.entropy() - triple);
                }
                context.check()
            })?;
            next = sums.iter().max_by(|&&a, &&b| binned.compare(a, b)).map(|&(feature, _)| feature);
        }
        selection.lead_with(&chosen);
        Ok(selection)
    }
}
