//! A forest that is kept while features are dropped, and regrows only what a drop changes.
//!
//! After any drops it equals the forest grown from scratch on the survivors, given the same seed and starting pool.

use rayon::prelude::*;

use super::ballot::Ballot;
use super::grow::{PendingNode, grow};
use super::importance::{OutOfBag, Scratch, Share};
use super::masks::Masks;

use super::order::Pool;
use super::tree::Tree;
use super::{ForestData, Mtry};
use crate::data::Scores;
use crate::data::View;
use crate::{Context, Result};

/// Totals are whole multiples of this, so that a tree's part can be taken out again exactly.
const RESOLUTION: f64 = 1.0 / (1u64 << 36) as f64;

/// Trees with running totals of their importances, and of their votes on rows that they never saw.
pub struct KeptForest<'a> {
    data: &'a ForestData<'a>,
    mtry: Mtry,
    pool: Pool,
    trees: Vec<Tree>,
    parts: Vec<Contribution<'a>>,
    totals: Totals,
}

/// What one tree adds to the totals.
struct Contribution<'a> {
    out_of_bag: OutOfBag<'a>,
    probe: Masks<'a>,
    shares: Vec<Share>,
    predicted: Vec<u32>,
}

#[derive(Debug, PartialEq)]
struct Totals {
    /// Permutation and Gini importance of each feature.
    importances: Vec<[i64; 2]>,
    /// The ballot's sums for each probe row.
    votes: Vec<i64>,
    ballot: Ballot,
}

impl Totals {
    fn add(&mut self, part: &Contribution, sign: i64) {
        for share in &part.shares {
            let [permutation, gini] = &mut self.importances[share.feature as usize];
            *permutation += sign * (share.permutation / RESOLUTION) as i64;
            *gini += sign * (share.gini / RESOLUTION) as i64;
        }
        for (sums, &leaf) in self.votes.chunks_mut(self.ballot.n_sums()).zip(&part.predicted) {
            self.ballot.add(sums, leaf, sign);
        }
    }
}

impl Contribution<'_> {
    fn oob_importance(
        &mut self,
        data: &ForestData,
        tree: &Tree,
        former: &[u32],
        scratch: &mut Scratch,
    ) {
        self.out_of_bag.oob_importance(data, tree, former, scratch, &mut self.shares);
        self.probe.update(tree, former);
        self.probe.predict(data, tree, &mut scratch.reach, &mut self.predicted);
    }
}

impl<'a> KeptForest<'a> {
    /// Grows a forest on `features`, which ascend. `probe` has the columns of the training rows, and any rows.
    pub fn new(
        data: &'a ForestData<'a>,
        features: &[usize],
        mtry: Mtry,
        probe: &View<'a>,
        context: &Context,
    ) -> Result<Self> {
        Self::from_pool(data, Pool::new(features), mtry, probe, context)
    }

    fn from_pool(
        data: &'a ForestData<'a>,
        pool: Pool,
        mtry: Mtry,
        probe: &View<'a>,
        context: &Context,
    ) -> Result<Self> {
        let grown = data.map_trees(&pool, mtry, context, |mut tree, scratch| {
            let (out_of_bag, probe) = (OutOfBag::new(data, &mut tree), Masks::new(probe.clone()));
            let mut part =
                Contribution { out_of_bag, probe, shares: Vec::new(), predicted: Vec::new() };
            part.oob_importance(data, &tree, &[], scratch);
            (tree, part)
        })?;
        let (trees, parts): (Vec<Tree>, Vec<Contribution>) = grown.unzip();
        let (importances, ballot) = (vec![[0; 2]; data.training.n_features()], data.ballot.clone());
        let mut totals =
            Totals { importances, votes: vec![0; probe.n_rows() * ballot.n_sums()], ballot };
        parts.iter().for_each(|part| totals.add(part, 1));
        Ok(Self { data, mtry, pool, trees, parts, totals })
    }

    /// Whether dropping `count` features costs less than a new forest. Once half are gone, draws find too many gaps.
    pub fn is_worth_keeping(&self, count: usize) -> bool {
        let left = self.pool.n_alive() - count;
        count * count <= left && 2 * left > self.pool.n_started()
    }

    /// Drops some of the surviving features, but not all.
    pub fn remove(&mut self, features: &[usize]) {
        let before = self.mtry.count(self.pool.n_alive());
        let slots: Vec<u32> = features.iter().map(|&feature| self.pool.remove(feature)).collect();
        let (data, pool, after) = (self.data, &self.pool, self.mtry.count(self.pool.n_alive()));
        // A drop changes little in a small tree, so it takes many of them to be worth a thread and to fill the lanes.
        let at_once = (100_000 / self.trees[0].entries.len()).max(16);
        let totals = std::sync::Mutex::new(&mut self.totals);
        self.trees.par_chunks_mut(at_once).zip(self.parts.par_chunks_mut(at_once)).for_each(
            |(trees, parts)| {
                let mut changed = vec![false; trees.len()];
                let tasks = withdraw(data, pool, &slots, [before, after], trees, &mut changed);
                grow(data, pool, after, trees, tasks, |tree| changed[tree] = true);
                let changed: Vec<usize> = (0..trees.len()).filter(|&tree| changed[tree]).collect();
                // The totals are whole numbers, so the order of the threads does not matter.
                let book = |parts: &[Contribution], sign| {
                    let mut totals = totals.lock().expect("no holder panics");
                    changed.iter().for_each(|&tree| totals.add(&parts[tree], sign));
                };
                book(parts, -1);
                let (mut former, mut scratch) = (Vec::new(), Scratch::default());
                for &tree in &changed {
                    trees[tree].compact(&mut former);
                    parts[tree].oob_importance(data, &trees[tree], &former, &mut scratch);
                }
                book(parts, 1);
            },
        );
    }

    /// The trees' mean permutation importance of `feature`, and its mean fall in impurity.
    #[inline]
    pub fn importance(&self, feature: usize) -> [f64; 2] {
        let scale = RESOLUTION / self.trees.len() as f64;
        self.totals.importances[feature].map(|total| total as f64 * scale)
    }

    /// Each feature's permutation importance over its standard error between trees.
    pub fn z_scores(&self) -> Vec<f64> {
        let mut squares = vec![0.0; self.totals.importances.len()];
        let mut in_tree = squares.clone();
        for part in &self.parts {
            part.shares
                .iter()
                .for_each(|share| in_tree[share.feature as usize] += share.permutation);
            for share in &part.shares {
                let sum: f64 = std::mem::take(&mut in_tree[share.feature as usize]);
                squares[share.feature as usize] += sum * sum;
            }
        }
        let n = self.trees.len() as f64;
        let z = |(feature, squares): (usize, f64)| {
            let [mean, _] = self.importance(feature);
            let variance = (squares / n - mean * mean) / n;
            if variance > 1e-20 { mean / variance.sqrt() } else { mean }
        };
        squares.into_iter().enumerate().map(z).collect()
    }

    /// The forest's scores of the probe rows.
    pub fn probe_scores(&self) -> Scores {
        self.totals.ballot.scores(&self.totals.votes)
    }
}

/// Takes the features in `slots` from the nodes' candidates, whose number goes from `before` to `after`. A node that
/// loses its winner starts over. Returns what the nodes have to try.
fn withdraw(
    data: &ForestData,
    pool: &Pool,
    slots: &[u32],
    [before, after]: [u32; 2],
    trees: &mut [Tree],
    changed: &mut [bool],
) -> Vec<PendingNode> {
    let mut tasks = Vec::new();
    for tree in 0..trees.len() {
        for index in 0..trees[tree].nodes.len() {
            let node = &mut trees[tree].nodes[index];
            let lost =
                slots.iter().filter(|&&slot| pool.place_of(node.seed, slot) < node.cursor).count()
                    as u32;
            if lost == 0 && before == after || !node.attached {
                continue;
            }
            let mut held = before - lost;
            while held > after {
                node.cursor -= 1;
                held -= u32::from(pool.feature_at(node.seed, node.cursor).is_some());
            }
            let stands = |place| place < node.cursor && pool.feature_at(node.seed, place).is_some();
            if node.split.is_some_and(|split| !stands(split.place)) {
                (node.cursor, held, changed[tree]) = (0, 0, true);
                trees[tree].unsplit(index);
            }
            // Nothing can beat two pure children, so their parent takes new candidates without trying them.
            let node = &mut trees[tree].nodes[index];
            let is_perfect = !data.packing.has_numbers()
                && node
                    .split
                    .is_some_and(|split| split.children.iter().all(|child| child.node().is_none()));
            while is_perfect && held < after {
                held += u32::from(pool.feature_at(node.seed, node.cursor).is_some());
                node.cursor += 1;
            }
            if held < after {
                tasks.push(PendingNode::new(trees, tree, index, after - held));
            }
        }
    }
    tasks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Matrix;
    use crate::learn::forest::{Forest, tree::Link};
    use crate::simulate::Simulated;
    use crate::target::{Numeric, Target, Training};

    /// The tree as nested text, which does not depend on the order in which nodes grew.
    fn outline(tree: &Tree, link: Link) -> String {
        let Some(index) = link.node() else { return link.0.to_string() };
        tree.nodes[index].split.map_or("unsplit".into(), |split| {
            format!(
                "({} {} {})",
                split.feature,
                split.threshold,
                split.children.map(|c| outline(tree, c)).join(" ")
            )
        })
    }

    #[test]
    fn a_kept_forest_equals_one_grown_from_scratch() {
        let mut tied = Simulated::new(&[30, 12, 8], 40, 6, 1.0, 2);
        tied.x = Matrix::from_fn(50, 40, |row, j| {
            (tied.x.column(j)[row] * (j % 4) as f32 / 2.0).round()
        });
        let plain = Simulated::new(&[40, 25], 40, 4, 1.0, 1);
        let numbers =
            Numeric::new(plain.x.column(0).iter().map(|&value| value.exp().into()).collect());
        for data in [
            plain.training(),
            tied.training(),
            Training::of(View::new(&plain.x), Target::Numeric(numbers)),
        ] {
            let context = Context::new(5);
            let probe = data.x.with_rows(&[0, 9, 45]);
            let data = ForestData::new(Forest { trees: 40, ..Forest::default() }, &data, &context)
                .unwrap();
            let mut features: Vec<usize> = (0..40).collect();
            let mut kept = KeptForest::new(&data, &features, Mtry::SQRT, &probe, &context).unwrap();
            context.seed.rng().shuffle(&mut features);
            for count in [1, 3].into_iter().cycle().take(19).chain([1, 1]) {
                kept.remove(&features.split_off(features.len() - count));
                let fresh =
                    KeptForest::from_pool(&data, kept.pool.clone(), Mtry::SQRT, &probe, &context)
                        .unwrap();
                assert_eq!(kept.totals, fresh.totals);
                for (a, b) in kept.trees.iter().zip(&fresh.trees) {
                    assert_eq!(outline(a, a.root), outline(b, b.root));
                }
            }
            assert_eq!(features.len(), 1);
        }
    }
}
