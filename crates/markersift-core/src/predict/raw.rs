//! Whether a cohort has the raw values that a model's preparation takes.

use super::{Cohort, Predictor};
use crate::data::{Matrix, View};
use crate::message;
use crate::message::{option, switch};
use crate::{Error, Result};

impl Predictor {
    /// `given` has the model's columns of `cohort`.
    pub(super) fn check_raw(
        &self,
        Cohort { table, depths, any_scale, .. }: Cohort,
        given: &Matrix,
    ) -> Result<()> {
        match depths {
            Some(_) if !self.takes_counts() => {
                return Err(Error::setting("depth", "this model does not take sequencing counts"));
            }
            Some(depths)
                if depths.len() != table.samples.len()
                    || !depths.iter().all(|depth| depth.is_finite() && *depth > 0.0) =>
            {
                return Err(Error::setting("depth", "give a positive total count for each sample"));
            }
            _ if any_scale => return Ok(()),
            _ => {}
        }
        let n_given = table.features.len();
        if let Some(summed) = self
            .preparation
            .summed_features()
            .filter(|summed| depths.is_none() && n_given < summed - summed / 10)
        {
            return Err(Error::Data(message![
                "the model takes counts per million of {summed} features, and this table has only {n_given}; give the whole \
                 table, or name a column with each sample's total count with ",
                option("depth")
            ]));
        }
        let insist = |takes| {
            Err(Error::Data(message![
                "the model takes {takes}, and these values are on another scale; give the raw values, or insist with ",
                switch("any-scale")
            ]))
        };
        if self.preparation.takes_whole_numbers()
            && depths.is_none()
            && !could_be_counts(&table.values)
        {
            return insist("raw sequencing counts");
        }
        let logged: Vec<usize> =
            (0..self.features.len()).filter(|&j| self.preparation.takes_log_of(j)).collect();
        let logged = View::new(given).with_columns(&logged).to_matrix();
        if 10 * count(&logged, |value| value < 0.0) > logged.values().len() {
            insist("amounts, which are never negative")
        } else {
            Ok(())
        }
    }
}

fn count(matrix: &Matrix, test: fn(f32) -> bool) -> usize {
    matrix.values().iter().filter(|&&value| test(value)).count()
}

/// A looser test than that for training tables, since a cohort may be one sample.
fn could_be_counts(matrix: &Matrix) -> bool {
    let n_positive = count(matrix, |value| value > 0.0);
    10 * count(matrix, |value| value < 0.0) <= n_positive
        && 10 * count(matrix, |value| value > 0.0 && value.fract() == 0.0) >= n_positive
}
