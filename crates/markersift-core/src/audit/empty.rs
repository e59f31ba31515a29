//! Samples without values, which would be scored on what was imputed for them.

use std::ops::Range;

use crate::data::{Dataset, Table, is_missing, list_some, median_of};
use crate::message;
use crate::message::Note;
use crate::vocabulary::is_of_assay;

/// Where the usual sample has fewer values than this, one that has only zeros may be no failure.
const USUAL_TO_TELL: f64 = 20.0;

pub fn leave_out(dataset: &mut Dataset, notes: &mut Vec<Note>) {
    let tables = dataset.tables.columns(dataset.table.features.len());
    let in_each: Vec<Vec<bool>> =
        tables.into_iter().map(|columns| empty_rows(&dataset.table, columns)).collect();
    let keep: Vec<bool> = (0..dataset.table.samples.len())
        .map(|row| in_each.iter().any(|is_empty| is_empty[row]))
        .zip(&dataset.labels.values)
        .map(|(is_empty, label)| !is_empty || is_missing(label))
        .collect();
    let mut ids: Vec<&String> = dataset
        .table
        .samples
        .iter()
        .zip(&keep)
        .filter(|(_, keep)| !**keep)
        .map(|(id, _)| id)
        .collect();
    if !ids.is_empty() && ids.len() < keep.len() {
        ids.sort_unstable();
        let place = if in_each.len() > 1 { " in one of the tables" } else { "" };
        let (count, ids) = (ids.len(), list_some(ids));
        notes.push(Note::Change(message![
            "Left out for having no values{place}: {ids} ({count} of the samples)."
        ]));
        dataset.retain(&keep);
    }
}

fn empty_rows(Table { values, features, .. }: &Table, columns: Range<usize>) -> Vec<bool> {
    // For each row, its values, and those of them that are not 0.
    let (mut measured, mut seen) = (vec![0_u32; values.n_rows()], vec![0_u32; values.n_rows()]);
    for j in columns.filter(|&j| is_of_assay(&features[j])) {
        for ((measured, seen), value) in measured.iter_mut().zip(&mut seen).zip(values.column(j)) {
            *measured += u32::from(!value.is_nan());
            *seen += u32::from(value.abs() > 0.0);
        }
    }
    let [usually_measured, usually_seen] =
        [&measured, &seen].map(|counts| median_of(counts.iter().map(|&count| f64::from(count))));
    let is_empty = |(measured, seen): (u32, u32)| {
        usually_measured >= 3.0 && f64::from(measured) <= usually_measured / 100.0
            || seen == 0 && usually_seen >= USUAL_TO_TELL
    };
    measured.into_iter().zip(seen).map(is_empty).collect()
}
