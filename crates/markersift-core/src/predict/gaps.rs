//! Gaps that the training table did not have, as from a higher limit of detection or a failed assay.

use super::Predictor;
use super::shift::Shift;
use crate::data::{Matrix, list_some, mean};
use crate::learn::Model;

impl Predictor {
    /// The features that have far more gaps in `given` than any training class had. They matter if a feature has no
    /// value at all, or if taking them for the cohort's least value would change the predictions from `prepared`.
    pub(super) fn more_gaps(&self, given: &Matrix, prepared: &Matrix) -> Option<Shift> {
        let n = given.n_rows() as f64;
        let share = |j: usize| mean(given.column(j).iter().map(|value| f64::from(value.is_nan())));
        let has_more = |&j: &usize| {
            let limit = |usual: f64| usual + f64::max(0.1, 4.0 * ((usual + 0.05) / n).sqrt());
            self.features[j].gaps.is_some_and(|usual| share(j) > limit(usual))
        };
        let gapped: Vec<usize> = (0..self.features.len()).filter(has_more).collect();
        let names =
            gapped.first().map(|_| list_some(gapped.iter().map(|&j| &self.features[j].name)))?;
        if gapped.iter().any(|&j| share(j) == 1.0) {
            return Some(Shift {
                finding: format!("the cohort has few values of {names}, or none"),
                matters: true,
            });
        }
        let mut at_limit = prepared.clone();
        for &j in &gapped {
            let cells = || given.column(j).iter().zip(prepared.column(j));
            let least = cells()
                .filter(|(given, _)| !given.is_nan())
                .fold(f32::NAN, |least, (_, &value)| least.min(value));
            at_limit
                .column_mut(j)
                .iter_mut()
                .zip(given.column(j))
                .filter(|(_, given)| given.is_nan())
                .for_each(|(value, _)| *value = least);
        }
        let [before, after] = [prepared, &at_limit]
            .map(|open| self.classifier.scores(&self.preparation.filled(open)));
        let (change, matters) = self.change(&before, &after);
        let finding = format!(
            "the cohort has far more gaps in {names} than the training table had. Filling them with its least values would {change}"
        );
        Some(Shift { finding, matters })
    }
}
