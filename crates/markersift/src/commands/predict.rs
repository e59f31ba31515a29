//! `predict`.

use std::io::Write;

use markersift_report::{external, tables};

use super::{cohort, tell, tell_notes};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// No notes; warnings and scores stay
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    cohort: cohort::Args,
}

pub fn run(Args { quiet, cohort }: Args) -> anyhow::Result<()> {
    let (model, input, options) = cohort.load()?;
    tell_notes(&input.notes, quiet);
    let mut predictions = model.predict(options.cohort(&input)?)?;
    let scored = input.observed().map(|observed| {
        model.evaluate_outcome(
            &predictions.scores,
            observed,
            &options.event_value,
            &mut predictions.notes,
        )
    });
    let scored = scored.transpose()?;
    tell_notes(&predictions.notes, quiet);
    std::io::stdout()
        .write_all(&tables::cohort(&model, &input.table.samples, &predictions).to_tsv())?;
    if let Some(performance) = scored {
        tell(external::of_predictions(&model, &performance));
    }
    Ok(())
}
