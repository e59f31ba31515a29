//! A run in a few plain lines: what was read, what was found, and how far to trust it.

use comfy_table::{Table, presets};
use markersift_core::message;
use markersift_core::message::{Message, Note, option, setting as with_value, switch};
use markersift_core::schema::{
    Batch, Estimate, FollowUp, Input, Metric, OutcomeKind, Performance, PipelineRecord, RiskGroup,
    RiskGroups, Validation, Verdict,
};
use markersift_core::{Goal, Results};

use crate::{clinical, numbers, printable, printable_cell, tables};

const LISTED: usize = 10;

/// The closing summary.
pub fn text(results: &Results) -> Message {
    let mut lines = vec![data(&results.input)];
    if results.settings.goal == Goal::Compare {
        lines.extend([String::new()].into_iter().chain(leaders(results)));
    }
    let mut lines: Vec<Message> =
        lines.into_iter().map(Message::from).chain(best_setting(results)).collect();
    if !results.panel.is_empty() {
        lines.extend([String::new()].into_iter().chain(panel(results)).map(Message::from));
    }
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

/// The same for a page, which travels without its command.
pub(crate) fn data_and_source(input: &Input) -> String {
    let source = input.source.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    let covariates =
        input.covariates.first().map(|_| format!(" Covariates: {}.", input.covariates.join(", ")));
    source + &data(input) + &covariates.unwrap_or_default()
}

/// What was read, in a sentence.
pub fn data(input: &Input) -> String {
    let groups = input.n_groups.map(|count| format!(" in {count} groups")).unwrap_or_default();
    let (n, p) =
        (input.samples.len(), input.n_features - input.set_aside.len().min(input.n_features));
    let tables: Vec<String> =
        input.tables.iter().map(|own| format!("{} {}", own.name, own.n_features)).collect();
    let tables =
        if tables.is_empty() { String::new() } else { format!(" ({})", tables.join(", ")) };
    format!("{n} samples{groups} x {p} features{tables}. {}", outcome(input))
}

fn outcome(input: &Input) -> String {
    let values = || input.samples.iter().filter_map(|sample| sample.value);
    let [least, most] =
        [f64::min, f64::max].map(|pick| numbers::significant(values().reduce(pick).unwrap_or(0.0)));
    if let Some(FollowUp { column, event_values, n_events, .. }) = &input.follow_up {
        let (values, n_censored) =
            (event_values.join(" or "), input.samples.len().saturating_sub(*n_events));
        return format!(
            "Survival: {n_events} events ({column} = {values}) and {n_censored} censored; {} runs to {most}.", input.label).replace(&format!(" ({column} = )"), "");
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
    scores(results).into_iter().map(Message::from).chain(details(results)).collect()
}

/// Those that a page gives further down.
pub(crate) fn details(results: &Results) -> Vec<Message> {
    let checks = results.validation.iter().flat_map(|validation| checks(results, validation));
    checks.map(Message::from).chain(advice(results)).collect()
}

/// Those that come first.
pub(crate) fn scores(results: &Results) -> Vec<String> {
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
    let skill = results.score().map_or(0.0, |own| own.estimate - results.chance());
    let whose = match (&validation.covariates_alone, results.verdict) {
        (None, _) => "",
        (Some(alone), Some(Verdict::CovariatesOnly)) if alone.gain.estimate < skill / 10.0 => {
            ", which the covariates carry"
        }
        (_, Some(Verdict::CovariatesOnly)) => ", with no gain over the covariates established",
        _ => ", with the covariates",
    };
    let mut lines = vec![format!(
        "{name} on new samples{whose}: {score}; chance is {chance}. {what} in each of {} outer folds{repeats}; brackets hold 95% intervals.",
        validation.folds.len()
    )];
    lines.extend(doubt(results).map(str::to_owned));
    let horizon = results.input.follow_up.as_ref().map(|follow_up| follow_up.horizon);
    lines.push(other_metrics(results.input.outcome, horizon, performance));
    lines.extend(validation.risk_groups.as_ref().map(risk_groups));

    lines
}

/// The finding that overrides the others, if there is one.
pub(crate) fn doubt(results: &Results) -> Option<&'static str> {
    Some(match results.verdict {
        _ if results.panel.is_empty() && results.pipeline().get("fdr").is_some() => {
            "The panel is empty, and there is no model: no feature passed the bound on false discoveries."
        }
        None => "Not validated: this panel has no honest score.",
        Some(Verdict::Signal) => return None,
        Some(Verdict::CovariatesOnly) => {
            "No reliable gain over the covariates was found: the score, and any p-value, may be theirs alone. Do not credit these features."
        }
        Some(Verdict::TooFew) => {
            "There are too few subjects to tell: even a perfect score could not rule out chance. Do not rely on these features yet."
        }
        Some(Verdict::NoSignal)
            if results
                .validation
                .as_ref()?
                .within_cohorts
                .is_some_and(|order| order.low <= 0.5)
                && results.score()?.low > results.chance() =>
        {
            "No reliable signal was found within the cohorts: the score may come from differences between them. Do not rely on these features."
        }
        Some(Verdict::NoSignal) if results.score()?.low > results.chance() => {
            "No reliable signal was found: shuffled outcomes often score as well. Do not rely on these features."
        }
        Some(Verdict::NoSignal) if results.score()?.high < results.chance() => {
            "No reliable signal was found: the score lies below chance. Do not rely on these features."
        }
        Some(Verdict::NoSignal) => {
            "No reliable signal was found: the interval does not rule out chance. Do not rely on these features."
        }
    })
}

/// The winner of a comparison, as one would type it.
pub(crate) fn best_setting(results: &Results) -> Option<Message> {
    let pipeline = &results.settings.pipelines[results.winner()?.pipeline];
    let given =
        pipeline.values().filter(|(name, _)| name == "method" || pipeline.given.contains(name));
    let spelled = given.map(
        |(name, value)| if value == "true" { switch(&name) } else { with_value(&name, value) },
    );
    if results.has_signal() == Some(false) {
        return Some(message![
            "No setting was shown to work. The first, ",
            Message::join(spelled, " "),
            ", may lead by luck alone."
        ]);
    }
    Some(message![
        "The best setting is ",
        Message::join(spelled, " "),
        ". Report the corrected score: that setting's own, here or from select, is optimistic."
    ])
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

pub(crate) fn risk_groups(RiskGroups { low, high, hazard_ratio, p_value }: &RiskGroups) -> String {
    let [high, low] = [high, low].map(|RiskGroup { times, n_events, median, .. }| {
        let median = median.map_or("not reached".into(), numbers::significant);
        format!("events in {n_events} of {} samples, median {median}", times.len())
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

    for (name, baseline) in
        baselines.into_iter().filter_map(|(name, baseline)| Some((name, baseline?)))
    {
        let score = numbers::score(metric, baseline.performance.get(metric));
        let is_judged = validation.covariates_alone.as_ref() == Some(baseline);
        let auc = baseline
            .auc_gain
            .filter(|_| is_judged)
            .map(|gain| format!(", and in AUC by {}", numbers::difference(Metric::AucMacro, gain)));
        lines.push(format!(
            "With {name}: {score}; {subject} differs by {}{}.",
            numbers::points(metric, baseline.gain),
            auc.unwrap_or_default()
        ));
    }
    if let Some((own, count)) = validation.by_subject.as_ref().zip(results.input.n_groups) {
        lines.push(format!(
            "By subject, with the predictions of each of the {count} averaged: {}.",
            numbers::score(metric, own.get(metric))
        ));
    }
    lines.extend(clinical::yardsticks(results, validation));
    lines.extend(validation.risks.as_ref().map(|own| clinical::risks(&results.input, own)));
    lines.extend(stability(results, validation));
    if let Some(reached) = &validation.at_specificity {
        let (wanted, sensitivity, specificity) =
            (100.0 * reached.wanted, reached.sensitivity, reached.specificity);
        lines.push(format!("At a second threshold, aiming at {wanted:.1}% specificity: sensitivity {sensitivity}, specificity {specificity}."));
    }
    let cohort = results.input.fold_column.as_deref().unwrap_or_default();
    lines.extend(by_level(cohort, metric, &validation.cohorts).into_iter().chain(by_level(
        "batch",
        metric,
        &validation.batches,
    )));
    lines.extend(validation.within_cohorts.map(|order| {
        format!("Within a cohort, pairs of samples are in order with a concordance of {}; chance is 0.50.", numbers::score(Metric::Concordance, Some(order)))
    }));
    if let Some(test) = &validation.permutation {
        lines.push(format!(
            "Against {} shuffles of the labels: {}.",
            test.null.len(),
            numbers::marked_p(test)
        ));
    }
    lines
}

fn by_level(name: &str, metric: Metric, levels: &[Batch]) -> Option<String> {
    let each = levels.iter().map(|level| {
        let score =
            level.performance.get(metric).map(|score| numbers::value(metric, score.estimate));
        let n: f64 = level.class_sizes.iter().map(|&size| size as f64).sum();
        format!("{} {} (n = {n})", level.name, score.unwrap_or("undefined".into()))
    });
    (!levels.is_empty()).then(|| format!("By {name}: {}.", some_of(each.collect())))
}

fn stability(results: &Results, validation: &Validation) -> Option<String> {
    let Estimate { estimate, low, .. } =
        validation.stability.filter(|_| !results.panel.is_empty())?;
    let who = if validation.instability.is_some() {
        "disjoint halves of the samples"
    } else {
        "the folds"
    };
    let n_frequent = results.panel.iter().filter(|row| row.frequency >= Some(0.8)).count();
    let reading = match estimate {
        0.75.. => "choose nearly the same features".into(),
        0.2.. => "agree on a core, and differ on the rest".into(),
        _ if low > 0.0 && validation.instability.is_some() => format!(
            "share about {:.0} of the features, and differ on the rest, which may not recur in another study",
            (estimate * results.panel.len() as f64).max(1.0)
        ),
        _ if n_frequent > 0 && validation.instability.is_some() => format!(
            "choose largely different features, so these may not recur in another study. Most folds hold {n_frequent} of them, \
             but folds share their samples, and so agree on noise too"
        ),
        _ => "choose largely different features, so these may not recur in another study".into(),
    };
    Some(format!("Stability {}: {who} {reading}.", numbers::digits(Metric::Mcc, estimate)))
}

fn advice(results: &Results) -> Vec<Message> {
    let has_model = !results.panel.is_empty();
    let advice = [
        (
            has_model && is_balanced(results.pipeline()),
match results.glossary.contains_key("effects") {
    true => "The model counts classes equally, so its scores are not risks; predict gives those beside them.".into(),
    false => "The model counts classes equally, so its scores are not risks in any population.".into(),
},
        ),
        (
            has_model
                && !results.settings.protocol.portable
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
        let marks =
            if row.remark.as_deref() == Some("reference") { "reference".into() } else { marks };
        let frequency = row.frequency.map(|share| format!("in {:.0}% of the folds", 100.0 * share));
        let description = format!("{:.40}", row.description.as_deref().unwrap_or(""));
        [row.feature.clone()]
            .into_iter()
            .chain(row.table.clone())
            .chain([marks, frequency.unwrap_or_default(), description])
            .collect()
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
        let mark =
            results.winner().filter(|own| std::ptr::eq(*own, compared)).map(|_| "best".to_owned());
        names.iter().map(|name| value(name).unwrap_or_default()).chain(scores).chain(mark).collect()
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
    table.load_style(presets::NOTHING).add_rows(rows);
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

pub(crate) fn some_of(items: Vec<String>) -> String {
    match items.len().saturating_sub(LISTED) {
        0 => items.join(", "),
        more => format!("{} and {more} more", items[..LISTED].join(", ")),
    }
}
