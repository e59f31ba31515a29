//! The checks of a study, one a file. Where a plain run would give a wrong score, a check does the right thing and says
//! so, or refuses with the option that settles the doubt. Whatever would fail in a late fold fails here.

mod batch;
mod codes;
mod columns;
mod copies;
mod dates;
mod effort;
mod empty;
mod extremes;
mod folds;
mod gaps;
mod inspect;
pub(crate) mod kind;
mod label_copy;
mod level;
mod likeness;
mod near_copies;
mod outcome_copy;
mod pipelines;
mod portable;
mod scale;
mod scaled_counts;
mod signatures;
mod strangers;
mod subjects;

pub use dates::warning as date_warning;
pub use inspect::Inspection;

use crate::data::Dataset;
use crate::message;
use crate::message::{Note, setting};
use crate::schema::{Confounding, Protocol};
use crate::settings::Settings;
use crate::study::{OuterFolds, Study};
use crate::{Error, Result};

const ACROSS_TABLES: &str = "Within each training set, features were tested against the outcome table by table (F test on \
    ranks), and those with a false discovery rate below one half in their own table were ranked together.";

/// Settles which samples and columns count, and what their values are.
pub(crate) fn study(
    mut dataset: Dataset,
    settings: &Settings,
    notes: &mut Vec<Note>,
) -> Result<Study> {
    dataset.check()?;
    notes.append(&mut dataset.notes);
    let (lists, source, n_given) = (
        std::mem::take(&mut dataset.signatures),
        dataset.source.take(),
        dataset.table.samples.len() + dataset.n_left_out,
    );
    if settings.protocol.no_validation && !lists.is_empty() {
        return Err(Error::setting("signature", "it is scored by cross-validation"));
    }
    if dataset.tables.count() > 1 && settings.protocol.portable {
        return Err(Error::setting("portable", "it compares the features of one table"));
    }
    codes::blank(&mut dataset, notes);
    empty::leave_out(&mut dataset, notes);
    let mut study = Study::new(dataset, settings, notes)?;
    notes.extend(dates::warning(&study.names));
    for table in 0..study.tables.count() {
        let Some(name) = study.tables.name(table).map(str::to_owned) else {
            values(&mut study, table, &settings.protocol, notes)?;
            continue;
        };
        let (mut own, n_said) = (Vec::new(), study.preparation.len());
        values(&mut study, table, &settings.protocol, &mut own).map_err(|error| match error {
            Error::Data(problem) => Error::Data(message!["{name}: ", problem]),
            other => other,
        })?;
        notes.extend(own.into_iter().map(|note| note.about(&name)));
        study
            .preparation
            .get_mut(n_said)
            .into_iter()
            .for_each(|said| *said = format!("{name}: {said}"));
    }
    gaps::of_covariates(&mut study, notes);
    study.preparation.extend((study.tables.count() > 1).then(|| ACROSS_TABLES.into()));
    extremes::describe(&mut study, notes);
    signatures::find(&mut study, lists, notes)?;
    (study.source, study.n_left_out) = (source, n_given - study.ids.len());
    Ok(study)
}

/// Settles one table's columns and what its values are.
fn values(
    study: &mut Study,
    table: usize,
    protocol: &Protocol,
    notes: &mut Vec<Note>,
) -> Result<()> {
    if study.candidates_of(table).is_empty() {
        return Err(Error::data("all its features are constant or empty; leave the table out"));
    }
    columns::set_aside(study, table, &protocol.features, notes)?;
    scale::settle(study, table, protocol, notes)?;
    level::check(study, table, protocol)?;
    scaled_counts::check(study, table, protocol)?;
    gaps::of_features(study, table, notes);
    Ok(())
}

/// Settles which samples belong together. Returns whether any do that the user did not say.
pub(crate) fn groups(study: &mut Study, notes: &mut Vec<Note>) -> Result<bool> {
    let before = study.n_groups();
    if study.independent {
        notes.extend(copies::warning(study));
    } else {
        let profiles = study.subjects.is_none().then(|| likeness::Profiles::new(study)).flatten();
        subjects::find(study, profiles.as_ref(), notes)?;
        copies::join(study, notes);
        if let Some(profiles) = profiles.filter(|_| study.subjects.is_none()) {
            near_copies::join(study, &profiles, notes);
        }
    }
    Ok(study.n_groups() < before)
}

/// Checks that the study can bear the validation and the pipelines, and settles its groups, effort and outer folds.
pub(crate) fn design(
    study: &mut Study,
    settings: &mut Settings,
    notes: &mut Vec<Note>,
) -> Result<(OuterFolds, Option<Confounding>)> {
    pipelines::check_sizes(study, settings)?;
    let before = notes.len();
    let found_groups = groups(study, notes)?;

    let why = notes[before..].iter().map(|note| message![" ", note.message().clone()]).collect();
    let checked = folds::settle(study, settings, notes).and_then(|outer| {
        effort::settle(study, settings, outer.count);
        pipelines::check(study, settings, outer, notes).map(|()| outer)
    });
    let outer = checked.map_err(|error| match error {
        Error::Data(problem) if found_groups => Error::Data(explain_groups(problem, why)),
        other => other,
    })?;
    batch::describe(study, notes);
    Ok((outer, batch::confounding(study, outer.seed, notes)))
}

/// A refusal comes before any note is shown, so it has to say where the groups came from.
fn explain_groups(problem: message::Message, why: message::Message) -> message::Message {
    let is_said = why.parts().contains(&setting("groups", "none").parts()[0]);
    let remedy = (!is_said)
        .then(|| message![" ", setting("groups", "none"), " takes the samples as independent."]);
    message![problem, ".", why, remedy.unwrap_or_default()]
}
