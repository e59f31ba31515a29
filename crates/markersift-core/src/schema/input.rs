//! The data as a run saw it.

use serde::{Deserialize, Serialize};

use super::{OutcomeKind, Performance};

/// The data as the run saw it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// A hash of the ids, names, labels and values that ignores their order and the file's format.
    pub digest: String,
    /// The name of the table's file, if it had one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The tables that were joined, if there were several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<InputTable>,
    /// How many of the table's samples took no part, for having no values, or no outcome that was asked for.
    #[serde(default)]
    pub n_left_out: usize,
    /// The column of batches, if the record has its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch_column: Option<String>,
    /// The kind of outcome.
    #[serde(default)]
    pub outcome: OutcomeKind,
    /// The column of classes, numbers or times.
    pub label: String,
    /// For survival, the events.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follow_up: Option<FollowUp>,
    /// The classes. Another outcome has the strata of its folds here, lowest first.
    pub classes: Vec<Class>,
    /// With two classes, the positive one.
    pub positive: Option<u8>,
    /// The number of features in the table.
    pub n_features: usize,
    /// How many of them were set aside as constant or empty.
    pub n_constant: usize,
    /// How many more release 0.1.0 set aside for their few reads. Later releases keep them.
    pub n_faint: usize,
    /// The columns that were set aside as no measurements.
    pub set_aside: Vec<String>,
    /// Whether the values were taken as sequencing counts.
    pub counts: bool,
    /// The scale of the values that the model takes, in a few words.
    pub scale: String,
    /// The number of groups that were never split, if a column gave them.
    pub n_groups: Option<usize>,
    /// That column, if the record has its name.
    pub groups_column: Option<String>,
    /// The column that gave the outer folds, if one did.
    pub fold_column: Option<String>,
    /// The covariates that are always in the model.
    pub covariates: Vec<String>,
    /// The samples that have an outcome, in the order of their ids.
    pub samples: Vec<Sample>,
}

/// One of several tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputTable {
    /// Its name.
    pub name: String,
    /// The number of its features.
    pub n_features: usize,
    /// How many samples were left out for lacking it.
    pub n_lacking: usize,
    /// The scale of its values as the model takes them.
    pub scale: String,
}

impl Input {
    /// The scale of a feature of `table`.
    pub fn scale_of(&self, table: Option<&str>) -> &str {
        self.tables
            .iter()
            .find(|own| Some(&*own.name) == table)
            .map_or(&self.scale, |own| &own.scale)
    }

    /// The number of classes that have scores of their own.
    pub(super) fn n_scored_classes(&self) -> usize {
        if self.outcome == OutcomeKind::Classes { self.classes.len() } else { 0 }
    }

    /// Whether `scores` have a place for each of those.
    pub(super) fn fits(&self, scores: &Performance) -> bool {
        let k = self.n_scored_classes();
        scores.by_class.len() == k
            && scores.confusion.len() == k
            && scores.confusion.iter().all(|row| row.len() == k)
    }

    /// Whether its parts fit together.
    pub(super) fn is_sound(&self) -> bool {
        let (has_classes, is_survival) =
            (self.outcome == OutcomeKind::Classes, self.outcome == OutcomeKind::Survival);
        let is_class = |class: u8| usize::from(class) < self.classes.len();
        let has_outcome = |sample: &Sample| {
            is_class(sample.class)
                && sample.value.is_some() != has_classes
                && sample.event.is_some() == is_survival
        };
        self.classes.len() > usize::from(has_classes)
            && !self.samples.is_empty()
            && self.follow_up.is_some() == is_survival
            && self.samples.iter().all(has_outcome)
            && self.positive.is_none_or(is_class)
    }
}

/// The events of a survival study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowUp {
    /// Their column.
    pub column: String,
    /// Its values that are events.
    pub event_values: Vec<String>,
    /// Their number.
    pub n_events: usize,
    /// The time by which risks are given.
    pub horizon: f64,
}

/// A class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    /// Its name.
    pub name: String,
    /// The number of its samples.
    pub size: usize,
}

/// A sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Its id.
    pub id: String,
    /// Its class, or its stratum.
    pub class: u8,
    /// Its number, or its time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// Whether the event came at that time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<bool>,
}
