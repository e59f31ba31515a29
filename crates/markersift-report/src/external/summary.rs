//! An independent cohort in a few plain lines.

use markersift_core::message::{Message, Note, option, setting, switch};
use markersift_core::schema::{ExternalVerdict, Metric, Performance, Replication};
use markersift_core::{ExternalValidation, Predictor, message};

use super::performances;
use crate::summary::{columns, data, features, other_metrics, risk_groups, some_of};
use crate::{clinical, numbers, printable};

/// The closing summary of `validate`.
pub fn text(record: &ExternalValidation) -> Message {
    let metric = record.headline.metric;
    let rows = performances(record)
        .map(|(name, own)| vec![name.to_owned(), numbers::score(metric, own.get(metric))]);
    let title = format!(
        "{} of the panel of {}; brackets hold 95% intervals:",
        numbers::heading(metric),
        features(record.markers.len())
    );
    let head = [data(&record.input), String::new(), title, columns(rows), String::new()]
        .map(Message::from);
    let warnings = record
        .findings
        .iter()
        .filter(|note| note.is_warning())
        .map(|note| message!["Warning: ", note.message().clone()]);
    Message::join(
        head.into_iter().chain([verdict(record)]).chain(findings(record)).chain(warnings),
        "\n",
    )
    .map_text(printable)
}

/// What `predict` says of a cohort whose outcomes are known.
pub fn of_predictions(model: &Predictor, performance: &Performance) -> String {
    let metric = model.outcome.metrics()[0];
    let (name, score) = (numbers::heading(metric), numbers::score(metric, performance.get(metric)));
    let line =
        format!("{name} {score}. {}", other_metrics(model.outcome, model.horizon, performance));
    [line]
        .into_iter()
        .chain(by_class(model.classes.iter(), performance))
        .collect::<Vec<_>>()
        .join("\n")
}

fn by_class<'a>(
    classes: impl Iterator<Item = &'a String>,
    performance: &Performance,
) -> Option<String> {
    let classes = classes.zip(&performance.by_class).zip(&performance.confusion);
    let rows = classes.filter_map(|((name, scores), row)| {
        let (scores, size) = ((*scores)?, row.iter().sum::<f64>());
        Some(vec![
            name.clone(),
            format!("{size} samples"),
            format!("sensitivity {}", scores.sensitivity),
            format!("specificity {}", scores.specificity),
        ])
    });
    performance.by_class.first().map(|_| columns(rows))
}

pub(super) fn verdict(record: &ExternalValidation) -> Message {
    let chance = numbers::value(record.headline.metric, record.headline.chance);
    match record.verdict {
        ExternalVerdict::Signal => message!["The model beats chance ({chance}) in this cohort.", against_discovery(record)],
        ExternalVerdict::OnlyAligned => message![
            "The model beats chance ({chance}) only once the cohort is aligned, so predict needs ", setting("align", "cohort"), " or ", option("align-on"), " for such samples."
        ],
        ExternalVerdict::OnlyOrder => message!["The model puts these samples in order, but its predictions do not reliably beat chance ({chance})."],
        ExternalVerdict::NoSignal => message!["The model was not shown to work in this cohort: the interval does not rule out chance ({chance})."],
        ExternalVerdict::Reversed => message![
            "The direction is reversed: the model puts these samples in the wrong order. If the values are qPCR cycles, use ", switch("ct"), "; otherwise check how the outcome is coded."
        ],
        ExternalVerdict::Undefined => message!["The outcomes of this cohort do not differ enough for a ", record.headline.metric.title(), "."],
        ExternalVerdict::NotIndependent => "This is no validation: every sample was in the training set, so the scores are optimistic.".into(),
    }
}

/// Whether the interval lies wholly below the discovery's estimate.
fn against_discovery(record: &ExternalValidation) -> &'static str {
    let [before, now] = [record.discovery.as_ref(), Some(&record.performance)]
        .map(|own| own?.get(record.headline.metric));
    if before.zip(now).is_some_and(|(before, now)| now.high < before.estimate) {
        " It falls short of the discovery estimate."
    } else {
        ""
    }
}

/// The other scores, the markers, and what was done.
pub(super) fn findings(record: &ExternalValidation) -> Vec<Message> {
    let (lead, input, metric) = (record.lead(), &record.input, record.headline.metric);
    let horizon = input
        .follow_up
        .as_ref()
        .map(|own| own.horizon)
        .filter(|_| lead.performance.get(Metric::Brier).is_some());
    let mut lines = vec![other_metrics(input.outcome, horizon, &lead.performance)];
    let positive =
        input.positive.and_then(|class| *lead.performance.by_class.get(usize::from(class))?);
    lines.extend(
        positive.map(|own| {
            format!("Sensitivity {}, specificity {}.", own.sensitivity, own.specificity)
        }),
    );
    lines.extend(lead.at_specificity.map(|own| {
        format!(
            "At the model's threshold for a specificity: sensitivity {}, specificity {}.",
            own.sensitivity, own.specificity
        )
    }));
    lines.extend(lead.risk_groups.as_ref().map(risk_groups));
    lines.extend(lead.by_subject.as_ref().map(|own| {
        format!(
            "By subject, with each one's predictions averaged: {}.",
            numbers::score(metric, own.get(metric))
        )
    }));
    lines.extend(lead.risks.as_ref().map(|own| clinical::risks(input, own)));
    lines.extend(replicated(record));
    let changes = record
        .findings
        .iter()
        .filter(|note| matches!(note, Note::Change(_)))
        .map(|note| note.message().clone());
    lines.into_iter().map(Message::from).chain(changes).collect()
}

fn replicated(record: &ExternalValidation) -> Option<String> {
    let those = |wanted| {
        record
            .markers
            .iter()
            .filter(move |own| own.replicated == Some(wanted))
            .map(|own| own.feature.clone())
    };
    let [yes, unclear, reversed] = [Replication::Yes, Replication::Unclear, Replication::Reversed]
        .map(|own| those(own).count());
    let names = if reversed > 0 {
        format!(" ({})", some_of(those(Replication::Reversed).collect()))
    } else {
        String::new()
    };
    (yes + unclear + reversed > 0).then(|| format!("The markers' own effects: {yes} replicated, {unclear} unclear, {reversed} reversed{names}."))
}
