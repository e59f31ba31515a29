//! One row of cells as text, and the splitting of lines into rows.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};
use memchr::{memchr, memchr_iter};

use crate::error::{Result, refuse};
use crate::limits::{MAX_LINE_BYTES, MAX_SIDE};
use crate::lines::Lines;

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    bytes: Vec<u8>,
    cells: Vec<Range<u32>>,
    /// Where the row starts in the file, from 1.
    pub line: usize,
}

impl Row {
    pub fn new(line: usize, cells: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut row = Self { line, ..Self::default() };
        cells.into_iter().for_each(|cell| row.push(cell.as_ref()));
        row
    }

    pub fn push(&mut self, cell: &[u8]) {
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(cell);
        self.cells.push(start..self.bytes.len() as u32);
    }

    /// Adds a cell without any quotes around it. Within those, two quotes are one.
    fn push_unquoted(&mut self, cell: &[u8]) {
        let [b'"', inner @ .., b'"'] = cell.trim_ascii() else { return self.push(cell) };
        let mut is_second = false;
        let is_kept = |&byte: &u8| {
            let is_dropped = is_second && byte == b'"';
            is_second = byte == b'"' && !is_dropped;
            !is_dropped
        };
        self.push(&inner.iter().copied().filter(is_kept).collect::<Vec<_>>());
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The size of the row as a line of text.
    pub fn n_bytes(&self) -> usize {
        self.bytes.len() + self.cells.len()
    }

    /// Refuses a row that has been built up past the limit on lines.
    pub fn check_size(&self) -> Result<()> {
        if self.n_bytes() > MAX_LINE_BYTES {
            refuse!(
                "the row at line {} is longer than the limit of {} MB",
                self.line,
                MAX_LINE_BYTES >> 20
            );
        }
        Ok(())
    }

    /// A cell without the spaces around it. Empty past the end of the row.
    #[inline]
    pub fn cell(&self, index: usize) -> &[u8] {
        let bytes = |cell: &Range<u32>| &self.bytes[cell.start as usize..cell.end as usize];
        self.cells.get(index).map_or(&[], |cell| bytes(cell).trim_ascii())
    }

    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// The number of cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The number of cells before the first that is not empty.
    pub fn indent(&self) -> usize {
        self.cells().take_while(|cell| cell.is_empty()).count()
    }

    pub fn is_comment(&self) -> bool {
        self.cell(0).starts_with(b"#")
    }

    /// Drops the first `n_cells` cells.
    pub fn skip(&mut self, n_cells: usize) {
        self.cells.drain(..n_cells.min(self.len()));
    }
}

/// The rows of delimited text, with quotes as in RFC 4180.
pub(crate) struct Rows<'a> {
    lines: Lines<'a>,
    separator: u8,
    quoted: csv_core::Reader,
    /// The number of separators in the last row.
    n_separators: usize,
    /// Whether a quote can hold separators and line breaks. If not, only one around a whole cell is no text.
    has_quoting: bool,
}

impl<'a> Rows<'a> {
    pub fn new(lines: Lines<'a>, separator: u8) -> Self {
        Self {
            lines,
            separator,
            n_separators: 0,
            has_quoting: true,
            quoted: ReaderBuilder::new().delimiter(separator).build(),
        }
    }

    /// The same rows, in a format whose tabs always part cells.
    pub fn without_quoting(self) -> Self {
        Self { has_quoting: self.separator != b'\t', ..self }
    }

    /// Puts the next row that is not empty in `row`, and says whether there was one.
    pub fn next(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            row.line = self.lines.number() + 1;
            row.bytes.clear();
            row.cells.clear();
            let Some(line) = self.lines.next()? else { return Ok(false) };
            if line.len() >= MAX_SIDE && memchr_iter(self.separator, line).count() >= MAX_SIDE {
                refuse!("line {} has more than the limit of {MAX_SIDE} cells", row.line);
            }
            if !self.has_quoting {
                line.split(|&byte| byte == self.separator).for_each(|cell| row.push_unquoted(cell));
            } else if memchr(b'"', line).is_none() || line.starts_with(b"# ") {
                row.bytes.extend_from_slice(line);
                let mut start = 0;
                for end in memchr_iter(self.separator, line).chain([line.len()]) {
                    row.cells.push(start..end as u32);
                    start = end as u32 + 1;
                }
            } else {
                let line = [line, b"\n"].concat();
                self.split_quoted(line, row)?;
            }
            if self.separator == b' ' {
                row.cells.retain(|cell| !cell.is_empty());
            }
            if row.width() > 0 {
                self.n_separators = row.len() - 1;
                return Ok(true);
            }
        }
    }

    fn split_quoted(&mut self, mut line: Vec<u8>, row: &mut Row) -> Result<()> {
        let (mut start, mut end, mut is_closed) = (0, 0, false);
        while !is_closed {
            row.bytes.resize(end + line.len(), 0);
            let mut rest = &line[..];
            while !rest.is_empty() {
                let (result, n_read, n_written) =
                    self.quoted.read_field(rest, &mut row.bytes[end..]);
                (rest, end) = (&rest[n_read..], end + n_written);
                if let ReadFieldResult::Field { record_end } = result {
                    row.cells.push(start as u32..end as u32);
                    (start, is_closed) = (end, record_end);
                }
            }
            if !is_closed {
                match self.lines.next()? {
                    Some(next) if row.n_bytes() < MAX_LINE_BYTES => line = [next, b"\n"].concat(),
                    _ => break,
                }
            }
        }
        // A cell may hold line breaks, but one that holds a whole row lies between two stray quotes.
        let holds_row = |(column, cell): (usize, &[u8])| {
            let count = |line: &[u8]| memchr_iter(self.separator, line).count();
            let last = cell.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
            // In a row of the right length, the second quote is in the column of the first.
            let is_aligned = row.len() != self.n_separators + 1 || count(last) == column;
            cell.contains(&b'\n') && (1..=count(cell)).contains(&self.n_separators) && is_aligned
        };
        if !is_closed || self.lines.number() > row.line && row.cells().enumerate().any(holds_row) {
            refuse!(
                "line {} opens a quote (\") that it does not close; \
                 remove it, or check that the file is not cut short",
                row.line
            );
        }
        Ok(())
    }
}
