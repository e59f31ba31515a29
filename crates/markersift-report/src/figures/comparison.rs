//! Score against size for each setting of a comparison (Yang et al. 2016, figures 1 and 2).
//!
//! Settings that differ only in size make a curve. When curves are many, one option gives their colour, and the others
//! split them into small charts.

use std::collections::{BTreeMap, BTreeSet};

use markersift_core::Results;
use markersift_core::schema::{ComparisonRow, Metric, Performance};

use super::{Figure, only};
use crate::draw::colour::{self, DISTINCT, GREY, INK};
use crate::draw::{Align, Axis, Drawing, Margins, Mark, font};
use crate::{summary, tables};

const MAX_CHARTS: usize = 24;

type Options = Vec<(String, String)>;

/// A setting's place among the figure's charts and colours.
struct Placed<'a> {
    compared: &'a ComparisonRow,
    chart: String,
    colour: String,
}

/// Colours each setting by the options that `gives_colour` accepts, or by its method if it has none of those.
fn place<'a>(
    settings: &[(&'a ComparisonRow, Options)],
    gives_colour: impl Fn(&str) -> bool,
) -> Vec<Placed<'a>> {
    let one = |(compared, options): &(&'a ComparisonRow, Options)| {
        let has_any = options.iter().any(|(name, _)| gives_colour(name));
        let (colour, chart): (Vec<_>, Vec<_>) = (options.iter())
            .partition(|(name, _)| if has_any { gives_colour(name) } else { name == "method" });
        Placed { compared, chart: summary::setting(chart), colour: summary::setting(colour) }
    };
    settings.iter().map(one).collect()
}

/// The arrangement with the fewest charts whose colours can be told apart. The best setting comes first.
fn arrange(results: &Results) -> Vec<Placed<'_>> {
    let mut names = tables::varying_options(results);
    names.retain(|name| !["size", "size-per-class"].contains(&name.as_str()));
    let settings =
        results.comparison.iter().filter(|compared| !compared.is_baseline).map(|compared| {
            let mut options = tables::options(results, compared);
            options.retain(|(name, _)| names.contains(name));
            (compared, options)
        });
    let settings: Vec<_> = settings.collect();
    let by_one = names.iter().map(|name| place(&settings, |other| other == name));
    let ways = [place(&settings, |_| true)].into_iter().chain(by_one);
    let best = ways.min_by_key(|way| {
        let colours = way.iter().map(|placed| &placed.colour).collect::<BTreeSet<_>>().len();
        let charts = way.iter().map(|placed| &placed.chart).collect::<BTreeSet<_>>().len();
        (colours.max(DISTINCT), charts)
    });
    best.unwrap_or_default()
}

/// The place of each distinct name, in the order of their first appearance.
fn numbered<'a>(names: impl Iterator<Item = &'a String>) -> BTreeMap<&'a String, usize> {
    names.fold(BTreeMap::new(), |mut places, name| {
        let next = places.len();
        places.entry(name).or_insert(next);
        places
    })
}

/// `title` in lines no wider than `room`, broken after its commas.
fn lines(title: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for part in title.split_inclusive(", ") {
        match lines.last_mut().filter(|line| font::width(line) + font::width(part) <= room) {
            Some(line) => *line += part,
            None => lines.push(font::fit(part, room)),
        }
    }
    lines
}

pub fn curves(results: &Results, metric: Metric, title: &'static str) -> Option<Figure> {
    let winner = results.winner()?;
    winner.performance.get(metric)?;
    let score = |scores: &Performance| scores.get(metric).unwrap_or_default().estimate;
    let mut placed = arrange(results);
    let standings = numbered(placed.iter().map(|one| &one.chart));
    let total = standings.len();
    let is_shown: Vec<bool> = placed.iter().map(|one| standings[&one.chart] < MAX_CHARTS).collect();
    placed = placed
        .into_iter()
        .zip(is_shown)
        .filter_map(|(one, is_shown)| is_shown.then_some(one))
        .collect();
    placed.sort_by_key(|one| one.compared.pipeline);
    let charts = numbered(placed.iter().map(|one| &one.chart));
    let colours = numbered(placed.iter().map(|one| &one.colour));
    let baselines = || results.comparison.iter().filter(|compared| compared.is_baseline);
    let rows = placed.iter().map(|one| one.compared);
    let x = Axis::sizes(rows.clone().map(|compared| compared.panel_size));
    let y = Axis::of_metric(metric, rows.chain(baselines()).map(|e| score(&e.performance)), 6);

    let (width, height) = if charts.len() == 1 { (super::COLUMN, 290.0) } else { (296.0, 220.0) };
    let room = width - Margins::USUAL.left;
    let top = 12.0 + 15.0 * charts.keys().map(|title| lines(title, room).len()).max()? as f64;
    let learner = |compared: &ComparisonRow| tables::classifier_options(results, compared);
    let mut has_baseline = false;
    let chart = |(title, _): (&String, usize)| {
        let mut own: Vec<&Placed> = placed.iter().filter(|one| one.chart == *title).collect();
        own.sort_by(|a, b| a.compared.panel_size.total_cmp(&b.compared.panel_size));
        own.sort_by_key(|one| colours[&one.colour]);
        Drawing::new(width, top + height, |canvas| {
            let margins = Margins { top, ..Margins::USUAL };
            let plot = canvas.plot(margins, x.clone(), y.clone());
            for (above, line) in lines(title, room).iter().rev().enumerate() {
                canvas.text(
                    (margins.left, top - 11.0 - 15.0 * above as f64),
                    Align::Left,
                    INK,
                    line,
                );
            }
            for baseline in baselines() {
                // A baseline takes the colour of its learner's curves, if they have one to themselves.
                let mut users = own
                    .iter()
                    .filter(|one| learner(one.compared) == learner(baseline))
                    .map(|one| colours[&one.colour]);
                let Some(first) = users.next() else { continue };
                let is_shared = own.iter().all(|one| learner(one.compared) == learner(baseline))
                    || users.any(|other| other != first);
                let level = score(&baseline.performance);
                plot.dashed(
                    (0.0, level),
                    (f64::INFINITY, level),
                    if is_shared { GREY } else { colour::of_curve(first) },
                );
                has_baseline = true;
            }
            for curve in own.chunk_by(|a, b| a.colour == b.colour) {
                let colour = colour::of_curve(colours[&curve[0].colour]);
                let points = curve
                    .iter()
                    .map(|one| (one.compared.panel_size, score(&one.compared.performance)));
                plot.line(points.clone(), colour, 1.5);
                match curve.len() {
                    1 => points.for_each(|point| plot.mark(point, Mark::Dot, colour)),
                    2..=12 => points.for_each(|point| plot.speck(point, colour)),
                    _ => {}
                }
            }
            if own.iter().any(|one| std::ptr::eq(one.compared, winner)) {
                plot.mark((winner.panel_size, score(&winner.performance)), Mark::Ring(7.0), INK);
            }
        })
    };
    let charts = in_order(&charts).map(chart).collect();
    let key =
        |(name, index): (&String, usize)| Drawing::key(Mark::Line, colour::of_curve(index), name);
    let baseline = has_baseline.then(|| Drawing::key(Mark::Dashed, GREY, "All features"));
    Some(Figure {
        title,
        reading: format!(
            "Each curve is one setting on held-out samples, against its panels' mean size; high and to the left is best.{}",
            only(MAX_CHARTS, total, "charts, those with the best scores")
        ),
        keys: in_order(&colours)
            .map(key)
            .chain(baseline)
            .chain([Drawing::key(Mark::Ring(7.0), INK, "The best setting")])
            .collect(),
        charts,
    })
}

fn in_order<'a>(places: &BTreeMap<&'a String, usize>) -> impl Iterator<Item = (&'a String, usize)> {
    let mut pairs: Vec<_> = places.iter().map(|(name, place)| (*name, *place)).collect();
    pairs.sort_by_key(|(_, place)| *place);
    pairs.into_iter()
}
