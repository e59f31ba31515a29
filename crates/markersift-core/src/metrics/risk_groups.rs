//! Held-out samples above and below their models' cuts: Kaplan-Meier curves, a hazard ratio and a log-rank test.

use std::f64::consts::SQRT_2;

use super::interval::{Z, edge};
use super::{Evaluation, OutOfFold};
use crate::data::IS_HIGH_RISK;
use crate::schema::{Estimate, RiskGroup, RiskGroups};
use crate::target::{Survival, Target};

/// Each sample's outcome has shaped the other folds' groups. For a linear score that doubles the variance of the
/// log-rank statistic, which the plain test ignores (Simon et al. 2011).
const WIDENING: f64 = SQRT_2;
/// The log hazard ratio is sought within this, since it is infinite if the groups do not overlap in time.
const FAR: f64 = 7.0;

impl Evaluation<'_> {
    /// None unless the outcome is survival, there are events, and both groups have samples. The ratio and the test are stratified by
    /// `cohorts`, which are sets of rows, if there are any.
    pub fn risk_groups(
        self,
        held_out: &OutOfFold,
        cohorts: Option<Vec<Vec<usize>>>,
    ) -> Option<RiskGroups> {
        let Target::Survival(y) = self.y else { return None };
        let is_high: Vec<f64> = held_out.scores.column(IS_HIGH_RISK).collect();
        let (high, low): (Vec<usize>, Vec<usize>) =
            (0..is_high.len()).partition(|&row| is_high[row] > 0.0);
        low.first().and(high.first()).filter(|_| y.n_events() > 0)?;
        let cohorts = cohorts.unwrap_or_else(|| vec![held_out.rows.clone()]);
        let cohorts: Vec<(Survival, Vec<usize>)> =
            cohorts.into_iter().map(|rows| (y.take(&rows), rows)).collect();
        let slope = |log_ratio: f64| {
            let within = |(y, rows): &(Survival, Vec<usize>)| {
                let hazards: Vec<f64> =
                    rows.iter().map(|&row| libm::exp(log_ratio * is_high[row])).collect();
                let residuals = y.cox_derivatives(&hazards).0;
                rows.iter()
                    .zip(residuals)
                    .map(|(&row, residual)| is_high[row] * residual)
                    .sum::<f64>()
            };
            cohorts.iter().map(within).sum::<f64>()
        };
        let information = |at: f64| ((slope(at - 1e-4) - slope(at + 1e-4)) / 2e-4).max(1e-9);
        let log_ratio = edge(-FAR, FAR, |at| slope(at) > 0.0);
        // A group's events count as one.
        let n_independent = Evaluation { widening: 1.0, ..self }.effective_n(|row| y.events[row]);
        let widening = self.n_folds.map_or(1.0, |_| WIDENING)
            * (y.n_events() as f64 / n_independent.max(1.0)).sqrt();
        let z = |at: f64| slope(at) / (information(at).sqrt() * widening.max(1.0));
        let mut interval =
            Estimate::around(log_ratio, Z * widening / information(log_ratio).sqrt());
        // Wald's interval says nothing of a ratio without bound, and that of the score test does.
        if log_ratio.abs() > FAR - 1e-6 {
            [interval.low, interval.high] =
                [Z, -Z].map(|limit| edge(-FAR, FAR, |at| z(at) > limit));
        }
        Some(RiskGroups {
            low: group(&y.take(&low)),
            high: group(&y.take(&high)),
            hazard_ratio: interval.map(|end| libm::exp(end.clamp(-FAR, FAR))),
            p_value: libm::erfc(z(0.0).abs() / SQRT_2),
        })
    }
}

fn group(y: &Survival) -> RiskGroup {
    let curve = y.kaplan_meier();
    let mut times = y.times.to_vec();
    times.sort_unstable_by(f64::total_cmp);
    RiskGroup { times, n_events: y.n_events(), median: curve.median(), curve: curve.0 }
}
