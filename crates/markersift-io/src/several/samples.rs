//! Finds the samples that several tables share: by their row of the sheet, or by their ids.

use std::collections::{BTreeSet, HashMap, HashSet};

use markersift_core::data::{level_key, list_some};
use markersift_core::message::Note;
use markersift_core::vocabulary::tables::REPEATED_IDS;

use crate::Input;

use crate::error::{Result, refuse};
use crate::ids::Respelled;

pub(super) struct Shared {
    /// For each table, the rows of the samples that all have, in the order of the first.
    pub rows: Vec<Vec<usize>>,
    /// For each table, how many of the others' samples it lacks.
    pub n_lacking: Vec<usize>,
    pub n_left_out: usize,
}

impl Shared {
    pub fn new(parts: &[(String, Input)], notes: &mut Vec<Note>) -> Result<Self> {
        let keys = by_sheet(parts).unwrap_or_else(|| by_id(parts, notes));
        let places: Vec<HashMap<&String, usize>> =
            keys.iter().map(|own| own.iter().zip(0..).collect()).collect();
        let is_shared = |key: &&String| places.iter().all(|own| own.contains_key(key));
        for ((name, input), keys) in parts.iter().zip(&keys).filter(|_| parts.len() > 1) {
            let mut seen = HashSet::new();
            if let Some(row) = keys.iter().position(|key| is_shared(&key) && !seen.insert(key)) {
                refuse!(
                    "the table \"{name}\" has \"{}\" more than once, so it cannot be joined to the others; give each sample its own id",
                    ids(input)[row]
                );
            }
        }
        let rows: Vec<Vec<usize>> = match parts {
            [(_, only)] => vec![(0..only.table.samples.len()).collect()],
            _ => places
                .iter()
                .map(|own| keys[0].iter().filter(is_shared).map(|key| own[key]).collect())
                .collect(),
        };
        if rows[0].is_empty() {
            let each = parts.iter().map(|(name, own)| {
                format!("\"{name}\" has {}", list_some(own.table.samples.iter().take(3)))
            });
            refuse!(
                "no sample is in every table: {}. Make their ids the same, or give a sample sheet with a column for each",
                each.collect::<Vec<_>>().join("; ")
            );
        }

        let all =
            keys.iter().zip(parts).flat_map(|(keys, (_, own))| keys.iter().zip(&own.table.samples));
        let left_out: HashMap<&String, &String> =
            all.filter(|(key, _)| !is_shared(key)).rev().collect();
        let n_lacking: Vec<usize> = places
            .iter()
            .map(|own| left_out.keys().filter(|key| !own.contains_key(*key)).count())
            .collect();
        let (n_left_out, n_all) = (left_out.len(), left_out.len() + rows[0].len());
        if n_left_out > 0 {
            let each = parts
                .iter()
                .zip(&n_lacking)
                .filter(|(_, count)| **count > 0)
                .map(|((name, _), count)| format!("{count} not in \"{name}\""));
            let said = format!(
                "A sample takes part only if every table has it. Left out: {n_left_out} of {n_all} ({}): {}.",
                each.collect::<Vec<_>>().join(", "),
                list_some(left_out.into_values().collect::<BTreeSet<_>>())
            );
            notes.push(Note::warning(said));
        }
        Ok(Self { rows, n_lacking, n_left_out })
    }
}

/// The ids as they were written, repeats included.
fn ids(input: &Input) -> &[String] {
    input
        .others
        .iter()
        .find(|column| column.name == REPEATED_IDS)
        .map_or(&input.table.samples, |column| &column.values)
}

/// Each table's keys, if no row of the sheet has two samples of one table. The tables' own ids may then differ.
fn by_sheet(parts: &[(String, Input)]) -> Option<Vec<Vec<String>>> {
    let keys = |(_, input): &(String, Input)| {
        let (mut seen, rows) = (HashMap::new(), input.sheet_rows.iter().zip(ids(input)));
        let is_one_to_one =
            rows.clone().all(|(row, id)| row.is_none() || *seen.entry(row).or_insert(id) == id);
        let key = |(row, id): (&Option<usize>, &String)| {
            row.map_or_else(|| level_key(id), |row| format!("\0{row}"))
        };
        (is_one_to_one && !input.sheet_rows.is_empty()).then(|| rows.map(key).collect())
    };
    parts.iter().map(keys).collect()
}

/// Each table's ids, as the first table spells them.
fn by_id(parts: &[(String, Input)], notes: &mut Vec<Note>) -> Vec<Vec<String>> {
    let ((first_name, first), keys) = (&parts[0], |input: &Input| {
        ids(input).iter().map(|id| level_key(id)).collect::<HashSet<_>>()
    });
    let (exact, known): (HashSet<&String>, _) = (ids(first).iter().collect(), keys(first));
    let spelled: HashMap<String, &String> =
        ids(first).iter().map(|id| (level_key(id), id)).collect();
    let respell = |(name, input): &(String, Input)| {
        let own = keys(input);
        let respelled = Some(Respelled::new(&own, &known))
            .filter(|found| found.contested(false).is_none())
            .unwrap_or_default();
        notes.extend(respelled.pairs.first().map(|_| {
            Note::info(format!(
                "Joined \"{name}\" to \"{first_name}\" by ids that differ in {}.",
                respelled.difference
            ))
        }));
        let partners: HashMap<&str, &str> = respelled.pairs.into_iter().collect();
        let spell = |id: &String| {
            let key = level_key(id);
            let found =
                exact.get(id).or_else(|| spelled.get(partners.get(&*key).copied().unwrap_or(&key)));
            found.map_or(key.clone(), |&id| id.clone())
        };
        ids(input).iter().map(spell).collect()
    };
    parts.iter().map(respell).collect()
}
