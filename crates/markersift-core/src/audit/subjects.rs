//! A column that marks one subject's samples. Left unused, it lets a model know a test sample by its siblings.

use super::likeness::{Profiles, fisher};
use crate::data::mean;
use crate::message;
use crate::message::{Note, setting};
use crate::random::Seed;
use crate::study::{Levels, Study};
use crate::target::Classes;
use crate::vocabulary::{Meaning, is_subject, may_be_gene, meaning};

/// A column without a telling name needs so many levels. Sites and sexes have fewer.
const MIN_LEVELS: usize = 6;
/// Likeness is judged from at most so many pairs.
const PAIRS: usize = 2000;

/// Makes such a column the groups, unless the user has named one.
pub fn find(study: &mut Study, profiles: Option<&Profiles>, notes: &mut Vec<Note>) {
    if study.subjects.is_some() {
        return;
    }
    let (mut named, mut unnamed) = (Vec::new(), Vec::new());
    // A gene may have the name of a subject.
    let is_feature = |name: &String| {
        is_subject(name)
            && may_be_gene(name)
            && study.candidates.iter().any(|&j| study.names[j] == *name)
    };
    for column in study.others.iter().filter(|column| !is_feature(&column.name)) {
        let list = match meaning(&column.name) {
            Some(Meaning::Subject) => &mut named,
            Some(Meaning::Id) | None => &mut unnamed,
            Some(_) => continue,
        };
        list.extend(Some(Levels::with_gaps_apart(column)).filter(has_repeats));
    }
    let y = study.y.strata();
    unnamed.retain(|levels| {
        named.is_empty()
            && could_be_subjects(levels, y)
            && profiles.is_some_and(|all| are_alike(levels, y, all))
    });
    let why = if named.is_empty() {
        "its samples are more alike than others"
    } else {
        "its name says that it marks subjects"
    };
    // Of a patient and a patient's biopsy, the patient.
    let Some(levels) = named
        .into_iter()
        .chain(unnamed)
        .min_by_key(|levels| (levels.names.len(), levels.column.clone()))
    else {
        return;
    };
    let (column, count) = (&levels.column, levels.names.len());
    notes.push(Note::Change(message![
        "\"{column}\" gives the groups, since {why}: the samples of each of its {count} values share a fold. ",
        setting("groups", "none"),
        " takes the samples as independent."
    ]));
    study.set_subjects(levels);
}

/// A column called "patient" may also say yes or no, and a family's may say 0 for "none".
fn has_repeats(levels: &Levels) -> bool {
    let largest = levels.rows_by_level().iter().map(Vec::len).max().unwrap_or(0);
    levels.names.len() >= 3 && largest > 1 && 2 * largest <= levels.of_row.len()
}

/// Subjects have one class each and are several in every class, or else are many with few samples each. A batch has
/// several classes and many samples.
fn could_be_subjects(levels: &Levels, y: &Classes) -> bool {
    let sets = levels.rows_by_level();
    let pure =
        sets.iter().filter(|rows| rows.iter().all(|&row| y.of_row[row] == y.of_row[rows[0]]));
    let by_class = y.with(pure.map(|rows| y.of_row[rows[0]]).collect());
    let are_nested = 10 * by_class.of_row.len() >= 9 * sets.len()
        && by_class.sizes().into_iter().all(|count| count >= 3);
    sets.len() >= MIN_LEVELS && (are_nested || 4 * sets.len() >= levels.of_row.len())
}

/// Holds pairs of one level against pairs of two levels in the same classes.
fn are_alike(levels: &Levels, y: &Classes, profiles: &Profiles) -> bool {
    let sets = levels.rows_by_level();
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for rows in &sets {
        pairs.extend(
            (1..=3).flat_map(|ahead| rows.iter().copied().zip(rows.iter().copied().skip(ahead))),
        );
    }
    let (mut rng, by_class) =
        (Seed(0).rng(), (0..y.count).map(|class| y.rows_of(class as u8)).collect::<Vec<_>>());
    rng.shuffle(&mut pairs);
    pairs.truncate(PAIRS);
    let mut strangers = Vec::new();
    for &(first, second) in pairs.iter().cycle().take(PAIRS) {
        let others = &by_class[usize::from(y.of_row[second])];
        strangers.extend(
            Some((first, others[rng.below(others.len())]))
                .filter(|&(a, b)| levels.of_row[a] != levels.of_row[b]),
        );
    }
    let likeness = |pairs: &[(usize, usize)]| {
        mean(pairs.iter().map(|&(a, b)| fisher(profiles.correlation(a, b))))
    };
    let error = profiles.spread * (1.0 / pairs.len() as f64 + 1.0 / strangers.len() as f64).sqrt();
    likeness(&pairs) - likeness(&strangers) > 4.5 * error
}
