//! Features that are copies of the label.

use std::collections::BTreeSet;

use crate::data::{Column, list_some};
use crate::message;
use crate::message::{Note, option};
use crate::study::Study;
use crate::target::Classes;

pub fn warning(study: &Study) -> Option<Note> {
    let table = study.table();
    let copies =
        study.candidates.iter().filter(|&&j| follows_class(table.column(j), study.y.classes()));
    let names: BTreeSet<_> = copies.map(|&j| &study.names[j]).collect();
    (!names.is_empty()).then(|| list_some(names)).map(|names| {
        Note::Warning(message![
            "A possible leak: the class alone settles the value of {names}. If that is a copy of the label, set it aside with ",
            option("ignore"),
            "."
        ])
    })
}

/// Whether a feature that varies has one value in each class.
fn follows_class(column: Column, y: &Classes) -> bool {
    let (mut of_class, mut count) = ([f32::NAN; 256], 0);
    let is_settled =
        column.measured().zip(y.of_row.iter()).filter(|(value, _)| !value.is_nan()).all(
            |(value, &class)| {
                count += 1;
                let before = std::mem::replace(&mut of_class[usize::from(class)], value);
                before.is_nan() || before == value
            },
        );
    // With few samples a class, a genotype can do that by chance.
    is_settled && count >= 4 * y.count
}
