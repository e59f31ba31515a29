//! Takes a cohort through the model's own preparation, if it has the raw values that this takes.

use super::tables::TableUse;
use super::{AsGiven, Cohort, Predictor};
use crate::data::{Matrix, View, mean, median_of};
use crate::message;
use crate::message::{Note, option, setting, switch};
use crate::transform::{Preparation, Values, WholeTable};
use crate::vocabulary::is_of_assay;
use crate::{Error, Result};

impl Predictor {
    /// `given` has the model's columns of `cohort`.
    pub(super) fn as_given(
        &self,
        cohort: Cohort,
        given: &Matrix,
        notes: &mut Vec<Note>,
    ) -> Result<AsGiven> {
        let has_cycles = self.has_cycles(cohort);
        if !has_cycles {
            self.check_raw(cohort, given)?;
        }
        let prepare = |chain: &Preparation, given: &Matrix| {
            if has_cycles {
                return Ok(chain.for_logs().apply_alone(&View::new(given)));
            }
            let Cohort { table, depths, .. } = cohort;
            let whole =
                WholeTable { view: View::new(&table.values), names: &table.features, depths };
            let mut values = Values::new(View::new(given), whole);
            chain.apply(&mut values).map(|()| values.into_open())
        };
        let controls = self
            .negative_controls
            .as_ref()
            .and_then(|own| prepare(&own.preparation, &self.find_controls(own, cohort)?).ok());
        let mut values = AsGiven {
            panel: prepare(&self.preparation, given)?,
            controls,
            per_subject: cohort.per_subject()?,
        };
        if has_cycles && !self.takes_cycles {
            notes.extend(self.level_cycles(&mut values));
        }
        Ok(values)
    }

    pub(super) fn has_cycles(&self, cohort: Cohort) -> bool {
        self.takes_cycles || cohort.are_cycles
    }

    /// Cycles tell logarithms but for a constant, which the negative controls give.
    fn level_cycles(&self, values: &mut AsGiven) -> Option<Note> {
        let (controls, training) =
            (values.controls.as_mut()?, &self.negative_controls.as_ref()?.features.each);
        let x = View::new(controls);
        let measured = (0..x.n_columns()).filter(|&j| x.column(j).numbers().next().is_some());
        let constant = median_of(
            measured.map(|j| mean(training[j].by_class().flatten()) - mean(x.column(j).numbers())),
        ) as f32;
        controls.values_mut().iter_mut().for_each(|value| *value += constant);
        for j in (0..self.features.len()).filter(|&j| is_of_assay(&self.features[j].name)) {
            values.panel.column_mut(j).iter_mut().for_each(|value| *value += constant);
        }
        Some(Note::Change(message![
            "The cycles were taken from {constant:.2}, which puts features unrelated to the outcome at their training level."
        ]))
    }

    fn check_raw(
        &self,
        cohort @ Cohort { table, depths, any_scale, .. }: Cohort,
        given: &Matrix,
    ) -> Result<()> {
        match depths {
            Some(_) if !self.takes_counts() => {
                return Err(Error::setting("depth", "this model does not take sequencing counts"));
            }
            _ if any_scale => return Ok(()),
            _ => {}
        }
        let n_given = table.features.len();
        if let Some(summed) = self
            .preparation
            .summed_features()
            .filter(|summed| depths.is_none() && n_given < summed - summed / 10)
        {
            return Err(Error::Data(message![
                "the model takes counts per million of {summed} features, and this table has only {n_given}; give the whole \
                 table, or name a column with each sample's total count with ",
                option("depth")
            ]));
        }
        let insist = |takes| {
            Err(Error::Data(message![
                "the model takes {takes}, and these values are on another scale; give the raw values, map these with ",
                setting("align", "cohort"),
                ", or insist with ",
                switch("any-scale")
            ]))
        };
        for TableUse { name, panel, columns } in self.table_uses(cohort) {
            let of_table = name.map(|name| format!(" in \"{name}\"")).unwrap_or_default();
            let whole = View::new(&table.values).with_columns(&columns);
            if self.preparation.takes_whole_numbers(name)
                && depths.is_none()
                && !could_be_counts(&whole)
            {
                return insist(format!("raw sequencing counts{of_table}"));
            }
            let logged: Vec<usize> =
                panel.into_iter().filter(|&j| self.preparation.takes_log_of(j)).collect();
            if 10 * count(&View::new(given).with_columns(&logged), |value| value < 0.0)
                > logged.len() * given.n_rows()
            {
                return insist(format!("amounts{of_table}, which are never negative"));
            }
        }
        Ok(())
    }
}

fn count(x: &View, test: fn(f32) -> bool) -> usize {
    (0..x.n_columns()).map(|j| x.column(j).measured().filter(|&value| test(value)).count()).sum()
}

/// A looser test than that for training tables, since a cohort may be one sample.
fn could_be_counts(x: &View) -> bool {
    let n_positive = count(x, |value| value > 0.0);
    10 * count(x, |value| value < 0.0) <= n_positive
        && 10 * count(x, |value| value > 0.0 && value.fract() == 0.0) >= n_positive
}
