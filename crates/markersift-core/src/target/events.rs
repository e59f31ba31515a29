//! From the cells of a status column to events. Nothing is guessed, since a wrong guess turns every result around.

use std::collections::BTreeMap;

use crate::data::{level_key, list_some};
use crate::message;
use crate::message::{Note, option};
use crate::vocabulary::{Status, counts_the_censored, status};
use crate::{Error, Result, did_you_mean};

/// The spelling of each value, by its [`level_key`].
type Values<'a> = BTreeMap<String, &'a str>;

/// Whether each of `cells` is an event, and the values that are. The user may have `named` those.
pub fn read(
    column: &str,
    cells: &[&str],
    named: &[String],
    notes: &mut Vec<Note>,
) -> Result<(Vec<bool>, Vec<String>)> {
    let mut values = Values::new();
    for &cell in cells {
        let spelling = values.entry(level_key(cell)).or_insert(cell);
        *spelling = cell.min(spelling);
    }
    let keys = if named.is_empty() {
        by_their_words(column, &values)?
    } else {
        by_name(column, &values, named)?
    };
    let (events, censored): (Values, Values) =
        values.into_iter().partition(|(key, _)| keys.contains(key));
    if censored.len() > 1 {
        notes.push(Note::Change(
            format!("Taken as censored: {}.", list_some(censored.values())).into(),
        ));
    }
    // A number is shown in its plainest form.
    let shown = |(key, spelling): (String, &str)| {
        if key.parse::<f64>().is_ok() { key } else { spelling.to_owned() }
    };
    let of_cell = cells.iter().map(|cell| keys.contains(&level_key(cell))).collect();
    Ok((of_cell, events.into_iter().map(shown).collect()))
}

fn by_name(column: &str, values: &Values, named: &[String]) -> Result<Vec<String>> {
    let lists = named.iter().map(|text| match values.contains_key(&level_key(text)) {
        true => vec![text.as_str()],
        false => text.split(',').collect(),
    });
    let find = |name: &str| {
        Some(level_key(name)).filter(|key| values.contains_key(key)).ok_or_else(|| {
            let (hint, all) =
                (did_you_mean(name, values.values().copied()), list_some(values.values()));
            Error::setting(
                "event-value",
                format!("\"{column}\" has no value \"{name}\"{hint}; it has {all}"),
            )
        })
    };
    lists.flatten().map(find).collect()
}

fn by_their_words(column: &str, values: &Values) -> Result<Vec<String>> {
    let said: Vec<Option<Status>> = values.keys().map(|key| status(key)).collect();
    let is_event = |status: &Option<Status>| matches!(status, Some(Status::Event | Status::Yes));
    let is_plain = |status: &Option<Status>| match status {
        Some(Status::Yes | Status::No) => !counts_the_censored(column),
        other => other.is_some(),
    };
    let are_apart = said.len() < 2 || said.len() == 2 && is_event(&said[0]) != is_event(&said[1]);
    if !(are_apart && said.iter().all(is_plain)) {
        let all = list_some(values.values());
        return Err(Error::Data(message![
            "it cannot be told which value of \"{column}\" is the event: it has {all}. Name it with ",
            option("event-value"),
            "; the others are then censored"
        ]));
    }
    Ok(values
        .keys()
        .zip(&said)
        .filter(|(_, status)| is_event(status))
        .map(|(key, _)| key.clone())
        .collect())
}
