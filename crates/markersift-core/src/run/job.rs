//! One job: an outer fold, a half, or the final fit. Nothing that a fold learns sees its test rows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::final_fit::FinalFit;
use super::halves::TestedHalf;
use super::shared::{TestedPair, lent};
use super::yardsticks::Yardsticks;
use super::{Job, Plan};
use crate::data::Scores;
use crate::learn::Model;
use crate::resample::{Folds, Split, map_parts};
use crate::study::Prepared;
use crate::target::Training;
use crate::tune::{Detail, Fit, Pipeline, fit_all};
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

/// The scores of one outer fold's test rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TestedFold {
    pub rows: Vec<usize>,
    pub pipelines: Vec<TestedPanel>,
    pub yardsticks: Yardsticks,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TestedPanel {
    /// As the study's candidates.
    pub panel: Vec<usize>,
    pub scores: Scores,
    /// The classes that the threshold for a specificity gives.
    pub at_specificity: Option<Scores>,
    pub risks: Option<Scores>,
}

/// What the folds of one pass share.
#[derive(Clone, Copy)]
struct SharedByFolds<'a> {
    data: &'a Training<'a>,
    folds: &'a Folds,
    pairs: &'a [TestedPair],
    pipelines: &'a [Pipeline],
    shuffle: usize,
    repeat: usize,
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
        // Risks take inner folds, so only the first pass has them.
        let pipelines = match (shuffle, repeat) {
            (0, 0) if self.is_for_a_paper() => {
                vec![self.calibrating(&self.settings.pipelines[0], Some(self.outer.count))]
            }
            _ => self.settings.pipelines.clone(),
        };
        let ((data, folds), mut pairs) =
            (self.outer.pass(&self.study, shuffle, repeat), self.pairs(&pipelines));
        let of_pairs = pairs.len() as f64 / (pairs.len() + 2 * folds.count) as f64;
        pairs.retain(|pair| pair.iter().any(|fold| wanted.contains(fold)));
        let pairs = self.test_pairs(&pipelines, &data, &folds, &pairs, &context.part(of_pairs))?;
        let context = context.part(1.0 - of_pairs).one_of(wanted.len());
        let pass = SharedByFolds {
            data: &data,
            folds: &folds,
            pairs: &pairs,
            pipelines: &pipelines,
            shuffle,
            repeat,
        };
        map_parts(&data, wanted.len(), |place| {
            let fold = wanted.start + place;
            self.test_fold(pass, fold, &context.child(fold)).map(Found::Fold)
        })
    }

    fn test_fold(
        &self,
        SharedByFolds { data, folds, pairs, pipelines, shuffle, repeat }: SharedByFolds,
        fold: usize,
        context: &Context,
    ) -> Result<TestedFold> {
        let (train, test) = (folds.training(data, &[fold]), folds.inside(fold));
        let lent = lent(pairs, folds, fold, &train);
        let prepared = Prepared::new(&self.study, data.clone(), &train, pipelines)?;
        let split = Split::of_prepared(&prepared.data(), &train, &test);

        let score = |fit: Fit| {
            Ok((
                fit.choice.panel(),
                TestedPanel::new(fit, &split, &prepared, self.settings.protocol.prevalence),
            ))
        };
        let (panels, pipelines): (Vec<_>, _) =
            fit_all(pipelines, &split.train, &lent, Detail::Choice, context, score)?
                .into_iter()
                .unzip();
        let mut yardsticks = Yardsticks::default();
        if shuffle == 0 {
            yardsticks = self.test_yardsticks(&prepared, &split, &panels[0], context)?;
        }
        if (shuffle, repeat) == (0, 0) && self.settings.protocol.learning_curve {
            yardsticks.with_fewer_rows =
                self.test_fewer_rows(data, [&train, &test], panels[0].len(), context)?;
        }
        Ok(TestedFold { rows: test, pipelines, yardsticks })
    }

    pub(super) fn fit_final(&self, pipeline: usize, monitor: &Monitor) -> Result<FinalFit> {
        let (pipelines, context) = (
            &[self.calibrating(&self.settings.pipelines[pipeline], None)],
            &self.context_of(self.final_rankings(), monitor).named("final"),
        );
        let prepared = Prepared::whole(&self.study, pipelines)?;
        let describe = |fit: Fit| FinalFit::new(&prepared, fit, &self.settings.protocol, context);
        Ok(fit_all(pipelines, &prepared.data(), &[], Detail::Everything, context, describe)?
            .remove(0))
    }
}

impl TestedPanel {
    fn new(fit: Fit, split: &Split, prepared: &Prepared, prevalence: Option<f64>) -> Self {
        let scores = fit.model.scores(&split.test.x);
        let positive = split.train.y.strata().positive;
        let threshold = positive.zip(fit.threshold);
        let risks =
            fit.calibration.map(|own| own.at_prevalence(positive, prevalence).risks(&scores));
        Self {
            panel: fit.choice.panel().into_iter().map(|feature| prepared.usable[feature]).collect(),
            at_specificity: threshold.map(|(positive, threshold)| {
                Scores::certain(2, &scores.predicted_at(positive, threshold))
            }),
            scores: scores.with_risks(risks.as_ref()),
            risks,
        }
    }
}
