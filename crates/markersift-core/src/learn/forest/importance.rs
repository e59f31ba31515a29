//! One tree's out-of-bag permutation importance and fall in impurity, on bit masks.
//!
//! Out-of-bag rows stand in random order. Permuting a feature rotates the masks of its splits by an amount seeded by
//! tree and feature, which gives each row the value of a uniformly random other row.
//! Cost: a comparison for each split and row, then a few operations a split.

use super::data::ForestData;
use super::errors::{Fork, Walks};
use super::masks::Masks;
use super::tree::{Link, Tree};
use crate::kernels::split::Packing;

/// What one split adds to its feature's importance.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Share {
    pub feature: u32,
    /// The fall in the tree's out-of-bag accuracy, or the rise in its squared error with the range as the unit.
    pub permutation: f64,
    /// The fall in Gini impurity or squared error, as a share of the bag's weight.
    pub gini: f64,
}

/// A tree's out-of-bag rows.
#[derive(Debug)]
pub struct OutOfBag<'a> {
    pub rows: Vec<usize>,
    pub masks: Masks<'a>,
    /// For each block, the rows of each class.
    of_class: Vec<u64>,
    bag_weight: f64,
}

/// Space for the passes over a block, by link. Trees share it.
#[derive(Default)]
pub struct Scratch {
    pub reach: Vec<u64>,
    flows: Vec<Flow>,
    forks: Vec<Fork>,
}

#[derive(Clone, Copy, Default)]
struct Flow {
    /// The rows that would be classified correctly if they started here.
    correct: u64,
    /// Bit `f % 64` for each feature `f` at or below here.
    below: u64,
    /// Whether a split above has already answered for this one's feature.
    answered: bool,
}

impl<'a> OutOfBag<'a> {
    /// Takes the tree's out-of-bag rows.
    pub fn new(data: &ForestData<'a>, tree: &mut Tree) -> Self {
        let mut rows = std::mem::take(&mut tree.out_of_bag);
        tree.seed.child(2).rng().keep(&mut rows, super::Forest::MAX_OUT_OF_BAG);
        let rows: Vec<usize> = rows.iter().map(|&row| row as usize).collect();
        let (masks, n_classes) = (Masks::new(data.training.x.with_rows(&rows)), data.n_classes);
        let mut of_class = vec![0; masks.n_blocks * n_classes];
        for (block, of_class) in
            of_class.chunks_mut(n_classes).enumerate().filter(|_| !data.packing.has_numbers())
        {
            rows[masks.rows(block)]
                .iter()
                .zip(0..)
                .for_each(|(&row, bit)| of_class[data.labels[row] as usize] |= 1 << bit);
        }
        let bag_weight =
            tree.entries.iter().map(|&entry| data.packing.weight(entry)).sum::<u32>().into();
        Self { rows, masks, of_class, bag_weight }
    }

    /// Replaces `shares` by one for each node of the tree as it now stands. `former` is as for [`Masks::update`].
    pub fn oob_importance(
        &mut self,
        data: &ForestData,
        tree: &Tree,
        former: &[u32],
        scratch: &mut Scratch,
        shares: &mut Vec<Share>,
    ) {
        self.masks.update(tree, former);
        let (n_classes, n) = (data.n_classes, self.rows.len() as f64);
        let unit = if data.packing.has_numbers() {
            f64::from(1 << (2 * Packing::NUMBER_BITS))
        } else {
            1.0
        };
        let gini_scale = if n_classes == 2 { 2.0 } else { 1.0 } / (unit * self.bag_weight);
        // A rotation never leaves a row its own value; a permutation does so once in n.
        let scale = (n - 1.0) / (n * n);
        let share =
            |feature, gain| Share { feature, permutation: 0.0, gini: f64::from(gain) * gini_scale };
        shares.clear();
        shares.extend(
            tree.nodes
                .iter()
                .map(|node| node.split.map_or(Share::default(), |s| share(s.feature, s.gain))),
        );
        for block in (0..self.masks.n_blocks).filter(|&block| self.masks.rows(block).len() > 1) {
            self.masks.trace(data, tree, block, &mut scratch.reach);
            match data.packing.has_numbers() {
                true => self.add_rises(data, tree, block, scale, scratch, shares),
                false => self.add_falls(data, tree, block, scale, scratch, shares),
            }
        }
    }

    /// Adds a block's rises in squared error.
    fn add_rises(
        &self,
        data: &ForestData,
        tree: &Tree,
        block: usize,
        scale: f64,
        Scratch { reach, forks, .. }: &mut Scratch,
        shares: &mut [Share],
    ) {
        let (rows, mut truth, mut predicted) =
            (&self.rows[self.masks.rows(block)], [0; 64], [0; 64]);
        truth.iter_mut().zip(rows).for_each(|(level, &row)| *level = data.labels[row]);
        self.masks.read_leaves(data, tree, block, reach, &mut predicted);
        let walks = Walks {
            tree,
            masks: &self.masks,
            block,
            truth: &truth[..rows.len()],
            predicted: &predicted,
        };
        let children = tree.nodes.iter().map(|node| tree.children(data, node));
        walks.add_rises(&reach[Link::FIRST_NODE..], children, forks, scale, shares);
    }

    /// Adds a block's falls in accuracy, all to the topmost splits of each feature.
    fn add_falls(
        &self,
        data: &ForestData,
        tree: &Tree,
        block: usize,
        scale: f64,
        Scratch { reach, flows, .. }: &mut Scratch,
        shares: &mut [Share],
    ) {
        flows.resize(flows.len().max(Link::FIRST_NODE + tree.nodes.len()), Flow::default());
        let of_class = &self.of_class[block * data.n_classes..][..data.n_classes];
        let mut pass = Pass {
            tree,
            masks: &self.masks,
            block,
            len: self.masks.rows(block).len() as u32,
            flows,
        };
        pass.start(data, of_class);
        for (index, (node, share)) in tree.nodes.iter().zip(shares).enumerate() {
            let (flow, reach) =
                (pass.flows[Link::FIRST_NODE + index], reach[Link::FIRST_NODE + index]);
            if flow.answered || node.split.is_none() || self.masks.n_blocks > 1 && reach == 0 {
                continue;
            }
            let turn = turn(tree, share.feature, pass.len);
            let (before, after) =
                (flow.correct & reach, pass.permuted(index, share.feature, turn) & reach);
            let lost = |rows: u64| {
                f64::from((before & rows).count_ones() as i32 - (after & rows).count_ones() as i32)
            };
            share.permutation += scale
                * match data.is_even {
                    false => of_class
                        .iter()
                        .zip(&data.class_weights)
                        .map(|(&rows, weight)| weight * lost(rows))
                        .sum(),
                    true => lost(u64::MAX),
                };
        }
    }
}

/// How far a tree rotates a block of `len` rows, to permute `feature`.
#[inline]
pub fn turn(tree: &Tree, feature: u32, len: u32) -> u32 {
    1 + tree.seed.child(3 + feature as usize).rng().below(len as usize - 1) as u32
}

/// One block of rows in one tree.
struct Pass<'a> {
    tree: &'a Tree,
    masks: &'a Masks<'a>,
    block: usize,
    len: u32,
    flows: &'a mut [Flow],
}

impl Pass<'_> {
    /// Fills the flows, from the leaves up.
    fn start(&mut self, data: &ForestData, of_class: &[u64]) {
        self.flows.iter_mut().zip(of_class).for_each(|(flow, &correct)| flow.correct = correct);
        for (index, node) in self.tree.nodes.iter().enumerate().rev() {
            self.flows[Link::FIRST_NODE + index] = match node.split {
                None => self.flows[self.tree.as_leaf(data, node).0 as usize],
                Some(split) => {
                    let (a, b) = (
                        self.flows[split.children[0].0 as usize],
                        self.flows[split.children[1].0 as usize],
                    );
                    let (left, below) = (
                        self.masks.left(index, self.block),
                        a.below | b.below | bit(split.feature),
                    );
                    Flow { correct: left & a.correct | !left & b.correct, below, answered: false }
                }
            };
        }
    }

    /// The rows that would be classified correctly from `node` on, with `feature` rotated by `turn`.
    fn permuted(&mut self, node: usize, feature: u32, turn: u32) -> u64 {
        let Some(split) = self.tree.nodes[node].split else { return 0 };
        let mut left = self.masks.left(node, self.block);
        if split.feature == feature {
            left = left >> turn | left << (self.len - turn);
            self.flows[Link::FIRST_NODE + node].answered = true;
        }
        let mut from = |child: Link| match self.flows[child.0 as usize] {
            Flow { below, correct, .. } if below & bit(feature) == 0 => correct,
            _ => self.permuted(child.0 as usize - Link::FIRST_NODE, feature, turn),
        };
        left & from(split.children[0]) | !left & from(split.children[1])
    }
}

fn bit(feature: u32) -> u64 {
    1 << (feature % 64)
}

#[cfg(test)]
mod tests {
    use super::super::{Forest, ballot::TOP_LEVEL, grow::plant, order::Pool};
    use super::*;
    use crate::Context;
    use crate::data::{Matrix, View};
    use crate::random::Seed;
    use crate::simulate::Simulated;
    use crate::target::{Numeric, Target, Training};

    #[test]
    fn masks_agree_with_walking_permuted_rows() {
        let mut table = Simulated::new(&[150, 60, 20], 5, 3, 1.0, 4);
        // Ties leave some nodes unsplit, and gaps take the fill.
        table.x = Matrix::from_fn(230, 5, |i, j| {
            if (i + j) % 9 == 0 { f32::NAN } else { table.x.column(j)[i].round() }
        });
        let mut rows = table.training();
        rows.x = rows.x.with_fills(&[-1.0, 0.0, 1.0, 0.0, 2.0]);
        let numbers = Numeric::new(
            table
                .y
                .iter()
                .zip(0..)
                .map(|(&class, row)| f64::from(7 * class) + f64::from(row % 5))
                .collect(),
        );
        check_against_walking(&rows);
        check_against_walking(&Training { y: Target::Numeric(numbers), ..rows });
    }

    fn check_against_walking(rows: &Training) {
        let data = ForestData::new(Forest::default(), rows, &Context::new(0)).unwrap();
        let merit = |leaf: u32, truth: u32| match data.packing.has_numbers() {
            true => -((f64::from(leaf) - f64::from(truth)) / f64::from(TOP_LEVEL)).powi(2),
            false => f64::from(leaf == truth) * data.class_weights[truth as usize],
        };
        for mut tree in plant(&data, &Pool::new(&[0, 1, 2, 3, 4]), 2, (0..10).map(Seed)) {
            let (mut bag, mut shares, mut predicted) =
                (OutOfBag::new(&data, &mut tree), Vec::new(), Vec::new());
            bag.oob_importance(&data, &tree, &[], &mut Scratch::default(), &mut shares);
            let fitted = tree.fitted(&data);
            bag.masks.predict(&data, &tree, &mut Vec::new(), &mut predicted);
            assert!(
                bag.rows.iter().map(|&row| fitted.predict(&data.training.x, row)).eq(predicted)
            );
            let accuracy = |permuted: usize| -> f64 {
                let blocks = (0..bag.masks.n_blocks)
                    .map(|block| &bag.rows[bag.masks.rows(block)])
                    .map(|rows| {
                        let turn = 1 + tree.seed.child(3 + permuted).rng().below(rows.len() - 1);
                        let donor = |i: usize, j| {
                            rows[if j == permuted { (i + turn) % rows.len() } else { i }]
                        };
                        let x = Matrix::from_fn(rows.len(), 5, |i, j| {
                            data.training.x.column(j).get(donor(i, j))
                        });
                        (0..rows.len())
                            .map(|i| merit(fitted.predict(&View::new(&x), i), data.labels[rows[i]]))
                            .sum::<f64>()
                    });
                blocks.sum::<f64>() / bag.rows.len() as f64
            };
            for feature in 0..5 {
                let fast: f64 =
                    shares.iter().filter(|s| s.feature == feature).map(|s| s.permutation).sum();
                let plain = (accuracy(99) - accuracy(feature as usize))
                    * (1.0 - 1.0 / bag.rows.len() as f64);
                assert!((fast - plain).abs() < 1e-12, "{fast} against {plain}");
            }
        }
    }
}
