//! Finds a model's features in a cohort, by name and never by where they stand.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Cohort, ModelFeature, NegativeControls, Predictor};
use crate::data::{
    Matrix, Table, list_some, negate_cycles, unique_names, unversioned, with_repeats,
};
use crate::message;
use crate::message::{Note, option, setting};
use crate::{Error, Result, did_you_mean};

impl Predictor {
    /// The cohort's table, with the model's Ensembl ids for those of another version, and with zeros for what is absent
    /// if the user says so.
    pub(super) fn matched<'a>(
        &self,
        cohort: Cohort<'a>,
        notes: &mut Vec<Note>,
    ) -> Result<Cow<'a, Table>> {
        cohort.check()?;
        self.check_for_tables(cohort)?;
        if cohort.prevalence.is_some_and(|share| {
            !(share > 0.0 && share < 1.0 && self.positive.is_some() && self.calibration.is_some())
        }) {
            return Err(Error::setting(
                "prevalence",
                "use a share between 0 and 1, with a model of two classes that gives risks",
            ));
        }
        let (mut table, wanted) = (Cow::Borrowed(cohort.table), self.wanted_features());
        let mut columns: HashMap<&str, Vec<usize>> =
            wanted.iter().map(|name| (unversioned(name), Vec::new())).collect();
        for (j, name) in cohort.table.features.iter().enumerate() {
            columns.entry(unversioned(name)).and_modify(|own| own.push(j));
        }
        let of_panel = &wanted[..self.features.len()];
        let is_wanted: HashSet<&String> = wanted.iter().collect();
        let other_version = |name: &String| match columns[unversioned(name)][..] {
            [j] if !is_wanted.contains(&cohort.table.features[j]) => Some(j),
            _ => None,
        };
        wanted
            .iter()
            .rev()
            .filter_map(|name| Some((other_version(name)?, name)))
            .for_each(|(j, name)| table.to_mut().features[j].clone_from(name));
        if let count @ 1.. = of_panel.iter().filter_map(other_version).count() {
            notes.push(Note::Change(message![
                "Ensembl ids were matched without their version: {count} of the panel's."
            ]));
        }
        let is_absent = |name: &&str| columns[unversioned(name)].is_empty();
        let absent: Vec<&str> = self
            .features
            .iter()
            .filter(|own| !own.is_ambiguous)
            .map(|own| &*own.name)
            .filter(is_absent)
            .collect();
        // A table that lacks the whole panel has other names.
        if cohort.absent_is_zero && absent.len() < of_panel.len().max(2) {
            if self.has_cycles(cohort) || table.values.values().iter().any(|&value| value < 0.0) {
                return Err(Error::setting(
                    "absent",
                    "it applies to counts and amounts, and these values are neither",
                ));
            }
            let reference =
                self.preparation.reference().filter(is_absent).filter(|_| cohort.depths.is_none());
            let names: BTreeSet<&str> = absent.iter().copied().chain(reference).collect();
            let (Table { features, values, descriptions, samples }, p) =
                (table.to_mut(), cohort.table.features.len());
            features.extend(names.iter().map(|&name| name.to_owned()));
            let with_zeros = Matrix::from_fn(samples.len(), features.len(), |row, j| {
                if j < p { values.column(j)[row] } else { 0.0 }
            });
            (*values, *descriptions) = (with_zeros, None);
            notes.extend((!absent.is_empty()).then(|| {
                Note::Change(format!("Taken as 0, for being absent: {}.", list_some(absent)).into())
            }));
        }
        Ok(table)
    }

    /// The table's column for each feature of the panel.
    pub(super) fn find_features(&self, table: &Table, notes: &mut Vec<Note>) -> Result<Vec<usize>> {
        let names = unique_names(&table.features);
        let is_shared = with_repeats(&table.features, &names);
        let columns: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
        let column = |feature: &ModelFeature| {
            columns.get(&*feature.own_name()).or(columns.get(&*feature.name)).copied()
        };
        // Where training could not tell the features of one name apart, only the user can.
        let is_unsettled = |feature: &&ModelFeature| match column(feature) {
            Some(j) => is_shared[j] || names[j] != feature.own_name(),
            None => feature.is_ambiguous,
        };
        let unsettled: Vec<_> =
            self.features.iter().filter(is_unsettled).map(ModelFeature::own_name).collect();
        if !unsettled.is_empty() {
            let names = list_some(unsettled);
            if !self.matches_by_order {
                return Err(Error::Data(message![
                    "a name is blank or repeats, here or in the training table, so it cannot be told which columns are the panel's \
                     {names}. Give those columns these very names, or train and predict on tables with a column of unique ids, which ",
                    option("id"),
                    " can name"
                ]));
            }
            notes.push(Note::warning(format!(
                "Features of one name are matched in their order of appearance: {names}."
            )));
        }
        let absent: Vec<&str> = self
            .features
            .iter()
            .filter(|feature| column(feature).is_none())
            .map(|feature| &*feature.name)
            .collect();
        if let Some(first) = absent.first() {
            let hint = did_you_mean(
                first,
                names.iter().map(String::as_str).filter(|name| name.eq_ignore_ascii_case(first)),
            );
            let (count, size, absent) = (absent.len(), self.features.len(), list_some(&absent));
            let are_amounts = self.takes_counts()
                || (0..size).any(|j| self.preparation.takes_log_of(j))
                || self.preparation.takes_ranks();
            let remedy = (are_amounts && count < size).then(|| {
                message![". If it lists only what was seen, use ", setting("absent", "zero")]
            });
            return Err(Error::Data(message![
                "the table lacks {count} of the panel's {size} features: {absent}{hint}",
                remedy.unwrap_or_default()
            ]));
        }
        Ok(self.features.iter().filter_map(column).collect())
    }

    /// The values of the negative controls with gaps for any that the cohort lacks. None if it has too few.
    pub(super) fn find_controls(
        &self,
        NegativeControls { names, .. }: &NegativeControls,
        cohort @ Cohort { table, .. }: Cohort,
    ) -> Option<Matrix> {
        let mut places: HashMap<&String, Vec<usize>> =
            names.iter().map(|name| (name, Vec::new())).collect();
        for (j, name) in table.features.iter().enumerate() {
            places.entry(name).and_modify(|own| own.push(j));
        }
        let columns: Vec<Option<usize>> = names
            .iter()
            .map(|name| places[name].first().copied().filter(|_| places[name].len() == 1))
            .collect();
        let cell = |row: usize, place: usize| {
            columns[place].map_or(f32::NAN, |j| table.values.column(j)[row])
        };
        let mut values = Matrix::from_fn(table.samples.len(), names.len(), cell);
        if self.has_cycles(cohort) {
            negate_cycles(values.values_mut());
        }
        (columns.iter().flatten().count() >= 5).then_some(values)
    }
}

impl ModelFeature {
    /// A name that is this feature's alone. The first of several called `TP53` is `TP53#1`.
    fn own_name(&self) -> String {
        let is_numbered = self
            .name
            .rsplit_once(['#', ' '])
            .is_some_and(|(_, number)| number.parse::<usize>().is_ok());
        if self.is_ambiguous && !is_numbered {
            format!("{}#1", self.name)
        } else {
            self.name.clone()
        }
    }
}
