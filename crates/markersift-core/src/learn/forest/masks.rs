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

    /// Sets `reach[link]` to the rows of a block that arrive at each node, and at the leaves of each class.
    pub fn trace(&self, data: &ForestData, tree: &Tree, block: usize, reach: &mut Vec<u64>) {
        reach.resize(reach.len().max(Link::FIRST_NODE + tree.nodes.len()), 0);
        reach[..data.n_classes].fill(0);
        reach[tree.root.0 as usize] = u64::MAX.unbounded_shr(64 - self.rows(block).len() as u32);
        for (index, node) in tree.nodes.iter().enumerate() {
            let (rows, left) = (reach[Link::FIRST_NODE + index], self.left(index, block));
            let children =
                node.split.map_or_else(|| [tree.majority(data, node); 2], |split| split.children);
            for (child, side) in children.into_iter().zip([left, !left]) {
                // A class gathers rows from many leaves, while a node's slot still holds another tree's.
                let before = std::hint::select_unpredictable(
                    child.node().is_none(),
                    reach[child.0 as usize],
                    0,
                );
                reach[child.0 as usize] = before | rows & side;
            }
        }
    }

    /// Sets `classes` to the tree's class for each row.
    pub fn predict(
        &self,
        data: &ForestData,
        tree: &Tree,
        reach: &mut Vec<u64>,
        classes: &mut Vec<u8>,
    ) {
        classes.resize(self.x.n_rows(), 0);
        for block in 0..self.n_blocks {
            self.trace(data, tree, block, reach);
            let classes = &mut classes[self.rows(block)];
            for (class, mut rows) in (0..=u8::MAX).zip(reach[..data.n_classes].iter().copied()) {
                while rows != 0 {
                    classes[rows.trailing_zeros() as usize] = class;
                    rows &= rows - 1;
                }
            }
        }
    }
}
