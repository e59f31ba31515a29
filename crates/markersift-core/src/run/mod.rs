//! A run is [`Plan::new`], then [`Plan::run_job`] for each job, then [`Plan::merge`]. Threads, joblib and a cluster
//! all go through those three.

mod checks;
mod describe;
mod forest;
mod job;
mod merge;
mod order;
mod prepared;
mod rank;
mod study;
mod suspects;

pub use forest::{ForestRun, WholeForest};
pub use job::Outcome;
pub use rank::Ranking;

use crate::data::{Dataset, Note, Training};
use crate::learn::classifier::Classifier;
use crate::predictor::Predictor;
use crate::random::Seed;
use crate::results::{Confounding, Results};
use crate::settings::{Goal, Settings};
use crate::validate::folds::{Folds, map_parts};
use crate::{Context, Error, Monitor, Result};
use study::Study;

/// Data and settings that have passed every check, and the jobs that they make.
pub struct Plan {
    settings: Settings,
    study: Study,
    n_folds: usize,
    /// Each distinct classifier, for the all-features baselines.
    classifiers: Vec<Classifier>,
    confounding: Option<Confounding>,
    notes: Vec<Note>,
}

/// What a run gives.
#[derive(Clone, Debug)]
pub struct Run {
    /// The record of the run.
    pub results: Results,
    /// For `select`, the model from all samples.
    pub predictor: Option<Predictor>,
    /// For `select`, every column of the table with the method's score, best first. The panel leads.
    pub ranking: Vec<(usize, f64)>,
}

/// One independent piece of a run.
#[derive(Clone, Copy, Debug)]
enum Job {
    /// The panel and model from all samples.
    Final,
    /// One outer fold. Shuffle 0 has the true labels.
    Fold { shuffle: usize, repeat: usize, fold: usize },
}

impl Plan {
    /// Puts the data in canonical order, and refuses whatever would fail later.
    pub fn new(dataset: Dataset, settings: Settings) -> Result<Self> {
        settings.check()?;
        let (mut study, mut notes) = Study::new(dataset, &settings)?;
        study.join_copies(&mut notes);
        let n_folds = checks::check(&study, &settings, &mut notes)?;
        let confounding = checks::confounding(&study, Seed(settings.protocol.seed), &mut notes);
        let mut classifiers = Vec::new();
        for classifier in settings.pipelines.iter().map(|pipeline| pipeline.learner()) {
            if !classifiers.contains(&classifier) {
                classifiers.push(classifier);
            }
        }
        Ok(Self { settings, study, n_folds, classifiers, confounding, notes })
    }

    /// What the user should know before the work starts. The results repeat it.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The unique name of each column of the table.
    pub fn features(&self) -> &[String] {
        &self.study.names
    }

    /// The number of jobs.
    pub fn n_jobs(&self) -> usize {
        self.n_final()
            + (1 + self.settings.protocol.permutations)
                * self.settings.protocol.repeats
                * self.n_folds
    }

    /// Does the whole run on `threads` threads; 0 means one a core.
    pub fn run(&self, threads: usize, monitor: &Monitor) -> Result<Run> {
        on_threads(threads, || {
            let outcomes =
                map_parts(&self.study.data(), self.n_jobs(), |job| self.outcome(job, monitor))?;
            self.merge(outcomes)
        })
    }

    /// Does one job, on any machine that has the same plan.
    pub fn run_job(&self, job: usize, threads: usize, monitor: &Monitor) -> Result<Outcome> {
        if job >= self.n_jobs() {
            return Err(Error::Data(format!(
                "there is no job {job}; the plan has {}",
                self.n_jobs()
            )));
        }
        on_threads(threads, || self.outcome(job, monitor))
    }

    fn n_final(&self) -> usize {
        usize::from(self.settings.goal == Goal::Select)
    }

    /// The longest job comes first.
    fn job(&self, index: usize) -> Job {
        let Some(index) = index.checked_sub(self.n_final()) else { return Job::Final };
        let (pass, repeats) = (index / self.n_folds, self.settings.protocol.repeats);
        Job::Fold { shuffle: pass / repeats, repeat: pass % repeats, fold: index % self.n_folds }
    }

    fn context(&self, monitor: &Monitor) -> Context {
        Context::monitored(self.settings.protocol.seed, monitor.clone()).one_of(self.n_jobs())
    }

    fn seed(&self, name: &str) -> Seed {
        Seed(self.settings.protocol.seed).named(name)
    }

    /// The rows with the labels of one shuffle, and their folds in one repeat.
    fn pass(&self, shuffle: usize, repeat: usize) -> (Training<'_>, Folds) {
        self.study.pass(Seed(self.settings.protocol.seed), self.n_folds, shuffle, repeat)
    }
}

/// Runs `work` in a pool of its own, since a global pool does not survive `fork`. 0 threads means one a core.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::setting("threads", error.to_string()))?.install(work)
}
