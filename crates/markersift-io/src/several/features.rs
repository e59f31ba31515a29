//! The features of several tables under names that tell them apart, and the tables that a model needs.

use std::collections::{HashMap, HashSet};

use markersift_core::data::{list_some, qualified, unversioned};
use markersift_core::message::Note;
use markersift_core::predict::ModelTable;

use crate::error::{Result, refuse};
use crate::ids::words;
use crate::{Input, ReadOptions};

/// Each table's columns with their names. A name that several tables have takes its table's before it, unless the values
/// of the shared `rows` are the same too, as those of an age would be: such a column is taken once.
pub(super) fn columns(
    parts: &[(String, Input)],
    rows: &[Vec<usize>],
    options: &ReadOptions,
) -> Vec<Vec<(usize, String)>> {
    let mut places: HashMap<&String, Vec<(usize, usize)>> = HashMap::new();
    for (table, (_, own)) in
        parts.iter().enumerate().filter(|_| options.expected_features.is_empty())
    {
        own.table
            .features
            .iter()
            .enumerate()
            .for_each(|(j, name)| places.entry(name).or_default().push((table, j)));
    }
    let values = |(table, j): (usize, usize)| {
        rows[table].iter().map(move |&row| parts[table].1.table.values.column(j)[row].to_bits())
    };
    let of_table = |(table, (name, own)): (usize, &(String, Input))| {
        let named = |(j, feature): (usize, &String)| match places.get(feature).map(Vec::as_slice) {
            Some(all @ [first, .., last]) if first.0 != last.0 => {
                match all.iter().all(|&other| values(other).eq(values(*first))) {
                    true => (*first == (table, j)).then(|| (j, feature.clone())),
                    false => Some((j, qualified(name, feature))),
                }
            }
            _ => Some((j, feature.clone())),
        };
        own.table.features.iter().enumerate().filter_map(named).collect()
    };
    parts.iter().enumerate().map(of_table).collect()
}

/// The `parts` that a model needs, with its names for them and their features. One that only says something of the
/// samples keeps no feature.
pub(super) fn for_model(
    parts: Vec<(String, Input)>,
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<Vec<(String, Input)>> {
    let only = [ModelTable { name: String::new(), features: options.expected_features.clone() }];
    let tables =
        if options.expected_tables.is_empty() { &only[..] } else { &options.expected_tables };
    let mut served: Vec<Vec<&ModelTable>> = vec![Vec::new(); parts.len()];
    for table in tables.iter().filter(|own| !own.features.is_empty()) {
        served[serving(table, tables, &parts)?].push(table);
    }
    let mut known: HashSet<String> = parts
        .iter()
        .zip(&served)
        .filter(|(_, own)| !own.is_empty())
        .flat_map(|((_, own), _)| annotations(own))
        .collect();
    let mut needed = Vec::new();
    for ((name, mut input), served) in parts.into_iter().zip(served) {
        match served[..] {
            [] if annotations(&input)
                .into_iter()
                .filter(|name| known.insert(name.clone()))
                .count()
                == 0 =>
            {
                notes.push(Note::info(format!("The model does not need the table \"{name}\".")));
                continue;
            }
            [] => input.table.features.clear(),
            [table] if !table.name.is_empty() => {
                let wanted: HashSet<&str> =
                    table.features.iter().map(|own| unversioned(own)).collect();
                let is_wanted = |own: &str| wanted.contains(unversioned(own));
                let of_others: HashSet<&str> = tables
                    .iter()
                    .filter(|own| *own != table)
                    .flat_map(|own| &own.features)
                    .map(|own| unversioned(own))
                    .collect();
                for own in &mut input.table.features {
                    let longer = qualified(&table.name, own);
                    if !is_wanted(own)
                        && (is_wanted(&longer) || of_others.contains(unversioned(own)))
                    {
                        *own = longer;
                    }
                }
                needed.push((table.name.clone(), input));
                continue;
            }
            _ => {}
        }
        needed.push((name, input));
    }
    Ok(needed)
}

/// The names of the columns that options asked for.
fn annotations(input: &Input) -> Vec<String> {
    let columns =
        [&input.labels, &input.times, &input.groups, &input.align_on].into_iter().flatten();
    columns.chain(&input.covariates).map(|column| column.name.to_lowercase()).collect()
}

/// The place among `parts` of one of a model's `tables`: that with its name, or else with the most of its features.
fn serving(table: &ModelTable, tables: &[ModelTable], parts: &[(String, Input)]) -> Result<usize> {
    let is_called = |name: &str, table: &ModelTable| {
        let [name, own] = [name, &table.name]
            .map(|name| format!(" {} ", words(name).collect::<Vec<_>>().join(" ").to_lowercase()));
        name.contains(&own)
    };
    let prefix = qualified(&table.name, "");
    let wanted: HashSet<&str> = table
        .features
        .iter()
        .flat_map(|own| [&**own, own.strip_prefix(&prefix).unwrap_or(own)])
        .map(unversioned)
        .collect();
    // Two tables may have the same genes, and then only a name tells which is which.
    let has_twin = table.features.iter().any(|own| own.starts_with(&prefix));
    let claim = |(name, input): &(String, Input)| {
        let found = || input.table.features.iter().filter(|own| wanted.contains(unversioned(own)));
        let is_named = *name == table.name
            || is_called(name, table) && tables.iter().all(|other| other.name != *name);
        (
            found().next().is_some()
                && (is_named || !has_twin || found().any(|own| own.starts_with(&prefix))),
            is_named,
            found().count(),
        )
    };
    let claims: Vec<_> = parts.iter().map(claim).collect();
    let best = claims.iter().max().filter(|(is_fit, ..)| *is_fit);
    let places: Vec<usize> =
        (0..parts.len()).filter(|&place| Some(&claims[place]) == best).collect();
    let (name, some) = (&table.name, list_some(table.features.iter().take(3)));
    match places[..] {
        [place] => Ok(place),
        [] if claims.iter().all(|&(.., count)| count == 0) && !name.is_empty() => {
            refuse!(
                "the model needs the table \"{name}\", with features such as {some}; give it beside the others"
            )
        }
        [] if name.is_empty() => Ok(0),
        _ if name.is_empty() => refuse!("several tables have the model's features; give one"),
        _ => refuse!(
            "it is not clear which table is the model's \"{name}\"; give that table, under its name, as in {name}=FILE or as its key"
        ),
    }
}
