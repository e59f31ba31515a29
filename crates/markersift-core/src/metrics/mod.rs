//! How good predictions are, and how sure that is.

pub mod classes;
pub mod interval;
mod metric;
mod out_of_fold;
pub mod stability;
pub mod winner;

pub use out_of_fold::OutOfFold;

use crate::schema::{Estimate, Performance};
use crate::target::Target;
use interval::WIDENING;

/// The outcomes that predictions are held against, with what their intervals need to know of the design.
#[derive(Clone, Copy, Debug)]
pub struct Evaluation<'a> {
    /// Each row's outcome.
    pub y: &'a Target,
    /// Each row's group, below the number of rows.
    pub groups: &'a [u32],
    /// The number of folds, if the predictions come from cross-validation and not from one model on new samples.
    pub n_folds: Option<usize>,
}

impl Evaluation<'_> {
    /// Every metric of `repeats`, each of which scores every row once.
    pub fn performance(self, repeats: &[OutOfFold]) -> Performance {
        match self.y {
            Target::Classes(y) => classes::performance(self, y, repeats),
        }
    }

    /// The headline metric of `first` less that of `second`, paired by sample.
    pub fn difference(self, first: &[OutOfFold], second: &[OutOfFold]) -> Estimate {
        match self.y {
            Target::Classes(y) => classes::difference(self, y, first, second),
        }
    }

    /// Kish's effective sample size of the rows that pass `test`, if a group's rows err together.
    fn effective_n(self, test: impl Fn(usize) -> bool) -> f64 {
        let mut sizes = vec![0.0; self.groups.len()];
        let rows = (0..self.groups.len()).filter(|&row| test(row));
        rows.for_each(|row| sizes[self.groups[row] as usize] += 1.0);
        let (sum, squares) =
            sizes.iter().fold((0.0, 0.0), |(sum, squares), m| (sum + m, squares + m * m));
        sum * sum / f64::max(squares, 1.0) / self.n_folds.map_or(1.0, |_| WIDENING * WIDENING)
    }
}
