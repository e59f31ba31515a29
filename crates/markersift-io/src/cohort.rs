//! How a model is to take a new cohort, as every front end says it.

use markersift_core::message::option;
use markersift_core::target::Observed;
use markersift_core::{Align, Cohort, Error, ExternalValidation, Predictor, Result, message};

use crate::{Input, ReadOptions};

/// The options of `predict` and `validate`. Each field is named after its option on the command line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CohortOptions {
    /// Take the values as they are.
    pub any_scale: bool,
    /// `cohort`, to map the values onto those of training.
    pub align: Option<String>,
    /// `COLUMN=CLASS`, to do that by the samples of a known class.
    pub align_on: Option<String>,
    /// The values are qPCR cycles.
    pub ct: bool,
    /// `zero`, if a feature that the table lacks had no reads.
    pub absent: Option<String>,
    /// The share of the positive class that risks are for.
    pub prevalence: Option<f64>,
    /// For survival, the values that are events.
    pub event_value: Vec<String>,
}

impl CohortOptions {
    /// `options`, with the columns that these and `model` need.
    pub fn reading(&self, model: &Predictor, options: ReadOptions) -> Result<ReadOptions> {
        Ok(ReadOptions {
            keep: model.covariates.iter().map(|covariate| covariate.name.clone()).collect(),

            align_on: self.column_and_class()?.map(|(column, _)| column.to_owned()),
            ..options.for_model(model)
        })
    }

    /// The record of `model` on `input`, for the call `command`.
    pub fn validate(
        &self,
        model: &Predictor,
        input: &Input,
        command: String,
    ) -> Result<ExternalValidation> {
        let mut record = model.validate(
            self.cohort(input)?,
            input.outcomes()?,
            &self.event_value,
            input.notes.clone(),
        )?;
        (record.command, record.input.source) = (command, input.source.clone());
        Ok(record)
    }

    /// The samples of `input`, to be taken as these say.
    pub fn cohort<'a>(&'a self, input: &'a Input) -> Result<Cohort<'a>> {
        let is_set = |name: &str, given: &Option<String>, word: &str| match given {
            Some(other) if !other.eq_ignore_ascii_case(word) => {
                Err(Error::setting(name, format!("use {word}")))
            }
            _ => Ok(given.is_some()),
        };
        let on = input
            .align_on
            .as_ref()
            .zip(self.column_and_class()?)
            .map(|(column, (_, class))| Align::On { column, class });
        let whole = is_set("align", &self.align, "cohort")?.then_some(Align::Cohort);
        if whole.and(on).is_some() {
            return Err(Error::setting(
                "align-on",
                message!["it does not go with ", option("align")],
            ));
        }
        Ok(Cohort {
            table: &input.table,
            tables: &input.tables.0,
            covariates: &input.covariates,
            depths: input.depths.as_deref(),
            any_scale: self.any_scale,
            align: on.or(whole),
            are_cycles: self.ct,
            prevalence: self.prevalence,
            absent_is_zero: is_set("absent", &self.absent, "zero")?,
            groups: input.groups.as_ref(),
            others: if input.independent { &[] } else { &input.others },
        })
    }

    /// The two sides of `align_on`.
    pub fn column_and_class(&self) -> Result<Option<(&str, &str)>> {
        let Some(text) = &self.align_on else { return Ok(None) };
        let sides = text.split_once('=').map(|(column, class)| (column.trim(), class.trim()));
        sides.map(Some).ok_or_else(|| {
            Error::setting("align-on", "write it as COLUMN=CLASS, such as status=control")
        })
    }
}

impl Input {
    /// The samples' outcomes, which must have been named.
    pub fn outcomes(&self) -> Result<Observed<'_>> {
        let problem = || {
            message![
                "name the column of classes. For a number use ",
                option("outcome"),
                ", and for survival ",
                option("time"),
                " with ",
                option("event")
            ]
        };
        self.observed().ok_or_else(|| Error::setting("label", problem()))
    }
}
