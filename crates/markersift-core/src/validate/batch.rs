//! How far the batch gives the class away.

use super::permute::{p_value, shuffle_labels};
use crate::data::Training;
use crate::random::Seed;

/// The link between batch and class.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Confounding {
    /// Cramér's V: 0 if every batch has the same mix of classes, 1 if the batch settles the class.
    pub cramers_v: f64,
    /// How often shuffled labels give as strong a link.
    pub p_value: f64,
    /// The balanced accuracy of guessing from the batch alone.
    pub batch_alone: f64,
}

impl Confounding {
    /// Measures the link. `batches` are numbered from 0 without gaps.
    pub fn new(data: &Training, batches: &[usize], seed: Seed) -> Self {
        let (n_batches, n) =
            (batches.iter().max().map_or(0, |last| last + 1), data.n_rows() as f64);
        // For each batch, the share of each class's samples that it holds, and each class's size.
        let tabulate = |y: &[u8]| {
            let (mut counts, mut sizes) =
                (vec![vec![0.0; data.n_classes]; n_batches], vec![0.0; data.n_classes]);
            y.iter().for_each(|&class| sizes[class as usize] += 1.0);
            y.iter()
                .zip(batches)
                .for_each(|(&c, &batch)| counts[batch][c as usize] += 1.0 / sizes[c as usize]);
            (counts, sizes)
        };
        let cramers_v = |y: &[u8]| {
            let (shares, sizes) = tabulate(y);
            let moment = |batch: &[f64], power| {
                batch.iter().zip(&sizes).map(|(s, n)| n * s.powi(power)).sum::<f64>()
            };
            let chi_squared = n
                * (shares.iter().map(|batch| moment(batch, 2) / moment(batch, 1)).sum::<f64>()
                    - 1.0);
            (chi_squared.max(0.0) / n / (n_batches.min(data.n_classes) - 1).max(1) as f64).sqrt()
        };
        let one_stratum = vec![0; data.n_rows()];
        let null: Vec<f64> = (0..199)
            .map(|i| cramers_v(&shuffle_labels(data, &one_stratum, seed.child(i))))
            .collect();
        let best_guesses =
            tabulate(&data.y).0.into_iter().map(|batch| batch.into_iter().fold(0.0, f64::max));
        let observed = cramers_v(&data.y);
        Self {
            cramers_v: observed,
            p_value: p_value(observed, &null),
            batch_alone: best_guesses.sum::<f64>() / data.n_classes as f64,
        }
    }

    /// Whether the link is strong enough to mislead, and more than chance.
    pub fn is_serious(&self) -> bool {
        self.cramers_v >= 0.9 || self.cramers_v >= 0.3 && self.p_value <= 0.05
    }
}
