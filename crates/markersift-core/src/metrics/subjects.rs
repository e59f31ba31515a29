//! Scores of subjects, whose samples' predictions are averaged.

use super::{Evaluation, OutOfFold};
use crate::data::{Scores, mean};
use crate::schema::Performance;

impl Evaluation<'_> {
    /// The scores of the subjects' mean predictions, if some have several samples and each has one outcome. `sets` has
    /// the rows of each.
    pub fn by_subject(self, sets: &[Vec<usize>], predictions: &[OutOfFold]) -> Option<Performance> {
        let has_one_outcome =
            |rows: &Vec<usize>| rows.iter().all(|&row| self.y.is_same(row, rows[0]));
        (sets.len() < self.groups.len() && sets.iter().all(has_one_outcome)).then_some(())?;
        let firsts: Vec<usize> = sets.iter().map(|rows| rows[0]).collect();
        let means = |scores: &Scores| {
            let of_subject = |rows: &Vec<usize>| {
                (0..scores.n_classes())
                    .map(|column| mean(rows.iter().map(|&row| scores.row(row)[column])))
                    .collect::<Vec<_>>()
            };
            Scores::new(scores.n_classes(), sets.iter().flat_map(of_subject).collect())
        };
        let averaged = |own: &OutOfFold| OutOfFold {
            scores: means(&own.scores),
            ranks: own.ranks.as_ref().map(means),
            ..own.take(&firsts)
        };
        // Copies may have joined some subjects.
        let group = |&row: &usize| {
            firsts.iter().position(|&other| self.groups[other] == self.groups[row]).unwrap_or(0)
                as u32
        };
        let (y, groups): (_, Vec<u32>) = (self.y.take(&firsts), firsts.iter().map(group).collect());
        Some(
            Evaluation { y: &y, groups: &groups, ..self }
                .performance(&predictions.iter().map(averaged).collect::<Vec<_>>()),
        )
    }
}
