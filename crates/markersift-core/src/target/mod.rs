//! What is to be predicted, and the training rows that carry it.

mod classes;
mod events;
mod labels;
mod numeric;
mod outcome;
mod record;
mod survival;
mod training;

pub use classes::{Balance, Classes};
pub use labels::{Labels, MAX_CLASSES};
pub use numeric::Numeric;
pub use outcome::{Label, Observed, Outcome};
pub use survival::{Curve, Survival};
pub use training::Training;

use crate::data::mean;
use crate::schema::OutcomeKind;

/// The outcome of each row. Folds, shuffles, tuning and scoring know it only by these methods.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// A class.
    Classes(Classes),
    /// A number.
    Numeric(Numeric),
    /// A time to an event, which may be censored.
    Survival(Survival),
}

impl Target {
    /// Which of the three it is.
    pub fn kind(&self) -> OutcomeKind {
        match self {
            Self::Classes(_) => OutcomeKind::Classes,
            Self::Numeric(_) => OutcomeKind::Numeric,
            Self::Survival(_) => OutcomeKind::Survival,
        }
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.strata().of_row.len()
    }

    /// The given rows, in the given order.
    pub fn take(&self, rows: &[usize]) -> Self {
        match self {
            Self::Classes(y) => Self::Classes(y.with(pick(&y.of_row, rows))),
            Self::Numeric(y) => Self::Numeric(Numeric::new(pick(&y.values, rows))),
            Self::Survival(y) => Self::Survival(y.take(rows)),
        }
    }

    /// The outcome as a few classes, of which every fold should have its share, and by which a study is checked.
    #[inline]
    pub fn strata(&self) -> &Classes {
        match self {
            Self::Classes(y) => y,
            Self::Numeric(y) => &y.strata.classes,
            Self::Survival(y) => &y.strata.classes,
        }
    }

    /// Whether two rows have the same outcome.
    pub fn is_same(&self, a: usize, b: usize) -> bool {
        self.key(a) == self.key(b)
    }

    /// A number that two rows share if they have the same outcome.
    pub fn key(&self, row: usize) -> u64 {
        match self {
            Self::Classes(y) => y.of_row[row].into(),
            Self::Numeric(y) => y.values[row].to_bits(),
            Self::Survival(y) => y.times[row].to_bits() | u64::from(y.events[row]) << 63,
        }
    }

    /// What each row counts for in a fit. The weights average 1, in any subset of the rows.
    pub fn weights(&self) -> Vec<f64> {
        let weights = self.strata().class_weights();
        self.strata().of_row.iter().map(|&class| weights[usize::from(class)]).collect()
    }

    /// The same outcomes, with any classes weighed by `balance`.
    pub fn weighted(&self, balance: Balance) -> Self {
        match self {
            Self::Classes(y) => Self::Classes(Classes { balance, ..y.clone() }),
            other => other.clone(),
        }
    }

    /// The outcomes that choose a panel. A few far numbers must not do that alone.
    pub fn for_selection(&self) -> Self {
        match self {
            Self::Numeric(y) => Self::Numeric(Numeric::new(y.within_inner_fences().into())),
            other => other.clone(),
        }
    }

    /// What a regression aims at: the numbers with wild ones drawn in, or how far each row's hazard exceeds the
    /// common one, as a share of it. Classes have none.
    pub fn responses(&self) -> Option<Vec<f64>> {
        match self {
            Self::Classes(_) => None,
            Self::Numeric(y) => Some(y.within_outer_fences()),
            Self::Survival(y) => Some(y.excess_hazards()),
        }
    }

    /// The residuals of the model without features: the responses with mean 0 and variance 1, or all 0.
    pub fn residuals(&self) -> Option<Vec<f64>> {
        let responses = self.responses()?;
        let (centre, spread) = centre_and_spread(&responses);
        Some(responses.iter().map(|response| (response - centre) / spread).collect())
    }

    /// The classes, for an algorithm that the settings allow for no other outcome.
    #[inline]
    pub fn classes(&self) -> &Classes {
        let Self::Classes(classes) = self else { unreachable!("the settings have refused this") };
        classes
    }
}

/// The mean and the standard deviation, with 1 for that of a constant.
pub fn centre_and_spread(values: &[f64]) -> (f64, f64) {
    if values.iter().all(|&value| value == values[0]) {
        return (values.first().copied().unwrap_or(0.0), 1.0);
    }
    let centre = mean(values.iter().copied());
    (centre, mean(values.iter().map(|value| (value - centre).powi(2))).sqrt())
}

fn pick<T: Copy>(values: &[T], rows: &[usize]) -> std::sync::Arc<[T]> {
    rows.iter().map(|&row| values[row]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_weigh_the_same_in_every_subset() {
        let y = Target::Classes(Classes::new(&[0, 0, 0, 1, 2, 2], 3));
        assert_eq!(y.weights(), [2.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0, 2.0, 1.0, 1.0]);
        assert_eq!(y.take(&[0, 1, 3]).weights(), [0.75, 0.75, 1.5]);
        assert_eq!(y.weighted(Balance::None).take(&[0, 1, 3]).weights(), [1.0; 3]);
    }
}
