//! Settings, and the run that they make of some data.

use markersift_core::{Error, Goal, Run};
use markersift_report::tables;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::convert::{self, Notes, Ranked, pack, unpack};
use crate::data::Data;
use crate::error::Result;
use crate::model::Model;
use crate::results::Results;
use crate::watch::{Progress, watch};

#[pyclass(module = "markersift._core", frozen)]
pub struct Settings(pub markersift_core::Settings);

#[pymethods]
impl Settings {
    /// Takes options by their command-line names, as text.
    #[new]
    fn new(outcome: &str, compares: bool, options: Vec<(String, String)>) -> Result<Self> {
        let goal = if compares { Goal::Compare } else { Goal::Select };
        let outcome = outcome
            .parse()
            .map_err(|_| Error::setting("outcome", "use classes, numeric or survival"))?;
        Ok(Self(markersift_core::Settings::parse_for(outcome, goal, &options)?))
    }
}

#[pyclass(module = "markersift._core", frozen)]
pub struct Plan(markersift_core::Plan);

type Finished<'py> = (Results, Option<Model>, Option<Vec<u8>>, Ranked<'py>);

fn finished(py: Python, run: Run) -> Finished {
    let markers =
        py.detach(|| tables::markers(&run.results, &run.markers).map(|table| table.to_tsv()));
    let Run { results, predictor, ranking, .. } = run;
    (Results(results), predictor.map(Model), markers, convert::ranked(py, &ranking))
}

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python, data: &mut Data, settings: &Settings, threads: usize) -> Result<Self> {
        let plan = || markersift_core::Plan::new(data.take(threads)?, settings.0.clone());
        Ok(Self(py.detach(|| markersift_core::run::on_threads(threads, plan))?))
    }

    #[getter]
    fn notes(&self) -> Notes {
        convert::notes(self.0.notes())
    }

    #[getter]
    fn features(&self) -> &[String] {
        self.0.features()
    }

    #[getter]
    fn n_jobs(&self) -> usize {
        self.0.n_jobs()
    }

    fn run<'py>(
        &self,
        py: Python<'py>,
        threads: usize,
        progress: Progress,
    ) -> Result<Finished<'py>> {
        Ok(finished(py, watch(py, progress, |monitor| self.0.run(threads, monitor))?))
    }

    /// The ranking, and how many of its places are the panel.
    fn rank<'py>(
        &self,
        py: Python<'py>,
        threads: usize,
        progress: Progress,
    ) -> Result<(Ranked<'py>, usize)> {
        let ranking = watch(py, progress, |monitor| self.0.rank(threads, monitor))?;
        Ok((convert::ranked(py, &ranking.columns), ranking.size))
    }

    fn run_job(&self, py: Python, job: usize, threads: usize) -> Result<Vec<u8>> {
        watch(py, None, |monitor| Ok(pack(&self.0.run_job(job, threads, monitor)?)))
    }

    fn merge<'py>(&self, py: Python<'py>, outputs: Vec<PyBackedBytes>) -> Result<Finished<'py>> {
        let outputs = outputs.iter().map(|bytes| unpack(bytes)).collect::<Result<_>>()?;
        let merge = || self.0.merge(outputs);
        Ok(finished(py, py.detach(|| markersift_core::run::on_threads(0, merge))?))
    }
}
