//! Tells formats apart by their first bytes, never by a file's name. Each has a file here.

mod adat;
mod archive;
mod arff;
mod cls;
mod delimited;
mod foreign;
mod gct;
mod geo;
mod gzip;
mod workbook;

use std::io::{Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

pub(crate) use geo::check_has_values;
pub(crate) use workbook::Workbook;

use crate::Orientation;
use crate::error::{Result, refuse};
use crate::grid::{Grid, Verbatim};
use crate::lines::Lines;
use crate::row::Rows;

pub(crate) enum Content {
    Table(Box<Source>),
    Workbook(Box<Workbook>),
    /// A label for each sample, by position.
    Classes(Vec<String>),
}

/// A grid, and what its format says of it.
#[derive(Default)]
pub(crate) struct Source {
    pub grid: Grid,
    pub format: &'static str,
    pub separator: Option<&'static str>,
    pub worksheet: Option<String>,

    pub orientation: Option<Orientation>,
    /// How many rows after the header are annotations, even if they hold numbers.
    pub annotation_rows: usize,
    /// The same for columns after the first.
    pub annotation_columns: usize,
    /// Whether the first column is only one of those, and need not name the rows.
    pub has_blocks: bool,
}

/// Reads any format.
pub(crate) fn read(bytes: impl Read, verbatim: Verbatim) -> Result<Content> {
    let (mut magic, mut bytes) = peek(bytes)?;
    if magic.starts_with(b"\x1f\x8b") {
        (magic, bytes) = peek(gzip::Gzip::new(bytes))?;
    }
    if magic.starts_with(b"PK\x03\x04") {
        let packed = archive::checked(bytes)?;
        let Some(only) = archive::only_file(&packed)? else {
            return Ok(Content::Workbook(Workbook::open(packed)?.into()));
        };
        (magic, bytes) = peek(Cursor::new(only))?;
    }
    if let Some(advice) = foreign::by_start(&magic) {
        refuse!("the file is {advice}");
    }

    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut lines = Lines::new(text);
    let head = lines.head()?;
    if head.iter().any(|line| line.contains(&0)) {
        refuse!("the file is not text in the UTF-8 encoding; save the table as CSV UTF-8 or .xlsx");
    }
    if let Some(advice) = foreign::by_head(&head) {
        refuse!("the file is {advice}");
    }
    let source = if cls::matches(&head) {
        return Ok(Content::Classes(cls::read(lines)?));
    } else if adat::matches(&head) {
        adat::read(lines, verbatim)
    } else if arff::matches(&head) {
        arff::read(lines, verbatim)
    } else {
        let (is_gct, is_geo) = (gct::matches(&head), geo::matches(&head));
        let separator = if is_geo { delimited::TAB } else { delimited::find_separator(&head) };
        let rows = Rows::new(lines, separator.0);
        match (is_gct, is_geo) {
            (true, _) => gct::read(rows.without_quoting(), verbatim),
            (_, true) => geo::read(rows.without_quoting(), verbatim),
            _ => delimited::read(rows, separator.1, verbatim),
        }
    };
    Ok(Content::Table(source?.into()))
}

/// The first bytes, and the whole stream.
fn peek<'a>(mut bytes: impl Read + 'a) -> Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut magic = Vec::new();
    bytes.by_ref().take(foreign::LONGEST).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(bytes))))
}
