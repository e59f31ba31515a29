//! The library's plain values as Python's.

use markersift_core::Error;
use markersift_core::data::Scores;
use markersift_core::message::{Message, Note, Part};
use markersift_report::Image;
use markersift_report::tables::{Cell, Frame};
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;

/// Each part of a message: its kind, its words or an option's name, and an option's value.
pub type Parts = Vec<(&'static str, String, String)>;
/// Whether each note is a warning, and its message.
pub type Notes = Vec<(bool, Parts)>;
/// Each figure's name, SVG and PNG.
pub type Images = Vec<(&'static str, String, Vec<u8>)>;
/// Named columns.
pub type Columns = Vec<(String, Vec<Py<PyAny>>)>;
/// Column numbers, best first, and their scores.
pub type Ranked<'py> = (Bound<'py, PyArray1<isize>>, Bound<'py, PyArray1<f64>>);

pub fn parts(message: &Message) -> Parts {
    let plain = |part: &Part| match part.clone() {
        Part::Text(text) => ("text", text, String::new()),
        Part::Option(name) => ("option", name, String::new()),
        Part::Switch(name) => ("switch", name, String::new()),
        Part::Setting(name, value) => ("setting", name, value),
    };
    message.parts().iter().map(plain).collect()
}

pub fn notes(notes: &[Note]) -> Notes {
    notes.iter().map(|note| (note.is_warning(), parts(note.message()))).collect()
}

pub fn columns(py: Python, Frame(columns): Frame) -> PyResult<Columns> {
    let value = |cell: Cell| match cell {
        Cell::Empty => Ok(py.None()),
        Cell::Text(text) => text.into_py_any(py),
        Cell::Count(count) => count.into_py_any(py),
        Cell::Number(number) | Cell::Exact(number) => number.into_py_any(py),
    };
    let column = |(name, cells): (String, Vec<Cell>)| {
        Ok((name, cells.into_iter().map(value).collect::<PyResult<_>>()?))
    };
    columns.into_iter().map(column).collect()
}

pub fn images(all: Vec<Image>) -> Images {
    all.into_iter().map(|Image { name, svg, png }| (name, svg, png)).collect()
}

pub fn ranked<'py>(py: Python<'py>, ranking: &[(usize, f64)]) -> Ranked<'py> {
    let columns = PyArray1::from_iter(py, ranking.iter().map(|&(column, _)| column as isize));
    (columns, PyArray1::from_iter(py, ranking.iter().map(|&(_, score)| score)))
}

pub fn scores<'py>(py: Python<'py>, scores: &Scores) -> Bound<'py, PyArray2<f64>> {
    let shape = (scores.rows().len(), scores.n_classes());
    Array2::from_shape_fn(shape, |(row, class)| scores.row(row)[class]).into_pyarray(py)
}

/// Bytes for another process. Unlike JSON they keep NaN, and a table stays near its size.
pub fn pack(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("memory takes any value")
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(rmp_serde::from_slice(bytes).map_err(|error| {
        Error::Stored(format!("this is damaged, or from another release of markersift: {error}"))
    })?)
}
