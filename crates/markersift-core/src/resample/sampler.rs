//! Samplers: each evens out the classes of the training rows.
//!
//! A sampler writes a [`Resampling`], a recipe that gives the resampled values of any column when they are needed.

use super::{Resampling, smote};

use crate::target::Training;
use crate::{Context, Result};

crate::words! {
    /// How the classes are evened out.

    pub enum Sampler {
        /// Adds synthetic rows until each class is as large as the largest.

        Smote,
        /// Drops random rows until each class is as small as the smallest.
        Under,
        /// Leaves the rows as they are.
        None,
    }
}

/// One of the equal steps that end with even classes.
#[derive(Clone, Copy, Debug)]
pub struct Round<'a> {
    /// The number of this step, from 1.
    pub round: usize,
    /// The number of steps.
    pub rounds: usize,
    /// The features in which SMOTE measures distance.
    pub features: &'a [usize],
    /// Synthetic rows of earlier steps are neither seeds nor neighbours.
    pub originals_only: bool,
}

impl Round<'_> {
    /// Where a number that goes evenly from `start` to `end` stands after this step.
    pub fn between(&self, start: usize, end: usize) -> usize {
        let moved = (2 * self.round * start.abs_diff(end) + self.rounds) / (2 * self.rounds);
        if start < end { start + moved } else { start - moved }
    }
}

impl Sampler {
    /// Takes `resampling` of `data` one step further. Every step of a series takes the same `context`.
    pub fn advance(
        self,
        data: &Training,
        resampling: &mut Resampling,
        step: Round,
        context: &Context,
    ) -> Result<()> {
        let sizes = data.classes().sizes();
        let present = || (0..=u8::MAX).zip(sizes.iter().copied()).filter(|&(_, size)| size > 0);
        let smallest = present().map(|(_, size)| size).min().unwrap_or(0);
        let largest = present().map(|(_, size)| size).max().unwrap_or(0);
        for (class, size) in present() {
            let context = context.child(class.into());
            match self {
                Self::Smote => {
                    let (size, context) = (step.between(size, largest), context.child(step.round));
                    smote::grow(data, resampling, class, size, step, &context)?;
                }
                Self::Under => {
                    shrink(data, resampling, class, step.between(size, smallest), &context)
                }
                Self::None => {}
            }
        }
        Ok(())
    }
}

/// Keeps `size` rows of `class`. Groups leave whole, in a random order; only the last to go may be split.
fn shrink(data: &Training, resampling: &mut Resampling, class: u8, size: usize, context: &Context) {
    let (mut members, others): (Vec<usize>, _) =
        resampling.kept.iter().partition(|&&row| data.classes().of_row[row] == class);
    members.sort_by_cached_key(|&row| {
        let group = context.seed.child(data.groups[row] as usize);
        (group.0, group.child(row).0)
    });
    members.truncate(size);
    resampling.kept = [members, others].concat();
    resampling.kept.sort_unstable();
}

#[cfg(test)]
mod tests {
    use super::super::few_neighbours_note;
    use super::*;
    use crate::data::{Matrix, View};
    use crate::simulate::Simulated;

    /// The rows after each round.
    fn run(
        sampler: Sampler,
        data: &Training,
        rounds: usize,
        originals_only: bool,
    ) -> Vec<Resampling> {
        let features = &(0..data.n_features()).collect::<Vec<_>>();
        let mut resampling = Resampling::unchanged(data.n_rows());
        let advance = |round| {
            let step = Round { round, rounds, features, originals_only };
            sampler.advance(data, &mut resampling, step, &Context::new(1)).unwrap();
            resampling.clone()
        };
        (1..=rounds).map(advance).collect()
    }

    #[test]
    fn rounds_close_the_gap_evenly_even_for_the_smallest_classes() {
        let table = Simulated::new(&[11, 1, 2, 3, 0, 7], 2, 0, 0.0, 1);
        let data = table.training();
        let sizes = |sampler| -> Vec<_> {
            let rounds = run(sampler, &data, 2, false);
            rounds
                .iter()
                .map(|rows| rows.apply(&data, &[0, 1]).training().classes().sizes())
                .collect()
        };
        assert_eq!(sizes(Sampler::Smote), [[11, 6, 7, 7, 0, 9], [11, 11, 11, 11, 0, 11]]);
        assert_eq!(sizes(Sampler::Under), [[6, 1, 1, 2, 0, 4], [1, 1, 1, 1, 0, 1]]);
        assert_eq!(sizes(Sampler::None), [[11, 1, 2, 3, 0, 7]; 2]);
    }

    #[test]
    fn synthetic_rows_fill_the_box_between_two_rows() {
        let x = Matrix::from_fn(4004, 2, |row, _| row as f32);
        let y: Vec<u8> = (0..4004).map(|row| u8::from(row < 2)).collect();
        let data = Training::new(View::new(&x), &y, 2);
        let rows = run(Sampler::Smote, &data, 1, false)[0].values(&data.x, &[0, 1]);
        let mut quarters = [[0; 2]; 2];
        for (a, b) in rows.column(0)[4004..].iter().zip(&rows.column(1)[4004..]) {
            quarters[(2.0 * a) as usize][(2.0 * b) as usize] += 1;
        }
        assert!(quarters.as_flattened().iter().all(|n| (900..1100).contains(n)), "{quarters:?}");
    }

    #[test]
    fn a_synthetic_genotype_is_one_of_its_parents() {
        let x = Matrix::from_fn(400, 1, |row, _| (2 * row % 3) as f32);
        let y: Vec<u8> = (0..400).map(|row| u8::from(row < 2)).collect();
        let data = Training::new(View::new(&x), &y, 2);
        let rows = run(Sampler::Smote, &data, 1, false)[0].values(&data.x, &[0]);
        let count =
            |value: f32| rows.column(0)[400..].iter().filter(|&&other| other == value).count();
        assert!(count(0.0) + count(2.0) == 396 && count(0.0).abs_diff(count(2.0)) < 80);
    }

    #[test]
    fn neighbours_are_the_nearest_five_of_other_groups() {
        let x = Matrix::from_fn(600, 1, |row, _| row as f32);
        let y: Vec<u8> = (0..600).map(|row| u8::from(row < 12)).collect();
        let groups = (0..600).map(|row| row / 3).collect();
        let data = Training { groups, ..Training::new(View::new(&x), &y, 2) };
        let rows = &run(Sampler::Smote, &data, 3, true)[2];
        let of_first = rows.synthetic.iter().filter(|row| row.seed == 0);
        let neighbours: std::collections::BTreeSet<_> = of_first.map(|row| row.neighbour).collect();
        assert_eq!(neighbours, (3..8).collect());
        let groups = &rows.labels(&data.groups)[600..];
        assert!(
            rows.synthetic.iter().zip(groups).all(|(row, &group)| row.seed / 3 == group as usize)
        );
        assert!(
            run(Sampler::Smote, &data, 3, false)[2].synthetic.iter().any(|row| row.seed >= 600)
        );

        let kept = run(Sampler::Under, &data, 2, false)[1].labels(&data.groups);
        assert_eq!(kept.chunk_by(u32::eq).map(<[u32]>::len).collect::<Vec<_>>(), [3; 8]);
    }

    #[test]
    fn the_note_names_only_the_small_classes() {
        assert_eq!(few_neighbours_note([("large", 6)]), None);
        let note = few_neighbours_note([("large", 6), ("rare", 4), ("lone", 1)]);
        let text = note.unwrap().message().to_string();
        assert!(
            text.contains("3 for \"rare\"") && text.contains("\"lone\"") && !text.contains("large")
        );
    }
}
