//! Grows many trees a level at a time, so that the split kernel always has enough candidates to fill its lanes.

use super::ground::Ground;
use super::order::Pool;
use super::tree::{Link, Tree};
use crate::kernels::level;
use crate::kernels::split::{Request, best_cuts};
use crate::random::Seed;

/// A node that must try `count` more candidates.
#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub tree: u32,
    pub node: u32,
    pub count: u32,
}

/// Grows a tree from each seed, with `count` candidates a node.
pub fn plant(
    ground: &Ground,
    pool: &Pool,
    count: u32,
    seeds: impl Iterator<Item = Seed>,
) -> Vec<Tree> {
    let mut trees: Vec<Tree> = seeds.map(|seed| Tree::new(ground, seed)).collect();
    let roots = (0..).zip(&trees).filter(|(_, tree)| !tree.nodes.is_empty());
    let tasks = roots.map(|(tree, _)| Task { tree, node: 0, count }).collect();
    grow(ground, pool, count, &mut trees, tasks, |_| ());
    trees
}

/// Carries out `tasks`. Where a new candidate beats a node's split, the node splits anew, `changed` hears of its
/// tree, and the subtree grows with `count` candidates a node.
pub fn grow(
    ground: &Ground,
    pool: &Pool,
    count: u32,
    trees: &mut [Tree],
    mut tasks: Vec<Task>,
    mut changed: impl FnMut(usize),
) {
    let (mut features, mut places, mut next) = (Vec::new(), Vec::new(), Vec::new());
    while !tasks.is_empty() {
        tasks.sort_by_cached_key(|task| {
            let node = &trees[task.tree as usize].nodes[task.node as usize];
            node.end - node.start
        });
        let total = tasks.iter().map(|task| task.count as usize).sum();
        features.resize(total, 0);
        places.resize(total, 0);
        let mut start = 0;
        for task in &tasks {
            let node = &mut trees[task.tree as usize].nodes[task.node as usize];
            let span = start..start + task.count as usize;
            start = span.end;
            node.cursor =
                pool.draw(node.seed, node.cursor, &mut features[span.clone()], &mut places[span]);
        }
        let mut rest = &features[..];
        let requests: Vec<Request> = (tasks.iter())
            .map(|task| {
                let (tree, candidates);
                (tree, (candidates, rest)) =
                    (&trees[task.tree as usize], rest.split_at(task.count as usize));
                let node = &tree.nodes[task.node as usize];
                Request { entries: tree.entries_of(node), classes: node.classes, candidates }
            })
            .collect();
        let cuts =
            best_cuts(level(), &ground.ranks, ground.data.n_rows(), ground.packing, &requests);
        let mut start = 0;
        for (task, cut) in tasks.drain(..).zip(cuts) {
            let (tree, first) = (&mut trees[task.tree as usize], start);
            start += task.count as usize;
            let node = &tree.nodes[task.node as usize];
            // The standing split came earlier in the node's order, so it wins a tie.
            let beats =
                |gain: &f32| node.attached && node.split.is_none_or(|split| *gain > split.gain);
            let Some(gain) = cut.gain().filter(beats) else { continue };
            let winner = first + cut.candidate();
            for child in tree.split(
                ground,
                task.node as usize,
                features[winner],
                places[winner],
                gain,
                cut.rank(),
            ) {
                if let Link::Node(node) = child {
                    next.push(Task { tree: task.tree, node, count });
                }
            }
            changed(task.tree as usize);
        }
        // An ancestor that split anew has moved the rows of the nodes below it.
        tasks.extend(
            next.drain(..)
                .filter(|task| trees[task.tree as usize].nodes[task.node as usize].attached),
        );
    }
}
