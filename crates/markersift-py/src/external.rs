//! The record of a model on an independent cohort.

use std::path::PathBuf;

use markersift::folder::{self, Folder};
use markersift_core::{ExternalValidation, Stored};
use markersift_report::{external, tables};
use pyo3::prelude::*;

use crate::convert::{Columns, Images, Notes, Parts, columns, images, notes, parts};
use crate::error::Result;

#[pyclass(module = "markersift._core", frozen)]
pub struct Validation(pub ExternalValidation);

#[pymethods]
impl Validation {
    #[new]
    fn new(json: &str) -> Result<Self> {
        Ok(Self(Stored::from_json(json.as_bytes())?))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.json(),)
    }

    /// None if the folder is that of a run.
    #[staticmethod]
    fn load(path: PathBuf) -> Result<Option<Self>> {
        Ok(folder::load_validation(path)?.map(Self))
    }

    fn save(&self, py: Python, path: PathBuf, force: bool) -> Result<Vec<String>> {
        Ok(py.detach(|| Folder::claim_for_validation(path, force)?.save_validation(&self.0))?)
    }

    fn json(&self) -> String {
        self.0.to_json()
    }

    #[getter]
    fn notes(&self) -> Notes {
        notes(&self.0.findings)
    }

    fn summary(&self) -> Parts {
        parts(&external::text(&self.0))
    }

    fn html(&self) -> String {
        external::notebook(&self.0)
    }

    /// The leading scores, those as given, the aligned ones, and the discovery's.
    fn performances(&self, py: Python) -> PyResult<Vec<Columns>> {
        let ExternalValidation { input, performance, as_given, aligned, discovery, .. } = &self.0;
        let [as_given, aligned] =
            [as_given, aligned].map(|own| own.as_ref().map(|own| &own.performance));
        let table = |own| {
            tables::performance(input.outcome, own, input.classes.iter().map(|class| &class.name))
        };
        [Some(performance), as_given, aligned, discovery.as_ref()]
            .into_iter()
            .map(|own| columns(py, table(own)))
            .collect()
    }

    fn images(&self) -> Images {
        images(external::images(&self.0))
    }

    fn markers(&self, py: Python) -> PyResult<Columns> {
        columns(py, external::markers(&self.0))
    }

    fn predictions(&self, py: Python) -> PyResult<Columns> {
        columns(py, external::predictions(&self.0))
    }
}
