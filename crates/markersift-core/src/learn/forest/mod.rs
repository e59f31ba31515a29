//! Random forests (Breiman 2001): trees on bootstrap samples, grown to purity, each node split at the exact best
//! Gini cut among sqrt(p) random candidates. For a number, the cut is that of least squared error, and small nodes are
//! leaves. Survival is a regression on the log-rank scores (Hothorn and Lausen 2003) of all training rows.
//!
//! Rows count by their weights: in the splits, the importances and the votes.
//! Cost of a tree: sqrt(p) sorts of each node's rows.

mod ballot;
mod data;
mod errors;
mod grow;
mod importance;
mod kept;
mod masks;
mod model;
mod order;
mod tree;

use std::sync::Mutex;

use rayon::prelude::*;

pub use data::ForestData;
pub use kept::KeptForest;
pub use model::ForestModel;

use super::Learner;
use crate::data::Scores;
use crate::target::{Target, Training};
use crate::{Context, Result};
use ballot::Ballot;
use importance::OutOfBag;
use order::Pool;
use tree::Tree;

/// How to grow a forest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forest {
    /// The number of trees.
    pub trees: usize,
    /// A bootstrap sample has at most this many draws, which bounds the time and the model's size on tall tables.
    /// The classes share them evenly.
    pub max_rows: usize,
}

impl Forest {
    /// The usual number of trees.
    pub const TREES: usize = 500;
    /// A tree's importances come from at most so many out-of-bag rows, which keeps the cost linear in the samples.
    pub const MAX_OUT_OF_BAG: usize = 1024;

    /// The most draws in a node of a regression that is not split. A censored time tells less than a number.
    pub fn leaf_size(y: &Target) -> u32 {
        if let Target::Survival(_) = y { 15 } else { 5 }
    }
}

impl Default for Forest {
    fn default() -> Self {
        Self { trees: Self::TREES, max_rows: 2000 }
    }
}

/// How many features a node tries, as a multiple of the square root of their number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mtry(pub f64);

impl Mtry {
    /// Breiman's default.
    pub const SQRT: Self = Self(1.0);

    fn count(self, n_features: usize) -> u32 {
        ((self.0 * (n_features as f64).sqrt()) as usize).clamp(1, n_features) as u32
    }
}

impl ForestData<'_> {
    /// Grows the trees in parallel and hands each to `finish`, with scratch space that neighbours share.
    fn map_trees<T: Send, Scratch: Default>(
        &self,
        pool: &Pool,
        mtry: Mtry,
        context: &Context,
        finish: impl Fn(Tree, &mut Scratch) -> T + Sync,
    ) -> Result<std::iter::Flatten<std::vec::IntoIter<Vec<T>>>> {
        // Enough trees at once to fill the lanes, and few enough to stay in cache and to notice a cancel.
        let count = mtry.count(pool.n_alive());
        let at_once = (200_000
            / (self.training.n_rows().min(self.forest.max_rows) * count as usize))
            .clamp(1, 64);
        let starts: Vec<usize> = (0..self.forest.trees).step_by(at_once).collect();
        let groups = starts.into_par_iter().map(|start| {
            context.check()?;
            let seeds = (start..self.forest.trees.min(start + at_once))
                .map(|tree| context.seed.child(tree));
            let mut scratch = Scratch::default();
            Ok(grow::plant(self, pool, count, seeds)
                .into_iter()
                .map(|tree| finish(tree, &mut scratch))
                .collect())
        });
        Ok(groups.collect::<Result<Vec<Vec<T>>>>()?.into_iter().flatten())
    }

    fn all_features(&self) -> Pool {
        Pool::new(&(0..self.training.n_features()).collect::<Vec<_>>())
    }
}

impl Learner for Forest {
    type Model = ForestModel;

    fn fit(&self, data: &Training, context: &Context) -> Result<ForestModel> {
        let data = ForestData::new(*self, data, context)?;
        let trees = data
            .map_trees(&data.all_features(), Mtry::SQRT, context, |tree, ()| tree.fitted(&data))?;
        Ok(ForestModel { trees: trees.collect(), ballot: data.ballot })
    }
}

/// A forest with what its out-of-bag rows say of it.
#[derive(Clone, Debug)]
pub struct OobFit {
    /// The model that [`Learner::fit`] gives.
    pub model: ForestModel,
    /// For each feature, the mean fall in the trees' out-of-bag accuracy, or rise in their squared error, when it is permuted.
    pub permutation: Vec<f64>,
    /// For each feature, the mean fall in Gini impurity or squared error, as a share of the bag's weight.
    pub gini: Vec<f64>,
    /// The training rows that some tree did not see.
    pub unseen: Vec<usize>,
    /// Their scores from those trees.
    pub out_of_bag: Scores,
}

impl Forest {
    /// Fits the forest, and scores it and its features on its out-of-bag rows.
    pub fn fit_with_oob(&self, data: &Training, context: &Context) -> Result<OobFit> {
        let data = ForestData::new(*self, data, context)?;
        let (all, n_features) = (data.all_features(), data.training.n_features());
        let (x, n_sums) = (&data.training.x, data.ballot.n_sums());
        let votes = Mutex::new(vec![0; x.n_rows() * n_sums]);
        let grown = data.map_trees(
            &all,
            Mtry::SQRT,
            context,
            |mut tree, scratch: &mut importance::Scratch| {
                let (fitted, mut shares) = (tree.fitted(&data), Vec::new());
                let rows: Vec<usize> = tree.out_of_bag.iter().map(|&row| row as usize).collect();
                let (mut sample, mut leaves) = (OutOfBag::new(&data, &mut tree), Vec::new());
                sample.oob_importance(&data, &tree, &[], scratch, &mut shares);
                // The masks have every row's way at hand, unless they hold only a sample.
                let rows = if sample.rows.len() == rows.len() {
                    sample.masks.predict(&data, &tree, &mut scratch.reach, &mut leaves);
                    sample.rows
                } else {
                    leaves.extend(rows.iter().map(|&row| fitted.predict(x, row)));
                    rows
                };
                let mut votes = votes.lock().expect("no holder panics");
                rows.iter()
                    .zip(leaves)
                    .for_each(|(row, leaf)| data.ballot.add(&mut votes[row * n_sums..], leaf, 1));
                (fitted, shares)
            },
        )?;
        let (mut permutation, mut gini) = (vec![0.0; n_features], vec![0.0; n_features]);
        let mut trees = Vec::with_capacity(self.trees);
        for (tree, shares) in grown {
            for share in shares {
                permutation[share.feature as usize] += share.permutation;
                gini[share.feature as usize] += share.gini;
            }
            trees.push(tree);
        }
        let unit =
            if let Ballot::Range([low, high]) = data.ballot { (high - low).powi(2) } else { 1.0 };
        permutation
            .iter_mut()
            .chain(&mut gini)
            .for_each(|total| *total = *total * unit / self.trees as f64);
        let votes = votes.into_inner().expect("no holder panics");
        let has_vote = |row: &usize| votes[row * n_sums..][..n_sums].iter().any(|&n| n > 0);
        let unseen: Vec<usize> = (0..x.n_rows()).filter(has_vote).collect();
        let out_of_bag = data.ballot.scores(&votes).with_rows(&unseen);
        let model = ForestModel { ballot: data.ballot.clone(), trees };
        Ok(OobFit { model, permutation, gini, unseen, out_of_bag })
    }
}
