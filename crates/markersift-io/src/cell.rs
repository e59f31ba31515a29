//! What one cell holds, and how a table spells its numbers.

use markersift_core::data::{Undetected, is_missing};

/// Stands for a word among a grid's numbers. Like the next, it is a NaN that no number parses to.
pub(crate) const WORD: u32 = 0x7fc0_0001;
/// Stands for what was meant as a number and cannot be used as one, such as `Inf`, `>5` or `1,234.5`.
pub(crate) const BAD_NUMBER: u32 = 0x7fc0_0002;

/// Whether `value` is [`WORD`] or [`BAD_NUMBER`].
#[inline]
pub(crate) fn is_text(value: f32) -> bool {
    matches!(value.to_bits(), WORD | BAD_NUMBER)
}

/// Whether the words behind `value` are worth keeping. In a name or a label, `ND` is no missing value.
#[inline]
pub(crate) fn has_words(value: f32) -> bool {
    is_text(value) || Undetected::of(value).is_some()
}

/// The forms of number that some cells have shown.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spellings {
    /// Such as `12`.
    pub whole: bool,
    /// Such as `1.5`.
    pub point: bool,
    /// Such as `1,5`.
    pub comma: bool,
    /// Such as `1.234`, where the point might mark thousands.
    pub grouped_point: bool,
    /// Such as `1,234`, where the comma might mark thousands.
    pub grouped_comma: bool,
}

impl Spellings {
    pub fn or(self, other: Self) -> Self {
        Self {
            whole: self.whole | other.whole,
            point: self.point | other.point,
            comma: self.comma | other.comma,
            grouped_point: self.grouped_point | other.grouped_point,
            grouped_comma: self.grouped_comma | other.grouped_comma,
        }
    }
}

/// The number in `cell`, NaN if it is missing, or the stand-in for its text.
///
/// A number is read as 64 bits and then rounded, as it is on its way from a workbook or from Python.
#[inline]
pub(crate) fn parse(cell: &[u8], seen: &mut Spellings) -> f32 {
    let Some(number) = finite(cell) else { return parse_rare(cell, seen) };
    if is_grouped(cell, b'.') {
        seen.grouped_point = true;
    } else if number as i64 as f64 == number {
        seen.whole = true;
    } else if !seen.point {
        seen.point = cell.contains(&b'.');
    }
    // Adding zero turns -0 into 0.
    number as f32 + 0.0
}

#[inline]
fn finite(cell: &[u8]) -> Option<f64> {
    fast_float2::parse::<f64, _>(cell).ok().filter(|&number| (number as f32).is_finite())
}

#[inline]
fn is_grouped(cell: &[u8], mark: u8) -> bool {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    matches!(digits.len(), 5..=7)
        && digits[digits.len() - 4] == mark
        && digits[0] != b'0'
        && digits[digits.len() - 3..].iter().all(u8::is_ascii_digit)
}

fn parse_rare(cell: &[u8], seen: &mut Spellings) -> f32 {
    if let Some(number) = with_decimal_comma(cell) {
        *if is_grouped(cell, b',') { &mut seen.grouped_comma } else { &mut seen.comma } = true;
        return number as f32 + 0.0;
    }
    let text = String::from_utf8_lossy(cell);
    if is_missing(&text) {
        return f32::NAN;
    }
    if let Some(undetected) = Undetected::parse(&text) {
        return undetected.value();
    }
    // Spaces beyond ASCII and the typographic minus come with numbers pasted from documents.
    let plain = text.trim().replace('\u{2212}', "-");
    if plain != text {
        return parse(plain.as_bytes(), seen);
    }
    let mut bare = plain;
    bare.retain(|mark| !mark.is_whitespace() && !",.'’%$€£<>=()\"".contains(mark));
    let is_date = cell.len() == 10 && cell[2] == b'.' && cell[5] == b'.';
    f32::from_bits(if bare.parse::<f64>().is_ok() && !is_date { BAD_NUMBER } else { WORD })
}

fn with_decimal_comma(cell: &[u8]) -> Option<f64> {
    let comma = cell.iter().position(|&byte| byte == b',')?;
    let mut buffer = [0; 64];
    let pointed = buffer.get_mut(..cell.len())?;
    pointed.copy_from_slice(cell);
    pointed[comma] = b'.';
    finite(pointed)
}
