//! The measure of text. PNG files use DejaVu Sans, which is built in (Bitstream Vera licence). SVG files ask for
//! Helvetica or Arial, as journals do. Those are narrower, so what fits in one fits in the other.

use std::sync::LazyLock;

use resvg::usvg::{Font, FontData, FontKey, FontResolver};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

pub const FAMILY: &str = "Helvetica, Arial, sans-serif";
pub const SIZE: f64 = 12.0;

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::new(dejavu::sans::regular()).expect("the font is built in"));

/// Gives the built-in font for any that is asked for.
pub struct Bundled;

impl FontResolver for Bundled {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(dejavu::sans::regular(), 0))
    }
}

/// The width of each character. One that the font lacks is square, and none is free, so a width bounds a length.
fn advances(text: impl Iterator<Item = char>) -> impl Iterator<Item = f64> {
    let glyphs = FONT.charmap();
    let metrics = FONT.glyph_metrics(Size::new(SIZE as f32), LocationRef::default());
    let advance = move |c: char| metrics.advance_width(glyphs.map(c)?);
    text.map(move |c| advance(c).map_or(SIZE, f64::from).max(2.0))
}

/// The width of `text`, in whole pixels.
pub fn width(text: &str) -> f64 {
    advances(text.chars()).sum::<f64>().ceil()
}

/// The width of the widest of `texts`.
pub fn widest(texts: &[String]) -> f64 {
    texts.iter().map(|text| width(text)).fold(0.0, f64::max)
}

/// `text` within `room`. It loses its middle, since long names often differ only at their ends.
pub fn fit(text: &str, room: f64) -> String {
    if width(text) <= room {
        return text.to_owned();
    }
    let count = |chars: &mut dyn Iterator<Item = char>| {
        let totals = advances(chars).scan(0.0, |total, advance| {
            *total += advance;
            Some(*total)
        });
        totals.take_while(|&total| total <= (room - SIZE) / 2.0).count()
    };
    let (head, tail) = (count(&mut text.chars()), count(&mut text.chars().rev()));
    let end = text.chars().skip(text.chars().count() - tail);
    text.chars().take(head).chain(['…']).chain(end).collect()
}

/// Each of `texts` within `room`. Those that would then read alike keep the place where they differ.
pub fn fit_all(texts: impl Iterator<Item = String>, room: f64) -> Vec<String> {
    let texts: Vec<Vec<char>> = texts.map(|text| text.chars().collect()).collect();
    let short: Vec<String> = texts.iter().map(|text| fit(&String::from_iter(text), room)).collect();
    let distinct = |(place, text): (usize, &Vec<char>)| {
        let alike =
            texts.iter().zip(&short).filter(|(other, own)| *other != text && **own == short[place]);
        let Some(shared) = alike
            .map(|(other, _)| other.iter().zip(text).take_while(|(a, b)| a == b).count())
            .max()
        else {
            return short[place].clone();
        };
        let mut label = String::from("…");
        for c in &text[shared.saturating_sub(6)..] {
            if width(&label) + 2.0 * SIZE > room {
                return label + "…";
            }
            label.push(*c);
        }
        label
    };
    texts.iter().enumerate().map(distinct).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_both_ends_within_its_room() {
        assert_eq!(fit("TP53", 100.0), "TP53");
        for middle in ["W", "基", "\u{301}"] {
            let short = fit(&format!("start{}end", middle.repeat(500)), 150.0);
            assert!(short.starts_with("start") && short.ends_with("end") && short.contains('…'));
            assert!((120.0..=150.0).contains(&width(&short)), "{short}");
        }
    }
}
