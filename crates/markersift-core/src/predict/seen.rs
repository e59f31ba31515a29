//! Recognises the training samples in another cohort, by hashes of their values and ids.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::data::View;
use crate::random::Seed;

/// So many of the panel's features are looked at.
const FEATURES: usize = 8;
/// Values that two samples share more often than this, as genotypes do, count only together with the id.
const BY_CHANCE: f64 = 1e-7;

/// The hashes. They have 48 bits, so that any reader of JSON keeps them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seen(BTreeSet<u64>);

impl Seen {
    /// `x` has the panel's values as they were given.
    pub fn new(x: &View, ids: &[String]) -> Self {
        let rows: Vec<Vec<String>> = (0..ids.len()).map(|row| cells(x, row)).collect();
        let mut counts: HashMap<(usize, &String), f64> = HashMap::new();
        rows.iter()
            .flat_map(|row| row.iter().enumerate())
            .for_each(|cell| *counts.entry(cell).or_default() += 1.0);
        let hashes = |(row, id): (&Vec<String>, &String)| {
            let chance: f64 =
                row.iter().enumerate().map(|cell| counts[&cell] / ids.len() as f64).product();
            [hash(&[], id), hash(row, if chance < BY_CHANCE { "" } else { id })]
        };
        Self(rows.iter().zip(ids).flat_map(hashes).collect())
    }

    /// Whether a training sample had the values of this `row` of the panel `x`.
    pub(super) fn has_sample(&self, x: &View, row: usize, id: &str) -> bool {
        ["", id].iter().any(|id| self.0.contains(&hash(&cells(x, row), id)))
    }

    /// Whether it knows no sample.
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether one had this id.
    pub(super) fn has_id(&self, id: &str) -> bool {
        self.0.contains(&hash(&[], id))
    }
}

/// Three digits survive another export.
fn cells(x: &View, row: usize) -> Vec<String> {
    (0..x.n_columns().min(FEATURES))
        .map(|j| format!("{:.2e}", x.column(j).measured_at(row) + 0.0))
        .collect()
}

fn hash(cells: &[String], id: &str) -> u64 {
    cells.iter().fold(Seed(0).named(id), |seed, cell| seed.named(cell)).0 >> 16
}
