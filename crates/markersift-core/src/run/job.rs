//! One job: an outer fold, or the final fit. Nothing that a fold learns sees its held rows.

use serde::{Deserialize, Serialize};

use super::describe::Final;
use super::prepared::Prepared;
use super::{Job, Plan};
use crate::learn::Scores;
use crate::pipeline::{Fitted, Record, fit_all};
use crate::{Context, Monitor, Result};

/// What one job found. It can be sent between machines with serde.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub(super) job: usize,
    pub(super) found: Found,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Found {
    Final(Box<Final>),
    Fold(Fold),
}

/// The scores of one fold's held rows. A shuffle has no baselines.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Fold {
    pub pipelines: Vec<Tested>,
    /// For each of the plan's classifiers.
    pub all_features: Vec<Scores>,
    pub covariates_alone: Vec<Scores>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tested {
    pub panel: Vec<usize>,
    pub scores: Scores,
    pub threshold: Option<f64>,
}

impl Plan {
    pub(super) fn outcome(&self, job: usize, monitor: &Monitor) -> Result<Outcome> {
        let context = self.context(monitor);
        let found = match self.job(job) {
            Job::Final => Found::Final(Box::new(self.fit_final(&context.named("final"))?)),
            Job::Fold { shuffle, repeat, fold } => {
                let (data, folds) = self.pass(shuffle, repeat);
                let context = context.child(shuffle).child(repeat).child(fold);
                let prepared = Prepared::new(
                    &self.study,
                    &data,
                    &folds.outside(&[fold]),
                    &self.settings.pipelines,
                );
                Found::Fold(self.test_fold(
                    &prepared,
                    &folds.inside(fold),
                    shuffle == 0,
                    &context,
                )?)
            }
        };
        Ok(Outcome { job, found })
    }

    fn test_fold(
        &self,
        prepared: &Prepared,
        held: &[usize],
        with_baselines: bool,
        context: &Context,
    ) -> Result<Fold> {
        let (task, held) = (&prepared.task, prepared.x.with_rows(held));
        let pipelines =
            fit_all(&self.settings.pipelines, task, Record::Choice, context, |fitted| {
                let panel = fitted.panel.features().iter().map(|&j| prepared.source[j]).collect();
                Ok(Tested {
                    panel,
                    scores: fitted.model.scores(&held),
                    threshold: fitted.threshold,
                })
            })?;
        let baselines = |features: &[usize], wanted: bool| -> Result<Vec<Scores>> {
            let score = |classifier| {
                Ok(task.learn(classifier, features, &task.data, context)?.scores(&held))
            };
            self.classifiers.iter().filter(|_| wanted && with_baselines).map(score).collect()
        };
        let all_features = baselines(&(0..task.n_candidates).collect::<Vec<_>>(), true)?;
        let covariates_alone = baselines(&[], !self.study.covariates.is_empty())?;
        Ok(Fold { pipelines, all_features, covariates_alone })
    }

    fn fit_final(&self, context: &Context) -> Result<Final> {
        let prepared = Prepared::whole(&self.study, &self.settings.pipelines);
        let describe = |fitted: Fitted| Final::new(&prepared, fitted, context);
        Ok(fit_all(
            &self.settings.pipelines,
            &prepared.task,
            Record::Everything,
            context,
            describe,
        )?
        .remove(0))
    }
}
