//! `predict`.

use std::io::Write;
use std::path::PathBuf;

use markersift_core::schema::Performance;
use markersift_core::{Cohort, Predictor};
use markersift_io::ReadOptions;
use markersift_report::{numbers, summary, tables};

use super::{Source, tell, tell_notes};
use crate::folder;

#[derive(clap::Args)]
pub struct Args {
    /// The model.json that select wrote, or its folder
    model: PathBuf,
    /// For a model of sequencing counts and a table of only the panel: the column of each sample's total count
    #[arg(long, value_name = "COLUMN")]
    depth: Option<String>,
    /// With --time and --event: which value is the event, when that cannot be told
    #[arg(long, value_name = "V", requires = "event")]
    event_value: Vec<String>,
    /// Predict although the values seem to be on another scale than the training table's
    #[arg(long)]
    any_scale: bool,
    /// No notes; warnings and scores stay
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    source: Source,
}

pub fn run(
    Args { model, depth, event_value, any_scale, quiet, source }: Args,
) -> anyhow::Result<()> {
    let predictor = folder::load_model(&model)?;
    let keep = predictor.covariates.iter().map(|covariate| covariate.name.clone()).collect();
    let expected_features = predictor.wanted_features();
    let input = source.read(ReadOptions { depth, keep, expected_features, ..source.options() })?;
    tell_notes(&input.notes, quiet);
    let cohort = Cohort {
        table: &input.table,
        covariates: &input.covariates,
        depths: input.depths.as_deref(),
        any_scale,
    };
    let mut predictions = predictor.predict(cohort)?;
    let scored = input.observed().map(|observed| {
        predictor.evaluate_outcome(
            &predictions.scores,
            observed,
            &event_value,
            &mut predictions.notes,
        )
    });
    let scored = scored.transpose()?;
    tell_notes(&predictions.notes, quiet);
    std::io::stdout()
        .write_all(&tables::cohort(&predictor, &input.table.samples, &predictions).to_tsv())?;
    if let Some(performance) = scored {
        tell_scores(&predictor, &performance);
    }
    Ok(())
}

fn tell_scores(predictor: &Predictor, performance: &Performance) {
    let metric = predictor.outcome.metrics()[0];
    let (name, score) = (numbers::heading(metric), numbers::score(metric, performance.get(metric)));
    tell(format_args!(
        "{name} {score}. {}",
        summary::other_metrics(predictor.outcome, predictor.horizon, performance)
    ));
    if predictor.classes.is_empty() {
        return;
    }
    let classes = predictor.classes.iter().zip(&performance.by_class).zip(&performance.confusion);
    tell(summary::columns(classes.filter_map(|((name, scores), row)| {
        let (scores, size) = ((*scores)?, row.iter().sum::<f64>());
        let [sensitivity, specificity] = [scores.sensitivity, scores.specificity];
        Some(vec![
            name.clone(),
            format!("{size} samples"),
            format!("sensitivity {sensitivity}"),
            format!("specificity {specificity}"),
        ])
    })));
}
