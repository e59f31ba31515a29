//! One job: an outer fold, a half, or the final fit. Nothing that a fold learns sees its test rows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::final_fit::FinalFit;
use super::halves::TestedHalf;
use super::shared::{TestedPair, lent};
use super::{Job, Plan};
use crate::data::Scores;
use crate::learn::{Model, OnPanel, fit_predict};
use crate::resample::{Folds, Split, map_parts};
use crate::study::Prepared;
use crate::target::Training;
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
    Half(TestedHalf),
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
    /// Does one job, or some folds of one pass.
    pub(super) fn outputs(&self, jobs: Range<usize>, monitor: &Monitor) -> Result<Vec<JobOutput>> {
        let found = match self.job(jobs.start) {
            Job::Final => vec![Found::Final(Box::new(self.fit_final(0, monitor)?))],
            Job::Half(half) => vec![Found::Half(
                self.test_half(half, &self.context_of(0.5, monitor).named("half").child(half))?,
            )],
            Job::Fold { shuffle, repeat, fold } => {
                let context = self.context_of(jobs.len() as f64 * self.fold_rankings(), monitor);
                self.test_folds(
                    shuffle,
                    repeat,
                    fold..fold + jobs.len(),
                    &context.child(shuffle).child(repeat),
                )?
            }
        };
        Ok(jobs.zip(found).map(|(job, found)| JobOutput { job, found }).collect())
    }

    fn test_folds(
        &self,
        shuffle: usize,
        repeat: usize,
        wanted: Range<usize>,
        context: &Context,
    ) -> Result<Vec<Found>> {
        let ((data, folds), mut pairs) =
            (self.outer.pass(&self.study, shuffle, repeat), self.pairs());
        let of_pairs = pairs.len() as f64 / (pairs.len() + 2 * folds.count) as f64;
        pairs.retain(|pair| pair.iter().any(|fold| wanted.contains(fold)));
        let pairs = self.test_pairs(&data, &folds, &pairs, &context.part(of_pairs))?;
        let context = context.part(1.0 - of_pairs).one_of(wanted.len());
        map_parts(&data, wanted.len(), |place| {
            let fold = wanted.start + place;
            self.test_fold(&data, &folds, fold, &pairs, shuffle == 0, &context.child(fold))
                .map(Found::Fold)
        })
    }

    fn test_fold(
        &self,
        data: &Training,
        folds: &Folds,
        fold: usize,
        pairs: &[TestedPair],
        with_baselines: bool,
        context: &Context,
    ) -> Result<TestedFold> {
        let (train, test) = (folds.training(data, &[fold]), folds.inside(fold));
        let lent = lent(pairs, folds, fold, &train);
        let prepared = Prepared::new(&self.study, data.clone(), &train, &self.settings.pipelines)?;
        let split = Split::of_prepared(&prepared.data(), &train, &test);

        let score = |fit: Fit| Ok(TestedPanel::new(&fit, &split, &prepared));
        let pipelines =
            fit_all(&self.settings.pipelines, &split.train, &lent, Detail::Choice, context, score)?;
        let mut tested = TestedFold {
            rows: test,
            pipelines,
            all_features: Vec::new(),
            covariates_alone: Vec::new(),
        };
        if with_baselines {
            tested.all_features =
                self.test_baselines((0..split.train.n_candidates()).collect(), &split, context)?;
        }
        if with_baselines && split.train.n_covariates > 0 {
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
            fit_predict(
                &OnPanel { panel: panel.clone(), learner, on_ranks: false },
                &split,
                context,
            )
        };
        self.baselines.iter().cloned().map(test).collect()
    }

    pub(super) fn fit_final(&self, pipeline: usize, monitor: &Monitor) -> Result<FinalFit> {
        let (pipelines, context) = (
            &self.settings.pipelines[pipeline..=pipeline],
            &self.context_of(self.final_rankings(), monitor).named("final"),
        );
        let prepared = Prepared::whole(&self.study, pipelines)?;
        let describe = |fit: Fit| FinalFit::new(&prepared, fit, context);
        Ok(fit_all(pipelines, &prepared.data(), &[], Detail::Everything, context, describe)?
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
