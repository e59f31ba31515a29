//! A tree while it grows: nodes keep their rows and their place in the order of features, so they can grow again.

use super::ground::Ground;
use super::model::{Branch, Fitted};
use crate::data::View;
use crate::kernels::split::Entry;
use crate::learn::first_max;
use crate::random::Seed;

/// A node that is not pure. Pure ones are only a class in their parent.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Derived from the path from the root, so it does not depend on when the node grew.
    pub seed: Seed,
    /// The node's rows are `entries[start..end]`.
    pub start: u32,
    pub end: u32,
    /// Bit `c % 64` is set for each class `c` among them.
    pub classes: u64,
    /// The candidates are the surviving features before this place in the node's order.
    pub cursor: u32,
    /// False once an ancestor has split anew.
    pub attached: bool,
    /// None while no candidate can split the rows.
    pub split: Option<Split>,
}

/// The best cut among a node's candidates.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub feature: u32,
    /// The feature's place in the node's order.
    pub place: u32,
    pub gain: f32,
    pub threshold: f32,
    /// Left and right.
    pub children: [Link; 2],
}

/// What a split leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Node(u32),
    Leaf(u8),
}

/// Node 0 is the root, and a parent stands before its children.
#[derive(Debug)]
pub struct Tree {
    pub seed: Seed,
    pub entries: Vec<Entry>,
    pub out_of_bag: Vec<u32>,
    pub nodes: Vec<Node>,
}

impl Tree {
    /// A bootstrap sample under a root that has yet to be split. A bag of one class has no nodes.
    pub fn new(ground: &Ground, seed: Seed) -> Self {
        let (entries, out_of_bag) = ground.bootstrap(seed.child(0));
        let (end, nodes) = (entries.len(), Vec::with_capacity(entries.len() / 3));
        let mut tree = Self { seed, entries, out_of_bag, nodes };
        tree.add_node(ground, seed.child(1), 0, end);
        tree
    }

    fn add_node(&mut self, ground: &Ground, seed: Seed, start: usize, end: usize) -> Link {
        let first = ground.packing.class(self.entries[start]);
        let (classes, mixed) =
            self.entries[start..end].iter().fold((0, 0), |(classes, mixed), &entry| {
                let class = ground.packing.class(entry);
                (classes | 1 << (class % 64), mixed | class ^ first)
            });
        if mixed == 0 {
            return Link::Leaf(first);
        }
        let (start, end) = (start as u32, end as u32);
        self.nodes.push(Node { seed, start, end, classes, cursor: 0, attached: true, split: None });
        Link::Node(self.nodes.len() as u32 - 1)
    }

    /// The rows of a node.
    pub fn entries_of(&self, node: &Node) -> &[Entry] {
        &self.entries[node.start as usize..node.end as usize]
    }

    /// Splits a node anew: rows up to `rank` of `feature` go left. Returns the children.
    pub fn split(
        &mut self,
        ground: &Ground,
        node: usize,
        feature: u32,
        place: u32,
        gain: f32,
        rank: u16,
    ) -> [Link; 2] {
        self.unsplit(node);
        let Node { seed, start, end, .. } = self.nodes[node];
        let (start, end) = (start as usize, end as usize);
        let (entries, ranks) = (&mut self.entries[start..end], ground.ranks_of(feature));
        let mut n_left = 0;
        for index in 0..entries.len() {
            let left = ranks[entries[index].row as usize] <= rank;
            entries.swap(n_left, index);
            n_left += usize::from(left);
        }
        let column = ground.data.x.column(feature as usize);
        let value = |entry: &Entry| column.get(entry.row as usize);
        let low =
            entries[..n_left].iter().map(value).fold(f32::MIN, |a, b| if b > a { b } else { a });
        let high =
            entries[n_left..].iter().map(value).fold(f32::MAX, |a, b| if b < a { b } else { a });
        // Between neighbouring floats the midpoint can round up, which would send `high` left.
        let threshold = Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low);
        let children = [
            self.add_node(ground, seed.child(0), start, start + n_left),
            self.add_node(ground, seed.child(1), start + n_left, end),
        ];
        self.nodes[node].split = Some(Split { feature, place, gain, threshold, children });
        children
    }

    /// Takes a node's split away, and detaches all below it.
    pub fn unsplit(&mut self, node: usize) {
        let Some(split) = self.nodes[node].split.take() else { return };
        // Children stand after their parent, so one pass finds every descendant.
        self.detach(split);
        for index in node + 1..self.nodes.len() {
            if !self.nodes[index].attached
                && let Some(split) = self.nodes[index].split.take()
            {
                self.detach(split);
            }
        }
    }

    fn detach(&mut self, split: Split) {
        for child in split.children {
            if let Link::Node(child) = child {
                self.nodes[child as usize].attached = false;
            }
        }
    }

    /// Removes detached nodes. Returns the former index of each node that stays.
    pub fn compact(&mut self) -> Vec<u32> {
        let kept: Vec<u32> = (0..self.nodes.len() as u32)
            .filter(|&index| self.nodes[index as usize].attached)
            .collect();
        if kept.len() < self.nodes.len() {
            self.nodes.retain(|node| node.attached);
            for split in self.nodes.iter_mut().filter_map(|node| node.split.as_mut()) {
                for child in &mut split.children {
                    if let Link::Node(index) = child {
                        *index = kept.partition_point(|kept| kept < index) as u32;
                    }
                }
            }
        }
        kept
    }

    /// The root, which is a leaf when the bag has one class.
    pub fn root(&self, ground: &Ground) -> Link {
        if self.nodes.is_empty() {
            Link::Leaf(ground.packing.class(self.entries[0]))
        } else {
            Link::Node(0)
        }
    }

    /// The heaviest class of a node that could not be split. The node's seed settles a tie.
    pub fn majority(&self, ground: &Ground, node: &Node) -> u8 {
        let mut weights: Vec<(u32, u64)> =
            (0..ground.data.n_classes).map(|c| (0, node.seed.child(2 + c).0)).collect();
        for &entry in self.entries_of(node) {
            weights[ground.packing.class(entry) as usize].0 += ground.packing.weight(entry);
        }
        first_max(&weights) as u8
    }

    /// What prediction needs of the tree.
    pub fn fitted(&self, ground: &Ground) -> Fitted {
        let target = |link: Link| match link {
            Link::Node(index) => index as i32,
            Link::Leaf(class) => !i32::from(class),
        };
        let leaf = |link| Branch(0, 0.0, [target(link); 2]);
        let mut branches: Vec<Branch> = (self.nodes.iter())
            .map(|node| match node.split {
                Some(split) => Branch(split.feature, split.threshold, split.children.map(target)),
                None => leaf(Link::Leaf(self.majority(ground, node))),
            })
            .collect();
        if branches.is_empty() {
            branches.push(leaf(self.root(ground)));
        }
        Fitted(branches)
    }

    /// The class that the tree gives each row of `x`.
    pub fn predict(&self, ground: &Ground, x: &View) -> Vec<u8> {
        let fitted = self.fitted(ground);
        (0..x.n_rows()).map(|row| fitted.predict(x, row)).collect()
    }
}
