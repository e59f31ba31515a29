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

/// What `value` says, if that is plain. cBioPortal writes a 0 or a 1 before the words, which must not gainsay it.
pub fn status(value: &str) -> Option<Status> {
    let words = split_words(value);
    let has = |list: &str| words.iter().any(|word| is_in(word, list));
    let is_event = has(EVENTS) != has(NEGATIONS);
    let by_words = (has(EVENTS) != has(CENSORED)).then_some(if is_event {
        Status::Event
    } else {
        Status::Censored
    });
    match value.trim() {
        value if is_in(value, "1 t true y yes") => Some(Status::Yes),
        value if is_in(value, "0 f false n no") => Some(Status::No),
        value if value.starts_with("1:") => {
            (by_words != Some(Status::Censored)).then_some(Status::Event)
        }
        value if value.starts_with("0:") => {
            (by_words != Some(Status::Event)).then_some(Status::Censored)
        }
        value if is_in(&squeezed(value), "diseasefree") => Some(Status::Censored),
        _ => by_words,
    }
}

/// Whether a "yes" in a column of this name may well mean that there was no event.
pub fn counts_the_censored(name: &str) -> bool {
    let words = split_words(name);
    let has = |list: &str| words.iter().any(|word| is_in(word, list));
    // `relapse_free` asks for the opposite of `relapse_free_survival_status`.
    let is_of_status = words.last().is_some_and(|last| is_in(last, "event ind indicator status"));
    has(CENSORED)
        || has("cens censoring censorship cnsr survive no non not without")
        || has("free survival") && !is_of_status
}
