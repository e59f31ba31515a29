//! Labelled rows: all that a selector or a learner may see.

use std::sync::Arc;

use super::View;

/// Labelled rows to learn from.
///
/// Every value is finite. A column may be constant, and a class may have one row or none.
/// Columns stand in the order of a seeded hash of their names, so the lower index is a fair last tie-break.
#[derive(Clone, Debug)]
pub struct Training<'a> {
    /// The values.
    pub x: View<'a>,
    /// The class of each row, below `n_classes`.
    pub y: Arc<[u8]>,
    /// The number of classes in the study.
    pub n_classes: usize,
    /// The group of each row. Without groups, each row has a number of its own.
    pub groups: Arc<[u32]>,
}

impl<'a> Training<'a> {
    /// Rows that are independent of each other.
    pub fn new(x: View<'a>, y: &[u8], n_classes: usize) -> Self {
        assert_eq!(x.n_rows(), y.len(), "each row needs a class");
        Self { x, y: y.into(), n_classes, groups: (0..y.len() as u32).collect() }
    }

    /// The number of samples.
    pub fn n_rows(&self) -> usize {
        self.y.len()
    }

    /// The number of features.
    pub fn n_features(&self) -> usize {
        self.x.n_columns()
    }

    /// The given rows, in the given order.
    pub fn with_rows(&self, rows: &[usize]) -> Self {
        Self {
            x: self.x.with_rows(rows),
            y: rows.iter().map(|&row| self.y[row]).collect(),
            n_classes: self.n_classes,
            groups: rows.iter().map(|&row| self.groups[row]).collect(),
        }
    }

    /// The given features, in the given order.
    pub fn with_features(&self, features: &[usize]) -> Self {
        Self { x: self.x.with_columns(features), ..self.clone() }
    }

    /// The two-class problem of `class` (1) against the rest (0).
    pub fn one_against_rest(&self, class: u8) -> Self {
        Self {
            y: self.y.iter().map(|&y| u8::from(y == class)).collect(),
            n_classes: 2,
            ..self.clone()
        }
    }

    /// Each row's group, numbered from 0 in order of appearance, and the number of groups.
    pub fn dense_groups(&self) -> (Vec<u32>, usize) {
        let mut numbers = std::collections::HashMap::with_capacity(self.n_rows());
        let number = |&group: &u32| {
            let next = numbers.len() as u32;
            *numbers.entry(group).or_insert(next)
        };
        (self.groups.iter().map(number).collect(), numbers.len())
    }

    /// The number of rows in each class.
    pub fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.n_classes];
        self.y.iter().for_each(|&class| sizes[class as usize] += 1);
        sizes
    }

    /// The classes that have rows, ascending.
    pub fn present_classes(&self) -> Vec<u8> {
        let sizes = self.class_sizes();
        (0..self.n_classes).filter(|&class| sizes[class] > 0).map(|class| class as u8).collect()
    }

    /// The number of groups that have a row in each class.
    pub fn groups_by_class(&self) -> Vec<usize> {
        let pairs: std::collections::HashSet<_> = self.y.iter().zip(self.groups.iter()).collect();
        let mut counts = vec![0; self.n_classes];
        pairs.iter().for_each(|&(&class, _)| counts[class as usize] += 1);
        counts
    }

    /// The rows of each group, in order of appearance.
    pub fn rows_by_group(&self) -> Vec<Vec<usize>> {
        let (groups, n_groups) = self.dense_groups();
        let mut rows = vec![Vec::new(); n_groups];
        groups.iter().enumerate().for_each(|(row, &group)| rows[group as usize].push(row));
        rows
    }

    /// The weight of a row of each class: equal, or such that every class present weighs the same.
    /// Either way the rows' weights average 1.
    pub fn class_weights(&self, balanced: bool) -> Vec<f64> {
        let sizes = self.class_sizes();
        let share = self.n_rows() as f64 / sizes.iter().filter(|&&size| size > 0).count() as f64;
        sizes
            .iter()
            .map(|&size| if balanced && size > 0 { share / size as f64 } else { 1.0 })
            .collect()
    }
}
