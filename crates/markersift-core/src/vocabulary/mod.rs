//! Every list of words by which a cell, a label or a column's name is understood.

mod cells;
mod columns;
mod labels;
mod status;
pub mod tables;

pub use cells::{MISSING_CODES, is_missing, is_no_cycle, is_undetected};
pub use columns::{
    Meaning, is_of_assay, is_of_marker, is_subject, may_be_gene, meaning, mentions_an_endpoint,
    share_a_word,
};
pub use labels::{Claim, claim, is_placeholder, is_quality_control};
pub use status::{Status, counts_the_censored, status};

/// Whether `word` is one of the space-separated `words`, whatever its case.
fn is_in(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

/// The letters and digits of `text`, in lower case.
fn squeezed(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The words of `text`, in lower case. Punctuation parts them, and so does a capital after a small letter.
fn split_words(text: &str) -> Vec<String> {
    let (mut words, mut before) = (Vec::<String>::new(), ' ');
    for c in text.chars() {
        let goes_on = before.is_alphanumeric() && !(before.is_lowercase() && c.is_uppercase());
        match words.last_mut() {
            _ if !c.is_alphanumeric() => {}
            Some(word) if goes_on => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        before = c;
    }
    words
}
