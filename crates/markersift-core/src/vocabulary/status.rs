//! What a status column says of the event.

use super::{is_in, split_words, squeezed};

const EVENTS: &str = "dead death deceased died event expired failed failure metastasis progressed progression \
    recurred recurrence relapse relapsed";
const CENSORED: &str = "alive censor censored living ned survived survivor";
const NEGATIONS: &str = "free no non not without";

/// What one value says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The event came.
    Event,
    /// It did not.
    Censored,
    /// Whatever the column's name asks is so.
    Yes,
    /// It is not.
    No,
}

/// What `value` says, if that is plain. cBioPortal writes a 0 or a 1 before the words.
pub fn status(value: &str) -> Option<Status> {
    let words = split_words(value);
    let has = |list: &str| words.iter().any(|word| is_in(word, list));
    match value.trim() {
        value if is_in(value, "1 t true y yes") => Some(Status::Yes),
        value if is_in(value, "0 f false n no") => Some(Status::No),
        value if value.starts_with("1:") => Some(Status::Event),
        value if value.starts_with("0:") || is_in(&squeezed(value), "diseasefree") => {
            Some(Status::Censored)
        }
        _ if has(EVENTS) == has(CENSORED) => None,
        _ => Some(if has(EVENTS) != has(NEGATIONS) { Status::Event } else { Status::Censored }),
    }
}

/// Whether a "yes" in a column of this name may well mean that there was no event.
pub fn counts_the_censored(name: &str) -> bool {
    let is_sign = |word: &String| {
        is_in(word, CENSORED) || is_in(word, "cens censoring censorship cnsr survive")
    };
    split_words(name).iter().any(is_sign)
}
