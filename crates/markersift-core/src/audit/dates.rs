//! Names of genes that a spreadsheet has turned into dates.

use crate::data::list_up_to;
use crate::message::Note;

/// A warning that lists the names that a spreadsheet has turned into dates, such as `2-Sep` for SEPT2.
pub fn warning(names: &[String]) -> Option<Note> {
    let dates: Vec<&String> = names.iter().filter(|name| is_date(name)).collect();
    (!dates.is_empty()).then(|| {
        Note::warning(format!(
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

#[cfg(test)]
mod tests {
    use super::*;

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
