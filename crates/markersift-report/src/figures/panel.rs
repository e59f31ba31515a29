//! The panel's features: their values in the samples, and their places in the methods' lists.

use markersift_core::Results;
use markersift_core::data::mean;
use markersift_core::schema::{OutcomeKind, PanelFeature};

use super::{Figure, class_labels, only, only_classes, shown_classes};
use crate::draw::colour::{self, Colour, GREY, INK, NAVY, WHITE};
use crate::draw::{Align, Axis, Drawing, Margins, Mark, font};
use crate::thinned;

/// The rows and, roughly, the columns of a heat map.
const MAX_FEATURES: usize = 50;
const MAX_SAMPLES: usize = 400;
/// The shades on each side of the mean. Each spans half a standard deviation.
const SHADES: i8 = 5;
const MISSING: Colour = GREY;
const ROW: f64 = 15.0;

/// Each feature's name, with its second name if that is as short as a gene symbol.
fn labels<'a>(features: impl IntoIterator<Item = &'a PanelFeature>, room: f64) -> Vec<String> {
    let label = |feature: &PanelFeature| match feature
        .description
        .as_ref()
        .filter(|symbol| symbol.len() <= 15)
    {
        Some(symbol) => format!("{} ({symbol})", feature.feature),
        None => feature.feature.clone(),
    };
    font::fit_all(features.into_iter().map(label), room)
}

fn value(feature: &PanelFeature, sample: usize) -> Option<f64> {
    feature.values[sample].filter(|value| value.is_finite()).map(f64::from)
}

/// The samples of each class that is shown. In a stratum they go from low outcomes or risks to high ones.
fn members(results: &Results) -> Vec<Vec<usize>> {
    let samples = &results.input.samples;
    let of = |class| (0..samples.len()).filter(move |&i| usize::from(samples[i].class) == class);
    let sign = if results.input.outcome == OutcomeKind::Survival { -1.0 } else { 1.0 };
    let standing = |sample: usize| sign * samples[sample].value.unwrap_or(0.0);
    let in_order = |class| {
        let mut members: Vec<usize> = of(class).collect();
        members.sort_by(|&a, &b| standing(a).total_cmp(&standing(b)));
        members
    };
    (0..shown_classes(&results.input).len()).map(in_order).collect()
}

/// For each sample, its distance from the feature's mean, in shades.
fn shades(feature: &PanelFeature) -> Vec<Option<i8>> {
    let values = || (0..feature.values.len()).map(|sample| value(feature, sample));
    let centre = mean(values().flatten());
    let spread = mean(values().flatten().map(|value| (value - centre).powi(2))).sqrt();
    let shade =
        |value: f64| ((2.0 * (value - centre) / spread).round() as i8).clamp(-SHADES, SHADES);
    values().map(|value| value.map(shade)).collect()
}

fn shade_colour(shade: i8) -> Colour {
    colour::diverging(f64::from(shade) / f64::from(SHADES))
}

fn colour_scale() -> Drawing {
    Drawing::new(330.0, 24.0, |canvas| {
        canvas.text((56.0, 12.0), Align::Right, INK, "−2.5 SD");
        for shade in -SHADES..=SHADES {
            let left = 62.0 + 12.0 * f64::from(shade + SHADES);
            canvas.block((left, 6.0), (left + 12.0, 18.0), shade_colour(shade));
        }
        canvas.text((200.0, 12.0), Align::Left, INK, "+2.5 SD from mean");
    })
}

pub fn heat_map(results: &Results) -> Option<Figure> {
    const GAP: f64 = 3.0;
    let mut features: Vec<&PanelFeature> = results.panel.iter().take(MAX_FEATURES).collect();
    features.first()?;
    features.sort_by_key(|feature| (feature.marks, !feature.up));
    let labels = labels(features.iter().copied(), 210.0);
    let (names, n) = (class_labels(&results.input, 130.0), results.input.samples.len());
    // Averaging neighbours would hide the noise, so a large class shows some of its samples instead.
    let quota = |samples: &[usize]| (samples.len() * MAX_SAMPLES).div_ceil(n).max(6);
    let members: Vec<_> = members(results).iter().map(|all| thinned(all, quota(all))).collect();
    let shown: usize = members.iter().map(Vec::len).sum();
    let band =
        |samples: &Vec<usize>| (580.0 * samples.len() as f64 / shown.max(1) as f64).max(12.0);
    let bands: Vec<f64> = members.iter().map(band).collect();
    let is_turned = |class: usize| font::width(&names[class]) > bands[class];

    let turned = (0..names.len()).filter(|&class| is_turned(class));
    let top = 22.0 + turned.map(|class| font::width(&names[class])).fold(12.0, f64::max);
    let margins = Margins { top, right: 8.0, bottom: 8.0, left: font::widest(&labels) + 16.0 };
    let span: f64 = bands.iter().map(|band| band + GAP).sum();
    let shades: Vec<_> = features.iter().map(|feature| shades(feature)).collect();
    let height = top + (ROW * labels.len() as f64).max(30.0) + margins.bottom;
    let chart = Drawing::new(margins.left + span + margins.right, height, |canvas| {
        let plot = canvas.plot(margins, Axis::bare(0.0, span), Axis::rows(&labels));
        let mut left = GAP;
        for (class, (samples, band)) in members.iter().zip(&bands).enumerate() {
            let [start, end] = [left, left + band].map(|x| plot.at((x, 0.0)).0);
            canvas.block((start, top - 9.0), (end, top - 3.0), colour::nth(class));
            let (align, lift) =
                if is_turned(class) { (Align::Above, 14.0) } else { (Align::Centre, 20.0) };
            canvas.text((start.midpoint(end), top - lift), align, INK, &names[class]);
            for (row, shades) in shades.iter().enumerate() {
                let (mut x, y) = (left, row as f64);
                for run in samples.chunk_by(|&a, &b| shades[a] == shades[b]) {
                    let next = x + band * run.len() as f64 / samples.len() as f64;
                    if shades[run[0]] != Some(0) {
                        plot.block(
                            (x, y),
                            (next, y + 1.0),
                            shades[run[0]].map_or(MISSING, shade_colour),
                        );
                    }
                    x = next;
                }
            }
            left += band + GAP;
        }
    });
    let has_gaps = shades.iter().flatten().any(Option::is_none);
    let missing = has_gaps.then(|| Drawing::key(Mark::Block, MISSING, "Missing"));
    Some(Figure {
        title: "The panel in each sample",
        reading: format!(
            "Rows are features and columns are samples, by {}; red is high and blue low. These samples chose the panel, so even noise shows a pattern.{}{}{}",
            results.input.outcome.nouns().0,
            only(MAX_FEATURES, results.panel.len(), "features"),
            only(shown, n, "samples"),
            only_classes(&results.input)
        ),
        keys: [colour_scale()].into_iter().chain(missing).collect(),
        charts: vec![chart],
    })
}

/// The value below which `share` of `sorted` lie.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

pub fn values(results: &Results) -> Option<Figure> {
    const FEATURES: usize = 6;
    const WIDTH: f64 = 296.0;
    results.panel.first()?;
    let titles = labels(results.panel.iter().take(FEATURES), WIDTH - 16.0);
    let (labels, members) = (class_labels(&results.input, 110.0), members(results));
    let most = (600 / labels.len()).min(150);
    let margins =
        Margins { top: 28.0, right: 22.0, bottom: 44.0, left: font::widest(&labels) + 16.0 };
    let height = 72.0 + (130.0 / labels.len() as f64).clamp(17.0, 44.0) * labels.len() as f64;
    let scale = if results.input.scale == "as given" { "Value" } else { &results.input.scale };
    let chart = |(feature, title): (&PanelFeature, String)| {
        let measured = |samples: &Vec<usize>| -> Vec<f64> {
            samples.iter().filter_map(|&sample| value(feature, sample)).collect()
        };
        let classes: Vec<Vec<f64>> = members.iter().map(measured).collect();
        Drawing::new(WIDTH, height, |canvas| {
            let x =
                Axis::linear(classes.iter().flatten().copied(), 6).titled(&font::fit(scale, WIDTH));
            let plot = canvas.plot(margins, x, Axis::rows(&labels));

            let left = margins.left.min(WIDTH - 8.0 - font::width(&title));
            canvas.text((left, 16.0), Align::Left, INK, &title);
            for (class, mut values) in
                classes.into_iter().enumerate().filter(|(_, v)| !v.is_empty())
            {
                let (y, colour) = (class as f64, colour::nth(class));
                values.sort_by(f64::total_cmp);
                let [low, median, high] = [0.25, 0.5, 0.75].map(|share| quantile(&values, share));
                plot.block((low, y + 0.12), (high, y + 0.88), colour::tint(colour, 0.22));
                for (place, value) in thinned(&values, most).into_iter().enumerate() {
                    // Steps of the golden ratio spread neighbours well apart.
                    let jitter = (0.5 + place as f64 * 0.618_034).fract();
                    plot.speck((value, y + 0.22 + 0.56 * jitter), colour);
                }
                plot.line([(median, y + 0.12), (median, y + 0.88)], INK, 1.75);
            }
        })
    };
    let is_thinned = members.iter().any(|samples| samples.len() > most);
    Some(Figure {
        title: if results.input.outcome == OutcomeKind::Classes {
            "The top features by class"
        } else {
            "The top features by outcome"
        },
        reading: format!(
            "Each dot is a sample; the box holds the middle half of a row, and the line is its median.{}{}",
            if is_thinned { format!(" A row shows at most {most} dots.") } else { String::new() },
            only_classes(&results.input)
        ),
        keys: Vec::new(),
        charts: results.panel.iter().zip(titles).map(chart).collect(),
    })
}

pub fn agreement(results: &Results) -> Option<Figure> {
    const FEATURES: usize = 20;
    const CELL: f64 = 44.0;
    let features = &results.panel[..results.panel.len().min(FEATURES)];
    let methods: Vec<_> =
        results.members.iter().take(12).map(|name| font::fit(name, 110.0)).collect();
    features.first().and(methods.first())?;
    let labels = labels(features, 170.0);
    let (top, count) = (font::widest(&methods) + 12.0, methods.len() as f64);
    let margins = Margins { top, right: 8.0, bottom: 8.0, left: font::widest(&labels) + 16.0 };
    let (width, height) =
        (margins.left + CELL * count + 8.0, top + 19.0 * labels.len() as f64 + 8.0);
    let (within, beyond) = (NAVY, colour::tint(NAVY, 0.1));
    let chart = Drawing::new(width, height, |canvas| {
        let plot = canvas.plot(margins, Axis::bare(0.0, count), Axis::rows(&labels));
        for (column, method) in methods.iter().enumerate() {
            let x = column as f64;
            canvas.text((plot.at((x + 0.5, 0.0)).0, top - 6.0), Align::Above, INK, method);
            for (row, feature) in features.iter().enumerate() {
                let (y, rank) = (row as f64, feature.ranks[column]);
                let is_chosen = rank.is_some_and(|rank| rank <= results.panel.len());
                let (fill, ink) = if is_chosen { (within, WHITE) } else { (beyond, INK) };
                plot.block((x + 0.03, y + 0.04), (x + 0.99, y + 0.96), fill);
                let text =
                    rank.map_or_else(|| "–".into(), |rank| font::fit(&rank.to_string(), CELL));
                canvas.text(plot.at((x + 0.5, y + 0.5)), Align::Centre, ink, &text);
            }
        }
    });
    Some(Figure {
        title: "Agreement between methods",
        reading: format!(
            "Each number is a feature's place in one method's own list; a dark row is a feature that every method would have chosen.{}",
            only(FEATURES, results.panel.len(), "features")
        ),
        keys: vec![
            Drawing::key(Mark::Block, within, &format!("In its top {}", results.panel.len())),
            Drawing::key(Mark::Block, beyond, "Lower, or not listed"),
        ],
        charts: vec![chart],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_are_those_of_r() {
        let quartiles = [0.25, 0.5, 0.75].map(|share| quantile(&[1.0, 2.0, 4.0, 8.0], share));
        assert_eq!(quartiles, [1.75, 3.0, 5.0]);
    }
}
