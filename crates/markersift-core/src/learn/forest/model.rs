//! A fitted forest: what prediction needs, and no more.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::Scores;
use crate::data::View;
use crate::learn::Model;

/// A feature, a threshold, and where values up to it and above it go: to a later branch, or to class `!target`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch(pub u32, pub f32, pub [i32; 2]);

/// A tree, root first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedTree(pub Vec<Branch>);

impl FittedTree {
    /// The class of one row.
    #[inline]
    pub fn predict(&self, x: &View, row: usize) -> u8 {
        let mut target = 0;
        while target >= 0 {
            let Branch(feature, threshold, targets) = &self.0[target as usize];
            target = targets[usize::from(x.column(*feature as usize).get(row) > *threshold)];
        }
        !target as u8
    }
}

/// Trees that vote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForestModel {
    /// What a vote for each class counts. Plain votes favour large classes.
    pub(super) class_weights: Vec<f64>,
    pub(super) trees: Vec<FittedTree>,
}

impl ForestModel {
    /// The feature of every branch.
    pub(crate) fn features(&self) -> impl Iterator<Item = usize> {
        self.trees.iter().flat_map(|tree| &tree.0).map(|branch| branch.0 as usize)
    }
}

/// Turns a count of votes for each row and class into scores.
pub fn weigh(votes: &[u32], class_weights: &[f64]) -> Scores {
    let weights = votes
        .iter()
        .zip(class_weights.iter().cycle())
        .map(|(&votes, weight)| f64::from(votes) * weight);
    Scores::normalised(class_weights.len(), weights.collect())
}

impl Model for ForestModel {
    fn scores(&self, x: &View) -> Scores {
        const CHUNK: usize = 256;
        let n_classes = self.class_weights.len();
        let mut votes = vec![0; x.n_rows() * n_classes];
        votes.par_chunks_mut(CHUNK * n_classes).enumerate().for_each(|(chunk, votes)| {
            for tree in &self.trees {
                for (row, votes) in (chunk * CHUNK..).zip(votes.chunks_mut(n_classes)) {
                    votes[tree.predict(x, row) as usize] += 1;
                }
            }
        });
        weigh(&votes, &self.class_weights)
    }

    fn is_sound(&self, n_features: usize, n_classes: usize) -> bool {
        let sound = |FittedTree(branches): &FittedTree| {
            let leads_on = |from: usize, target: i32| match usize::try_from(target) {
                Ok(next) => from < next && next < branches.len(),
                Err(_) => (!target as usize) < n_classes,
            };
            let sound = |(index, Branch(feature, _, targets)): (usize, &Branch)| {
                (*feature as usize) < n_features
                    && targets.iter().all(|&target| leads_on(index, target))
            };
            !branches.is_empty() && branches.iter().enumerate().all(sound)
        };
        self.class_weights.len() == n_classes
            && self.class_weights.iter().all(|&weight| weight > 0.0)
            && self.trees.iter().all(sound)
    }
}
