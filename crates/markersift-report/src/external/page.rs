//! The report of an independent cohort.

use markersift_core::ExternalValidation;
use markersift_core::message::Note;
use markersift_core::schema::{ExternalVerdict, Marker, Metric, OutcomeKind};

use super::summary::{findings, verdict};
use super::{effect_name, performances};
use crate::listings::{Entry, Listing};
use crate::page::{Block, Fragment, Overview, Page, Section, render, without_folders};
use crate::summary::{data_and_source, features};
use crate::{Image, figures, numbers, to_images, with_figures};

/// The page, and each figure as SVG and PNG, by their paths within a result's folder.
pub fn files(record: &ExternalValidation) -> Vec<(String, Vec<u8>)> {
    let figures = figures::of_cohort(record);
    let figure = |name: &str| Block::figure(&figures, name);
    let of_predictions = |suffix: &str| {
        ["roc", "confusion", "predicted", "risk-groups", "calibration", "decision"]
            .map(|name| figure(&format!("{name}{suffix}")))
            .into()
    };
    let mut ways = [
        Section::new("As given", of_predictions("")),
        Section::new("Aligned", of_predictions("-aligned")),
    ];
    ways.rotate_left(record.is_aligned.into());
    let mut sections =
        vec![Section::new("Scores", vec![figure("scores"), scores(record).map(Block::Listing)])];
    sections.extend(ways);
    sections.push(Section::new(
        "The markers",
        vec![figure("effects"), Some(Block::Listing(markers(record)))],
    ));
    let notes = record
        .findings
        .iter()
        .filter(|note| matches!(note, Note::Info(_)))
        .map(|note| note.message().to_string());
    let page = render(&Page {
        overview: overview(record),
        sections,
        methods: &methods(record),
        references: &[],
        notes: &notes.collect::<Vec<_>>(),
        provenance: vec![
            ("Command", without_folders(&record.command)),
            ("Version", format!("markersift {}", record.version)),
        ],
    });
    with_figures(page, &figures)
}

/// Each figure by its name, as SVG and as PNG.
pub fn images(record: &ExternalValidation) -> Vec<Image> {
    to_images(&figures::of_cohort(record))
}

/// The summary, the scores and the figures, as HTML whose styles touch nothing else on a page.
pub fn notebook(record: &ExternalValidation) -> String {
    render(&Fragment {
        overview: overview(record),
        listing: scores(record),
        figures: &figures::of_cohort(record),
    })
}

fn overview(record: &ExternalValidation) -> Overview {
    let metric = record.headline.metric;
    let cards = performances(record).map(|(name, own)| match own.get(metric) {
        Some(score) => [
            name.into(),
            numbers::value(metric, score.estimate),
            format!("{}; 95% interval {}", metric.title(), numbers::interval(metric, score)),
        ],
        None => [name.into(), "undefined".into(), metric.title().into()],
    });
    let (mut warnings, mut lines) = (
        record.warnings.clone(),
        findings(record).iter().map(ToString::to_string).collect::<Vec<_>>(),
    );
    if record.verdict == ExternalVerdict::Signal { &mut lines } else { &mut warnings }
        .insert(0, verdict(record).to_string());
    Overview {
        title: format!("Validation for “{}” in an independent cohort", record.input.label),
        data: data_and_source(&record.input),
        cards: cards.collect(),
        warnings,
        findings: lines,
        terms: "",
    }
}

fn scores(record: &ExternalValidation) -> Option<Listing> {
    let mut listing = Listing::new(
        "scores",
        "Every score",
        "Brackets hold 95% intervals. The discovery's scores come from cross-validation in the training table.",
    );
    let metrics = record.input.outcome.metrics();
    let classes = || {
        record
            .input
            .classes
            .iter()
            .enumerate()
            .filter(|_| record.input.outcome == OutcomeKind::Classes)
    };
    let names = metrics.iter().map(|&metric| numbers::heading(metric));
    listing.add(
        "Score",
        names
            .chain(classes().map(|(_, class)| format!("Sensitivity for {}", class.name)))
            .map(Entry::words),
    );
    for (name, own) in performances(record) {
        let sensitivities = classes().map(|(class, _)| {
            (Metric::Accuracy, own.by_class.get(class).and_then(|own| Some((*own)?.sensitivity)))
        });
        let scores = metrics.iter().map(|&metric| (metric, own.get(metric))).chain(sensitivities);
        listing
            .add(name, scores.map(|(metric, score)| Entry::words(numbers::score(metric, score))));
    }
    listing.unless_empty()
}

fn markers(record: &ExternalValidation) -> Listing {
    let reading = format!(
        "The effect is each marker's {}, where 0.5 is none; selection inflates it in training. The shift is in standard deviations of the training values.",
        effect_name(record).replace("Concordance", "concordance")
    );
    let mut listing = Listing::new("markers", "Shift and replication", reading);
    let mut add = |name, entry: fn(&Marker) -> Option<Entry>| {
        listing.add(name, record.markers.iter().map(entry))
    };
    add("Feature", |own| Some(Entry::words(&own.feature)));
    add("Marks", |own| own.marks.as_ref().map(Entry::words));
    add("Shift", |own| own.shift.map(|shift| Entry::number(shift, format!("{shift:+.1}"))));
    add("Effect in training", |own| {
        own.training_effect.map(|effect| Entry::value(Metric::Auc, effect))
    });
    add("Effect here", |own| own.effect.map(|effect| Entry::score(Metric::Auc, effect)));
    add("Replicated", |own| own.replicated.map(Entry::words));
    listing
}

fn methods(record: &ExternalValidation) -> String {
    let (input, metric) = (&record.input, record.headline.metric);
    let mut sentences = vec![format!(
        "A locked model of {} was applied, without refitting, to {} samples with markersift {}.",
        features(record.markers.len()),
        input.samples.len(),
        record.version
    )];
    sentences.extend(record.aligned.iter().map(|_| "For the aligned scores, each feature was first mapped onto its training values, by mean and standard deviation or by quantiles.".to_owned()));
    let each = performances(record).map(|(name, own)| {
        format!("{} {}", numbers::score(metric, own.get(metric)), name.to_lowercase())
    });
    sentences.push(format!(
        "{} was {}.",
        numbers::heading(metric),
        each.collect::<Vec<_>>().join(", ")
    ));
    let units = input.n_groups.map_or("sample".into(), |count| format!("of {count} subjects"));
    sentences
        .push(format!("The 95% intervals come from the influence of each {units} on the score."));
    sentences.push("A marker counted as replicated if the 95% interval of its own effect lay on the side of its effect in training.".into());
    sentences.join(" ")
}
