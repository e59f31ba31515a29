//! A file's cells, header included, as every format hands them over.
//!
//! Each cell costs one `f32`. Text is kept only for words and for cells that may be names or
//! annotations, whose spelling counts (`007`), so the file itself is never in memory.

use std::borrow::Cow;

use crate::cell::{self, Spellings};
use crate::error::{Result, refuse};
use crate::limits::{MAX_TEXT_BYTES, reserve_cells};
use crate::lines::utf8;
use crate::row::Row;
use markersift_core::vocabulary::is_subject;
use markersift_core::vocabulary::tables::{is_sample_id, same_name};

/// Which cells keep their spelling even when they are numbers, besides the header and the first two columns.
#[derive(Clone, Copy)]
pub(crate) enum Verbatim<'a> {
    All,
    /// The rows and columns with these names.
    Named(&'a [&'a str]),
}

impl Verbatim<'_> {
    pub fn covers(self, name: &[u8]) -> bool {
        let Self::Named(names) = self else { return true };
        str::from_utf8(name).is_ok_and(|name| {
            is_sample_id(name)
                || is_subject(name)
                || names.iter().any(|other| same_name(name, other))
        })
    }
}

#[derive(Clone, Default)]
pub(crate) struct Grid {
    n_columns: usize,
    /// Row by row.
    values: Vec<f32>,
    /// The file's line for each row.
    lines: Vec<u32>,
    /// Where each row starts in `texts`.
    first_texts: Vec<u32>,
    /// For each cell that has text, in order: its index in `values` and where it ends in `text`.
    texts: Vec<(u32, u32)>,
    text: String,
    verbatim_columns: Vec<bool>,
    spellings: Vec<Spellings>,
    /// The columns that the format declares to be text, whatever they hold.
    pub text_columns: Vec<usize>,
}

impl Grid {
    pub fn new(header: &Row, verbatim: Verbatim) -> Result<Self> {
        let columns = header.cells().enumerate();
        let mut grid = Self {
            n_columns: header.len(),
            verbatim_columns: columns
                .map(|(index, name)| index < 2 || verbatim.covers(name))
                .collect(),
            spellings: vec![Spellings::default(); header.len()],
            ..Self::default()
        };
        grid.push(header, Verbatim::All)?;
        Ok(grid)
    }

    pub fn with_text_columns(mut self, text_columns: Vec<usize>) -> Self {
        text_columns.iter().for_each(|&column| self.verbatim_columns[column] = true);
        Self { text_columns, ..self }
    }

    pub fn push(&mut self, row: &Row, verbatim: Verbatim) -> Result<()> {
        if row.len() < self.n_columns || row.width() > self.n_columns {
            let advice = if row.len() < self.n_columns {
                "the file may be cut short, or the line is not part of the table"
            } else {
                "a cell that holds the separator needs quotes around it"
            };
            let (line, n_cells, expected) = (row.line, row.len(), self.n_columns);
            refuse!("line {line} has {n_cells} cells where the header has {expected}; {advice}");
        }
        reserve_cells(&mut self.values, self.n_columns)?;
        self.lines.push(row.line as u32);
        self.first_texts.push(self.texts.len() as u32);
        let is_verbatim = verbatim.covers(row.cell(0)) || verbatim.covers(row.cell(1));
        let mut unused = Spellings::default();
        for (column, cell) in row.cells().take(self.n_columns).enumerate() {
            let seen = if is_verbatim { &mut unused } else { &mut self.spellings[column] };
            let value = cell::parse(cell, seen);
            if (is_verbatim || self.verbatim_columns[column] || cell::has_words(value))
                && !cell.is_empty()
            {
                self.keep_text(utf8(cell, row.line)?.trim())?;
            }
            self.values.push(value);
        }
        Ok(())
    }

    fn keep_text(&mut self, text: &str) -> Result<()> {
        if self.text.len() + size_of_val(&self.texts[..]) > MAX_TEXT_BYTES
            || self.text.try_reserve(text.len()).is_err()
            || self.texts.try_reserve(1).is_err()
        {
            refuse!(
                "the table holds more words than fit in memory or in the limit of {} MB; \
                 features must be numbers, such as 0, 1 and 2 for genotypes",
                MAX_TEXT_BYTES >> 20
            );
        }
        self.text.push_str(text);
        self.texts.push((self.values.len() as u32, self.text.len() as u32));
        Ok(())
    }

    pub fn n_rows(&self) -> usize {
        self.lines.len()
    }

    pub fn n_columns(&self) -> usize {
        self.n_columns
    }

    /// The rows of the file.
    pub fn rows(&self) -> Side<'_> {
        Side { grid: self, is_rows: true }
    }

    /// The columns of the file.
    pub fn columns(&self) -> Side<'_> {
        Side { grid: self, is_rows: false }
    }

    /// How the numbers of one column are spelled.
    pub fn spellings(&self, column: usize) -> Spellings {
        self.spellings[column]
    }

    /// Says that `columns` took their numbers from a column that spelled them so.
    pub fn respell(&mut self, columns: std::ops::RangeFrom<usize>, spellings: Spellings) {
        self.spellings[columns].fill(spellings);
    }

    /// The number of cells that hold a number.
    pub fn n_numbers(&self) -> usize {
        self.values[self.n_columns..].iter().filter(|value| !value.is_nan()).count()
    }

    /// The row and column of each cell below the header that holds a word.
    pub fn words(&self) -> impl Iterator<Item = (usize, usize)> {
        let indices = self.texts.iter().map(|&(index, _)| index as usize);
        indices
            .filter(|&index| index >= self.n_columns && self.values[index].to_bits() == cell::WORD)
            .map(|index| (index / self.n_columns, index % self.n_columns))
    }
}

/// A grid's rows or its columns, so that one piece of code serves both orientations.
///
/// A row or column is a "vector". A cell is given by its vector and its place along that vector.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    grid: &'a Grid,
    pub is_rows: bool,
}

impl<'a> Side<'a> {
    /// The vectors that cross these.
    pub fn across(self) -> Self {
        Self { is_rows: !self.is_rows, ..self }
    }

    pub fn len(self) -> usize {
        if self.is_rows { self.grid.n_rows() } else { self.grid.n_columns }
    }

    pub fn noun(self) -> &'static str {
        if self.is_rows { "row" } else { "column" }
    }

    #[inline]
    fn index(self, vector: usize, place: usize) -> usize {
        let (row, column) = if self.is_rows { (vector, place) } else { (place, vector) };
        row * self.grid.n_columns + column
    }

    #[inline]
    pub fn value(self, vector: usize, place: usize) -> f32 {
        self.grid.values[self.index(vector, place)]
    }

    /// The cell as written if that was kept, else its number spelled afresh.
    pub fn text(self, vector: usize, place: usize) -> Cow<'a, str> {
        let Grid { texts, first_texts, text, values, .. } = self.grid;
        let (index, row) = (self.index(vector, place), if self.is_rows { vector } else { place });
        let first = first_texts[row] as usize;
        let end = first_texts.get(row + 1).map_or(texts.len(), |&end| end as usize);
        match texts[first..end].binary_search_by_key(&(index as u32), |&(index, _)| index) {
            Ok(found) => {
                let found = first + found;
                let start = found.checked_sub(1).map_or(0, |before| texts[before].1);
                Cow::Borrowed(&text[start as usize..texts[found].1 as usize])
            }
            Err(_) if values[index].is_nan() => Cow::Borrowed(""),
            Err(_) => Cow::Owned(values[index].to_string()),
        }
    }

    /// Each vector's cell at `place`; at 0, the vectors' names.
    pub fn texts_at(self, place: usize) -> impl Iterator<Item = Cow<'a, str>> {
        (0..self.len()).map(move |vector| self.text(vector, place))
    }

    /// The cells of one vector after its name.
    pub fn body(self, vector: usize) -> impl Iterator<Item = Cow<'a, str>> {
        self.across().texts_at(vector).skip(1)
    }

    /// A vector's name, from its cell at `place`. An annotation may have its name in the first cell alone.
    pub fn name(self, vector: usize, place: usize, is_annotation: bool) -> Cow<'a, str> {
        match self.text(vector, place) {
            name if name.is_empty() && is_annotation => self.text(vector, 0),
            name => name,
        }
    }

    /// Where a cell is in the file, before a message. A row that was put together from several has no line.
    pub fn locate(self, vector: usize, place: usize) -> String {
        let (index, n_columns) = (self.index(vector, place), self.grid.n_columns);
        match self.grid.lines[index / n_columns] {
            0 => String::new(),
            line => format!("line {line}, column {}: ", index % n_columns + 1),
        }
    }
}
