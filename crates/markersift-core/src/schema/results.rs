//! The whole record of a run.

use serde::{Deserialize, Serialize};

use super::{
    ComparisonRow, Confounding, Estimate, FileKind, Formula, Glossary, Goal, Headline, Input,
    PanelFeature, Performance, PipelineRecord, SettingsRecord, Stored, Tuning, Validation,
};
use crate::message::Note;

crate::words! {
    /// What the scores let one say of the panel.
    pub enum Verdict {
        /// It predicts better than chance, and than any covariates alone.
        Signal,
        /// The model beats chance, but not the covariates alone.
        CovariatesOnly,
        /// Chance is not ruled out.
        NoSignal,
        /// Chance could not be ruled out even by a perfect score.
        TooFew,
    }
}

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
    pub settings: SettingsRecord,
    /// What the words in the settings meant.
    pub glossary: Glossary,
    /// The data.
    pub input: Input,
    /// What was done to the values, a sentence a step.
    pub preparation: Vec<String>,
    /// The notes and warnings, for any front end to spell.
    pub findings: Vec<Note>,
    /// Choices that were made for the user, as the command line spells them.
    pub notes: Vec<String>,
    /// Reasons for doubt, likewise.
    pub warnings: Vec<String>,
    /// The metric that leads.
    pub headline: Headline,
    /// The scores of the whole procedure on samples that it never saw. For `compare`, that of choosing
    /// the best setting, corrected for its luck. None without validation.
    pub performance: Option<Performance>,
    /// What those scores show. None without validation.
    pub verdict: Option<Verdict>,
    /// The rest of the outer cross-validation. For `compare`, that of the best setting.
    pub validation: Option<Validation>,
    /// The panel from all samples, best first. For `compare`, that of the best setting, which version 1 lacks.
    pub panel: Vec<PanelFeature>,
    /// The methods within a consensus, in the order of [`PanelFeature::ranks`].
    pub members: Vec<String>,
    /// The model, if it is linear.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub formula: Option<Formula>,
    /// The tuning scores behind the panel's size.
    pub tuning: Option<Tuning>,
    /// The link between batch and class.
    pub confounding: Option<Confounding>,
    /// For `compare`: every setting and baseline, best first.
    pub comparison: Vec<ComparisonRow>,
}

impl Results {
    /// The headline metric's score without any signal.
    pub fn chance(&self) -> f64 {
        self.headline.chance
    }

    /// The headline metric's score. None without validation.
    pub fn score(&self) -> Option<Estimate> {
        self.performance.as_ref()?.get(self.headline.metric)
    }

    /// Whether the panel was shown to predict. None without validation.
    pub fn has_signal(&self) -> Option<bool> {
        Some(self.verdict? == Verdict::Signal)
    }

    /// For `compare`, the best setting.
    pub fn winner(&self) -> Option<&ComparisonRow> {
        self.comparison.iter().find(|row| !row.is_baseline)
    }

    /// The pipeline of `select`, or the best one of `compare`.
    pub fn pipeline(&self) -> &PipelineRecord {
        &self.settings.pipelines[self.winner().map_or(0, |winner| winner.pipeline)]
    }

    /// Records a note or a warning.
    pub(crate) fn note(&mut self, note: Note) {
        let plain = if note.is_warning() { &mut self.warnings } else { &mut self.notes };
        plain.push(note.message().to_string());
        self.findings.push(note);
    }

    fn fits_outcome(&self, scores: &Performance) -> bool {
        scores.get(self.headline.metric).is_some() && self.input.fits(scores)
    }

    fn fits_validation(&self, validation: &Validation) -> bool {
        let (n, k) = (self.input.samples.len(), self.input.classes.len());
        let baselines = [Some(&validation.all_features), validation.covariates_alone.as_ref()];
        !validation.repeats.is_empty()
            && !validation.panel_sizes.is_empty()
            && validation.risks.iter().all(|risks| risks.is_sound(&self.input))
            && baselines
                .into_iter()
                .flatten()
                .all(|baseline| self.fits_outcome(&baseline.performance))
            && validation.batches.iter().all(|batch| batch.class_sizes.len() == k)
            && validation.repeats.iter().all(|repeat| {
                repeat.scores.has_shape(n, self.input.outcome.n_scores(k))
                    && repeat.folds.len() == n
                    && repeat.folds.iter().all(|&fold| fold < validation.folds.len())
            })
    }
}

impl Stored for Results {
    const KIND: FileKind = FileKind::Result;

    fn is_sound(&self) -> bool {
        let (n, k) = (self.input.samples.len(), self.input.classes.len());
        let is_class = |class: u8| usize::from(class) < k;
        let input =
            self.input.is_sound() && self.headline.metric == self.input.outcome.metrics()[0];
        let validation = self.performance.is_some() == self.validation.is_some()
            && self.performance.is_some() == self.verdict.is_some()
            && self.performance.iter().all(|scores| self.fits_outcome(scores))
            && self.validation.iter().all(|validation| self.fits_validation(validation));
        let panel = self.panel.iter().all(|f| {
            is_class(f.marks)
                && f.effect.and_then(|own| own.class).is_none_or(is_class)
                && f.values.len() == n
                && f.ranks.len() == self.members.len()
        });
        let tuning = self.tuning.iter().flat_map(|tuning| &tuning.thresholds).all(|row| {
            row.sensitivities.len() == self.input.n_scored_classes() && row.scores.len() == 1
        });
        let n_pipelines = self.settings.pipelines.len();
        let comparison = self
            .comparison
            .iter()
            .all(|row| row.pipeline < n_pipelines && self.fits_outcome(&row.performance));
        let goal = match self.settings.goal {
            Goal::Select => n_pipelines == 1,
            Goal::Compare => self.winner().is_some() && self.performance.is_some(),
        };
        self.formula.iter().all(Formula::is_sound)
            && input
            && validation
            && panel
            && tuning
            && comparison
            && goal
    }
}
