//! The checks of a study, one a file. Whatever would fail in a late fold fails here, and whatever is adjusted is
//! announced.

mod batch;
mod copies;
mod counts;
mod dates;
mod folds;
mod inspect;
mod label_copy;
mod pipelines;

pub use dates::warning as date_warning;
pub use inspect::Inspection;

use crate::Result;
use crate::message::Note;
use crate::schema::Confounding;
use crate::settings::Settings;
use crate::study::{OuterFolds, Study};

/// Checks the names and the values, and settles what the values are.
pub(crate) fn of_values(
    study: &mut Study,
    settings: &Settings,
    notes: &mut Vec<Note>,
) -> Result<()> {
    notes.extend(dates::warning(&study.names));
    notes.extend(label_copy::warning(study));
    counts::settle(study, settings.protocol.counts, notes)
}

/// Checks that the study can bear the validation and the pipelines, and settles its groups and outer folds.
pub(crate) fn of_design(
    study: &mut Study,
    settings: &Settings,
    notes: &mut Vec<Note>,
) -> Result<(OuterFolds, Option<Confounding>)> {
    copies::join(study, notes);
    pipelines::check_sizes(study, settings)?;
    let outer = folds::settle(study, settings, notes)?;
    pipelines::check(study, settings, outer, notes)?;
    Ok((outer, batch::confounding(study, outer.seed, notes)))
}
