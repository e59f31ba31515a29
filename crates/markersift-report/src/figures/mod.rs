//! The figures. Each is a function of the results, and gives nothing where they hold nothing to show.

mod classes;
mod comparison;
mod outcomes;
mod panel;
mod scores;
mod tuning;

use markersift_core::Results;
use markersift_core::schema::{Class, Metric};

use crate::draw::{Drawing, font};

/// The width of a figure that fills one column of a paper.
const COLUMN: f64 = 420.0;
/// The most that small charts take side by side, in a file.
const SHEET: f64 = 900.0;
/// A figure has room for so many classes. The tables have them all.
const MAX_CLASSES: usize = 40;

type Draw = fn(&Results) -> Option<Figure>;

const FIGURES: [(&str, Draw); 16] = [
    ("scores", scores::scores),
    ("heatmap", panel::heat_map),
    ("values", panel::values),
    ("agreement", panel::agreement),
    ("roc", classes::roc),
    ("confusion", classes::confusion),
    ("predicted", outcomes::predicted),
    ("risk-groups", outcomes::risk_groups),
    ("permutation", scores::permutation),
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
        sheet
    }

    /// Whether it takes the whole width of the page.
    pub fn is_wide(&self) -> bool {
        self.charts.iter().map(|chart| chart.width).sum::<f64>() > COLUMN + 20.0
    }
}

/// The name of every figure.
pub fn names() -> impl Iterator<Item = &'static str> {
    FIGURES.iter().map(|(name, _)| *name)
}

/// The figures that `results` have, by name.
pub fn all(results: &Results) -> Vec<(&'static str, Figure)> {
    FIGURES.iter().filter_map(|(name, draw)| Some((*name, draw(results)?))).collect()
}

/// The classes that a figure shows.
fn shown_classes(results: &Results) -> &[Class] {
    &results.input.classes[..results.input.classes.len().min(MAX_CLASSES)]
}

/// Their names, within `room`.
fn class_labels(results: &Results, room: f64) -> Vec<String> {
    shown_classes(results).iter().map(|class| font::fit(&class.name, room)).collect()
}

/// A sentence to own up to showing only `shown` of `total` things, if so.
fn only(shown: usize, total: usize, things: &str) -> String {
    if shown < total {
        format!(" It shows {shown} of the {total} {things}.")
    } else {
        String::new()
    }
}

fn only_classes(results: &Results) -> String {
    only(MAX_CLASSES, results.input.classes.len(), "classes")
}
