//! Whether the smallest training sets can bear the pipelines, and what those will have to make do with.

use crate::data::list_some;
use crate::learn::forest::Forest;
use crate::learn::knn::Knn;
use crate::message;
use crate::message::{Note, option, setting};
use crate::resample::few_neighbours_note;
use crate::settings::Settings;
use crate::study::{OuterFolds, Study};
use crate::target::{Target, Training};
use crate::tune::InnerFolds;
use crate::{Error, Result};

pub fn check_sizes(study: &Study, settings: &Settings) -> Result<()> {
    let n_candidates = study.candidates.len();
    let mut pipelines = settings.pipelines.iter().zip(settings.records());
    let Some((_, record)) =
        pipelines.find(|(pipeline, _)| pipeline.given_size() > Some(n_candidates))
    else {
        return Ok(());
    };
    let name = ["size", "size-per-class"].into_iter().find(|name| record.get(name).is_some());
    Err(Error::setting(
        name.unwrap_or("rule"),
        format!("the table has only {n_candidates} features that vary"),
    ))
}

pub fn check(
    study: &Study,
    settings: &Settings,
    outer: OuterFolds,
    notes: &mut Vec<Note>,
) -> Result<()> {
    if settings.pipelines.iter().any(|pipeline| pipeline.specificity.is_some())
        && study.y.classes().positive.is_none()
    {
        let problem = message![
            "it applies to two classes; choose two with ",
            option("classes"),
            " or ",
            option("merge")
        ];
        return Err(Error::setting("specificity", problem));
    }
    if settings.pipelines.iter().any(|pipeline| pipeline.specificity.is_some())
        && study.label.is_positive_guessed
    {
        let classes = list_some(&study.label.classes);
        return Err(Error::setting(
            "specificity",
            message![
                "the names {classes} do not say which class is the control; name the other with ",
                option("positive")
            ],
        ));
    }
    if settings.protocol.prevalence.is_some()
        && (study.y.strata().positive.is_none() || study.label.is_positive_guessed)
    {
        return Err(Error::setting(
            "prevalence",
            message![
                "it is the share of the positive one of two classes; name that with ",
                option("positive")
            ],
        ));
    }
    let training = training_sets(study, settings.protocol.repeats, outer);
    if is_set(settings, "sampler", "smote") {
        notes.extend(few_neighbours_note(fewest(study, &training, |rows| rows.classes().sizes())));
    }
    let max_rows = Forest::default().max_rows;
    if study.ids.len() > max_rows
        && settings.records().iter().any(|record| record.get("trees").is_some())
    {
        notes.push(Note::info(format!(
            "With so many samples, each tree sees a random {max_rows} of them, and its importances come from at most {} others.",
            Forest::MAX_OUT_OF_BAG
        )));
    }
    // SMOTE can all but double the rows.
    let most_rows = study.ids.len() * if is_set(settings, "sampler", "smote") { 2 } else { 1 };
    if most_rows > Knn::MAX_ROWS && is_set(settings, "classifier", "knn") {
        notes.push(Note::info(format!(
            "With so many samples, KNN keeps at most a random {} training rows, shared evenly among the classes.",
            Knn::MAX_ROWS
        )));
    }
    check_tuning(study, settings, &training, notes)
}

fn check_tuning(
    study: &Study,
    settings: &Settings,
    training: &[Training],
    notes: &mut Vec<Note>,
) -> Result<()> {
    let inner = || settings.pipelines.iter().filter_map(|pipeline| pipeline.search.inner);
    let Some(widest @ InnerFolds { asked, .. }) = inner().max_by_key(|inner| inner.asked) else {
        return Ok(());
    };
    if training.iter().any(|rows| rows.dense_groups().1 < 3) {
        let units = study.units();
        return Err(Error::Data(message![
            "tuning needs at least 3 {units} to train on; give a ",
            option("size"),
            ", and ",
            setting("fold-vote", "no")
        ]));
    }
    let least = training.iter().map(|rows| widest.count(rows)).min().unwrap_or(asked);
    let capped = inner().filter(|inner| inner.most_held_out < least.min(inner.asked));
    if let Some(most) = capped.map(|inner| inner.most_held_out).min() {
        notes.push(Note::info(format!(
            "With so large a table, tuning holds out only {most} of the inner folds."
        )));
    }
    let scarce = match study.y {
        Target::Classes(_) => "smallest class",
        Target::Numeric(_) => study.units(),
        Target::Survival(_) => "events",
    };
    if least < asked {
        notes.push(Note::info(format!(
            "Tuning uses as few as {least} inner folds, since the {scarce} cannot fill {asked}."
        )));
    }
    if least == 3 && is_set(settings, "tune-candidates", "true") {
        notes.push(Note::info("Candidates are not tuned where there are only 3 inner folds."));
    }
    if !matches!(study.y, Target::Classes(_)) {
        return Ok(());
    }
    let rare: Vec<_> = fewest(study, training, |rows| rows.groups_by_stratum())
        .into_iter()
        .filter(|(_, count)| *count < 3)
        .collect();
    if !rare.is_empty() {
        notes.push(Note::warning(format!(
            "Some inner folds train on one sample of {}, or none. They go on with what they have, and a class absent from a \
             fold is left out of its tuning score. The outer score is not affected.",
            list_some(rare.iter().map(|(name, _)| name))
        )));
    }
    Ok(())
}

fn is_set(settings: &Settings, option: &str, value: &str) -> bool {
    settings.records().iter().any(|record| record.get(option).as_deref() == Some(value))
}

/// The rows of the final fit, and of every outer fold.
fn training_sets(study: &Study, repeats: usize, outer: OuterFolds) -> Vec<Training<'_>> {
    let mut sets = vec![study.data()];
    for (data, folds) in
        (0..repeats).filter(|_| outer.count > 0).map(|repeat| outer.pass(study, 0, repeat))
    {
        sets.extend((0..outer.count).map(|fold| data.with_rows(&folds.training(&data, &[fold]))));
    }
    sets
}

/// Each class's name, and its least `count` in any training set.
fn fewest<'a>(
    study: &'a Study,
    training: &[Training],
    count: fn(&Training) -> Vec<usize>,
) -> Vec<(&'a str, usize)> {
    let counts: Vec<Vec<usize>> = training.iter().map(count).collect();
    let least = |class: usize| counts.iter().map(|counts| counts[class]).min().unwrap_or(0);
    study.label.classes.iter().enumerate().map(|(class, name)| (&**name, least(class))).collect()
}
