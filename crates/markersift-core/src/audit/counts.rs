//! Whether the values are sequencing counts, and whether their depth differs by class.

use crate::message;
use crate::message::{Note, setting};
use crate::schema::Counts;
use crate::study::Study;
use crate::transform::counts::is_counts;
use crate::transform::depth::DepthGap;
use crate::{Error, Result};

pub fn settle(study: &mut Study, choice: Counts, notes: &mut Vec<Note>) -> Result<()> {
    let table = study.table();
    if choice == Counts::No || choice == Counts::Auto && !is_counts(&table) {
        return Ok(());
    }
    if (0..table.n_columns()).any(|j| table.column(j).measured().any(|value| value < 0.0)) {
        return Err(Error::setting(
            "counts",
            "the table has negative values, so it does not hold counts",
        ));
    }
    study.take_as_counts();
    notes.push(Note::Info(message![
        "The values are taken as sequencing counts, and put on the scale log2(1 + counts per million). ",
        setting("counts", Counts::No),
        " uses them as they are."
    ]));
    let y = study.y.classes();
    let gap = study.depths.as_ref().and_then(|depths| DepthGap::find(depths, &y.of_row, y.count));
    notes.extend(gap.map(|gap| gap.warning(&study.label.classes)));
    Ok(())
}
