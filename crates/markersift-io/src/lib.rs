//! Reads expression matrices and sample sheets as researchers save them.
//!
//! Each format only turns bytes into a grid of cells. One path then finds the grid's orientation,
//! tells features from annotations, joins the sample sheet and checks the values.
//!
//! ```
//! use markersift_io::{Orientation, ReadOptions, read_from};
//!
//! let text = "gene;s1;s2;s3\nstatus;ill;well;ill\nTP53;1,5;2;NA\n";
//! let options = ReadOptions { label: Some("status".into()), ..ReadOptions::default() };
//! let input = read_from(text.as_bytes(), "example", &options)?;
//! assert_eq!(input.reading.orientation, Orientation::FeaturesInRows);
//! assert_eq!(input.table.values.column(0)[..2], [1.5, 2.0]);
//! assert_eq!(input.into_dataset()?.labels.values, ["ill", "well", "ill"]);
//! # Ok::<(), markersift_io::Error>(())
//! ```

mod assemble;
mod blocks;
mod cell;
mod cohort;
mod error;
mod formats;
mod frame;
mod grid;
mod header;
mod ids;
mod input;
mod layout;
pub mod limits;
mod lines;
mod long;
mod measures;
mod memory;
mod names;
mod options;
mod orient;
mod roles;
mod row;
mod several;
mod sheet;
mod values;
mod vectors;
mod worksheets;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use cohort::CohortOptions;
pub use error::Error;
pub use frame::FrameLayout;
pub use input::{Input, Reading, Reason, SetAside};
pub use options::{Orientation, ReadOptions};
pub use roles::{Place, Role};

pub use several::{join, read_all};

use formats::{Content, Source};
use grid::Verbatim;
use markersift_core::data::Signature;
use markersift_core::message::{Note, option};
use markersift_core::vocabulary::tables::is_feature_id;
use sheet::{Samples, Sheet};
use worksheets::Worksheets;

/// Reads the table at `path`, or on standard input if `path` is `-`.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Input, Error> {
    if !options.expected_tables.is_empty() {
        return read_all(&[(None, path.as_ref().into())], options);
    }
    let (bytes, name) = open(path.as_ref())?;
    Ok(Input { source: file_name(path.as_ref()), ..read_from(bytes, &name, options)? })
}

/// Reads a list of features: a name a line, before any tab, comma or semicolon, or all on one line. A line that starts with `#` is a comment.
pub fn read_signature(path: impl AsRef<Path>) -> Result<Signature, Error> {
    let ((bytes, name), mut text) = (open(path.as_ref())?, String::new());
    let mut decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .bom_override(true)
        .build(bytes.take(1 << 26));
    if let Err(error) = decoded.read_to_string(&mut text) {
        error::refuse!("cannot read {name}: {error}");
    }
    let lines = text
        .split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
    let rows: Vec<Vec<&str>> = lines
        .map(|line| {
            line.split(['\t', ',', ';']).map(|cell| cell.trim().trim_matches('"')).collect()
        })
        .collect();
    // R numbers the rows under an empty name.
    let column = usize::from(rows.first().is_some_and(|header| header[0].is_empty()));
    let cells: Vec<&str> = match &rows[..] {
        [only] => only.clone(),
        _ => rows.iter().filter_map(|row| row.get(column).copied()).collect(),
    };
    let has_header = cells.first().is_some_and(|&first| first == "x" || is_feature_id(first));
    let names = cells.into_iter().skip(has_header.into()).filter(|cell| !cell.is_empty());
    let stem = path.as_ref().file_stem().map_or(name, |stem| stem.to_string_lossy().into());
    Ok(Signature { name: stem, features: names.map(str::to_owned).collect() })
}

fn file_name(path: &Path) -> Option<String> {
    path.file_name().filter(|name| *name != "-").map(|name| name.to_string_lossy().into())
}

/// Reads a table from `bytes`, which messages call `name`.
pub fn read_from(bytes: impl Read, name: &str, options: &ReadOptions) -> Result<Input, Error> {
    options.outcome_kind()?;
    let samples = options.samples.as_deref().map(|path| read_samples(path, options)).transpose()?;
    let loaded = load(bytes, samples, options);
    loaded
        .and_then(|(source, samples, notes)| assemble::assemble(source, samples, options, notes))
        .map_err(|error| error.in_file(name))
}

/// A table's cells, its sample sheet, and what there is to say of the choice of those.
type Loaded = (Source, Option<Samples>, Vec<Note>);

fn load(
    bytes: impl Read,
    mut samples: Option<Samples>,
    options: &ReadOptions,
) -> Result<Loaded, Error> {
    let named: Vec<&str> = options.columns().map(|(_, name)| name).collect();
    let (verbatim, mut notes) = (Verbatim::Named(&named), Vec::new());
    let source = match formats::read(bytes, verbatim)? {
        Content::Workbook(workbook) => {
            let given = samples.as_ref().and_then(Samples::sheet);
            let (table, own) =
                Worksheets::new(*workbook, verbatim, options).table(given, &mut notes)?;
            samples = samples.or(own.map(Samples::Sheet));
            table
        }
        _ if options.worksheet.is_some() => {
            return Err(Error::Setting {
                option: "worksheet",
                problem: "the table is not an Excel workbook".into(),
            });
        }
        Content::Table(source) => *source,
        Content::Classes(_) => error::refuse!([
            "a CLS file holds only labels; give it to ",
            option("samples"),
            ", with its table"
        ]),
    };
    Ok((source, samples, notes))
}

fn read_samples(path: &Path, options: &ReadOptions) -> Result<Samples, Error> {
    let (bytes, name) = open(path)?;
    let samples = formats::read(bytes, Verbatim::All).and_then(|content| {
        let source = match content {
            Content::Table(source) => *source,
            Content::Workbook(workbook) => {
                Worksheets::new(*workbook, Verbatim::All, options).sheet()?
            }
            Content::Classes(labels) => return Ok(Samples::Classes(labels)),
        };
        Sheet::new(source.grid, options).map(Samples::Sheet)
    });
    samples.map_err(|error| error.in_file(&name))
}

fn open(path: &Path) -> Result<(Box<dyn Read>, String), Error> {
    if path == Path::new("-") {
        return Ok((Box::new(io::stdin().lock()), "standard input".to_owned()));
    }
    let name = path.display().to_string();
    match File::open(path) {
        Ok(file) => Ok((Box::new(file), name)),
        Err(error) => error::refuse!("cannot open {name}: {error}"),
    }
}
