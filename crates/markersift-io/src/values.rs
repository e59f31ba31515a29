//! The matrix of a table's features, and the checks on its cells.

use markersift_core::data::Matrix;
use markersift_core::message;
use markersift_core::message::{Note, option};

use crate::cell::{self, BAD_NUMBER, Spellings};
use crate::error::{Result, refuse};
use crate::formats::Source;
use crate::layout::Layout;
use crate::limits::reserve_cells;

pub(crate) fn values(layout: &Layout, ids: &[String]) -> Result<Matrix> {
    let Layout { fields, samples, features, .. } = layout;
    let mut values = Vec::new();
    reserve_cells(&mut values, samples.len() * features.len())?;
    for &field in features {
        let start = values.len();
        values.extend(samples.iter().map(|&sample| fields.value(field, sample)));
        let Some(row) = values[start..].iter().position(|&value| cell::is_text(value)) else {
            continue;
        };
        let advice = if values[start + row].to_bits() == BAD_NUMBER {
            "write a finite number, without thousands separators, units or signs such as >, or leave the cell empty".into()
        } else {
            message![
                "leave the cell empty or write NA if it is missing, or set the feature aside with ",
                option("ignore")
            ]
        };
        let problem = format!(
            "{}sample \"{}\" has \"{:.60}\" for the feature \"{}\", which is not a usable number; ",
            fields.locate(field, samples[row]),
            ids[row],
            fields.text(field, samples[row]),
            layout.name(field)
        );
        refuse!([problem, advice]);
    }
    Ok(Matrix::new(samples.len(), features.len(), values))
}

/// Whether the values have decimal commas. A mark that may as well part thousands is never passed in silence.
pub(crate) fn has_decimal_comma(
    source: &Source,
    layout: &Layout,
    notes: &mut Vec<Note>,
) -> Result<bool> {
    let columns = if layout.fields.is_rows { &layout.samples } else { &layout.features };
    let spellings = || columns.iter().map(|&column| (column, source.grid.spellings(column)));
    let seen = spellings().fold(Spellings::default(), |all, (_, column)| all.or(column));
    let first_with = |has: fn(Spellings) -> bool| {
        let column = spellings().find(|(_, seen)| has(*seen)).map_or(0, |(column, _)| column);
        source.grid.columns().text(column, 0)
    };
    let has_comma = |seen: Spellings| seen.comma || seen.grouped_comma;
    let may_group_by_point = seen.whole && seen.grouped_point && !seen.point;
    let (column, problem) = if has_comma(seen) && (seen.point || seen.grouped_point) {
        (first_with(has_comma), "with a comma, and the table also has numbers with a point")
    } else if seen.whole && seen.grouped_comma && !seen.comma {
        (first_with(has_comma), "such as 1,234, where the comma may mark thousands or decimals")
    } else if may_group_by_point && source.separator == Some("semicolon") {
        (
            first_with(|seen| seen.grouped_point),
            "such as 1.234, where the point may mark thousands or decimals",
        )
    } else {
        if may_group_by_point && source.separator == Some("tab") {
            notes.push(Note::warning(
                "Every number with a point has the form 1.234, and is read as a decimal. \
                 If the point marks thousands, save the table without it.",
            ));
        }
        return Ok(has_comma(seen));
    };
    refuse!(
        "column \"{column}\" has numbers {problem}; save the table without thousands separators, \
         with commas between cells and decimal points, or as .xlsx"
    )
}

/// Whether every cell of a record's features is a number or a gap.
pub(crate) fn is_usable(layout: &Layout, record: usize) -> bool {
    !layout.features.iter().any(|&field| cell::is_text(layout.fields.value(field, record)))
}
