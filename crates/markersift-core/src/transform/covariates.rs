//! Covariates, such as age or sex, as numeric columns.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::data::{Annotation, is_missing, level_key, list_some, typed_number};
use crate::{Error, Result};

/// More levels than this are more likely ids or a mistyped number than a factor.
const MAX_LEVELS: usize = 30;

/// How one covariate becomes columns: a number as it is, text as an indicator for each level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Covariate {
    /// The column's name.
    pub name: String,
    /// The levels of text, folded to lower case. Empty for a number.
    pub levels: Vec<String>,
}

fn number(cell: &str) -> Option<f32> {
    typed_number(cell, false).map(|number| number as f32)
}

impl Covariate {
    /// Finds whether `column` holds numbers or text.
    pub fn new(column: &Annotation) -> Result<Self> {
        let cells = column.values.iter().filter(|cell| !is_missing(cell));
        let levels: BTreeSet<String> = cells.map(|cell| level_key(cell)).collect();
        let words: Vec<&String> = levels.iter().filter(|level| number(level).is_none()).collect();
        let name = column.name.clone();
        if words.is_empty() {
            return Ok(Self { name, levels: Vec::new() });
        }
        if levels.len() - words.len() > 5 {
            let words = list_some(words);
            return Err(Error::data(format!(
                "the covariate \"{name}\" holds numbers, but also {words}; correct or empty those cells"
            )));
        }
        if levels.len() > MAX_LEVELS {
            let count = levels.len();
            return Err(Error::data(format!(
                "the covariate \"{name}\" has {count} different words, and the limit is {MAX_LEVELS}; merge some"
            )));
        }
        Ok(Self { name, levels: levels.into_iter().collect() })
    }

    /// The number of columns. Two levels need one.
    pub fn n_columns(&self) -> usize {
        if self.levels.len() > 2 { self.levels.len() } else { 1 }
    }

    /// The columns for `cells`, with NaN where a cell is missing.
    pub fn encode(&self, cells: &[String]) -> Result<Vec<Vec<f32>>> {
        let value = |cell: &String, column: usize| {
            let value = match self.levels.is_empty() {
                _ if is_missing(cell) => Some(f32::NAN),
                true => number(cell),
                false => self
                    .levels
                    .iter()
                    .position(|level| *level == level_key(cell))
                    .map(|l| f32::from(l == column)),
            };
            value.ok_or_else(|| {
                let known =
                    if self.levels.is_empty() { "numbers".into() } else { list_some(&self.levels) };
                Error::data(format!(
                    "the covariate \"{}\" holds \"{cell}\", but the model knows only {known}",
                    self.name
                ))
            })
        };
        (0..self.n_columns())
            .map(|column| cells.iter().map(|cell| value(cell, column)).collect())
            .collect()
    }
}
