//! Why a file was not read.

use markersift_core::data::list_some;
use markersift_core::message::Message;
use markersift_core::{did_you_mean, message};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file was not read. Each message names the place and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The call is wrong: an option is missing, or names something that the file does not have.
    #[error("--{option}: {problem}")]
    Setting {
        /// The option as the command line spells it, without the dashes.
        option: &'static str,
        /// What is wrong, and the remedy.
        problem: Message,
    },
    /// The file cannot be opened, is damaged, is past a limit or holds values that cannot be used.
    #[error("{0}")]
    Data(Message),
}

impl Error {
    /// Puts the file's name before a fault of its content.
    pub(crate) fn in_file(self, file: &str) -> Self {
        match self {
            Self::Data(problem) => Self::Data(message!["{file}: ", problem]),
            setting => setting,
        }
    }
}

impl From<Error> for markersift_core::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Setting { option, problem } => Self::setting(option, problem),
            Error::Data(problem) => Self::Data(problem),
        }
    }
}

/// Returns an [`Error::Data`] with a formatted message, or with the parts in brackets as for `message!`.
macro_rules! refuse {
    ([$($part:expr),+ $(,)?]) => {
        return Err($crate::Error::Data(markersift_core::message![$($part),+]))
    };
    ($($message:tt)*) => { return Err($crate::Error::Data(format!($($message)*).into())) };
}
pub(crate) use refuse;

impl From<markersift_core::Error> for Error {
    fn from(error: markersift_core::Error) -> Self {
        Self::Data(error.message())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Data(format!("the file is cut short, damaged or unreadable ({error})").into())
    }
}

pub(crate) fn no_such_column(
    option: &'static str,
    typed: &str,
    known: &[impl AsRef<str>],
) -> Error {
    let names = || known.iter().map(AsRef::as_ref).filter(|name| !name.is_empty());
    let (hint, some) = (did_you_mean(typed, names()), list_some(names()));
    Error::Setting {
        option,
        problem: format!("there is no column or row \"{typed}\"{hint}; there are {some}").into(),
    }
}
