//! Finds where a table starts among rows that may open with titles, comments and margins.

use markersift_core::vocabulary::tables::is_sample_id;

use crate::blocks::Blocks;
use crate::cell::{self, Spellings};
use crate::error::{Result, refuse};
use crate::formats::Source;
use crate::grid::{Grid, Verbatim};
use crate::row::Row;

/// The rows that are held to find the header, unless they are very wide.
const LOOKAHEAD_ROWS: usize = 200;
const LOOKAHEAD_BYTES: usize = 256 << 10;

/// Builds a grid from the rows that `next` yields, none of them empty.
///
/// In a workbook (`is_sparse`) a row ends at its last value, so a short one is not damaged.
pub(crate) fn read_grid(
    mut next: impl FnMut(&mut Row) -> Result<bool>,
    verbatim: Verbatim,
    is_sparse: bool,
) -> Result<Source> {
    let (mut head, mut row, mut n_bytes) = (Vec::new(), Row::default(), 0);
    while head.len() < LOOKAHEAD_ROWS && next(&mut row)? {
        head.push(std::mem::take(&mut row));
        if n_bytes > LOOKAHEAD_BYTES {
            break;
        }
        // A block of annotations above the header has to be seen whole.
        let last = &head[head.len() - 1];
        n_bytes += last.n_bytes() / if last.indent() > 0 { 64 } else { 1 };
    }
    let Blocks { rows: mut head, n_above, n_beside } =
        match (Blocks::find(&head), find_header(&head)) {
            (Some(blocks), _) => blocks,
            (_, Some(start)) => Blocks { rows: head.split_off(start), n_above: 0, n_beside: 0 },
            _ => refuse!("the file holds no table"),
        };
    let body = || head[1..].iter().filter(|row| !row.is_comment());
    let margin = body().chain(&head[..1]).map(Row::indent).min().unwrap_or(0);

    // R leaves out the header's first cell, above the row names.
    let is_short = !is_sparse
        && body().any(|row| row.width() == head[0].len() + 1)
        && 2 * body().filter(|row| row.len() == head[0].len() + 1).count() > body().count();
    // Separators after the last name make no column, unless values lie below them.
    let widest = head.iter().map(Row::width).max().unwrap_or(0);
    let width = if is_sparse { widest } else { widest.min(head[0].len() + usize::from(is_short)) };
    let header = head.remove(0);
    // QIIME and MetaPhlAn put whole rows of remarks under the header. "#1" and "#N/A" are names.
    let is_remark =
        |row: &Row| matches!(row.cell(0), [b'#', letter, ..] if letter.is_ascii_lowercase());
    head.drain(..head.iter().position(|row| n_above > 0 || !is_remark(row)).unwrap_or(0));
    let names = is_short.then_some(&b""[..]).into_iter().chain(header.cells());
    let names = names.chain(std::iter::repeat(&b""[..])).take(width).skip(margin);
    let mut grid = Grid::new(&Row::new(header.line, names), verbatim)?;

    let (mut last_line, mut footer) = (header.line, None);
    let mut push = |row: &mut Row| {
        // An instrument's settings may follow its table, after an empty line.
        let follows_gap = row.line > std::mem::replace(&mut last_line, row.line) + 1;
        match footer {
            _ if row.width() <= 2
                && width > 4
                && !is_sparse
                && grid.n_rows() > 1
                && row.len() < width
                && (follows_gap || footer.is_some()) =>
            {
                footer = footer.or((!row.is_comment()).then_some(row.line));
                return Ok(());
            }
            Some(line) => {
                refuse!("line {line} has too few cells, and the table goes on below it; remove it")
            }
            None => {}
        }
        if row.is_comment() && (row.len() < width || row.width() == 1) {
            return Ok(());
        }
        if row.cells().take(margin).any(|cell| !cell.is_empty()) {
            refuse!("line {} has a cell to the left of the table; remove it", row.line);
        }
        while is_sparse && row.len() < width {
            row.push(b"");
        }
        row.skip(margin);
        grid.push(row, if grid.n_rows() <= n_above { Verbatim::All } else { verbatim })
    };
    head.into_iter().try_for_each(|mut row| push(&mut row))?;
    while next(&mut row)? {
        push(&mut row)?;
    }
    Ok(Source {
        grid,
        annotation_rows: n_above,
        annotation_columns: n_beside,
        has_blocks: n_above > 0,
        ..Source::default()
    })
}

/// The first row that is about as wide as those below it, and not a comment.
fn find_header(rows: &[Row]) -> Option<usize> {
    let mut widths: Vec<usize> =
        rows.iter().filter(|row| !row.is_comment()).map(Row::width).collect();
    // Titles may outnumber the rows in sight, and none of them is as wide as the table.
    let widest = *widths.iter().max()?;
    widths.retain(|&width| 2 * width > widest);
    widths.sort_unstable();
    let usual = widths[widths.len() / 2];
    let has_number = |row: &Row| {
        row.cells().skip(1).any(|cell| !cell::parse(cell, &mut Spellings::default()).is_nan())
    };
    // Among words alone, a row of values shows by a cell that comes again below it.
    let is_values = |index: usize| {
        let Some([row, below @ ..]) = rows.get(index..) else { return false };
        let recurs = |column| {
            below.iter().any(|other| {
                !other.cell(column).is_empty() && other.cell(column) == row.cell(column)
            })
        };
        has_number(row)
            || !str::from_utf8(row.cell(0)).is_ok_and(is_sample_id) && (1..row.len()).any(recurs)
    };
    (0..rows.len()).find(|&index| {
        let (row, below) = (&rows[index], rows.get(index + 1));
        if row.is_comment() {
            // Some programs mark the header itself, as in "#OTU ID".
            let is_above_values =
                below.is_some_and(|below| !below.is_comment() && has_number(below));
            let names_ids = || {
                str::from_utf8(row.cell(0)).is_ok_and(is_sample_id)
                    && rows[index..]
                        .iter()
                        .find(|row| !row.is_comment())
                        .is_some_and(|first| !str::from_utf8(first.cell(0)).is_ok_and(is_sample_id))
            };
            return row.width() >= usual && row.len() > 1 && (is_above_values || names_ids());
        }
        let is_titled = |below: &Row| below.width() > row.width() && !has_number(below);
        // Headings that span several columns leave gaps, and the names are in the row below.
        let has_gap = |row: &Row| row.cells().take(row.width()).skip(1).any(<[u8]>::is_empty);
        let is_header =
            |below: &Row| below.width() >= usual && !has_gap(below) && !has_number(below);
        match row.width() {
            _ if has_gap(row) && below.is_some_and(is_header) => false,
            width if width >= usual => true,
            // A short header is not followed by a full one, which would make it a title.
            width
                if width + 1 == usual
                    && row.len() == width
                    && (usual > 3 || is_values(index + 1)) =>
            {
                true
            }
            width => 2 * width > usual && !below.is_some_and(is_titled),
        }
    })
}
