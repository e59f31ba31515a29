//! Readies a study for a model that compares features within a sample.

use crate::data::{list_some, unversioned};
use crate::message::Note;
use crate::study::Study;
use crate::transform::Recipe;
use crate::transform::within::WithinSample;
use crate::vocabulary::is_of_assay;
use crate::vocabulary::tables::same_name;
use crate::{Error, Result, did_you_mean};

/// No logarithm of an amount is this large.
const BEYOND_LOGS: f32 = 100.0;

/// Settles the transforms in the place of the `usual` ones, and puts the `reference` first among the candidates.
pub fn settle(
    study: &mut Study,
    usual: Recipe,
    within: WithinSample,
    reference: &[String],
    notes: &mut Vec<Note>,
) -> Result<()> {
    set_aside_others(study, notes);
    let columns: Vec<usize> =
        reference.iter().map(|name| find(study, name)).collect::<Result<_>>()?;
    study.candidates.retain(|j| !columns.contains(j));
    study.candidates.splice(..0, columns.iter().copied());
    if study.candidates.len() < within.size_for(1) {
        return Err(Error::setting("portable", "the table has too few measurements to compare"));
    }
    let is_large = |&j: &usize| study.table().column(j).measured().any(|value| value > BEYOND_LOGS);
    let is_raw = usual.log || usual.are_amounts || columns.iter().any(is_large);
    let log = is_raw && within != WithinSample::Ranks;
    study.set_recipe(0, Recipe { log, within: Some(within), ..usual });
    let said = match within {
        WithinSample::Ranks => {
            study.scales[0] = "Rank within the panel";
            "Features were ranked within each sample, and chosen in pairs whose order follows the outcome. The model saw their ranks within the panel.".into()
        }
        WithinSample::Reference(_) => {
            study.scales[0] = "Log ratio to the reference";
            let (how, names) = (
                if log { "put on the log2 scale" } else { "taken as logarithms" },
                list_some(reference),
            );
            format!(
                "The values were {how}, and the mean of the reference ({names}) was subtracted within each sample."
            )
        }
    };
    let said = said + " Features too faint to assay were passed over.";
    notes.push(Note::Change(said.clone().into()));
    study.preparation.push(said);
    Ok(())
}

/// An age has no place in the order of a sample's genes.
fn set_aside_others(study: &mut Study, notes: &mut Vec<Note>) {
    let others: Vec<usize> =
        study.candidates.iter().copied().filter(|&j| !is_of_assay(&study.names[j])).collect();
    if !others.is_empty() {
        let names = list_some(others.iter().map(|&j| &study.names[j]));
        notes.push(Note::Change(
            format!("Set aside, since they do not compare with the assay's values: {names}.")
                .into(),
        ));
        study.set_aside(&others);
    }
}

fn find(study: &Study, typed: &str) -> Result<usize> {
    let names = || study.names.iter().map(String::as_str);
    let found = names()
        .position(|name| name == typed)
        .or_else(|| names().position(|name| same_name(unversioned(name), unversioned(typed))));
    let problem = match found {
        Some(j) if study.is_ambiguous[j] => format!("several features are called \"{typed}\""),
        Some(j) if study.table().column(j).numbers().any(|value| value != 0.0) => return Ok(j),
        Some(_) => format!("\"{typed}\" was not detected in any sample"),
        None => format!("the table has no feature \"{typed}\"{}", did_you_mean(typed, names())),
    };
    Err(Error::setting("reference", problem))
}
