//! A run in a few plain lines: what was read, what was found, and how far to trust it.

use comfy_table::{Table, presets};
use markersift_core::message;
use markersift_core::message::{Message, Note, option, setting as with_value, switch};
use markersift_core::schema::{
    Estimate, FollowUp, Input, Metric, OutcomeKind, Performance, PipelineRecord, RiskGroup,
    RiskGroups, Validation,
};
use markersift_core::{Goal, Results};

use crate::{numbers, printable, printable_cell, tables};

const LISTED: usize = 10;

/// The closing summary.
pub fn text(results: &Results) -> Message {
    let mut lines = vec![data(&results.input), String::new()];
    lines.extend(match results.settings.goal {
        Goal::Select => panel(results),
        Goal::Compare => leaders(results),
    });
    let mut lines: Vec<Message> =
        lines.into_iter().map(Message::from).chain(next_step(results)).collect();
    lines.push(Message::default());
    lines.extend(findings(results));
    lines.extend(changes(results).cloned());
    let warnings = results.findings.iter().filter(|note| note.is_warning());
    lines.extend(warnings.map(|warning| message!["Warning: ", warning.message().clone()]));
    // Names come from the user's file, and must not drive the terminal.
    Message::join(lines, "\n").map_text(printable)
}

/// What was done to the data.
pub(crate) fn changes(results: &Results) -> impl Iterator<Item = &Message> {
    results.findings.iter().filter(|note| matches!(note, Note::Change(_))).map(Note::message)
}

/// What was read, in a sentence.
pub fn data(input: &Input) -> String {
    let groups = input.n_groups.map(|count| format!(" in {count} groups")).unwrap_or_default();
    let (n, p) =
        (input.samples.len(), input.n_features - input.set_aside.len().min(input.n_features));
    format!("{n} samples{groups} x {p} features. {}", outcome(input))
}

fn outcome(input: &Input) -> String {
    let values = || input.samples.iter().filter_map(|sample| sample.value);
    let [least, most] =
        [f64::min, f64::max].map(|pick| numbers::significant(values().reduce(pick).unwrap_or(0.0)));
    if let Some(FollowUp { column, event_values, n_events, .. }) = &input.follow_up {
        let (values, n_censored) =
            (event_values.join(" or "), input.samples.len().saturating_sub(*n_events));
        return format!(
            "Survival: {n_events} events ({column} = {values}) and {n_censored} censored; {} runs to {most}.",
            input.label
        );
    } else if input.outcome == OutcomeKind::Numeric {
        return format!("Outcome: {}, from {least} to {most}.", input.label);
    }
    let classes: Vec<String> =
        input.classes.iter().map(|class| format!("{} {}", class.name, class.size)).collect();
    let positive = input
        .positive
        .map(|class| format!(" The positive class is {}.", input.classes[class as usize].name));
    format!("Classes: {}.{}", classes.join(", "), positive.unwrap_or_default())
}

/// The scores and what they mean, a sentence or two each, the headline first.
pub fn findings(results: &Results) -> Vec<Message> {
    scores(results).into_iter().map(Message::from).chain(advice(results)).collect()
}

fn scores(results: &Results) -> Vec<String> {
    let (Some(performance), Some(validation)) = (&results.performance, &results.validation) else {
        return doubt(results).map(str::to_owned).into_iter().collect();
    };
    let metric = results.headline.metric;
    let (name, score, chance) = (
        numbers::heading(metric),
        numbers::score(metric, results.score()),
        numbers::value(metric, results.chance()),
    );
    let repeats = match validation.repeats.len() {
        1 => String::new(),
        count => format!(", {count} times over"),
    };
    let what = match results.settings.goal {
        Goal::Select => "The whole selection was redone",
        Goal::Compare => {
            "That is the score of choosing the best setting, corrected for the luck of winning. Each was redone"
        }
    };
    let mut lines = vec![format!(
        "{name} on new samples: {score}; chance is {chance}. {what} in each of {} outer folds{repeats}; brackets hold 95% intervals.",
        validation.folds.len()
    )];
    lines.extend(doubt(results).map(str::to_owned));
    let horizon = results.input.follow_up.as_ref().map(|follow_up| follow_up.horizon);
    lines.push(other_metrics(results.input.outcome, horizon, performance));
    lines.extend(validation.risk_groups.as_ref().map(risk_groups));
    lines.extend(checks(results, validation));

    lines
}

/// The finding that overrides the others, if there is one.
pub(crate) fn doubt(results: &Results) -> Option<&'static str> {
    match results.has_signal() {
        None => Some("Not validated: this panel has no honest score."),
        Some(false) => Some(
            "No reliable signal was found: the interval does not rule out chance. Do not rely on these features.",
        ),
        Some(true) => None,
    }
}

/// How to go on from a comparison.
pub(crate) fn next_step(results: &Results) -> Option<Message> {
    let pipeline = &results.settings.pipelines[results.winner()?.pipeline];
    let given =
        pipeline.values().filter(|(name, _)| name == "method" || pipeline.given.contains(name));
    let spelled = given.map(
        |(name, value)| if value == "true" { switch(&name) } else { with_value(&name, value) },
    );
    Some(message!["For the best setting's panel, run select with ", Message::join(spelled, " ")])
}

/// Whether the classes counted equally.
pub(crate) fn is_balanced(pipeline: &PipelineRecord) -> bool {
    pipeline.get("balance").as_deref() == Some("classes")
}

/// The metrics beside the headline.
pub fn other_metrics(
    outcome: OutcomeKind,
    horizon: Option<f64>,
    performance: &Performance,
) -> String {
    let score = |metric| numbers::score(metric, performance.get(metric));
    match outcome {
        OutcomeKind::Classes => {
            format!(
                "Accuracy {}, AUC {}, MCC {}.",
                score(Metric::Accuracy),
                score(Metric::AucMacro),
                score(Metric::Mcc)
            )
        }
        OutcomeKind::Numeric => {
            format!("RMSE {}, MAE {}.", score(Metric::Rmse), score(Metric::Mae))
        }
        OutcomeKind::Survival => {
            let [uno, auc, brier] = [Metric::ConcordanceUno, Metric::Auc, Metric::Brier].map(score);
            let at =
                horizon.map(|time| format!(" At time {time}: AUC {auc}, Brier score {brier}."));
            format!("Uno's concordance {uno}.{}", at.unwrap_or_default())
        }
    }
}

fn risk_groups(RiskGroups { low, high, hazard_ratio, p_value }: &RiskGroups) -> String {
    let [high, low] = [high, low].map(|RiskGroup { times, n_events, median, .. }| {
        let median = median.map_or("not reached".into(), numbers::significant);
        format!("{n_events} events in {} samples, median {median}", times.len())
    });
    let (ratio, p) = (numbers::ratio(*hazard_ratio), numbers::p_value(*p_value));
    format!("High risk ({high}) against low risk ({low}): hazard ratio {ratio}, {p}.")
}

fn checks(results: &Results, validation: &Validation) -> Vec<String> {
    let subject = if results.settings.goal == Goal::Select {
        "the panel"
    } else {
        "choosing the best setting"
    };
    let baselines = [
        ("all features", Some(&validation.all_features)),
        ("the covariates alone", validation.covariates_alone.as_ref()),
    ];
    let (metric, mut lines) = (results.headline.metric, Vec::new());
    let unit = if numbers::is_percentage(metric) { " points" } else { "" };
    for (name, baseline) in
        baselines.into_iter().filter_map(|(name, baseline)| Some((name, baseline?)))
    {
        let score = numbers::score(metric, baseline.performance.get(metric));
        lines.push(format!(
            "With {name}: {score}; {subject} differs by {}{unit}.",
            numbers::difference(metric, baseline.gain)
        ));
    }
    if validation.covariates_alone.as_ref().is_some_and(|alone| alone.gain.low <= 0.0) {
        lines.push("No reliable gain over the covariates was found: the score, and any p-value, may be theirs alone.".into());
    }
    if let Some(Estimate { estimate, .. }) = validation.stability {
        let reading = match estimate {
            0.75.. => "the folds choose nearly the same features",
            0.4.. => "the folds agree on a core, and differ on the rest",
            _ => {
                "the folds choose largely different features, so these may not recur in another study"
            }
        };
        lines.push(format!("Stability {estimate:.2}: {reading}."));
    }
    if let Some(reached) = &validation.at_specificity {
        let (wanted, sensitivity, specificity) =
            (100.0 * reached.wanted, reached.sensitivity, reached.specificity);
        lines.push(format!("Aiming at {wanted:.1}% specificity: sensitivity {sensitivity}, specificity {specificity}."));
    }
    if !validation.batches.is_empty() {
        let each = validation.batches.iter().map(|batch| {
            let score =
                batch.performance.get(metric).map(|score| numbers::value(metric, score.estimate));
            format!("{} {}", batch.name, score.unwrap_or("undefined".into()))
        });
        lines.push(format!("By batch: {}.", some_of(each.collect())));
    }
    if let Some(test) = &validation.permutation {
        lines.push(format!(
            "Against {} shuffles of the labels: {}.",
            test.null.len(),
            numbers::permutation_p(test)
        ));
    }
    lines
}

fn advice(results: &Results) -> Vec<Message> {
    let is_select = results.settings.goal == Goal::Select;
    let advice = [
        (
            is_select && is_balanced(results.pipeline()),
            "The model counts classes equally, so its scores are not risks in any population."
                .into(),
        ),
        (
            is_select
                && (results.input.counts
                    || results.input.scale.to_lowercase().contains("normalised")),
            message![
                "The model takes raw values: to predict, give the whole table, or the panel's values and each sample's total with ",
                option("depth"),
                "."
            ],
        ),
    ];
    advice.into_iter().filter(|(applies, _)| *applies).map(|(_, line)| line).collect()
}

fn panel(results: &Results) -> Vec<String> {
    let size = results.panel.len();
    let kind = results.input.outcome.model_option();
    let [method, model] =
        ["method", kind].map(|name| results.pipeline().get(name).unwrap_or_default());
    let rows = results.panel.iter().take(LISTED).map(|row| {
        let marks =
            format!("{} in {}", if row.up { "up" } else { "down" }, tables::marks(results, row));
        let frequency = row.frequency.map(|share| format!("in {:.0}% of the folds", 100.0 * share));
        vec![
            row.feature.clone(),
            marks,
            frequency.unwrap_or_default(),
            format!("{:.40}", row.description.as_deref().unwrap_or("")),
        ]
    });
    let more = (size > LISTED).then(|| format!(" and {} more", size - LISTED));
    let title = format!("Panel of {} ({method}, with the {model} {kind}):", features(size));
    [title, columns(rows)].into_iter().chain(more).collect()
}

fn leaders(results: &Results) -> Vec<String> {
    let (names, metric) = (tables::varying_options(results), results.headline.metric);
    let header =
        names.iter().map(String::as_str).chain(["features", metric.title(), "from the best"]);
    let shown = results
        .comparison
        .iter()
        .enumerate()
        .filter(|(place, compared)| *place < LISTED || compared.is_baseline);
    let rows = shown.map(|(_, compared)| {
        let options = tables::options(results, compared);
        let value = |name: &String| {
            options.iter().find(|(option, _)| option == name).map(|(_, value)| value.clone())
        };
        let scores = [
            format!("{:.0}", compared.panel_size),
            numbers::score(metric, compared.performance.get(metric)),
            compared.difference.map(|own| numbers::difference(metric, own)).unwrap_or_default(),
        ];
        names.iter().map(|name| value(name).unwrap_or_default()).chain(scores).collect()
    });
    let title = format!(
        "The leaders of {} settings. Their own scores are optimistic for having won:",
        results.settings.pipelines.len()
    );
    [title, columns([header.map(str::to_owned).collect()].into_iter().chain(rows))].into()
}

/// Rows of cells as aligned text.
pub fn columns(rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    let rows = rows.map(|row| row.into_iter().map(|cell| printable_cell(&cell)));
    table.load_preset(presets::NOTHING).add_rows(rows);
    table.trim_fmt()
}

/// `1 feature`, or `12 features`.
pub(crate) fn features(count: usize) -> String {
    format!("{count} feature{}", if count == 1 { "" } else { "s" })
}

/// Options in a few words: `iefs, svm, rounds 4`.
pub(crate) fn setting<'a>(options: impl IntoIterator<Item = &'a (String, String)>) -> String {
    let words = |(name, value): &(String, String)| match name.as_str() {
        "method" | "classifier" | "regressor" => value.clone(),
        _ => format!("{name} {value}"),
    };
    options.into_iter().map(words).collect::<Vec<_>>().join(", ")
}

fn some_of(items: Vec<String>) -> String {
    match items.len().saturating_sub(LISTED) {
        0 => items.join(", "),
        more => format!("{} and {more} more", items[..LISTED].join(", ")),
    }
}
