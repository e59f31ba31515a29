//! What to call tables that come as files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::{Result, refuse};

/// The given name, or else what tells the file from the others: `mrna` for `study_mrna.csv` beside `study_protein.csv`.
pub(super) fn of_files(paths: &[(Option<String>, PathBuf)]) -> Result<Vec<String>> {
    let folder = |path: &Path| {
        path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned()
    };
    for part in [stem, folder] {
        let found = without_shared_words(paths.iter().map(|(_, path)| part(path)).collect());
        let names: Vec<String> = paths
            .iter()
            .zip(found)
            .map(|((given, _), found)| given.clone().unwrap_or(found))
            .collect();
        if names.iter().filter(|name| !name.is_empty()).collect::<HashSet<_>>().len() == names.len()
        {
            return Ok(names);
        }
    }
    refuse!("two tables have the same name; give each its own, as in mrna=counts.tsv")
}

fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let unpacked = name.trim_end_matches(".gz").trim_end_matches(".zip");
    unpacked.rsplit_once('.').map_or(unpacked, |(stem, _)| stem).into()
}

fn without_shared_words(names: Vec<String>) -> Vec<String> {
    let words: Vec<Vec<&str>> =
        names.iter().map(|name| name.split(['_', '-', '.', ' ']).collect()).collect();
    let is_shared = |word: &&str| words.iter().all(|own| own.contains(word));
    let short: Vec<String> = words
        .iter()
        .map(|own| {
            own.iter().copied().filter(|word| !is_shared(word)).collect::<Vec<_>>().join("_")
        })
        .collect();
    if short.iter().all(|name| name.starts_with(char::is_alphabetic)) { short } else { names }
}
