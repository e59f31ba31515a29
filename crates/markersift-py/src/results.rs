//! The record of a run, its tables, and its folder.

use std::path::PathBuf;

use markersift::folder;
use markersift_core::{Goal, Stored};
use markersift_report::{summary, tables};
use pyo3::prelude::*;

use crate::convert::{Columns, Images, Notes, Parts, columns, images, notes, parts};
use crate::error::Result;
use crate::model::Model;

#[pyclass(module = "markersift._core")]
pub struct Results(pub markersift_core::Results);

#[pymethods]
impl Results {
    #[new]
    fn new(json: &str) -> Result<Self> {
        Ok(Self(Stored::from_json(json.as_bytes())?))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.json(),)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        Ok(Self(folder::load_results(path)?))
    }

    #[setter]
    fn set_command(&mut self, command: String) {
        self.0.command = command;
    }

    #[getter]
    fn compares(&self) -> bool {
        self.0.settings.goal == Goal::Compare
    }

    #[getter]
    fn has_panel(&self) -> bool {
        !self.0.panel.is_empty()
    }

    fn json(&self) -> String {
        self.0.to_json()
    }

    #[getter]
    fn notes(&self) -> Notes {
        notes(&self.0.findings)
    }

    fn summary(&self) -> Parts {
        parts(&summary::text(&self.0))
    }

    fn performance(&self, py: Python) -> PyResult<Columns> {
        let classes = self.0.input.classes.iter().map(|class| &class.name);
        columns(py, tables::performance(self.0.input.outcome, self.0.performance.as_ref(), classes))
    }

    fn html(&self) -> String {
        markersift_report::notebook(&self.0)
    }

    fn panel(&self, py: Python) -> PyResult<Columns> {
        columns(py, tables::panel(&self.0))
    }

    fn predictions(&self, py: Python) -> PyResult<Columns> {
        columns(py, tables::predictions(&self.0).unwrap_or_default())
    }

    fn formula(&self, py: Python) -> PyResult<Columns> {
        columns(py, tables::formula(&self.0).unwrap_or_default())
    }

    fn images(&self) -> Images {
        images(markersift_report::images(&self.0))
    }

    fn comparison(&self, py: Python) -> PyResult<Columns> {
        columns(py, tables::comparison(&self.0))
    }
}

#[pyclass(module = "markersift._core", frozen)]
pub struct Folder(folder::Folder);

#[pymethods]
impl Folder {
    #[new]
    fn new(path: PathBuf, force: bool) -> Result<Self> {
        Ok(Self(folder::Folder::claim(path, force)?))
    }

    fn save(
        &self,
        py: Python,
        results: &Results,
        model: Option<&Model>,
        markers: Option<Vec<u8>>,
    ) -> Result<Vec<String>> {
        Ok(py.detach(|| {
            self.0.save_with_markers(&results.0, model.map(|model| &model.0), markers)
        })?)
    }
}
