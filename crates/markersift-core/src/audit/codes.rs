//! Cells such as -9999, of which one can hide a marker.

use crate::data::{Dataset, list_some, missing_codes};
use crate::message;
use crate::message::Note;

/// Makes them missing.
pub fn blank(Dataset { table, tables, .. }: &mut Dataset, notes: &mut Vec<Note>) {
    let cells = missing_codes(&table.values, tables);
    cells.iter().for_each(|&(row, column, _)| table.values.column_mut(column)[row] = f32::NAN);
    let mut places: Vec<String> = cells
        .iter()
        .map(|&(row, j, code)| format!("{code} in {} of {}", table.features[j], table.samples[row]))
        .collect();
    places.sort_unstable();
    if !places.is_empty() {
        let places = list_some(places);
        notes.push(Note::Change(message!["Taken as codes for a missing value: {places}."]));
    }
}
