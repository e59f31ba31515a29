//! The command line: parse, dispatch, and turn the outcome into an exit status.

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::Mutex;

use clap::{CommandFactory, Parser, Subcommand};
use markersift_core::{Error, Goal};

use crate::commands::{inspect, predict, report, run, tell, validate};
use crate::lock;

const FAILED: u8 = 1;
const WRONG_CALL: u8 = 2;

/// Held from Ctrl-C on, so that a command which ends meanwhile does not pass for uninterrupted.
static INTERRUPTED: Mutex<()> = Mutex::new(());

const EXAMPLES: &str = "\
Examples:
  markersift select table.csv --label class -o out
  markersift select counts.tsv --samples sheet.csv --label condition -o out
  markersift select table.csv --time months --event status -o out
  markersift compare table.csv --label class --method mrmr,svm-rfe --size 5:30:5 -o out
  markersift predict out/model.json cohort.csv
  markersift validate out/model.json cohort.csv --label class -o checked";

/// Finds small biomarker panels in wide tables, with an honest score.
#[derive(Parser)]
#[command(name = "markersift", bin_name = "markersift", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find a panel with one method, score it by nested cross-validation, and save its model
    Select(run::Args),
    /// Score several settings on the same folds, and save the best one's panel and model. Method options take lists (a,b) and ranges (5:100:5)
    Compare(run::Args),
    /// Apply a saved model to new samples
    Predict(predict::Args),
    /// Score a saved model on an independent cohort whose outcomes are known, and save a report
    Validate(validate::Args),
    /// Draw a result's report and figures again, from its results.json
    Report(report::Args),
    /// Show how a file is read, before any long run
    Inspect(inspect::Args),
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command line, and returns its exit status. `args` starts with the program's name.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let args: Vec<OsString> = args.into_iter().collect();
    let command = match Cli::try_parse_from(&args) {
        Ok(cli) => cli.command,
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    // Nothing is on disk until the results are saved, so Ctrl-C only has to wait for that.
    let _ = ctrlc::set_handler(|| {
        let _held = (INTERRUPTED.lock(), lock::WRITING.lock());
        tell("\ninterrupted");
        // A shell stops its loop only if the command died of the signal.
        let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGINT);
    });
    let outcome = match command {
        Command::Select(options) => run::run(Goal::Select, options, &args),
        Command::Compare(options) => run::run(Goal::Compare, options, &args),
        Command::Predict(options) => predict::run(options),
        Command::Validate(options) => validate::run(options, &args),
        Command::Report(options) => report::run(options),
        Command::Inspect(options) => inspect::run(options),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "markersift", &mut script);
            io::stdout().write_all(&script).map_err(Into::into)
        }
    };
    drop(INTERRUPTED.lock());
    let Err(error) = outcome else { return 0 };
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return 0;
    }
    tell(format_args!("error: {error:#}"));
    if matches!(error.downcast_ref(), Some(Error::Setting { .. })) { WRONG_CALL } else { FAILED }
}
