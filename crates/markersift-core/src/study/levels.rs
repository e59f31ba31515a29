//! A column of text, such as a subject or a batch, as numbers.

use std::collections::BTreeMap;

use super::order::natural;
use crate::data::{Annotation, is_missing, level_key, list_some};
use crate::vocabulary::is_placeholder;
use crate::{Error, Result};

/// The levels of a column, in their natural order.
pub struct Levels {
    /// The column's name.
    pub column: String,
    pub names: Vec<String>,
    pub of_row: Vec<usize>,
}

impl Levels {
    /// Takes the `rows` of `column`, which have the given `ids` and must each have a value.
    pub fn new(column: &Annotation, rows: &[usize], ids: &[String]) -> Result<Self> {
        let cells: Vec<&str> = rows.iter().map(|&row| column.values[row].trim()).collect();
        let lacking: Vec<_> =
            ids.iter().zip(&cells).filter(|(_, cell)| is_missing(cell)).map(|(id, _)| id).collect();
        if !lacking.is_empty() {
            let (name, ids) = (&column.name, list_some(lacking));
            return Err(Error::data(format!(
                "\"{name}\" is empty for the samples {ids}; fill it in, or leave them out"
            )));
        }
        Ok(Self::of_cells(&column.name, &cells))
    }

    /// Takes every row of `column`. One without a value is a level of its own.
    pub fn with_gaps_apart(column: &Annotation) -> Self {
        let cell = |(row, cell): (usize, &String)| {
            if is_missing(cell) || is_placeholder(cell) {
                format!("\0{row}")
            } else {
                cell.trim().into()
            }
        };
        let cells: Vec<String> = column.values.iter().enumerate().map(cell).collect();
        Self::of_cells(&column.name, &cells.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// The rows of each level.
    pub fn rows_by_level(&self) -> Vec<Vec<usize>> {
        let mut sets = vec![Vec::new(); self.names.len()];
        self.of_row.iter().enumerate().for_each(|(row, &level)| sets[level].push(row));
        sets
    }

    fn of_cells(column: &str, cells: &[&str]) -> Self {
        let key = |cell: &str| natural(&level_key(cell));
        let spellings: BTreeMap<_, &str> =
            cells.iter().rev().map(|&cell| (key(cell), cell)).collect();
        let keys: Vec<_> = spellings.keys().collect();
        let of_row = cells
            .iter()
            .map(|cell| key(cell))
            .map(|key| keys.partition_point(|&other| *other < key))
            .collect();
        Self {
            column: column.into(),
            names: spellings.values().map(|&name| name.to_owned()).collect(),
            of_row,
        }
    }
}
