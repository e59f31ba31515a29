//! Finds a model's features in a cohort, by name and never by where they stand.

use std::collections::HashMap;

use super::{ModelFeature, Predictor};
use crate::data::{Table, list_some, unique_names, with_repeats};
use crate::message;
use crate::message::{Note, option};
use crate::{Error, Result, did_you_mean};

impl Predictor {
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
            return Err(Error::data(format!(
                "the table lacks {count} of the panel's {size} features: {absent}{hint}"
            )));
        }
        Ok(self.features.iter().filter_map(column).collect())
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
