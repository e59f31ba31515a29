//! Scores and other numbers as a reader sees them.

use markersift_core::schema::{Estimate, Metric, Permutation};

/// Whether a metric reads as a percentage.
pub(crate) fn is_percentage(metric: Metric) -> bool {
    matches!(metric, Metric::BalancedAccuracy | Metric::Accuracy)
}

/// A metric's name at the start of a sentence.
pub fn heading(metric: Metric) -> String {
    let (first, rest) = metric.title().split_at(1);
    first.to_uppercase() + rest
}

/// A value of `metric`, without a unit.
pub(crate) fn digits(metric: Metric, value: f64) -> String {
    match metric {
        _ if is_percentage(metric) => format!("{:.1}", 100.0 * value),
        Metric::Rmse | Metric::Mae => significant(value),
        Metric::Brier => format!("{value:.3}"),
        _ if value.abs() >= 100.0 => significant(value),
        _ => format!("{:.2}", (100.0 * value).round() / 100.0 + 0.0),
    }
}

/// A value of `metric`: `84.2%`, or `0.68`.
pub(crate) fn value(metric: Metric, value: f64) -> String {
    digits(metric, value) + if is_percentage(metric) { "%" } else { "" }
}

/// The ends of an interval: `76.0 to 90.1`.
pub(crate) fn interval(metric: Metric, score: Estimate) -> String {
    format!("{} to {}", digits(metric, score.low), digits(metric, score.high))
}

/// A score with its interval: `84.2% (76.0 to 90.1)`.
pub fn score(metric: Metric, score: Option<Estimate>) -> String {
    score.map_or("undefined".into(), |score| {
        format!("{} ({})", value(metric, score.estimate), interval(metric, score))
    })
}

/// A difference of two scores, in points if they are percentages: `+1.2 (-3.0 to +5.4)`.
pub(crate) fn difference(metric: Metric, difference: Estimate) -> String {
    let (places, unit) = if is_percentage(metric) { (1, 10.0) } else { (3, 1000.0) };
    let Estimate { estimate, low, high } =
        difference.map(|share| (1000.0 * share).round() / unit + 0.0);
    format!("{estimate:+.places$} ({low:+.places$} to {high:+.places$})")
}

/// The same, with its unit.
pub(crate) fn points(metric: Metric, gain: Estimate) -> String {
    difference(metric, gain) + if is_percentage(metric) { " points" } else { "" }
}

/// Three significant digits, or all of a whole number.
pub fn significant(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    match value.abs() {
        100.0..1e9 => format!("{value:.0}"),
        0.0 | 1e-4..100.0 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// A ratio with its interval: `2.31 (1.4 to 3.82)`.
pub(crate) fn ratio(ratio: Estimate) -> String {
    let [estimate, low, high] = [ratio.estimate, ratio.low, ratio.high].map(significant);
    format!("{estimate} ({low} to {high})")
}

/// `p = 0.010`, with as many digits as the shuffles can give.
pub(crate) fn permutation_p(test: &Permutation) -> String {
    let digits = (test.null.len() + 1).ilog10() as usize + 1;
    format!("p = {:.digits$}", test.p_value)
}

/// The same, marked if no shuffle did as well.
pub(crate) fn marked_p(test: &Permutation) -> String {
    permutation_p(test) + if test.is_smallest() { " (the smallest possible)" } else { "" }
}

/// `p = 0.012`, or `p < 0.001`.
pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 { "p < 0.001".into() } else { format!("p = {p:.3}") }
}
