//! Whether the risks are right, and whether acting on them would do good.

use super::{COLUMN, Figure, HeldOut};
use crate::draw::colour::{GREY, INK, NAVY, PALE};
use crate::draw::{Axis, Drawing, Margins, Mark};

pub(super) fn calibration(&HeldOut { risks, .. }: &HeldOut) -> Option<Figure> {
    let sets = &risks?.calibration;
    let top =
        sets.iter().map(|(risk, observed)| risk.max(observed.high)).fold(0.01, f64::max).min(1.0);
    let chart = Drawing::new(COLUMN, COLUMN - 70.0, |canvas| {
        let axis = |title| Axis::from_zero([top], 6).titled(title);
        let plot =
            canvas.plot(Margins::USUAL, axis("Predicted risk"), axis("Share that had the outcome"));
        plot.dashed((0.0, 0.0), (top, top), GREY);
        for &(risk, observed) in sets {
            plot.line([(risk, observed.low), (risk, observed.high)], PALE, 2.0);
        }
        sets.iter()
            .for_each(|(risk, observed)| plot.mark((*risk, observed.estimate), Mark::Dot, NAVY));
    });
    let pooled =
        if risks?.prevalence.is_none() { " The risks of all classes are pooled." } else { "" };
    Some(Figure {
        title: "Calibration",
        reading: format!(
            "Each dot is a set of held-out samples of like risk, with its 95% interval; risks that are right lie on the diagonal.{pooled}"
        ),
        keys: Vec::new(),
        charts: vec![chart],
    })
}

pub(super) fn decision(&HeldOut { risks, .. }: &HeldOut) -> Option<Figure> {
    let (prevalence, all) = (risks?.prevalence?, &risks?.net_benefits);
    let (floor, last) = (-0.15 * prevalence, (0.2 + 4.0 * prevalence).min(0.95));
    let shown = || all.iter().filter(|[threshold, ..]| *threshold <= last);
    let chart = Drawing::new(COLUMN, COLUMN - 90.0, |canvas| {
        let x = Axis::from_zero([last], 6).titled("Risk at which one would act");
        let plot = canvas.plot(
            Margins::USUAL,
            x,
            Axis::linear([floor, prevalence], 6).titled("Net benefit"),
        );
        plot.dashed((0.0, 0.0), (last, 0.0), INK);
        plot.line(
            shown()
                .map(|&[threshold, _, all]| (threshold, all))
                .take_while(|point| point.1 >= floor),
            GREY,
            1.5,
        );
        plot.line(shown().map(|&[threshold, own, _]| (threshold, own.max(floor))), NAVY, 2.0);
    });
    Some(Figure {
        title: "Decision curve",
        reading: "Net benefit is the true positives for each sample, less the false ones weighed by the threshold; the model helps where it lies above both other lines.".into(),
        keys: vec![Drawing::key(Mark::Line, NAVY, "The model"), Drawing::key(Mark::Line, GREY, "Act on all"), Drawing::key(Mark::Dashed, INK, "Act on none")],
        charts: vec![chart],
    })
}
