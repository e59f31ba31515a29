//! Nogueira's stability of feature selection (Nogueira, Sechidis and Brown 2018).
//!
//! Phi = 1 - mean variance of a feature's being chosen / that variance for random panels of the mean size.
//! It is 1 for equal panels and about 0 for random ones.

use std::collections::BTreeMap;

use super::interval::Z;
use crate::data::mean;
use crate::schema::Estimate;

/// The share of `panels` that hold each feature that any holds.
pub fn frequencies(panels: &[&[usize]]) -> BTreeMap<usize, f64> {
    let mut counts = BTreeMap::new();
    panels
        .iter()
        .copied()
        .flatten()
        .for_each(|&feature| *counts.entry(feature).or_insert(0.0) += 1.0);
    counts.values_mut().for_each(|count| *count /= panels.len() as f64);
    counts
}

/// Phi with its interval, which takes the panels as independent. None if every panel holds every feature.
pub fn stability(panels: &[&[usize]], n_features: usize) -> Option<Estimate> {
    let (m, d, shares) = (panels.len() as f64, n_features as f64, frequencies(panels));
    let size = mean(panels.iter().map(|panel| panel.len() as f64)) / d;
    let random = size * (1.0 - size);
    if m < 2.0 || random <= 0.0 {
        return None;
    }
    let phi =
        1.0 - m / (m - 1.0) * shares.values().map(|p| p * (1.0 - p)).sum::<f64>() / d / random;
    let influence = |panel: &&[usize]| {
        let (own, shared) =
            (panel.len() as f64 / d, panel.iter().map(|feature| shares[feature]).sum::<f64>() / d);
        (shared - own * size + phi / 2.0 * (2.0 * own * size - own - size + 1.0)) / random
    };
    let centre = mean(panels.iter().map(influence));
    let variance =
        4.0 / (m * m) * panels.iter().map(|panel| (influence(panel) - centre).powi(2)).sum::<f64>();
    Some(Estimate::around(phi, Z * variance.sqrt()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_formulas_worked_by_hand() {
        let phi = stability(&[&[0, 1], &[0, 1, 2], &[0, 3], &[0, 1]], 5).unwrap();
        assert!((phi.estimate - 0.393_939_393_9).abs() < 1e-9);
        assert!((((phi.high - phi.estimate) / Z).powi(2) - 0.027_552_425_5).abs() < 1e-9);
        assert_eq!(stability(&[&[0, 1], &[1, 0]], 2), None);
    }
}
