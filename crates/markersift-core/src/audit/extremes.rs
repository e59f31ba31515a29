//! Outcomes that lie far from the rest, and a horizon that lies outside the follow-up.

use crate::data::list_some;
use crate::message;
use crate::message::{Note, option};
use crate::study::Study;
use crate::target::{Numeric, Survival, Target};

pub fn describe(study: &mut Study, notes: &mut Vec<Note>) {
    match &study.y {
        Target::Classes(_) => {}
        Target::Numeric(y) => {
            notes.extend(wild_values(y, study));
            if study.y.for_selection() != study.y {
                study.preparation.push(DRAWN_IN.into());
            }
        }
        Target::Survival(y) => notes.extend(horizon(y)),
    }
}

const DRAWN_IN: &str = "Within each training set, outcomes were winsorised two interquartile ranges beyond the quartiles \
    for selection, and likewise beyond the 5th and 95th percentiles for the model. Scores are against the outcomes as given.";

fn wild_values(y: &Numeric, study: &Study) -> Option<Note> {
    let rows = y.values.iter().zip(y.within_outer_fences()).zip(&study.ids);
    let wild = list_some(
        rows.filter(|((value, bounded), _)| *value != bounded)
            .map(|((value, _), id)| format!("{id}: {value}")),
    );
    (!wild.is_empty()).then(|| {
        Note::warning(format!(
            "Some outcomes lie far from the rest: {wild}. The panel and its model give them little weight, but they dominate R² \
             and RMSE. Correct them, or give the outcome's logarithm."
        ))
    })
}

fn horizon(y: &Survival) -> Option<Note> {
    let horizon = y.horizon;
    let problem = match y.kaplan_meier().at(horizon) {
        _ if !y.outlasts_horizon() => {
            "No sample is followed beyond the horizon of {}, so risks, AUC and Brier score are"
        }
        1.0 => "There is no event by the horizon of {}, so the AUC is",
        _ => return None,
    };
    let problem = problem.replace("{}", &horizon.to_string());
    Some(Note::Warning(message![
        "{problem} undefined there. ",
        option("horizon"),
        " is in the unit of the times."
    ]))
}
