//! Rows with their outcomes: all that a selector or a learner may see.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Balance, Classes, Target, pick};
use crate::data::View;
use crate::schema::Gaps;

/// Rows to learn from.
///
/// Once prepared, every value is finite, though a column may be constant. Candidates stand in the order of a seeded
/// hash of their names, so the lower index is a fair last tie-break.
#[derive(Clone, Debug)]
pub struct Training<'a> {
    /// The values: the candidates for a panel, and then the covariates.
    pub x: View<'a>,
    /// The outcome and the weight of each row.
    pub y: Target,
    /// The group of each row. Without groups, each row has a number of its own.
    pub groups: Arc<[u32]>,
    /// The batch of each row, if there are batches.
    pub batches: Option<Arc<[u32]>>,
    /// The table of each candidate, if there are several.
    pub tables: Option<Arc<[u32]>>,
    /// How many more candidates a screen has passed over. The best of many is better by luck alone.
    pub n_screened_out: usize,
    /// How many of the columns are in every model.
    pub n_covariates: usize,
    /// How any subset of the rows fills its gaps.
    pub gaps: Gaps,
}

impl<'a> Training<'a> {
    /// Independent rows without covariates, in classes that count equally.
    pub fn new(x: View<'a>, classes: &[u8], n_classes: usize) -> Self {
        Self::of(x, Target::Classes(Classes::new(classes, n_classes)))
    }

    /// Independent rows without covariates, with any outcome.
    pub fn of(x: View<'a>, y: Target) -> Self {
        assert_eq!(x.n_rows(), y.n_rows(), "each row needs an outcome");
        Self {
            groups: (0..x.n_rows() as u32).collect(),
            x,
            y,
            batches: None,
            tables: None,
            n_screened_out: 0,
            n_covariates: 0,
            gaps: Gaps::Auto,
        }
    }

    /// The number of samples.
    pub fn n_rows(&self) -> usize {
        self.x.n_rows()
    }

    /// The number of columns, covariates included.
    pub fn n_features(&self) -> usize {
        self.x.n_columns()
    }

    /// The number of columns that a panel may take.
    pub fn n_candidates(&self) -> usize {
        self.n_features() - self.n_covariates
    }

    /// The classes, for an algorithm that takes no other outcome.
    #[inline]
    pub fn classes(&self) -> &Classes {
        self.y.classes()
    }

    /// The given rows, in the given order.
    pub fn with_rows(&self, rows: &[usize]) -> Self {
        let (groups, batches) =
            (pick(&self.groups, rows), self.batches.as_ref().map(|all| pick(all, rows)));
        Self {
            x: self.x.with_rows(rows),
            y: self.y.take(rows),
            groups,
            batches,
            tables: self.tables.clone(),
            ..*self
        }
    }

    /// The same rows and columns, with other values.
    pub fn with_values<'b>(&self, x: View<'b>) -> Training<'b> {
        Training {
            x,
            y: self.y.clone(),
            groups: self.groups.clone(),
            batches: self.batches.clone(),
            tables: self.tables.clone(),
            n_screened_out: self.n_screened_out,
            n_covariates: self.n_covariates,
            gaps: self.gaps,
        }
    }

    /// The given columns alone, in the given order, all as candidates.
    pub fn with_features(&self, features: &[usize]) -> Self {
        Self {
            n_covariates: 0,
            tables: self.tables_of(features),
            ..self.with_values(self.x.with_columns(features))
        }
    }

    /// The candidates alone.
    pub fn candidates(&self) -> Self {
        match self.n_covariates {
            0 => self.clone(),
            _ => self.with_features(&(0..self.n_candidates()).collect::<Vec<_>>()),
        }
    }

    /// The columns of a model on `panel`: those, and then the covariates.
    pub fn model_columns(&self, panel: &[usize]) -> Vec<usize> {
        panel.iter().copied().chain(self.n_candidates()..self.n_features()).collect()
    }

    /// Only the candidates `panel`, and the covariates.
    pub fn with_panel(&self, panel: &[usize]) -> Self {
        Self {
            tables: self.tables_of(panel),
            ..self.with_values(self.x.with_columns(&self.model_columns(panel)))
        }
    }

    /// The table that a column is of. A covariate counts to the first.
    pub fn table_of(&self, column: usize) -> usize {
        self.tables.as_ref().and_then(|all| all.get(column)).map_or(0, |&table| table as usize)
    }

    fn tables_of(&self, columns: &[usize]) -> Option<Arc<[u32]>> {
        self.tables.as_ref().map(|_| columns.iter().map(|&j| self.table_of(j) as u32).collect())
    }

    /// The number of tables, up to the last that has a candidate.
    pub fn n_tables(&self) -> usize {
        self.tables.iter().flat_map(|all| all.iter()).max().map_or(1, |&last| last as usize + 1)
    }

    /// The candidates of one table.
    pub fn columns_of(&self, table: usize) -> Vec<usize> {
        (0..self.n_candidates()).filter(|&j| self.table_of(j) == table).collect()
    }

    /// Those alone.
    pub fn of_table(&self, table: usize) -> Self {
        if self.tables.is_none() {
            self.candidates()
        } else {
            self.with_features(&self.columns_of(table))
        }
    }

    /// The same rows, weighed by `balance`.
    pub fn weighted(&self, balance: Balance) -> Self {
        Self { y: self.y.weighted(balance), ..self.clone() }
    }

    /// The two-class problem of `class` (1) against the rest (0).
    pub fn one_against_rest(&self, class: u8) -> Self {
        Self { y: Target::Classes(self.classes().one_against_rest(class)), ..self.clone() }
    }

    /// Each row's group, numbered from 0 in order of appearance, and the number of groups.
    pub fn dense_groups(&self) -> (Vec<u32>, usize) {
        let mut numbers = HashMap::with_capacity(self.n_rows());
        let number = |&group: &u32| {
            let next = numbers.len() as u32;
            *numbers.entry(group).or_insert(next)
        };
        (self.groups.iter().map(number).collect(), numbers.len())
    }

    /// The number of groups that have a row in each stratum.
    pub fn groups_by_stratum(&self) -> Vec<usize> {
        let strata = self.y.strata();
        let pairs: HashSet<_> = strata.of_row.iter().zip(self.groups.iter()).collect();
        let mut counts = vec![0; strata.count];
        pairs.iter().for_each(|&(&stratum, _)| counts[usize::from(stratum)] += 1);
        counts
    }

    /// The number of groups that tell of the outcome: for survival those with an event, and otherwise all.
    pub fn n_telling_groups(&self) -> usize {
        let is_telling = |&row: &usize| !matches!(&self.y, Target::Survival(y) if !y.events[row]);
        (0..self.n_rows())
            .filter(is_telling)
            .map(|row| self.groups[row])
            .collect::<HashSet<_>>()
            .len()
    }

    /// The rows of each group, in order of appearance.
    pub fn rows_by_group(&self) -> Vec<Vec<usize>> {
        let (groups, n_groups) = self.dense_groups();
        let mut rows = vec![Vec::new(); n_groups];
        groups.iter().enumerate().for_each(|(row, &group)| rows[group as usize].push(row));
        rows
    }
}
