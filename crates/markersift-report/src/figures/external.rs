//! An independent cohort against the discovery: the scores, and each marker's effect.

use markersift_core::ExternalValidation;
use markersift_core::schema::Replication;

use super::{COLUMN, Figure, only, scores::intervals};
use crate::draw::colour::{self, GREY, NAVY};
use crate::draw::{Axis, Drawing, Margins, Mark, font};
use crate::external::{effect_name, performances};

const MAX_MARKERS: usize = 50;

pub fn scores(record: &ExternalValidation) -> Option<Figure> {
    let rows = performances(record)
        .filter_map(|(name, own)| Some((name.to_owned(), own.get(record.headline.metric)?)));
    let rows: Vec<_> = rows.collect();
    record.performance.get(record.headline.metric).map(|_| intervals(record.headline, &rows, ""))
}

pub fn effects(record: &ExternalValidation) -> Option<Figure> {
    let markers: Vec<_> = record
        .markers
        .iter()
        .take(MAX_MARKERS)
        .filter_map(|own| Some((own, own.effect?)))
        .collect();
    markers.first()?;
    let labels = font::fit_all(markers.iter().map(|(own, _)| own.feature.clone()), 150.0);
    let (count, name, reversed) = (markers.len() as f64, effect_name(record), colour::nth(5));
    let chart = Drawing::new(COLUMN, 62.0 + 18.0 * count, |canvas| {
        let margins = Margins { left: font::widest(&labels) + 16.0, ..Margins::USUAL };
        let plot = canvas.plot(margins, Axis::shares([0.0], 6).titled(name), Axis::rows(&labels));
        plot.dashed((0.5, 0.0), (0.5, count), GREY);
        for (row, (marker, effect)) in markers.iter().enumerate() {
            let (y, colour) = (
                row as f64 + 0.5,
                if marker.replicated == Some(Replication::Reversed) { reversed } else { NAVY },
            );
            marker
                .training_effect
                .iter()
                .for_each(|&before| plot.line([(before, y - 0.3), (before, y + 0.3)], GREY, 2.0));
            plot.line([(effect.low, y), (effect.high, y)], colour, 2.0);
            plot.mark((effect.estimate, y), Mark::Dot, colour);
        }
    });
    Some(Figure {
        title: "Each marker's effect",
        reading: format!(
            "Each dot is a marker's own effect in this cohort, with its 95% interval. It has replicated if that lies wholly on the side of its upright tick, the effect in training.{}",
            only(MAX_MARKERS, record.markers.len(), "markers")
        ),
        keys: vec![
            Drawing::key(Mark::Dot, NAVY, "This cohort"),
            Drawing::key(Mark::Dot, reversed, "Reversed"),
            Drawing::key(Mark::Dashed, GREY, "No effect"),
        ],
        charts: vec![chart],
    })
}
