//! What a clinical paper reports besides the score: risks, effects, a formula, and the worth of more samples.

use serde::{Deserialize, Serialize};

use super::{Baseline, Estimate};
use crate::data::Scores;

/// Calibrated risks of held-out samples, held against what came about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Risks {
    /// Each sample's risk of each class, or of the event by the horizon.
    pub values: Scores,
    /// The share of the positive class, or of events by the horizon, at which the rest holds. None with more classes.
    pub prevalence: Option<f64>,
    /// The mean squared error of the risks, summed over the classes if there are more than two.
    pub brier: Estimate,
    /// The same of giving every sample the prevalence.
    pub brier_of_prevalence: f64,
    /// The slope of the outcome on the risks' log odds: 1 is right, and less is overconfident.
    pub slope: Option<Estimate>,
    /// The samples in sets of about equal size by their risk: the mean risk, and the share that had the outcome.
    pub calibration: Vec<(f64, Estimate)>,
    /// The share of the positive calls that were right. For survival, the group of high risk is positive.
    pub positive_predictive_value: Option<Estimate>,
    /// The same of the negative calls.
    pub negative_predictive_value: Option<Estimate>,
    /// Thresholds on the risk, each with the net benefit of treating those above it, and of treating all.
    pub net_benefits: Vec<[f64; 3]>,
}

/// One feature's own effect on the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    /// For classes the difference in its mean, for a number the slope on it, and for survival its hazard ratio.
    pub effect: Estimate,
    /// The class that differs so from the rest.
    pub class: Option<u8>,
    /// With two classes, its AUC for the positive one, unadjusted.
    pub auc: Option<f64>,
    /// The chance of such an effect without any.
    pub p: f64,
    /// Benjamini and Hochberg's false discovery rate, over all features.
    pub q: f64,
}

/// A row of `markers.tsv`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureEffect {
    /// Its name.
    pub feature: String,
    /// Its second name.
    pub description: Option<String>,
    /// Its table, if there were several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// Its effect, unless the design leaves it none.
    pub effect: Option<Effect>,
}

/// A linear model in the user's units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formula {
    /// What the sum of the terms gives.
    pub link: String,
    /// With more than two classes, the class of each sum. Otherwise there is one sum.
    pub classes: Vec<String>,
    /// The intercept of each sum.
    pub intercepts: Vec<f64>,
    /// The panel, and then the covariates.
    pub terms: Vec<FormulaTerm>,
    /// The value of the link above which a sample is called positive, or of high risk.
    pub cut_off: Option<f64>,
    /// The same for the wanted specificity.
    pub cut_off_at_specificity: Option<f64>,
}

/// One feature or covariate of a [`Formula`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormulaTerm {
    /// Its name, or `NAME=LEVEL` for what is 1 at a level and otherwise 0.
    pub name: String,
    /// Its coefficient in each sum.
    pub coefficients: Vec<f64>,
    /// What its value x goes through first, if anything.
    pub transform: Option<String>,
    /// What stands in for a gap after that.
    pub if_missing: f64,
    /// What stands in for a cell such as `<LOD`, and for one such as `Undetermined`. Ranks put those lowest.
    pub if_undetected: Option<[f64; 2]>,
    /// The least and the greatest that count after that, if there are limits.
    pub limits: Option<[f64; 2]>,
}

/// A published list of features, scored on the run's folds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignatureScore {
    /// The name of its file.
    pub name: String,
    /// How many of the table's features it had.
    pub size: usize,
    /// Its names that the table lacks.
    pub absent: Vec<String>,
    /// Its scores, and what the panel gains on them.
    #[serde(flatten)]
    pub baseline: Baseline,
}

/// The score when each fold learns from fewer samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LearningPoint {
    /// The mean number of training samples.
    pub n_samples: f64,
    /// The headline metric.
    pub score: Estimate,
    /// What all training samples gain on that, paired by sample.
    pub gain: Estimate,
}

impl Risks {
    pub(super) fn is_sound(&self, input: &super::Input) -> bool {
        self.values.has_shape(input.samples.len(), input.n_scored_classes().max(1))
    }
}

impl Formula {
    pub(super) fn is_sound(&self) -> bool {
        let count = self.classes.len().max(1);
        self.intercepts.len() == count
            && self.terms.iter().all(|term| term.coefficients.len() == count)
    }
}
