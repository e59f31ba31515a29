//! SomaScan's ADAT: lines about the run, then a row a sample between two blocks of annotations.

use super::Source;
use crate::Orientation;
use crate::error::{Result, refuse};
use crate::grid::Verbatim;
use crate::header::read_grid;
use crate::lines::Lines;
use crate::row::Rows;

pub(super) fn matches(head: &[&[u8]]) -> bool {
    // A checksum may come first.
    head.iter().take(2).any(|line| line.starts_with(b"^HEADER"))
}

pub(super) fn read(mut lines: Lines, verbatim: Verbatim) -> Result<Source> {
    loop {
        match lines.next()? {
            Some(line) if line.starts_with(b"^TABLE_BEGIN") => break,
            Some(_) => {}
            None => refuse!("the ADAT file is cut short: it ends before ^TABLE_BEGIN"),
        }
    }
    let mut rows = Rows::new(lines, b'\t').without_quoting();
    let source = read_grid(|row| rows.next(row), verbatim, false)?;
    if !source.has_blocks {
        refuse!("the ADAT file lacks the rows that describe its analytes, or its samples");
    }
    Ok(Source { format: "SomaScan ADAT", orientation: Some(Orientation::SamplesInRows), ..source })
}
