//! Features whose names are blank or repeat take a column of ids that tells them apart.

use std::collections::HashSet;

use markersift_core::data::{is_missing, list_some, unique_names, with_repeats};
use markersift_core::message::Note;

use crate::layout::Layout;
use crate::{ReadOptions, Reason};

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
