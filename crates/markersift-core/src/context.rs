//! What a computation needs from its caller: a seed, a cancel flag and a place to report progress.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::random::Seed;
use crate::{Error, Result};

/// The caller's handle on a run: it cancels, and hears of progress.
#[derive(Clone, Default)]
pub struct Monitor {
    cancelled: Arc<AtomicBool>,
    progress: Option<Arc<dyn Fn(f64) + Send + Sync>>,
}

impl Monitor {
    /// `progress` is called from worker threads with each finished share of the run. The shares sum to 1.
    pub fn with_progress(progress: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(progress)), ..Self::default() }
    }

    /// Makes the run return [`Error::Cancelled`] soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

/// One place in a run. Each part of a computation takes a context of its own, so no draw depends on scheduling.
#[derive(Clone)]
pub struct Context {
    /// The seed of this place.
    pub seed: Seed,
    monitor: Monitor,
    /// The share of the whole run that this place stands for.
    share: f64,
}

impl Context {
    /// A context that nobody watches.
    pub fn new(seed: u64) -> Self {
        Self::monitored(seed, Monitor::default())
    }

    /// A context that `monitor` can cancel.
    pub fn monitored(seed: u64, monitor: Monitor) -> Self {
        Self { seed: Seed(seed), monitor, share: 1.0 }
    }

    /// The context of the `index`th part of this computation.
    pub fn child(&self, index: usize) -> Self {
        Self { seed: self.seed.child(index), ..self.clone() }
    }

    /// The context of the part called `name`.
    pub fn named(&self, name: &str) -> Self {
        Self { seed: self.seed.named(name), ..self.clone() }
    }

    /// The same place, standing for one of `parts` equal parts of this one's progress.
    pub fn one_of(&self, parts: usize) -> Self {
        self.part(1.0 / parts as f64)
    }

    /// The same place, standing for `fraction` of this one's progress.
    pub fn part(&self, fraction: f64) -> Self {
        Self { share: self.share * fraction, ..self.clone() }
    }

    /// Reports this place's share of the run as done.
    pub fn finish(&self) {
        if let Some(progress) = &self.monitor.progress {
            progress(self.share);
        }
    }

    /// Fails once the run is cancelled. Long loops call it several times a second.
    pub fn check(&self) -> Result<()> {
        if self.monitor.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
