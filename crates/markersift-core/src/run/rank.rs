//! The panel alone, for callers that bring their own model.

use super::prepared::Prepared;
use super::{Plan, on_threads};
use crate::pipeline::choose;
use crate::{Context, Monitor, Result};

/// Every column of a table, best first.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// Each column with the method's score.
    pub columns: Vec<(usize, f64)>,
    /// How many of them are the panel.
    pub size: usize,
}

impl Plan {
    /// The ranking that [`Plan::run`] gives for the first pipeline, with no validation, model or stand-ins.
    pub fn rank(&self, threads: usize, monitor: &Monitor) -> Result<Ranking> {
        let context = Context::monitored(self.settings.protocol.seed, monitor.clone());
        on_threads(threads, || {
            let prepared = Prepared::whole(&self.study, &self.settings.pipelines);
            let (panel, selection) =
                choose(&self.settings.pipelines[0], &prepared.task, &context.named("final"))?;
            let panel = panel.features();
            Ok(Ranking { columns: prepared.ranking(panel, &selection), size: panel.len() })
        })
    }
}
