//! What all trees of a forest share: the columns, ranked once, and the bootstrap.

use std::iter::repeat_n;

use super::Forest;
use super::ballot::{Ballot, TOP_LEVEL};
use crate::kernels::ranks::Ranks;
use crate::kernels::split::{Entry, Packing};
use crate::learn::quotas::Quotas;
use crate::random::{Rng, Seed};
use crate::target::{Classes, Target, Training};
use crate::{Context, Result};

/// Training rows, ready for any number of forests on any subset of their features.
pub struct ForestData<'a> {
    pub(super) training: &'a Training<'a>,
    /// The class of each row, or the level of its response.
    pub(super) labels: Vec<u32>,
    pub(super) ballot: Ballot,
    /// A node of so many draws, or fewer, is a leaf.
    pub(super) leaf_size: u32,
    /// 1 for a regression.
    pub(super) n_classes: usize,
    pub(super) forest: Forest,
    pub(super) ranks: Ranks,
    pub(super) packing: Packing,
    /// The weight of a row of each class.
    pub(super) class_weights: Vec<f64>,
    /// Whether all rows weigh the same.
    pub(super) is_even: bool,
    /// The most draws of each class in a bag, and their weights, which also weigh the trees' votes.
    quotas: Quotas,
    /// Those weights as whole numbers.
    draw_weights: Vec<u32>,
    /// The rows of each class.
    members: Vec<Vec<usize>>,
    /// Each row's group, numbered from 0 without gaps.
    groups: Vec<u32>,
    n_groups: usize,
}

impl<'a> ForestData<'a> {
    /// Ranks the columns of `data`.
    pub fn new(forest: Forest, data: &'a Training<'a>, context: &Context) -> Result<Self> {
        let one_class = Classes::new(&vec![0; data.n_rows()], 1);
        let classes = if let Target::Classes(classes) = &data.y { classes } else { &one_class };
        let (n_classes, class_weights) = (classes.count, classes.class_weights());
        let (quotas, present) = (Quotas::new(classes, forest.max_rows), classes.present());
        let (packing, (ballot, labels)) = match data.y.responses() {
            Some(responses) => (Packing::NUMBERS, Ballot::of_responses(&responses)),
            None => {
                let labels = classes.of_row.iter().map(|&class| class.into()).collect();
                (Packing::new(n_classes), (Ballot::ClassWeights(quotas.weights.clone()), labels))
            }
        };
        let heaviest = |weights: &[f64]| weights.iter().copied().fold(0.0, f64::max);
        let are_even = |weights: &[f64]| {
            present.iter().all(|&class| weights[class as usize] == heaviest(weights))
        };
        // The unit leaves room for a row drawn eight times, and keeps a node's weight below 2^31.
        let n_draws = data.n_rows().min(forest.max_rows) as u32;
        let room = (packing.max_weight() / 8).min(1024).min((1 << 30) / n_draws);
        let unit = if are_even(&quotas.weights) { 1.0 } else { f64::from(room) }
            / heaviest(&quotas.weights);
        let draw_weights =
            quotas.weights.iter().map(|weight| (weight * unit).round().max(1.0) as u32).collect();
        let members = (0..=u8::MAX).take(n_classes).map(|class| classes.rows_of(class)).collect();
        let (groups, n_groups) = data.dense_groups();
        let (is_even, ranks) = (are_even(&class_weights), Ranks::new(&data.x, context)?);
        Ok(Self {
            training: data,
            labels,
            ballot,
            leaf_size: Forest::leaf_size(&data.y),
            n_classes,
            is_even,
            forest,
            ranks,
            packing,
            class_weights,
            quotas,
            draw_weights,
            members,
            groups,
            n_groups,
        })
    }

    /// The training rows' outcomes.
    pub fn y(&self) -> &Target {
        &self.training.y
    }

    /// Draws whole groups with replacement. Returns the rows in the bag, with their weights, and the rows of the groups
    /// that have none in it.
    pub(super) fn bootstrap(&self, seed: Seed) -> (Vec<Entry>, Vec<u32>) {
        let (n, mut rng) = (self.training.n_rows(), seed.rng());
        if n > self.forest.max_rows {
            return self.capped_bootstrap(&mut rng);
        }
        let times = self.draw_groups(&mut rng);
        let (mut bag, mut out) = (vec![Entry::default(); n], vec![0; n]);
        let mut n_in = 0;
        for (row, &group) in self.groups.iter().enumerate() {
            // Writing to both lists avoids a branch that nothing can predict.
            let times = times[group as usize];
            (bag[n_in], out[row - n_in]) = (self.entry(row, times), row as u32);
            n_in += usize::from(times > 0);
        }
        bag.truncate(n_in);
        out.truncate(n - n_in);
        (bag, out)
    }

    /// Takes each class's quota of a bootstrap sample, so that the cap costs a tree neither groups nor classes.
    fn capped_bootstrap(&self, rng: &mut Rng) -> (Vec<Entry>, Vec<u32>) {
        // Part of a bootstrap sample of single rows is a smaller one, which is quicker to draw.
        let times = (self.n_groups < self.groups.len()).then(|| self.draw_groups(rng));
        let mut drawn = Vec::new();
        for (rows, &quota) in self.members.iter().zip(&self.quotas.rows) {
            if let Some(times) = &times {
                let copies =
                    |&row: &usize| repeat_n(row, times[self.groups[row] as usize] as usize);
                let mut pool = rows.iter().flat_map(copies).collect();
                rng.keep(&mut pool, quota);
                drawn.extend(pool);
            } else {
                drawn.extend((0..quota).map(|_| rows[rng.below(rows.len())]));
            }
        }
        drawn.sort_unstable();
        let mut is_out = vec![true; self.n_groups];
        drawn.iter().for_each(|&row| is_out[self.groups[row] as usize] = false);
        let bag = drawn.chunk_by(usize::eq).map(|same| self.entry(same[0], same.len() as u32));
        let mut out: Vec<u32> = (0..self.groups.len() as u32).collect();
        out.retain(|&row| is_out[self.groups[row as usize] as usize]);
        (bag.collect(), out)
    }

    /// How often each group is drawn.
    fn draw_groups(&self, rng: &mut Rng) -> Vec<u32> {
        let mut times = vec![0; self.n_groups];
        (0..self.n_groups).for_each(|_| times[rng.below(self.n_groups)] += 1);
        times
    }

    #[inline]
    fn entry(&self, row: usize, times: u32) -> Entry {
        let label = self.labels[row];
        match self.packing.has_numbers() {
            true => self.packing.entry(
                row,
                (label >> (TOP_LEVEL.count_ones() - Packing::NUMBER_BITS)) as u16,
                times,
            ),
            false => {
                self.packing.entry(row, label as u16, times * self.draw_weights[label as usize])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::simulate::Simulated;

    #[test]
    fn a_capped_bag_has_the_groups_of_a_whole_one_and_leaves_the_others_out() {
        let table = Simulated::new(&[1800, 1800], 1, 0, 0.0, 1);
        let rows =
            Training { groups: (0..3600).map(|row| row / 300).collect(), ..table.training() };
        let [capped, whole] = [200, 3600].map(|max_rows| {
            ForestData::new(Forest { trees: 1, max_rows }, &rows, &Context::new(0)).unwrap()
        });
        let groups =
            |bag: &[Entry]| bag.iter().map(|entry| entry.row / 300).collect::<BTreeSet<_>>();
        for seed in (0..20).map(Seed) {
            let ((bag, out), (whole_bag, whole_out)) =
                (capped.bootstrap(seed), whole.bootstrap(seed));
            assert_eq!(bag.iter().map(|&entry| capped.packing.weight(entry)).sum::<u32>(), 200);
            assert_eq!((groups(&bag), out), (groups(&whole_bag), whole_out));
        }
    }

    #[test]
    fn every_capped_bag_has_a_rare_class() {
        let table = Simulated::new(&[20_000, 5], 1, 0, 0.0, 1);
        let rows = table.training();
        let data = ForestData::new(Forest::default(), &rows, &Context::new(0)).unwrap();
        for (bag, out) in (0..20).map(|seed| data.bootstrap(Seed(seed))) {
            assert!(bag.len() <= 2000 && bag.iter().any(|entry| entry.row >= 20_000));
            assert_eq!(bag.len() + out.len(), 20_005);
        }
    }
}
