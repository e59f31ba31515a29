//! `inspect`.

use markersift_core::audit::{Inspection, date_warning};
use markersift_core::data::list_some;
use markersift_core::schema::LabelOptions;
use markersift_core::target::Labels;
use markersift_io::{Input, ReadOptions};
use markersift_report::summary;

use super::{Source, say, say_json, tell_notes};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: Source,
}

pub fn run(Args { json, source }: Args) -> anyhow::Result<()> {
    let Input { table, labels, reading, mut notes, .. } = source.read(ReadOptions::default())?;
    let labels = labels
        .map(|column| Labels::new(&column, &LabelOptions::default(), &mut notes))
        .transpose()?;
    notes.extend(date_warning(&table.features));
    let found = Inspection::new(&table, labels.as_ref());
    let positive =
        labels.as_ref().and_then(|labels| Some(labels.names[labels.positive? as usize].clone()));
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
        let rows = [
            ("Read as", reading.to_string()),
            ("Samples", format!("{}: {}", found.n_samples, list_some(&table.samples))),
            ("Features", format!("{}: {}", found.n_features, list_some(&table.features))),
            ("Classes", classes.join(", ")),
            ("Positive class", positive.unwrap_or_default()),
            ("Annotations", list_some(&reading.annotations)),
            ("Set aside", list_some(aside)),
            ("Missing cells", found.n_missing_cells.to_string()),
            ("Empty features", found.n_empty_features.to_string()),
            ("Constant features", found.n_constant_features.to_string()),
            (
                "Identical samples",
                list_some(found.identical_samples.iter().map(|set| set.join(" = "))),
            ),
            (
                "Sequencing counts",
                if found.counts { "yes, to be put on the scale log2(1 + CPM)" } else { "no" }
                    .into(),
            ),
        ];
        say(summary::columns(
            rows.into_iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(name, value)| vec![name.into(), value]),
        ))
    }
}
