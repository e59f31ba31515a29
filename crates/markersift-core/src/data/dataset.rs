//! A table with its names and annotations, as a reader or a program hands it over.

use serde::{Deserialize, Serialize};

use super::{Matrix, Tables, typed_number};
use crate::message::Note;
use crate::{Error, Result};

/// Named values, without labels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// A unique id for each row of `values`.
    pub samples: Vec<String>,
    /// A name for each column of `values`, as the user wrote it. Names may repeat.
    pub features: Vec<String>,
    /// A second name for each feature, such as a gene symbol.
    pub descriptions: Option<Vec<String>>,
    /// The numbers.
    pub values: Matrix,
}

impl Table {
    /// Refuses names that do not fit the values, and infinite values.
    pub fn check(&self) -> Result<()> {
        let (n, p) = (self.values.n_rows(), self.values.n_columns());
        let descriptions_fit = self.descriptions.as_ref().is_none_or(|all| all.len() == p);
        if self.samples.len() != n || self.features.len() != p || !descriptions_fit {
            return Err(Error::data(format!(
                "the names do not fit a table of {n} samples by {p} features"
            )));
        }
        if n == 0 || p == 0 {
            return Err(Error::data(format!("the table has {n} samples and {p} features")));
        }
        let has_infinity =
            |&j: &usize| self.values.column(j).iter().fold(false, |any, v| any | v.is_infinite());
        let Some(j) = (0..p).find(has_infinity) else { return Ok(()) };
        let cells = self.values.column(j).iter().zip(&self.samples);
        cells.filter(|(value, _)| value.is_infinite()).try_for_each(|(value, sample)| {
            let feature = &self.features[j];
            Err(Error::data(format!("the sample \"{sample}\" has {value} in the feature \"{feature}\"; use a finite number, or leave it missing")))
        })
    }
}

/// Text that is known of each sample, such as its class, patient, batch or age.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    /// The column's name.
    pub name: String,
    /// The cell of each sample, as written. Empty when there is none.
    pub values: Vec<String>,
}

impl Annotation {
    /// The cells of `rows`, in that order.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self {
            name: self.name.clone(),
            values: rows.iter().map(|&row| self.values[row].clone()).collect(),
        }
    }

    /// The number in each cell, if it holds one. A comma that can only be decimal shows that all are.
    pub fn numbers(&self) -> Vec<Option<f64>> {
        let is_decimal = |cell: &String| cell.contains(',') && typed_number(cell, false).is_some();
        let are_commas_decimal = self.values.iter().any(is_decimal);
        self.values.iter().map(|cell| typed_number(cell, are_commas_decimal)).collect()
    }

    /// Refuses a column that does not have a cell for each sample.
    pub fn check(&self, n_samples: usize) -> Result<()> {
        let (name, len) = (&self.name, self.values.len());
        if len == n_samples {
            Ok(())
        } else {
            Err(Error::data(format!("\"{name}\" has {len} values for {n_samples} samples")))
        }
    }
}

/// A published list of features.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    /// What to call it.
    pub name: String,
    /// Its features' names, or their second names.
    pub features: Vec<String>,
}

crate::words! {
/// What is to be predicted.
    #[derive(Default)]
    pub enum OutcomeKind {
        /// A class.
        #[default]
        Classes,
        /// A number.
        Numeric,
        /// A time to an event.
        Survival,
    }
}

impl OutcomeKind {
    /// What one sample has, and what several have.
    pub fn nouns(self) -> (&'static str, &'static str) {
        if self == Self::Classes { ("class", "classes") } else { ("outcome", "outcomes") }
    }

    /// Its name within a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::Classes => "classes",
            Self::Numeric => "a number",
            Self::Survival => "survival",
        }
    }
}

/// A table with all that a run needs to know of its samples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dataset {
    /// The features.
    pub table: Table,
    /// The tables that they come from, if there are several.
    pub tables: Tables,
    /// The kind of outcome.
    pub outcome: OutcomeKind,
    /// The class of each sample, or its number, or whether it had the event.
    pub labels: Annotation,
    /// For survival, each sample's time.
    pub times: Option<Annotation>,
    /// Samples with the same value, such as one patient's, are never split.
    pub groups: Option<Annotation>,
    /// The batch of each sample, to check for confounding.
    pub batches: Option<Annotation>,
    /// Given outer folds: one a value.
    pub folds: Option<Annotation>,
    /// Numbers or text, such as age or sex, that are always in the model.
    pub covariates: Vec<Annotation>,
    /// The covariates that were columns of the table, and so may be measurements like its features.
    pub kept_from_table: Vec<String>,
    /// Whatever else is known of the samples. A column that marks their subjects is sought among these.
    pub others: Vec<Annotation>,
    /// The user vouches that the samples are independent, so no groups are sought.
    pub independent: bool,
    /// Published lists of features, to score beside the panel.
    pub signatures: Vec<Signature>,
    /// The name of the table's file, if it had one.
    pub source: Option<String>,
    /// Which of each sample's values the reader was asked for. The model asks for the same.
    pub measure: Option<String>,
    /// How many samples the reader has left out.
    pub n_left_out: usize,
    /// What the reader has to say, for the record of the run.
    pub notes: Vec<Note>,
}

impl Dataset {
    /// Refuses a table or a column that is out of shape.
    pub fn check(&self) -> Result<()> {
        let Self { table, labels, times, groups, batches, folds, covariates, others, .. } = self;
        table.check()?;
        self.tables.check(table.features.len())?;
        let mut columns = [labels]
            .into_iter()
            .chain(times)
            .chain(groups)
            .chain(batches)
            .chain(folds)
            .chain(covariates)
            .chain(others);
        columns.try_for_each(|column| column.check(table.samples.len()))
    }

    /// Keeps the samples that `keep` marks.
    pub fn retain(&mut self, keep: &[bool]) {
        let Self { table, labels, times, groups, batches, folds, covariates, others, .. } = self;
        let columns = [labels]
            .into_iter()
            .chain(times)
            .chain(groups)
            .chain(batches)
            .chain(folds)
            .chain(covariates)
            .chain(others);
        for cells in columns.map(|column| &mut column.values).chain([&mut table.samples]) {
            let mut marks = keep.iter();
            cells.retain(|_| marks.next() == Some(&true));
        }
        table.values.retain_rows(keep);
    }
}
