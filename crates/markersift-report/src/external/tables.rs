//! The tables of an independent cohort.

use markersift_core::ExternalValidation;
use markersift_core::schema::Metric;

use crate::tables::{Frame, class_names};

/// A row a feature of the panel.
pub fn markers(record: &ExternalValidation) -> Frame {
    let (mut frame, rows) = (Frame::default(), || record.markers.iter());
    frame.add("feature", rows().map(|row| &*row.feature));
    frame.add_any("marks", rows().map(|row| row.marks.clone()));
    frame.add("shift", rows().map(|row| row.shift));
    frame.add("training_effect", rows().map(|row| row.training_effect));
    frame.add("effect", rows().map(|row| row.effect.map(|own| own.estimate)));
    frame.add("effect_low", rows().map(|row| row.effect.map(|own| own.low)));
    frame.add("effect_high", rows().map(|row| row.effect.map(|own| own.high)));
    frame.add("replicated", rows().map(|row| row.replicated.map(|own| own.to_string())));
    frame
}

/// A row a sample: its outcome, the predictions that lead, and then any others.
pub fn predictions(record: &ExternalValidation) -> Frame {
    let (mut frame, input) = (Frame::default(), &record.input);
    frame.add("sample", input.samples.iter().map(|sample| &*sample.id));
    frame.add_outcomes(input, 1);
    let other = if record.is_aligned {
        ("_as_given", &record.as_given)
    } else {
        ("_aligned", &record.aligned)
    };
    let classes: Vec<String> = class_names(input).cloned().collect();
    for (suffix, own) in
        [("", record.lead())].into_iter().chain(other.1.iter().map(|own| (other.0, own)))
    {
        let mut columns = Frame::default();
        columns.add_calls(
            input.outcome,
            &classes,
            own.performance.get(Metric::Brier).is_some(),
            &own.scores,
        );
        columns.add_risks(classes.iter(), own.risks.as_ref().map(|risks| &risks.values));
        frame.0.extend(columns.0.into_iter().map(|(name, cells)| (name + suffix, cells)));
    }
    frame
}
