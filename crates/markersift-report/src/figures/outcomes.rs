//! Held-out predictions of a number or of survival, against what came about.

use markersift_core::data::mean;
use markersift_core::schema::{OutcomeKind, RiskGroup};

use super::{COLUMN, Figure, HeldOut, only};
use crate::draw::colour::{self, GREY, INK, NAVY};
use crate::draw::{Align, Axis, Drawing, Margins, Mark, font};
use crate::{numbers, thinned};

const MAX_DOTS: usize = 1500;

pub(super) fn predicted(&HeldOut { input, ref repeats, .. }: &HeldOut) -> Option<Figure> {
    (input.outcome == OutcomeKind::Numeric).then_some(())?;
    let point = |(row, observed): (usize, Option<f64>)| {
        Some((observed?, mean(repeats.iter().map(|repeat| repeat.row(row)[0]))))
    };
    let mut points: Vec<(f64, f64)> =
        input.samples.iter().map(|sample| sample.value).enumerate().filter_map(point).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let axis =
        Axis::linear(points.iter().flat_map(|&(observed, predicted)| [observed, predicted]), 7);
    let titled =
        |what: &str| axis.clone().titled(&font::fit(&format!("{what} {}", input.label), 300.0));
    let chart = Drawing::new(COLUMN, COLUMN - 26.0, |canvas| {
        let plot = canvas.plot(Margins::USUAL, titled("Observed"), titled("Predicted"));
        plot.dashed((f64::MIN, f64::MIN), (f64::MAX, f64::MAX), GREY);
        thinned(&points, MAX_DOTS).into_iter().for_each(|point| plot.speck(point, NAVY));
    });
    let averaged = if repeats.len() > 1 { " Predictions are means over the repeats." } else { "" };
    Some(Figure {
        title: "Predicted against observed",
        reading: format!(
            "Each dot is a held-out sample; perfect predictions lie on the diagonal, and a flat cloud shows no signal.{averaged}{}",
            only(MAX_DOTS, points.len(), "samples")
        ),
        keys: Vec::new(),
        charts: vec![chart],
    })
}

pub(super) fn risk_groups(
    &HeldOut { input, ref repeats, risk_groups, .. }: &HeldOut,
) -> Option<Figure> {
    const HEIGHT: f64 = 350.0;
    let groups = risk_groups?;
    let each =
        [("Low risk", &groups.low, colour::nth(0)), ("High risk", &groups.high, colour::nth(5))];
    let margins = Margins { top: 30.0, left: 84.0, bottom: 104.0, ..Margins::USUAL };
    let x = Axis::from_zero(each.iter().flat_map(|(_, group, _)| group.times.last().copied()), 6);
    let x = x.spaced(COLUMN - margins.left - margins.right);
    let chart = Drawing::new(COLUMN, HEIGHT, |canvas| {
        let plot =
            canvas.plot(margins, x.clone(), Axis::percent([0.0], 6).titled("Free of the event"));
        let (ratio, p) = (numbers::ratio(groups.hazard_ratio), numbers::p_value(groups.p_value));
        canvas.text(
            (6.0, 14.0),
            Align::Left,
            INK,
            &font::fit(&format!("Hazard ratio {ratio}, {p}"), COLUMN - 12.0),
        );
        let middle = (margins.left + COLUMN - margins.right) / 2.0;
        canvas.text((middle, HEIGHT - 72.0), Align::Centre, INK, &font::fit(&input.label, 240.0));
        canvas.text((6.0, HEIGHT - 52.0), Align::Left, GREY, "At risk");
        for ((name, group, colour), line) in each.into_iter().zip([HEIGHT - 34.0, HEIGHT - 16.0]) {
            plot.line(steps(group), colour, 2.0);
            for (time, share) in thinned(&censored(group), 150) {
                plot.line([(time, share - 0.015), (time, share + 0.015)], colour, 1.0);
            }
            canvas.text((6.0, line), Align::Left, colour, name);
            for time in x.tick_values() {
                let at_risk = group.times.len() - group.times.partition_point(|&own| own < time);
                canvas.text(
                    (plot.at((time, 0.0)).0, line),
                    Align::Centre,
                    INK,
                    &at_risk.to_string(),
                );
            }
        }
    });
    let first = if repeats.len() > 1 { " It shows the first repeat." } else { "" };
    Some(Figure {
        title: "Risk groups",
        reading: format!(
            "Kaplan-Meier curves of held-out samples, split at the median risk score of their training samples; a tick is a censored sample.{first}"
        ),
        keys: each
            .iter()
            .map(|&(name, _, colour)| Drawing::key(Mark::Line, colour, name))
            .collect(),
        charts: vec![chart],
    })
}

/// The corners of a Kaplan-Meier curve, to the end of its follow-up.
fn steps(group: &RiskGroup) -> Vec<(f64, f64)> {
    let mut corners = vec![(0.0, 1.0)];
    for &(time, share) in &group.curve {
        corners.extend([(time, corners[corners.len() - 1].1), (time, share)]);
    }
    corners.extend(group.times.last().map(|&end| (end, corners[corners.len() - 1].1)));
    corners
}

/// The points of the curve at which a follow-up ends without any event.
fn censored(group: &RiskGroup) -> Vec<(f64, f64)> {
    let point = |&time: &f64| match group.curve
        [..group.curve.partition_point(|&(own, _)| own <= time)]
        .last()
    {
        Some(&(own, share)) => (own < time).then_some((time, share)),
        None => Some((time, 1.0)),
    };
    group.times.iter().filter_map(point).collect()
}
