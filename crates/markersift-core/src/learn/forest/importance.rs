//! One tree's out-of-bag permutation importance and Gini importance, on bit masks.
//!
//! Out-of-bag rows stand in random order, in blocks of up to 64. Each split keeps the mask of the rows that it sends
//! left. Permuting a feature rotates its masks by an amount seeded by tree and feature, which gives each row the
//! value of a uniformly random other row. Cost: a comparison for each split and row, then a few operations a split.

use super::ground::Ground;
use super::tree::{Link, Split, Tree};

/// A tree's importances use at most this many of its out-of-bag rows, which keeps the cost linear in the samples.
const MAX_ROWS: usize = 1024;

/// What one split adds to its feature's importance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    pub feature: u32,
    /// The fall in the tree's out-of-bag accuracy. It is all booked on the feature's topmost splits.
    pub permutation: f64,
    /// The fall in Gini impurity, as a share of the bag's weight.
    pub gini: f64,
}

/// A tree's out-of-bag rows as masks.
#[derive(Debug)]
pub struct OutOfBag {
    rows: Vec<u32>,
    block_len: usize,
    /// For each block, the rows of each class.
    of_class: Vec<u64>,
    /// For each node, the split that its masks were made for.
    made_for: Vec<Option<(u32, f32)>>,
    /// For each node, the rows of each block that go left.
    left: Vec<u64>,
    bag_weight: f64,
}

/// What the passes over a block know of a node.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    left: u64,
    /// The rows that arrive here.
    reach: u64,
    /// The rows that would be classified correctly if they started here.
    correct: u64,
    /// Bit `f % 64` for each feature `f` at or below the node.
    below: u64,
    /// Whether an ancestor splits on the same feature.
    repeats: bool,
}

impl OutOfBag {
    /// Takes the tree's out-of-bag rows.
    pub fn new(ground: &Ground, tree: &mut Tree) -> Self {
        let mut rows = std::mem::take(&mut tree.out_of_bag);
        let mut rng = tree.seed.child(2).rng();
        for place in 0..rows.len().min(MAX_ROWS) {
            let other = place + rng.below(rows.len() - place);
            rows.swap(place, other);
        }
        if rows.len() > MAX_ROWS {
            rows = rows[..MAX_ROWS].to_vec();
        }
        let (n_blocks, n_classes) = (rows.len().div_ceil(64), ground.data.n_classes);
        let block_len = rows.len().div_ceil(n_blocks.max(1)).max(1);
        let mut of_class = vec![0; n_blocks * n_classes];
        for (block, masks) in rows.chunks(block_len).zip(of_class.chunks_mut(n_classes)) {
            block
                .iter()
                .zip(0..)
                .for_each(|(&row, bit)| masks[ground.data.y[row as usize] as usize] |= 1 << bit);
        }
        let bag_weight =
            tree.entries.iter().map(|&entry| ground.packing.weight(entry)).sum::<u32>().into();
        Self { rows, block_len, of_class, made_for: Vec::new(), left: Vec::new(), bag_weight }
    }

    /// Brings the masks up to date, given the former index of each node.
    fn update(&mut self, ground: &Ground, tree: &Tree, former: impl Fn(usize) -> usize) {
        let n_blocks = self.rows.len().div_ceil(64);
        let len = self.made_for.len().max(tree.nodes.len());
        self.made_for.resize(len, None);
        self.left.resize(len * n_blocks, 0);
        for (index, node) in tree.nodes.iter().enumerate() {
            let (test, former) =
                (node.split.map(|split| (split.feature, split.threshold)), former(index));
            if self.made_for.get(former) == Some(&test) {
                self.left.copy_within(former * n_blocks..(former + 1) * n_blocks, index * n_blocks);
            } else if let Some((feature, threshold)) = test {
                let column = ground.data.x.column(feature as usize);
                for (block, left) in
                    self.rows.chunks(self.block_len).zip(&mut self.left[index * n_blocks..])
                {
                    let goes_left = |row: u32| u64::from(column.get(row as usize) <= threshold);
                    *left = block.iter().rev().fold(0, |mask, &row| mask << 1 | goes_left(row));
                }
            }
            self.made_for[index] = test;
        }
    }

    /// Replaces `shares` by those of the tree as it now stands. `former` gives each node's index at the last call.
    pub fn appraise(
        &mut self,
        ground: &Ground,
        tree: &Tree,
        former: impl Fn(usize) -> usize,
        flows: &mut Vec<Flow>,
        shares: &mut Vec<Share>,
    ) {
        self.update(ground, tree, former);
        let n_classes = ground.data.n_classes;
        let gini_scale = if n_classes == 2 { 2.0 } else { 1.0 } / self.bag_weight;
        let splits =
            || tree.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.split?)));
        shares.clear();
        shares.extend(splits().map(|(_, split)| Share {
            feature: split.feature,
            permutation: 0.0,
            gini: f64::from(split.gain) * gini_scale,
        }));
        flows.clear();
        flows.resize(tree.nodes.len(), Flow::default());
        // A rotation never leaves a row its own value; a permutation does so once in n.
        let n = self.rows.len() as f64;
        let scale = (n - 1.0) / (n * n);
        let n_blocks = self.rows.len().div_ceil(64);
        for (block, rows) in
            self.rows.chunks(self.block_len).enumerate().filter(|(_, rows)| rows.len() > 1)
        {
            let of_class = &self.of_class[block * n_classes..][..n_classes];
            let mut pass = Pass { tree, flows, of_class, len: rows.len() as u32 };
            pass.trace(ground, |node| self.left[node * n_blocks + block]);
            for ((index, split), share) in splits().zip(&mut *shares) {
                let flow = pass.flows[index];
                if flow.repeats || flow.reach == 0 {
                    continue;
                }
                let turn =
                    1 + tree.seed.child(3 + split.feature as usize).rng().below(rows.len() - 1)
                        as u32;
                let (before, after) =
                    (flow.correct & flow.reach, pass.permuted(index, split, turn) & flow.reach);
                let lost = |rows: u64| {
                    f64::from((before & rows).count_ones()) - f64::from((after & rows).count_ones())
                };
                let weighted: f64 = of_class
                    .iter()
                    .zip(&ground.class_weights)
                    .map(|(&rows, w)| w * lost(rows))
                    .sum();
                share.permutation += weighted * scale;
            }
        }
    }
}

/// One block of rows on its way through one tree.
struct Pass<'a> {
    tree: &'a Tree,
    flows: &'a mut [Flow],
    of_class: &'a [u64],
    len: u32,
}

impl Pass<'_> {
    /// Fills the flows: `correct` and `below` from the leaves up, then `reach` from the root down.
    fn trace(&mut self, ground: &Ground, left_of: impl Fn(usize) -> u64) {
        for (index, node) in self.tree.nodes.iter().enumerate().rev() {
            let Some(split) = node.split else {
                let correct = self.of_class[self.tree.majority(ground, node) as usize];
                self.flows[index] = Flow { correct, ..Flow::default() };
                continue;
            };
            let (left, [a, b]) = (left_of(index), split.children.map(|child| self.flow(child)));
            let (correct, below) =
                (left & a.correct | !left & b.correct, a.below | b.below | bit(split.feature));
            self.flows[index] = Flow { left, correct, below, ..Flow::default() };
        }
        if let Some(root) = self.flows.first_mut() {
            root.reach = u64::MAX >> (64 - self.len);
        }
        for (index, node) in self.tree.nodes.iter().enumerate() {
            let Flow { left, reach, .. } = self.flows[index];
            for (child, side) in
                node.split.iter().flat_map(|split| split.children).zip([left, !left])
            {
                if let Link::Node(child) = child {
                    self.flows[child as usize].reach = reach & side;
                }
            }
        }
    }

    fn flow(&self, link: Link) -> Flow {
        match link {
            Link::Node(index) => self.flows[index as usize],
            Link::Leaf(class) => Flow { correct: self.of_class[class as usize], ..Flow::default() },
        }
    }

    /// The rows that would be classified correctly from `node` on, with the feature of `top` rotated by `turn`.
    /// Marks the later splits on that feature, whose effect this includes.
    fn permuted(&mut self, node: usize, top: Split, turn: u32) -> u64 {
        let Some(split) = self.tree.nodes[node].split else { return self.flows[node].correct };
        let mut left = self.flows[node].left;
        if split.feature == top.feature {
            left = left >> turn | left << (self.len - turn);
            self.flows[node].repeats = true;
        }
        let [a, b] = split.children.map(|child| match child {
            Link::Node(child) if self.flows[child as usize].below & bit(top.feature) != 0 => {
                self.permuted(child as usize, top, turn)
            }
            _ => self.flow(child).correct,
        });
        left & a | !left & b
    }
}

fn bit(feature: u32) -> u64 {
    1 << (feature % 64)
}

#[cfg(test)]
mod tests {
    use super::super::{Forest, grow::plant, order::Pool};
    use super::*;
    use crate::Context;
    use crate::data::{Matrix, View};
    use crate::random::Seed;
    use crate::simulate::Simulated;

    #[test]
    fn masks_agree_with_walking_permuted_rows() {
        let table = Simulated::new(&[150, 60, 20], 5, 3, 1.0, 4);
        let data = table.training();
        let ground = Ground::new(Forest::default(), &data, &Context::new(0)).unwrap();
        for mut tree in plant(&ground, &Pool::new(&[0, 1, 2, 3, 4]), 2, (0..10).map(Seed)) {
            let (mut bag, mut shares) = (OutOfBag::new(&ground, &mut tree), Vec::new());
            bag.appraise(&ground, &tree, |index| index, &mut Vec::new(), &mut shares);
            let accuracy = |permuted: usize| -> f64 {
                let blocks = bag.rows.chunks(bag.block_len).map(|rows| {
                    let turn = 1 + tree.seed.child(3 + permuted).rng().below(rows.len() - 1);
                    let donor = |i: usize, j| {
                        rows[if j == permuted { (i + turn) % rows.len() } else { i }] as usize
                    };
                    let x = Matrix::from_fn(rows.len(), 5, |i, j| table.x.column(j)[donor(i, j)]);
                    let pairs = tree.predict(&ground, &View::new(&x)).into_iter().zip(rows);
                    let hits = pairs.filter(|&(class, &row)| class == table.y[row as usize]);
                    hits.map(|(class, _)| ground.class_weights[class as usize]).sum::<f64>()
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
