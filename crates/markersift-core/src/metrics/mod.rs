//! How good predictions are, and how sure that is.

pub mod classes;
mod influence;
pub mod interval;
mod metric;
mod numeric;
mod out_of_fold;
mod risk_groups;
pub mod stability;
mod survival;
pub mod winner;

pub use out_of_fold::OutOfFold;

use crate::schema::{Estimate, Metric, Performance};
use crate::target::Target;
use influence::Influence;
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
        let n = match self.y {
            Target::Classes(y) => return classes::performance(self, y, repeats),
            Target::Numeric(_) => self.effective_n(|_| true),
            Target::Survival(y) => self.effective_n(|row| y.events[row]),
        };
        let estimate = |&metric: &Metric| {
            Some((metric, self.influence(metric, repeats)?.interval(metric, self, n)))
        };
        self.y.kind().metrics().iter().filter_map(estimate).collect()
    }

    /// The headline metric of `first` less that of `second`, paired by sample. Both must have one.
    pub fn difference(self, first: &[OutOfFold], second: &[OutOfFold]) -> Estimate {
        if let Target::Classes(y) = self.y {
            return classes::difference(self, y, first, second);
        }
        let [first, second] =
            [first, second].map(|repeats| self.influence(Metric::headline(self.y), repeats));
        first.zip(second).map(|(first, second)| first.less(&second, self)).unwrap_or_default()
    }

    /// That of the mean of the repeats that define `metric`.
    fn influence(self, metric: Metric, repeats: &[OutOfFold]) -> Option<Influence> {
        let once = vec![1.0; self.groups.len()];
        Influence::average(
            &repeats
                .iter()
                .filter_map(|own| metric.influence(self.y, own, &once))
                .collect::<Vec<_>>(),
        )
    }

    /// The factor on a standard error.
    fn widening(self) -> f64 {
        self.n_folds.map_or(1.0, |_| WIDENING)
    }

    /// Kish's effective sample size of the rows that pass `test`, if a group's rows err together.
    fn effective_n(self, test: impl Fn(usize) -> bool) -> f64 {
        let mut sizes = vec![0.0; self.groups.len()];
        let rows = (0..self.groups.len()).filter(|&row| test(row));
        rows.for_each(|row| sizes[self.groups[row] as usize] += 1.0);
        let (sum, squares) =
            sizes.iter().fold((0.0, 0.0), |(sum, squares), m| (sum + m, squares + m * m));
        sum * sum / f64::max(squares, 1.0) / self.widening().powi(2)
    }
}
