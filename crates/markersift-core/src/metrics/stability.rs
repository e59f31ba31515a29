//! How far a procedure's choices and predictions depend on the samples, told from disjoint halves of them.
//!
//! The folds' training sets overlap, so their panels agree on noise too, and the more so the more folds there are.

use std::collections::{BTreeMap, BTreeSet};

use crate::data::{Scores, mean};
use crate::schema::Estimate;
use crate::target::centre_and_spread;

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

/// The stability of Nogueira, Sechidis and Brown (2018) between the panels of two halves, over several such pairs: 1 if
/// they are equal, and 0 if they share what random ones would. None if every panel holds every feature.
pub fn stability(pairs: &[[&[usize]; 2]], n_features: usize) -> Option<Estimate> {
    let n_shared = |[first, second]: &[&[usize]; 2]| {
        let first: BTreeSet<&usize> = first.iter().collect();
        second.iter().filter(|feature| first.contains(feature)).count() as f64
    };
    let size = mean(pairs.iter().flatten().map(|panel| panel.len() as f64));
    let by_chance = size / n_features as f64;
    // The pairs come from the same samples, so together they count as one.
    let shared = Estimate::proportion(mean(pairs.iter().map(n_shared)) / size, size);
    (size > 0.0 && by_chance < 1.0)
        .then(|| shared.map(|share| (share - by_chance) / (1.0 - by_chance)))
}

/// The share of the variance of some models' scores that lies between the models: 0 if they agree on every row, and 1
/// if they are unrelated. Each model gives the rows that it did not see, and their first `width` scores.
pub fn instability(models: &[(&[usize], &Scores)], width: usize) -> f64 {
    let mut by_row: BTreeMap<usize, Vec<Vec<f64>>> = BTreeMap::new();
    for (rows, scores) in models {
        let columns =
            (0..width).map(|column| centre_and_spread(&scores.column(column).collect::<Vec<_>>()));
        let centres: Vec<f64> = columns.map(|(centre, _)| centre).collect();
        let centred =
            |row: &[f64]| row.iter().zip(&centres).map(|(score, centre)| score - centre).collect();
        let centred: Vec<Vec<f64>> = scores.rows().map(centred).collect();
        let spread =
            mean(centred.iter().map(|row| row.iter().map(|score| score * score).sum())).sqrt();
        for (&row, own) in rows.iter().zip(centred).filter(|_| spread > 0.0) {
            by_row.entry(row).or_default().push(own.iter().map(|score| score / spread).collect());
        }
    }
    let pairs = by_row
        .values()
        .flat_map(|all| (0..all.len()).flat_map(move |a| (0..a).map(move |b| (&all[a], &all[b]))));
    let halves: Vec<f64> =
        pairs.map(|(a, b)| a.iter().zip(b).map(|(a, b)| (a - b).powi(2) / 2.0).sum()).collect();
    if halves.is_empty() { 1.0 } else { mean(halves).min(1.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stability_is_the_overlap_beyond_chance() {
        let phi = stability(&[[&[0, 1], &[0, 2]], [&[0, 1], &[1, 0]]], 8).unwrap();
        assert_eq!(phi.estimate, (0.75 - 0.25) / 0.75);
        assert_eq!(stability(&[[&[0, 1], &[1, 0]]], 2), None);
    }

    #[test]
    fn instability_ignores_each_models_own_scale() {
        let scores = |values: [f64; 4]| Scores::new(1, values.into());
        let (first, rows) = (scores([1.0, 1.0, -1.0, -1.0]), &[0, 1, 2, 3][..]);
        assert_eq!(instability(&[(rows, &first), (rows, &scores([7.0, 7.0, 3.0, 3.0]))], 1), 0.0);
        assert_eq!(instability(&[(rows, &first), (rows, &scores([1.0, -1.0, 1.0, -1.0]))], 1), 1.0);
    }
}
