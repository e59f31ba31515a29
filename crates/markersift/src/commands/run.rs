//! `select` and `compare`.

use std::ffi::OsString;
use std::path::PathBuf;

use markersift_core::run::on_threads;
use markersift_core::{Dataset, Error, Goal, Plan};
use markersift_io::{ReadOptions, limits, read_signature};
use markersift_report::{summary, tables};

use super::progress::Progress;
use super::settings::Given;
use super::{Source, as_typed, say, tell, tell_notes};
use crate::folder::Folder;

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the results
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Replace an earlier result in that folder. Other files stay
    #[arg(long)]
    force: bool,
    /// Threads to use. The result does not depend on it [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// No progress and no notes; warnings stay
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    source: Source,
    /// Samples with the same value, such as one patient's, are never split; none if they are independent [default: a
    /// column that marks subjects, if there is one]
    #[arg(long, value_name = "COLUMN", help_heading = "Design")]
    groups: Option<String>,
    /// Batches or training cohorts: prefer features that agree across them, check them for confounding, and score each
    #[arg(long, value_name = "COLUMN", help_heading = "Design")]
    batch: Option<String>,
    /// The outer folds are given: one a value. This also holds out whole batches or cohorts
    #[arg(long, value_name = "COLUMN", help_heading = "Design", conflicts_with = "folds")]
    fold_column: Option<String>,
    /// Covariates, such as age or sex, that are always in the model
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', help_heading = "Design")]
    keep: Vec<String>,
    /// A published list, a name a line, to score on the same folds. It may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Design")]
    signature: Vec<PathBuf>,
    #[command(flatten)]
    given: Given<true>,
}

pub fn run(goal: Goal, args: Args, typed: &[OsString]) -> anyhow::Result<()> {
    let Args {
        out,
        force,
        threads,
        quiet,
        source,
        groups,
        batch,
        fold_column,
        keep,
        signature,
        given,
    } = args;
    let settings = source.settings(goal, &given.0)?;
    let folder = Folder::claim(&out, force)?;
    let signatures =
        signature.iter().map(read_signature).collect::<Result<_, _>>().map_err(Error::from)?;
    let input = source.read(ReadOptions {
        groups,
        batch,
        fold_column,
        keep,
        features: settings.protocol.features.clone(),
        ..source.options()
    })?;
    if !quiet {
        tell(format_args!(
            "Read {} samples x {} features: {}.",
            input.table.samples.len(),
            input.table.features.len(),
            input.read_as()
        ));
    }
    let threads = threads.map_or(0, usize::from);
    limits::check_run(&input.table, threads)?;
    let plan = on_threads(threads, || {
        Plan::new(Dataset { signatures, ..input.into_dataset()? }, settings)
    })?;
    tell_notes(plan.notes(), quiet);

    let progress = Progress::start(quiet);
    let mut run = plan.run(threads, &progress.monitor())?;
    drop(progress);
    tell_notes(&run.results.findings[plan.notes().len()..], quiet);
    drop(plan);
    run.results.command = as_typed(typed)?;
    let written = folder.save_with_markers(
        &run.results,
        run.predictor.as_ref(),
        tables::markers(&run.results, &run.markers).map(|table| table.to_tsv()),
    )?;
    say(format_args!(
        "{}\n\nSaved in {}: {}",
        summary::text(&run.results),
        out.display(),
        written.join(", ")
    ))
}
