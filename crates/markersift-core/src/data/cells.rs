//! What a cell of text stands for, however it was typed.

use unicode_normalization::UnicodeNormalization;

/// Whether a cell says that there is no value.
pub fn is_missing(cell: &str) -> bool {
    const MARKS: [&str; 8] = ["", "NA", "NaN", "N/A", "null", "?", "#N/A", "<NA>"];
    let cell = cell.trim();
    MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// What two spellings of one level share: case, spacing, the coding of accents and the form of a
/// number do not count.
pub fn level_key(cell: &str) -> String {
    let cell: String = cell.nfkc().collect();
    match level_number(&cell) {
        Some(number) => number.to_string(),
        None => cell.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase(),
    }
}

/// The number in a cell, unless it is too long to be exact.
pub fn level_number(cell: &str) -> Option<f64> {
    // Beyond 15 digits, different whole numbers (long ids) would round to the same one.
    let number = cell.trim().parse::<f64>().ok().filter(|number| number.abs() < 1e15)?;
    Some(number + 0.0)
}
