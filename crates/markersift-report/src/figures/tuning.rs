//! How the size was chosen (Chen et al. 2018, figures 3 and 5). Tuning scores are grey, and the validated one black.

use markersift_core::Results;
use markersift_core::schema::Point;

use super::{COLUMN, Figure};
use crate::draw::colour::{Colour, GREY, INK, NAVY, PALE};
use crate::draw::{Align, Axis, Drawing, Margins, Mark, font};

/// The rules' rings grow, so that all show when they pick one size. Tol's high-contrast colours come first.
const RINGS: [(f64, Colour); 4] = [
    (3.0, Colour(0xbb, 0x55, 0x66)),
    (5.0, Colour(0x00, 0x44, 0x88)),
    (7.0, Colour(0xdd, 0xaa, 0x33)),
    (9.0, GREY),
];

pub fn size(results: &Results) -> Option<Figure> {
    let tuning = results.tuning.as_ref().filter(|tuning| !tuning.curve.is_empty())?;
    let (curve, size) = (&tuning.curve, results.panel.len() as f64);
    let validated = results.score();
    let at = |point: &Point, errors: f64| {
        (point.size as f64, point.mean + errors * point.standard_error)
    };
    let upper = curve.iter().map(|point| at(point, 1.0));
    let band: Vec<_> = upper.chain(curve.iter().rev().map(|point| at(point, -1.0))).collect();
    let x = Axis::sizes(band.iter().map(|point| point.0).chain([size]));
    let ends = validated.into_iter().flat_map(|score| [score.low, score.high]);
    let y =
        Axis::of_metric(results.headline.metric, band.iter().map(|point| point.1).chain(ends), 8);

    let mut keys = vec![Drawing::key(Mark::Line, GREY, "Tuning score")];
    let chart = Drawing::new(COLUMN, 290.0, |canvas| {
        let plot = canvas.plot(Margins::USUAL, x, y);
        plot.shade(band, GREY);
        plot.line(curve.iter().map(|point| at(point, 0.0)), GREY, 1.75);
        if let Some(score) = validated {
            plot.line([(size, score.low), (size, score.high)], INK, 2.0);
            plot.mark((size, score.estimate), Mark::Dot, INK);
            keys.push(Drawing::key(Mark::Dot, INK, "Validated score"));
        }
        if !tuning.folds.is_empty() {
            plot.dashed((size, f64::MIN), (size, f64::MAX), INK);
            keys.push(Drawing::key(Mark::Dashed, INK, &format!("The vote gives {size} (used)")));
        }
        for (place, (choice, (radius, colour))) in tuning.rules.iter().zip(RINGS).enumerate() {
            let nearest = curve.iter().min_by_key(|point| point.size.abs_diff(choice.size));
            let point = (choice.size as f64, nearest.map_or(0.0, |point| point.mean));
            plot.mark(point, Mark::Ring(radius), colour);
            let used = if place == 0 && tuning.folds.is_empty() { " (used)" } else { "" };
            let label = format!("{} picks {}{used}", choice.rule, choice.size);
            keys.push(Drawing::key(Mark::Ring(radius), colour, &label));
        }
    });
    let vote = if tuning.folds.is_empty() { "" } else { " The panel itself comes from the vote." };
    Some(Figure {
        title: "Score against panel size",
        reading: format!(
            "The curve is the mean of the inner folds, give or take one standard error; rings mark the size that each rule picks from it.{vote}"
        ),
        keys,
        charts: vec![chart],
    })
}

pub fn votes(results: &Results) -> Option<Figure> {
    let tuning = results.tuning.as_ref().filter(|tuning| !tuning.features_by_votes.is_empty())?;
    let counts: Vec<f64> = tuning.features_by_votes.iter().map(|&count| count as f64).collect();
    let slot = (COLUMN - Margins::USUAL.left - Margins::USUAL.right) / counts.len() as f64;
    let labels: Vec<String> = (1..=counts.len()).map(|votes| votes.to_string()).collect();
    let x = Axis::columns(&labels).titled("Votes");
    let chart = Drawing::new(COLUMN, 290.0, |canvas| {
        let y = Axis::counts(counts.iter().copied()).titled("Features");
        let plot = canvas.plot(Margins::USUAL, x, y);
        // The panel is filled from the most votes down.
        let mut places = results.panel.len() as f64;
        for (bar, &count) in counts.iter().enumerate().rev() {
            let (left, chosen, label) = (bar as f64, count.min(places), count.to_string());
            places -= chosen;
            plot.block((left + 0.12, count), (left + 0.88, chosen), PALE);
            plot.block((left + 0.12, chosen), (left + 0.88, 0.0), NAVY);
            if font::width(&label) < slot {
                let (x, y) = plot.at((left + 0.5, count));
                canvas.text((x, y - 9.0), Align::Centre, INK, &label);
            }
        }
    });
    Some(Figure {
        title: "Votes",
        reading: "Each inner fold votes for the features that it chose; those on the right were chosen again and again.".into(),
        keys: vec![
            Drawing::key(Mark::Block, NAVY, "In the panel"),
            Drawing::key(Mark::Block, PALE, "Left out"),
        ],
        charts: vec![chart],
    })
}
