//! Finds the features of published lists in the table.

use std::collections::{BTreeSet, HashMap};

use crate::data::{Signature, list_some, unversioned};
use crate::message::Note;
use crate::study::{FoundSignature, Study};
use crate::{Error, Result};

/// A name stands for every feature that has it as its own or as its second name, whatever its case or version.
pub fn find(study: &mut Study, signatures: Vec<Signature>, notes: &mut Vec<Note>) -> Result<()> {
    let key = |name: &str| unversioned(name.trim()).to_lowercase();
    let mut features: HashMap<String, Vec<usize>> = HashMap::new();
    for (candidate, &j) in study.candidates.iter().enumerate().filter(|_| !signatures.is_empty()) {
        let name = &*study.names[j];
        let stem = name.split_once(['|', '#']).map(|(stem, _)| stem);
        let own = study
            .tables
            .name(study.tables.of(j))
            .and_then(|table| name.strip_prefix(table)?.strip_prefix(':'));
        let second = study.descriptions.as_ref().map(|all| &*all[j]);
        [name]
            .into_iter()
            .chain(stem)
            .chain(own)
            .chain(second)
            .for_each(|name| features.entry(key(name)).or_default().push(candidate));
    }
    for Signature { name, features: wanted } in signatures {
        let is_taken = |name: &String| study.signatures.iter().any(|own| own.name == *name);
        let numbered = (2..).map(|number| format!("{name} {number}"));
        let name = [name.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| !is_taken(name))
            .unwrap_or_default();
        let found: BTreeSet<usize> =
            wanted.iter().filter_map(|own| features.get(&key(own))).flatten().copied().collect();
        let absent: Vec<String> =
            wanted.iter().filter(|own| !features.contains_key(&key(own))).cloned().collect();
        if found.is_empty() {
            return Err(Error::setting(
                "signature",
                format!(
                    "the table has no feature of \"{name}\", which lists {}",
                    if wanted.is_empty() { "nothing".into() } else { list_some(&wanted) }
                ),
            ));
        } else if !absent.is_empty() {
            notes.push(Note::warning(format!(
                "The table lacks {} of the {} features of \"{name}\", or they do not vary: {}.",
                absent.len(),
                wanted.len(),
                list_some(&absent)
            )));
        }
        study.signatures.push(FoundSignature {
            name,
            features: found.into_iter().collect(),
            absent,
        });
    }
    Ok(())
}
