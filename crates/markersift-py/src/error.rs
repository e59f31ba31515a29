//! The library's errors as Python's exceptions.

use std::io;

use markersift::folder;
use markersift_core::Error;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::{PyErr, import_exception};

use crate::convert::parts;

import_exception!(markersift._messages, SettingError);
import_exception!(markersift._messages, ResultExistsError);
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
        let message = (parts(&error.message()),);
        Self(match error {
            Error::Setting { .. } => SettingError::new_err(message),
            Error::Data(_) => DataError::new_err(message),
            Error::Stored(_) => FormatError::new_err(message),
            Error::Cancelled => PyKeyboardInterrupt::new_err(error.to_string()),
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
            folder::Error::Exists(_) => ResultExistsError::new_err((parts(&error.message()),)),
            folder::Error::HoldsModel(_) => ResultExistsError::new_err((parts(&error.message()),)),
            folder::Error::Io { cause, .. } => io::Error::new(cause.kind(), text).into(),
            folder::Error::NoModel(_) => io::Error::new(io::ErrorKind::NotFound, text).into(),
            folder::Error::Stored(..) => FormatError::new_err(text),
        })
    }
}
