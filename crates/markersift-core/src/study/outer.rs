//! The outer folds of each repeat, with the true outcomes or shuffled ones.

use super::{Levels, Study};
use crate::random::Seed;
use crate::resample::{Folds, permute};
use crate::target::Training;

/// How a study is cross-validated.
#[derive(Clone, Copy, Debug)]
pub struct OuterFolds {
    /// 0 without validation.
    pub count: usize,
    /// The run's.
    pub seed: Seed,
}

impl OuterFolds {
    /// The rows with the outcomes of one shuffle, and their folds in one repeat. Shuffle 0 has the true outcomes.
    pub fn pass(self, study: &Study, shuffle: usize, repeat: usize) -> (Training<'_>, Folds) {
        let mut data = study.data();
        if shuffle > 0 {
            data.y =
                permute::shuffled(&data, &blocks(study), self.seed.named("shuffle").child(shuffle));
        }
        let folds = match &study.folds {
            Some(given) => Folds { count: given.names.len(), of_row: given.of_row.clone() },
            None => Folds::stratified(
                &data,
                self.count,
                self.seed.named("folds").child(shuffle).child(repeat),
            ),
        };
        (data, folds)
    }
}

/// For each row, a number for its batch and its given fold. Outcomes are shuffled within these.
fn blocks(study: &Study) -> Vec<usize> {
    let level = |levels: &Option<Levels>, row: usize| {
        levels.as_ref().map_or(0, |levels| levels.of_row[row])
    };
    (0..study.ids.len())
        .map(|row| level(&study.batches, row) * study.ids.len() + level(&study.folds, row))
        .collect()
}
