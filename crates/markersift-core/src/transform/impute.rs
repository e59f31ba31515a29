//! Missing values take the median of the training rows.

use rayon::prelude::*;

use serde::{Deserialize, Serialize};

use super::Values;
use crate::data::{Column, View};
use crate::target::Training;

/// The median of the values that were measured, or 0 without any.
pub fn median(column: Column) -> f32 {
    let mut values: Vec<f32> = column.measured().filter(|value| !value.is_nan()).collect();
    let (middle, is_even) = (values.len() / 2, values.len().is_multiple_of(2));
    if values.is_empty() {
        return 0.0;
    }
    let (below, &mut upper, _) = values.select_nth_unstable_by(middle, f32::total_cmp);
    if is_even { below.iter().copied().fold(f32::MIN, f32::max).midpoint(upper) } else { upper }
}

/// All rows of `data`, with gaps filled from the rows `training` alone.
pub fn impute<'a>(data: &Training<'a>, training: &[usize]) -> Training<'a> {
    data.with_values(data.x.with_fills(&Impute::fit(&data.x.with_rows(training)).fills))
}

/// The value that stands in for a missing one, in each column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Impute {
    fills: Vec<f32>,
}

impl Impute {
    /// Serves the table that the `training` rows are in, where a column without gaps never uses its fill.
    pub fn fit(training: &View) -> Self {
        let fill = |j| {
            Some(training.column(j)).filter(|column| column.may_have_gaps()).map_or(0.0, median)
        };
        Self {
            fills: (0..training.n_columns()).into_par_iter().with_min_len(1024).map(fill).collect(),
        }
    }

    /// Serves any table.
    pub fn for_any_gap(training: &View) -> Self {
        Self { fills: (0..training.n_columns()).map(|j| median(training.column(j))).collect() }
    }

    pub fn apply(&self, values: &mut Values) {
        values.fill(&self.fills);
    }

    pub fn is_sound(&self, n_columns: usize) -> bool {
        self.fills.len() == n_columns && self.fills.iter().all(|fill| fill.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Matrix;

    #[test]
    fn gaps_take_the_median_of_the_training_rows() {
        let matrix = Matrix::new(5, 1, vec![1.0, f32::NAN, 4.0, 100.0, f32::NAN]);
        let data = Training::new(View::new(&matrix), &[0; 5], 1);
        let filled: Vec<f32> = impute(&data, &[0, 1, 2]).x.column(0).iter().collect();
        assert_eq!(filled, [1.0, 2.5, 4.0, 100.0, 2.5]);
    }
}
