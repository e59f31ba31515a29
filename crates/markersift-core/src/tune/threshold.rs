//! The threshold for a specificity, from the inner folds' held-out rows.

use crate::metrics::OutOfFold;
use crate::target::Classes;

/// The score of the positive class that the share `specificity` of new negative samples is expected not to exceed.
pub fn for_specificity(y: &Classes, held_out: &OutOfFold, specificity: f64) -> f64 {
    let positive = y.positive.unwrap_or(1);
    let negatives = held_out
        .rows
        .iter()
        .zip(held_out.scores.rows())
        .filter(|&(&row, _)| y.of_row[row] != positive);
    let mut scores: Vec<f64> = negatives.map(|(_, scores)| scores[usize::from(positive)]).collect();
    scores.sort_by(f64::total_cmp);
    // A new value falls below the k-th of n with probability k / (n + 1).
    let place = (specificity * (scores.len() + 1) as f64 - 1e-9).ceil() as usize;
    scores.get(place.min(scores.len()).saturating_sub(1)).copied().unwrap_or(0.5)
}
