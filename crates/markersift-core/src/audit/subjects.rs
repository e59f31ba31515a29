//! A column that marks one subject's samples. Left unused, it lets a model know a test sample by its siblings.

use super::likeness::{Profiles, fisher};
use crate::data::{Annotation, is_missing, mean};
use crate::message;
use crate::message::{Note, setting};
use crate::random::Seed;
use crate::study::{Levels, Study};
use crate::target::Classes;
use crate::vocabulary::tables::{REPEATED_IDS, is_sample_id};
use crate::vocabulary::{Meaning, is_subject, may_be_gene, meaning};
use crate::{Error, Result};

/// A column without a telling name needs so many levels. Sites and sexes have fewer.
const MIN_LEVELS: usize = 6;
/// Likeness is judged from at most so many pairs.
const PAIRS: usize = 2000;

/// Makes such a column the groups, unless the user has named one.
pub fn find(study: &mut Study, profiles: Option<&Profiles>, notes: &mut Vec<Note>) -> Result<()> {
    if study.subjects.is_some() {
        return Ok(());
    }
    let (mut named, mut unnamed, y) = (Vec::new(), stems(&study.ids), study.y.strata());
    // A gene may have the name of a subject.
    let is_feature = |name: &String| {
        is_subject(name)
            && may_be_gene(name)
            && study.candidates.iter().any(|&j| study.names[j] == *name)
    };
    for column in study.others.iter().filter(|column| !is_feature(&column.name)) {
        let levels = Levels::with_gaps_apart(column);
        match meaning(&column.name) {
            Some(Meaning::Subject) if !has_repeats(&levels) => check_is_filled(column, y)?,
            Some(Meaning::Subject) if !are_kinds(&levels, y) => named.push(levels),
            _ if are_repeated_ids(&levels, y) => named.push(levels),
            Some(Meaning::Id) | None => unnamed.push(levels),
            Some(_) => {}
        }
    }
    unnamed.retain(|levels| {
        named.is_empty()
            && has_repeats(levels)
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
        return Ok(());
    };
    let (column, count) = (&levels.column, levels.names.len());
    notes.push(Note::Change(message![
        "\"{column}\" gives the groups, since {why}: the samples of each of its {count} values share a fold. ",
        setting("groups", "none"),
        " takes the samples as independent."
    ]));
    study.set_subjects(levels);
    Ok(())
}

/// Ids often begin with their subject, as "P3_visit2" does. These are the ids up to their first separator, their second
/// and so on.
fn stems(ids: &[String]) -> Vec<Levels> {
    let stem = |id: &String, place: usize| {
        let end = id.match_indices(['_', '-', '.', ' ']).nth(place);
        id[..end.map_or(id.len(), |(end, _)| end)].to_owned()
    };
    let column = |place| Annotation {
        name: "start of the sample id".into(),
        values: ids.iter().map(|id| stem(id, place)).collect(),
    };
    let columns = (0..4).map(column).take_while(|column| column.values != ids);
    columns.map(|column| Levels::with_gaps_apart(&column)).collect()
}

/// A sheet may name a subject in the first of its rows alone.
fn check_is_filled(column: &Annotation, y: &Classes) -> Result<()> {
    let gaps: Vec<f64> = column.values.iter().map(|cell| f64::from(is_missing(cell))).collect();
    if y.means(&gaps).iter().all(|share| (0.5..1.0).contains(share)) {
        return Err(Error::Data(message![
            format!(
                "\"{}\" seems to mark subjects, but is empty for most samples; fill it in, or take the samples as independent with ",
                column.name
            ),
            setting("groups", "none")
        ]));
    }
    Ok(())
}

/// A header may also repeat the names of the classes.
fn are_repeated_ids(levels: &Levels, y: &Classes) -> bool {
    let is_id = levels.column == REPEATED_IDS || is_sample_id(&levels.column);
    is_id && has_repeats(levels) && levels.names.len() >= MIN_LEVELS.max(2 * y.count)
}

/// A "donor" may be living or dead, and an "animal" a cow or a goat: a few words, each in several classes.
fn are_kinds(levels: &Levels, y: &Classes) -> bool {
    let is_word = |name: &String| name.len() > 2 && !name.contains(|c: char| c.is_ascii_digit());

    levels.names.len() < MIN_LEVELS
        && levels.names.iter().all(is_word)
        && levels.rows_by_level().iter().all(|rows| !is_one_class(rows, y))
}

fn is_one_class(rows: &[usize], y: &Classes) -> bool {
    rows.iter().all(|&row| y.of_row[row] == y.of_row[rows[0]])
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
    let pure = sets.iter().filter(|rows| is_one_class(rows, y));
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
