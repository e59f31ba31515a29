//! Settles the transforms that the values need, and says what they are.

use super::{kind, portable};
use crate::data::list_some;
use crate::message;
use crate::message::{Message, Note, setting, switch};
use crate::schema::{AutoYesNo, Protocol};
use crate::settings::within_sample;
use crate::study::Study;

use crate::transform::Recipe;
use crate::transform::depth::{DepthGap, Normalise};
use crate::vocabulary::is_of_assay;
use crate::{Error, Result};

pub fn settle(
    study: &mut Study,
    table: usize,
    protocol: &Protocol,
    notes: &mut Vec<Note>,
) -> Result<()> {
    let recipe = if protocol.ct {
        take_as_cycles(study, table, protocol, notes)?
    } else {
        choose(study, table, protocol)?
    };
    if let Some(within) = within_sample(protocol) {
        return portable::settle(study, recipe, within, &protocol.reference, notes);
    }
    study.set_recipe(table, recipe);
    // Each fold settles these for itself. What all rows give is what the final model does.
    let normalise = recipe.normalise(&study.data(), &study.assay(table));
    let (mut said, gap) = (Vec::new(), normalise.as_ref().and_then(Normalise::gap));
    let divided = "divided by each sample's size factor against a reference of steady features";
    match (recipe.are_counts, normalise.is_some(), recipe.log) {
        (true, _, true) => said.push(format!("The values were taken as sequencing counts, {divided}, and put on the scale log2(1 + count).")),
        (true, _, false) => said.push(format!("The values were taken as sequencing counts, and {divided}.")),
        (_, true, true) => said.push(format!("The samples differ in overall level, so their values were {divided}, and put on the log2 scale.")),
        (_, true, false) => said.push(format!("The samples differ in overall level, so their values were {divided}.")),
        (_, false, true) => said.push("The values were put on the log2 scale, with half of a feature's least value for a zero.".into()),
        (_, false, false) => return Ok(()),
    }
    said.extend(gap.map(|gap| depth_gap(study, recipe, gap)));
    if normalise.as_ref().is_some_and(Normalise::has_limits) {
        said.push("Fainter samples had more gaps, so all were given the same limit of detection, with half of it for what lay below.".into());
    }
    said.extend(normalise.as_ref().and_then(|step| unscaled(study, table, step)));
    let as_given = if protocol.log == AutoYesNo::Yes && normalise.is_none() {
        Message::default()
    } else {
        message![" ", setting("counts", "no"), " uses the values as they are."]
    };
    notes.push(Note::Change(message![said.join(" "), as_given]));
    if gap.is_some() {
        let (kind, kinds) = study.y.kind().nouns();
        notes.push(Note::warning(format!("Depth or overall level differs by {kind}. Check that the {kinds} were not measured in separate batches.")));
    }
    study.scales[table] = scale_name(recipe, normalise.is_some());
    study.preparation.extend(said);
    Ok(())
}

fn take_as_cycles(
    study: &mut Study,
    table: usize,
    protocol: &Protocol,
    notes: &mut Vec<Note>,
) -> Result<Recipe> {
    if let Some((name, _)) = [("counts", protocol.counts), ("log", protocol.log)]
        .into_iter()
        .find(|(_, choice)| *choice == AutoYesNo::Yes)
    {
        return Err(Error::setting(name, message!["it does not go with ", switch("ct")]));
    }
    let said = "The values were taken as qPCR cycles and negated, so that more is higher.";
    study.take_as_cycles(table);
    study.scales[table] = "−Ct";
    study.preparation.push(said.into());
    notes.push(Note::Change(said.into()));
    Ok(Recipe::default())
}

fn choose(study: &Study, of_table: usize, protocol: &Protocol) -> Result<Recipe> {
    let table = study.table();
    let measured: Vec<usize> = study
        .candidates_of(of_table)
        .into_iter()
        .take(10_000)
        .filter(|&j| is_of_assay(&study.names[j]))
        .collect();
    let n_negative = || {
        measured.iter().filter(|&&j| table.column(j).measured().any(|value| value < 0.0)).count()
    };
    for (name, choice) in [("counts", protocol.counts), ("log", protocol.log)] {
        if choice == AutoYesNo::Yes && 10 * n_negative() > measured.len() {
            return Err(Error::setting(
                name,
                "the table has negative values, so it holds neither counts nor raw amounts",
            ));
        }
    }
    let mut recipe = match protocol.counts {
        AutoYesNo::Auto => kind::recipe(&table.with_columns(&measured)),
        AutoYesNo::Yes => Recipe { are_counts: true, are_amounts: false, log: true, within: None },
        AutoYesNo::No => Recipe::default(),
    };
    recipe.log = protocol.log == AutoYesNo::Yes || recipe.log && protocol.log == AutoYesNo::Auto;
    Ok(recipe)
}

fn depth_gap(study: &Study, recipe: Recipe, DepthGap { deep, shallow, ratio }: DepthGap) -> String {
    let [deep, shallow] = [deep, shallow].map(|class| &study.label.classes[usize::from(class)]);
    match recipe.are_counts {
        true => format!(
            "\"{deep}\" has {ratio:.1} times the depth of \"{shallow}\", so deeper samples were first thinned to a common depth."
        ),
        false => format!("\"{deep}\" has {ratio:.1} times the level of \"{shallow}\"."),
    }
}

fn unscaled(study: &Study, table: usize, step: &Normalise) -> Option<String> {
    let left = study
        .candidates
        .iter()
        .zip(step.scaled())
        .filter(|&(&j, is_scaled)| !is_scaled && study.tables.of(j) == table);
    let names: std::collections::BTreeSet<_> = left.map(|(&j, _)| &study.names[j]).collect();
    (!names.is_empty())
        .then(|| format!("Not divided, since they do not follow it: {}.", list_some(names)))
}

fn scale_name(Recipe { are_counts, log, .. }: Recipe, is_normalised: bool) -> &'static str {
    match (log, is_normalised) {
        (true, _) if are_counts => "log2(1 + normalised count)",
        (true, true) => "log2 of the normalised value",
        (true, false) => "log2 of the value",
        (false, _) => "Normalised value",
    }
}
