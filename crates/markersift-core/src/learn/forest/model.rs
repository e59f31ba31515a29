//! A fitted forest: what prediction needs, and no more.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ballot::Ballot;
use crate::data::Scores;
use crate::data::View;
use crate::learn::Model;

/// A feature, a threshold, and where values up to it and above it go: to a later branch, or to the leaf `!target`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch(pub u32, pub f32, pub [i32; 2]);

/// A tree, root first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedTree(pub Vec<Branch>);

impl FittedTree {
    /// The class or level of one row.
    #[inline]
    pub fn predict(&self, x: &View, row: usize) -> u32 {
        self.leaf_for(|feature| x.column(feature).get(row))
    }

    #[inline]
    fn leaf_for(&self, value: impl Fn(usize) -> f32) -> u32 {
        let mut target = 0;
        while target >= 0 {
            let Branch(feature, threshold, targets) = &self.0[target as usize];
            target = targets[usize::from(value(*feature as usize) > *threshold)];
        }
        !target as u32
    }
}

/// Trees that vote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForestModel {
    #[serde(flatten)]
    pub(super) ballot: Ballot,
    pub(super) trees: Vec<FittedTree>,
}

impl ForestModel {
    /// The feature of every branch.
    pub(crate) fn features(&self) -> impl Iterator<Item = usize> {
        self.trees.iter().flat_map(|tree| &tree.0).map(|branch| branch.0 as usize)
    }
}

impl Model for ForestModel {
    fn scores(&self, x: &View) -> Scores {
        const CHUNK: usize = 256;
        let n_sums = self.ballot.n_sums();
        let mut votes = vec![0; x.n_rows() * n_sums];
        votes.par_chunks_mut(CHUNK * n_sums).enumerate().for_each(|(chunk, votes)| {
            let rows: Vec<usize> = (chunk * CHUNK..x.n_rows()).take(CHUNK).collect();
            // A copy pays where the trees read each value many times.
            let copy =
                (x.n_columns() <= 10 * self.trees.len()).then(|| x.with_rows(&rows).to_matrix());
            for tree in &self.trees {
                for (place, votes) in votes.chunks_mut(n_sums).enumerate() {
                    let leaf = match &copy {
                        Some(copy) => {
                            tree.leaf_for(|feature| copy.values()[feature * rows.len() + place])
                        }
                        None => tree.predict(x, rows[place]),
                    };
                    self.ballot.add(votes, leaf, 1);
                }
            }
        });
        self.ballot.scores(&votes)
    }

    fn is_sound(&self, n_features: usize, width: usize) -> bool {
        let limit = self.ballot.leaf_limit(width);
        let sound = |FittedTree(branches): &FittedTree| {
            let leads_on = |from: usize, target: i32| match usize::try_from(target) {
                Ok(next) => from < next && next < branches.len(),
                Err(_) => (!target as usize) < limit,
            };
            let sound = |(index, Branch(feature, _, targets)): (usize, &Branch)| {
                (*feature as usize) < n_features
                    && targets.iter().all(|&target| leads_on(index, target))
            };
            !branches.is_empty() && branches.iter().enumerate().all(sound)
        };
        limit > 0 && self.trees.iter().all(sound)
    }
}
