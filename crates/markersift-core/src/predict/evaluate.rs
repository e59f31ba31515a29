//! A model's performance on a cohort whose outcomes are known.

use std::collections::BTreeSet;

use super::Predictor;
use crate::data::{Annotation, RISK, Scores, is_missing, level_key, list_some, mean};
use crate::message::Note;
use crate::metrics::{Evaluation, OutOfFold};
use crate::schema::{LabelOptions, OutcomeKind, Performance};
use crate::target::{Classes, Label, Observed, Outcome, Survival, Target};
use crate::{Error, Result};

impl Predictor {
    /// Holds `scores` against the true `labels`, which are classes or numbers. Samples without one that the model knows
    /// are left out.
    pub fn evaluate(
        &self,
        scores: &Scores,
        labels: &Annotation,
        notes: &mut Vec<Note>,
    ) -> Result<Performance> {
        let ids: Vec<String> = (1..=labels.values.len()).map(|row| row.to_string()).collect();
        self.evaluate_outcome(
            scores,
            Observed { ids: &ids, column: labels, times: None },
            &[],
            notes,
        )
    }

    /// The same for any outcome. Without `event_values`, those that were named in training are the events if the cohort has them.
    pub fn evaluate_outcome(
        &self,
        scores: &Scores,
        observed: Observed,
        event_values: &[String],
        notes: &mut Vec<Note>,
    ) -> Result<Performance> {
        let Outcome { rows, y, .. } = self.outcome_of(scores, observed, event_values, notes)?;
        let groups: Vec<u32> = (0..rows.len() as u32).collect();
        let predictions = OutOfFold::of_one_model(scores.with_rows(&rows));
        Ok(Evaluation::of_new_samples(&y, &groups).performance(&[predictions]))
    }

    /// The outcomes of the samples that have `scores`, in the model's terms.
    pub(super) fn outcome_of(
        &self,
        scores: &Scores,
        observed: Observed,
        event_values: &[String],
        notes: &mut Vec<Note>,
    ) -> Result<Outcome> {
        [observed.column]
            .into_iter()
            .chain(observed.times)
            .try_for_each(|column| column.check(scores.rows().len()))?;
        if self.outcome == OutcomeKind::Classes && observed.times.is_none() {
            return self.known_classes(observed.column, notes);
        }
        let occurs = |value: &&String| {
            observed.column.values.iter().any(|cell| level_key(cell) == level_key(value))
        };
        let of_training = self.event_values.iter().filter(occurs).cloned().collect();
        let event_values =
            if event_values.is_empty() { of_training } else { event_values.to_vec() };
        // Without a horizon there are no risks to score.
        let horizon = Some(self.horizon.unwrap_or(f64::MAX));
        let options = LabelOptions { event_values, horizon, ..LabelOptions::default() };
        let outcome = Outcome::read(self.outcome, observed, &options, notes)?;
        if let Target::Survival(y) = &outcome.y {
            let (count, values) = (y.n_events(), list_some(&outcome.label.event_values));
            notes.push(Note::info(
                format!("Events in the cohort: {count} ({values}).").replace(" ()", ""),
            ));
            notes
                .extend(self.horizon.and_then(|_| other_unit(y, &scores.with_rows(&outcome.rows))));
        }
        Ok(outcome)
    }

    /// The class that a label stands for.
    pub(super) fn class_of(&self, label: &str) -> Option<u8> {
        let key = level_key(label);
        let named =
            || self.classes.iter().position(|name| level_key(name) == key).map(|class| class as u8);
        self.merged.get(&key).copied().or_else(named)
    }

    fn known_classes(&self, labels: &Annotation, notes: &mut Vec<Note>) -> Result<Outcome> {
        let class = |cell: &String| self.class_of(cell);
        let (rows, y): (Vec<usize>, Vec<u8>) = labels
            .values
            .iter()
            .enumerate()
            .filter_map(|(row, cell)| Some((row, class(cell)?)))
            .unzip();
        let unknown: BTreeSet<_> =
            labels.values.iter().filter(|c| !is_missing(c) && class(c).is_none()).collect();
        let (known, n_left_out) = (list_some(&self.classes), labels.values.len() - rows.len());
        if rows.is_empty() {
            return Err(Error::data(format!(
                "no label is a class of the model, which knows {known}; the labels are {}",
                list_some(unknown)
            )));
        }
        if n_left_out > 0 {
            let such = if unknown.is_empty() {
                String::new()
            } else {
                format!(" ({})", list_some(unknown))
            };
            notes.push(Note::warning(format!("Not scored, for having no class that the model knows{such}: {n_left_out} of the samples.")));
        }
        let mut y = Classes::new(&y, self.classes.len());
        y.positive = self.positive;
        let label =
            Label { name: labels.name.clone(), classes: self.classes.clone(), ..Label::default() };
        Ok(Outcome { rows, y: Target::Classes(y), label })
    }
}

/// A warning if the cohort's events come so much sooner or later than predicted that its times may be in another unit.
fn other_unit(y: &Survival, scores: &Scores) -> Option<Note> {
    const FAR: f64 = 3.0;
    let (seen, expected) = (1.0 - y.kaplan_meier().at(y.horizon), mean(scores.column(RISK)));
    // Two events more on either side keep a small cohort from looking odd.
    let hazard = |risk: f64| 2.0 / y.times.len() as f64 - libm::log(1.0 - risk.min(0.999));
    let problem = if !y.outlasts_horizon() {
        "no sample is still followed, so the AUC and the Brier score are undefined".into()
    } else if !(FAR.recip()..FAR).contains(&(hazard(seen) / hazard(expected))) {
        format!(
            "{:.0}% have had the event, where the model expects {:.0}%",
            100.0 * seen,
            100.0 * expected
        )
    } else {
        return None;
    };
    Some(Note::warning(format!(
        "By the model's horizon of {}, {problem}. Check that the times are in the unit of training.",
        y.horizon
    )))
}
