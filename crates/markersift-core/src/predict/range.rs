//! Whether a cohort's values lie where the training values did.

use serde::{Deserialize, Serialize};

use super::Predictor;
use crate::data::{Column, View, mean};
use crate::message::Note;
use crate::transform::impute::median;

/// A panel feature, with enough of its training values to notice another scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFeature {
    /// Its unique name.
    pub name: String,
    /// Whether that name was blank or shared in the training table.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_ambiguous: bool,
    low: f32,
    high: f32,
    /// The least standard deviation within a class.
    spread: f64,
    /// The greatest share of a class that lacked it. Models of format version 1 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) gaps: Option<f64>,
}

impl ModelFeature {
    pub(crate) fn new(name: String, is_ambiguous: bool, column: Column, y: &[u8]) -> Self {
        let within = |class: u8| {
            count_and_spread(column.measured().zip(y).filter(|(_, y)| **y == class).map(|(v, _)| v))
                .1
        };
        let spread =
            (0..=y.iter().copied().max().unwrap_or(0)).map(within).fold(f64::MAX, f64::min);
        Self {
            name,
            is_ambiguous,
            low: column.iter().fold(f32::MAX, f32::min),
            high: column.iter().fold(f32::MIN, f32::max),
            spread,
            gaps: None,
        }
    }

    /// Whether `column` could be its training values.
    pub(super) fn spans(&self, column: Column) -> bool {
        let ends = [f32::min, f32::max].map(|pick| column.measured().fold(f32::NAN, pick));
        if column.measured().any(f32::is_nan) {
            !ends.iter().any(|&end| self.is_outside(end, 0.0))
        } else {
            ends == [self.low, self.high]
        }
    }

    /// Whether the middle of `column` is outside by `margin`, or it varies far less than in training.
    pub(super) fn is_off(&self, column: Column, margin: f32) -> bool {
        let (n, spread) = count_and_spread(column.measured());
        // One or two samples can be odd by themselves, so they have to be further out.
        n > 0 && self.is_outside(median(column), if n < 3 { 3.0 } else { margin })
            || n >= 5 && spread > 0.0 && spread < self.spread / 10.0
    }

    fn against(&self, column: Column) -> String {
        let [least, most] = [f32::min, f32::max].map(|pick| column.measured().fold(f32::NAN, pick));
        format!(
            "\"{}\" ran from {} to {}, and here from {least} to {most}",
            self.name, self.low, self.high
        )
    }

    /// Whether `value` is beyond the training range by more than `margin` times its width.
    fn is_outside(&self, value: f32, margin: f32) -> bool {
        let margin = margin * (self.high - self.low);
        value < self.low - margin || value > self.high + margin
    }
}

impl Predictor {
    /// What is wrong if a covariate lies elsewhere than in training, or varies far less.
    pub(super) fn covariate_problem(&self, view: &View) -> Option<String> {
        let mut covariates = self.covariate_ranges.iter().zip(self.features.len()..);
        // A cohort may well be older, or all of one sex.
        let (covariate, j) =
            covariates.find(|(covariate, j)| covariate.is_off(view.column(*j), 0.5))?;
        Some(format!(
            "a covariate is on another scale than in the training table: {}",
            covariate.against(view.column(j))
        ))
    }

    /// A warning if many values lie outside the training range, which is all that a model of format version 1 knows.
    pub(super) fn beyond_range(&self, view: &View) -> Option<Note> {
        let cells = self.features.iter().enumerate().flat_map(|(j, feature)| {
            view.column(j).iter().map(move |value| feature.is_outside(value, 0.0))
        });
        let share = 100.0 * mean(cells.map(f64::from));
        (view.n_rows() >= 10 && share > 15.0).then(|| Note::warning(format!(
            "Of the panel's values, {share:.0}% lie outside their training range, so the cohort may be shifted and its calls biased. With its results.json beside the model, that can be tested and mended."
        )))
    }

    /// What is wrong if most features lie elsewhere than in training, or vary far less.
    pub(super) fn scale_problem(&self, view: &View) -> Option<String> {
        let off: Vec<_> = self
            .features
            .iter()
            .zip(0..)
            .filter(|(feature, j)| feature.is_off(view.column(*j), 0.1))
            .collect();
        let &(feature, j) = off.first().filter(|_| 2 * off.len() > self.features.len())?;
        Some(format!(
            "this table is on another scale than the training table, in {} of the panel's {} features{}: {}",
            off.len(),
            self.features.len(),
            if self.preparation.is_portable() { ", as ratios to the reference" } else { "" },
            feature.against(view.column(j))
        ))
    }

    /// Why the prediction of `row` is doubtful.
    pub(super) fn flag(&self, view: &View, row: usize) -> Option<&'static str> {
        let cells = || {
            self.features
                .iter()
                .enumerate()
                .map(|(j, feature)| (feature, view.column(j).measured_at(row)))
        };
        if 2 * cells().filter(|(_, value)| value.is_nan()).count() > self.features.len() {
            return Some("mostly imputed");
        } else if (self.features.len()..view.n_columns())
            .any(|j| view.column(j).measured_at(row).is_nan())
        {
            return Some("covariate imputed");
        }
        (3 * cells().filter(|(feature, value)| feature.is_outside(*value, 0.5)).count()
            > self.features.len())
        .then_some("outlying")
    }
}

/// The number of values that are not missing, and their standard deviation.
fn count_and_spread(values: impl Iterator<Item = f32> + Clone) -> (usize, f64) {
    let measured = values.filter(|value| !value.is_nan()).map(f64::from);
    let centre = mean(measured.clone());
    (measured.clone().count(), mean(measured.map(|value| (value - centre).powi(2))).sqrt())
}
