//! Stratified folds that never split a group.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::Result;
use crate::random::Seed;
use crate::target::Training;
use crate::transform::impute::impute;

/// The fold of each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Folds {
    /// The number of folds, none of them empty.
    pub count: usize,
    /// Each row's fold.
    pub of_row: Vec<usize>,
}

impl Folds {
    /// Deals the groups, largest first and otherwise at random, each to the fold that most lacks its strata.
    /// With fewer groups than `count`, each is a fold.
    pub fn stratified(data: &Training, count: usize, seed: Seed) -> Self {
        let (mut groups, strata) = (data.rows_by_group(), data.y.strata());
        seed.rng().shuffle(&mut groups);
        groups.sort_by_key(|rows| (Reverse(rows.len()), strata.of_row[rows[0]]));
        let (count, sizes) = (count.min(groups.len()), strata.sizes());
        let (mut held, mut totals) = (vec![vec![0.0; strata.count]; count], vec![0; count]);
        let mut of_row = vec![0; data.n_rows()];
        for rows in groups {
            let strata = || rows.iter().map(|&row| usize::from(strata.of_row[row]));
            let crowding = |fold: usize| {
                strata().map(|s| held[fold][s] / (sizes[s] as f64).powi(2)).sum::<f64>()
            };
            let fold = (0..count)
                .min_by(|&a, &b| {
                    crowding(a).total_cmp(&crowding(b)).then(totals[a].cmp(&totals[b]))
                })
                .unwrap_or_default();
            strata().for_each(|stratum| held[fold][stratum] += 1.0);
            totals[fold] += rows.len();
            rows.iter().for_each(|&row| of_row[row] = fold);
        }
        Self { count, of_row }
    }

    /// The rows in `fold`.
    pub fn inside(&self, fold: usize) -> Vec<usize> {
        (0..self.of_row.len()).filter(|&row| self.of_row[row] == fold).collect()
    }

    /// The rows in none of `folds`.
    pub fn outside(&self, folds: &[usize]) -> Vec<usize> {
        (0..self.of_row.len()).filter(|&row| !folds.contains(&self.of_row[row])).collect()
    }

    /// The rows that may teach a model for `folds`. Given folds can divide a group, and its other rows are then left out.
    pub fn training(&self, data: &Training, folds: &[usize]) -> Vec<usize> {
        let is_clear =
            |rows: &Vec<usize>| rows.iter().all(|&row| !folds.contains(&self.of_row[row]));
        let mut rows: Vec<usize> =
            data.rows_by_group().into_iter().filter(is_clear).flatten().collect();
        rows.sort_unstable();
        rows
    }

    /// Holds one fold out. Both parts are imputed from the rest.
    pub fn split<'a>(&self, data: &Training<'a>, fold: usize) -> Split<'a> {
        Split::new(data, &self.outside(&[fold]), &self.inside(fold))
    }
}

/// Rows to learn from, and rows to score.
#[derive(Clone, Debug)]
pub struct Split<'a> {
    /// The rows to learn from.
    pub train: Training<'a>,
    /// The rows to score, imputed from the others.
    pub test: Training<'a>,
    /// Where those are in the rows that were split.
    pub test_rows: Vec<usize>,
}

impl<'a> Split<'a> {
    /// Takes the given rows of `data`, for tuning.
    pub fn new(data: &Training<'a>, train: &[usize], test: &[usize]) -> Self {
        // Shuffled labels can leave so few groups that an inner fold has nothing else to learn from.
        let train = if train.is_empty() { test } else { train };
        Self::of_prepared(&impute(data, train), train, test)
    }

    /// Takes the given rows of `data`, which has been prepared from `train` alone.
    pub fn of_prepared(data: &Training<'a>, train: &[usize], test: &[usize]) -> Self {
        Self { train: data.with_rows(train), test: data.with_rows(test), test_rows: test.to_vec() }
    }
}

/// The most cells of a table whose folds run side by side.
pub const SMALL_TABLE: usize = 8_000_000;

/// Does `count` pieces of work on `data`: side by side if the table is small, and otherwise one after another, since
/// each may hold a copy of it. Large tables have enough parallel work within a piece.
pub fn map_parts<T: Send>(
    data: &Training,
    count: usize,
    work: impl Fn(usize) -> Result<T> + Sync + Send,
) -> Result<Vec<T>> {
    if data.n_rows() * data.n_features() <= SMALL_TABLE {
        (0..count).into_par_iter().with_max_len(1).map(work).collect()
    } else {
        (0..count).map(work).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::Simulated;

    #[test]
    fn classes_are_spread_evenly_and_groups_stay_whole() {
        let table = Simulated::new(&[33, 12, 3], 1, 0, 0.0, 0);
        for group_size in [1, 3] {
            let data = Training {
                groups: (0..48).map(|row| row / group_size).collect(),
                ..table.training()
            };
            let folds = Folds::stratified(&data, 5, Seed(2));
            assert!(
                folds
                    .of_row
                    .chunks(group_size as usize)
                    .all(|group| group.iter().all(|&f| f == group[0]))
            );
            for class in 0..3 {
                let sizes =
                    (0..5).map(|fold| data.with_rows(&folds.inside(fold)).classes().sizes()[class]);
                assert!(sizes.clone().max().unwrap() - sizes.min().unwrap() <= group_size as usize);
            }
        }
    }
}
