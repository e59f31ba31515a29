//! What a row or column is by itself: words, row numbers, totals, or possibly measurements.

use std::collections::HashSet;

use crate::cell::BAD_NUMBER;
use crate::formats::Source;
use crate::grid::{Grid, Side};
use crate::{ReadOptions, Reason};
use markersift_core::vocabulary::tables::{self as vocabulary, is_row_number, same_name};

/// Which rows and columns hold more words than numbers.
pub(crate) struct Words {
    pub rows: Vec<bool>,
    pub columns: Vec<bool>,
}

/// Whether a cell is a number or was meant as one.
fn is_numeric(value: f32) -> bool {
    !value.is_nan() || value.to_bits() == BAD_NUMBER
}

impl Words {
    pub fn new(grid: &Grid) -> Self {
        // Rows of words do not vote on columns, nor columns of words on rows.
        let has_number =
            |row| (1..grid.n_columns()).any(|column| is_numeric(grid.rows().value(row, column)));
        let voting_rows: Vec<bool> =
            (0..grid.n_rows()).map(|row| row > 0 && has_number(row)).collect();
        let mut columns = mostly_words(
            grid.columns(),
            grid.words().map(|(row, column)| (column, row)),
            &voting_rows,
        );
        grid.text_columns.iter().for_each(|&column| columns[column] = true);
        let voting_columns: Vec<bool> =
            (0..grid.n_columns()).map(|column| column > 0 && !columns[column]).collect();
        Self { rows: mostly_words(grid.rows(), grid.words(), &voting_columns), columns }
    }
}

fn mostly_words(
    side: Side,
    words: impl Iterator<Item = (usize, usize)>,
    votes: &[bool],
) -> Vec<bool> {
    let mut n_words = vec![0_u32; side.len()];
    words.for_each(|(vector, place)| n_words[vector] += u32::from(votes[place]));
    let n_numbers = |vector| {
        (0..votes.len())
            .filter(|&place| votes[place] && is_numeric(side.value(vector, place)))
            .count()
    };
    n_words
        .into_iter()
        .enumerate()
        .map(|(vector, n_words)| n_words > 0 && n_words as usize > n_numbers(vector))
        .collect()
}

/// Whether a vector numbers the vectors that cross it: by its name, or as the first, counting from 0 or 1.
pub(crate) fn is_counter(side: Side, vector: usize) -> bool {
    let values = || (1..side.across().len()).map(|place| side.value(vector, place));
    let counts_from =
        |first: usize| values().zip(first..).all(|(value, count)| value == count as f32);
    // A row that starts with "no" may be a sample of that class, so it has to count.
    if is_row_number(&side.text(vector, 0)) && !side.is_rows {
        let mut seen = HashSet::new();
        vector < 2 && values().all(|value| value.fract() == 0.0 && seen.insert(value.to_bits()))
    } else {
        (vector == 0 && side.across().len() > 4
            || vector < 2 && is_row_number(&side.text(vector, 0)))
            && (counts_from(0) || counts_from(1))
    }
}

/// The rows or the columns of a grid, with what is known of each.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<'a, 'b> {
    pub side: Side<'a>,
    pub is_text: &'b [bool],
    /// How many after the first the format declares to be annotations.
    pub n_declared: usize,
}

impl<'a, 'b> Vectors<'a, 'b> {
    /// The rows, and the columns.
    pub fn of(source: &'a Source, words: &'b Words) -> (Self, Self) {
        let Source { grid, annotation_rows, annotation_columns, .. } = source;
        (
            Self { side: grid.rows(), is_text: &words.rows, n_declared: *annotation_rows },
            Self { side: grid.columns(), is_text: &words.columns, n_declared: *annotation_columns },
        )
    }

    pub fn is_declared(self, vector: usize) -> bool {
        self.n_declared > 0 && vector <= self.n_declared
    }

    /// Whether a vector holds names, and not a few kinds.
    pub fn has_names(self, vector: usize) -> bool {
        let cells = || self.side.body(vector).filter(|cell| !cell.is_empty());
        let (enough, mut seen) = (cells().count() / 3, HashSet::new());
        cells().any(|cell| seen.insert(cell) && seen.len() > enough)
    }

    /// Whether a vector could be ids: a word count named "patient" has too few values.
    pub fn has_many_values(self, vector: usize) -> bool {
        let n_cells = self.side.across().len() - 1;
        self.side.body(vector).collect::<HashSet<_>>().len() >= n_cells.min(3)
    }

    pub fn is_blank(self, vector: usize, name: &str) -> bool {
        name.is_empty() && self.side.across().texts_at(vector).all(|cell| cell.is_empty())
    }

    /// Why a vector is neither a sample nor a feature, if it is not.
    pub fn reason(self, vector: usize, name: &str, options: &ReadOptions) -> Option<Reason> {
        let is_last = vector + 1 == self.side.len();
        if options.ignore.iter().any(|typed| same_name(name, typed)) {
            Some(Reason::Ignored)
        } else if self.is_declared(vector) {
            Some(Reason::Annotation)
        } else if self.is_text[vector] {
            Some(Reason::Text)
        } else if vector < 2
            && (!self.side.is_rows || !name.is_empty())
            && is_counter(self.side, vector)
        {
            Some(Reason::RowNumbers)
        } else if is_last && vocabulary::is_total(name) || vocabulary::is_unassigned_reads(name) {
            Some(Reason::Totals)
        } else {
            None
        }
    }
}
