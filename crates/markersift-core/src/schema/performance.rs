//! Metrics, and their values with intervals.

use serde::{Deserialize, Serialize};

/// A measure of how good predictions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "`Performance` describes each")]
pub enum Metric {
    BalancedAccuracy,
    Accuracy,
    Mcc,
    AucMacro,
    AucWeighted,
}

impl Metric {
    /// Every metric, in the order of tables.
    pub const ALL: [Self; 5] =
        [Self::BalancedAccuracy, Self::Accuracy, Self::Mcc, Self::AucMacro, Self::AucWeighted];

    /// Which way is better.
    pub fn direction(self) -> Direction {
        match self {
            Self::BalancedAccuracy
            | Self::Accuracy
            | Self::Mcc
            | Self::AucMacro
            | Self::AucWeighted => Direction::Higher,
        }
    }
}

/// Which scores are the better ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Higher, up to 1.
    Higher,
    /// Lower, down to 0.
    Lower,
}

impl Direction {
    /// `score`, with the sign that makes more better.
    pub fn merit(self, score: f64) -> f64 {
        if self == Self::Higher { score } else { -score }
    }

    /// The score of flawless predictions.
    pub fn perfect(self) -> f64 {
        f64::from(self == Self::Higher)
    }

    /// The less favourable end of an interval.
    pub fn worse_end(self, score: Estimate) -> f64 {
        if self == Self::Higher { score.low } else { score.high }
    }
}

/// The metric that a run tuned by, and leads with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Headline {
    /// Which.
    pub metric: Metric,
    /// Its score without any signal.
    pub chance: f64,
}

/// A score with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The score.
    pub estimate: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Estimate {
    /// The same, through an increasing function.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self {
            estimate: function(self.estimate),
            low: function(self.low),
            high: function(self.high),
        }
    }
}

/// As a percentage: `84.2% (76.0 to 90.1)`.
impl std::fmt::Display for Estimate {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { estimate, low, high } = self.map(|share| 100.0 * share);
        write!(f, "{estimate:.1}% ({low:.1} to {high:.1})")
    }
}

/// How well a model classifies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Performance {
    /// The mean of the classes' sensitivities.
    pub balanced_accuracy: Estimate,
    /// The share of samples classified correctly.
    pub accuracy: Estimate,
    /// Matthews' correlation, in Gorodkin's form for many classes.
    pub mcc: Estimate,
    /// The mean of the classes' AUCs.
    pub auc_macro: Estimate,
    /// The same, weighted by class size.
    pub auc_weighted: Estimate,
    /// Each class against the rest. None for a class without samples.
    pub by_class: Vec<Option<ClassPerformance>>,
    /// Samples by true class (rows) and predicted class, averaged over repeats.
    pub confusion: Vec<Vec<f64>>,
}

/// One class against the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassPerformance {
    /// The share of the class that was recognised.
    pub sensitivity: Estimate,
    /// The share of the rest that was not taken for the class.
    pub specificity: Estimate,
    /// The chance that a member scores higher for the class than another sample. Ties count half.
    pub auc: Estimate,
}

impl Performance {
    /// The score by one metric.
    pub fn get(&self, metric: Metric) -> Estimate {
        match metric {
            Metric::BalancedAccuracy => self.balanced_accuracy,
            Metric::Accuracy => self.accuracy,
            Metric::Mcc => self.mcc,
            Metric::AucMacro => self.auc_macro,
            Metric::AucWeighted => self.auc_weighted,
        }
    }
}
