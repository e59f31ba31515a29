//! The outer folds of one shuffle, joined into predictions of every sample.

use super::Plan;
use super::halves::Halves;
use super::job::TestedFold;
use crate::data::{Scores, mean, median_of};
use crate::metrics::interval::widening;
use crate::metrics::{Evaluation, OutOfFold};
use crate::schema::{AtSpecificity, Estimate, Metric};
use crate::target::Target;

/// The tested folds of every repeat, for one set of outcomes.
pub struct Pooled<'a> {
    pub plan: &'a Plan,
    pub y: Target,
    pub halves: Halves<'a>,
    /// By repeat, and then by fold.
    folds: &'a [TestedFold],
}

impl<'a> Pooled<'a> {
    pub fn new(
        plan: &'a Plan,
        shuffle: usize,
        folds: &'a [TestedFold],
        halves: Halves<'a>,
    ) -> Self {
        Self { plan, halves, y: plan.outer.pass(&plan.study, shuffle, 0).0.y, folds }
    }

    /// What a pipeline's predictions are held against. Given folds may be cohorts, and its intervals allow for their spread.
    pub fn evaluation(&self, pipeline: usize) -> Evaluation<'_> {
        let within = self.within_cohorts(pipeline);
        self.plan
            .study
            .folds
            .as_ref()
            .map_or(within, |_| within.across_cohorts(&self.predictions(pipeline)))
    }

    /// The same without that allowance.
    pub fn within_cohorts(&self, pipeline: usize) -> Evaluation<'_> {
        let widening = widening(self.halves.instability(pipeline));
        Evaluation {
            y: &self.y,
            groups: &self.plan.study.groups,
            n_folds: Some(self.plan.outer.count),
            widening,
        }
    }

    /// The stability of a pipeline's panels, at the folds' median size.
    pub fn stability(&self, pipeline: usize) -> Option<Estimate> {
        self.halves.stability(
            pipeline,
            median_of(self.panels(pipeline).iter().map(|panel| panel.len() as f64)) as usize,
        )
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
        self.pool(|fold| fold.yardsticks.all_features.get(baseline)).unwrap_or_default()
    }

    /// Those of its learner on the covariates, if there are any.
    pub fn covariates_alone(&self, pipeline: usize) -> Option<Vec<OutOfFold>> {
        let baseline = self.plan.baseline_of(pipeline);
        self.pool(|fold| fold.yardsticks.covariates_alone.get(baseline))
    }

    /// Those of its learner on one signature.
    pub fn signature(&self, pipeline: usize, signature: usize) -> Vec<OutOfFold> {
        let baseline = self.plan.baseline_of(pipeline);
        self.pool(|fold| fold.yardsticks.signatures.get(signature)?.get(baseline))
            .unwrap_or_default()
    }

    /// Those of the procedure on one of several tables, if every fold has any.
    pub fn table_alone(&self, table: usize) -> Option<Vec<OutOfFold>> {
        self.pool(|fold| fold.yardsticks.tables.get(table)?.as_ref())
    }

    /// Those of the plain formula on its panels, if there are any.
    pub fn plain_formula(&self) -> Option<Vec<OutOfFold>> {
        self.pool(|fold| fold.yardsticks.plain_formula.as_ref())
    }

    /// The first repeat alone, which has the risks and the learning curve.
    pub fn first_repeat(&self) -> Self {
        Self { folds: &self.folds[..self.plan.outer.count], y: self.y.clone(), ..*self }
    }

    /// A pipeline's risks, if every fold has any.
    pub fn risks(&self, pipeline: usize) -> Option<Scores> {
        Some(
            self.first_repeat()
                .pool(|fold| fold.pipelines[pipeline].risks.as_ref())?
                .remove(0)
                .scores,
        )
    }

    /// For each part of the training rows: their mean number, and their predictions.
    pub fn with_fewer_rows(&self) -> Vec<(f64, Vec<OutOfFold>)> {
        let first = self.first_repeat();
        let part = |part: usize| {
            let predictions =
                first.pool(|fold| Some(&fold.yardsticks.with_fewer_rows.get(part)?.1))?;
            Some((
                mean(first.folds.iter().map(|fold| fold.yardsticks.with_fewer_rows[part].0 as f64)),
                predictions,
            ))
        };
        (0..).map_while(part).collect()
    }

    /// Its panel in each fold of each repeat.
    pub fn panels(&self, pipeline: usize) -> Vec<&[usize]> {
        self.folds.iter().map(|fold| &fold.pipelines[pipeline].panel[..]).collect()
    }

    /// Its score by the headline metric, without an interval.
    pub fn score(&self, pipeline: usize) -> f64 {
        mean(self.predictions(pipeline).iter().map(|repeat| repeat.score(&self.y)))
    }

    /// The classes that its thresholds for a specificity give, if it has any.
    pub fn calls(&self, pipeline: usize) -> Option<Vec<OutOfFold>> {
        self.pool(|fold| fold.pipelines[pipeline].at_specificity.as_ref())
    }

    /// What such `calls` achieved.
    pub fn at_specificity(
        &self,
        pipeline: usize,
        calls: Option<Vec<OutOfFold>>,
    ) -> Option<AtSpecificity> {
        let wanted = self.plan.settings.pipelines[pipeline].specificity?;
        let class = self.evaluation(pipeline).performance(&calls?).by_class
            [usize::from(self.y.classes().positive?)]?;
        Some(AtSpecificity {
            wanted,
            specificity: class.specificity,
            sensitivity: class.sensitivity,
        })
    }
}
