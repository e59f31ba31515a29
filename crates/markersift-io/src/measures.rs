//! Keeps one measure where each sample has several, told by words beside its id (`LFQ intensity s1`) or by a second heading.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use markersift_core::data::list_some;
use markersift_core::message;
use markersift_core::message::{Note, option};
use markersift_core::vocabulary::tables::{USUAL_MEASURES, is_feature_id, is_measure_word};

use crate::error::Result;
use crate::ids::words;
use crate::layout::Layout;
use crate::sheet::Sheet;
use crate::{Error, ReadOptions, Reason};

/// What a row or column of values is, as it is written.
struct Heading {
    measure: String,
    sample: String,
}

pub(crate) fn keep_one(
    layout: &mut Layout,
    sheet: Option<&Sheet>,
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<()> {
    let ids = layout.id.map(|field| layout.cells(field)).unwrap_or_default();
    let is_there = |own: &&str| {
        let below = second_heading(layout, &ids, Some(own)).into_iter().flatten();
        below
            .chain(ids.iter().map(|id| split(id, Some(own)).measure))
            .any(|measure| key(&measure).ends_with(&key(own)))
    };
    let typed = options.measure.as_deref().or(options.expected_measure.as_deref().filter(is_there));
    // Measures stand side by side. Down a column, "RAW_1" and "1" are two samples.
    if typed.is_none() && !layout.fields.is_rows {
        return Ok(());
    }
    let below = second_heading(layout, &ids, typed);
    let headings: Vec<Heading> = match &below {
        Some(measures) => measures
            .iter()
            .zip(&ids)
            .map(|(measure, id)| Heading { measure: measure.clone(), sample: id.clone() })
            .collect(),
        None => ids.iter().map(|id| split(id, typed)).collect(),
    };
    let several = several(&headings, typed.is_some());
    if typed.is_some_and(|typed| typed.eq_ignore_ascii_case("all"))
        || typed.is_none() && several.is_empty()
    {
        return Ok(());
    }
    let has = |wanted: &&str| {
        headings.iter().any(|own| !own.sample.is_empty() && key(&own.measure) == key(wanted))
    };
    let is_listed = |id: &String| below.is_none() && sheet.is_some_and(|sheet| sheet.lists(id));
    let listed =
        headings.iter().zip(&ids).filter(|(_, id)| is_listed(id)).map(|(own, _)| &*own.measure);
    let chosen: BTreeSet<&str> = match typed {
        Some(typed) if has(&typed) => [typed].into(),
        // A file's ending may stand before it, as in "s1.raw.Quantity".
        Some(typed) => Some(
            several
                .iter()
                .copied()
                .filter(|own| key(own).ends_with(&format!(" {}", key(typed))))
                .collect::<BTreeSet<_>>(),
        )
        .filter(|found| found.len() == 1)
        .unwrap_or_default(),
        None if listed.clone().next().is_some() => listed.collect(),
        None => USUAL_MEASURES.into_iter().find(has).into_iter().collect(),
    };
    let keys: HashSet<String> = chosen.iter().map(|measure| key(measure)).collect();
    let others =
        list_some(several.iter().filter(|own| !own.is_empty() && !keys.contains(&key(own))));
    if chosen.is_empty() {
        let problem = match typed {
            None => format!(
                "each sample has several values: {others}. Name the one to use, or say all if they are samples of their own"
            ),
            Some(typed) if others.is_empty() => {
                format!("no sample's heading has \"{typed}\", and the table is not a long one")
            }
            Some(typed) => format!("there is no measure \"{typed}\"; there are {others}"),
        };
        return Err(Error::Setting { option: "measure", problem: problem.into() });
    }
    let mut is_kept = headings.iter().zip(&ids).map(|(own, id)| {
        keys.contains(&key(&own.measure)) && !own.sample.is_empty()
            || typed.is_none() && is_listed(id)
    });
    layout.samples.retain(|_| is_kept.next() == Some(true));
    let of_features = layout
        .others
        .iter()
        .filter(|(record, _)| !ids.iter().any(|id| *id == layout.record_name(*record)));
    layout.others = of_features.copied().collect();
    let taken = list_some(chosen.into_iter().filter(|own| !own.is_empty()));
    notes.extend((!others.is_empty() && !taken.is_empty()).then(|| {
        Note::Change(message![
            "Took {taken} of each sample; ",
            option("measure"),
            " can choose {others}."
        ])
    }));
    Ok(())
}

fn key(measure: &str) -> String {
    words(measure).collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Each sample's cell in a row of measures under ids that repeat.
fn second_heading(layout: &Layout, ids: &[String], typed: Option<&str>) -> Option<Vec<String>> {
    let is_measure = |cell: &String| {
        words(cell).any(is_measure_word) || typed.is_some_and(|typed| key(cell) == key(typed))
    };
    let texts = layout.annotations.iter().filter(|(_, reason)| *reason == Some(Reason::Text));
    let mut texts = texts.take_while(|_| {
        layout.fields.is_rows && 2 * ids.iter().collect::<HashSet<_>>().len() <= ids.len()
    });
    let &(field, _) = texts.next()?;
    Some(layout.cells(field))
        .filter(|cells| is_feature_id(&layout.name(field)) || cells.iter().any(is_measure))
}

/// Parts the words of a measure from the start of an id, or else from its end.
fn split(id: &str, typed: Option<&str>) -> Heading {
    let is_measure = |word: &&&str| {
        is_measure_word(word)
            || typed.is_some_and(|typed| words(typed).any(|own| own.eq_ignore_ascii_case(word)))
    };
    let all: Vec<&str> = words(id).collect();
    let (measure, sample) = match all.iter().take_while(is_measure).count() {
        0 => {
            let (sample, measure) =
                all.split_at(all.len() - all.iter().rev().take_while(is_measure).count());
            (measure, sample)
        }
        count => all.split_at(count),
    };
    Heading { measure: measure.join(" "), sample: sample.join(" ") }
}

/// The measures that are usual among the samples that have several, `or_one`.
fn several(headings: &[Heading], or_one: bool) -> BTreeSet<&str> {
    if headings.iter().all(|own| own.measure.is_empty()) {
        return BTreeSet::new();
    }
    let mut by_sample: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for own in headings.iter().filter(|own| !own.sample.is_empty()) {
        by_sample.entry(&own.sample).or_default().insert(&own.measure);
    }
    by_sample.retain(|_, measures| measures.len() > 1 || or_one && !measures.contains(""));
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    by_sample.values().flatten().for_each(|measure| *counts.entry(measure).or_default() += 1);
    counts
        .into_iter()
        .filter(|&(_, count)| count > 1 && 2 * count >= by_sample.len())
        .map(|(measure, _)| measure)
        .collect()
}
