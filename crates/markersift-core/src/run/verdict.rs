//! What a run's scores let one say of its panel.

use crate::metrics::Evaluation;
use crate::schema::{Headline, Performance, Validation, Verdict};

/// A permutation test decides at this level.
const LEVEL: f64 = 0.05;

/// A permutation test decides if it has shuffles enough. Otherwise the interval does, that of the samples or the subjects.
pub fn judge(
    evaluation: Evaluation,
    Headline { metric, chance }: Headline,
    own: &Performance,
    validation: &Validation,
) -> Verdict {
    let clears =
        |performance: &Performance| performance.get(metric).is_some_and(|score| score.low > chance);
    let test =
        validation.permutation.as_ref().filter(|test| test.p_value <= LEVEL || !test.is_smallest());
    let (is_too_small, is_above) =
        (evaluation.is_too_small(), own.get(metric).is_some_and(|score| score.estimate > chance));
    let has_signal = match test {
        Some(test) => test.p_value <= LEVEL && is_above,
        None => {
            !is_too_small && (clears(own) || validation.by_subject.as_ref().is_some_and(clears))
        }
    };
    // Cohorts that differ in both their values and their outcomes make any feature predict across them.
    let has_signal = has_signal && validation.within_cohorts.is_none_or(|order| order.low > 0.5);
    match &validation.covariates_alone {
        _ if !has_signal && is_too_small => Verdict::TooFew,
        _ if !has_signal => Verdict::NoSignal,
        Some(alone) if alone.auc_gain.unwrap_or(alone.gain).low <= 0.0 => Verdict::CovariatesOnly,
        _ => Verdict::Signal,
    }
}
