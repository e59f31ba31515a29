//! What would flatter a score: samples that are copies of each other, and features that are copies of the label.

use crate::data::{Column, View, identical_rows};

/// A value's frequency is judged from so many rows.
const SAMPLED: usize = 256;

/// Each set of identical rows that cannot be put down to chance. Rows of a sparse or narrow table often agree, and are
/// no less independent for it.
pub fn copies(x: &View) -> Vec<Vec<usize>> {
    let n = x.n_rows();
    let others = x.with_rows(&(0..n).step_by(n.div_ceil(SAMPLED)).collect::<Vec<_>>());
    // There are about n² pairs that could agree, and the margin allows for features that go together.
    let bar = 2.0 * libm::log(n as f64) + 10.0;
    let surprise = |j: usize, row: usize| {
        let value = x.column(j).get(row);
        let alike = others
            .column(j)
            .iter()
            .filter(|other| *other == value || other.is_nan() && value.is_nan());
        libm::log(others.n_rows() as f64 / alike.count().max(1) as f64)
    };
    let mut sets = identical_rows(x);
    sets.retain(|set| {
        let mut sum = 0.0;
        (0..x.n_columns()).any(|j| {
            sum += surprise(j, set[0]);
            sum > bar
        })
    });
    sets
}

/// Joins the groups of the rows in each of `sets`.
pub fn join(groups: &[u32], sets: &[Vec<usize>]) -> Vec<u32> {
    let mut parents: Vec<usize> = (0..groups.len()).collect();
    let root = |parents: &[usize], mut group: usize| {
        while parents[group] != group {
            group = parents[group];
        }
        group
    };
    for set in sets {
        let roots: Vec<usize> =
            set.iter().map(|&row| root(&parents, groups[row] as usize)).collect();
        roots.iter().for_each(|&other| parents[other] = roots[0]);
    }
    groups.iter().map(|&group| root(&parents, group as usize) as u32).collect()
}

/// Whether a feature that varies has one value in each class.
pub fn follows_class(column: Column, y: &[u8], n_classes: usize) -> bool {
    let (mut of_class, mut count) = ([f32::NAN; 256], 0);
    let is_settled =
        column.measured().zip(y).filter(|(value, _)| !value.is_nan()).all(|(value, &class)| {
            count += 1;
            let before = std::mem::replace(&mut of_class[usize::from(class)], value);
            before.is_nan() || before == value
        });
    // With few samples a class, a genotype can do that by chance.
    is_settled && count >= 4 * n_classes
}
