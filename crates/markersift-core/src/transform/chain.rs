//! The chain of fitted transforms that stands between a table and its model. Folds, the final fit and `predict` all go
//! through [`Preparation::apply`].

use serde::{Deserialize, Serialize};

use super::counts::LogCpm;
use super::impute::Impute;
use crate::data::{Matrix, View};

/// Which transforms a table needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipe {
    /// Gaps are filled, and nothing else changes.
    AsGiven,
    /// Sequencing counts, of which so many features have reads.
    Counts(usize),
}

impl Recipe {
    /// A few words for the scale that the values end on.
    pub fn scale(self) -> &'static str {
        match self {
            Self::AsGiven => "as given",
            Self::Counts(_) => "log2(1 + CPM)",
        }
    }

    /// A sentence for each step, for a paper's methods section.
    pub fn describe(self) -> Vec<String> {
        let counts = "Counts were put on the scale log2(1 + counts per million).";
        let gaps =
            "Any missing value was replaced by the feature's median in the training samples.";
        (self != Self::AsGiven)
            .then_some(counts)
            .into_iter()
            .chain([gaps])
            .map(str::to_owned)
            .collect()
    }
}

/// Rows on their way through the chain.
#[derive(Clone, Debug)]
pub struct Values<'a> {
    given: View<'a>,
    /// The columns that come from the table. The rest are covariates, of which only the gaps are filled.
    n_measured: usize,
    /// For counts, each row's total over the whole table.
    depths: Option<&'a [f64]>,
    /// The one copy, made by the first transform that changes a value.
    changed: Option<Matrix>,
    fills: Option<Vec<f32>>,
}

impl<'a> Values<'a> {
    /// Values as the user gave them. The first `n_measured` columns come from the table.
    pub fn new(given: View<'a>, n_measured: usize, depths: Option<&'a [f64]>) -> Self {
        Self { given, n_measured, depths, changed: None, fills: None }
    }

    /// The values as they now are.
    pub fn view(&self) -> View<'_> {
        let view = self.changed.as_ref().map_or_else(|| self.given.clone(), View::new);
        self.fills.as_ref().map_or_else(|| view.clone(), |fills| view.with_fills(fills))
    }

    pub(super) fn depths(&self) -> &'a [f64] {
        self.depths.expect("counts come with their depths")
    }

    /// Has `change` rewrite each column that comes from the table.
    pub(super) fn change(&mut self, change: impl Fn(usize, &mut [f32])) {
        let matrix = self.changed.get_or_insert_with(|| self.given.to_matrix());
        (0..self.n_measured).for_each(|j| change(j, matrix.column_mut(j)));
    }

    pub(super) fn fill(&mut self, fills: &[f32]) {
        self.fills = Some(fills.to_vec());
    }
}

/// One fitted step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Transform {
    LogCpm(LogCpm),
    Impute(Impute),
}

impl Transform {
    fn apply(&self, values: &mut Values) {
        match self {
            Self::LogCpm(step) => step.apply(values),
            Self::Impute(step) => step.apply(values),
        }
    }
}

/// Fitted transforms, in the order in which they apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preparation(Vec<Transform>);

impl Preparation {
    /// Fits each step of `recipe` to the `training` rows of `values`, and applies it to all of them.
    pub fn fit(recipe: Recipe, values: &mut Values, training: &[usize]) -> Self {
        let mut chain = Self::default();
        if let Recipe::Counts(n_features) = recipe {
            chain.push(Transform::LogCpm(LogCpm { n_features }), values);
        }
        chain.push(Transform::Impute(Impute::fit(&values.view().with_rows(training))), values);
        chain
    }

    fn push(&mut self, step: Transform, values: &mut Values) {
        step.apply(values);
        self.0.push(step);
    }

    /// Takes rows with the training rows' columns through the chain.
    pub fn apply(&self, values: &mut Values) {
        self.0.iter().for_each(|step| step.apply(values));
    }

    /// The chain for a table that has only `columns`. `training` has the prepared training rows.
    pub fn for_columns(&self, columns: &[usize], training: &View) -> Self {
        let narrowed = |step: &Transform| match step {
            Transform::LogCpm(_) => step.clone(),
            Transform::Impute(_) => {
                Transform::Impute(Impute::for_any_gap(&training.with_columns(columns)))
            }
        };
        Self(self.0.iter().map(narrowed).collect())
    }

    /// If the chain takes counts: how many features had reads in training, and so made up the depths.
    pub fn counted_features(&self) -> Option<usize> {
        self.0.iter().find_map(|step| match step {
            Transform::LogCpm(step) => Some(step.n_features),
            _ => None,
        })
    }

    /// Whether a chain read from a file leaves so many columns without a gap.
    pub fn is_sound(&self, n_columns: usize) -> bool {
        let fits = |step: &Transform| match step {
            Transform::LogCpm(_) => true,
            Transform::Impute(step) => step.is_sound(n_columns),
        };
        matches!(self.0.last(), Some(Transform::Impute(_))) && self.0.iter().all(fits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_chain_gives_its_columns_what_training_gave_them() {
        let nan = f32::NAN;
        let matrix = Matrix::new(3, 3, vec![1.0, 3.0, 7.0, 3.0, nan, 15.0, 50.0, 60.0, nan]);
        let depths = [1e6, 1e6, 1e6];
        let mut training = Values::new(View::new(&matrix), 2, Some(&depths));
        let chain = Preparation::fit(Recipe::Counts(2), &mut training, &[0, 1, 2]);
        let expected = [2.0, 3.0, 4.0, 50.0, 60.0, 55.0];
        assert_eq!(training.view().with_columns(&[1, 2]).to_matrix().values(), expected);

        let mut new = Values::new(View::new(&matrix).with_columns(&[1, 2]), 1, Some(&depths));
        chain.for_columns(&[1, 2], &training.view()).apply(&mut new);
        assert_eq!(new.view().to_matrix().values(), expected);
    }
}
