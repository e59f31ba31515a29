//! The sequencing depth of a cohort's samples.

use super::{Cohort, Predictor};
use crate::data::{Matrix, View};
use crate::message;
use crate::message::{option, switch};
use crate::transform::counts;
use crate::{Error, Result};

impl Predictor {
    pub(super) fn depths(
        &self,
        Cohort { table, depths, any_scale, .. }: Cohort,
    ) -> Result<Option<Vec<f64>>> {
        let Some(counted) = self.preparation.counted_features() else {
            return depths.map_or(Ok(None), |_| {
                Err(Error::setting("depth", "this model does not take sequencing counts"))
            });
        };
        let Some(depths) = depths else {
            if !any_scale && table.features.len() < counted - counted / 10 {
                let given = table.features.len();
                return Err(Error::Data(message![
                    "the model takes counts per million of {counted} features, and this table has only {given}; give the whole \
                     table, or name a column with each sample's total count with ",
                    option("depth")
                ]));
            }
            if !any_scale && !could_be_counts(&table.values) {
                return Err(Error::Data(message![
                    "the model takes raw sequencing counts, and these values are on another scale; give the raw counts, or insist with ",
                    switch("any-scale")
                ]));
            }
            return Ok(Some(counts::depths(&View::new(&table.values))));
        };
        if depths.len() != table.samples.len()
            || !depths.iter().all(|depth| depth.is_finite() && *depth > 0.0)
        {
            return Err(Error::setting("depth", "give a positive total count for each sample"));
        }
        Ok(Some(depths.to_vec()))
    }
}

/// A looser test than that for training tables, since a cohort may be one sample.
fn could_be_counts(matrix: &Matrix) -> bool {
    let count =
        |test: fn(f32) -> bool| matrix.values().iter().filter(|&&value| test(value)).count();
    count(|value| value < 0.0) == 0
        && 10 * count(|value| value > 0.0 && value.fract() == 0.0) >= count(|value| value > 0.0)
}
