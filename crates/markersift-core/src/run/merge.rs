//! Pools the jobs' outcomes into the results.

use rayon::prelude::*;

use super::job::{Fold, Found, Outcome};
use super::{Plan, Run};
use crate::data::Note;
use crate::learn::Scores;
use crate::results::{
    AtSpecificity, Baseline, Batch, Entrant, Permutation, Repeat, Results, Validation,
};
use crate::settings::{Goal, Size};
use crate::stored::FORMAT_VERSION;
use crate::validate::folds::Folds;
use crate::validate::metrics::{Truth, balanced_accuracy, mean};
use crate::validate::stability::{frequencies, stability};
use crate::validate::{permute, winner};
use crate::{Error, Result};

/// The outer folds of one labelling.
struct Pooled<'a> {
    plan: &'a Plan,
    y: Vec<u8>,
    /// For each repeat.
    folds: Vec<Folds>,
    /// For each repeat and fold.
    outcomes: &'a [Fold],
}

impl Plan {
    /// Makes the results from the outcome of every job, in any order.
    pub fn merge(&self, mut outcomes: Vec<Outcome>) -> Result<Run> {
        outcomes.sort_by_key(|outcome| outcome.job);
        if !outcomes.iter().map(|outcome| outcome.job).eq(0..self.n_jobs()) {
            return Err(Error::Data(
                "the outcomes are not those of the plan's jobs, each once".into(),
            ));
        }
        let (mut whole, mut folds) = (None, Vec::new());
        for outcome in outcomes {
            match outcome.found {
                Found::Final(found) => whole = Some(*found),
                Found::Fold(found) => folds.push(found),
            }
        }
        let mut results = self.empty_results();
        let mut shuffles =
            folds.chunks((self.settings.protocol.repeats * self.n_folds).max(1)).zip(0..);
        let pooled =
            shuffles.next().map(|(outcomes, shuffle)| Pooled::new(self, shuffle, outcomes));
        if let Some(pooled) = &pooled {
            pooled.record(
                &mut results,
                shuffles
                    .map(|(outcomes, shuffle)| Pooled::new(self, shuffle, outcomes).score())
                    .collect(),
            );
        }
        let Some(mut whole) = whole else {
            return Ok(Run { results, predictor: None, ranking: Vec::new() });
        };
        if let Some(shares) = pooled.map(|pooled| frequencies(&pooled.panels(0))) {
            for (row, feature) in whole.panel.iter_mut().zip(&whole.features) {
                row.frequency = Some(shares.get(feature).copied().unwrap_or(0.0));
            }
        }
        results.input.n_faint = whole.n_faint;
        if whole.chose_nothing && self.settings.pipelines[0].sizing() == Size::Own {
            results.warnings.push("The method chose no feature. The panel holds its best one, so that there is a model.".into());
        }
        let results =
            Results { panel: whole.panel, members: whole.members, tuning: whole.tuning, ..results };
        Ok(Run { results, predictor: Some(whole.predictor), ranking: whole.ranking })
    }

    fn empty_results(&self) -> Results {
        let (mut notes, mut warnings) = (Vec::new(), Vec::new());
        for note in self.notes.iter().cloned() {
            match note {
                Note::Info(text) => notes.push(text),
                Note::Warning(text) => warnings.push(text),
            }
        }
        Results {
            format_version: FORMAT_VERSION,
            version: crate::VERSION.into(),
            command: String::new(),
            settings: self.settings.clone(),
            input: self.study.input.clone(),
            notes,
            warnings,
            performance: None,
            validation: None,
            panel: Vec::new(),
            members: Vec::new(),
            tuning: None,
            confounding: self.confounding,
            comparison: Vec::new(),
        }
    }
}

impl<'a> Pooled<'a> {
    fn new(plan: &'a Plan, shuffle: usize, outcomes: &'a [Fold]) -> Self {
        let passes = (0..plan.settings.protocol.repeats).map(|repeat| plan.pass(shuffle, repeat));
        let (mut rows, folds): (Vec<_>, Vec<_>) = passes.unzip();
        Self { plan, y: rows.remove(0).y.to_vec(), folds, outcomes }
    }

    fn truth(&self) -> Truth<'_> {
        let (groups, n_classes) = (&self.plan.study.groups, self.plan.study.input.classes.len());
        Truth { y: &self.y, groups, n_classes, n_folds: Some(self.plan.n_folds) }
    }

    /// For each repeat, what `row` gives for each sample from its fold's outcome and its place among the held rows.
    fn gather<T: IntoIterator<Item = f64>>(
        &self,
        row: impl Fn(&'a Fold, usize) -> T,
    ) -> Vec<Scores> {
        let repeat = |(folds, outcomes): (&Folds, &'a [Fold])| {
            let mut places = vec![0..; folds.count];
            let rows = folds
                .of_row
                .iter()
                .flat_map(|&fold| row(&outcomes[fold], places[fold].next().unwrap_or(0)));
            Scores::new(self.truth().n_classes, rows.collect())
        };
        self.folds.iter().zip(self.outcomes.chunks(self.plan.n_folds)).map(repeat).collect()
    }

    fn scores(&self, of: impl Fn(&'a Fold) -> &'a Scores) -> Vec<Scores> {
        self.gather(|fold, place| of(fold).row(place).iter().copied())
    }

    fn panels(&self, pipeline: usize) -> Vec<&[usize]> {
        self.outcomes.iter().map(|fold| &fold.pipelines[pipeline].panel[..]).collect()
    }

    /// The first pipeline's balanced accuracy.
    fn score(&self) -> f64 {
        mean(
            self.scores(|fold| &fold.pipelines[0].scores)
                .iter()
                .map(|scores| balanced_accuracy(&self.y, scores)),
        )
    }

    fn record(&self, results: &mut Results, null: Vec<f64>) {
        let (truth, pipelines) = (self.truth(), 0..self.plan.settings.pipelines.len());
        let scores: Vec<Vec<Scores>> =
            pipelines.map(|index| self.scores(|fold| &fold.pipelines[index].scores)).collect();
        let (best, headline) = match self.plan.settings.goal {
            Goal::Select => (0, scores[0].clone()),
            Goal::Compare => {
                results.comparison = self.compare(&scores);
                let settings: Vec<&[Scores]> = scores.iter().map(Vec::as_slice).collect();
                let corrected = winner::corrected(truth, &settings, self.plan.seed("winner"));
                (results.winner().map_or(0, |winner| winner.pipeline), corrected)
            }
        };
        let performance = truth.performance(&headline);
        let p_value = permute::p_value(performance.balanced_accuracy.estimate, &null);
        let permutation = (!null.is_empty()).then_some(Permutation { null, p_value });
        results.validation =
            Some(Validation { permutation, ..self.validation(best, &scores[best], &headline) });
        results.performance = Some(performance);
    }

    /// The index of a pipeline's classifier among the plan's.
    fn classifier_of(&self, pipeline: usize) -> usize {
        let own = self.plan.settings.pipelines[pipeline].learner();
        self.plan.classifiers.iter().position(|classifier| *classifier == own).unwrap_or(0)
    }

    fn validation(&self, pipeline: usize, scores: &[Scores], headline: &[Scores]) -> Validation {
        let (study, truth, classifier) =
            (&self.plan.study, self.truth(), self.classifier_of(pipeline));
        let baseline = |other: Vec<Scores>| Baseline {
            performance: truth.performance(&other),
            gain: truth.difference(headline, &other),
        };
        let has_covariates = !study.covariates.is_empty();
        let numbers = || (1..=self.plan.n_folds).map(|fold| fold.to_string()).collect();
        let repeats = self
            .folds
            .iter()
            .zip(scores)
            .map(|(folds, scores)| Repeat { folds: folds.of_row.clone(), scores: scores.clone() });
        Validation {
            folds: study.folds.as_ref().map_or_else(numbers, |given| given.names.clone()),
            repeats: repeats.collect(),
            panel_sizes: self.panels(pipeline).iter().map(|panel| panel.len()).collect(),
            stability: stability(&self.panels(pipeline), study.n_candidates()),
            all_features: baseline(self.scores(|fold| &fold.all_features[classifier])),
            covariates_alone: has_covariates
                .then(|| baseline(self.scores(|fold| &fold.covariates_alone[classifier]))),
            at_specificity: self.at_specificity(pipeline),
            batches: self.batches(scores),
            permutation: None,
        }
    }

    fn at_specificity(&self, pipeline: usize) -> Option<AtSpecificity> {
        let wanted = self.plan.settings.pipelines[pipeline].specificity?;
        let positive = usize::from(self.plan.study.input.positive?);
        let calls = self.gather(|fold, place| {
            let tested = &fold.pipelines[pipeline];
            let is_positive = tested
                .threshold
                .is_some_and(|threshold| tested.scores.row(place)[positive] > threshold);
            [0, 1].map(|class| f64::from((class == positive) == is_positive))
        });
        let class = self.truth().performance(&calls).by_class[positive]?;
        Some(AtSpecificity {
            wanted,
            specificity: class.specificity,
            sensitivity: class.sensitivity,
        })
    }

    fn batches(&self, scores: &[Scores]) -> Vec<Batch> {
        let Some(batches) = &self.plan.study.batches else { return Vec::new() };
        let data = self.plan.study.data();
        let batch = |(batch, name): (usize, &String)| {
            let rows: Vec<usize> =
                (0..self.y.len()).filter(|&row| batches.of_row[row] == batch).collect();
            let (data, scores) =
                (data.with_rows(&rows), scores.iter().map(|scores| scores.with_rows(&rows)));
            let (groups, _) = data.dense_groups();
            let truth = Truth { y: &data.y, groups: &groups, ..self.truth() };
            let balanced_accuracy =
                truth.performance(&scores.collect::<Vec<_>>()).balanced_accuracy;
            Batch { name: name.clone(), class_sizes: data.class_sizes(), balanced_accuracy }
        };
        batches.names.iter().enumerate().map(batch).collect()
    }

    /// Every pipeline and baseline, best first. Of equal scores, the smaller panel leads.
    fn compare(&self, scores: &[Vec<Scores>]) -> Vec<Entrant> {
        let (truth, n_features) = (self.truth(), self.plan.study.n_candidates());
        let mut baselines = vec![None; self.plan.classifiers.len()];
        for pipeline in 0..scores.len() {
            let classifier = self.classifier_of(pipeline);
            baselines[classifier].get_or_insert_with(|| {
                (pipeline, self.scores(|fold| &fold.all_features[classifier]))
            });
        }
        let baselines =
            baselines.iter().flatten().map(|(pipeline, scores)| (*pipeline, true, scores));
        let all: Vec<_> = scores
            .iter()
            .enumerate()
            .map(|(pipeline, scores)| (pipeline, false, scores))
            .chain(baselines)
            .collect();
        let entrant = |(pipeline, is_baseline, scores): (usize, bool, &'_ Vec<Scores>)| {
            let panels = if is_baseline { Vec::new() } else { self.panels(pipeline) };
            Entrant {
                pipeline,
                is_baseline,
                performance: truth.performance(scores),
                panel_size: if is_baseline {
                    n_features as f64
                } else {
                    mean(panels.iter().map(|panel| panel.len() as f64))
                },
                stability: stability(&panels, n_features),
                difference: None,
                at_specificity: self.at_specificity(pipeline).filter(|_| !is_baseline),
            }
        };
        let mut entrants: Vec<(Entrant, _)> =
            all.into_par_iter().map(|entry| (entrant(entry), entry.2)).collect();
        let score =
            |entrant: &Entrant| (entrant.performance.balanced_accuracy.estimate * 1e9).round();
        entrants.sort_by(|(a, _), (b, _)| {
            score(b).total_cmp(&score(a)).then(a.panel_size.total_cmp(&b.panel_size))
        });
        let best = entrants
            .iter()
            .find(|(entrant, _)| !entrant.is_baseline)
            .map_or(&scores[0], |(_, scores)| *scores);
        entrants
            .into_iter()
            .map(|(entrant, scores)| Entrant {
                difference: (!std::ptr::eq(scores, best)).then(|| truth.difference(scores, best)),
                ..entrant
            })
            .collect()
    }
}
