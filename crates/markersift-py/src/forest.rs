//! A forest on all features.

use std::num::NonZeroUsize;

use markersift_core::run::{ForestRun, WholeForest};
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;

use crate::convert::{self, Notes, pack, unpack};
use crate::data::Data;
use crate::error::Result;
use crate::plan::Settings;
use crate::watch::watch;

#[pyclass(module = "markersift._core", frozen)]
pub struct Forest(WholeForest);

#[pymethods]
impl Forest {
    #[new]
    fn new(packed: &[u8]) -> Result<Self> {
        unpack(packed).map(Self)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (pack(&self.0),)
    }

    fn scores<'py>(
        &self,
        py: Python<'py>,
        data: &Data,
        threads: usize,
    ) -> Result<Bound<'py, PyArray2<f64>>> {
        Ok(convert::scores(py, &py.detach(|| self.0.scores(&data.0.table, threads))?))
    }
}

type Importances<'py> = Bound<'py, PyArray1<f64>>;

/// The forest, its classes, its Gini and permutation importances, its out-of-bag score, and notes.
#[pyfunction]
pub fn grow_forest<'py>(
    py: Python<'py>,
    data: &mut Data,
    settings: &Settings,
    max_rows: Option<NonZeroUsize>,
    threads: usize,
) -> Result<(Forest, Vec<String>, Importances<'py>, Importances<'py>, f64, Notes)> {
    let run = watch(py, None, |monitor| {
        ForestRun::new(data.take(threads)?, &settings.0, max_rows, threads, monitor)
    })?;
    let [gini, permutation] = [run.gini, run.permutation].map(|all| PyArray1::from_vec(py, all));
    let notes = convert::notes(&run.notes);
    Ok((
        Forest(run.forest),
        run.classes,
        gini,
        permutation,
        run.out_of_bag_score.unwrap_or(f64::NAN),
        notes,
    ))
}
