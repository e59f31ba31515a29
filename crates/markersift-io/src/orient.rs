//! Settles whether features are in rows or in columns, from the strongest evidence at hand.

use std::cmp::Ordering;
use std::collections::HashSet;

use markersift_core::data::{level_key, list_some};

use markersift_core::message;
use markersift_core::message::{Note, option};

use crate::Orientation::{self, FeaturesInRows, SamplesInRows};
use crate::error::{Result, no_such_column, refuse};
use crate::formats::Source;
use crate::grid::{Grid, Side};
use crate::names::Headings;
use crate::sheet::{Samples, Sheet};
use crate::vectors::Words;
use crate::{Error, ReadOptions};
use markersift_core::vocabulary::is_subject;
use markersift_core::vocabulary::tables::{
    is_feature_annotation, is_feature_id, is_sample_id, same_name,
};

pub(crate) fn orientation(
    source: &Source,
    words: &Words,
    headings: Headings,
    samples: Option<&Samples>,
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<Orientation> {
    if let Some(known) = options.orientation.or(source.orientation) {
        return Ok(known);
    }
    let grid = &source.grid;
    if let Some(found) = stronger(headings.n_expected.0, headings.n_expected.1) {
        return Ok(found);
    }
    match (samples, options.outcome_column()) {
        (Some(Samples::Sheet(sheet)), _) => by_sheet(grid, words, headings.column, sheet, options),
        (Some(Samples::Classes(labels)), _) => by_count(grid, words, labels.len()),
        (None, Some((role, name))) => by_label(grid, headings, role.into(), name),
        (None, None) => {
            Ok(by_names(grid, words, headings).unwrap_or_else(|| by_shape(grid, words, notes)))
        }
    }
}

fn cannot_tell<T>(why: &str) -> Result<T> {
    let problem = format!(
        "{why}, so it is not clear which way the table lies; give {SamplesInRows} or {FeaturesInRows}"
    );
    Err(Error::Setting { option: "orientation", problem: problem.into() })
}

/// The orientation that has plainly more evidence.
fn stronger(samples_in_rows: usize, features_in_rows: usize) -> Option<Orientation> {
    let is_plain =
        samples_in_rows.max(features_in_rows) >= 2 * samples_in_rows.min(features_in_rows);
    match samples_in_rows.cmp(&features_in_rows) {
        Ordering::Greater if is_plain => Some(SamplesInRows),
        Ordering::Less if is_plain => Some(FeaturesInRows),
        _ => None,
    }
}

/// The most of the sheet's ids that a column of `grid` has, and that a row has.
pub(crate) fn n_listed(
    grid: &Grid,
    words: &Words,
    sheet: &Sheet,
    options: &ReadOptions,
) -> (usize, usize) {
    let count = |side: Side, is_text: &[bool], respelled: bool| {
        let may_be_ids = |&vector: &usize| {
            let name = side.text(vector, 0);
            let is_named = options.id.as_ref().is_some_and(|id| same_name(&name, id));
            vector == 0 || is_text[vector] || is_named || is_sample_id(&name)
        };
        let vectors = (0..side.len()).filter(may_be_ids);
        let matches =
            |ids| if respelled { sheet.best_respelled_match(ids) } else { sheet.best_match(ids) };
        vectors.map(|vector| matches(side.body(vector)).0).max().unwrap_or(0)
    };
    let counts = |respelled| {
        (
            count(grid.columns(), &words.columns, respelled),
            count(grid.rows(), &words.rows, respelled),
        )
    };
    Some(counts(false)).filter(|&found| found != (0, 0)).unwrap_or_else(|| counts(true))
}

fn by_sheet(
    grid: &Grid,
    words: &Words,
    names: usize,
    sheet: &Sheet,
    options: &ReadOptions,
) -> Result<Orientation> {
    match n_listed(grid, words, sheet, options) {
        (0, 0) => refuse!([
            format!(
                "no sample id is in both the table and the sample sheet. The table's header has {} and its \
             rows are {}; the sheet has {}. Make the ids the same, or name their column with ",
                list_some(grid.rows().body(0)),
                list_some(grid.columns().body(names).take(3)),
                sheet.some_ids()
            ),
            option("id")
        ]),
        (down, along) => stronger(down, along)
            .map_or_else(|| cannot_tell("the sheet's ids are in both the header and a column"), Ok),
    }
}

/// By where a table has the sample `ids` of another.
pub(crate) fn by_ids(source: &Source, ids: &[String]) -> Option<Orientation> {
    let known: HashSet<String> = ids.iter().map(|id| level_key(id)).collect();
    let count = |side: Side, vector: usize| {
        side.body(vector).filter(|id| known.contains(&level_key(id))).collect::<HashSet<_>>().len()
    };
    let (grid, n_cells) = (&source.grid, source.grid.n_rows() - 1);
    // In a long table the ids repeat, and it has to be seen as one.
    let is_plain = |down: &usize| {
        3 * down > 2 * n_cells.min(ids.len())
            && grid.columns().body(0).collect::<HashSet<_>>().len() == n_cells
    };
    stronger(Some(count(grid.columns(), 0)).filter(is_plain).unwrap_or(0), count(grid.rows(), 0))
        .filter(|_| source.orientation.is_none())
}

fn by_count(grid: &Grid, words: &Words, n_labels: usize) -> Result<Orientation> {
    let is_sample = |&column: &usize| {
        !words.columns[column] && !is_feature_annotation(&grid.columns().text(column, 0))
    };
    let n_columns = (1..grid.n_columns()).filter(is_sample).count();
    let n_rows = words.rows[1..].iter().filter(|is_text| !**is_text).count();
    match (n_rows == n_labels, n_columns == n_labels) {
        (true, false) => Ok(SamplesInRows),
        (false, true) => Ok(FeaturesInRows),
        (true, true) => {
            cannot_tell("the CLS file has as many labels as the table has rows, and columns")
        }
        (false, false) => refuse!(
            "the CLS file has {n_labels} labels, but the table has {n_rows} rows and {n_columns} \
             columns of numbers; is it the CLS file of this table?"
        ),
    }
}

fn by_label(
    grid: &Grid,
    Headings { row, column: names, .. }: Headings,
    option: &'static str,
    label: &str,
) -> Result<Orientation> {
    // The name as typed outranks one that differs in case, as the label `y` does a gene `Y`.
    let claim = |side: Side, place| {
        let claims = side.texts_at(place).skip(1).chain(side.texts_at(0).skip(1));
        claims
            .map(|name| usize::from(same_name(&name, label)) + usize::from(name == label))
            .max()
            .unwrap_or(0)
    };
    let (as_column, as_row) = (claim(grid.columns(), row), claim(grid.rows(), names));
    if let Some(found) = stronger(as_column, as_row) {
        return Ok(found);
    }
    if as_column > 0 {
        return cannot_tell(&format!("both a column and a row are named \"{label}\""));
    }
    if !same_name(&grid.rows().text(0, 0), label) {
        let known: Vec<_> =
            grid.columns().texts_at(row).chain(grid.columns().body(names)).collect();
        return Err(no_such_column(option, label, &known));
    }
    // In the corner, the label heads whichever of the first column and the header repeats itself.
    let repeats = |side: Side| side.across().len() - 1 - side.body(0).collect::<HashSet<_>>().len();
    let share = |side: Side| 100 * repeats(side) / side.across().len();
    match (share(grid.columns()), share(grid.rows())) {
        (down, along) if along > down => Ok(FeaturesInRows),
        _ => Ok(SamplesInRows),
    }
}

fn has_annotations(is_text: &[bool]) -> bool {
    is_text[1..].contains(&true)
}

fn by_names(grid: &Grid, words: &Words, headings: Headings) -> Option<Orientation> {
    let opens_with =
        |is_known: fn(&str) -> bool| grid.columns().texts_at(0).take(2).any(|name| is_known(&name));
    if headings.row > 0
        && is_feature_id(&grid.rows().text(headings.row, 0))
        && grid.rows().body(headings.row).all(|name| !name.is_empty())
    {
        Some(SamplesInRows)
    } else if opens_with(is_feature_id) && !is_subject(&grid.columns().text(0, 0)) {
        Some(FeaturesInRows)
    } else if opens_with(|name| is_sample_id(name) && !same_name(name, "id")) {
        Some(SamplesInRows)
    } else {
        has_annotations(&words.rows).then_some(FeaturesInRows)
    }
}

/// A guess, which only a look at an unlabelled table comes to: a run always has better evidence.
fn by_shape(grid: &Grid, words: &Words, notes: &mut Vec<Note>) -> Orientation {
    // By custom a bare matrix has features in rows, so it must be far wider than long to be read otherwise.
    let factor = if has_annotations(&words.columns) { 1 } else { 4 };
    notes.push(Note::Warning(message![
        "Nothing in the table says which way it lies, so that is guessed from its shape. ",
        option("label"),
        ", ",
        option("samples"),
        " or ",
        option("orientation"),
        " settles it."
    ]));
    if grid.n_columns() > factor * grid.n_rows() { SamplesInRows } else { FeaturesInRows }
}
