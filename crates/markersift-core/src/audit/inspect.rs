//! What a table holds, found in a few passes and before any long run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::copies::identical_rows;
use crate::data::{Table, View};
use crate::target::Labels;
use crate::transform::counts::is_counts;

/// A summary of a table and its classes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    /// The number of samples, with or without a class.
    pub n_samples: usize,
    /// The number of features, empty and constant ones included.
    pub n_features: usize,
    /// The number of samples in each class. Empty without labels.
    pub classes: BTreeMap<String, usize>,
    /// The number of samples that have no class or whose class is not kept.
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
}

impl Inspection {
    /// Inspects `table`.
    pub fn new(table: &Table, labels: Option<&Labels>) -> Self {
        let values = &table.values;
        let ids = |rows: Vec<usize>| rows.iter().map(|&row| table.samples[row].clone()).collect();
        let mut inspection = Self {
            n_samples: values.n_rows(),
            n_features: values.n_columns(),
            n_missing_cells: values.values().iter().filter(|value| value.is_nan()).count(),
            identical_samples: identical_rows(&View::new(values)).into_iter().map(ids).collect(),
            counts: is_counts(&View::new(values)),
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
        if let Some(labels) = labels {
            inspection.classes = labels.names.iter().cloned().zip(labels.counts()).collect();
            inspection.n_left_out = labels.of_sample.iter().filter(|class| class.is_none()).count();
        }
        inspection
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
