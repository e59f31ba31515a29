//! What a leaf says, and how the leaves of many trees add up to scores. Sums are whole numbers, so their order is free.

use serde::{Deserialize, Serialize};

use crate::data::Scores;

/// The highest level of a leaf.
pub const TOP_LEVEL: u32 = (1 << 30) - 1;

/// The meaning of a leaf's number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ballot {
    /// A class, whose vote counts for this. Plain votes favour large classes.
    ClassWeights(Vec<f64>),
    /// A level, from the least response at 0 to the greatest at [`TOP_LEVEL`].
    Range([f64; 2]),
}

impl Ballot {
    /// The ballot of `responses`, and each one's level.
    pub fn of_responses(responses: &[f64]) -> (Self, Vec<u32>) {
        let [low, high] =
            [f64::min, f64::max].map(|pick| responses.iter().copied().reduce(pick).unwrap_or(0.0));
        // The cast makes 0 of a constant's NaN.
        let level = |response: &f64| {
            ((response - low) / (high - low) * f64::from(TOP_LEVEL)).round() as u32
        };
        (Self::Range([low, high]), responses.iter().map(level).collect())
    }

    /// The sums that a row needs: one a class, or those of the levels and of the trees.
    pub fn n_sums(&self) -> usize {
        match self {
            Self::ClassWeights(weights) => weights.len(),
            Self::Range(_) => 2,
        }
    }

    /// Adds a leaf to a row's `sums`, or takes it out if `sign` is -1.
    #[inline]
    pub fn add(&self, sums: &mut [i64], leaf: u32, sign: i64) {
        match self {
            Self::ClassWeights(_) => sums[leaf as usize] += sign,
            Self::Range(_) => {
                (sums[0], sums[1]) = (sums[0] + sign * i64::from(leaf), sums[1] + sign)
            }
        }
    }

    /// The scores of the rows whose `sums` these are.
    pub fn scores(&self, sums: &[i64]) -> Scores {
        match self {
            Self::ClassWeights(weights) => {
                let votes = sums.iter().zip(weights.iter().cycle());
                Scores::normalised(
                    weights.len(),
                    votes.map(|(&votes, weight)| votes as f64 * weight).collect(),
                )
            }
            Self::Range([low, high]) => {
                let share =
                    |sums: &[i64]| sums[0] as f64 / sums[1].max(1) as f64 / f64::from(TOP_LEVEL);
                Scores::new(
                    1,
                    sums.chunks(2).map(|sums| low + share(sums) * (high - low)).collect(),
                )
            }
        }
    }

    /// For a ballot that was read from a file and has `width` scores: the number that its leaves must stay below.
    pub fn leaf_limit(&self, width: usize) -> usize {
        match self {
            Self::ClassWeights(weights)
                if weights.len() == width && weights.iter().all(|&weight| weight > 0.0) =>
            {
                width
            }
            Self::Range(ends) if width == 1 && ends.iter().all(|end| end.abs() < 1e100) => {
                TOP_LEVEL as usize + 1
            }
            _ => 0,
        }
    }
}
