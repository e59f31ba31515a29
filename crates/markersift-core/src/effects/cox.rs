//! Cox's model of one feature and the adjusting columns, with Wald's interval and test.

use std::f64::consts::SQRT_2;

use super::Tested;
use crate::data::solve::{first_variance, maximise};
use crate::metrics::interval::Z;
use crate::schema::Estimate;
use crate::target::{Survival, centre_and_spread};

/// The test of one feature's values. Its effect is the hazard ratio for one unit more.
pub fn model(y: &Survival, adjusting: &[Vec<f64>]) -> impl Fn(Vec<f64>) -> Option<Tested> + Sync {
    let adjusting: Vec<Vec<f64>> = adjusting.iter().map(|own| standard(own).0).collect();
    let others: Vec<&[f64]> = adjusting.iter().map(Vec::as_slice).collect();
    let start =
        [vec![0.0], maximise(vec![0.0; others.len()], |at| y.cox_slopes(&others, at)).0].concat();
    move |values| {
        let (x, spread) = standard(&values);
        let columns: Vec<&[f64]> = [&x].into_iter().chain(&adjusting).map(Vec::as_slice).collect();
        let (at, curvature) = maximise(start.clone(), |at| y.cox_slopes(&columns, at));
        let error = Some(first_variance(curvature).sqrt()).filter(|&error| error > 0.0)?;
        Some(Tested {
            effect: Estimate::around(at[0], Z * error)
                .map(|log| libm::exp((log / spread).clamp(-700.0, 700.0))),
            p: libm::erfc(at[0].abs() / error / SQRT_2),
            class: None,
            spread: None,
        })
    }
}

/// Standard scores, and their unit.
fn standard(values: &[f64]) -> (Vec<f64>, f64) {
    let (centre, spread) = centre_and_spread(values);
    (values.iter().map(|value| (value - centre) / spread).collect(), spread)
}
