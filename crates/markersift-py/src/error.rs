//! The library's errors as Python's exceptions.

use std::io;

use markersift::folder;
use markersift_core::Error;
use pyo3::exceptions::{PyFileExistsError, PyKeyboardInterrupt};
use pyo3::{PyErr, import_exception};

import_exception!(markersift._messages, SettingError);
import_exception!(markersift._messages, DataError);
import_exception!(markersift._messages, FormatError);

pub type Result<T> = std::result::Result<T, Raised>;

/// An exception, which `?` can make of the library's errors.
pub struct Raised(PyErr);

impl From<Raised> for PyErr {
    fn from(Raised(error): Raised) -> Self {
        error
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for Raised {
    fn from(error: Error) -> Self {
        let text = error.to_string();
        Self(match error {
            Error::Setting { .. } => SettingError::new_err(text),
            Error::Data(_) => DataError::new_err(text),
            Error::Stored(_) => FormatError::new_err(text),
            Error::Cancelled => PyKeyboardInterrupt::new_err(text),
        })
    }
}

impl From<markersift_io::Error> for Raised {
    fn from(error: markersift_io::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<folder::Error> for Raised {
    fn from(error: folder::Error) -> Self {
        let text = error.to_string();
        Self(match error {
            folder::Error::Exists(_) => PyFileExistsError::new_err(text),
            folder::Error::Io { cause, .. } => io::Error::new(cause.kind(), text).into(),
            folder::Error::Stored(..) => FormatError::new_err(text),
        })
    }
}
