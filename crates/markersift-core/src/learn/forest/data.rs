//! What all trees of a forest share: the columns, ranked once, and the bootstrap.

use super::Forest;
use crate::kernels::ranks::Ranks;
use crate::kernels::split::{Entry, Packing};
use crate::random::Seed;
use crate::target::Training;
use crate::{Context, Result};

/// Training rows, ready for any number of forests on any subset of their features.
pub struct ForestData<'a> {
    pub(super) training: &'a Training<'a>,
    /// The class of each row.
    pub(super) classes: &'a [u8],
    pub(super) n_classes: usize,
    pub(super) forest: Forest,
    pub(super) ranks: Ranks,
    pub(super) packing: Packing,
    /// The weight of a row of each class.
    pub(super) class_weights: Vec<f64>,
    /// Whether all rows weigh the same.
    pub(super) is_even: bool,
    /// The same as whole numbers, for each row.
    row_weights: Vec<u32>,
    /// Each row's group, numbered from 0 without gaps.
    groups: Vec<u32>,
    n_groups: usize,
}

impl<'a> ForestData<'a> {
    /// Ranks the columns of `data`.
    pub fn new(forest: Forest, data: &'a Training<'a>, context: &Context) -> Result<Self> {
        let (classes, n_classes) = (&data.classes().of_row[..], data.classes().count);
        let (packing, class_weights) = (Packing::new(n_classes), data.classes().class_weights());
        // The unit leaves room for a row drawn eight times, and keeps a node's weight below 2^31.
        let room = (packing.max_weight() / 8).min(1024).min((1 << 30) / data.n_rows() as u32);
        let heaviest = class_weights.iter().copied().fold(0.0, f64::max);
        let is_even = classes.iter().all(|&class| class_weights[class as usize] == heaviest);
        let unit = if is_even { 1.0 } else { f64::from(room) } / heaviest;
        let row_weights = classes
            .iter()
            .map(|&class| (class_weights[class as usize] * unit).round().max(1.0) as u32);
        let (groups, n_groups) = data.dense_groups();
        let (row_weights, ranks) = (row_weights.collect(), Ranks::new(&data.x, context)?);
        Ok(Self {
            training: data,
            classes,
            n_classes,
            is_even,
            forest,
            ranks,
            packing,
            class_weights,
            row_weights,
            groups,
            n_groups,
        })
    }

    /// Draws whole groups with replacement. Returns the rows in the bag, with their weights, and the rows left out.
    pub(super) fn bootstrap(&self, seed: Seed) -> (Vec<Entry>, Vec<u32>) {
        let n = self.training.n_rows();
        let (mut rng, mut times) = (seed.rng(), vec![0u32; self.n_groups]);
        for _ in 0..(self.n_groups * self.forest.max_rows.min(n)).div_ceil(n) {
            times[rng.below(self.n_groups)] += 1;
        }
        let (mut bag, mut out) = (vec![Entry::default(); n], vec![0; n]);
        let mut n_in = 0;
        for (row, (&class, (&group, &weight))) in
            self.classes.iter().zip(self.groups.iter().zip(&self.row_weights)).enumerate()
        {
            // Writing to both lists avoids a branch that nothing can predict.
            let times = times[group as usize];
            (bag[n_in], out[row - n_in]) =
                (self.packing.entry(row, class, times * weight), row as u32);
            n_in += usize::from(times > 0);
        }
        bag.truncate(n_in);
        out.truncate(n - n_in);
        if n > self.forest.max_rows {
            bag.shrink_to_fit();
        }
        (bag, out)
    }
}
