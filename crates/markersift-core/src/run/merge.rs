//! Makes the results from the jobs' outputs.

use super::final_fit::FinalFit;
use super::job::{Found, JobOutput, TestedFold};
use super::pooled::Pooled;
use super::{Plan, Run, comparison, validation};

use crate::metrics::stability::frequencies;
use crate::metrics::{OutOfFold, winner};
use crate::schema::{FORMAT_VERSION, Goal, Headline, Metric, Results, Validation};
use crate::{Error, Result};

impl Plan {
    /// Makes the results from the output of every job, in any order.
    pub fn merge(&self, outputs: Vec<JobOutput>) -> Result<Run> {
        let (final_fit, folds) = self.sort(outputs)?;
        let per_shuffle = (self.settings.protocol.repeats * self.outer.count).max(1);
        let shuffles: Vec<Pooled> = folds
            .chunks(per_shuffle)
            .enumerate()
            .map(|(shuffle, folds)| Pooled::new(self, shuffle, folds))
            .collect();

        let mut run = Run { results: self.blank_results(), predictor: None, ranking: Vec::new() };
        if let Some((observed, shuffled)) = shuffles.split_first() {
            self.record_validation(&mut run.results, observed, shuffled);
        }
        if let Some(fit) = final_fit {
            self.record_final_fit(&mut run, fit, shuffles.first());
        }
        Ok(run)
    }

    /// The final fit, and the folds in the order of their jobs.
    fn sort(&self, mut outputs: Vec<JobOutput>) -> Result<(Option<FinalFit>, Vec<TestedFold>)> {
        outputs.sort_by_key(|output| output.job);
        if !outputs.iter().map(|output| output.job).eq(0..self.n_jobs()) {
            return Err(Error::data("the outputs are not those of the plan's jobs, each once"));
        }
        let (mut final_fit, mut folds) = (None, Vec::new());
        for output in outputs {
            match output.found {
                Found::Final(found) => final_fit = Some(*found),
                Found::Fold(found) => folds.push(found),
            }
        }
        Ok((final_fit, folds))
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
            validation: None,
            panel: Vec::new(),
            members: Vec::new(),
            tuning: None,
            confounding: self.confounding,
            comparison: Vec::new(),
        };
        self.notes.iter().for_each(|note| results.note(note.clone()));
        results
    }

    fn record_validation(&self, results: &mut Results, observed: &Pooled, shuffled: &[Pooled]) {
        let headline = match self.settings.goal {
            Goal::Select => observed.predictions(0),
            Goal::Compare => self.record_comparison(results, observed),
        };
        let (best, metric) =
            (results.winner().map_or(0, |winner| winner.pipeline), observed.metric());
        let performance = observed.evaluation().performance(&headline);
        let null = shuffled.iter().map(|shuffle| shuffle.score(0)).collect();
        let permutation = validation::permutation(
            metric,
            performance.get(metric).unwrap_or_default().estimate,
            null,
        );
        results.validation =
            Some(Validation { permutation, ..validation::record(observed, best, &headline) });
        results.performance = Some(performance);
    }

    /// Returns predictions that stand for the winner's without its luck.
    fn record_comparison(&self, results: &mut Results, observed: &Pooled) -> Vec<OutOfFold> {
        let predictions: Vec<_> =
            (0..self.settings.pipelines.len()).map(|index| observed.predictions(index)).collect();
        results.comparison = comparison::rows(observed, &predictions);
        winner::corrected(
            observed.evaluation(),
            observed.metric(),
            &predictions,
            self.outer.seed.named("winner"),
        )
    }

    fn record_final_fit(&self, run: &mut Run, mut fit: FinalFit, observed: Option<&Pooled>) {
        if let Some(shares) = observed.map(|observed| frequencies(&observed.panels(0))) {
            for (row, feature) in fit.panel.iter_mut().zip(&fit.features) {
                row.frequency = Some(shares.get(feature).copied().unwrap_or(0.0));
            }
        }
        let results = &mut run.results;
        fit.notes.into_iter().for_each(|note| results.note(note));
        (results.panel, results.members, results.tuning) = (fit.panel, fit.members, fit.tuning);
        (run.predictor, run.ranking) = (Some(fit.predictor), fit.ranking);
    }
}
