//! What the caller can say about a file.

use std::path::PathBuf;

use markersift_core::data::qualified;
use markersift_core::message::option;
use markersift_core::predict::ModelTable;
use markersift_core::vocabulary::tables::same_name;
use markersift_core::{OutcomeKind, Predictor, message};
use serde::{Deserialize, Serialize};

use crate::{Error, Role};

/// Which way a table lies.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Orientation {
    /// A row a sample and a column a feature.
    #[default]
    SamplesInRows,
    /// A row a feature and a column a sample, as in an expression matrix.
    FeaturesInRows,
}

/// How to read a table. Each field is named after its option on the command line.
///
/// A "column" is looked for in the sample sheet and then in the table, where it is a row if features
/// are in rows. A column that is named here is never a feature.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The column of classes.
    pub label: Option<String>,
    /// The column of numbers to predict.
    pub outcome: Option<String>,
    /// For survival, the column of times.
    pub time: Option<String>,
    /// For survival, the column that says whether the event came.
    pub event: Option<String>,
    /// A sample sheet, joined on sample id, or a CLS file, joined by position.
    pub samples: Option<PathBuf>,
    /// The column of subjects whose samples stay together, or `none` if the samples are independent.
    pub groups: Option<String>,
    /// The column of batches.
    pub batch: Option<String>,
    /// The column of given outer folds.
    pub fold_column: Option<String>,
    /// Columns of covariates.
    pub keep: Vec<String>,
    /// The column of sequencing depths.
    pub depth: Option<String>,
    /// The column that marks the samples to align on.
    pub align_on: Option<String>,
    /// Columns or rows that are features, whatever they look like.
    pub features: Vec<String>,
    /// Columns or rows to set aside.
    pub ignore: Vec<String>,
    /// The column of sample ids, or of feature names when features are in rows.
    pub id: Option<String>,
    /// Overrides the orientation that the file suggests.
    pub orientation: Option<Orientation>,
    /// The worksheet of a workbook, by name.
    pub worksheet: Option<String>,
    /// Which value to take where a sample has several: a column of a long table, or the words beside the ids.
    pub measure: Option<String>,
    /// The features that a model needs. They settle the orientation and are never set aside.
    /// When there are some, a name in `ignore` need not exist.
    pub expected_features: Vec<String>,
    /// The measure that a model was trained on, for a table that has it.
    pub expected_measure: Option<String>,
    /// The tables of a model that has several.
    pub expected_tables: Vec<ModelTable>,
}

impl ReadOptions {
    /// The kind of outcome that the options name. It is classes if they name none.
    pub fn outcome_kind(&self) -> Result<OutcomeKind, Error> {
        let roles: Vec<Role> =
            self.columns().map(|(role, _)| role).filter(|role| role.is_outcome()).collect();
        let wrong = |role: Role, problem| Err(Error::Setting { option: role.into(), problem });
        match roles[..] {
            [] | [Role::Label] => Ok(OutcomeKind::Classes),
            [Role::Outcome] => Ok(OutcomeKind::Numeric),
            [Role::Time, Role::Event] if self.time == self.event => {
                wrong(Role::Event, "it names the column of the times".into())
            }
            [Role::Time, Role::Event] => Ok(OutcomeKind::Survival),
            [Role::Time] => wrong(
                Role::Time,
                message![
                    "it needs ",
                    option("event"),
                    ", the column that says whether the event came"
                ],
            ),
            [only] => wrong(only, message!["it needs ", option("time"), ", the column of times"]),
            [first, second, ..] => wrong(
                second,
                message!["it does not go with ", option(first.into()), "; a run has one outcome"],
            ),
        }
    }

    /// The column of classes, numbers or times, with the option that names it.
    pub(crate) fn outcome_column(&self) -> Option<(Role, &str)> {
        self.columns().find(|(role, _)| role.is_outcome())
    }

    /// Whether `name` is that of a column of the outcome.
    pub(crate) fn is_outcome(&self, name: &str) -> bool {
        self.columns().any(|(role, typed)| role.is_outcome() && same_name(name, typed))
    }

    /// Whether the user vouches that the samples are independent.
    pub fn is_independent(&self) -> bool {
        self.groups.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("none"))
    }

    /// The same for one of several tables, without the names that it and the sheet do not have.
    pub fn within(&self, has: impl Fn(&str) -> bool) -> Self {
        let mut own = self.clone();
        let Self {
            label,
            outcome,
            time,
            event,
            groups,
            batch,
            fold_column,
            depth,
            align_on,
            id,
            keep,
            ignore,
            ..
        } = &mut own;
        for name in [label, outcome, time, event, batch, fold_column, depth, align_on, id] {
            name.take_if(|name| !has(name));
        }
        groups.take_if(|name| !has(name) && !self.is_independent());
        [keep, ignore].into_iter().for_each(|names| names.retain(|name| has(name)));
        own
    }

    /// The same, for the features of `model`.
    pub fn for_model(self, model: &Predictor) -> Self {
        let mut expected_features = model.wanted_features();
        for ModelTable { name, features } in &model.tables {
            let prefix = qualified(name, "");
            expected_features.extend(
                features.iter().filter_map(|own| own.strip_prefix(&prefix)).map(Into::into),
            );
        }
        Self {
            expected_features,
            expected_measure: model.measure.clone(),
            expected_tables: model.tables.clone(),
            ..self
        }
    }

    /// Each column of annotations that is asked for, after the option that asks.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (Role, &str)> {
        let single = [
            (Role::Label, &self.label),
            (Role::Outcome, &self.outcome),
            (Role::Time, &self.time),
            (Role::Event, &self.event),
            (Role::Groups, &self.groups),
            (Role::Batch, &self.batch),
            (Role::FoldColumn, &self.fold_column),
            (Role::Depth, &self.depth),
            (Role::AlignOn, &self.align_on),
            (Role::Id, &self.id),
        ];
        let single =
            single.into_iter().filter_map(|(option, name)| Some((option, name.as_deref()?)));
        let single = single.filter(|(role, _)| *role != Role::Groups || !self.is_independent());
        single.chain(self.keep.iter().map(|name| (Role::Keep, name.as_str())))
    }
}
