//! A model's performance on a cohort whose classes are known.

use std::collections::{BTreeSet, HashMap};

use super::Predictor;
use crate::data::{Annotation, Scores, is_missing, level_key, list_some};
use crate::message::Note;
use crate::metrics::{Evaluation, OutOfFold};
use crate::schema::Performance;
use crate::target::{Classes, Target};
use crate::{Error, Result};

impl Predictor {
    /// Holds `scores` against the true `labels`. Samples without a class that the model knows are left out.
    pub fn evaluate(
        &self,
        scores: &Scores,
        labels: &Annotation,
        notes: &mut Vec<Note>,
    ) -> Result<Performance> {
        labels.check(scores.rows().len())?;
        let classes: HashMap<String, u8> = self
            .classes
            .iter()
            .map(|name| level_key(name))
            .zip(0..=u8::MAX)
            .chain(self.merged.clone())
            .collect();
        let class = |cell: &String| classes.get(&level_key(cell)).copied();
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
        let groups: Vec<u32> = (0..y.len() as u32).collect();
        let y = Target::Classes(Classes::new(&y, self.classes.len()));
        let predictions = OutOfFold::of_one_model(scores.with_rows(&rows));
        Ok(Evaluation { y: &y, groups: &groups, n_folds: None }.performance(&[predictions]))
    }
}
