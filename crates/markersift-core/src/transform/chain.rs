//! The chain of fitted transforms that stands between a table and its model. Folds, the final fit and `predict` all go
//! through the same steps.

use serde::{Deserialize, Serialize};

use super::Values;
use super::depth::Normalise;
use super::impute::Impute;
use super::log::{Log, LogCpm};
use super::within::{Ratios, SampleRanks, WithinSample};
use crate::Result;
use crate::data::{Matrix, View};
use crate::target::Training;

/// What a table's values are, and so which transforms they need besides the filling of gaps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Recipe {
    /// Sequencing counts, which are always normalised for depth.
    pub are_counts: bool,
    /// Amounts on a raw scale, which are normalised if the training rows call for it.
    pub are_amounts: bool,
    /// Whether they get a logarithm.
    pub log: bool,
    /// For a portable model, the comparison that takes the place of normalising.
    pub within: Option<WithinSample>,
}

/// What one table measured.
#[derive(Clone, Debug, Default)]
pub struct Assay<'a> {
    /// Its name, if there are several.
    pub table: Option<&'a str>,
    /// For each column that it measured: its name, and whether no other column has that name. Other columns, such as an
    /// age, only have their gaps filled.
    pub columns: Vec<Option<(&'a str, bool)>>,
}

impl Assay<'_> {
    pub(super) fn measures(&self, column: usize) -> bool {
        self.columns[column].is_some()
    }

    pub(super) fn name(&self, column: usize) -> &str {
        self.columns[column].map_or("", |(name, _)| name)
    }

    pub(super) fn is_unique(&self, column: usize) -> bool {
        self.columns[column].is_some_and(|(_, is_unique)| is_unique)
    }
}

impl Recipe {
    /// Whether only gaps are filled.
    pub fn is_plain(self) -> bool {
        self == Self::default()
    }

    /// The step that takes out the depth of these `training` rows, if they need one.
    pub fn normalise(self, training: &Training, assay: &Assay) -> Option<Normalise> {
        ((self.are_counts || self.are_amounts) && self.within.is_none())
            .then(|| Normalise::fit(training, assay, self.are_counts))?
    }
}

/// One fitted step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Transform {
    Normalise(Normalise),
    Log(Log),
    LogCpm(LogCpm),
    Ranks(SampleRanks),
    Ratios(Ratios),
    Impute(Impute),
}

impl Transform {
    fn apply(&self, values: &mut Values) -> Result<()> {
        match self {
            Self::Normalise(step) => step.apply(values)?,
            Self::Log(step) => step.apply(values),
            Self::LogCpm(step) => step.apply(values),
            Self::Ranks(step) => step.apply(values),
            Self::Ratios(step) => step.apply(values),
            Self::Impute(step) => step.apply(values),
        }
        Ok(())
    }
}

/// Fitted transforms, in the order in which they apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preparation(Vec<Transform>);

impl Preparation {
    /// Fits each step of each table's recipe to the `training` rows of `data`, and applies it to all of `values`, which are its.
    pub fn fit(
        recipes: &[(Recipe, Assay)],
        data: &Training,
        training: &[usize],
        values: &mut Values,
    ) -> Result<Self> {
        let mut chain = Self::default();
        for (recipe, assay) in recipes {
            chain.fit_table(*recipe, assay, data, training, values)?;
        }
        let step = Impute::fit(&data.with_values(values.view()).with_rows(training));
        chain.push(Transform::Impute(step), values)?;
        Ok(chain)
    }

    fn fit_table(
        &mut self,
        recipe: Recipe,
        assay: &Assay,
        data: &Training,
        training: &[usize],
        values: &mut Values,
    ) -> Result<()> {
        let mut measured: Vec<bool> = assay.columns.iter().map(Option::is_some).collect();
        if let Some(step) = recipe.normalise(&data.with_rows(training), assay) {
            // An amount that does not follow the level is still skewed, while a column that ignores the depth is no count.
            measured = if recipe.are_counts { step.scaled() } else { measured };
            self.push(Transform::Normalise(step), values)?;
        }
        if recipe.log {
            let of_intensities =
                || Log::of_intensities(&values.view().with_rows(training), &measured);
            let step = if recipe.are_counts { Log::of_counts(&measured) } else { of_intensities() };
            self.push(Transform::Log(step.for_any_level(recipe.within.is_some())), values)?;
        }
        match recipe.within {
            Some(WithinSample::Ranks) => {
                self.push(Transform::Ranks(SampleRanks { n_columns: data.n_candidates() }), values)
            }
            Some(WithinSample::Reference(count)) => {
                let step = Ratios::fit(&values.view().with_rows(training), count, &measured);
                self.push(Transform::Ratios(step), values)
            }
            None => Ok(()),
        }
    }

    /// The ranks within the `panel`, which has a model's columns. Also returns those of its rows, without gaps.
    pub fn of_ranks(panel: &Training) -> (Self, Matrix) {
        let (ranks, mut values) = (
            SampleRanks { n_columns: panel.n_candidates() },
            Values::alone(panel.x.without_fills()),
        );
        ranks.apply(&mut values);
        let columns: Vec<usize> = (0..panel.n_features()).collect();
        let fills = Impute::for_columns(&columns, &panel.with_values(values.view()), true);
        fills.apply(&mut values);
        (Self(vec![Transform::Ranks(ranks), Transform::Impute(fills)]), values.view().to_matrix())
    }

    /// Some columns after a chain that needs no more of their table, with their plain gaps left open.
    pub fn apply_alone(&self, x: &View) -> Matrix {
        let mut values = Values::alone(x.without_fills());
        self.apply(&mut values).expect("only a depth can be lacking");
        values.into_open()
    }

    /// The same chain, for values that are normalised logarithms already.
    pub fn for_logs(&self) -> Self {
        let is_left = |step: &&Transform| {
            !matches!(step, Transform::Normalise(_) | Transform::Log(_) | Transform::LogCpm(_))
        };
        Self(self.0.iter().filter(is_left).cloned().collect())
    }

    /// Prepared values, with their gaps filled.
    pub fn filled<'a>(&self, open: &'a Matrix) -> View<'a> {
        match self.0.last() {
            Some(Transform::Impute(step)) => View::new(open).with_fills(&step.fills),
            _ => View::new(open),
        }
    }

    /// What a column's value x goes through, as a spreadsheet would say it, and what fills its gaps after that.
    pub fn describe(&self, column: usize) -> (Option<String>, f32) {
        let (mut words, mut fill) = ("x".to_owned(), 0.0);
        for step in &self.0 {
            match step {
                Transform::Normalise(step) if step.scales(column) => words = step.describe(&words),
                Transform::Log(step) => words = step.describe(column, words),
                Transform::Ranks(step) if column < step.n_columns => {
                    words = format!(
                        "(mean rank of {words} among the sample's panel values - 0.5) / their number"
                    )
                }
                Transform::Ratios(step) if step.applies[column] => {
                    words += " - the mean of that over the reference"
                }
                Transform::Impute(step) => fill = step.fills[column],
                _ => {}
            }
        }
        ((words != "x").then_some(words), fill)
    }

    /// What stands in for each kind of cell below detection in a column of a model, unless that is ranked.
    pub fn undetected(&self, column: usize) -> Option<[f32; 2]> {
        let Some(Transform::Impute(step)) = self.0.last().filter(|_| !self.takes_ranks()) else {
            return None;
        };
        step.undetected.get(column).copied()
    }

    /// Whether it compares features within a sample.
    pub fn is_portable(&self) -> bool {
        self.takes_ranks() || self.0.iter().any(|step| matches!(step, Transform::Ratios(_)))
    }

    /// Whether only the order of a sample's values matters.
    pub fn takes_ranks(&self) -> bool {
        self.0.iter().any(|step| matches!(step, Transform::Ranks(_)))
    }

    fn push(&mut self, step: Transform, values: &mut Values) -> Result<()> {
        step.apply(values).map(|()| self.0.push(step))
    }

    /// Takes rows with the training rows' columns through the chain.
    pub fn apply(&self, values: &mut Values) -> Result<()> {
        self.0.iter().try_for_each(|step| step.apply(values))
    }

    /// The chain for a table that has only `columns`. It was fitted to all rows of `data`, whose `values` these are.
    pub fn for_columns(&self, columns: &[usize], data: &Training, values: &Values) -> Result<Self> {
        let (mut chain, mut open) =
            (Self::default(), Values::new(values.given.clone(), values.table.clone()));
        // A cohort need not have a table of which the model takes nothing.
        let is_idle = |step: &&Transform| matches!(step, Transform::Normalise(own) if own.table.is_some() && !columns.iter().any(|&j| own.scales(j)));
        for step in self.0.iter().filter(|step| !is_idle(step)) {
            chain.0.push(match step {
                Transform::Normalise(step) => {
                    Transform::Normalise(step.for_columns(columns, values)?)
                }
                Transform::Log(step) => Transform::Log(step.for_columns(columns)),
                Transform::Ratios(step) => Transform::Ratios(step.for_columns(columns)),
                Transform::LogCpm(_) => step.clone(),
                Transform::Ranks(_) => unreachable!("a model of ranks has a chain of its own"),
                Transform::Impute(_) => {
                    // Cells below detection have been overwritten in `values`, and the limits rest on where they were.
                    let has_marks =
                        (0..data.n_features()).any(|j| data.x.column(j).may_have_undetected());
                    self.0[..self.0.len() - 1]
                        .iter()
                        .filter(|_| has_marks)
                        .try_for_each(|step| step.apply(&mut open))?;
                    let view = if has_marks { open.view() } else { values.view() };
                    Transform::Impute(Impute::for_columns(columns, &data.with_values(view), true))
                }
            });
        }
        Ok(chain)
    }

    /// Whether a sample's values depend on the rest of its table.
    pub fn needs_depth(&self) -> bool {
        self.0.iter().any(|step| matches!(step, Transform::Normalise(_) | Transform::LogCpm(_)))
    }

    /// The steps that divide by a size factor, one a table.
    pub(crate) fn normalisations(&self) -> impl Iterator<Item = &Normalise> {
        self.0.iter().filter_map(|step| {
            if let Transform::Normalise(step) = step { Some(step) } else { None }
        })
    }

    /// Each size factor that it divides by: its name in a formula, and its value in each row.
    pub fn size_factors(&self, values: &Values) -> Vec<(String, Vec<f64>)> {
        self.normalisations()
            .filter_map(|step| Some((step.factor_name(), step.factors(values).ok()?)))
            .collect()
    }

    /// The features beside the panel that tell a sample's depth, if they are known by name.
    pub fn reference(&self) -> impl Iterator<Item = &str> {
        self.normalisations().flat_map(Normalise::reference)
    }

    /// If depths are plain totals: of how many features.
    pub fn summed_features(&self) -> Option<usize> {
        self.0.iter().find_map(|step| {
            if let Transform::LogCpm(step) = step { Some(step.n_features) } else { None }
        })
    }

    /// Whether the chain takes whole numbers of reads from a table.
    pub fn takes_whole_numbers(&self, table: Option<&str>) -> bool {
        self.summed_features().is_some()
            || self.normalisations().any(|step| step.is_whole && step.table.as_deref() == table)
    }

    /// Whether a column goes through a logarithm, and so cannot be negative.
    pub fn takes_log_of(&self, column: usize) -> bool {
        self.0.iter().any(|step| matches!(step, Transform::Log(step) if step.applies_to(column)))
    }

    /// Whether a chain read from a file leaves so many columns without a gap.
    pub fn is_sound(&self, n_columns: usize) -> bool {
        let fits = |step: &Transform| match step {
            Transform::Normalise(step) => step.is_sound(n_columns),
            Transform::Log(step) => step.is_sound(n_columns),
            Transform::LogCpm(_) => true,
            Transform::Ranks(step) => step.n_columns <= n_columns,
            Transform::Ratios(step) => step.is_sound(n_columns),
            Transform::Impute(step) => step.is_sound(n_columns),
        };
        matches!(self.0.last(), Some(Transform::Impute(_))) && self.0.iter().all(fits)
    }
}
