//! The tables of one study, such as its mRNA and its proteins, which stand side by side in one matrix.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// One of several tables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// What to call it.
    pub name: String,
    /// Its features' columns.
    pub columns: Range<usize>,
    /// How many samples were left out for lacking it.
    pub n_lacking: usize,
    /// The covariates that were columns of it.
    pub kept: Vec<String>,
}

/// The tables that a matrix was joined from, in its order. One table alone is not listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tables(pub Vec<Block>);

impl Tables {
    /// Their number.
    pub fn count(&self) -> usize {
        self.0.len().max(1)
    }

    /// The table that a column is of.
    pub fn of(&self, column: usize) -> usize {
        self.0.partition_point(|own| own.columns.end <= column)
    }

    /// A table's name, if there are several.
    pub fn name(&self, table: usize) -> Option<&str> {
        self.0.get(table).map(|own| &*own.name)
    }

    /// Each table's part of so many columns.
    pub fn columns(&self, n_columns: usize) -> Vec<Range<usize>> {
        (0..self.count())
            .map(|table| self.0.get(table).map_or(0..n_columns, |own| own.columns.clone()))
            .collect()
    }

    /// Refuses tables that do not part so many columns among them.
    pub fn check(&self, n_columns: usize) -> Result<()> {
        let next = |start: usize, own: Range<usize>| {
            (own.start == start && own.end > start).then_some(own.end)
        };
        match self.columns(n_columns).into_iter().try_fold(0, next) {
            Some(end) if end == n_columns => Ok(()),
            _ => Err(Error::data(format!(
                "the tables do not part the {n_columns} features among them"
            ))),
        }
    }
}

/// The name of a feature that several tables have.
pub fn qualified(table: &str, feature: &str) -> String {
    format!("{table}:{feature}")
}
