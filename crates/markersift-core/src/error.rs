//! What can go wrong, in words that name the place and the remedy.

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run stopped. Front ends map each kind to an exit status or an exception.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The call is wrong, whatever the data.
    #[error("--{option}: {problem}")]
    Setting {
        /// The option as the command line spells it, without the dashes.
        option: String,
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// The data cannot be used as asked.
    #[error("{0}")]
    Data(String),
    /// A stored model or result is damaged, or from a newer release.
    #[error("{0}")]
    Stored(String),
    /// The user stopped the run.
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// An error in the value of one option.
    pub fn setting(option: &str, problem: impl Into<String>) -> Self {
        Self::Setting { option: option.to_owned(), problem: problem.into() }
    }
}

/// ` (did you mean "x"?)` for the closest of `known`, or nothing when none is close.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, name)| format!(" (did you mean \"{name}\"?)"))
}
