//! A panel's model, and its use on a new cohort.

use std::path::PathBuf;

use markersift::folder;
use markersift_core::run::on_threads;
use markersift_core::{Cohort, Predictions, Predictor, Stored};
use markersift_io::Input;
use markersift_report::tables;
use numpy::PyArray2;
use pyo3::prelude::*;

use crate::convert::{self, Columns, Notes};
use crate::data::Data;
use crate::error::Result;

#[pyclass(module = "markersift._core", frozen)]
pub struct Model(pub Predictor);

#[pymethods]
impl Model {
    #[new]
    fn new(json: &str) -> Result<Self> {
        Ok(Self(Stored::from_json(json.as_bytes())?))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_json(),)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        Ok(Self(folder::load_model(path)?))
    }

    #[getter]
    fn classes(&self) -> &[String] {
        &self.0.classes
    }

    #[getter]
    fn features(&self) -> Vec<String> {
        self.0.wanted_features()
    }

    #[getter]
    fn covariates(&self) -> Vec<&str> {
        self.0.covariates.iter().map(|covariate| &*covariate.name).collect()
    }

    #[getter]
    fn takes_counts(&self) -> bool {
        self.0.takes_counts()
    }

    fn scores<'py>(
        &self,
        py: Python<'py>,
        data: &Data,
        any_scale: bool,
        threads: usize,
    ) -> Result<(Bound<'py, PyArray2<f64>>, Notes)> {
        let found = self.apply(py, data, any_scale, threads)?;
        Ok((convert::scores(py, &found.scores), convert::notes(&found.notes)))
    }

    /// The table that the command prints.
    fn predict(&self, py: Python, data: &Data, any_scale: bool) -> Result<(Columns, Notes)> {
        let found = self.apply(py, data, any_scale, 0)?;
        let table = tables::cohort(&self.0, &data.0.table.samples, &found);
        Ok((convert::columns(py, table)?, convert::notes(&found.notes)))
    }

    /// The scores against the cohort's labels.
    fn evaluate(&self, py: Python, data: &Data, any_scale: bool) -> Result<(Columns, Notes)> {
        let Predictions { scores, mut notes, .. } = self.apply(py, data, any_scale, 0)?;
        let labels = data.0.labels.clone().unwrap_or_default();
        let evaluate = || self.0.evaluate(&scores, &labels, &mut notes);
        let performance = py.detach(|| on_threads(0, evaluate))?;
        let table = tables::performance(Some(&performance), self.0.classes.iter());
        Ok((convert::columns(py, table)?, convert::notes(&notes)))
    }
}

impl Model {
    fn apply(
        &self,
        py: Python,
        data: &Data,
        any_scale: bool,
        threads: usize,
    ) -> Result<Predictions> {
        let Input { table, covariates, depths, notes, .. } = &data.0;
        let cohort = Cohort { table, covariates, depths: depths.as_deref(), any_scale };
        let found = py.detach(|| on_threads(threads, || self.0.predict(cohort)))?;
        Ok(Predictions { notes: [&notes[..], &found.notes].concat(), ..found })
    }
}
