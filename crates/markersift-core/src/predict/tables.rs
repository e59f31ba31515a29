//! A model of several tables, of which each has a scale and a depth of its own.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Cohort, Predictor};
use crate::{Error, Result};

/// One of the tables that a model was trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelTable {
    /// Its name.
    pub name: String,
    /// Those of its features that the model looks for. Without any, a cohort needs no such table.
    pub features: Vec<String>,
}

/// What a model takes from one table of a cohort.
pub(super) struct TableUse<'a> {
    pub name: Option<&'a str>,
    /// The places in the panel.
    pub panel: Vec<usize>,
    /// The cohort's columns that are known to be of it.
    pub columns: Vec<usize>,
}

impl Predictor {
    /// Each table that the model uses, or its only one.
    pub(super) fn table_uses(&self, cohort: Cohort) -> Vec<TableUse<'_>> {
        let (names, size) = (&cohort.table.features, self.features.len());
        if self.tables.is_empty() {
            return vec![TableUse {
                name: None,
                panel: (0..size).collect(),
                columns: (0..names.len()).collect(),
            }];
        }
        let used = self.tables.iter().filter(|own| !own.features.is_empty());
        used.map(|ModelTable { name, features }| {
            let wanted: HashSet<&String> = features.iter().collect();
            let whole =
                cohort.tables.iter().find(|own| own.name == *name).map(|own| own.columns.clone());
            let by_name = || (0..names.len()).filter(|&j| wanted.contains(&names[j])).collect();
            TableUse {
                name: Some(name),
                panel: (0..size).filter(|&j| wanted.contains(&self.features[j].name)).collect(),
                columns: whole.map_or_else(by_name, Range::collect),
            }
        })
        .collect()
    }

    /// Refuses what can be said of one table only.
    pub(super) fn check_for_tables(&self, cohort: Cohort) -> Result<()> {
        let given =
            [("depth", cohort.depths.is_some()), ("ct", cohort.are_cycles && !self.takes_cycles)];
        let is_several = self.tables.iter().filter(|own| !own.features.is_empty()).count() > 1;
        match given.into_iter().find(|&(name, is_given)| {
            is_given && (is_several || name == "depth" && !self.tables.is_empty())
        }) {
            Some((name, _)) => Err(Error::setting(name, "it applies to a model of one table")),
            None => Ok(()),
        }
    }
}
