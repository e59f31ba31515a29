//! Grows many trees a level at a time, so that the split kernel always has enough candidates to fill its lanes.

use super::data::ForestData;
use super::order::Pool;
use super::tree::Tree;
use crate::kernels::level;
use crate::kernels::split::{Request, best_cuts};
use crate::random::Seed;

/// A node that must try `count` more candidates.
#[derive(Clone, Copy, Debug, Default)]
pub struct PendingNode {
    tree: u32,
    node: u32,
    count: u32,
    n_rows: u32,
}

impl PendingNode {
    pub fn new(trees: &[Tree], tree: usize, node: usize, count: u32) -> Self {
        let n_rows = trees[tree].nodes[node].end - trees[tree].nodes[node].start;
        Self { tree: tree as u32, node: node as u32, count, n_rows }
    }

    /// The logarithm of the node's size in quarters of an octave, rounded down.
    fn size_class(&self) -> usize {
        ((self.n_rows as f32).to_bits() >> 21) as usize % 128
    }
}

/// Grows a tree from each seed, with `count` candidates a node.
pub fn plant(
    data: &ForestData,
    pool: &Pool,
    count: u32,
    seeds: impl Iterator<Item = Seed>,
) -> Vec<Tree> {
    let mut trees: Vec<Tree> = seeds.map(|seed| Tree::new(data, seed)).collect();
    let roots = (0..trees.len()).filter(|&tree| !trees[tree].nodes.is_empty());
    let tasks = roots.map(|tree| PendingNode::new(&trees, tree, 0, count)).collect();
    grow(data, pool, count, &mut trees, tasks, |_| ());
    trees
}

/// Carries out the `pending` tasks. Where a new candidate beats a node's split, the node splits anew, `changed` hears
/// of its tree, and the subtree grows with `count` candidates a node.
pub fn grow(
    data: &ForestData,
    pool: &Pool,
    count: u32,
    trees: &mut [Tree],
    mut pending: Vec<PendingNode>,
    mut changed: impl FnMut(usize),
) {
    let (mut features, mut places, mut tasks, mut spare) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    loop {
        // An ancestor that split anew has moved the rows of the nodes below it.
        pending.retain(|task| trees[task.tree as usize].nodes[task.node as usize].attached);
        if pending.is_empty() {
            return;
        }
        sort_by_size(&pending, &mut tasks);
        pending.clear();
        let spans = || {
            tasks.iter().scan(0, |end, task| {
                Some((task, std::mem::replace(end, *end + task.count as usize)..*end))
            })
        };
        let total = tasks.iter().map(|task| task.count as usize).sum();
        features.resize(total, 0);
        places.resize(total, 0);
        for (task, span) in spans() {
            let node = &mut trees[task.tree as usize].nodes[task.node as usize];
            node.cursor =
                pool.draw(node.seed, node.cursor, &mut features[span.clone()], &mut places[span]);
        }
        let mut requests = Vec::with_capacity(tasks.len());
        requests.extend(spans().map(|(task, span)| {
            let tree = &trees[task.tree as usize];
            let node = &tree.nodes[task.node as usize];
            Request {
                entries: tree.entries_of(node),
                classes: node.classes,
                candidates: &features[span],
            }
        }));
        for ((task, span), cut) in
            spans().zip(best_cuts(level(), &data.ranks, data.packing, &requests))
        {
            let (tree, index) = (task.tree as usize, task.node as usize);
            let (node, n_before) = (&trees[tree].nodes[index], trees[tree].nodes.len());
            // The standing split came earlier in the node's order, so it wins a tie.
            if node.attached && cut.gain() > node.split.map(|split| split.gain) {
                let winner = span.start + cut.candidate();
                trees[tree].split(data, index, features[winner], places[winner], cut, &mut spare);
                pending.extend(
                    (n_before..trees[tree].nodes.len())
                        .map(|child| PendingNode::new(trees, tree, child, count)),
                );
                changed(tree);
            }
        }
    }
}

/// A counting sort, since the kernel only needs neighbours of similar size.
fn sort_by_size(tasks: &[PendingNode], sorted: &mut Vec<PendingNode>) {
    let mut starts = [0u32; 128];
    tasks.iter().for_each(|task| starts[task.size_class()] += 1);
    starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    sorted.resize(tasks.len(), PendingNode::default());
    for &task in tasks {
        sorted[starts[task.size_class()] as usize] = task;
        starts[task.size_class()] += 1;
    }
}
