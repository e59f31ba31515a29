//! Scales that a portable model cannot take. These show in a single sample.

use super::{Cohort, Predictor};
use crate::data::{Matrix, View, correlation, mean, median_of};
use crate::target::centre_and_spread;

/// qPCR cycles lie here.
const CYCLES: std::ops::Range<f64> = 10.0..45.0;
/// A sample's ratios spread at most so many times more, or less, than in any training class. The second is for a cohort.
const FAR: [f64; 2] = [5.0, 2.5];

impl Predictor {
    /// `given` has the model's columns of `cohort`, and `prepared` the same after its preparation.
    pub(super) fn wrong_scale(
        &self,
        cohort: Cohort,
        given: &Matrix,
        prepared: &Matrix,
    ) -> Option<String> {
        let population = self.population.as_ref().filter(|_| self.preparation.is_portable())?;
        let moments = |mix: &[f64]| {
            population
                .panel
                .each
                .iter()
                .map(|own| Some(own.mixed(mix)?.moments()))
                .collect::<Option<Vec<_>>>()
        };
        let usual = moments(&population.mix())?;
        let (given, x, columns) = (View::new(given), View::new(prepared), 0..usual.len());

        let raw = || columns.clone().flat_map(|j| given.column(j).numbers());
        let was_elsewhere =
            self.given_level.is_some_and(|level| (level - median_of(raw())).abs() > 5.0);
        let levels =
            usual.iter().zip(0..).map(|((centre, _), j)| (*centre, mean(x.column(j).numbers())));
        if !self.has_cycles(cohort)
            && was_elsewhere
            && raw().all(|value| CYCLES.contains(&value))
            && correlation(levels) < 0.3
        {
            return Some(
                "the values look like qPCR cycles, which would reverse the predictions".into(),
            );
        }
        let of_class = |class: usize| {
            let own = moments(
                &(0..population.sizes.len())
                    .map(|other| f64::from(other == class))
                    .collect::<Vec<_>>(),
            )?;
            let centres: Vec<f64> = own.iter().map(|(centre, _)| *centre).collect();
            Some(
                (centre_and_spread(&centres).1.powi(2)
                    + mean(own.iter().map(|(_, spread)| spread * spread)))
                .sqrt(),
            )
        };
        let expected: Vec<f64> = (0..population.sizes.len()).filter_map(of_class).collect();
        let spread = |row: usize| {
            let values: Vec<f64> = columns
                .clone()
                .map(|j| x.column(j).measured_at(row).into())
                .filter(|value: &f64| !value.is_nan())
                .collect();
            (values.len() >= 5).then(|| centre_and_spread(&values).1)
        };
        let (seen, far) =
            (median_of((0..x.n_rows()).filter_map(spread)), FAR[usize::from(x.n_rows() >= 5)]);
        let is_far = expected.iter().all(|&own| seen > far * own)
            || expected.iter().all(|&own| seen < own / far);
        (!self.preparation.takes_ranks() && seen > 0.0 && !expected.is_empty() && is_far).then(|| {
            "a sample's values lie much nearer to each other than in training, or much further apart, as logged and raw values would; give them on the training table's scale".into()
        })
    }
}
