//! What a cell of text stands for, however it was typed.

use unicode_normalization::UnicodeNormalization;

use crate::vocabulary::{is_no_cycle, is_undetected};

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

/// A number as it is typed in a sample sheet, where a decimal comma is as common as a point. 1,200 could be either of
/// two numbers, so it is none unless commas are known to be decimal.
pub fn typed_number(cell: &str, are_commas_decimal: bool) -> Option<f64> {
    let is_grouped =
        |(whole, part): (&str, &str)| part.len() == 3 && whole.trim_start_matches('-') != "0";
    if !are_commas_decimal && cell.trim().split_once(',').is_some_and(is_grouped) {
        return None;
    }
    let number = cell.trim().replacen(',', ".", 1).replacen('−', "-", 1).parse::<f64>().ok()?;
    (number as f32).is_finite().then_some(number + 0.0)
}

/// Turns qPCR cycles into log2 amounts, but for a constant.
pub fn negate_cycles(cycles: &mut [f32]) {
    for value in cycles {
        *value = Undetected::of(*value).map_or(0.0 - *value, |_| Undetected::Amount.value());
    }
}

/// A cell that says that there was too little to measure. In a matrix it is a NaN of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Undetected {
    /// As `<LOD` says it.
    Amount,
    /// As qPCR's `Undetermined` says it.
    Cycle,
}

impl Undetected {
    const FIRST_NAN: u32 = 0x7fc0_0010;

    /// What `cell` says, if it says so.
    pub fn parse(cell: &str) -> Option<Self> {
        is_no_cycle(cell)
            .then_some(Self::Cycle)
            .or_else(|| is_undetected(cell).then_some(Self::Amount))
    }

    /// The NaN that stands for it.
    pub fn value(self) -> f32 {
        f32::from_bits(Self::FIRST_NAN + self as u32)
    }

    /// What `value` stands for, if it is one of those.
    #[inline]
    pub fn of(value: f32) -> Option<Self> {
        [Self::Amount, Self::Cycle]
            .get(value.to_bits().wrapping_sub(Self::FIRST_NAN) as usize)
            .copied()
    }
}
