//! Whatever would fail in a late fold fails here, and whatever will be adjusted is announced.

use super::study::{Levels, Study};
use crate::balance::{Sampler, few_neighbours_note};
use crate::data::{Note, Training, list_some};
use crate::pipeline::{inner_fold_count, most_trials};
use crate::random::Seed;
use crate::results::Confounding;
use crate::settings::{Pipeline, Protocol, Settings, Size};
use crate::{Error, Result};

/// Each outer training set then has two of a class, which is the least that shows its spread.
const MIN_TO_VALIDATE: usize = 3;

/// Returns the number of outer folds, which is 0 without validation.
pub fn check(study: &Study, settings: &Settings, notes: &mut Vec<Note>) -> Result<usize> {
    let data = &study.data();
    check_sizes(study, settings)?;
    let n_folds = match (&study.folds, settings.protocol.no_validation) {
        (Some(_), true) => {
            return Err(Error::setting("fold-column", "it does not go with --no-validation"));
        }
        (None, true) => 0,
        (Some(given), false) => check_given_folds(study, given, &settings.protocol)?,
        (None, false) => count_folds(study, data, settings.protocol.folds, notes)?,
    };
    // The smallest training sets decide what the pipelines will have to make do with.
    let Protocol { seed, repeats, permutations, .. } = settings.protocol;
    let pass = |shuffle, repeat| study.pass(Seed(seed), n_folds, shuffle, repeat);
    let mut training = vec![data.clone()];
    for (_, folds) in (0..repeats).filter(|_| n_folds > 0).map(|repeat| pass(0, repeat)) {
        training.extend((0..n_folds).map(|fold| data.with_rows(&folds.outside(&[fold]))));
    }
    if permutations > 0 && (1..=20).all(|shuffle| pass(shuffle, 0).0.y == data.y) {
        let problem =
            "labels are shuffled within each batch and given fold, and each of those has one class";
        return Err(Error::setting("permutations", problem));
    }
    check_pipelines(study, &settings.pipelines, &training, notes)?;
    Ok(n_folds)
}

fn check_sizes(study: &Study, settings: &Settings) -> Result<()> {
    let n_candidates = study.n_candidates();
    for pipeline in &settings.pipelines {
        let option = match pipeline.sizing() {
            Size::Total(size) if size > n_candidates => {
                if pipeline.size.is_some() {
                    "size"
                } else {
                    "rule"
                }
            }
            Size::PerClass(size) if size > n_candidates => "size-per-class",
            _ => continue,
        };
        return Err(Error::setting(
            option,
            format!("the table has only {n_candidates} features that vary"),
        ));
    }
    Ok(())
}

fn units(study: &Study) -> &'static str {
    if study.input.n_groups.is_some() { "groups" } else { "distinct samples" }
}

fn count_folds(
    study: &Study,
    data: &Training,
    asked: usize,
    notes: &mut Vec<Note>,
) -> Result<usize> {
    let (counts, units) = (data.groups_by_class(), units(study));
    let classes = || study.input.classes.iter().zip(&counts);
    let small: Vec<&str> = classes()
        .filter(|(_, count)| **count < MIN_TO_VALIDATE)
        .map(|(class, _)| &*class.name)
        .collect();
    if let Some(first) = small.first() {
        let others: Vec<&str> =
            classes().map(|(class, _)| &*class.name).filter(|name| !small.contains(name)).collect();
        let remedy = match others[..] {
            [] | [_] => "--no-validation gives a panel without a score".to_owned(),
            [other, ..] => format!(
                "leave out with --classes \"{}\", or join with --merge \"NEW={first}+{other}\"",
                others.join(",")
            ),
        };
        let small = list_some(&small);
        return Err(Error::Data(format!(
            "too small to validate, with fewer than {MIN_TO_VALIDATE} {units}: the class {small}; {remedy}"
        )));
    }
    let n_folds = asked.min(counts.iter().copied().max().unwrap_or(0));
    if n_folds < asked {
        notes.push(Note::Info(format!(
            "The outer validation has {n_folds} folds, since no class has {asked} {units}."
        )));
    }
    let sparse: Vec<_> =
        classes().filter(|(_, count)| **count < n_folds).map(|(class, _)| &class.name).collect();
    if !sparse.is_empty() {
        let sparse = list_some(sparse);
        notes.push(Note::Info(format!("Some outer folds have none of {sparse}. Predictions are pooled over the folds, so each sample counts once.")));
    }
    Ok(n_folds)
}

fn check_given_folds(study: &Study, given: &Levels, protocol: &Protocol) -> Result<usize> {
    let (data, folds) = study.pass(Seed(protocol.seed), 0, 0, 0);
    if protocol.repeats > 1 {
        return Err(Error::setting(
            "repeats",
            "it does not go with --fold-column, whose folds are always the same",
        ));
    }
    if protocol.folds != Protocol::default().folds {
        return Err(Error::setting(
            "folds",
            "it does not go with --fold-column, which gives the folds",
        ));
    }
    if given.names.len() < 2 {
        return Err(Error::Data(
            "the fold column has one value; at least two folds are needed".into(),
        ));
    }
    let divided = data
        .rows_by_group()
        .into_iter()
        .find(|rows| rows.iter().any(|&r| given.of_row[r] != given.of_row[rows[0]]));
    if let Some(rows) = divided {
        let ids = list_some(rows.iter().map(|&row| &study.input.samples[row].id));
        return Err(Error::Data(format!(
            "the samples {ids} are one group, but the fold column splits them; put them in one fold"
        )));
    }
    for (fold, name) in given.names.iter().enumerate() {
        if let Some(class) =
            data.with_rows(&folds.outside(&[fold])).class_sizes().iter().position(|&size| size == 0)
        {
            return Err(Error::Data(format!(
                "every sample of the class \"{}\" is in the fold \"{name}\", so nothing could learn it; use other folds, or leave it out with --classes",
                study.input.classes[class].name
            )));
        }
    }
    Ok(folds.count)
}

fn check_pipelines(
    study: &Study,
    pipelines: &[Pipeline],
    training: &[Training],
    notes: &mut Vec<Note>,
) -> Result<()> {
    if pipelines.iter().any(|pipeline| pipeline.specificity.is_some())
        && study.input.positive.is_none()
    {
        return Err(Error::setting(
            "specificity",
            "it applies to two classes; choose two with --classes or --merge",
        ));
    }
    let fewest = |count: fn(&Training) -> Vec<usize>| -> Vec<usize> {
        let counts: Vec<Vec<usize>> = training.iter().map(count).collect();
        (0..study.input.classes.len())
            .map(|class| counts.iter().map(|c| c[class]).min().unwrap_or(0))
            .collect()
    };
    let names: Vec<String> = study.input.classes.iter().map(|class| class.name.clone()).collect();
    if pipelines
        .iter()
        .any(|pipeline| pipeline.uses("sampler") && pipeline.sampler == Sampler::Smote)
    {
        notes.extend(few_neighbours_note(
            names.iter().map(String::as_str).zip(fewest(|rows| rows.class_sizes())),
        ));
    }
    let (n_rows, max_rows) = (study.y.len(), Pipeline::default().forest().max_rows);
    if n_rows > max_rows && pipelines.iter().any(|pipeline| pipeline.uses("trees")) {
        notes.push(Note::Info(format!(
            "With so many samples, each tree sees a random {max_rows} of them."
        )));
    }
    let Some(asked) = pipelines
        .iter()
        .filter(|pipeline| pipeline.tunes())
        .map(|pipeline| pipeline.inner_folds)
        .max()
    else {
        return Ok(());
    };
    if training.iter().any(|rows| rows.dense_groups().1 < 3) {
        let remedy = "give a --size, with a method other than rf-rfe";
        return Err(Error::Data(format!(
            "tuning needs at least 3 {} to train on; {remedy}",
            units(study)
        )));
    }
    let least = training.iter().map(|rows| inner_fold_count(rows, asked)).min().unwrap_or(asked);
    let tuned = pipelines.iter().filter(|pipeline| pipeline.tunes());
    if let Some(most) =
        tuned.map(|pipeline| most_trials(pipeline, n_rows)).min().filter(|&most| most < least)
    {
        notes.push(Note::Info(format!(
            "With so many samples, tuning holds out only {most} of the inner folds."
        )));
    }
    if least < asked {
        notes.push(Note::Info(format!("Tuning uses as few as {least} inner folds, since the smallest class cannot fill {asked}.")));
    }
    if least == 3 && pipelines.iter().any(|pipeline| pipeline.tune_candidates) {
        notes.push(Note::Info(
            "Candidates are not tuned where there are only 3 inner folds.".into(),
        ));
    }
    let rare: Vec<_> = names
        .iter()
        .zip(fewest(|rows| rows.groups_by_class()))
        .filter(|(_, count)| *count < 3)
        .collect();
    if !rare.is_empty() {
        notes.push(Note::Warning(format!(
            "Some inner folds train on one sample of {}, or none. They go on with what they have, and a class absent from a \
             fold is left out of its tuning score. The outer score is not affected.",
            list_some(rare.iter().map(|(name, _)| name))
        )));
    }
    Ok(())
}

/// Measures the link between batch and class, and warns if it is serious.
pub fn confounding(study: &Study, seed: Seed, notes: &mut Vec<Note>) -> Option<Confounding> {
    let link =
        Confounding::new(&study.data(), &study.batches.as_ref()?.of_row, seed.named("batches"));
    if link.is_serious() {
        notes.push(Note::Warning(format!(
            "Batch and class are confounded: the batch alone gives a balanced accuracy of {:.0}% (Cramér's V {:.2}). The panel \
             may mark batches. See the scores by batch, and hold out whole batches with --fold-column.",
            100.0 * link.batch_alone,
            link.cramers_v
        )));
    }
    Some(link)
}
