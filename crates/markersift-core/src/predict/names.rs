//! Finds a model's features in a cohort, by name.

use std::collections::HashMap;

use super::Predictor;
use crate::data::{Table, list_some, unique_names};
use crate::message::Note;
use crate::{Error, Result, did_you_mean};

impl Predictor {
    pub(super) fn find_features(&self, table: &Table, notes: &mut Vec<Note>) -> Result<Vec<usize>> {
        let names = unique_names(&table.features);
        let columns: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
        let wanted = || self.features.iter().map(|feature| feature.name.as_str());
        let absent: Vec<&str> = wanted().filter(|name| !columns.contains_key(name)).collect();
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
        let found: Vec<usize> = wanted().map(|name| columns[name]).collect();
        let is_repeated = |&&j: &&usize| {
            names[j] != table.features[j] || columns.contains_key(&*format!("{}#2", names[j]))
        };
        let repeated: Vec<_> =
            found.iter().filter(is_repeated).map(|&j| &table.features[j]).collect();
        if !repeated.is_empty() {
            notes.push(Note::info(format!(
                "Features of one name are matched in their order of appearance: {}.",
                list_some(repeated)
            )));
        }
        Ok(found)
    }
}
