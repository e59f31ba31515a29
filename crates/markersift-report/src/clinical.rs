//! What a clinical paper adds to the score, in sentences and tables: risks, yardsticks and the formula.

use markersift_core::Results;
use markersift_core::schema::{Baseline, Input, Metric, Risks, Validation};

use crate::listings::{Entry, Listing};
use crate::numbers;
use crate::summary::features;

/// How good the risks are.
pub fn risks(input: &Input, own: &Risks) -> String {
    let whose = match (input.positive, own.prevalence, &input.follow_up) {
        (_, _, Some(follow_up)) => format!(" by time {}", follow_up.horizon),
        (Some(class), Some(share), _) => format!(
            ", where {}% are {}",
            numbers::significant(100.0 * share),
            input.classes[usize::from(class)].name
        ),
        _ => String::new(),
    };
    let (brier, plain) = (
        numbers::score(Metric::Brier, Some(own.brier)),
        numbers::value(Metric::Brier, own.brier_of_prevalence),
    );
    let values = [own.positive_predictive_value, own.negative_predictive_value]
        .map(|value| value.unwrap_or_default());
    let values = own
        .prevalence
        .map(|_| format!(" Predictive values: positive {}, negative {}.", values[0], values[1]));
    format!(
        "Risks{whose}: Brier score {brier}, against {plain} without a model; calibration slope {}, where 1 is right.{}",
        numbers::score(Metric::Mcc, own.slope),
        values.unwrap_or_default()
    )
}

/// The panel against a plain formula, each table alone, published lists, and fewer samples.
pub fn yardsticks(results: &Results, validation: &Validation) -> Vec<String> {
    let metric = results.headline.metric;
    let against = |own: &Baseline| {
        format!(
            "{}; the model differs by {}",
            numbers::score(metric, own.performance.get(metric)),
            numbers::points(metric, own.gain)
        )
    };
    let mut lines =
        Vec::from_iter(validation.plain_formula.iter().map(|own| {
            format!("With a plain linear formula on the same panel: {}.", against(own))
        }));
    for own in &validation.tables {
        lines.push(format!(
            "With the table \"{}\" alone, at the same size: {}.",
            own.name,
            against(&own.baseline)
        ));
    }
    for own in &validation.signatures {
        let absent = if own.absent.is_empty() {
            String::new()
        } else {
            format!("; {} absent", own.absent.len())
        };
        lines.push(format!(
            "With the signature \"{}\" ({}{absent}): {}.",
            own.name,
            features(own.size),
            against(&own.baseline)
        ));
    }
    lines.extend(
        validation
            .signatures
            .first()
            .map(|_| "A signature that was chosen on these samples is flattered here.".into()),
    );
    if let [.., half, _, whole] = validation.learning_curve[..] {
        let reading = if half.gain.low > 0.0 {
            "so more samples would probably help"
        } else {
            "which does not show that more would help"
        };
        lines.push(format!(
            "Going from {:.0} training samples to {:.0} changes the score by {}, {reading}.",
            half.n_samples,
            whole.n_samples,
            numbers::points(metric, half.gain)
        ));
    }
    lines
}

pub fn formula(results: &Results) -> Option<Listing> {
    let formula = results.formula.as_ref()?;
    let cut_off = |words: &str, risk: Option<f64>| {
        risk.map(|risk| format!(" {words} a risk of {}.", numbers::significant(risk)))
            .unwrap_or_default()
    };
    let reading = format!(
        "Add the intercept to each value x, after any transform, times its coefficient. Then {}.{}{} formula.tsv has every digit, and what stands in for a gap.",
        formula.link,
        cut_off("The usual cut-off is", formula.cut_off),
        cut_off("That for the wanted specificity is", formula.cut_off_at_specificity),
    );
    let (mut listing, terms) = (Listing::new("formula", "The formula", reading), || {
        [None].into_iter().chain(formula.terms.iter().map(Some))
    });
    listing
        .add("Term", terms().map(|term| Entry::words(term.map_or("(intercept)", |own| &own.name))));
    for (sum, &intercept) in formula.intercepts.iter().enumerate() {
        let coefficient = |value: f64| {
            Entry::number(value, format!("{value:.5e}").parse::<f64>().unwrap_or(value))
        };
        listing.add(
            formula.classes.get(sum).map_or("Coefficient", String::as_str),
            terms().map(|term| coefficient(term.map_or(intercept, |own| own.coefficients[sum]))),
        );
    }
    listing.add("Transform", terms().map(|term| term?.transform.as_ref().map(Entry::words)));
    listing.add(
        "Kept within",
        terms()
            .map(|term| Some(Entry::words(term?.limits?.map(numbers::significant).join(" to ")))),
    );
    Some(listing)
}

/// The first `most` features of the panel, each by itself.
pub fn effects(results: &Results, most: usize) -> Option<Listing> {
    let rows = || results.panel.iter().take(most).filter_map(|row| Some((row, row.effect?)));
    let how = results.glossary.get("effects").map_or("", |own| &own.text);
    let reading = format!(
        "These features were chosen for their effects, so those are inflated, and p is too small. {how} markers.tsv has every feature."
    );
    let (mut listing, measure) = (
        Listing::new("effects", "Each feature's own effect", reading),
        crate::tables::measure(&results.input),
    );
    listing.add("Feature", rows().map(|(row, _)| Entry::words(&row.feature)));
    listing.add("Class", rows().map(|(_, own)| Some(Entry::class(results, own.class?.into()))));
    listing.add(
        &(measure[..1].to_uppercase() + &measure[1..]),
        rows().map(|(_, own)| Entry::number(own.effect.estimate, numbers::ratio(own.effect))),
    );
    listing.add("AUC", rows().map(|(_, own)| Some(Entry::value(Metric::Auc, own.auc?))));
    listing.add("p", rows().map(|(_, own)| Entry::amount(own.p)));
    listing.add("q", rows().map(|(_, own)| Entry::amount(own.q)));
    listing.unless_empty()
}

/// The two thresholds of a run that aims at a specificity.
pub fn thresholds(results: &Results) -> Option<Listing> {
    let reached = results.validation.as_ref()?.at_specificity.as_ref()?;
    let usual = results.performance.as_ref()?.by_class[usize::from(results.input.positive?)]?;
    let names = [
        "Usual: the class of highest score".to_owned(),
        format!("Aiming at {:.1}% specificity", 100.0 * reached.wanted),
    ];
    let mut listing = Listing::new(
        "two-thresholds",
        "Two thresholds",
        "Every other score on this page is at the usual threshold.",
    );
    listing.add("Threshold", names.into_iter().map(Entry::words));
    listing.add(
        "Sensitivity",
        [usual.sensitivity, reached.sensitivity]
            .into_iter()
            .map(|own| Entry::score(Metric::Accuracy, own)),
    );
    listing.add(
        "Specificity",
        [usual.specificity, reached.specificity]
            .into_iter()
            .map(|own| Entry::score(Metric::Accuracy, own)),
    );
    Some(listing)
}
