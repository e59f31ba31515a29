//! The outer folds of one shuffle, joined into predictions of every sample.

use super::Plan;
use super::job::TestedFold;
use crate::data::{Scores, mean};
use crate::metrics::{Evaluation, OutOfFold};
use crate::schema::{AtSpecificity, Metric};
use crate::target::Target;

/// The tested folds of every repeat, for one set of outcomes.
pub struct Pooled<'a> {
    pub plan: &'a Plan,
    pub y: Target,
    /// By repeat, and then by fold.
    folds: &'a [TestedFold],
}

impl<'a> Pooled<'a> {
    pub fn new(plan: &'a Plan, shuffle: usize, folds: &'a [TestedFold]) -> Self {
        Self { plan, y: plan.outer.pass(&plan.study, shuffle, 0).0.y, folds }
    }

    pub fn evaluation(&self) -> Evaluation<'_> {
        Evaluation {
            y: &self.y,
            groups: &self.plan.study.groups,
            n_folds: Some(self.plan.outer.count),
        }
    }

    pub fn metric(&self) -> Metric {
        Metric::headline(&self.y)
    }

    /// For each repeat, the scores that `of` takes from each fold. None if the folds have none.
    fn pool(&self, of: impl Fn(&'a TestedFold) -> Option<&'a Scores>) -> Option<Vec<OutOfFold>> {
        let repeat = |folds: &'a [TestedFold]| {
            let parts = folds.iter().map(|fold| Some((&fold.rows[..], of(fold)?)));
            Some(OutOfFold::pool(&parts.collect::<Option<Vec<_>>>()?))
        };
        self.folds.chunks(self.plan.outer.count).map(repeat).collect()
    }

    /// A pipeline's predictions, by repeat.
    pub fn predictions(&self, pipeline: usize) -> Vec<OutOfFold> {
        self.pool(|fold| Some(&fold.pipelines[pipeline].scores)).unwrap_or_default()
    }

    /// Those of its learner on all features.
    pub fn all_features(&self, pipeline: usize) -> Vec<OutOfFold> {
        let baseline = self.plan.baseline_of(pipeline);
        self.pool(|fold| fold.all_features.get(baseline)).unwrap_or_default()
    }

    /// Those of its learner on the covariates, if there are any.
    pub fn covariates_alone(&self, pipeline: usize) -> Option<Vec<OutOfFold>> {
        let baseline = self.plan.baseline_of(pipeline);
        self.pool(|fold| fold.covariates_alone.get(baseline))
    }

    /// Its panel in each fold of each repeat.
    pub fn panels(&self, pipeline: usize) -> Vec<&[usize]> {
        self.folds.iter().map(|fold| &fold.pipelines[pipeline].panel[..]).collect()
    }

    /// Its score by the headline metric, without an interval.
    pub fn score(&self, pipeline: usize) -> f64 {
        mean(self.predictions(pipeline).iter().map(|repeat| repeat.score(&self.y)))
    }

    /// What its thresholds for a specificity achieved.
    pub fn at_specificity(&self, pipeline: usize) -> Option<AtSpecificity> {
        let wanted = self.plan.settings.pipelines[pipeline].specificity?;
        let calls = self.pool(|fold| fold.pipelines[pipeline].at_specificity.as_ref())?;
        let class = self.evaluation().performance(&calls).by_class
            [usize::from(self.y.classes().positive?)]?;
        Some(AtSpecificity {
            wanted,
            specificity: class.specificity,
            sensitivity: class.sensitivity,
        })
    }
}
