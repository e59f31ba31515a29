//! The panel, and the tuning behind its size.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Metric;

/// A feature of the panel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PanelFeature {
    /// Its name, made unique.
    pub feature: String,
    /// Its second name, such as a gene symbol.
    pub description: Option<String>,
    /// Its table, if there were several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// The method's own score.
    pub score: f64,
    /// The share of the outer folds' panels that hold it.
    pub frequency: Option<f64>,
    /// The class that it sets apart. For another outcome, the highest stratum.
    pub marks: u8,
    /// Whether that class has the higher values, or they go with a higher number or risk.
    pub up: bool,
    /// What the method has to say of it.
    pub remark: Option<String>,
    /// Its place, from 1, in the list of each of [`Results::members`](super::Results::members) that has it.
    pub ranks: Vec<Option<usize>>,
    /// The features most like it.
    pub stand_ins: Vec<StandIn>,
    /// Its own effect, which its selection inflates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effect: Option<super::Effect>,
    /// Its value in each sample, on the model's scale.
    pub values: Vec<Option<f32>>,
}

/// A feature that could be measured in place of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandIn {
    /// Its name.
    pub feature: String,
    /// Spearman's correlation with the other.
    pub correlation: f64,
}

/// The scores that helped to choose the panel. They are optimistic, and never the headline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// The headline metric against size, averaged over the inner folds.
    pub curve: Vec<Point>,
    /// What each rule picks from that curve.
    pub rules: Vec<RuleChoice>,
    /// With a vote: what each inner fold chose.
    pub folds: Vec<FoldChoice>,
    /// With a vote: how many features got one vote, two votes, and so on.
    pub features_by_votes: Vec<usize>,
    /// With a vote and a rule: the panel at each threshold, strictest first, and then all features.
    pub thresholds: Vec<VoteRow>,
}

/// A rule, and the size that it picks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleChoice {
    /// The rule.
    pub rule: String,
    /// The size.
    pub size: usize,
}

/// One inner fold's subset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoldChoice {
    /// Its size.
    pub size: usize,
    /// Its headline metric on the fold's test rows, which had no part in choosing it.
    pub test_score: f64,
}

/// The features with more votes than a threshold, cross-validated on the rows that voted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VoteRow {
    /// The threshold. None stands for no selection.
    pub more_than: Option<usize>,
    /// The number of features.
    pub size: usize,
    /// Their score, under the name of the headline metric.
    #[serde(flatten)]
    pub scores: BTreeMap<Metric, f64>,
    /// For classes, the share of each that was recognised.
    pub sensitivities: Vec<Option<f64>>,
    /// Whether this is the panel.
    pub chosen: bool,
}

impl VoteRow {
    /// Their score by the headline metric.
    pub fn score(&self) -> f64 {
        self.scores.values().next().copied().unwrap_or(f64::NAN)
    }
}

/// One size's tuning score across the inner folds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The number of features.
    pub size: usize,
    /// The mean of the folds' scores.
    pub mean: f64,
    /// Its standard error.
    pub standard_error: f64,
}
