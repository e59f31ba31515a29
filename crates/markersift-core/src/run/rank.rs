//! The panel alone, for callers that bring their own model.

use super::{Plan, on_threads};
use crate::study::Prepared;
use crate::tune::choose;
use crate::{Monitor, Result};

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
        on_threads(threads, || {
            let (pipelines, context) =
                (&self.settings.pipelines, self.context(monitor).named("final"));
            let prepared = Prepared::whole(&self.study, pipelines)?;
            let choice = choose(&pipelines[0], &prepared.data(), &context)?;
            let panel = choice.panel();
            Ok(Ranking { columns: prepared.ranking(&panel, &choice.selection), size: panel.len() })
        })
    }
}
