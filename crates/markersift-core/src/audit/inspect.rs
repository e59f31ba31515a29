//! What a table holds, found in a few passes and before any long run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::copies::identical_rows;
use super::kind;
use crate::Result;
use crate::data::Dataset;
use crate::data::{Table, View, quantile_of};
use crate::message::Note;
use crate::settings::Settings;
use crate::target::{Outcome, Target};

/// A summary of a table and its outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    /// The number of samples, with or without an outcome.
    pub n_samples: usize,
    /// The number of features, empty and constant ones included.
    pub n_features: usize,
    /// The number of samples in each class. Empty for another outcome.
    pub classes: BTreeMap<String, usize>,
    /// The least, the median and the greatest of the numbers or times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 3]>,
    /// For survival, the number of events.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub n_events: Option<usize>,
    /// The values that are events.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub event_values: Vec<String>,
    /// The number of samples that have no outcome or whose class is not kept.
    pub n_left_out: usize,
    /// The number of cells without a value.
    pub n_missing_cells: usize,
    /// The number of features without any value.
    pub n_empty_features: usize,
    /// The number of features whose values are all the same.
    pub n_constant_features: usize,
    /// Each set of samples that agree in every feature.
    pub identical_samples: Vec<Vec<String>>,
    /// Whether the values look like raw sequencing counts.
    pub counts: bool,
    /// Whether they would get a logarithm.
    pub log: bool,
    /// The column that a run would take the groups from.
    pub groups: Option<String>,
    /// The columns of numbers that it would set aside.
    pub not_measured: Vec<String>,
}

impl Inspection {
    /// Inspects `table`.
    pub fn new(table: &Table, outcome: Option<&Outcome>) -> Self {
        let values = &table.values;
        let ids = |rows: Vec<usize>| rows.iter().map(|&row| table.samples[row].clone()).collect();
        let recipe = kind::recipe(
            &View::new(values).with_columns(
                &(0..values.n_columns())
                    .step_by(values.n_columns().div_ceil(2000).max(1))
                    .collect::<Vec<_>>(),
            ),
        );
        let mut inspection = Self {
            n_samples: values.n_rows(),
            n_features: values.n_columns(),
            n_missing_cells: values.values().iter().filter(|value| value.is_nan()).count(),
            identical_samples: identical_rows(&View::new(values)).into_iter().map(ids).collect(),
            counts: recipe.are_counts,
            log: recipe.log,
            ..Self::default()
        };
        for column in 0..values.n_columns() {
            let mut measured = values.column(column).iter().filter(|value| !value.is_nan());
            match measured.next() {
                None => inspection.n_empty_features += 1,
                Some(first) if measured.all(|value| value == first) => {
                    inspection.n_constant_features += 1;
                }
                Some(_) => {}
            }
        }
        outcome.into_iter().for_each(|outcome| inspection.describe(outcome));
        inspection
    }

    fn describe(&mut self, Outcome { rows, y, label }: &Outcome) {
        let range = |values: &[f64]| {
            Some([0.0, 0.5, 1.0].map(|share| quantile_of(values.iter().copied(), share)))
        };
        (self.n_left_out, self.event_values) =
            (self.n_samples - rows.len(), label.event_values.clone());
        match y {
            Target::Classes(y) => {
                self.classes = label.classes.iter().cloned().zip(y.sizes()).collect()
            }
            Target::Numeric(y) => self.range = range(&y.values),
            Target::Survival(y) => {
                (self.range, self.n_events) = (range(&y.times), Some(y.n_events()))
            }
        }
    }

    /// Adds what a run on `dataset` would settle before its work, and to `notes` what it would say.
    pub fn rehearse(
        &mut self,
        dataset: Dataset,
        settings: &Settings,
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        let mut study = super::study(dataset, settings, notes)?;
        super::groups(&mut study, notes)?;
        let input = study.input();
        (self.counts, self.log, self.groups, self.not_measured) = (
            input.counts,
            study.recipes.iter().any(|own| own.log),
            input.groups_column,
            input.set_aside,
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matrix;

    #[test]
    fn empty_and_constant_features_and_identical_samples_are_found() {
        let nan = f32::NAN;
        let columns = [
            [nan; 5],
            [7.0, nan, 7.0, nan, 7.0],
            [0.0, 1.0, -0.0, 1.0, 0.0],
            [2.0, 3.0, 2.0, 3.0, 4.0],
        ];
        let table = Table {
            samples: ["a", "b", "c", "d", "e"].map(String::from).into(),
            values: Matrix::new(5, 4, columns.concat()),
            ..Table::default()
        };
        let found = Inspection::new(&table, None);
        assert_eq!(
            (found.n_missing_cells, found.n_empty_features, found.n_constant_features),
            (7, 1, 1)
        );
        assert_eq!(found.identical_samples, [["a", "c"], ["b", "d"]]);
    }
}
