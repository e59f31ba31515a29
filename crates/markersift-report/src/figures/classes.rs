//! How well each class is recognised: ROC curves and the confusion matrix.

use markersift_core::data::Scores;
use markersift_core::schema::{Estimate, Input, Metric, Sample};

use super::{Figure, HeldOut, class_labels, only, only_classes, shown_classes};
use crate::draw::colour::{self, GREY, INK, NAVY, PALE, WHITE};
use crate::draw::{Align, Axis, Drawing, Margins, Mark, font};

const MAX_REPEATS: usize = 5;

/// 1 - specificity and sensitivity as the threshold falls. Tied scores pass it together.
fn roc_curve(samples: &[Sample], scores: &Scores, class: usize) -> Vec<(f64, f64)> {
    let rows = scores.rows().zip(samples);
    let mut ranked: Vec<(f64, bool)> =
        rows.map(|(row, sample)| (row[class], usize::from(sample.class) == class)).collect();
    ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let (mut others, mut members, mut counts) = (0.0, 0.0, vec![(0.0, 0.0)]);
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        let hits = tied.iter().filter(|(_, is_member)| *is_member).count() as f64;
        (others, members) = (others + tied.len() as f64 - hits, members + hits);
        counts.push((others, members));
    }
    counts.into_iter().map(|(x, y)| (x / others, y / members)).collect()
}

/// The outline of the points that lie within reach of `curve`. The two sides' errors add in quadrature, so each gives
/// its Wilson interval for twice its samples.
fn band(curve: &[(f64, f64)], input: &Input, class: usize, widening: f64) -> Vec<(f64, f64)> {
    let n = input.samples.len() as f64;
    let worth = 2.0 * input.n_groups.map_or(1.0, |count| count as f64 / n) / (widening * widening);
    let members =
        input.samples.iter().filter(|sample| usize::from(sample.class) == class).count() as f64;
    let reach = |&(x, y): &(f64, f64)| {
        (Estimate::proportion(x, worth * (n - members)), Estimate::proportion(y, worth * members))
    };
    let points: Vec<_> = crate::thinned(curve, 200).iter().map(reach).collect();
    let upper = points.iter().map(|(x, y)| (x.low, y.high));
    upper
        .chain([(1.0, 1.0)])
        .chain(points.iter().rev().map(|(x, y)| (x.high, y.low)))
        .chain([(0.0, 0.0)])
        .collect()
}

pub(super) fn roc(
    &HeldOut { input, performance, ref repeats, at_specificity, widening, .. }: &HeldOut,
) -> Option<Figure> {
    performance.get(Metric::AucMacro)?;
    // Of two classes, each curve mirrors the other.
    let (classes, side, ticks) = match input.positive.map(usize::from) {
        Some(positive) => (positive..positive + 1, 270.0, 6),
        None => (0..shown_classes(input).len(), 112.0, 3),
    };
    let margins = Margins { top: 44.0, right: 12.0, bottom: 46.0, left: 48.0 };
    let chart = |class: usize| {
        let [width, height] = [margins.left + margins.right, margins.top + margins.bottom];
        Drawing::new(side + width, side + height, |canvas| {
            let axis = |title| Axis::shares([0.0], ticks).titled(title);
            let plot = canvas.plot(margins, axis("1 − specificity"), axis("Sensitivity"));
            plot.dashed((0.0, 0.0), (1.0, 1.0), PALE);
            if let Some(first) = repeats.first() {
                plot.shade(
                    band(&roc_curve(&input.samples, first, class), input, class, widening),
                    colour::nth(class),
                );
            }
            for repeat in repeats.iter().take(MAX_REPEATS) {
                let curve = roc_curve(&input.samples, repeat, class);
                plot.line(curve, colour::nth(class), if repeats.len() > 1 { 1.0 } else { 2.0 });
            }
            if let Some(usual) = performance.by_class[class].filter(|_| input.positive.is_some()) {
                plot.mark(
                    (1.0 - usual.specificity.estimate, usual.sensitivity.estimate),
                    Mark::Ring(4.0),
                    INK,
                );
            }
            if let Some([sensitivity, specificity]) = at_specificity {
                let (x, y) = (1.0 - specificity.estimate, sensitivity.estimate);
                plot.line([(1.0 - specificity.high, y), (1.0 - specificity.low, y)], INK, 1.0);
                plot.line([(x, sensitivity.low), (x, sensitivity.high)], INK, 1.0);
                plot.mark((x, y), Mark::Dot, INK);
            }
            let name = font::fit(&input.classes[class].name, side + margins.right);
            canvas.text((margins.left, 17.0), Align::Left, INK, &name);
            if let Some(scores) = performance.by_class[class] {
                let auc = font::fit(&format!("AUC {:.2}", scores.auc.estimate), side);
                canvas.text((margins.left, 33.0), Align::Left, GREY, &auc);
            }
        })
    };
    let each = if repeats.len() > 1 { " Each repeat has its own curve." } else { "" };
    Some(Figure {
        title: "ROC curves",
        reading: format!(
            "A class against the rest, on held-out samples: the top left corner is perfect, and the diagonal is chance. The band is about 95% at each point.{each}{}{}",
            only(MAX_REPEATS, repeats.len(), "repeats"),
            only_classes(input)
        ),
        keys: input
            .positive
            .map(|_| Drawing::key(Mark::Ring(4.0), INK, "Usual threshold"))
            .into_iter()
            .chain(
                at_specificity
                    .map(|_| Drawing::key(Mark::Dot, INK, "Threshold for the specificity")),
            )
            .collect(),
        charts: classes
            .filter(|&class| matches!(performance.by_class.get(class), Some(Some(_))))
            .map(chart)
            .collect(),
    })
}

pub(super) fn confusion(
    &HeldOut { input, performance, ref repeats, .. }: &HeldOut,
) -> Option<Figure> {
    performance.confusion.first()?;
    let labels = class_labels(input, 130.0);
    let rows = &performance.confusion[..labels.len()];
    // Counts are means over the repeats.
    let text = |count: &f64| font::fit(&((count * 10.0).round() / 10.0).to_string(), 60.0);
    let texts: Vec<String> = rows.iter().flat_map(|row| &row[..labels.len()]).map(text).collect();
    let (count, longest) = (labels.len() as f64, font::widest(&labels));
    let cell = (240.0 / count).clamp(22.0, 90.0).max(font::widest(&texts) + 6.0).ceil();
    let is_turned = longest + 6.0 > cell;
    let top = 32.0 + if is_turned { longest } else { 12.0 };
    let margins = Margins { top, right: 10.0, bottom: 8.0, left: longest + 32.0 };
    let (width, height) = (margins.left + count * cell + 10.0, top + count * cell + 8.0);
    let chart = Drawing::new(width, height, |canvas| {
        let y = Axis::rows(&labels).titled("True class");
        let plot = canvas.plot(margins, Axis::bare(0.0, count), y);
        canvas.text((plot.at((count / 2.0, 0.0)).0, 11.0), Align::Centre, INK, "Predicted class");
        for (truth, row) in rows.iter().enumerate() {
            let (y, size) = (truth as f64, row.iter().sum::<f64>());
            let (align, lift) = if is_turned { (Align::Above, 6.0) } else { (Align::Centre, 11.0) };
            canvas.text((plot.at((y + 0.5, 0.0)).0, top - lift), align, INK, &labels[truth]);
            for (predicted, &count) in row[..labels.len()].iter().enumerate() {
                let (x, share, gap) =
                    (predicted as f64, count / size.max(f64::MIN_POSITIVE), 0.5 / cell);
                let fill = colour::tint(NAVY, if count > 0.0 { 0.1 + 0.9 * share } else { 0.03 });
                plot.block((x + gap, y + gap), (x + 1.0 - gap, y + 1.0 - gap), fill);
                if count > 0.0 || labels.len() <= 5 {
                    let (ink, at) = (if share > 0.55 { WHITE } else { INK }, (x + 0.5, y + 0.5));
                    canvas.text(plot.at(at), Align::Centre, ink, &text(&count));
                }
            }
        }
    });
    let mean = if repeats.len() > 1 { " Counts are means over the repeats." } else { "" };
    Some(Figure {
        title: "Confusion matrix",
        reading: format!(
            "Each row shows what one class's held-out samples were taken for, shaded by their share; off the diagonal are mistakes.{mean}{}",
            only_classes(input)
        ),
        keys: Vec::new(),
        charts: vec![chart],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tied_scores_make_one_diagonal_step() {
        let samples =
            [1, 1, 0, 0].map(|class| Sample { id: String::new(), class, value: None, event: None });
        let scores = Scores::new(2, vec![0.1, 0.9, 0.5, 0.5, 0.5, 0.5, 0.8, 0.2]);
        assert_eq!(
            roc_curve(&samples, &scores, 1),
            [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]
        );
    }
}
