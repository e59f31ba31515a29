//! Makes the results from the jobs' outputs.

use super::final_fit::FinalFit;
use super::halves::{Halves, TestedHalf};
use super::job::{Found, JobOutput, TestedFold};
use super::pooled::Pooled;
use super::{Plan, Run, comparison, validation, verdict};

use crate::metrics::OutOfFold;
use crate::metrics::stability::frequencies;
use crate::metrics::winner::Winners;
use crate::schema::{Definition, FORMAT_VERSION, Goal, Headline, Metric, Results, Validation};
use crate::{Error, Monitor, Predictor, Result};

impl Plan {
    /// Makes the results from the output of every job, in any order. For `compare`, it also fits the best setting.
    pub fn merge(&self, outputs: Vec<JobOutput>) -> Result<Run> {
        self.finish(outputs, &Monitor::default())
    }

    pub(super) fn finish(&self, outputs: Vec<JobOutput>, monitor: &Monitor) -> Result<Run> {
        let (final_fit, halves, folds) = self.sort(outputs)?;
        let halves = Halves { plan: self, tested: &halves };
        let per_shuffle = (self.settings.protocol.repeats * self.outer.count).max(1);
        let shuffles: Vec<Pooled> = folds
            .chunks(per_shuffle)
            .enumerate()
            .map(|(shuffle, folds)| Pooled::new(self, shuffle, folds, halves))
            .collect();

        let mut run = Run {
            results: self.blank_results(),
            predictor: None,
            ranking: Vec::new(),
            markers: Vec::new(),
        };
        if let Some((observed, shuffled)) = shuffles.split_first() {
            self.record_validation(&mut run.results, observed, shuffled);
        }
        let best = best_pipeline(&run.results);
        let fit = final_fit.map_or_else(|| self.fit_final(best, monitor), Ok)?;
        self.record_final_fit(
            &mut run,
            fit,
            shuffles.first().map(|observed| observed.panels(best)),
        );
        Ok(run)
    }

    /// The final fit, the halves and the folds, in the order of their jobs.
    fn sort(
        &self,
        mut outputs: Vec<JobOutput>,
    ) -> Result<(Option<FinalFit>, Vec<TestedHalf>, Vec<TestedFold>)> {
        outputs.sort_by_key(|output| output.job);
        if !outputs.iter().map(|output| output.job).eq(0..self.n_jobs()) {
            return Err(Error::data("the outputs are not those of the plan's jobs, each once"));
        }
        let (mut final_fit, mut halves, mut folds) = (None, Vec::new(), Vec::new());
        for output in outputs {
            match output.found {
                Found::Final(found) => final_fit = Some(*found),
                Found::Half(found) => halves.push(found),
                Found::Fold(found) => folds.push(found),
            }
        }
        Ok((final_fit, halves, folds))
    }

    /// All that was known before the work.
    fn blank_results(&self) -> Results {
        let ((settings, glossary), metric) =
            (self.settings.record(), Metric::headline(&self.study.y));

        let mut results = Results {
            format_version: FORMAT_VERSION,
            version: crate::VERSION.into(),
            command: String::new(),
            settings,
            glossary,
            input: self.study.input(),
            preparation: self.study.preparation.clone(),
            findings: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
            headline: Headline { metric, chance: Metric::chance(&self.study.y) },
            performance: None,
            verdict: None,
            validation: None,
            panel: Vec::new(),
            members: Vec::new(),
            formula: None,
            tuning: None,
            confounding: self.confounding,
            comparison: Vec::new(),
        };
        self.notes.iter().for_each(|note| results.note(note.clone()));
        results
    }

    fn record_validation(&self, results: &mut Results, observed: &Pooled, shuffled: &[Pooled]) {
        let (headline, calls) = match self.settings.goal {
            Goal::Select => (observed.predictions(0), observed.calls(0)),
            Goal::Compare => self.record_comparison(results, observed),
        };
        let (best, metric) = (best_pipeline(results), observed.metric());
        let evaluation = observed.evaluation(best);
        let mut performance = evaluation.performance(&headline);
        let null = shuffled.iter().map(|shuffle| shuffle.score(0)).collect();
        let mut validation = Validation {
            permutation: validation::permutation(
                metric,
                performance.get(metric).unwrap_or_default().estimate,
                null,
            ),
            at_specificity: observed.at_specificity(best, calls),
            ..validation::record(observed, best, &headline)
        };
        // The other repeats' risks are not calibrated.
        if let (Some(risks), Metric::Concordance) = (&mut validation.risks, metric) {
            performance.brier =
                evaluation.estimate(Metric::Brier, &headline[..1]).unwrap_or_default();
            risks.take_brier(&performance);
        }
        results.verdict = Some(verdict::judge(
            observed.within_cohorts(best),
            results.headline,
            &performance,
            &validation,
        ));
        (results.performance, results.validation) = (Some(performance), Some(validation));
    }

    /// Returns the predictions that stand for the winner's without its luck, and likewise its calls at a specificity.
    fn record_comparison(
        &self,
        results: &mut Results,
        observed: &Pooled,
    ) -> (Vec<OutOfFold>, Option<Vec<OutOfFold>>) {
        let pipelines = 0..self.settings.pipelines.len();
        let predictions: Vec<_> =
            pipelines.clone().map(|index| observed.predictions(index)).collect();
        results.comparison = comparison::rows(observed, &predictions);
        let evaluation = observed.within_cohorts(best_pipeline(results));
        let winners = Winners::new(evaluation, &predictions, self.outer.seed.named("winner"));
        let calls: Option<Vec<_>> = pipelines.map(|index| observed.calls(index)).collect();
        (
            winners.corrected(&observed.y, &predictions),
            calls.map(|calls| winners.corrected(&observed.y, &calls)),
        )
    }

    fn record_final_fit(&self, run: &mut Run, mut fit: FinalFit, of_folds: Option<Vec<&[usize]>>) {
        if let Some(shares) = of_folds.map(|panels| frequencies(&panels)) {
            for (row, feature) in fit.panel.iter_mut().zip(&fit.features) {
                row.frequency = Some(shares.get(feature).copied().unwrap_or(0.0));
            }
        }
        let results = &mut run.results;
        fit.notes.into_iter().for_each(|note| results.note(note));
        (results.panel, results.members, results.tuning) = (fit.panel, fit.members, fit.tuning);
        results.formula = fit
            .predictor
            .as_ref()
            .and_then(Predictor::formula)
            .filter(|_| !self.settings.protocol.bare);
        results.glossary.extend(
            fit.effects_were
                .map(|text| ("effects".into(), Definition { text, references: Vec::new() })),
        );
        fit.predictor.iter_mut().for_each(|own| own.recall(results));
        run.markers = fit.markers;
        (run.predictor, run.ranking) = (fit.predictor, fit.ranking);
    }
}

fn best_pipeline(results: &Results) -> usize {
    results.winner().map_or(0, |winner| winner.pipeline)
}
