//! A tree while it grows: nodes keep their rows and their place in the order of features, so they can grow again.

use std::hint::select_unpredictable;

use super::data::ForestData;
use super::model::{Branch, FittedTree};
use crate::data::first_max;
use crate::kernels::split::{Cut, Entry};
use crate::random::Seed;

/// A node that could be split. Leaves are only a link in their parent.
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
    pub split: Option<NodeSplit>,
}

/// The best cut among a node's candidates.
#[derive(Clone, Copy, Debug)]
pub struct NodeSplit {
    pub feature: u32,
    /// The feature's place in the node's order.
    pub place: u32,
    pub gain: f32,
    pub threshold: f32,
    /// Left and right.
    pub children: [Link; 2],
}

/// What a split leads to: a class, or after all classes a node. One index serves both, so passes need no branch.
/// The leaf of a regression is its level, far beyond the nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link(pub u32);

impl Link {
    pub const FIRST_NODE: usize = 256;
    const FIRST_LEVEL: u32 = 1 << 31;

    pub fn to_node(index: usize) -> Self {
        Self((Self::FIRST_NODE + index) as u32)
    }

    /// The node's index, unless this is a leaf.
    pub fn node(self) -> Option<usize> {
        (self.0 as i32 >= Self::FIRST_NODE as i32).then(|| self.0 as usize - Self::FIRST_NODE)
    }

    /// Its index among the classes and the nodes. All levels share the first.
    #[inline]
    pub fn slot(self) -> usize {
        (self.0 as i32).max(0) as usize
    }

    /// A leaf's class or level.
    pub fn leaf(self) -> u32 {
        self.0 & !Self::FIRST_LEVEL
    }
}

/// Node 0 is the root, and a parent stands before its children.
#[derive(Debug)]
pub struct Tree {
    pub seed: Seed,
    pub entries: Vec<Entry>,
    pub out_of_bag: Vec<u32>,
    pub nodes: Vec<Node>,
    /// A leaf when the bag has one class.
    pub root: Link,
}

impl Tree {
    /// A bootstrap sample under a root that has yet to be split.
    pub fn new(data: &ForestData, seed: Seed) -> Self {
        let (entries, out_of_bag) = data.bootstrap(seed.child(0));
        let classes = entries.iter().fold(0, |classes, &entry| classes | class_bit(data, entry));
        let (end, nodes) = (entries.len() as u32, Vec::with_capacity(entries.len() / 3));
        let mut tree = Self { seed, entries, out_of_bag, nodes, root: Link(0) };
        tree.root = tree.add_node(data, seed.child(1), 0, end, classes);
        tree
    }

    #[inline]
    fn add_node(
        &mut self,
        data: &ForestData,
        seed: Seed,
        start: u32,
        end: u32,
        classes: u64,
    ) -> Link {
        let node = Node { seed, start, end, classes, cursor: 0, attached: true, split: None };
        let first = data.packing.class(self.entries[start as usize]);
        let is_alike =
            || self.entries_of(&node).iter().all(|&entry| data.packing.class(entry) == first);
        let is_one_bit = classes & (classes - 1) == 0;
        if data.packing.has_numbers() {
            let draws = || {
                self.entries_of(&node).iter().map(|&entry| data.packing.weight(entry)).sum::<u32>()
            };
            if end - start <= data.leaf_size && draws() <= data.leaf_size
                || is_one_bit && is_alike()
            {
                return self.as_leaf(data, &node);
            }
        } else if is_one_bit && (data.n_classes <= 64 || is_alike()) {
            return Link(first.into());
        }
        self.nodes.push(node);
        Link::to_node(self.nodes.len() - 1)
    }

    /// The rows of a node.
    pub fn entries_of(&self, node: &Node) -> &[Entry] {
        &self.entries[node.start as usize..node.end as usize]
    }

    /// Splits a node anew, by the `cut` of the `feature` at `place` in its order. Its children are added last.
    pub fn split(
        &mut self,
        data: &ForestData,
        node: usize,
        feature: u32,
        place: u32,
        cut: Cut,
        spare: &mut Vec<Entry>,
    ) {
        self.unsplit(node);
        let Node { seed, start, end, .. } = self.nodes[node];
        let (entries, rank_of) =
            (&mut self.entries[start as usize..end as usize], data.ranks.column(feature));
        // One pass without a branch deals the rows to the two ends, and finds each side's classes and nearest row.
        let (mut n_left, mut classes, mut low, mut high) = (0, [0, 0], 0, u64::MAX);
        spare.clear();
        spare.extend_from_slice(entries);
        for (&entry, last) in spare.iter().zip((0..entries.len()).rev()) {
            let rank = rank_of(entry.row);
            let left = select_unpredictable(rank <= cut.rank(), u64::MAX, 0);
            let (key, bit) = (u64::from(rank) << 32 | u64::from(entry.row), class_bit(data, entry));
            low = select_unpredictable(key & left > low, key, low);
            high = select_unpredictable(key | left < high, key, high);
            classes = [classes[0] | bit & left, classes[1] | bit & !left];
            entries[n_left + (last & !left as usize)] = entry;
            n_left += left as usize & 1;
        }
        let column = data.training.x.column(feature as usize);
        let (low, high) = (column.get(low as u32 as usize), column.get(high as u32 as usize));
        // Between neighbouring floats the midpoint can round up, which would send `high` left.
        let threshold = Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low);
        let middle = start + n_left as u32;
        let children = [
            self.add_node(data, seed.child(0), start, middle, classes[0]),
            self.add_node(data, seed.child(1), middle, end, classes[1]),
        ];
        self.nodes[node].split =
            cut.gain().map(|gain| NodeSplit { feature, place, gain, threshold, children });
    }

    /// Takes a node's split away, and detaches all below it.
    #[inline]
    pub fn unsplit(&mut self, node: usize) {
        // Children stand after their parent, so one pass finds every descendant.
        let end = if self.nodes[node].split.is_some() { self.nodes.len() } else { node };
        for index in node..end {
            if index == node || !self.nodes[index].attached {
                let children =
                    self.nodes[index].split.take().into_iter().flat_map(|split| split.children);
                children
                    .filter_map(Link::node)
                    .for_each(|child| self.nodes[child].attached = false);
            }
        }
    }

    /// Removes detached nodes. Fills `former` with the former index of each node that stays.
    pub fn compact(&mut self, former: &mut Vec<u32>) {
        former.clear();
        former.extend(
            (0..self.nodes.len() as u32).filter(|&index| self.nodes[index as usize].attached),
        );
        for (index, &old) in former.iter().enumerate() {
            self.nodes[index] = self.nodes[old as usize];
            for child in self.nodes[index].split.iter_mut().flat_map(|split| &mut split.children) {
                if let Some(old) = child.node() {
                    *child = Link::to_node(former.partition_point(|&other| (other as usize) < old));
                }
            }
        }
        self.nodes.truncate(former.len());
    }

    /// Where a node leads, whether or not it could be split.
    #[inline]
    pub fn children(&self, data: &ForestData, node: &Node) -> [Link; 2] {
        node.split.map_or_else(|| [self.as_leaf(data, node); 2], |split| split.children)
    }

    /// A node's mean level, or its heaviest class. The node's seed settles a tie.
    pub fn as_leaf(&self, data: &ForestData, node: &Node) -> Link {
        if data.packing.has_numbers() {
            let (sum, draws) = self.entries_of(node).iter().fold((0, 0), |(sum, draws), &entry| {
                let weight = u64::from(data.packing.weight(entry));
                (sum + weight * u64::from(data.labels[entry.row as usize]), draws + weight)
            });
            return Link(Link::FIRST_LEVEL | (sum / draws) as u32);
        }
        let mut weights: Vec<(u32, u64)> =
            (0..data.n_classes).map(|c| (0, node.seed.child(2 + c).0)).collect();
        for &entry in self.entries_of(node) {
            weights[data.packing.class(entry) as usize].0 += data.packing.weight(entry);
        }
        Link(first_max(&weights) as u32)
    }

    /// What prediction needs of the tree.
    pub fn fitted(&self, data: &ForestData) -> FittedTree {
        let target = |link: Link| {
            select_unpredictable(
                link.node().is_some(),
                (link.0 as i32).wrapping_sub(Link::FIRST_NODE as i32),
                !link.leaf() as i32,
            )
        };
        let leaf = |link| Branch(0, 0.0, [target(link); 2]);
        let branch = |node: &Node| match node.split {
            Some(NodeSplit { feature, threshold, children: [left, right], .. }) => {
                Branch(feature, threshold, [target(left), target(right)])
            }
            None => leaf(self.as_leaf(data, node)),
        };
        FittedTree(if self.nodes.is_empty() {
            vec![leaf(self.root)]
        } else {
            self.nodes.iter().map(branch).collect()
        })
    }
}

#[inline]
fn class_bit(data: &ForestData, entry: Entry) -> u64 {
    1 << (data.packing.class(entry) % 64)
}
