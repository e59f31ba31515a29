//! From the columns of a table to a [`Target`], with the names behind it.

use std::collections::BTreeMap;

use super::survival::median_event_time;
use super::{Classes, Labels, Numeric, Survival, Target, events};
use crate::data::{Annotation, Matrix, is_missing, level_key, list_some, missing_codes};
use crate::message;
use crate::message::{Note, option};
use crate::schema::{LabelOptions, OutcomeKind};
use crate::vocabulary::is_placeholder;
use crate::{Error, Result};

/// The columns that say what came of some samples.
#[derive(Clone, Copy, Debug)]
pub struct Observed<'a> {
    /// Each sample's id.
    pub ids: &'a [String],
    /// Its class, its number, or whether it had the event.
    pub column: &'a Annotation,
    /// For survival, its time.
    pub times: Option<&'a Annotation>,
}

/// The samples that have an outcome.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Their places among all, ascending.
    pub rows: Vec<usize>,
    /// Their outcomes.
    pub y: Target,
    /// The names behind those.
    pub label: Label,
}

/// The names behind a [`Target`].
#[derive(Clone, Debug, Default)]
pub struct Label {
    /// The column of classes, numbers or times.
    pub name: String,
    /// The classes, or the strata of another outcome.
    pub classes: Vec<String>,
    /// The labels that were merged into a class of another name, folded to lower case.
    pub merged: BTreeMap<String, u8>,
    /// Whether nothing said which of two classes is the positive one.
    pub is_positive_guessed: bool,
    /// For survival, the column of events.
    pub event_column: String,
    /// Its values that are events.
    pub event_values: Vec<String>,
    /// Whether the user named those.
    pub are_events_named: bool,
}

impl Outcome {
    /// Reads an outcome of `kind`, and adds to `notes` what was joined or left out.
    pub fn read(
        kind: OutcomeKind,
        observed: Observed,
        options: &LabelOptions,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        match (kind, observed.times) {
            (OutcomeKind::Classes, None) => Self::of_classes(observed.column, options, notes),
            (OutcomeKind::Numeric, None) => Self::of_numbers(observed, notes),
            (OutcomeKind::Survival, Some(times)) => {
                Self::of_survival(observed, times, options, notes)
            }
            (OutcomeKind::Survival, None) => {
                Err(Error::setting("time", message!["survival needs it, and ", option("event")]))
            }
            (_, Some(_)) => Err(Error::setting("time", "it applies to survival only")),
        }
    }

    /// Refuses an outcome that nothing could be learned from.
    pub fn check(&self) -> Result<()> {
        let Label { name, event_column, .. } = &self.label;
        Err(Error::Data(match &self.y {
            _ if self.rows.len() == 1 => message!["only one sample has an outcome"],
            Target::Numeric(y) if !y.varies() => {
                message!["the outcome \"{name}\" is the same for every sample"]
            }
            Target::Survival(y) if y.n_events() == 0 => message![
                "\"{event_column}\" has no events, so there is nothing to learn; ",
                option("event-value"),
                " can name another value as the event"
            ],
            Target::Survival(y) if y.by_time().count() == 1 && y.n_events() == y.times.len() => {
                message!["the time \"{name}\" is the same for every sample"]
            }
            _ => return Ok(()),
        }))
    }

    fn of_classes(
        column: &Annotation,
        options: &LabelOptions,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let Labels { names, of_sample, positive, is_positive_guessed } =
            Labels::new(column, options, notes)?;
        let (rows, of_row): (Vec<usize>, Vec<u8>) =
            of_sample.iter().enumerate().filter_map(|(row, class)| Some((row, (*class)?))).unzip();
        let keys =
            rows.iter().map(|&row| level_key(&column.values[row])).zip(of_row.iter().copied());
        let merged =
            keys.filter(|(key, class)| *key != level_key(&names[usize::from(*class)])).collect();
        let y = Target::Classes(Classes { positive, ..Classes::new(&of_row, names.len()) });
        let name = column.name.clone();
        Ok(Self {
            rows,
            y,
            label: Label { name, classes: names, merged, is_positive_guessed, ..Label::default() },
        })
    }

    fn of_numbers(Observed { ids, column, .. }: Observed, notes: &mut Vec<Note>) -> Result<Self> {
        let mut numbers = numbers(column, ids)?;
        empty_codes(&mut numbers, &column.name, ids, notes);
        let rows = rows_that_have(
            &format!("\"{}\"", column.name),
            ids,
            |row| numbers[row].is_some(),
            notes,
        )?;
        let y = Numeric::new(numbers.into_iter().flatten().collect());
        let label = Label::of_strata(column, &y.strata.names);
        Ok(Self { rows, y: Target::Numeric(y), label })
    }

    fn of_survival(
        Observed { ids, column, .. }: Observed,
        times: &Annotation,
        options: &LabelOptions,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let mut numbers = numbers(times, ids)?;
        if let Some(row) = numbers.iter().position(|time| time.is_some_and(|time| time < 0.0)) {
            let (id, cell, name) = (&ids[row], times.values[row].trim(), &times.name);
            return Err(Error::data(format!(
                "the sample \"{id}\" has {cell} as its \"{name}\", and a time cannot be negative; correct it, or leave it empty"
            )));
        }
        empty_codes(&mut numbers, &times.name, ids, notes);
        let is_whole = |row: usize| numbers[row].is_some() && !is_unknown(&column.values[row]);
        let rows = rows_that_have(
            &format!("\"{}\" or no \"{}\"", times.name, column.name),
            ids,
            is_whole,
            notes,
        )?;
        let cells: Vec<&str> = rows.iter().map(|&row| column.values[row].trim()).collect();
        let (events, event_values) =
            events::read(&column.name, &cells, &options.event_values, notes)?;
        let numbers: Vec<f64> = rows.iter().filter_map(|&row| numbers[row]).collect();
        let horizon = options.horizon.unwrap_or_else(|| usual_horizon(&numbers, &events));
        let y = Survival::new(numbers.into(), events.into(), horizon);
        let label = Label {
            event_column: column.name.clone(),
            event_values,
            are_events_named: !options.event_values.is_empty(),
            ..Label::of_strata(times, &y.strata.names)
        };
        Ok(Self { rows, y: Target::Survival(y), label })
    }
}

impl Label {
    fn of_strata(column: &Annotation, names: &[&str]) -> Self {
        Self {
            name: column.name.clone(),
            classes: names.iter().map(|&name| name.into()).collect(),
            ..Self::default()
        }
    }
}

fn is_unknown(cell: &str) -> bool {
    is_missing(cell) || is_placeholder(cell)
}

/// Each sample's number, if it has one. A word is refused.
fn numbers(column: &Annotation, ids: &[String]) -> Result<Vec<Option<f64>>> {
    let check = |((number, cell), id): ((Option<f64>, &String), &String)| match number {
        None if !is_unknown(cell) && cell.trim() != "-" => Err(Error::Data(message![
            format!(
                "the sample \"{id}\" has \"{cell}\" as its \"{}\"; use a plain number, or leave it empty. ",
                column.name
            ),
            "Classes go with ",
            option("label")
        ])),
        _ => Ok(number),
    };
    column.numbers().into_iter().zip(&column.values).zip(ids).map(check).collect()
}

/// Takes out what stands for "no value" in the column called `name`.
fn empty_codes(numbers: &mut [Option<f64>], name: &str, ids: &[String], notes: &mut Vec<Note>) {
    let cells = Matrix::from_fn(ids.len(), 1, |row, _| {
        numbers[row].map_or(f32::NAN, |number| number as f32)
    });
    let codes = missing_codes(&cells, &Default::default());
    codes.iter().for_each(|&(row, ..)| numbers[row] = None);
    let each =
        list_some(codes.iter().map(|&(row, _, code)| format!("{code} in {name} of {}", ids[row])));
    notes.extend(
        (!codes.is_empty())
            .then(|| Note::Change(message!["Taken as a code for a missing value: {each}."])),
    );
}

fn rows_that_have(
    what: &str,
    ids: &[String],
    has: impl Fn(usize) -> bool,
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>> {
    let (rows, others): (Vec<usize>, Vec<usize>) = (0..ids.len()).partition(|&row| has(row));
    if rows.is_empty() {
        return Err(Error::data(format!("every sample has no {what}")));
    } else if !others.is_empty() {
        let named = list_some(
            others.iter().map(|&row| &ids[row]).collect::<std::collections::BTreeSet<_>>(),
        );
        let (count, n) = (others.len(), ids.len());
        notes.push(Note::warning(format!(
            "Left out for having no {what}: {count} of {n} samples ({named})."
        )));
    }
    Ok(rows)
}

/// The median time of the events, to two digits if some event is no later than that and some sample outlasts it.
fn usual_horizon(times: &[f64], events: &[bool]) -> f64 {
    let median = median_event_time(times, events);
    let parts = |&horizon: &f64| {
        times.iter().any(|&time| time > horizon)
            && times.iter().zip(events).any(|(&time, &event)| event && time <= horizon)
    };
    format!("{median:.1e}").parse().ok().filter(parts).unwrap_or(median)
}
