//! The one record of a run, as `results.json` holds it. Classes are numbered in the order of [`Input::classes`], and
//! lists over samples follow [`Input::samples`].

use serde::{Deserialize, Serialize};

use crate::learn::Scores;
pub use crate::pipeline::{FoldChoice, Point, RuleChoice, Tuning, VoteRow};
use crate::settings::Settings;
pub use crate::validate::batch::Confounding;
pub use crate::validate::interval::Estimate;
pub use crate::validate::metrics::{ClassPerformance, Performance};

/// What a run found. It holds sample-level data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The version of this layout.
    pub format_version: u32,
    /// The release that wrote it.
    pub version: String,
    /// The call that started the run, as the front end words it.
    pub command: String,
    /// The settings, with the seed.
    pub settings: Settings,
    /// The data.
    pub input: Input,
    /// Choices that were made for the user.
    pub notes: Vec<String>,
    /// Reasons for doubt.
    pub warnings: Vec<String>,
    /// The headline: the score of the whole procedure on samples that it never saw. For `compare`, that of choosing
    /// the best setting, corrected for its luck. None without validation.
    pub performance: Option<Performance>,
    /// The rest of the outer cross-validation. For `compare`, that of the best setting.
    pub validation: Option<Validation>,
    /// The panel from all samples, best first. Empty for `compare`.
    pub panel: Vec<PanelFeature>,
    /// The methods within a consensus, in the order of [`PanelFeature::ranks`].
    pub members: Vec<String>,
    /// The tuning scores behind the panel's size.
    pub tuning: Option<Tuning>,
    /// The link between batch and class.
    pub confounding: Option<Confounding>,
    /// For `compare`: every setting and baseline, best first.
    pub comparison: Vec<Entrant>,
}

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
    /// How many more the final fit set aside for so few reads that they would mark a depth that differs by class.
    pub n_faint: usize,
    /// Whether the values were put on the scale log2(1 + counts per million).
    pub counts: bool,
    /// The number of groups that were never split, if a column gave them.
    pub n_groups: Option<usize>,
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

/// What the outer cross-validation shows besides the headline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    /// The name of each fold: its number from 1, or its value in the given column.
    pub folds: Vec<String>,
    /// The out-of-fold predictions of each repeat.
    pub repeats: Vec<Repeat>,
    /// The size of the panel in each fold of each repeat.
    pub panel_sizes: Vec<usize>,
    /// Nogueira's stability of those panels.
    pub stability: Option<Estimate>,
    /// The same classifier on all features.
    pub all_features: Baseline,
    /// The same classifier on the covariates alone.
    pub covariates_alone: Option<Baseline>,
    /// What thresholds for the wanted specificity achieved.
    pub at_specificity: Option<AtSpecificity>,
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
    /// The headline's balanced accuracy less the baseline's, paired by sample.
    pub gain: Estimate,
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

/// The samples of one batch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// The batch's name.
    pub name: String,
    /// The number of its samples in each class.
    pub class_sizes: Vec<usize>,
    /// The mean sensitivity of the classes that it has.
    pub balanced_accuracy: Estimate,
}

/// A permutation test of the headline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Permutation {
    /// The balanced accuracy of each shuffle.
    pub null: Vec<f64>,
    /// The chance of a score as high as the headline if features and labels were unrelated.
    pub p_value: f64,
}

/// A feature of the panel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PanelFeature {
    /// Its name, made unique.
    pub feature: String,
    /// Its second name, such as a gene symbol.
    pub description: Option<String>,
    /// The method's own score.
    pub score: f64,
    /// The share of the outer folds' panels that hold it.
    pub frequency: Option<f64>,
    /// The class that it sets apart.
    pub marks: u8,
    /// Whether that class has the higher values.
    pub up: bool,
    /// What the method has to say of it.
    pub remark: Option<String>,
    /// Its place, from 1, in the list of each of [`Results::members`] that has it.
    pub ranks: Vec<Option<usize>>,
    /// The features most like it.
    pub stand_ins: Vec<StandIn>,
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

/// One row of a comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    /// Its index in [`Settings::pipelines`]. A baseline has that of a pipeline with its classifier.
    pub pipeline: usize,
    /// Whether it is the classifier on all features. A baseline cannot win.
    pub is_baseline: bool,
    /// Its scores. The best setting's are optimistic for having won.
    pub performance: Performance,
    /// Its mean number of features over the folds.
    pub panel_size: f64,
    /// Nogueira's stability of its panels.
    pub stability: Option<Estimate>,
    /// Its balanced accuracy less the best setting's, paired by sample. None for the best itself.
    pub difference: Option<Estimate>,
    /// What thresholds for the wanted specificity achieved.
    pub at_specificity: Option<AtSpecificity>,
}

impl Results {
    /// The balanced accuracy of guessing.
    pub fn chance(&self) -> f64 {
        1.0 / self.input.classes.len() as f64
    }

    /// Whether the headline's interval lies above chance. None without validation.
    pub fn has_signal(&self) -> Option<bool> {
        self.performance
            .as_ref()
            .map(|performance| performance.balanced_accuracy.low > self.chance())
    }

    /// For `compare`, the best setting.
    pub fn winner(&self) -> Option<&Entrant> {
        self.comparison.iter().find(|entrant| !entrant.is_baseline)
    }
}
