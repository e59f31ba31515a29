//! A table and its annotations, from arrays or from a file.

use std::mem::take;
use std::path::PathBuf;

use markersift_core::data::{Annotation, Signature};
use markersift_core::predict::ModelTable;
use markersift_core::vocabulary::tables::same_name;
use markersift_core::{Dataset, Error, Matrix, Table};
use markersift_io::{FrameLayout, Input, Place, ReadOptions, limits};
use numpy::ndarray::{ArrayView2, ArrayViewMut2, Axis, ShapeBuilder};
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::convert::{pack, unpack};
use crate::error::Result;

/// So many rows are turned into columns at once, which keeps their cache lines at hand.
const BAND: usize = 256;

/// The one copy of the user's table. Whatever learns from it takes it, and leaves this empty.
#[pyclass(module = "markersift._core")]
pub struct Data(pub Input);

/// Neighbouring columns, in any layout.
#[derive(FromPyObject)]
enum Block<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
}

/// [`ReadOptions`], from a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Reading {
    label: Option<String>,
    outcome: Option<String>,
    time: Option<String>,
    event: Option<String>,
    samples: Option<PathBuf>,
    groups: Option<String>,
    batch: Option<String>,
    fold_column: Option<String>,
    keep: Vec<String>,
    depth: Option<String>,
    align_on: Option<String>,
    features: Vec<String>,
    ignore: Vec<String>,
    id: Option<String>,
    orientation: Option<String>,
    worksheet: Option<String>,
    measure: Option<String>,
    expected_features: Vec<String>,
    expected_tables: Vec<(String, Vec<String>)>,
    expected_measure: Option<String>,
}

impl Reading {
    fn options(self) -> Result<ReadOptions> {
        let Self {
            label,
            outcome,
            time,
            event,
            samples,
            groups,
            batch,
            fold_column,
            keep,
            depth,
            align_on,
            features,
            ignore,
            id,
            orientation,
            worksheet,
            measure,
            expected_features,
            expected_tables,
            expected_measure,
        } = self;
        let unknown = |_| Error::setting("orientation", "use samples-in-rows or features-in-rows");
        let orientation = orientation.map(|way| way.parse().map_err(unknown)).transpose()?;
        Ok(ReadOptions {
            label,
            outcome,
            time,
            event,
            samples,
            groups,
            batch,
            fold_column,
            keep,
            depth,
            align_on,
            features,
            ignore,
            id,
            orientation,
            worksheet,
            measure,
            expected_features,
            expected_measure,
            expected_tables: expected_tables
                .into_iter()
                .map(|(name, features)| ModelTable { name, features })
                .collect(),
        })
    }
}

/// The kind of outcome that the options in `how` name.
#[pyfunction]
pub fn outcome_kind(how: Reading) -> Result<String> {
    Ok(how.options()?.outcome_kind()?.to_string())
}

/// The role of each column that `how` names, whether it is in the sheet, and its place there.
type Named = Vec<(&'static str, bool, usize)>;

/// Sorts the columns of a data frame and of its sheet: those that have a role, and the features. Also says whether
/// the samples are vouched to be independent. A table `among_others` need not have every column that is named.
#[pyfunction]
pub fn lay_out(
    table: Vec<String>,
    sheet: Vec<String>,
    how: Reading,
    among_others: bool,
) -> Result<(Named, Vec<usize>, bool)> {
    let has = |typed: &str| {
        !among_others || table.iter().chain(&sheet).any(|name| same_name(name, typed))
    };
    let options = how.options()?.within(has);
    let FrameLayout { roles, features } = FrameLayout::new(&table, &sheet, &options)?;
    let named = roles.into_iter().map(|(role, place)| match place {
        Place::Sheet(place) => (role.into(), true, place),
        Place::Table(place) => (role.into(), false, place),
    });
    Ok((named.collect(), features, options.is_independent()))
}

#[pymethods]
impl Data {
    /// Copies `blocks`, which stand side by side. Unnamed samples are 0, 1, ... and unnamed features x0, x1, ...
    #[new]
    fn new(
        shape: (usize, usize),
        blocks: &Bound<PyAny>,
        samples: Option<Vec<String>>,
        features: Option<Vec<String>>,
    ) -> Result<Self> {
        let (n_rows, n_columns) = shape;
        let mut values = Vec::new();
        limits::reserve_cells(&mut values, n_rows.saturating_mul(n_columns))?;
        for block in blocks.try_iter()? {
            match block?.extract()? {
                Block::Single(block) => append(&mut values, block.as_array(), |value| value),
                Block::Double(block) => append(&mut values, block.as_array(), |value| value as f32),
            }
        }
        let table = Table {
            samples: samples.unwrap_or_else(|| (0..n_rows).map(|row| row.to_string()).collect()),
            features: features.unwrap_or_else(|| (0..n_columns).map(|j| format!("x{j}")).collect()),
            descriptions: None,
            values: Matrix::new(n_rows, n_columns, values),
        };
        Ok(Self(Input { table, ..Input::default() }))
    }

    /// Reads files as the command line does. Each may have a name.
    #[staticmethod]
    fn read(py: Python, paths: Vec<(Option<String>, PathBuf)>, how: Reading) -> Result<Self> {
        let options = how.options()?;
        Ok(Self(py.detach(|| markersift_io::read_all(&paths, &options))?))
    }

    /// Puts named tables side by side, and leaves them empty.
    #[staticmethod]
    fn join(py: Python, parts: Vec<(String, PyRefMut<Self>)>, how: Reading) -> Result<Self> {
        let parts = parts.into_iter().map(|(name, mut own)| (name, take(&mut own.0))).collect();
        let options = how.options()?;
        Ok(Self(py.detach(|| markersift_io::join(parts, &options))?))
    }

    /// Sets the column that the command line's option `role` names.
    fn annotate(&mut self, role: &str, name: String, values: Vec<String>) -> Result<()> {
        let role = role.parse().map_err(|_| Error::setting(role, "it names no column"))?;
        Ok(self.0.annotate(role, Annotation { name, values })?)
    }

    /// Adds a published list, from its file.
    fn read_signature(&mut self, path: PathBuf) -> Result<()> {
        self.0.signatures.push(markersift_io::read_signature(path)?);
        Ok(())
    }

    fn add_signature(&mut self, name: String, features: Vec<String>) {
        self.0.signatures.push(Signature { name, features });
    }

    /// Adds a column that holds some text.
    fn add_column(&mut self, name: String, values: Vec<String>, is_feature: bool) -> Result<()> {
        Ok(self.0.add_column(Annotation { name, values }, is_feature)?)
    }

    #[setter]
    fn set_independent(&mut self, independent: bool) {
        self.0.independent = independent;
    }

    #[getter]
    fn samples(&self) -> &[String] {
        &self.0.table.samples
    }

    #[setter]
    fn set_features(&mut self, names: Vec<String>) {
        self.0.table.features = names;
    }

    #[setter]
    fn set_descriptions(&mut self, names: Vec<String>) {
        self.0.table.descriptions = Some(names);
    }

    fn pack<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u8>> {
        PyArray1::from_vec(py, py.detach(|| pack(&self.0)))
    }

    #[staticmethod]
    fn unpack(py: Python, packed: PyReadonlyArray1<u8>) -> Result<Self> {
        let bytes = packed.as_slice().map_err(PyErr::from)?;
        Ok(Self(py.detach(|| unpack(bytes))?))
    }
}

impl Data {
    /// The data for a run on so many threads.
    pub fn take(&mut self, threads: usize) -> markersift_core::Result<Dataset> {
        limits::check_run(&self.0.table, threads)?;
        Ok(take(&mut self.0).into_dataset()?)
    }
}

/// Adds the columns of `block` to `values`.
fn append<T: Copy>(values: &mut Vec<f32>, block: ArrayView2<T>, narrow: impl Fn(T) -> f32) {
    if let Some(columns) = block.t().to_slice() {
        return values.extend(columns.iter().map(|&value| narrow(value)));
    }
    let start = values.len();
    values.resize(start + block.len(), 0.0);
    let mut target = ArrayViewMut2::from_shape(block.dim().f(), &mut values[start..])
        .expect("the room has the block's size");
    let bands =
        target.axis_chunks_iter_mut(Axis(0), BAND).zip(block.axis_chunks_iter(Axis(0), BAND));
    for (mut target, source) in bands {
        for (mut target, source) in target.columns_mut().into_iter().zip(source.columns()) {
            target.zip_mut_with(&source, |target, &value| *target = narrow(value));
        }
    }
}
