//! Selectors: each turns training rows into a ranking of the features.

pub mod anova;
pub mod boruta;
pub mod consensus;
pub mod elastic_net;
pub mod eliminate;
pub mod fcbf;
pub mod filter;
mod forward;
pub mod iefs;
pub mod jmi;
pub mod mi;
pub mod mrmr;
pub mod rf_rfe;
pub mod ridge_rfe;
pub mod svm_rfe;

use std::collections::BTreeMap;

use crate::data::Training;
use crate::{Context, Result};

/// Ranks features from training rows alone.
pub trait Selector: Sync {
    /// Ranks every feature of `data`.
    ///
    /// Callers use at most the first `depth` places, so a greedy method may stop there and order the rest by a
    /// cheaper score. A larger `depth` must not change those places.
    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection>;

    /// Whether its selections have an `own_size`.
    fn chooses_size(&self) -> bool {
        false
    }
}

/// A full ranking, and what else the method has to say of the features.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Every feature once, best first.
    pub ranking: Vec<usize>,
    /// The method's own finite score of each feature, by feature index. A constant feature scores 0.
    pub scores: Vec<f64>,
    /// How many features the method itself chooses, if it does. They lead the ranking.
    pub own_size: Option<usize>,
    /// A few words on some features, such as "confirmed", for the panel's table.
    pub remarks: BTreeMap<usize, String>,
    /// The outcome for each class, if the method sets each against the rest and learns a model for each.
    pub by_class: Vec<iefs::ClassPanel>,
    /// If the method is a consensus: the name and the best features of each method within it.
    pub members: Vec<(&'static str, Vec<usize>)>,
}

impl Selection {
    /// Ranks by `scores`, highest first. Ties go to the higher `second` score, and then to the lower index.
    pub fn by_scores(scores: Vec<f64>, second: &[f64]) -> Self {
        let mut ranking: Vec<usize> = (0..scores.len()).collect();
        ranking.sort_unstable_by(|&a, &b| {
            scores[b].total_cmp(&scores[a]).then(second[b].total_cmp(&second[a])).then(a.cmp(&b))
        });
        Self { ranking, scores, ..Self::default() }
    }
}

/// Takes the best feature not yet taken from each ranking in turn, until all run out.
/// Yields each feature with the index of the ranking that gave it.
pub fn in_turn(rankings: &[&[usize]], n_features: usize) -> Vec<(usize, usize)> {
    let mut taken = vec![false; n_features];
    let mut queues: Vec<_> = rankings.iter().map(|ranking| ranking.iter()).collect();
    let mut merged = Vec::new();
    loop {
        let before = merged.len();
        for (source, queue) in queues.iter_mut().enumerate() {
            if let Some(&feature) = queue.find(|&&feature| !taken[feature]) {
                taken[feature] = true;
                merged.push((feature, source));
            }
        }
        if merged.len() == before {
            return merged;
        }
    }
}
