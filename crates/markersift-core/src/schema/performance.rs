//! Metrics, and their values with intervals.

use serde::{Deserialize, Serialize};

use super::OutcomeKind;

/// Declares each metric as `Variant field "title" Direction;` under its description.
macro_rules! metrics {
    ($($(#[$about:meta])+ $variant:ident $field:ident $title:literal $direction:ident;)*) => {
        /// A measure of how good predictions are.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum Metric {
            $($(#[$about])+ $variant),*
        }

        impl Metric {
            /// Its name within a sentence.
            pub fn title(self) -> &'static str {
                match self { $(Self::$variant => $title),* }
            }

            /// Which way is better.
            pub fn direction(self) -> Direction {
                match self { $(Self::$variant => Direction::$direction),* }
            }
        }

        /// How well a model predicts. A metric of another outcome, or one that the samples leave undefined, is NaN
        /// here and absent from a file.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Performance {
            $($(#[$about])+ #[serde(skip_serializing_if = "Estimate::is_undefined")] pub $field: Estimate,)*
            /// Each class against the rest. None for a class without samples.
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub by_class: Vec<Option<ClassPerformance>>,
            /// Samples by true class (rows) and predicted class, averaged over repeats.
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub confusion: Vec<Vec<f64>>,
        }

        impl Performance {
            /// The score by one metric, if it is defined.
            pub fn get(&self, metric: Metric) -> Option<Estimate> {
                Some(match metric { $(Metric::$variant => self.$field),* }).filter(|score| !score.is_undefined())
            }
        }

        impl FromIterator<(Metric, Estimate)> for Performance {
            fn from_iter<I: IntoIterator<Item = (Metric, Estimate)>>(scores: I) -> Self {
                let mut performance = Self::default();
                for (metric, score) in scores {
                    match metric { $(Metric::$variant => performance.$field = score),* }
                }
                performance
            }
        }
    };
}

metrics! {
    /// The mean of the classes' sensitivities.
    BalancedAccuracy balanced_accuracy "balanced accuracy" Higher;
    /// The share of samples classified correctly.
    Accuracy accuracy "accuracy" Higher;
    /// Matthews' correlation, in Gorodkin's form for many classes.
    Mcc mcc "MCC" Higher;
    /// The mean of the classes' AUCs.
    AucMacro auc_macro "AUC" Higher;
    /// The same, weighted by class size.
    AucWeighted auc_weighted "weighted AUC" Higher;
    /// 1 less the mean squared error over the outcome's variance. It is negative if the mean predicts better.
    R2 r2 "R²" Higher;
    /// The root of the mean squared error.
    Rmse rmse "RMSE" Lower;
    /// The mean absolute error.
    Mae mae "MAE" Lower;
    /// Harrell's C: how often the earlier event of two samples has the higher risk score.
    Concordance concordance "concordance" Higher;
    /// Uno's C: the same, weighted for censoring.
    ConcordanceUno concordance_uno "Uno's concordance" Higher;
    /// How often an event by the horizon has a higher risk score than a sample that outlasts it.
    Auc auc "AUC" Higher;
    /// The mean squared error of the risk by the horizon.
    Brier brier "Brier score" Lower;
}

impl OutcomeKind {
    /// Its metrics, the headline first.
    pub fn metrics(self) -> &'static [Metric] {
        use Metric::*;
        match self {
            Self::Classes => &[BalancedAccuracy, Accuracy, Mcc, AucMacro, AucWeighted],
            Self::Numeric => &[R2, Rmse, Mae],
            Self::Survival => &[Concordance, ConcordanceUno, Auc, Brier],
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
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Estimate {
    /// The score.
    pub estimate: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// An undefined score.
impl Default for Estimate {
    fn default() -> Self {
        Self { estimate: f64::NAN, low: f64::NAN, high: f64::NAN }
    }
}

impl PartialEq for Estimate {
    fn eq(&self, other: &Self) -> bool {
        let parts = |own: &Self| (!own.is_undefined()).then_some([own.estimate, own.low, own.high]);
        parts(self) == parts(other)
    }
}

impl Estimate {
    fn is_undefined(&self) -> bool {
        self.estimate.is_nan()
    }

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
        if self.is_undefined() {
            return write!(f, "undefined");
        }
        let Self { estimate, low, high } = self.map(|share| 100.0 * share);
        write!(f, "{estimate:.1}% ({low:.1} to {high:.1})")
    }
}

/// One class against the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassPerformance {
    /// The share of the class that was recognised.
    pub sensitivity: Estimate,
    /// The share of the rest that was not taken for the class.
    #[serde(default, skip_serializing_if = "Estimate::is_undefined")]
    pub specificity: Estimate,
    /// The chance that a member scores higher for the class than another sample. Ties count half.
    #[serde(default, skip_serializing_if = "Estimate::is_undefined")]
    pub auc: Estimate,
}
