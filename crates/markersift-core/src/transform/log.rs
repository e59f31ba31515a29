//! Logarithms, which make ratios into differences and skewed values even. Missing cells stay missing.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Values;
use crate::data::View;

/// log2 of a value plus `offset`, or of its column's floor if that is more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Log {
    offset: f32,
    /// None for a column that is left as it is.
    floors: Vec<Option<f32>>,
    /// Whether the floor stands in for zeros only, as it must where a sample may be at any level.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    for_zeros: bool,
}

impl Log {
    /// log2(1 + count), for the columns that `applies` marks.
    pub fn of_counts(applies: &[bool]) -> Self {
        Self {
            for_zeros: false,
            offset: 1.0,
            floors: applies.iter().map(|applies| applies.then_some(1.0)).collect(),
        }
    }

    /// log2, with half of a column's least positive value in place of anything less. A column with a negative value
    /// is on some other scale already.
    pub fn of_intensities(training: &View, applies: &[bool]) -> Self {
        let floor = |(j, &applies): (usize, &bool)| {
            let values = training.column(j).measured().filter(|&value| value != 0.0);
            let least = values.fold(f32::INFINITY, f32::min);
            (applies && least > 0.0 && least.is_finite())
                .then(|| (least / 2.0).max(f32::MIN_POSITIVE))
        };
        Self {
            for_zeros: false,
            offset: 0.0,
            floors: applies.par_iter().enumerate().with_min_len(256).map(floor).collect(),
        }
    }

    pub fn for_any_level(self, for_zeros: bool) -> Self {
        Self { for_zeros, ..self }
    }

    pub fn apply(&self, values: &mut Values) {
        values.change(|j, column| {
            let Some(floor) = self.floors[j] else { return };
            for value in column.iter_mut().filter(|value| !value.is_nan()) {
                let floor = if self.for_zeros && *value > 0.0 { 0.0 } else { floor };
                *value = libm::log2f((*value + self.offset).clamp(floor, f32::MAX));
            }
        });
    }

    pub fn describe(&self, column: usize, value: String) -> String {
        match self.floors[column] {
            None => value,
            Some(_) if self.offset > 0.0 => format!("log2({} + {value})", self.offset),
            Some(floor) if self.for_zeros => format!("log2(if({value} > 0, {value}, {floor}))"),
            Some(floor) => format!("log2(max({value}, {floor}))"),
        }
    }

    pub fn applies_to(&self, column: usize) -> bool {
        self.floors[column].is_some()
    }

    pub fn for_columns(&self, columns: &[usize]) -> Self {
        Self { floors: columns.iter().map(|&j| self.floors[j]).collect(), ..*self }
    }

    pub fn is_sound(&self, n_columns: usize) -> bool {
        let is_sound = |floor: &f32| *floor > 0.0 && floor.is_finite();
        self.offset.is_finite()
            && self.floors.len() == n_columns
            && self.floors.iter().flatten().all(is_sound)
    }
}

/// log2(1 + counts per million). Models of format version 1 have it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LogCpm {
    /// How many features had reads in training, and so made up the depths.
    pub n_features: usize,
    /// It applies to so many leading columns.
    n_columns: usize,
}

impl LogCpm {
    pub fn apply(&self, values: &mut Values) {
        let scale = |depth: f64| if depth > 0.0 { 1e6 / depth } else { 0.0 };
        let scales: Vec<f64> = values.table.totals().into_iter().map(scale).collect();
        values.change(|j, counts| {
            for (count, scale) in counts
                .iter_mut()
                .zip(&scales)
                .filter(|(count, _)| j < self.n_columns && **count > 0.0)
            {
                *count = libm::log2f((1.0 + f64::from(*count) * scale) as f32);
            }
        });
    }
}
