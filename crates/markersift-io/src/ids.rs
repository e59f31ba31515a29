//! Pairs sample ids that a tool has respelled: R's names, and ids within a path or a longer heading.

use std::collections::{HashMap, HashSet};

use markersift_core::data::level_key;

const WITHIN: &str = "a path, an ending or a prefix";

/// An id of a table, and the id of a sheet that it stands for, both as keys.
pub(crate) type Pair<'a> = (&'a str, &'a str);

/// The ids that one side writes in another way than the other. They need not pair one to one.
#[derive(Default)]
pub(crate) struct Respelled<'a> {
    pub pairs: Vec<Pair<'a>>,
    /// What the two differ in, for a note.
    pub difference: &'static str,
}

impl<'a> Respelled<'a> {
    pub fn new(table: &'a HashSet<String>, sheet: &'a HashSet<String>) -> Self {
        let [own, listed] = [table.difference(sheet), sheet.difference(table)]
            .map(|ids| ids.map(String::as_str).collect::<Vec<_>>());
        let either_way = |pair: fn(&[&'a str], &[&'a str]) -> Vec<Pair<'a>>| {
            let (forth, back) = (pair(&own, &listed), pair(&listed, &own));
            let back: Vec<Pair> = back.into_iter().map(|(listed, own)| (own, listed)).collect();
            let mut pairs = if forth.len() >= back.len() { forth } else { back };
            pairs.sort_unstable();
            pairs
        };
        let by_r = either_way(as_r_writes);
        if !by_r.is_empty() || !table.is_disjoint(sheet) {
            return Self { pairs: by_r, difference: "R's dots or leading X" };
        }
        // A tool adds its words to every id, so a few that hold another's are chance.
        let pairs = either_way(holding);
        if 2 * pairs.len() < own.len().min(listed.len()) {
            return Self::default();
        }
        Self { pairs, difference: WITHIN }
    }

    /// An id that is paired with several, and those. A sheet `of_subjects` may have several samples to an id.
    pub fn contested(&self, of_subjects: bool) -> Option<(&'a str, Vec<&'a str>)> {
        let n_ways = if of_subjects && self.difference == WITHIN { 1 } else { 2 };
        let both_ways = || {
            self.pairs
                .iter()
                .flat_map(|&(own, listed)| [(own, listed), (listed, own)].into_iter().take(n_ways))
        };
        let mut partners: HashMap<&str, Vec<&str>> = HashMap::new();
        both_ways().for_each(|(id, partner)| partners.entry(id).or_default().push(partner));
        let (id, _) = both_ways().find(|(id, _)| partners[id].len() > 1)?;
        partners.remove_entry(id)
    }
}

/// The runs of letters and digits in an id.
pub(crate) fn words(id: &str) -> impl DoubleEndedIterator<Item = &str> {
    id.split(|mark: char| !mark.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Each of `written` that R's `make.names` gives for one of `plain`, with that one.
fn as_r_writes<'a>(written: &[&'a str], plain: &[&'a str]) -> Vec<Pair<'a>> {
    let mut by_dotted: HashMap<String, Vec<&str>> = HashMap::new();
    for id in plain {
        let dotted = id.replace(|mark: char| !mark.is_alphanumeric() && mark != '_', ".");
        by_dotted.entry(dotted).or_default().push(id);
    }
    // R also calls nameless columns X1, X2 and so on, and those tell only a position.
    let is_numbered = ["x1", "x2", "x3"].iter().all(|name| written.contains(name));
    let sources = |id: &str| {
        by_dotted.get(id).or_else(|| {
            let rest = id
                .strip_prefix('x')
                .filter(|rest| !is_numbered && !rest.starts_with(char::is_alphabetic))?;
            by_dotted.get(rest).or_else(|| by_dotted.get(&level_key(rest)))
        })
    };
    written
        .iter()
        .flat_map(|&id| sources(id).into_iter().flatten().map(move |&source| (id, source)))
        .collect()
}

/// Each of `long` that has one of `short` as whole words, with the longest that it has.
fn holding<'a>(long: &[&'a str], short: &[&'a str]) -> Vec<Pair<'a>> {
    /// More words than any path has. It bounds the work on a column of prose.
    const MAX_WORDS: usize = 24;
    let words = |id: &'a str| -> Vec<&'a str> { words(id).rev().take(MAX_WORDS).collect() };
    let mut by_words: HashMap<Vec<&str>, Vec<&str>> = HashMap::new();
    // A number is a word of too many names, such as miR-21.
    for id in short.iter().filter(|id| id.parse::<f64>().is_err()) {
        by_words.entry(words(id)).or_default().push(id);
    }
    let mut pairs = Vec::new();
    for &id in long {
        let words = words(id);
        let held = |length| -> HashSet<&str> {
            words.windows(length).filter_map(|run| by_words.get(run)).flatten().copied().collect()
        };
        // With as many words, the two differ in a mark, as CD4+ and CD4- do.
        let longest = (1..words.len()).rev().map(held).find(|held| !held.is_empty());
        pairs.extend(longest.into_iter().flatten().map(|held| (id, held)));
    }
    pairs
}
