//! A panel's model, and its use on a new cohort.

use std::path::PathBuf;

use markersift::folder;
use markersift_core::run::on_threads;
use markersift_core::{Cohort, Predictions, Predictor, Stored};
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
    fn features(&self) -> Vec<&str> {
        self.0.features.iter().map(|feature| &*feature.name).collect()
    }

    #[getter]
    fn covariates(&self) -> Vec<&str> {
        self.0.covariates.iter().map(|covariate| &*covariate.name).collect()
    }

    #[getter]
    fn takes_counts(&self) -> bool {
        self.0.counted_features.is_some()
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
        let table = tables::cohort(&self.0, &data.dataset.table.samples, &found);
        Ok((convert::columns(py, table)?, convert::notes(&found.notes)))
    }

    /// The scores against the cohort's labels, as JSON.
    fn evaluate(&self, py: Python, data: &Data, any_scale: bool) -> Result<(String, Notes)> {
        let Predictions { scores, mut notes, .. } = self.apply(py, data, any_scale, 0)?;
        let evaluate = || self.0.evaluate(&scores, &data.dataset.labels, &mut notes);
        let performance = py.detach(|| on_threads(0, evaluate))?;
        let json = serde_json::to_string(&performance).expect("every key is a string");
        Ok((json, convert::notes(&notes)))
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
        let Data { dataset, depths } = data;
        let (table, covariates) = (&dataset.table, &dataset.covariates[..]);
        let cohort = Cohort { table, covariates, depths: depths.as_deref(), any_scale };
        let found = py.detach(|| on_threads(threads, || self.0.predict(cohort)))?;
        Ok(Predictions { notes: [&dataset.notes[..], &found.notes].concat(), ..found })
    }
}
