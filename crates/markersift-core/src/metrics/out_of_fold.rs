//! Predictions of rows by models that never saw them.

use crate::data::Scores;
use crate::schema::Metric;
use crate::target::Target;

/// What one pass of cross-validation predicts, for the rows that it held out.
#[derive(Clone, Debug, PartialEq)]
pub struct OutOfFold {
    /// The rows, ascending.
    pub rows: Vec<usize>,
    /// The fold that held each of them.
    pub folds: Vec<usize>,
    /// The scores of each.
    pub scores: Scores,
    /// If those come from several settings, which have scales of their own: each one's rank among its setting's.
    pub ranks: Option<Scores>,
}

impl OutOfFold {
    /// Joins each fold's rows and their scores. There is at least one fold.
    pub fn pool(folds: &[(&[usize], &Scores)]) -> Self {
        let mut held = Vec::new();
        for (fold, (rows, scores)) in folds.iter().enumerate() {
            held.extend(rows.iter().zip(scores.rows()).map(|(&row, scores)| (row, fold, scores)));
        }
        held.sort_unstable_by_key(|&(row, ..)| row);
        let values = held.iter().flat_map(|&(.., scores)| scores).copied().collect();
        Self {
            rows: held.iter().map(|&(row, ..)| row).collect(),
            folds: held.iter().map(|&(_, fold, _)| fold).collect(),
            scores: Scores::new(folds[0].1.n_classes(), values),
            ranks: None,
        }
    }

    /// The scores of one model on a cohort that it never saw.
    pub fn of_one_model(scores: Scores) -> Self {
        let n = scores.rows().len();
        Self { rows: (0..n).collect(), folds: vec![0; n], scores, ranks: None }
    }

    /// The predictions at `places`, as those of a table that has only their rows.
    pub fn take(&self, places: &[usize]) -> Self {
        Self {
            rows: (0..places.len()).collect(),
            folds: places.iter().map(|&place| self.folds[place]).collect(),
            scores: self.scores.with_rows(places),
            ranks: self.ranks.as_ref().map(|ranks| ranks.with_rows(places)),
        }
    }

    /// The scores by which rows are put in order.
    pub(super) fn order(&self) -> &Scores {
        self.ranks.as_ref().unwrap_or(&self.scores)
    }

    /// The headline metric over all folds together, or chance if they leave it undefined. `y` has every row of the table.
    pub fn score(&self, y: &Target) -> f64 {
        Metric::headline(y).score(&y.take(&self.rows), self).unwrap_or_else(|| Metric::chance(y))
    }

    /// The same in each fold.
    pub fn fold_scores(&self, all: &Target) -> Vec<f64> {
        let y = all.take(&self.rows);
        let score = |fold: usize| {
            let places: Vec<usize> =
                (0..self.folds.len()).filter(|&at| self.folds[at] == fold).collect();
            Metric::of_fold(all, &y.take(&places), self.scores.with_rows(&places))
        };
        (0..self.folds.iter().max().map_or(0, |last| last + 1)).map(score).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::Classes;

    #[test]
    fn pooled_rows_ascend_and_keep_their_folds() {
        let y = Target::Classes(Classes::new(&[0, 0, 1, 1, 1], 2));
        let (right, wrong) = (Scores::certain(2, &[0, 1]), Scores::certain(2, &[1, 1]));
        let pooled = OutOfFold::pool(&[(&[1, 4], &right), (&[0, 2], &wrong)]);
        assert_eq!((&pooled.rows[..], &pooled.folds[..]), (&[0, 1, 2, 4][..], &[1, 0, 1, 0][..]));
        assert_eq!(pooled.fold_scores(&y), [1.0, 0.5]);
        assert_eq!(pooled.score(&y), 0.75);
    }
}
