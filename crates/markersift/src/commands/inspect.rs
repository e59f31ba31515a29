//! `inspect`.

use markersift_core::audit::{Inspection, date_warning};
use markersift_core::data::{list_some, unique_names};
use markersift_core::message::Note;
use markersift_core::target::Outcome;
use markersift_core::{Goal, message};
use markersift_io::ReadOptions;
use markersift_report::{numbers, summary};

use super::settings::Given;
use super::{Source, say, say_json, tell_notes};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    given: Given<false>,
}

pub fn run(Args { json, source, given }: Args) -> anyhow::Result<()> {
    let settings = source.settings(Goal::Select, &given.0)?;
    let input = source
        .read(ReadOptions { features: settings.protocol.features.clone(), ..source.options() })?;
    let (reading, samples, features) = (
        input.reading.clone(),
        list_some(&input.table.samples),
        list_some(unique_names(&input.table.features)),
    );
    let read_as = input.read_as();
    let read = |observed| Outcome::read(input.outcome, observed, &settings.labels, &mut Vec::new());
    let outcome = input.observed().map(read).transpose()?;
    let (mut found, mut notes) = (Inspection::new(&input.table, outcome.as_ref()), Vec::new());
    let range_name = if input.times.is_some() { "Times" } else { "Outcome" };
    if outcome.is_none() {
        notes.extend(input.notes.into_iter().chain(date_warning(&input.table.features)));
    } else if let Err(refusal) = found.rehearse(input.into_dataset()?, &settings, &mut notes) {
        notes.push(Note::Warning(message!["A run would stop: ", refusal.message()]));
    }
    let positive =
        outcome.and_then(|own| Some(own.label.classes[own.y.strata().positive? as usize].clone()));
    tell_notes(&notes, false);
    if json {
        let mut value = serde_json::to_value(&found)?;
        value["positive"] = positive.into();
        value["reading"] = serde_json::to_value(&reading)?;
        value["warnings"] = notes
            .iter()
            .filter(|note| note.is_warning())
            .map(|note| note.message().to_string())
            .collect();
        say_json(&value)
    } else {
        let classes: Vec<String> =
            found.classes.iter().map(|(name, size)| format!("{name} {size}")).collect();
        let aside =
            reading.set_aside.iter().map(|column| format!("{} ({})", column.name, column.reason));
        let range = found.range.map(|range| range.map(numbers::significant));
        let range =
            range.map(|[least, median, most]| format!("{least} to {most}, median {median}"));
        let events =
            found.n_events.map(|count| format!("{count}: {}", list_some(&found.event_values)));
        let rows = [
            ("Read as", read_as),
            ("Samples", format!("{}: {samples}", found.n_samples)),
            ("Features", format!("{}: {features}", found.n_features)),
            ("Classes", classes.join(", ")),
            ("Positive class", positive.unwrap_or_default()),
            (range_name, range.unwrap_or_default()),
            ("Events", events.unwrap_or_default()),
            ("Annotations", list_some(&reading.annotations)),
            ("Set aside", list_some(aside)),
            ("No measurements", list_some(&found.not_measured)),
            ("Groups", found.groups.clone().unwrap_or_default()),
            ("Missing cells", found.n_missing_cells.to_string()),
            ("Empty features", found.n_empty_features.to_string()),
            ("Constant features", found.n_constant_features.to_string()),
            (
                "Identical samples",
                list_some(found.identical_samples.iter().map(|set| set.join(" = "))),
            ),
            (
                "Sequencing counts",
                if found.counts { "yes, to be normalised for depth" } else { "no" }.into(),
            ),
        ];
        say(summary::columns(
            rows.into_iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(name, value)| vec![name.into(), value]),
        ))
    }
}
