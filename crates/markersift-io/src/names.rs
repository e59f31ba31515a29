//! The names of features: which row or column holds them, and what tells apart those that are blank or repeat.

use std::collections::HashSet;

use markersift_core::data::{is_missing, list_some, unique_names, unversioned, with_repeats};
use markersift_core::message::Note;
use markersift_core::vocabulary::tables::{is_feature_id, may_flag, same_name};

use crate::formats::Source;
use crate::layout::Layout;
use crate::vectors::{Vectors, Words, is_counter};
use crate::{ReadOptions, Reason};

/// No export has more rows or columns of annotations than this.
const MAX_HEADINGS: usize = 60;

/// Where the features' names are, whichever way the table turns out to lie.
#[derive(Clone, Copy)]
pub(crate) struct Headings {
    /// The row that names the columns.
    pub row: usize,
    /// The column that names the rows.
    pub column: usize,
    /// How many expected features each of the two has.
    pub n_expected: (usize, usize),
}

impl Headings {
    pub fn new(source: &Source, words: &Words, options: &ReadOptions) -> Self {
        let (rows, columns) = Vectors::of(source, words);
        let is_numbered = words.columns.get(1) == Some(&true) && is_counter(columns.side, 0);
        let (row, in_row) = heading(rows, 0, true, options);
        let is_plain = !source.has_blocks || columns.is_text[0];
        let (column, in_column) = heading(columns, is_numbered.into(), is_plain, options);
        Self { row, column, n_expected: (in_row, in_column) }
    }
}

/// The one of `vectors` that names those across, and how many expected features it has. It is `usual`, unless that holds
/// kinds of features, such as their panel, or is not `likely` for another reason.
fn heading(vectors: Vectors, usual: usize, likely: bool, options: &ReadOptions) -> (usize, usize) {
    let side = vectors.side;
    let others = (0..side.len().min(MAX_HEADINGS))
        .filter(|&vector| vector == 0 || vectors.is_text[vector] || vectors.is_declared(vector));
    let is_known = |vector: &usize| is_feature_id(&side.text(*vector, 0));
    let by_content = || {
        let mut names =
            others.clone().filter(|&other| other != usual && vectors.is_text[other]).peekable();
        let stays = names.peek().is_none()
            || is_known(&usual)
            || likely && !may_flag(&side.text(usual, 0)) && vectors.has_names(usual);
        names.find(|&other| !stays && vectors.has_names(other)).unwrap_or(usual)
    };
    let expected: HashSet<&str> =
        options.expected_features.iter().map(|name| unversioned(name)).collect();
    let count = |vector: usize| {
        let names = side.across().texts_at(vector).take_while(|_| !expected.is_empty());
        (vector, names.filter(|name| expected.contains(unversioned(name))).count())
    };
    // A row is named by its first cell, which is also that of a column.
    let asked = options.id.as_ref().and_then(|id| {
        let searched = if side.is_rows { side.len().min(MAX_HEADINGS) } else { side.len() };
        (0..searched).find(|&vector| same_name(&side.text(vector, 0), id))
    });
    match count(asked.unwrap_or_else(by_content)) {
        (own, 0) if asked.is_none() => {
            others.map(count).find(|&(_, count)| count > 0).unwrap_or((own, 0))
        }
        found => found,
    }
}

/// A blank name becomes the id, and a repeated one `NAME|ID`. For a model, a feature takes whichever name it expects,
/// since a cohort may have only one of the features of a name.
pub(crate) fn identified(
    mut names: Vec<String>,
    layout: &Layout,
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Vec<String> {
    let described = layout
        .others
        .iter()
        .filter(|(_, reason)| matches!(reason, Reason::Text | Reason::Annotation));
    let records: Vec<usize> = described.map(|&(record, _)| record).collect();
    if records.is_empty() {
        return names;
    }
    let with_id = |name: &str, place: usize, record: usize| match layout
        .fields
        .text(layout.features[place], record)
    {
        id if is_missing(&id) => None,
        id if name.is_empty() => Some(id.into_owned()),
        id => Some(format!("{name}|{id}")),
    };
    if !options.expected_features.is_empty() {
        let expected: HashSet<&String> = options.expected_features.iter().collect();
        for (place, name) in names.iter_mut().enumerate() {
            if let Some(own) = records
                .iter()
                .filter_map(|&record| with_id(name, place, record))
                .find(|own| expected.contains(own))
            {
                *name = own;
            }
        }
        return names;
    }
    let shared: Vec<usize> = with_repeats(&names, &unique_names(&names))
        .into_iter()
        .zip(0..)
        .filter(|(is, _)| *is)
        .map(|(_, place)| place)
        .collect();
    let n_told = |&&record: &&usize| {
        shared
            .iter()
            .filter_map(|&place| with_id(&names[place], place, record))
            .collect::<HashSet<_>>()
            .len()
    };
    let n_names = shared
        .iter()
        .map(|&place| &names[place])
        .filter(|name| !name.is_empty())
        .collect::<HashSet<_>>()
        .len();
    let Some(&record) =
        records.iter().rev().max_by_key(n_told).filter(|record| n_told(record) > n_names)
    else {
        return names;
    };
    for &place in &shared {
        names[place] =
            with_id(&names[place], place, record).unwrap_or_else(|| names[place].clone());
    }
    let (column, examples) =
        (layout.record_name(record), list_some(shared.iter().map(|&place| &names[place])));
    notes.push(Note::info(format!(
        "Blank or repeated names are told apart by \"{column}\": {examples}."
    )));
    names
}
