//! How well some values order the outcome, whatever its kind and their scale: the AUC for classes, Harrell's
//! concordance for survival, and for a number the share of pairs in order. A half is chance.

use super::influence::Influence;
use super::{Evaluation, OutOfFold};
use crate::data::{Column, Scores};
use crate::schema::{Estimate, Metric};
use crate::target::{Survival, Target};

impl Evaluation<'_> {
    /// That of predictions, over the pairs within each fold. None without a pair that differs in outcome.
    pub fn concordance(self, repeats: &[OutOfFold]) -> Option<Estimate> {
        let columns = if let Target::Classes(y) = self.y { y.present() } else { vec![0] };
        let of_column = |held_out: &OutOfFold, column: u8| {
            self.order(held_out.order().column(column.into()).collect(), &held_out.folds, column)
        };
        let each = repeats.iter().flat_map(|own| columns.iter().map(move |&column| (own, column)));
        let each: Vec<_> = each.filter_map(|(own, column)| of_column(own, column)).collect();
        Some(Influence::average(&each)?.of_pairs(self, self.n_telling()))
    }

    /// That of one feature where it was measured, with `class` as the high one.
    pub fn effect(self, feature: Column, class: u8) -> Option<Estimate> {
        // A gap is a fold of its own, and so in no pair.
        let cells = feature.measured().enumerate().map(|(row, value)| {
            if value.is_nan() { (0.0, row) } else { (value.into(), self.groups.len()) }
        });
        let (values, folds): (Vec<f64>, Vec<usize>) = cells.unzip();
        Some(self.order(values, &folds, class)?.of_pairs(self, self.n_telling()))
    }

    fn order(self, values: Vec<f64>, folds: &[usize], class: u8) -> Option<Influence> {
        let n = values.len();
        // A higher outcome stands as an earlier event.
        let as_events = |times| Survival::new(times, vec![true; n].into(), f64::INFINITY);
        let y = match self.y {
            Target::Classes(y) => {
                as_events(y.of_row.iter().map(|&own| f64::from(own != class)).collect())
            }
            Target::Numeric(y) => as_events(y.values.iter().map(|value| 0.0 - value).collect()),
            Target::Survival(y) => y.clone(),
        };
        let held_out =
            OutOfFold { folds: folds.into(), ..OutOfFold::of_one_model(Scores::new(1, values)) };
        Metric::Concordance.influence(&Target::Survival(y), &held_out, &vec![1.0; n])
    }

    /// The independent rows that pairs rest on: the events, or those outside the largest class.
    pub(super) fn n_telling(self) -> f64 {
        match self.y {
            Target::Classes(y) => {
                let largest = y.present().into_iter().max_by_key(|&class| y.rows_of(class).len());
                self.effective_n(|row| Some(y.of_row[row]) != largest) / 2.0
            }
            Target::Numeric(_) => self.effective_n(|_| true),
            Target::Survival(y) => self.effective_n(|row| y.events[row]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::{Classes, Numeric};

    #[test]
    fn it_is_the_share_of_pairs_in_order() {
        let x = crate::data::Matrix::new(5, 1, vec![1.0, 3.0, 2.0, 4.0, f32::NAN]);
        let effect = |y| {
            Evaluation::of_new_samples(&y, &[0, 1, 2, 3, 4])
                .effect(crate::data::View::new(&x).column(0), 1)
        };
        assert_eq!(
            effect(Target::Classes(Classes::new(&[0, 0, 1, 1, 1], 2))).unwrap().estimate,
            0.75
        );
        assert_eq!(
            effect(Target::Numeric(Numeric::new([-1.0, 0.0, 5.0, 9.0, 2.0].into())))
                .unwrap()
                .estimate,
            5.0 / 6.0
        );
        assert_eq!(effect(Target::Classes(Classes::new(&[1; 5], 2))), None);
    }
}
