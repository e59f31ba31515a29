//! Columns of numbers that are no measurements: ids, plates, follow-up times, and what the label was made from.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::label_copy;
use super::outcome_copy::Outcomes;
use super::strangers::Usual;
use crate::data::{Column, list_some};
use crate::message;
use crate::message::{Note, option};
use crate::study::Study;
use crate::target::Target;
use crate::vocabulary::{Meaning, may_be_gene, meaning, share_a_word};
use crate::{Error, Result, did_you_mean};

/// Why a column is no feature.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
enum Cause {
    #[strum(to_string = "ids")]
    Id,
    #[strum(to_string = "batch or plate numbers")]
    Batch,
    #[strum(to_string = "sequencing depth or quality")]
    Depth,
    #[strum(to_string = "follow-up")]
    FollowUp,
    #[strum(to_string = "copies of the label")]
    Copy,
    #[strum(to_string = "what the label was cut from")]
    Cut,
    #[strum(to_string = "as if made from the outcome")]
    Outcome,
    #[strum(to_string = "unlike the table's measurements")]
    Stranger,
}

impl Cause {
    /// More columns than this of one cause are a kind of feature.
    fn most(self, n_columns: usize) -> usize {
        match self {
            Self::Id | Self::Batch | Self::Depth | Self::FollowUp => (n_columns / 2).clamp(3, 30),
            Self::Copy | Self::Cut => 3,
            Self::Outcome => 10,
            Self::Stranger => (n_columns / 10).clamp(3, 10),
        }
    }
}

/// Sets them aside, but for those that are `forced` to be features.
pub fn set_aside(
    study: &mut Study,
    of_table: usize,
    forced: &[String],
    notes: &mut Vec<Note>,
) -> Result<()> {
    let candidates = study.candidates_of(of_table);
    let forced = forced_columns(study, forced)?;
    let (table, y) = (study.table(), study.y.strata());
    let usual = Usual::new(&table.with_columns(&candidates));
    let outcomes = Outcomes::new(&study.y);
    // Where many features part the classes, the biology or the depth does that.
    let n_separators = candidates
        .par_iter()
        .with_min_len(1024)
        .filter(|&&j| outcomes.is_none() && label_copy::separates(table.column(j), y))
        .count();
    let doubted = candidates.par_iter().with_min_len(1024).filter(|j| !forced.contains(j));
    let causes: Vec<(Cause, usize)> = doubted
        .filter_map(|&j| {
            Some((
                cause(
                    study,
                    &usual,
                    outcomes.as_ref(),
                    n_separators <= 2,
                    table.column(j),
                    &study.names[j],
                )?,
                j,
            ))
        })
        .collect();
    let mut by_cause: BTreeMap<Cause, Vec<usize>> = BTreeMap::new();
    causes.into_iter().for_each(|(cause, j)| by_cause.entry(cause).or_default().push(j));
    by_cause.retain(|cause, columns| columns.len() <= cause.most(candidates.len()));

    let names = |columns: &[usize]| {
        list_some(
            columns.iter().map(|&j| &study.names[j]).collect::<std::collections::BTreeSet<_>>(),
        )
    };
    let each: Vec<String> =
        by_cause.iter().map(|(cause, columns)| format!("{} ({cause})", names(columns))).collect();
    let aside: Vec<usize> = by_cause.into_values().flatten().collect();
    let said = message![
        format!("Set aside as no measurements: {}. ", each.join("; ")),
        option("features"),
        " makes a column a feature, and ",
        option("keep"),
        " a covariate."
    ];
    if aside.len() == candidates.len() {
        return Err(Error::Data(message!["no feature is left. ", said]));
    }
    notes.extend((!aside.is_empty()).then_some(Note::Change(said)));
    let staying = candidates.iter().filter(|j| !aside.contains(j));
    let is_copy = |column| {
        outcomes.as_ref().map_or_else(
            || label_copy::follows_class(column, y),
            |own| own.is_close_to(column, || usual.is_unlike(column)),
        )
    };
    let copies: Vec<usize> = staying.copied().filter(|&j| is_copy(table.column(j))).collect();
    notes.extend(label_copy::warning(names(&copies)));
    study.set_aside(&aside);
    Ok(())
}

fn forced_columns(study: &Study, forced: &[String]) -> Result<HashSet<usize>> {
    let named = |name: &String| -> Result<Vec<usize>> {
        let matching = |is_same: &dyn Fn(&str) -> bool| {
            (0..study.names.len()).filter(|&j| is_same(&study.names[j])).collect::<Vec<_>>()
        };
        let tries = [
            matching(&|own| own == name),
            matching(&|own| own.eq_ignore_ascii_case(name)),
            matching(&|_| name == "all"),
        ];
        let hint = || did_you_mean(name, study.names.iter().map(String::as_str));
        let found = tries.into_iter().find(|columns| !columns.is_empty());
        found.ok_or_else(|| {
            Error::setting("features", format!("the table has no column \"{name}\"{}", hint()))
        })
    };
    Ok(forced.iter().map(named).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn cause(
    study: &Study,
    usual: &Usual,
    outcomes: Option<&Outcomes>,
    few_separate: bool,
    column: Column,
    name: &str,
) -> Option<Cause> {
    let (y, meaning) = (study.y.strata(), meaning(name));
    let is_stranger = usual.is_stranger(column, y);
    let by_name = match meaning {
        Some(Meaning::Subject | Meaning::Id) if column.is_whole() => Some(Cause::Id),
        Some(Meaning::Batch) if column.is_whole() => Some(Cause::Batch),
        Some(Meaning::Depth) => Some(Cause::Depth),
        Some(Meaning::FollowUp) => Some(Cause::FollowUp),
        _ => None,
    };
    // In a table of words or flags, "patient" and "time" are features like the rest, unless they are of follow-up beside survival.
    let is_endpoint = meaning == Some(Meaning::FollowUp) && matches!(study.y, Target::Survival(_));
    let name_suffices = || {
        !(may_be_gene(name) || !is_endpoint && usual.has_few_values && usual.is_in_range(column))
    };
    let is_namesake = || label_copy::separates(column, y) && share_a_word(name, &study.label.name);
    let as_stranger =
        (is_stranger && meaning != Some(Meaning::Clinical)).then_some(Cause::Stranger);
    if by_name.is_some() && (is_stranger || name_suffices()) {
        by_name
    } else if let Some(outcomes) = outcomes {
        let is_foreign =
            || is_stranger || usual.is_unlike(column) || share_a_word(name, &study.label.name);
        outcomes
            .is_given_away_by(column, name, is_foreign)
            .then_some(Cause::Outcome)
            .or(as_stranger)
    } else if !usual.has_few_values && label_copy::follows_class(column, y) {
        Some(Cause::Copy)
    } else if (few_separate || is_stranger || is_namesake())
        && label_copy::is_cut(column, y, is_stranger || is_namesake())
    {
        Some(Cause::Cut)
    } else {
        as_stranger
    }
}
