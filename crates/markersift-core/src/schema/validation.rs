//! What the outer cross-validation shows.

use serde::{Deserialize, Serialize};

use super::{Estimate, LearningPoint, Performance, Risks, SignatureScore};
use crate::data::Scores;

/// What the outer cross-validation shows besides the headline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    /// The name of each fold: its number from 1, or its value in the given column.
    pub folds: Vec<String>,
    /// The out-of-fold predictions of each repeat.
    pub repeats: Vec<Repeat>,
    /// The size of the panel in each fold of each repeat.
    pub panel_sizes: Vec<usize>,
    /// Nogueira's stability of the panels of disjoint halves. Without `instability`, it is that of the folds' panels.
    pub stability: Option<Estimate>,
    /// The share of the variance of the halves' predictions that lies between their models. Version 1 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instability: Option<f64>,
    /// The factor on the standard errors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widening: Option<f64>,
    /// The same model on all features.
    pub all_features: Baseline,
    /// The same model on the covariates alone.
    pub covariates_alone: Option<Baseline>,
    /// A plain linear model on the same panels, if the model is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plain_formula: Option<Baseline>,
    /// The same model on published lists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signatures: Vec<SignatureScore>,
    /// Each of several tables alone, by the same procedure and at the same size.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<TableScore>,
    /// The first repeat's calibrated risks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub risks: Option<Risks>,
    /// The first repeat with ever more training samples, the last point with all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub learning_curve: Vec<LearningPoint>,
    /// What thresholds for the wanted specificity achieved.
    pub at_specificity: Option<AtSpecificity>,
    /// For survival, the first repeat's samples by their risk group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub risk_groups: Option<RiskGroups>,
    /// The scores of the subjects' mean predictions, if each has one outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_subject: Option<Performance>,
    /// The scores within each given fold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cohorts: Vec<Batch>,
    /// How well the predictions order the outcomes within the given folds, where a half is chance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within_cohorts: Option<Estimate>,
    /// The scores within each batch.
    pub batches: Vec<Batch>,
    /// The scores with shuffled labels.
    pub permutation: Option<Permutation>,
}

/// One pass of cross-validation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    /// The fold in which each sample was held out.
    pub folds: Vec<usize>,
    /// Each sample's scores.
    pub scores: Scores,
}

/// A model to measure the panel against, on the same folds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// Its scores.
    pub performance: Performance,
    /// The headline less the baseline's, paired by sample.
    pub gain: Estimate,
    /// For classes, the same of the mean AUC, which has more power.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auc_gain: Option<Estimate>,
}

/// The outcome of thresholds that each fold learned from its training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AtSpecificity {
    /// The specificity asked for.
    pub wanted: f64,
    /// The specificity reached.
    pub specificity: Estimate,
    /// The sensitivity reached.
    pub sensitivity: Estimate,
}

/// The samples of one batch, or of one given fold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// The batch's name.
    pub name: String,
    /// The number of its samples in each class.
    pub class_sizes: Vec<usize>,
    /// Their scores.
    #[serde(flatten)]
    pub performance: Performance,
}

/// Held-out samples below and above the cuts that their models learned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RiskGroups {
    /// Those up to the cut.
    pub low: RiskGroup,
    /// Those above it.
    pub high: RiskGroup,
    /// The hazard of those over that of the others, by Cox's model.
    pub hazard_ratio: Estimate,
    /// The chance of such a difference without any signal, by the log-rank test.
    pub p_value: f64,
}

/// The follow-up of some samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RiskGroup {
    /// Their times, ascending.
    pub times: Vec<f64>,
    /// The number of their events.
    pub n_events: usize,
    /// Their Kaplan-Meier curve: each time of an event, and the share that is free of it from then on.
    pub curve: Vec<(f64, f64)>,
    /// The time by which that has fallen to a half, if it does.
    pub median: Option<f64>,
}

/// A permutation test of the headline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Permutation {
    /// The headline metric of each shuffle.
    pub null: Vec<f64>,
    /// The chance of a score as high as the headline if features and labels were unrelated.
    pub p_value: f64,
}

impl Permutation {
    /// Whether no shuffle reached the headline, so that only more of them could lower the p-value.
    pub fn is_smallest(&self) -> bool {
        self.p_value * ((self.null.len() + 1) as f64) < 1.5
    }
}

/// One row of a comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparisonRow {
    /// Its index in the settings' pipelines. A baseline has that of a pipeline with its classifier.
    pub pipeline: usize,
    /// Whether it is the classifier on all features. A baseline cannot win.
    pub is_baseline: bool,
    /// Its scores. The best setting's are optimistic for having won.
    pub performance: Performance,
    /// Its mean number of features over the folds.
    pub panel_size: f64,
    /// The stability of its panels.
    pub stability: Option<Estimate>,
    /// Its headline metric less the best setting's, paired by sample. None for the best itself.
    pub difference: Option<Estimate>,
    /// What thresholds for the wanted specificity achieved.
    pub at_specificity: Option<AtSpecificity>,
}

/// The link between batch and class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confounding {
    /// Cramér's V: 0 if every batch has the same mix of classes, 1 if the batch settles the class.
    pub cramers_v: f64,
    /// How often shuffled labels give as strong a link.
    pub p_value: f64,
    /// The balanced accuracy of guessing from the batch alone.
    pub batch_alone: f64,
}

/// One of several tables, scored on the run's folds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableScore {
    /// Its name.
    pub name: String,
    /// Its own panels' scores, and what the joint panel gains on them.
    #[serde(flatten)]
    pub baseline: Baseline,
}
