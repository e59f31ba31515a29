//! What is to be predicted, and the training rows that carry it.

mod classes;
mod labels;
mod training;

pub use classes::{Balance, Classes};
pub use labels::{Labels, MAX_CLASSES};
pub use training::Training;

/// The outcome of each row. Folds, shuffles, tuning and scoring know it only by these methods, so a kind of outcome is a
/// variant here, with its metrics and the learners that take it.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// A class.
    Classes(Classes),
}

impl Target {
    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        match self {
            Self::Classes(classes) => classes.of_row.len(),
        }
    }

    /// The given rows, in the given order.
    pub fn take(&self, rows: &[usize]) -> Self {
        match self {
            Self::Classes(classes) => {
                Self::Classes(classes.with(rows.iter().map(|&row| classes.of_row[row]).collect()))
            }
        }
    }

    /// The sets of rows that every fold should have its share of.
    pub fn strata(&self) -> &Classes {
        match self {
            Self::Classes(classes) => classes,
        }
    }

    /// Whether two rows have the same outcome.
    pub fn is_same(&self, a: usize, b: usize) -> bool {
        match self {
            Self::Classes(classes) => classes.of_row[a] == classes.of_row[b],
        }
    }

    /// What each row counts for in a fit. The weights average 1, in any subset of the rows.
    pub fn weights(&self) -> Vec<f64> {
        match self {
            Self::Classes(classes) => {
                let weights = classes.class_weights();
                classes.of_row.iter().map(|&class| weights[usize::from(class)]).collect()
            }
        }
    }

    /// The same outcomes, weighed by `balance`.
    pub fn weighted(&self, balance: Balance) -> Self {
        match self {
            Self::Classes(classes) => Self::Classes(Classes { balance, ..classes.clone() }),
        }
    }

    /// The classes, for an algorithm that takes no other outcome.
    #[inline]
    pub fn classes(&self) -> &Classes {
        let Self::Classes(classes) = self;
        classes
    }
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
