//! Tells formats apart by their first bytes, never by a file's name. Each has a file here.

mod arff;
mod cls;
mod delimited;
mod gct;
mod geo;
mod workbook;

use std::io::{Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

pub(crate) use geo::check_has_values;

use crate::error::{Result, refuse};
use crate::grid::{Grid, Verbatim};
use crate::lines::Lines;
use crate::row::Rows;
use crate::{Error, Orientation};

pub(crate) enum Content {
    Table(Box<Source>),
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
    pub other_worksheets: Vec<String>,
    pub orientation: Option<Orientation>,
    /// How many rows after the header are annotations, even if they hold numbers.
    pub annotation_rows: usize,
    /// The same for columns after the first.
    pub annotation_columns: usize,
}

/// The first bytes of formats that are not read, and what to do instead.
const FOREIGN: [(&[u8], &str); 7] = [
    (b"\xd0\xcf\x11\xe0", "an old or password-protected Excel workbook; save it as a plain .xlsx"),
    (b"\x1f\x8b", "packed twice; unpack it first"),
    (b"BZh91AY", "packed with bzip2; unpack it first"),
    (b"\xfd7zXZ", "packed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "packed with zstd; unpack it first"),
    (b"\x89HDF", "an HDF5 file; export the table as CSV"),
    (b"PAR1\x15", "a Parquet file; export the table as CSV"),
];

/// Reads any format. Of a workbook it reads `worksheet`, else the first that has `label`, else the first.
pub(crate) fn read(
    bytes: impl Read,
    verbatim: Verbatim,
    worksheet: Option<&str>,
    label: Option<&str>,
) -> Result<Content> {
    let (mut magic, mut bytes) = peek(bytes)?;
    if magic.starts_with(b"\x1f\x8b") {
        (magic, bytes) = peek(MultiGzDecoder::new(bytes))?;
    }
    if let Some((_, advice)) = FOREIGN.iter().find(|(start, _)| magic.starts_with(start)) {
        refuse!("the file is {advice}");
    }
    if magic.starts_with(b"PK\x03\x04") {
        return Ok(Content::Table(workbook::read(bytes, verbatim, worksheet, label)?.into()));
    }
    if worksheet.is_some() {
        let problem = "the table is not an Excel workbook".to_owned();
        return Err(Error::Setting { option: "worksheet", problem: problem.into() });
    }

    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut lines = Lines::new(text);
    let head = lines.head()?;
    if head.iter().any(|line| line.contains(&0)) {
        refuse!("the file is not text in the UTF-8 encoding; save the table as CSV UTF-8 or .xlsx");
    }
    let source = if cls::matches(&head) {
        return Ok(Content::Classes(cls::read(lines)?));
    } else if arff::matches(&head) {
        arff::read(lines, verbatim)
    } else {
        let (is_gct, is_geo) = (gct::matches(&head), geo::matches(&head));
        let separator = if is_geo { delimited::TAB } else { delimited::find_separator(&head) };
        let rows = Rows::new(lines, separator.0);
        match (is_gct, is_geo) {
            (true, _) => gct::read(rows, verbatim),
            (_, true) => geo::read(rows, verbatim),
            _ => delimited::read(rows, separator.1, verbatim),
        }
    };
    Ok(Content::Table(source?.into()))
}

/// The first bytes, and the whole stream.
fn peek<'a>(mut bytes: impl Read + 'a) -> Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut magic = Vec::new();
    bytes.by_ref().take(8).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(bytes))))
}
