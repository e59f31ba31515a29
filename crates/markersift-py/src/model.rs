//! A panel's model, and its use on a new cohort.

use std::path::PathBuf;

use markersift::folder;
use markersift_core::data::Scores;
use markersift_core::metrics::OutOfFold;
use markersift_core::run::on_threads;
use markersift_core::schema::Metric;
use markersift_core::target::{Survival, Target};
use markersift_core::{Error, Predictions, Predictor, Stored};
use markersift_io::{CohortOptions, ReadOptions};
use markersift_report::tables;
use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{self, Columns, Notes};
use crate::data::Data;
use crate::error::Result;
use crate::external::Validation;

/// [`CohortOptions`], from a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Taking {
    any_scale: bool,
    align: Option<String>,
    align_on: Option<String>,
    ct: bool,
    absent: Option<String>,
    prevalence: Option<f64>,
    event_value: Vec<String>,
}

impl From<Taking> for CohortOptions {
    fn from(
        Taking { any_scale, align, align_on, ct, absent, prevalence, event_value }: Taking,
    ) -> Self {
        Self { any_scale, align, align_on, ct, absent, prevalence, event_value }
    }
}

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

    /// What it looks for in a cohort, as the options for reading have it.
    #[getter]
    fn expected<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (options, expected) = (ReadOptions::default().for_model(&self.0), PyDict::new(py));
        let tables = options.expected_tables.into_iter().map(|own| (own.name, own.features));
        expected.set_item("expected_features", options.expected_features)?;
        expected.set_item("expected_tables", tables.collect::<Vec<_>>())?;
        expected.set_item("expected_measure", options.expected_measure)?;
        Ok(expected)
    }

    #[getter]
    fn covariates(&self) -> Vec<&str> {
        self.0.covariates.iter().map(|covariate| &*covariate.name).collect()
    }

    #[getter]
    fn horizon(&self) -> Option<f64> {
        self.0.horizon
    }

    #[getter]
    fn takes_counts(&self) -> bool {
        self.0.takes_counts()
    }

    fn scores<'py>(
        &self,
        py: Python<'py>,
        data: &Data,
        how: Taking,
        threads: usize,
    ) -> Result<(Bound<'py, PyArray2<f64>>, Notes)> {
        let found = self.apply(py, data, &how.into(), threads)?;
        Ok((convert::scores(py, &found.scores), convert::notes(&found.notes)))
    }

    /// The table that the command prints.
    fn predict(&self, py: Python, data: &Data, how: Taking) -> Result<(Columns, Notes)> {
        let found = self.apply(py, data, &how.into(), 0)?;
        let table = tables::cohort(&self.0, &data.0.table.samples, &found);
        Ok((convert::columns(py, table)?, convert::notes(&found.notes)))
    }

    /// The scores against the cohort's outcomes.
    fn evaluate(&self, py: Python, data: &Data, how: Taking) -> Result<(Columns, Notes)> {
        let how = CohortOptions::from(how);
        let Predictions { scores, mut notes, .. } = self.apply(py, data, &how, 0)?;
        let observed = data.0.outcomes()?;
        let evaluate = || self.0.evaluate_outcome(&scores, observed, &how.event_value, &mut notes);
        let performance = py.detach(|| on_threads(0, evaluate))?;
        let table = tables::performance(self.0.outcome, Some(&performance), self.0.classes.iter());
        Ok((convert::columns(py, table)?, convert::notes(&notes)))
    }

    fn validate(
        &self,
        py: Python,
        data: &Data,
        how: Taking,
        command: String,
    ) -> Result<Validation> {
        let how = CohortOptions::from(how);
        Ok(Validation(py.detach(|| on_threads(0, || how.validate(&self.0, &data.0, command)))?))
    }
}

impl Model {
    fn apply(
        &self,
        py: Python,
        data: &Data,
        how: &CohortOptions,
        threads: usize,
    ) -> Result<Predictions> {
        let found = py.detach(|| on_threads(threads, || self.0.predict(how.cohort(&data.0)?)))?;
        Ok(Predictions { notes: [&data.0.notes[..], &found.notes].concat(), ..found })
    }
}

/// Harrell's concordance, or NaN where it is undefined.
#[pyfunction]
pub fn concordance(times: Vec<f64>, events: Vec<bool>, risk_scores: Vec<f64>) -> Result<f64> {
    if times.len() != risk_scores.len() || times.iter().any(|time| !time.is_finite()) {
        return Err(Error::data("y needs a finite time for each sample").into());
    }
    let y = Target::Survival(Survival::new(times.into(), events.into(), f64::INFINITY));
    let held_out = OutOfFold::of_one_model(Scores::new(1, risk_scores));
    Ok(Metric::Concordance.score(&y, &held_out).unwrap_or(f64::NAN))
}
