//! What reading gives: the data, and an account of how the file was understood.

use std::fmt;

use markersift_core::Dataset;
use markersift_core::data::{Annotation, OutcomeKind, Signature, Table, Tables, list_some};
use markersift_core::message;
use markersift_core::message::{Note, option};
use markersift_core::target::Observed;
use serde::{Deserialize, Serialize};

use crate::{Error, Orientation};

/// A table with the annotations that were asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// The features.
    pub table: Table,
    /// The tables that they come from, if there are several.
    pub tables: Tables,
    /// With a sample sheet, each sample's row of it.
    pub sheet_rows: Vec<Option<usize>>,
    /// The kind of outcome.
    pub outcome: OutcomeKind,
    /// The column `label`, `outcome` or `event`, or the classes of a CLS file.
    pub labels: Option<Annotation>,
    /// The column `time`.
    pub times: Option<Annotation>,
    /// The column `groups`.
    pub groups: Option<Annotation>,
    /// The column `batch`.
    pub batches: Option<Annotation>,
    /// The column `fold_column`.
    pub folds: Option<Annotation>,
    /// The columns `keep`.
    pub covariates: Vec<Annotation>,
    /// Those of them that were in the table.
    pub kept_from_table: Vec<String>,
    /// Whatever else the table and the sheet say of the samples.
    pub others: Vec<Annotation>,
    /// Whether the user vouches that the samples are independent.
    pub independent: bool,
    /// The column `depth`: a positive number for each sample.
    pub depths: Option<Vec<f64>>,
    /// The column `align_on`.
    pub align_on: Option<Annotation>,
    /// What the user should know: columns set aside, unmatched ids, repeated ids.
    pub notes: Vec<Note>,
    /// The lists to score beside the panel.
    pub signatures: Vec<Signature>,
    /// Which of each sample's values was asked for.
    pub measure: Option<String>,
    /// How many samples the reader left out, as the sample sheet does not name them.
    pub n_left_out: usize,
    /// The name of the table's file, without its folder.
    pub source: Option<String>,
    /// How the file was understood.
    pub reading: Reading,
}

impl Input {
    /// The columns of the outcome, if any were named.
    pub fn observed(&self) -> Option<Observed<'_>> {
        Some(Observed {
            ids: &self.table.samples,
            column: self.labels.as_ref()?,
            times: self.times.as_ref(),
        })
    }

    /// How it was read, in a line.
    pub fn read_as(&self) -> String {
        let each = self
            .tables
            .0
            .iter()
            .map(|own| format!("{} ({} features)", own.name, own.columns.len()));
        match self.tables.count() {
            1 => self.reading.to_string(),
            _ => format!("{}, joined on sample id", each.collect::<Vec<_>>().join(", ")),
        }
    }

    /// The data for a run, which needs labels.
    pub fn into_dataset(self) -> Result<Dataset, Error> {
        let Self {
            table,
            tables,
            outcome,
            labels,
            times,
            groups,
            batches,
            folds,
            covariates,
            kept_from_table,
            others,
            independent,
            signatures,
            source,
            measure,
            n_left_out,
            notes,
            reading,
            ..
        } = self;
        let Some(labels) = labels else {
            let problem = match &reading.annotations[..] {
                [] => message![
                    "name the column of classes, in the table or in a sheet given by ",
                    option("samples")
                ],
                names => {
                    format!("name the column of classes; there are {}", list_some(names)).into()
                }
            };
            let problem = message![
                problem,
                ". For a number use ",
                option("outcome"),
                ", and for survival ",
                option("time"),
                " with ",
                option("event")
            ];
            return Err(Error::Setting { option: "label", problem });
        };
        Ok(Dataset {
            table,
            tables,
            outcome,
            labels,
            times,
            groups,
            batches,
            folds,
            covariates,
            kept_from_table,
            others,
            independent,
            signatures,
            source,
            measure,
            n_left_out,
            notes,
        })
    }
}

/// How a file was understood. It displays as one line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The format, such as `delimited text` or `GCT 1.2`.
    pub format: String,
    /// What separates the cells of delimited text, such as `comma`.
    pub separator: Option<String>,
    /// Whether numbers have a decimal comma.
    pub decimal_comma: bool,
    /// The worksheet of a workbook.
    pub worksheet: Option<String>,
    /// Which way the table lies.
    pub orientation: Orientation,
    /// Where the sample ids are. `None` when the samples were numbered.
    pub ids: Option<String>,
    /// Where the labels are.
    pub labels: Option<String>,
    /// Where the features' second names are.
    pub descriptions: Option<String>,
    /// The names of what is known of each sample, any of which an option may name.
    pub annotations: Vec<String>,
    /// Columns and rows that were not used.
    pub set_aside: Vec<SetAside>,
}

/// A column or row that was not used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetAside {
    /// Its name.
    pub name: String,
    /// Why.
    pub reason: Reason,
}

/// Why a column or row is neither a feature nor a sample.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// It holds words.
    #[strum(to_string = "text")]
    Text,
    /// The format or its name says that it describes samples or features, as `Length` does.
    #[strum(to_string = "annotation")]
    Annotation,
    /// It numbers the rows.
    #[strum(to_string = "row numbers")]
    RowNumbers,
    /// It is a total, or counts the reads that were given to no feature.
    #[strum(to_string = "totals")]
    Totals,
    /// The file marks it as a control, a decoy or a contaminant.
    #[strum(to_string = "controls or contaminants")]
    Flagged,
    /// The user asked.
    #[strum(to_string = "ignored")]
    Ignored,
}

impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.format)?;
        if let Some(separator) = &self.separator {
            let decimals = if self.decimal_comma { ", decimal comma" } else { "" };
            write!(out, " ({separator}{decimals})")?;
        }
        if let Some(worksheet) = &self.worksheet {
            write!(out, " (worksheet \"{worksheet}\")")?;
        }
        write!(out, ", {}", self.orientation.to_string().replace('-', " "))?;
        match &self.ids {
            Some(ids) => write!(out, ", ids from {ids}")?,
            None => write!(out, ", samples numbered")?,
        }
        if let Some(labels) = &self.labels {
            write!(out, ", labels from {labels}")?;
        }
        if let Some(name) = &self.descriptions {
            write!(out, ", descriptions from \"{name}\"")?;
        }
        Ok(())
    }
}
