//! The record of a locked model on an independent cohort, as `validate` writes it.

use serde::{Deserialize, Serialize};

use super::{
    ClassPerformance, Estimate, FileKind, Headline, Input, Performance, RiskGroups, Stored,
};
use crate::data::Scores;
use crate::message::Note;

crate::words! {
    /// What an independent cohort lets one say of a model.
    pub enum ExternalVerdict {
        /// It predicts better than chance.
        Signal,
        /// It does so only once the cohort is aligned.
        OnlyAligned,
        /// It puts the samples in order, though its calls or values do not beat chance.
        OnlyOrder,
        /// Chance is not ruled out.
        NoSignal,
        /// It puts them in the wrong order.
        Reversed,
        /// The outcomes do not differ enough for a score.
        Undefined,
        /// The samples were in the training set.
        NotIndependent,
    }
}

crate::words! {
    /// Whether a marker's effect recurred.
    pub enum Replication {
        /// Its interval lies on the side of the training effect.
        Yes,
        /// Its interval holds no effect.
        Unclear,
        /// Its interval lies on the other side.
        Reversed,
    }
}

/// What an independent cohort showed. It holds sample-level data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExternalValidation {
    /// The version of this layout.
    pub format_version: u32,
    /// The release that wrote it.
    pub version: String,
    /// The call, as the front end words it.
    pub command: String,
    /// The samples that were scored.
    pub input: Input,
    /// The metric that leads.
    pub headline: Headline,
    /// The scores of [`Self::lead`].
    pub performance: Performance,
    /// What the scores show.
    pub verdict: ExternalVerdict,
    /// The cross-validated scores in the training table, if the model has them.
    pub discovery: Option<Performance>,
    /// Whether the aligned scores lead, since the user asked or there are no others.
    pub is_aligned: bool,
    /// With the values as they were given, unless the model cannot take those.
    pub as_given: Option<CohortScores>,
    /// With the values mapped onto those of training, if the cohort allows that.
    pub aligned: Option<CohortScores>,
    /// Whether `predict` would stop at the values as they were given.
    pub is_shifted: bool,
    /// The panel.
    pub markers: Vec<Marker>,
    /// The samples that were in the training set.
    pub in_training: Vec<String>,
    /// The notes and warnings, for any front end to spell.
    pub findings: Vec<Note>,
    /// The warnings among those, as the command line spells them.
    pub warnings: Vec<String>,
}

/// One set of predictions, held against the outcomes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CohortScores {
    /// Every metric.
    pub performance: Performance,
    /// The share of the pairs of samples that are in order.
    pub concordance: Option<Estimate>,
    /// The scores of the subjects' mean predictions, if each has one outcome.
    pub by_subject: Option<Performance>,
    /// The positive class at the model's threshold for a specificity.
    pub at_specificity: Option<ClassPerformance>,
    /// For survival, the samples on either side of the model's cut.
    pub risk_groups: Option<RiskGroups>,
    /// The risks, if the model gives any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub risks: Option<super::Risks>,
    /// Each sample's scores.
    pub scores: Scores,
}

/// A feature of the panel in the cohort. An effect is its AUC for a class, or its concordance with the outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    /// Its name.
    pub feature: String,
    /// The class that its effects are for.
    pub marks: Option<String>,
    /// How far it lies above its training values, in their standard deviations.
    pub shift: Option<f64>,
    /// Its effect in training, which selection inflates.
    pub training_effect: Option<f64>,
    /// Its effect here.
    pub effect: Option<Estimate>,
    /// Whether those agree.
    pub replicated: Option<Replication>,
}

impl ExternalValidation {
    /// The predictions that lead.
    pub fn lead(&self) -> &CohortScores {
        if self.is_aligned { &self.aligned } else { &self.as_given }
            .as_ref()
            .expect("a sound record has them")
    }

    /// Whether `text` is such a record, and not that of a run.
    pub fn is_in(text: &[u8]) -> bool {
        #[derive(Deserialize)]
        struct Head {
            is_aligned: Option<bool>,
        }
        serde_json::from_slice(text).is_ok_and(|head: Head| head.is_aligned.is_some())
    }
}

impl Stored for ExternalValidation {
    const KIND: FileKind = FileKind::Result;

    fn is_sound(&self) -> bool {
        let input = &self.input;
        let fits = |own: &CohortScores| {
            input.fits(&own.performance)
                && own.risks.iter().all(|risks| risks.is_sound(input))
                && own
                    .scores
                    .has_shape(input.samples.len(), input.outcome.n_scores(input.classes.len()))
        };
        input.is_sound()
            && self.headline.metric == input.outcome.metrics()[0]
            && input.fits(&self.performance)
            && if self.is_aligned { &self.aligned } else { &self.as_given }.is_some()
            && self.as_given.iter().chain(&self.aligned).all(fits)
    }
}
