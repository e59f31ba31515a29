//! A run is [`Plan::new`], then [`Plan::run_job`] for each job, then [`Plan::merge`]. Threads, joblib and a cluster
//! all go through those three.

mod comparison;
mod final_fit;
mod forest;
mod halves;
mod job;
mod merge;
mod model;
mod pooled;
mod rank;
mod shared;
mod stand_ins;
mod validation;
mod verdict;
mod yardsticks;

pub use forest::{ForestRun, WholeForest};
pub use job::JobOutput;
pub use rank::Ranking;

use crate::data::Dataset;
use crate::learn::any::AnyLearner;
use crate::message::Note;
use crate::predict::Predictor;
use crate::resample::map_parts;
use crate::schema::{Confounding, FeatureEffect, Goal, OutcomeKind, Results};
use crate::settings::Settings;
use crate::study::{OuterFolds, Study};
use crate::target::Balance;
use crate::tune::Pipeline;
use crate::{Context, Error, Monitor, Result, audit};

/// Data and settings that have passed every check, and the jobs that they make.
pub struct Plan {
    settings: Settings,
    study: Study,
    outer: OuterFolds,
    /// Each distinct learner with its weights, for the baselines.
    baselines: Vec<(AnyLearner, Balance)>,
    confounding: Option<Confounding>,
    notes: Vec<Note>,
}

/// What a run gives.
#[derive(Clone, Debug)]
pub struct Run {
    /// The record of the run.
    pub results: Results,
    /// The model from all samples, unless the panel is empty.
    pub predictor: Option<Predictor>,
    /// Every column of the table with the method's score, best first. The panel leads.
    pub ranking: Vec<(usize, f64)>,
    /// Every feature that varies with its own effect, by p. A bare run has none.
    pub markers: Vec<FeatureEffect>,
}

/// One independent piece of a run.
#[derive(Clone, Copy, Debug)]
enum Job {
    /// The panel and model from all samples.
    Final,
    /// One half of the samples.
    Half(usize),
    /// One outer fold. Shuffle 0 has the true outcomes.
    Fold { shuffle: usize, repeat: usize, fold: usize },
}

impl Plan {
    /// Puts the data in canonical order, and refuses whatever would fail later.
    pub fn new(dataset: Dataset, mut settings: Settings) -> Result<Self> {
        settings.check()?;
        let mut notes = Vec::new();
        let mut study = audit::study(dataset, &settings, &mut notes)?;
        let (outer, confounding) = audit::design(&mut study, &mut settings, &mut notes)?;
        let mut baselines = Vec::new();
        for baseline in settings.pipelines.iter().map(baseline) {
            if !baselines.contains(&baseline) {
                baselines.push(baseline);
            }
        }
        Ok(Self { settings, study, outer, baselines, confounding, notes })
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
        self.first_fold() + self.n_passes() * self.outer.count
    }

    /// Does the whole run on `threads` threads; 0 means one a core.
    pub fn run(&self, threads: usize, monitor: &Monitor) -> Result<Run> {
        on_threads(threads, || {
            // The folds of a pass share rankings, so here they are one part.
            let parts = map_parts(
                &self.study.data(),
                self.first_fold() + self.n_passes(),
                |part| match part.checked_sub(self.first_fold()) {
                    None => self.outputs(part..part + 1, monitor),
                    Some(pass) => self.outputs(
                        self.first_fold() + pass * self.outer.count
                            ..self.first_fold() + (pass + 1) * self.outer.count,
                        monitor,
                    ),
                },
            )?;
            self.finish(parts.into_iter().flatten().collect(), monitor)
        })
    }

    /// Does one job, on any machine that has the same plan.
    pub fn run_job(&self, job: usize, threads: usize, monitor: &Monitor) -> Result<JobOutput> {
        if job >= self.n_jobs() {
            return Err(Error::data(format!(
                "there is no job {job}; the plan has {}",
                self.n_jobs()
            )));
        }
        on_threads(threads, || Ok(self.outputs(job..job + 1, monitor)?.remove(0)))
    }

    /// Whether the folds also give risks and the plain formula's score. A comparison's settings are too many.
    fn is_for_a_paper(&self) -> bool {
        self.settings.goal == Goal::Select && !self.settings.protocol.bare
    }

    /// `pipeline`, which also gives risks if the outcome has any and the user wants them.
    fn calibrating(&self, pipeline: &Pipeline, n_outer: Option<usize>) -> Pipeline {
        match self.settings.protocol.bare || self.study.y.kind() == OutcomeKind::Numeric {
            true => pipeline.clone(),
            false => pipeline.calibrating(self.study.n_groups(), n_outer),
        }
    }

    fn n_passes(&self) -> usize {
        let protocol = &self.settings.protocol;
        usize::from(self.outer.count > 0) * (1 + protocol.permutations) * protocol.repeats
    }

    /// The job of the first outer fold.
    fn first_fold(&self) -> usize {
        self.n_final() + self.n_halves()
    }

    /// `compare` fits its winner once the folds have named it.
    fn n_final(&self) -> usize {
        usize::from(self.settings.goal == Goal::Select)
    }

    /// The longest job comes first.
    fn job(&self, index: usize) -> Job {
        let Some(index) = index.checked_sub(self.n_final()) else { return Job::Final };
        let Some(index) = index.checked_sub(self.n_halves()) else { return Job::Half(index) };
        let (pass, repeats) = (index / self.outer.count, self.settings.protocol.repeats);
        Job::Fold {
            shuffle: pass / repeats,
            repeat: pass % repeats,
            fold: index % self.outer.count,
        }
    }

    fn context(&self, monitor: &Monitor) -> Context {
        Context::monitored(self.settings.protocol.seed, monitor.clone())
    }

    /// The context of a part that makes so many `rankings`, with its share of the progress.
    fn context_of(&self, rankings: f64, monitor: &Monitor) -> Context {
        let n_folds = self.n_passes() * self.outer.count;
        let all = self.final_rankings()
            + self.n_halves() as f64 / 2.0
            + n_folds as f64 * self.fold_rankings();
        self.context(monitor).part(rankings / all)
    }

    fn final_rankings(&self) -> f64 {
        1.0 + self.settings.pipelines[0].search.inner.map_or(0, |inner| inner.most_held_out) as f64
    }

    /// A fold's baseline counts as one.
    fn fold_rankings(&self) -> f64 {
        1.0 + self.settings.pipelines[0].n_rankings(self.outer.count) as f64
            / self.outer.count.max(1) as f64
    }

    /// The place of a pipeline's learner among the baselines.
    fn baseline_of(&self, pipeline: usize) -> usize {
        let own = baseline(&self.settings.pipelines[pipeline]);
        self.baselines.iter().position(|baseline| *baseline == own).unwrap_or(0)
    }
}

fn baseline(pipeline: &Pipeline) -> (AnyLearner, Balance) {
    (pipeline.learner.clone(), pipeline.search.balance)
}

/// Runs `work` in a pool of its own, since a global pool does not survive `fork`. 0 threads means one a core.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::setting("threads", error.to_string()))?.install(work)
}
