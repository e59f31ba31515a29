//! The settings of a run, with every default written out, and what their words meant at the time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The settings that a run had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingsRecord {
    /// What the run was for.
    pub goal: Goal,
    /// The validation, and the seed.
    pub protocol: Protocol,
    /// How the outcome was to be read.
    pub labels: LabelOptions,
    /// The pipelines. `select` has one.
    pub pipelines: Vec<PipelineRecord>,
}

crate::words! {
    /// What a run is for.
    pub enum Goal {
        /// A panel, its score and a model, from one pipeline.
        Select,
        /// The scores of several pipelines on the same folds.
        Compare,
    }
}

/// How a run treats the data and validates its pipelines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Protocol {
    /// The outer folds that were asked for.
    pub folds: usize,
    /// How often the outer cross-validation is done.
    pub repeats: usize,
    /// Whether it is skipped.
    pub no_validation: bool,
    /// The shuffles of the labels.
    pub permutations: usize,
    /// Whether the values are sequencing counts.
    pub counts: AutoYesNo,
    /// Whether they get a logarithm.
    pub log: AutoYesNo,
    /// How their gaps are filled.
    pub gaps: Gaps,
    /// Columns that are features, whatever they look like; or `all`.
    pub features: Vec<String>,
    /// Whether the values are qPCR cycles.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ct: bool,
    /// Whether the model compares features within a sample.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub portable: bool,
    /// The features that it compares them with, if not with each other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reference: Vec<String>,
    /// Whether risks, effects and the plain formula are skipped.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bare: bool,
    /// The share of the positive class that risks are for, if not the study's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prevalence: Option<f64>,
    /// Whether the first repeat is redone with fewer training samples.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub learning_curve: bool,
    /// The seed of every random choice.
    pub seed: u64,
}

crate::words! {
    /// An answer that may be left to the values.
    pub enum AutoYesNo {
        /// The values decide.
        Auto,
        /// Yes.
        Yes,
        /// No.
        No,
    }
}

crate::words! {
    /// What a missing value is taken for.
    pub enum Gaps {
        /// One below detection where the pattern of gaps says so, and otherwise a typical one.
        Auto,
        /// One below detection.
        Low,
        /// A typical one.
        Median,
    }
}

/// How to read the outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelOptions {
    /// Keep only these classes, named as they are after merging. Empty keeps all.
    pub classes: Vec<String>,
    /// Classes to join, each as `new=a+b`.
    pub merge: Vec<String>,
    /// The positive one of two classes, if it was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<String>,
    /// For survival, the values that are events, if they were named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub event_values: Vec<String>,
    /// For survival, the time by which risks are given, if it was named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub horizon: Option<f64>,
}

/// One pipeline, as it ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PipelineRecord {
    /// Every option that it read, with `_` for `-` in the name, and the value that it took.
    #[serde(flatten)]
    pub options: Map<String, Value>,
    /// The options among those that the user set.
    pub given: Vec<String>,
    /// The options among those that make its classifier or regressor.
    pub of_classifier: Vec<String>,
    /// What settled the panel's size.
    pub size_by: SizeBy,
    /// How many of the inner folds were held out at most, if the study's size capped that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most_held_out: Option<usize>,
    /// How many other outer folds were an outer fold's inner folds, if it had none of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub borrowed_folds: Option<usize>,
}

crate::words! {
    /// What settles a panel's size.
    pub enum SizeBy {
        /// The user, for the whole panel.
        Total,
        /// The user, for each class.
        PerClass,
        /// The method.
        Own,
        /// A rule, on the inner folds' mean curve.
        Curve,
        /// A rule in each inner fold, and then their vote.
        Vote,
    }
}

impl PipelineRecord {
    /// An option's value as one would type it, if the pipeline read it. `name` is that of the command line.
    pub fn get(&self, name: &str) -> Option<String> {
        self.options.get(&name.replace('-', "_")).map(as_typed)
    }

    /// Each option's command-line name, and its value as one would type it.
    pub fn values(&self) -> impl Iterator<Item = (String, String)> {
        self.options.iter().map(|(name, value)| (name.replace('_', "-"), as_typed(value)))
    }
}

impl super::OutcomeKind {
    /// The option that names its model.
    pub fn model_option(self) -> &'static str {
        if self == Self::Classes { "classifier" } else { "regressor" }
    }

    /// The number of scores that a model gives a sample, given that of the classes.
    pub(crate) fn n_scores(self, n_classes: usize) -> usize {
        match self {
            Self::Classes => n_classes,
            Self::Numeric => 1,
            Self::Survival => crate::data::SURVIVAL_SCORES,
        }
    }
}

/// An option's value as one would type it.
pub fn as_typed(value: &Value) -> String {
    match (value, value.as_f64().filter(|_| value.is_f64())) {
        (Value::String(word), _) => word.clone(),
        (_, Some(number)) => number.to_string(),
        _ => value.to_string(),
    }
}

/// What each term of a run meant in the release that made it: `method:NAME`, `classifier:NAME`, `regressor:NAME`, `rule:NAME`,
/// `interval`, `stability` and `correction`.
pub type Glossary = BTreeMap<String, Definition>;

/// Words for a paper's methods section.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// The words. `{NAME}` stands for the value of an option, and `{}` for the term's own number.
    pub text: String,
    /// The papers that they cite.
    pub references: Vec<Reference>,
}

/// A paper.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reference {
    /// Its entry in a list of references.
    pub full: String,
    /// How a text cites it.
    pub short: String,
}
