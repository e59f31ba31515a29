//! What people and instruments write where there is no number.

use super::{is_in, squeezed};

/// Numbers that are written for "no value".
pub const MISSING_CODES: [f32; 14] = [
    -1.0, -9.0, -99.0, -666.0, -888.0, -999.0, -9999.0, -99_999.0, -999_999.0, 99.0, 999.0, 9999.0,
    99_999.0, 999_999.0,
];

/// Whether a cell says that there is no value.
pub fn is_missing(cell: &str) -> bool {
    const MARKS: [&str; 8] = ["", "NA", "NaN", "N/A", "null", "?", "#N/A", "<NA>"];
    let cell = cell.trim();
    MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// Whether a cell says that there was too little to measure, as `<LOD`, `n.d.` and `<0.5` do.
pub fn is_undetected(cell: &str) -> bool {
    const WORDS: &str = "nd nq nf bdl bld blq bql bloq blod lod loq llod lloq ldl mdl dl notdetected nondetect nondetected \
        undetected undetectable notdetectable notfound belowlod belowloq belowllod belowlloq belowdetection \
        belowdetectionlimit belowlimitofdetection";
    // A unit may follow the number.
    let is_bound = |rest: &str| {
        rest.trim_start_matches(['=', ' ', '.']).starts_with(|c: char| c.is_ascii_digit())
    };
    let cell = cell.trim();
    cell.strip_prefix(['<', '≤']).is_some_and(is_bound)
        || cell.eq_ignore_ascii_case("OOR <")
        || cell.len() < 30 && !cell.starts_with('>') && is_in(&squeezed(cell), WORDS)
}

/// Whether a cell says so in the words of qPCR, where little of a target makes for many cycles.
pub fn is_no_cycle(cell: &str) -> bool {
    cell.len() < 20 && is_in(&squeezed(cell), "undetermined undet noct nocq noamp noamplification")
}
