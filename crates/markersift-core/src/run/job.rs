//! One job: an outer fold, or the final fit. Nothing that a fold learns sees its test rows.

use serde::{Deserialize, Serialize};

use super::final_fit::FinalFit;
use super::{Job, Plan};
use crate::data::Scores;
use crate::learn::{Model, OnPanel, fit_predict};
use crate::resample::Split;
use crate::study::Prepared;
use crate::tune::{Detail, Fit, fit_all};
use crate::{Context, Monitor, Result};

/// What one job found. It can be sent between machines with serde.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobOutput {
    pub(super) job: usize,
    pub(super) found: Found,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Found {
    Final(Box<FinalFit>),
    Fold(TestedFold),
}

/// The scores of one outer fold's test rows. A shuffle has no baselines.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TestedFold {
    pub rows: Vec<usize>,
    pub pipelines: Vec<TestedPanel>,
    /// For each of the plan's baselines.
    pub all_features: Vec<Scores>,
    pub covariates_alone: Vec<Scores>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TestedPanel {
    /// As the study's candidates.
    pub panel: Vec<usize>,
    pub scores: Scores,
    /// The classes that the threshold for a specificity gives.
    pub at_specificity: Option<Scores>,
}

impl Plan {
    pub(super) fn output(&self, job: usize, monitor: &Monitor) -> Result<JobOutput> {
        let context = self.context(monitor).one_of(self.n_jobs());
        let found = match self.job(job) {
            Job::Final => Found::Final(Box::new(self.fit_final(&context.named("final"))?)),
            Job::Fold { shuffle, repeat, fold } => {
                let context = context.child(shuffle).child(repeat).child(fold);
                Found::Fold(self.test_fold(shuffle, repeat, fold, &context)?)
            }
        };
        Ok(JobOutput { job, found })
    }

    fn test_fold(
        &self,
        shuffle: usize,
        repeat: usize,
        fold: usize,
        context: &Context,
    ) -> Result<TestedFold> {
        let (data, folds) = self.outer.pass(&self.study, shuffle, repeat);
        let (train, test) = (folds.training(&data, fold), folds.inside(fold));
        let prepared = Prepared::new(&self.study, data, &train, &self.settings.pipelines)?;
        let split = Split::of_prepared(&prepared.data(), &train, &test);

        let score = |fit: Fit| Ok(TestedPanel::new(&fit, &split, &prepared));
        let pipelines =
            fit_all(&self.settings.pipelines, &split.train, Detail::Choice, context, score)?;
        let mut tested = TestedFold {
            rows: test,
            pipelines,
            all_features: Vec::new(),
            covariates_alone: Vec::new(),
        };
        if shuffle == 0 {
            tested.all_features =
                self.test_baselines((0..split.train.n_candidates()).collect(), &split, context)?;
        }
        if shuffle == 0 && split.train.n_covariates > 0 {
            tested.covariates_alone = self.test_baselines(Vec::new(), &split, context)?;
        }
        Ok(tested)
    }

    /// Each of the plan's learners on `panel`.
    fn test_baselines(
        &self,
        panel: Vec<usize>,
        split: &Split,
        context: &Context,
    ) -> Result<Vec<Scores>> {
        let test = |(learner, balance)| {
            let split = Split { train: split.train.weighted(balance), ..split.clone() };
            fit_predict(&OnPanel { panel: panel.clone(), learner }, &split, context)
        };
        self.baselines.iter().cloned().map(test).collect()
    }

    fn fit_final(&self, context: &Context) -> Result<FinalFit> {
        let prepared = Prepared::whole(&self.study, &self.settings.pipelines)?;
        let describe = |fit: Fit| FinalFit::new(&prepared, fit, context);
        Ok(fit_all(
            &self.settings.pipelines,
            &prepared.data(),
            Detail::Everything,
            context,
            describe,
        )?
        .remove(0))
    }
}

impl TestedPanel {
    fn new(fit: &Fit, split: &Split, prepared: &Prepared) -> Self {
        let scores = fit.model.scores(&split.test.x);
        let threshold = split.train.y.strata().positive.zip(fit.threshold);
        Self {
            panel: fit.choice.panel().into_iter().map(|feature| prepared.usable[feature]).collect(),
            at_specificity: threshold.map(|(positive, threshold)| {
                Scores::certain(2, &scores.predicted_at(positive, threshold))
            }),
            scores,
        }
    }
}
