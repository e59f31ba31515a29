//! Samples that are copies of each other, and would flatter a score from two sides of a fold.

use std::collections::HashMap;

use crate::data::{View, list_some};
use crate::message::Note;
use crate::study::Study;

/// A value's frequency is judged from so many rows.
const SAMPLED: usize = 256;

/// Makes each set of copied samples one group.
pub fn join(study: &mut Study, notes: &mut Vec<Note>) {
    let sets = copies(&study.data().candidates().x);
    notes.extend(note(&sets, "Each set shares a fold", study));
    study.join(&sets);
}

/// For samples that the user has called independent.
pub fn warning(study: &Study) -> Option<Note> {
    note(&copies(&study.data().candidates().x), "They are taken as independent, as asked", study)
}

fn note(sets: &[Vec<usize>], upshot: &str, study: &Study) -> Option<Note> {
    (!sets.is_empty()).then(|| {
        Note::warning(format!(
            "Some samples have identical values: {}. {upshot}.",
            names_of(sets, " = ", study)
        ))
    })
}

/// The ids in some sets of rows, for a message.
pub fn names_of(sets: &[Vec<usize>], sign: &str, study: &Study) -> String {
    list_some(
        sets.iter()
            .map(|set| set.iter().map(|&row| &*study.ids[row]).collect::<Vec<_>>().join(sign)),
    )
}

/// Each set of identical rows that cannot be put down to chance. Rows of a sparse or narrow table often agree, and are
/// no less independent for it.
fn copies(x: &View) -> Vec<Vec<usize>> {
    let n = x.n_rows();
    let others = x.with_spaced_rows(SAMPLED);
    // There are about n² pairs that could agree, and the margin allows for features that go together.
    let bar = 2.0 * libm::log(n as f64) + 10.0;
    let surprise = |j: usize, row: usize| {
        let value = x.column(j).get(row);
        let alike = others
            .column(j)
            .iter()
            .filter(|other| *other == value || other.is_nan() && value.is_nan());
        libm::log(others.n_rows() as f64 / alike.count().max(1) as f64)
    };
    let mut sets = identical_rows(x);
    sets.retain(|set| {
        let mut sum = 0.0;
        (0..x.n_columns()).any(|j| {
            sum += surprise(j, set[0]);
            sum > bar
        })
    });
    sets
}

/// Each set of two or more rows that agree in every column, missing cells included, in ascending order.
///
/// Sets are split column by column, so a table of distinct rows costs only its first few columns.
pub fn identical_rows(view: &View) -> Vec<Vec<usize>> {
    let mut sets = vec![(0..view.n_rows()).collect::<Vec<_>>()];
    sets.retain(|set| set.len() > 1);
    for column in 0..view.n_columns() {
        if sets.is_empty() {
            break;
        }
        let column = view.column(column);
        // Adding zero makes -0 and 0 one value.
        let key =
            |row| Some(column.get(row) + 0.0).filter(|value| !value.is_nan()).map(f32::to_bits);
        let mut split = Vec::new();
        sets.retain(|set| {
            if set.iter().all(|&row| key(row) == key(set[0])) {
                return true;
            }
            let mut parts: HashMap<_, Vec<usize>> = HashMap::new();
            set.iter().for_each(|&row| parts.entry(key(row)).or_default().push(row));
            split.extend(parts.into_values().filter(|part| part.len() > 1));
            false
        });
        sets.append(&mut split);
    }
    sets.sort_unstable();
    sets
}
