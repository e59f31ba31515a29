//! Whether the study can be cross-validated as asked, and in how many folds.

use crate::data::{SURVIVAL_SCORES, Scores, list_some};
use crate::message;
use crate::message::{Note, option, setting, switch};
use crate::metrics::OutOfFold;
use crate::random::Seed;
use crate::schema::Metric;
use crate::settings::Settings;
use crate::study::{Levels, OuterFolds, Study};
use crate::target::Target;
use crate::{Error, Result};

/// Each outer training set then has two of a class, which is the least that shows its spread.
const MIN_TO_VALIDATE: usize = 3;

pub fn settle(study: &Study, settings: &Settings, notes: &mut Vec<Note>) -> Result<OuterFolds> {
    let protocol = &settings.protocol;
    let count = match (&study.folds, protocol.no_validation) {
        (Some(_), true) => {
            return Err(Error::setting(
                "fold-column",
                message!["it does not go with ", switch("no-validation")],
            ));
        }
        (None, true) => 0,
        (Some(given), false) => given.names.len(),
        (None, false) if matches!(study.y, Target::Classes(_)) => {
            count_folds(study, protocol.folds, notes)?
        }
        (None, false) => count_folds_without_classes(study, protocol.folds, notes)?,
    };
    let outer = OuterFolds { count, seed: Seed(protocol.seed) };
    if let Some(given) = &study.folds {
        check_options(settings)?;
        check_given(study, given, outer, notes)?;
    }
    if count > 0 {
        check_has_pairs(study, outer, protocol.repeats)?;
    }
    if protocol.permutations > 0
        && (1..=20).all(|shuffle| outer.pass(study, shuffle, 0).0.y == study.y)
    {
        let problem = "outcomes are shuffled within each batch and given fold, and each of those has only one";
        return Err(Error::setting("permutations", problem));
    }
    Ok(outer)
}

fn count_folds(study: &Study, asked: usize, notes: &mut Vec<Note>) -> Result<usize> {
    let (counts, units) = (study.data().groups_by_stratum(), study.units());
    let fewer_than = |least: usize| -> Vec<&str> {
        study
            .label
            .classes
            .iter()
            .zip(&counts)
            .filter(|(_, count)| **count < least)
            .map(|(name, _)| &**name)
            .collect()
    };
    check_none_too_small(study, &fewer_than(MIN_TO_VALIDATE))?;
    let count = asked.min(counts.iter().copied().max().unwrap_or(0));
    if count < asked {
        notes.push(Note::info(format!(
            "The outer validation has {count} folds, since no class has {asked} {units}."
        )));
    }
    if !fewer_than(count).is_empty() {
        let sparse = list_some(fewer_than(count));
        notes.push(Note::info(format!("Some outer folds have none of {sparse}. Predictions are pooled over the folds, so each sample counts once.")));
    }
    Ok(count)
}

/// Each fold of a survival study needs an event, and another sample to compare it with.
fn count_folds_without_classes(
    study: &Study,
    asked: usize,
    notes: &mut Vec<Note>,
) -> Result<usize> {
    let (n_groups, n_telling, units) =
        (study.n_groups(), study.data().n_telling_groups(), study.units());
    let (size, most) = match study.y {
        Target::Survival(_) => (
            format!("{n_telling} of the {n_groups} {units} have an event"),
            n_telling.min(n_groups / 2),
        ),
        _ => (format!("there are {n_groups} {units}"), n_groups),
    };
    if n_telling < MIN_TO_VALIDATE || n_groups < 2 * MIN_TO_VALIDATE {
        return Err(Error::Data(message![
            "too small to validate, since {size}; ",
            switch("no-validation"),
            " gives a panel without a score"
        ]));
    } else if most < asked {
        notes.push(Note::info(format!("The outer validation has {most} folds, since {size}.")));
    }
    Ok(asked.min(most))
}

fn check_has_pairs(study: &Study, outer: OuterFolds, repeats: usize) -> Result<()> {
    let Target::Survival(_) = study.y else { return Ok(()) };
    let tied = OutOfFold::of_one_model(Scores::new(
        SURVIVAL_SCORES,
        vec![0.0; SURVIVAL_SCORES * study.ids.len()],
    ));
    let has_pairs = |repeat| {
        let held_out = OutOfFold { folds: outer.pass(study, 0, repeat).1.of_row, ..tied.clone() };
        Metric::Concordance.score(&study.y, &held_out).is_some()
    };
    (0..repeats).any(has_pairs).then_some(()).ok_or_else(|| {
        Error::data("no fold has an event and a sample that outlasts it, so risks cannot be compared; check the times, or use fewer folds")
    })
}

fn check_none_too_small(study: &Study, small: &[&str]) -> Result<()> {
    let Some(first) = small.first() else { return Ok(()) };
    let others: Vec<&str> = study
        .label
        .classes
        .iter()
        .map(String::as_str)
        .filter(|name| !small.contains(name))
        .collect();
    let remedy = match others[..] {
        [] | [_] => message![switch("no-validation"), " gives a panel without a score"],
        [other, ..] => message![
            "leave out with ",
            setting("classes", others.join(",")),
            ", or join with ",
            setting("merge", format!("NEW={first}+{other}"))
        ],
    };
    let (small, units) = (list_some(small), study.units());
    Err(Error::Data(message![
        "too small to validate, with fewer than {MIN_TO_VALIDATE} {units}: the class {small}; ",
        remedy
    ]))
}

fn check_options(settings: &Settings) -> Result<()> {
    let clash = |name, why| {
        Err(Error::setting(
            name,
            message!["it does not go with ", option("fold-column"), ", {why}"],
        ))
    };
    if settings.protocol.repeats > 1 {
        return clash("repeats", "whose folds are always the same");
    }
    if settings.is_given("folds") { clash("folds", "which gives the folds") } else { Ok(()) }
}

fn check_given(
    study: &Study,
    given: &Levels,
    outer: OuterFolds,
    notes: &mut Vec<Note>,
) -> Result<()> {
    let (data, folds) = outer.pass(study, 0, 0);
    if folds.count < 2 {
        return Err(Error::data("the fold column has one value; at least two folds are needed"));
    }
    let is_divided =
        |rows: &Vec<usize>| rows.iter().any(|&row| given.of_row[row] != given.of_row[rows[0]]);
    let subjects = study.subjects.iter().flat_map(Levels::rows_by_level);
    if let Some(rows) = subjects.into_iter().find(is_divided) {
        let ids = list_some(rows.iter().map(|&row| &study.ids[row]));
        return Err(Error::data(format!(
            "the samples {ids} are one group, but the fold column splits them; put them in one fold"
        )));
    }
    if data.rows_by_group().iter().any(is_divided) {
        notes.push(Note::Change("The given folds divide copies, so a fold's model does not learn from the copies of its samples.".into()));
    }
    for (fold, name) in given.names.iter().enumerate() {
        let training = data.with_rows(&folds.training(&data, &[fold]));
        if !matches!(study.y, Target::Classes(_)) && training.n_telling_groups() < 2 {
            return Err(Error::data(format!(
                "fewer than two samples or events lie outside the fold \"{name}\", so nothing could be learned for it; use other folds"
            )));
        } else if let Target::Classes(y) = &training.y
            && let Some(class) = y.sizes().iter().position(|&size| size == 0)
        {
            let class = &study.label.classes[class];
            return Err(Error::Data(message![
                "every sample of the class \"{class}\" is in the fold \"{name}\", so nothing could learn it; use other folds, or leave it out with ",
                option("classes")
            ]));
        }
    }
    Ok(())
}
