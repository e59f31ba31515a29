//! The model and the cohort that `predict` and `validate` take.

use std::path::PathBuf;

use markersift_core::Predictor;
use markersift_io::{CohortOptions, Input, ReadOptions};

use super::Source;
use crate::folder;

#[derive(clap::Args)]
pub struct Args {
    /// The model.json that select wrote, or its folder
    model: PathBuf,
    /// Map the cohort onto the training values, from any scale or platform. Its mix of outcomes must be like theirs
    #[arg(long, value_name = "HOW", value_parser = ["cohort"], help_heading = "Values")]
    align: Option<String>,
    /// Do that by the samples of a known class, such as healthy controls, whatever the mix
    #[arg(long, value_name = "COLUMN=CLASS", conflicts_with = "align", help_heading = "Values")]
    align_on: Option<String>,
    /// Take the values as they are, although they are shifted or on another scale
    #[arg(long, help_heading = "Values")]
    any_scale: bool,
    /// The values are qPCR cycles, so that less is more
    #[arg(long, help_heading = "Values")]
    ct: bool,
    /// A feature that the table lacks had no reads
    #[arg(long, value_name = "HOW", value_parser = ["zero"], help_heading = "Values")]
    absent: Option<String>,
    /// For a model of sequencing counts and a table of only the panel: the column of each sample's total count
    #[arg(long, value_name = "COLUMN", help_heading = "Values")]
    depth: Option<String>,
    /// For two classes: the share of the positive one that risks are for [default: the model's]
    #[arg(long, value_name = "P")]
    prevalence: Option<f64>,
    #[command(flatten)]
    source: Source,
    /// Samples with the same value, such as one patient's, count once; none if they are independent [default: a column
    /// whose name says that it marks subjects]
    #[arg(long, value_name = "COLUMN")]
    groups: Option<String>,
    /// With --time and --event: which value is the event, when that cannot be told
    #[arg(long, value_name = "V", requires = "event")]
    event_value: Vec<String>,
}

impl Args {
    /// Loads the model and reads the cohort.
    pub fn load(self) -> anyhow::Result<(Predictor, Input, CohortOptions)> {
        let Self {
            model,
            align,
            align_on,
            any_scale,
            ct,
            absent,
            depth,
            prevalence,
            source,
            groups,
            event_value,
        } = self;
        let (model, options) = (
            folder::load_model(model)?,
            CohortOptions { any_scale, align, align_on, ct, absent, prevalence, event_value },
        );
        let input = source
            .read(options.reading(&model, ReadOptions { depth, groups, ..source.options() })?)?;
        Ok((model, input, options))
    }
}
