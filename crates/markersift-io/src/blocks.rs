//! Annotations above the values and beside them, which leave the top left corner empty, as Metabolon and SomaScan write:
//!
//! ```text
//!                SAMPLE  s1    s2
//!                GROUP   ill   well
//! COMPOUND MASS  HMDB
//! urea     60.1  294     1.5   2.5
//! ```

use std::collections::HashSet;
use std::ops::Range;

use markersift_core::vocabulary::tables::{is_assay, is_sample_id};

use crate::cell::{self, Spellings};
use crate::row::Row;

/// The same table as plain rows: a header, the annotations that stood above, and the values.
pub(crate) struct Blocks {
    pub rows: Vec<Row>,
    /// How many rows after the header are annotations.
    pub n_above: usize,
    /// How many columns after the first are.
    pub n_beside: usize,
}

impl Blocks {
    /// Finds them in the first `rows` of a file.
    pub fn find(rows: &[Row]) -> Option<Self> {
        let width = rows.iter().map(Row::width).max()?;
        let is_wide = |row: &Row| 2 * row.width() > width && !row.is_comment();
        let rows = &rows[rows.iter().position(is_wide)?..];
        let margin = rows.iter().map(Row::indent).min()?;
        let is_filled =
            |row: &Row| !row.cell(margin).is_empty() && !row.cell(margin + 1).is_empty();
        let (above, [names, body @ ..]) = rows.split_at(rows.iter().position(is_filled)?) else {
            return None;
        };
        let start = first_value(above)?;
        let (left, right) = (margin..start, start..width);
        let above: Vec<(&[u8], &Row)> = above
            .iter()
            .filter(|row| !row.is_comment() && row.width() > start)
            .filter_map(|row| Some((cells(row, &left).rfind(|cell| !cell.is_empty())?, row)))
            .collect();

        let is_full = |row: &Row| 10 * count(row, &right).iter().sum::<usize>() >= 9 * right.len();
        let holds_numbers = |columns: &Range<usize>| {
            let total =
                |kind: usize| body.iter().map(|row| count(row, columns)[kind]).sum::<usize>();
            total(0) > total(1)
        };
        let is_known = |cell: &[u8]| {
            str::from_utf8(cell).is_ok_and(|name| is_sample_id(name) || is_assay(name))
        };
        let is_heading = count(names, &left)[0] == 0
            && (right.len() >= 3 && count(names, &right)[1] == right.len()
                || cells(names, &left).any(is_known)
                    && (count(names, &right)[0] == 0 || above.len() > 2));
        // Otherwise a heading over the first sample would be taken for the name of its row.
        let ends_annotations =
            !holds_numbers(&(start - 1..start)) || above.iter().any(|(name, _)| is_known(name));
        (is_heading
            && ends_annotations
            && holds_numbers(&right)
            && above.iter().any(|(_, row)| is_full(row)))
        .then(|| Self::straighten(above, names, body, [left, right]))
    }

    fn straighten<'a>(
        mut above: Vec<(&'a [u8], &'a Row)>,
        names: &'a Row,
        body: &[Row],
        [left, right]: [Range<usize>; 2],
    ) -> Self {
        let are_ids = |row: &&Row| {
            cells(row, &right).filter(|cell| !cell.is_empty()).collect::<HashSet<_>>().len()
                == right.len()
        };
        let ids = [names]
            .into_iter()
            .chain(above.iter().map(|(_, row)| *row))
            .find(are_ids)
            .unwrap_or(above[0].1);
        if !std::ptr::eq(ids, names) && names.width() > right.start {
            // The corner names both its row and its column, as "Group  HMDB" does.
            above.extend(
                names
                    .cell(right.start - 1)
                    .split(u8::is_ascii_whitespace)
                    .next()
                    .map(|name| (name, names)),
            );
        }
        let header =
            Row::new(names.line, cells(names, &(0..right.start)).chain(cells(ids, &right)));
        let annotation = |&(name, row): &(&[u8], &Row)| {
            let named =
                (0..right.start).map(|column| if column == left.start { name } else { b"" });
            Row::new(row.line, named.chain(cells(row, &right)))
        };
        Self {
            rows: [header]
                .into_iter()
                .chain(above.iter().map(annotation))
                .chain(body.iter().cloned())
                .collect(),
            n_above: above.len(),
            n_beside: left.len() - 1,
        }
    }
}

/// The column in which most of `rows` have their first cell after their name.
fn first_value(rows: &[Row]) -> Option<usize> {
    let second_cell =
        |row: &Row| (0..row.len()).filter(|&column| !row.cell(column).is_empty()).nth(1);
    let starts: Vec<usize> = rows.iter().filter_map(second_cell).collect();
    starts
        .iter()
        .copied()
        .rev()
        .max_by_key(|start| starts.iter().filter(|other| *other == start).count())
}

fn cells<'a>(
    row: &'a Row,
    columns: &Range<usize>,
) -> impl DoubleEndedIterator<Item = &'a [u8]> + use<'a> {
    columns.clone().map(|column| row.cell(column))
}

/// How many of a row's `columns` hold a number, and how many a word.
fn count(row: &Row, columns: &Range<usize>) -> [usize; 2] {
    let values = cells(row, columns).map(|cell| cell::parse(cell, &mut Spellings::default()));
    values.fold([0, 0], |[numbers, words], value| {
        [numbers + usize::from(!value.is_nan()), words + usize::from(cell::is_text(value))]
    })
}
