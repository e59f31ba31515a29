//! Text with a separator between cells: CSV, TSV, and what featureCounts, salmon and R write.

use std::collections::BTreeMap;

use memchr::memchr2_iter;

use super::Source;
use crate::error::Result;
use crate::grid::Verbatim;
use crate::header::read_grid;
use crate::row::Rows;

/// A separator and its name.
pub(super) type Separator = (u8, &'static str);

pub(super) const TAB: Separator = (b'\t', "tab");
const SPACE: Separator = (b' ', "space");
/// The last wins a tie: commas and semicolons turn up inside cells more often than tabs do.
const MARKS: [Separator; 4] = [(b'|', "bar"), (b',', "comma"), (b';', "semicolon"), TAB];

pub(super) fn read(mut rows: Rows, separator: &'static str, verbatim: Verbatim) -> Result<Source> {
    let source = read_grid(|row| rows.next(row), verbatim, false)?;
    Ok(Source { format: "delimited text", separator: Some(separator), ..source })
}

/// The separator that cuts the most lines of `head` into the same number of cells.
pub(super) fn find_separator(head: &[&[u8]]) -> Separator {
    let lines: Vec<&[u8]> =
        head.iter().copied().filter(|line| !line.starts_with(b"#")).take(200).collect();
    let scored = MARKS.map(|separator| (agreement(&lines, separator.0), separator));
    let (n_lines, best) =
        scored.into_iter().max_by_key(|(n_lines, _)| *n_lines).unwrap_or((0, TAB));
    // Titles are full of spaces, so spaces are the last resort.
    if n_lines < 2 && agreement(&lines, SPACE.0) > n_lines { SPACE } else { best }
}

/// How many lines have the commonest number of separators, or one fewer as R's header has.
fn agreement(lines: &[&[u8]], separator: u8) -> usize {
    let mut tally: BTreeMap<usize, usize> = BTreeMap::new();
    for line in lines {
        let (mut is_quoted, mut count) = (false, 0);
        for found in memchr2_iter(separator, b'"', line) {
            is_quoted ^= line[found] == b'"';
            count += usize::from(line[found] == separator && !is_quoted);
        }
        *tally.entry(count).or_default() += 1;
    }
    tally.remove(&0);
    let with_header = |(count, n_lines): (&usize, &usize)| {
        n_lines + usize::from(tally.contains_key(&(count - 1)))
    };
    tally.iter().map(with_header).max().unwrap_or(0)
}
