//! The figures. Each is a function of the results, and gives nothing where they hold nothing to show.

mod classes;
mod comparison;
mod external;
mod outcomes;
mod panel;
mod risks;
mod scores;
mod tuning;

use markersift_core::data::Scores;
use markersift_core::schema::{Class, Estimate, Input, Metric, Performance, RiskGroups, Risks};
use markersift_core::{ExternalValidation, Goal, Results};

use crate::draw::{Align, Drawing, colour, font};

/// The width of a figure that fills one column of a paper.
const COLUMN: f64 = 420.0;
/// The most that small charts take side by side, in a file.
const SHEET: f64 = 900.0;
/// A figure has room for so many classes. The tables have them all.
const MAX_CLASSES: usize = 40;

const ONLY: &str = "It shows";

type Draw = fn(&Results) -> Option<Figure>;

type DrawHeldOut = fn(&HeldOut) -> Option<Figure>;

/// The figures of predictions, each by its name and by its name for an aligned cohort.
const OF_PREDICTIONS: [(&str, &str, DrawHeldOut); 6] = [
    ("roc", "roc-aligned", classes::roc),
    ("confusion", "confusion-aligned", classes::confusion),
    ("predicted", "predicted-aligned", outcomes::predicted),
    ("risk-groups", "risk-groups-aligned", outcomes::risk_groups),
    ("calibration", "calibration-aligned", risks::calibration),
    ("decision", "decision-aligned", risks::decision),
];

const FIGURES: [(&str, Draw); 13] = [
    ("scores", scores::scores),
    ("heatmap", panel::heat_map),
    ("values", panel::values),
    ("agreement", panel::agreement),
    ("permutation", scores::permutation),
    ("learning", scores::learning),
    ("size", tuning::size),
    ("votes", tuning::votes),
    ("balanced-accuracy", |results| {
        comparison::curves(results, Metric::BalancedAccuracy, "Balanced accuracy against size")
    }),
    ("accuracy", |results| comparison::curves(results, Metric::Accuracy, "Accuracy against size")),
    ("auc", |results| comparison::curves(results, Metric::AucMacro, "AUC against size")),
    ("r2", |results| comparison::curves(results, Metric::R2, "R² against size")),
    ("concordance", |results| {
        comparison::curves(results, Metric::Concordance, "Concordance against size")
    }),
];

/// Predictions of samples that their models never saw.
struct HeldOut<'a> {
    input: &'a Input,
    performance: &'a Performance,
    repeats: Vec<&'a Scores>,
    risk_groups: Option<&'a RiskGroups>,
    risks: Option<&'a Risks>,
    /// The sensitivity and specificity at a second threshold.
    at_specificity: Option<[Estimate; 2]>,
    /// The factor on a standard error of independent samples.
    widening: f64,
}

/// A legend and some charts. They stay apart so that a page can arrange them to suit its width.
#[derive(Debug)]
pub struct Figure {
    pub title: &'static str,
    /// How to read it.
    pub reading: String,
    pub keys: Vec<Drawing>,
    pub charts: Vec<Drawing>,
}

impl Figure {
    /// The legend and the charts as one drawing.
    pub fn sheet(&self) -> Drawing {
        let width = self.charts.iter().map(|chart| chart.width).sum::<f64>().clamp(COLUMN, SHEET);
        let mut sheet = Drawing::default();
        sheet.append(&self.keys, width);
        sheet.append(&self.charts, width);
        for line in self.omissions() {
            let line = font::fit(line, width - 12.0);
            sheet.append(
                &[Drawing::new(width, 20.0, |canvas| {
                    canvas.text((6.0, 10.0), Align::Left, colour::GREY, &line)
                })],
                width,
            );
        }
        sheet
    }

    /// The sentences that own up to what it leaves out.
    pub fn omissions(&self) -> Vec<&str> {
        self.reading
            .split_inclusive('.')
            .map(str::trim)
            .filter(|sentence| sentence.starts_with(ONLY))
            .collect()
    }

    /// Whether it takes the whole width of the page.
    pub fn is_wide(&self) -> bool {
        self.charts.iter().map(|chart| chart.width).sum::<f64>() > COLUMN + 20.0
    }
}

/// The name of every figure.
pub fn names() -> impl Iterator<Item = &'static str> {
    let of_predictions = OF_PREDICTIONS.iter().flat_map(|&(name, aligned, _)| [name, aligned]);
    FIGURES.iter().map(|(name, _)| *name).chain(of_predictions).chain(["effects"])
}

/// The figures that `results` have, by name.
pub fn all(results: &Results) -> Vec<(&'static str, Figure)> {
    // The predictions of a comparison's winner are flattered by its luck.
    let validation = results.validation.as_ref().filter(|_| results.settings.goal == Goal::Select);
    let held_out =
        validation.zip(results.performance.as_ref()).map(|(validation, performance)| HeldOut {
            input: &results.input,
            performance,
            repeats: validation.repeats.iter().map(|repeat| &repeat.scores).collect(),
            risk_groups: validation.risk_groups.as_ref(),
            risks: validation.risks.as_ref(),
            at_specificity: validation
                .at_specificity
                .as_ref()
                .map(|own| [own.sensitivity, own.specificity]),
            widening: validation.widening.unwrap_or(1.0),
        });
    let of_predictions = OF_PREDICTIONS
        .iter()
        .filter_map(|&(name, _, draw)| Some((name, draw(held_out.as_ref()?)?)));
    FIGURES
        .iter()
        .filter_map(|(name, draw)| Some((*name, draw(results)?)))
        .chain(of_predictions)
        .collect()
}

/// Those of an independent cohort.
pub fn of_cohort(record: &ExternalValidation) -> Vec<(&'static str, Figure)> {
    let mut figures =
        vec![("scores", external::scores(record)), ("effects", external::effects(record))];
    for (is_aligned, own) in [(false, &record.as_given), (true, &record.aligned)] {
        let Some(own) = own else { continue };
        let held_out = HeldOut {
            input: &record.input,
            performance: &own.performance,
            repeats: vec![&own.scores],
            risk_groups: own.risk_groups.as_ref(),
            risks: own.risks.as_ref(),
            at_specificity: own.at_specificity.map(|own| [own.sensitivity, own.specificity]),
            widening: 1.0,
        };
        figures.extend(OF_PREDICTIONS.map(|(name, aligned, draw)| {
            (if is_aligned { aligned } else { name }, draw(&held_out))
        }));
    }
    figures.into_iter().filter_map(|(name, figure)| Some((name, figure?))).collect()
}

/// The classes that a figure shows.
fn shown_classes(input: &Input) -> &[Class] {
    &input.classes[..input.classes.len().min(MAX_CLASSES)]
}

/// Their names, within `room`.
fn class_labels(input: &Input, room: f64) -> Vec<String> {
    font::fit_all(shown_classes(input).iter().map(|class| class.name.clone()), room)
}

/// A sentence to own up to showing only `shown` of `total` things, if so.
fn only(shown: usize, total: usize, things: &str) -> String {
    if shown < total { format!(" {ONLY} {shown} of the {total} {things}.") } else { String::new() }
}

fn only_classes(input: &Input) -> String {
    only(MAX_CLASSES, input.classes.len(), "classes")
}
