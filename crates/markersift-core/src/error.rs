//! What can go wrong, in words that name the place and the remedy.

use crate::message;
use crate::message::{Message, option};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run stopped. Front ends map each kind to an exit status or an exception.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
pub enum Error {
    /// The call is wrong, whatever the data.
    Setting {
        /// The option's command-line name, without the dashes.
        option: String,
        /// What is wrong, and the remedy.
        problem: Message,
    },
    /// The data cannot be used as asked.
    Data(Message),
    /// A stored model or result is damaged, or from a newer release.
    Stored(String),
    /// The user stopped the run.
    Cancelled,
}

impl Error {
    /// An error in the value of one option.
    pub fn setting(option: &str, problem: impl Into<Message>) -> Self {
        Self::Setting { option: option.to_owned(), problem: problem.into() }
    }

    /// An error in the data.
    pub fn data(problem: impl Into<Message>) -> Self {
        Self::Data(problem.into())
    }

    /// What to tell the user.
    pub fn message(&self) -> Message {
        match self {
            Self::Setting { option: name, problem } => {
                message![option(name), ": ", problem.clone()]
            }
            Self::Data(problem) => problem.clone(),
            Self::Stored(problem) => problem.as_str().into(),
            Self::Cancelled => "interrupted".into(),
        }
    }
}

/// The one of `known` that is most like `typed`, if any is close.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// ` (did you mean "x"?)` for the closest of `known`, or nothing when none is close.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    closest(typed, known).map_or_else(String::new, |name| format!(" (did you mean \"{name}\"?)"))
}
