//! Names of features and samples: repeats, damage by spreadsheets, and lists in messages.

use std::collections::HashMap;
use std::fmt::Display;

use super::Note;
use crate::random::Seed;

/// Tells repeats apart in order of appearance: `TP53`, `TP53#2`, `TP53#3`.
///
/// A number is skipped when it would give a name that the list already has.
pub fn unique_names(names: &[String]) -> Vec<String> {
    // Most tables have no repeats, which their sorted hashes show quickly.
    let mut hashes: Vec<u64> = names.iter().map(|name| Seed(0).named(name).0).collect();
    hashes.sort_unstable();
    if hashes.windows(2).all(|pair| pair[0] != pair[1]) {
        return names.to_vec();
    }
    let mut last_number: HashMap<&str, u32> = names.iter().map(|name| (name.as_str(), 0)).collect();
    let mut unique = Vec::with_capacity(names.len());
    for name in names {
        let mut number = last_number[name.as_str()] + 1;
        let mut candidate = name.clone();
        while number > 1 {
            candidate = format!("{name}#{number}");
            if !last_number.contains_key(candidate.as_str()) {
                break;
            }
            number += 1;
        }
        last_number.insert(name, number);
        unique.push(candidate);
    }
    unique
}

/// A warning that lists the names that a spreadsheet has turned into dates, such as `2-Sep` for SEPT2.
pub fn date_warning(names: &[String]) -> Option<Note> {
    let dates: Vec<&String> = names.iter().filter(|name| is_date(name)).collect();
    (!dates.is_empty()).then(|| {
        Note::Warning(format!(
            "Some feature names look like dates, which spreadsheets make of genes such as SEPT2 and \
             MARCH1: {}. They are kept as written; restore them from the original file.",
            list_up_to(40, dates)
        ))
    })
}

fn is_date(name: &str) -> bool {
    const MONTHS: [&str; 13] = [
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec",
    ];
    let is_month = |part: &str| MONTHS.iter().any(|month| part.eq_ignore_ascii_case(month));
    let is_day = |part: &str| part.len() <= 2 && matches!(part.parse::<u8>(), Ok(1..=31));
    let is_year = |part: &str| part.len() == 4 && matches!(part.parse::<u16>(), Ok(1900..=2099));
    let mut parts = name.trim_end_matches(" 00:00:00").split(['-', '/', '.']).map(str::trim);
    match [parts.next(), parts.next(), parts.next(), parts.next()] {
        [Some(a), Some(b), None, _] => is_day(a) && is_month(b) || is_month(a) && is_day(b),
        [Some(a), Some(b), Some(c), None] if is_month(b) => is_day(a) && (is_day(c) || is_year(c)),
        [Some(a), Some(b), Some(c), None] => {
            is_day(b) && (is_year(a) && is_day(c) || is_day(a) && is_year(c))
        }
        _ => false,
    }
}

/// The first few of `names` in quotes, for a message: `"a", "b" and 12 more`.
pub fn list_some(names: impl IntoIterator<Item = impl Display>) -> String {
    list_up_to(8, names)
}

fn list_up_to(limit: usize, names: impl IntoIterator<Item = impl Display>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> =
        names.by_ref().take(limit).map(|name| format!("\"{name:.200}\"")).collect();
    match names.count() {
        0 => shown.join(", "),
        n_more => format!("{} and {n_more} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_never_take_a_real_name() {
        let names = ["TP53", "A", "TP53", "TP53#2", "TP53", "TP53#2"].map(String::from);
        assert_eq!(unique_names(&names), ["TP53", "A", "TP53#3", "TP53#2", "TP53#4", "TP53#2#2"]);
    }

    #[test]
    fn dates_are_told_from_genes() {
        for name in ["2-Sep", "Mar-01", "1-Mar-24", "2024-09-02", "2024-09-02 00:00:00", "9/2/2024"]
        {
            assert!(is_date(name), "{name}");
        }
        for name in ["SEPT2", "DEC1", "miR-21", "1.1.1.1", "2-3", "HLA-A", "1007_s_at"] {
            assert!(!is_date(name), "{name}");
        }
    }
}
