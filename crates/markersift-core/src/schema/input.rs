//! The data as a run saw it.

use serde::{Deserialize, Serialize};

/// The data as the run saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// A hash of the ids, names, labels and values that ignores their order and the file's format.
    pub digest: String,
    /// The name of the label.
    pub label: String,
    /// The classes.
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
    /// The samples that have a class, in the order of their ids.
    pub samples: Vec<Sample>,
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
    /// Its class.
    pub class: u8,
}
