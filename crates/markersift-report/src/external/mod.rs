//! Presents a model's scores on an independent cohort.

mod page;
mod summary;
mod tables;

use markersift_core::ExternalValidation;
use markersift_core::schema::{OutcomeKind, Performance};

pub use page::{files, images, notebook};
pub use summary::{of_predictions, text};
pub use tables::{markers, predictions};

/// Each set of scores by its name, the leading one first.
pub(crate) fn performances(
    record: &ExternalValidation,
) -> impl Iterator<Item = (&'static str, &Performance)> {
    let mut ways = [("As given", &record.as_given), ("Aligned", &record.aligned)];
    ways.rotate_left(record.is_aligned.into());
    let ways = ways.into_iter().filter_map(|(name, own)| Some((name, &own.as_ref()?.performance)));
    ways.chain(record.discovery.iter().map(|own| ("In discovery", own)))
}

/// What a marker's effect is.
pub(crate) fn effect_name(record: &ExternalValidation) -> &'static str {
    if record.input.outcome == OutcomeKind::Classes {
        "AUC for the class that it marks"
    } else {
        "Concordance with the outcome"
    }
}
