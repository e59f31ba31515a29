//! Rows on their way through a tree, 64 at a time: each split keeps the mask of the rows that it sends left.

use std::ops::Range;

use super::data::ForestData;
use super::tree::{Link, Tree};
use crate::data::View;

/// Rows that a tree did not grow on, in blocks of equal length.
#[derive(Debug)]
pub struct Masks<'a> {
    x: View<'a>,
    pub n_blocks: usize,
    /// For each node, the split that its masks were made for.
    made_for: Vec<Option<(u32, f32)>>,
    /// For each node and block.
    left: Vec<u64>,
}

impl<'a> Masks<'a> {
    pub fn new(x: View<'a>) -> Self {
        Self { n_blocks: x.n_rows().div_ceil(64), x, made_for: Vec::new(), left: Vec::new() }
    }

    /// The rows of a block.
    pub fn rows(&self, block: usize) -> Range<usize> {
        let (n, len) = (
            self.x.n_rows(),
            if self.n_blocks == 1 { 64 } else { self.x.n_rows().div_ceil(self.n_blocks) },
        );
        n.min(block * len)..n.min((block + 1) * len)
    }

    /// The rows of a block that a node sends left.
    pub fn left(&self, node: usize, block: usize) -> u64 {
        self.left[node * self.n_blocks + block]
    }

    /// Follows a change of the tree. `former` has each node's index at the last call, and is empty in the first.
    pub fn update(&mut self, tree: &Tree, former: &[u32]) {
        if self.n_blocks == 0 {
            return;
        }
        let len = self.made_for.len().max(tree.nodes.len());
        self.made_for.resize(len, None);
        self.left.resize(len * self.n_blocks, 0);
        for (index, node) in tree.nodes.iter().enumerate() {
            let test = node.split.map(|split| (split.feature, split.threshold));
            let same = former
                .get(index)
                .map(|&old| old as usize)
                .filter(|&old| self.made_for.get(old) == Some(&test));
            for block in 0..self.n_blocks {
                self.left[index * self.n_blocks + block] = match (same, test) {
                    (Some(old), _) => self.left(old, block),
                    (None, Some((feature, threshold))) => {
                        self.x.column(feature as usize).at_most(threshold, self.rows(block))
                    }
                    (None, None) => u64::MAX,
                };
            }
            self.made_for[index] = test;
        }
    }

    /// Sets `reach[link]` to the rows of a block that arrive at each node, and at the leaves of each class, by [`Link::slot`].
    pub fn trace(&self, data: &ForestData, tree: &Tree, block: usize, reach: &mut Vec<u64>) {
        reach.resize(reach.len().max(Link::FIRST_NODE + tree.nodes.len()), 0);
        reach[..data.n_classes].fill(0);
        reach[tree.root.slot()] = u64::MAX.unbounded_shr(64 - self.rows(block).len() as u32);
        for (index, node) in tree.nodes.iter().enumerate() {
            let (rows, left) = (reach[Link::FIRST_NODE + index], self.left(index, block));
            for (child, side) in tree.children(data, node).into_iter().zip([left, !left]) {
                // A class gathers rows from many leaves, while a node's slot still holds another tree's.
                let before =
                    std::hint::select_unpredictable(child.node().is_none(), reach[child.slot()], 0);
                reach[child.slot()] = before | rows & side;
            }
        }
    }

    /// Sets `leaves` to the class or level that the tree gives each row.
    pub fn predict(
        &self,
        data: &ForestData,
        tree: &Tree,
        reach: &mut Vec<u64>,
        leaves: &mut Vec<u32>,
    ) {
        leaves.resize(self.x.n_rows(), 0);
        for block in 0..self.n_blocks {
            self.trace(data, tree, block, reach);
            self.read_leaves(data, tree, block, reach, &mut leaves[self.rows(block)]);
        }
    }

    /// The same for a block, whose `reach` has been traced.
    pub fn read_leaves(
        &self,
        data: &ForestData,
        tree: &Tree,
        block: usize,
        reach: &[u64],
        leaves: &mut [u32],
    ) {
        let mut give = |leaf: u32, mut rows: u64| {
            while rows != 0 {
                leaves[rows.trailing_zeros() as usize] = leaf;
                rows &= rows - 1;
            }
        };
        if !data.packing.has_numbers() {
            return (0..)
                .zip(&reach[..data.n_classes])
                .for_each(|(class, &rows)| give(class, rows));
        } else if tree.nodes.is_empty() {
            return give(tree.root.leaf(), reach[0]);
        }
        for (index, node) in tree.nodes.iter().enumerate() {
            let (rows, left) = (reach[Link::FIRST_NODE + index], self.left(index, block));
            for (child, side) in tree.children(data, node).into_iter().zip([left, !left]) {
                give(child.leaf(), if child.node().is_none() { rows & side } else { 0 });
            }
        }
    }
}
