//! `validate`.

use std::ffi::OsString;
use std::path::PathBuf;

use markersift_core::message::Note;
use markersift_report::external;

use super::{as_typed, cohort, say, tell_notes};
use crate::folder::Folder;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The folder for the results
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Replace an earlier validation in that folder. Other files stay
    #[arg(long)]
    force: bool,
    /// No notes; warnings stay
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    cohort: cohort::Args,
}

pub fn run(Args { out, force, quiet, cohort }: Args, typed: &[OsString]) -> anyhow::Result<()> {
    let folder = Folder::claim_for_validation(&out, force)?;
    let (model, input, options) = cohort.load()?;
    let record = options.validate(&model, &input, as_typed(typed)?)?;
    // The summary has the changes.
    let others: Vec<Note> =
        record.findings.iter().filter(|note| !matches!(note, Note::Change(_))).cloned().collect();
    tell_notes(&others, quiet);

    let written = folder.save_validation(&record)?;
    say(format_args!(
        "{}\n\nSaved in {}: {}",
        external::text(&record),
        out.display(),
        written.join(", ")
    ))
}
