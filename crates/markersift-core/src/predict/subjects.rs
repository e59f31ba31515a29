//! A cohort's subjects, whose samples count once.

use super::Cohort;
use crate::Result;
use crate::message;
use crate::message::{Note, setting};
use crate::study::Levels;
use crate::vocabulary::is_subject;

impl Cohort<'_> {
    /// The subjects of `rows`: those that the user named, or those of a column whose name says that it marks them.
    pub(super) fn subjects(self, rows: &[usize], notes: &mut Vec<Note>) -> Result<Option<Levels>> {
        let samples = &self.table.samples;
        if let Some(column) = self.groups {
            column.check(samples.len())?;
            let ids: Vec<String> = rows.iter().map(|&row| samples[row].clone()).collect();
            return Levels::new(column, rows, &ids).map(Some);
        }
        let named = self
            .others
            .iter()
            .filter(|column| is_subject(&column.name) && column.values.len() == samples.len());
        let found = named
            .map(|column| Levels::with_gaps_apart(&column.take(rows)))
            .find(|own| own.names.len() < rows.len());
        notes.extend(found.iter().map(|Levels { column, .. }| {
            Note::Change(message![
                "The intervals count the subjects of \"{column}\". ",
                setting("groups", "none"),
                " takes the samples as independent."
            ])
        }));
        Ok(found)
    }

    /// How many samples a sample's subject has, on average.
    pub(super) fn per_subject(self) -> Result<f64> {
        let rows: Vec<usize> = (0..self.table.samples.len()).collect();
        let sets = self.subjects(&rows, &mut Vec::new())?.map(|own| own.rows_by_level());
        Ok(sets.map_or(1.0, |sets| {
            sets.iter().map(|set| set.len().pow(2)).sum::<usize>() as f64 / rows.len() as f64
        }))
    }
}
