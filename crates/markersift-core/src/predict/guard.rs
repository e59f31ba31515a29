//! Stops a cohort whose values would bias the predictions, and says what mends it.

use super::shift::Shift;
use super::{AsGiven, Cohort, Predictor};
use crate::data::{Matrix, View, correlation, mean};
use crate::message;
use crate::message::{Message, Note, setting, switch};

use crate::{Error, Result};

impl Predictor {
    /// `given` has the model's columns of `cohort`, and `values` the same after its preparation.
    pub(super) fn guard(
        &self,
        cohort: Cohort,
        given: &Matrix,
        values: &AsGiven,
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        if let Some(problem) = self.wrong_scale(cohort, given, &values.panel) {
            return refuse(problem, self.cycles_remedy(cohort), cohort.any_scale, notes);
        }
        let Some(Shift { finding: problem, matters }) =
            self.bias_on_its_scale(given, values, notes)
        else {
            return Ok(());
        };
        if let Some(problem) = self.upside_down(cohort, given) {
            return refuse(problem, self.cycles_remedy(cohort), cohort.any_scale, notes);
        }
        // Ranks are made for other platforms, and a sample's call must not hang on its company.
        if !matters || self.preparation.takes_ranks() {
            let how = if matters { "may lean one way, since" } else { "stand, although" };
            notes.push(Note::Warning(message!["The predictions {how} {problem}."]));
            return Ok(());
        }
        let remedies = message![
            setting("align", "cohort"),
            " maps it onto the training values, if its mix of outcomes is like theirs; ",
            setting("align-on", "COLUMN=CLASS"),
            " does so by samples of known class, such as controls; ",
            self.cycles_remedy(cohort)
        ];
        refuse(problem, remedies, cohort.any_scale, notes)
    }

    /// How `values` are unlike the training population, if they are.
    pub(super) fn bias(
        &self,
        cohort: Cohort,
        given: &Matrix,
        values: &AsGiven,
        notes: &mut Vec<Note>,
    ) -> Option<Shift> {
        match self.wrong_scale(cohort, given, &values.panel) {
            Some(finding) => Some(Shift { finding, matters: true }),
            None => self.bias_on_its_scale(given, values, notes),
        }
    }

    /// The same, for values on a scale that the model can take.
    fn bias_on_its_scale(
        &self,
        given: &Matrix,
        values: &AsGiven,
        notes: &mut Vec<Note>,
    ) -> Option<Shift> {
        let x = self.preparation.filled(&values.panel);
        if let Some(finding) = self.scale_problem(&x).filter(|_| !self.preparation.takes_ranks()) {
            return Some(Shift { finding, matters: true });
        }
        notes.extend(self.beyond_range(&x).filter(|_| self.population.is_none()));
        let found = [self.more_gaps(given, &values.panel), self.shift(values)];
        found.into_iter().flatten().min_by_key(|shift| !shift.matters)
    }

    pub(super) fn check_covariates(
        &self,
        open: &Matrix,
        any_scale: bool,
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        let problem = self.covariate_problem(&self.preparation.filled(open));
        problem.map_or(Ok(()), |problem| {
            refuse(problem, "give it as in training; ".into(), any_scale, notes)
        })
    }

    /// The problem, if the features that were high in training are plainly the low ones here.
    pub(super) fn upside_down(&self, cohort: Cohort, given: &Matrix) -> Option<String> {
        let controls = self
            .negative_controls
            .as_ref()
            .and_then(|own| Some((&own.features, self.find_controls(own, cohort)?)));
        let parts = [(&self.population.as_ref()?.panel, given)]
            .into_iter()
            .chain(controls.iter().map(|(features, values)| (*features, values)));
        let mut levels = Vec::new();
        for (features, values) in parts {
            let x = View::new(values);
            let measured = features
                .each
                .iter()
                .enumerate()
                .filter(|(j, _)| x.column(*j).numbers().next().is_some());
            levels.extend(measured.map(|(j, training)| {
                (mean(training.by_class().flatten()), mean(x.column(j).numbers()))
            }));
        }
        let (link, freedom) = (correlation(levels.iter().copied()), levels.len() as f64 - 2.0);
        let is_plain =
            link < -0.7 && freedom >= 4.0 && freedom * link * link > 25.0 * (1.0 - link * link);
        is_plain.then(|| "the features that were high in training are the low ones here, which would reverse the predictions".into())
    }

    fn cycles_remedy(&self, cohort: Cohort) -> Message {
        match (self.takes_cycles, cohort.are_cycles) {
            (true, _) => "this model takes qPCR cycles; ".into(),
            (_, true) => {
                message!["leave out ", switch("ct"), " unless the values are qPCR cycles; "]
            }
            _ => message![switch("ct"), " is for qPCR cycles; "],
        }
    }
}

fn refuse(
    problem: String,
    remedies: Message,
    any_scale: bool,
    notes: &mut Vec<Note>,
) -> Result<()> {
    if !any_scale {
        return Err(Error::Data(message![
            "{problem}; ",
            remedies,
            switch("any-scale"),
            " takes the values as they are"
        ]));
    }
    notes.push(Note::warning(format!("Predicted as asked, although {problem}.")));
    Ok(())
}
