//! The sets of samples that are never split.

use super::{Levels, Study};

impl Study {
    /// The number of independent units.
    pub fn n_groups(&self) -> usize {
        self.groups.iter().collect::<std::collections::HashSet<_>>().len()
    }

    /// What those are called, for a message.
    pub fn units(&self) -> &'static str {
        if self.n_groups() < self.ids.len() { "groups" } else { "samples" }
    }

    /// Makes each level of `subjects` a group.
    pub fn set_subjects(&mut self, subjects: Levels) {
        self.groups = subjects.of_row.iter().map(|&level| level as u32).collect();
        self.subjects = Some(subjects);
    }

    /// Joins the groups of the rows in each of `sets`.
    pub fn join(&mut self, sets: &[Vec<usize>]) {
        let mut parents: Vec<usize> = (0..self.groups.len()).collect();
        let root = |parents: &[usize], mut group: usize| {
            while parents[group] != group {
                group = parents[group];
            }
            group
        };
        for set in sets {
            let roots: Vec<usize> =
                set.iter().map(|&row| root(&parents, self.groups[row] as usize)).collect();
            roots.iter().for_each(|&other| parents[other] = roots[0]);
        }
        self.groups.iter_mut().for_each(|group| *group = root(&parents, *group as usize) as u32);
    }
}
