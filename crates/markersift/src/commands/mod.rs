//! A file a command, and the arguments that they share.

mod cohort;
pub mod inspect;
pub mod predict;
mod progress;
pub mod report;
pub mod run;
mod settings;
pub mod validate;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use markersift_core::message::Note;
use markersift_core::{Goal, Settings};
use markersift_io::{Input, Orientation, ReadOptions};
use markersift_report::{is_printable, printable};

/// Where the table is, and how to read it.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Input")]
struct Source {
    /// The table: delimited text, Excel, GCT, GEO series matrix, ADAT or ARFF, gzipped or not; - for standard input. Several
    /// are joined on sample id, and NAME=FILE names one
    #[arg(help_heading = None, required = true)]
    data: Vec<PathBuf>,
    /// The column (or row) of classes
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// The column of a number to predict
    #[arg(long, value_name = "COLUMN")]
    outcome: Option<String>,
    /// For survival: the column of times
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// For survival: the column that says whether the event came
    #[arg(long, value_name = "COLUMN")]
    event: Option<String>,
    /// A second file with the outcome and other annotations, joined on sample id; or a CLS file
    #[arg(long, value_name = "SHEET")]
    samples: Option<PathBuf>,
    /// Columns or rows to set aside
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The column of sample ids, or of feature names when features are in rows
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// Which way the table lies, when that cannot be told
    #[arg(long, value_name = "WAY", value_parser = orientations())]
    orientation: Option<Orientation>,
    /// The worksheet of a workbook
    #[arg(long, value_name = "NAME")]
    worksheet: Option<String>,
    /// Which value to take where a sample has several: a column of a long table, or words beside the ids, such as iBAQ
    #[arg(long, value_name = "NAME")]
    measure: Option<String>,
}

fn orientations() -> impl TypedValueParser<Value = Orientation> {
    PossibleValuesParser::new(["samples-in-rows", "features-in-rows"])
        .try_map(|way| way.parse::<Orientation>())
}

impl Source {
    /// The options of reading that every command has.
    fn options(&self) -> ReadOptions {
        let Self {
            label,
            outcome,
            time,
            event,
            samples,
            ignore,
            id,
            orientation,
            worksheet,
            measure,
            ..
        } = self.clone();
        ReadOptions {
            label,
            outcome,
            time,
            event,
            samples,
            ignore,
            id,
            orientation,
            worksheet,
            measure,
            ..ReadOptions::default()
        }
    }

    /// The settings of a run on the outcome that is named.
    fn settings(
        &self,
        goal: Goal,
        given: &[(String, String)],
    ) -> markersift_core::Result<Settings> {
        Settings::parse_for(self.options().outcome_kind()?, goal, given)
    }

    fn read(&self, options: ReadOptions) -> markersift_core::Result<Input> {
        let named = |path: &PathBuf| match path.to_str().and_then(|typed| typed.split_once('=')) {
            Some((name, file)) if !path.exists() => (Some(name.into()), file.into()),
            _ => (None, path.clone()),
        };
        Ok(markersift_io::read_all(&self.data.iter().map(named).collect::<Vec<_>>(), &options)?)
    }
}

/// The command, for the record.
fn as_typed(typed: &[OsString]) -> anyhow::Result<String> {
    let words: Vec<_> = typed.iter().skip(1).map(|word| word.to_string_lossy()).collect();
    Ok(format!("markersift {}", shlex::try_join(words.iter().map(|word| &**word))?))
}

/// Writes a line to standard error. Losing it is no reason to stop.
pub fn tell(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{}", printable(&line.to_string()));
}

/// Writes a line to standard output.
fn say(line: impl std::fmt::Display) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", printable(&line.to_string()))?)
}

/// Writes JSON to standard output. Text stays exact, so what a terminal would obey is escaped.
fn say_json(value: &serde_json::Value) -> anyhow::Result<()> {
    let escaped =
        |c: char| if is_printable(c) { c.to_string() } else { format!("\\u{:04x}", c as u32) };
    say(format!("{value:#}").chars().map(escaped).collect::<String>())
}

/// Tells the warnings, and unless `quiet` the other notes.
fn tell_notes(notes: &[Note], quiet: bool) {
    for note in notes {
        match note {
            Note::Warning(text) => tell(format_args!("warning: {text}")),
            _ if !quiet => tell(format_args!("note: {}", note.message())),
            _ => {}
        }
    }
}
