//! Metrics of predicted numbers, from the errors of all folds together.

use super::influence::Influence;
use crate::data::Scores;
use crate::schema::Metric;
use crate::target::Numeric;

/// None for the R² of outcomes that do not vary.
pub(super) fn influence(
    metric: Metric,
    y: &Numeric,
    scores: &Scores,
    weights: &[f64],
) -> Option<Influence> {
    let errors = y.values.iter().zip(scores.column(0)).map(|(value, predicted)| value - predicted);
    if metric == Metric::Mae {
        return Influence::of_mean(errors.map(f64::abs), weights);
    }
    let squares = Influence::of_mean(errors.map(|error| error * error), weights)?;
    if metric == Metric::Rmse {
        let root = squares.score.sqrt();
        return Some(Influence::of_two(root, [&squares; 2], [0.5 / root.max(1e-150), 0.0]));
    }
    let variance = variance(y, weights)?;
    let unexplained = squares.score / variance.score;
    let slopes = [-1.0 / variance.score, unexplained / variance.score];
    Some(Influence::of_two(1.0 - unexplained, [&squares, &variance], slopes))
}

/// None unless it is positive.
pub(super) fn variance(y: &Numeric, weights: &[f64]) -> Option<Influence> {
    // Measuring from one of the values keeps a constant's variance exactly 0.
    let origin = y.values[weights.iter().position(|&weight| weight > 0.0)?];
    let values = y.values.iter().map(|value| value - origin);
    let centre = Influence::of_mean(values.clone(), weights)?.score;
    Influence::of_mean(values.map(|value| (value - centre).powi(2)), weights)
        .filter(|own| own.score > 0.0)
}
