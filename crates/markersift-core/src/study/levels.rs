//! A column of text, such as a subject or a batch, as numbers.

use std::collections::BTreeMap;

use super::order::natural;
use crate::data::{Annotation, is_missing, level_key, list_some};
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
        let key = |cell: &str| natural(&level_key(cell));
        let spellings: BTreeMap<_, &str> =
            cells.iter().rev().map(|&cell| (key(cell), cell)).collect();
        let keys: Vec<_> = spellings.keys().collect();
        let of_row = cells
            .iter()
            .map(|cell| key(cell))
            .map(|key| keys.partition_point(|&other| *other < key))
            .collect();
        Ok(Self {
            column: column.name.clone(),
            names: spellings.values().map(|&name| name.to_owned()).collect(),
            of_row,
        })
    }
}
