//! Names of features and samples: repeats, and lists in messages.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use crate::random::Seed;

/// Tells repeats apart in order of appearance: `TP53`, `TP53#2`, `TP53#3`. A blank name is `feature` and its place.
///
/// A number is skipped when it would give a name that the list already has.
pub fn unique_names(names: &[String]) -> Vec<String> {
    if names.iter().any(String::is_empty) {
        let named = |(name, place): (&String, usize)| {
            if name.is_empty() { format!("feature {place}") } else { name.clone() }
        };
        return unique_names(&names.iter().zip(1..).map(named).collect::<Vec<_>>());
    }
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

/// Whether each of `names` is blank or is shared, given their [`unique_names`]. Such a name identifies nothing.
pub fn with_repeats(names: &[String], unique: &[String]) -> Vec<bool> {
    let renamed: HashSet<&String> =
        names.iter().zip(unique).filter(|(old, new)| old != new).map(|(old, _)| old).collect();
    names.iter().map(|name| !renamed.is_empty() && renamed.contains(name)).collect()
}

/// An Ensembl id without its version, as in `ENSG00000141510.18`. Any other name is itself.
pub fn unversioned(name: &str) -> &str {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_id = |id: &str| {
        id.starts_with("ENS") && id.len() >= 15 && id.get(id.len() - 11..).is_some_and(is_number)
    };
    name.rsplit_once('.')
        .filter(|(id, version)| is_id(id) && is_number(version))
        .map_or(name, |(id, _)| id)
}

/// The first few of `names` in quotes, for a message: `"a", "b" and 12 more`.
pub fn list_some(names: impl IntoIterator<Item = impl Display>) -> String {
    list_up_to(8, names)
}

/// The same, with up to `limit` names.
pub fn list_up_to(limit: usize, names: impl IntoIterator<Item = impl Display>) -> String {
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
}
