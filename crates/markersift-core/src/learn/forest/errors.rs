//! The rise in a regression tree's squared error when a feature is permuted.
//!
//! A row's prediction can change only from the first split on the feature that sends it the other way, so it is walked
//! anew from there alone. Cost: a walk to a leaf for about half the rows that reach each split.

use super::ballot::TOP_LEVEL;
use super::importance::{Share, turn};
use super::masks::Masks;
use super::tree::{Link, Tree};

/// What the walks need of a node, for one block of rows. Trees share the space.
#[derive(Clone, Copy, Default)]
pub struct Fork {
    left: u64,
    children: [u32; 2],
    feature: u32,
    parent: u32,
    /// The rows that a permutation of this feature has turned aside, here or above.
    turned: u64,
}

/// One block of out-of-bag rows in one tree.
pub struct Walks<'a> {
    pub tree: &'a Tree,
    pub masks: &'a Masks<'a>,
    pub block: usize,
    /// The level of each row's response, and of its leaf.
    pub truth: &'a [u32],
    pub predicted: &'a [u32],
}

impl Walks<'_> {
    /// Adds to each split's share `scale` times the rise in the summed squared error, with the range as the unit.
    /// `reach` and `children` have the rows that arrive at each node, and where it leads.
    pub fn add_rises(
        &self,
        reach: &[u64],
        children: impl Iterator<Item = [Link; 2]>,
        forks: &mut Vec<Fork>,
        scale: f64,
        shares: &mut [Share],
    ) {
        forks.clear();
        forks.extend(children.zip(&*shares).enumerate().map(|(node, (children, share))| Fork {
            left: self.masks.left(node, self.block),
            children: children.map(|child| child.0),
            feature: share.feature,
            ..Fork::default()
        }));
        let len = self.truth.len() as u32;
        let scale = scale / f64::from(TOP_LEVEL).powi(2);
        for node in 0..forks.len() {
            let Fork { left, children, feature, .. } = forks[node];
            children
                .iter()
                .filter_map(|&child| Link(child).node())
                .for_each(|child| forks[child].parent = node as u32);
            if reach[node] == 0 || self.tree.nodes[node].split.is_none() {
                continue;
            }
            let (before, turn) = (turned_above(forks, node), turn(self.tree, feature, len));
            let mut rows = reach[node] & !before & (left ^ (left >> turn | left << (len - turn)));
            forks[node].turned = before | rows;
            let mut rise = 0.0;
            while rows != 0 {
                let row = rows.trailing_zeros();
                let donor = if row + turn < len { row + turn } else { row + turn - len };
                let error =
                    |leaf: u32| (f64::from(leaf) - f64::from(self.truth[row as usize])).powi(2);
                rise += error(walk(forks, node, feature, [row, donor]))
                    - error(self.predicted[row as usize]);
                rows &= rows - 1;
            }
            shares[node].permutation += scale * rise;
        }
    }
}

/// The rows that the nearest split on the same feature above `node` has turned aside.
fn turned_above(forks: &[Fork], node: usize) -> u64 {
    let mut at = node;
    while at > 0 {
        at = forks[at].parent as usize;
        if forks[at].feature == forks[node].feature {
            return forks[at].turned;
        }
    }
    0
}

/// The leaf that the first of `rows` comes to from `node`, with the value of `feature` that the second has.
#[inline]
fn walk(forks: &[Fork], mut node: usize, feature: u32, rows: [u32; 2]) -> u32 {
    loop {
        let fork = &forks[node];
        let row = rows[usize::from(fork.feature == feature)];
        let next = Link(fork.children[(!fork.left >> row) as usize & 1]);
        match next.node() {
            Some(child) => node = child,
            None => return next.leaf(),
        }
    }
}
