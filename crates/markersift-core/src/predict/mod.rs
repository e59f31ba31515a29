//! The stored model, as `model.json` holds it, and its use on a new cohort.

mod align;
mod distribution;
mod evaluate;
mod formula;
mod gaps;
mod guard;
mod names;
mod population;
mod portable;
mod range;
mod raw;
mod seen;
mod shift;
mod subjects;
mod tables;
mod validate;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use align::Align;
pub(crate) use population::NegativeControls;
pub use range::ModelFeature;
pub(crate) use seen::Seen;
pub use tables::ModelTable;

use crate::data::{
    Annotation, Block, Matrix, Scores, Table, Tables, View, is_missing, level_key, list_some,
    missing_codes, negate_cycles,
};
use crate::learn::Model;
use crate::learn::any::AnyModel;
use crate::learn::calibration::Calibration;
use crate::message;
use crate::message::Note;
use crate::schema::{FileKind, OutcomeKind, Stored};
use crate::transform::covariates::Covariate;
use crate::transform::{Preparation, Values, WholeTable};
use crate::vocabulary::is_of_assay;
use crate::{Error, Result};
use population::Population;

/// All that is needed to predict for new samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictor {
    /// The version of this layout.
    pub format_version: u32,
    /// The release that wrote it.
    pub version: String,
    /// The kind of outcome.
    #[serde(default)]
    pub outcome: OutcomeKind,
    /// The column of classes, numbers or times.
    pub label: String,
    /// For survival, the time by which risks are given, unless that lay beyond the follow-up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub horizon: Option<f64>,
    /// The values that the user named as events.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub event_values: Vec<String>,
    /// The classes, in the order of the scores. Other outcomes have none.
    pub classes: Vec<String>,
    /// The labels that were merged into a class of another name, folded to lower case.
    pub merged: BTreeMap<String, u8>,
    /// With two classes, the positive one.
    pub positive: Option<u8>,
    /// The positive class's score above which the wanted specificity holds.
    pub threshold: Option<f64>,

    /// The panel.
    pub features: Vec<ModelFeature>,
    /// The tables that it was trained on, if there were several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<ModelTable>,
    /// Which of each sample's values it was trained on, if that was chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measure: Option<String>,
    /// Whether features of one name are matched in their order, as in models of format version 1.
    pub(crate) matches_by_order: bool,
    /// The covariates, whose columns follow the panel's.
    pub covariates: Vec<Covariate>,
    /// Where each of those columns lay in training. Models of format version 1 have none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) covariate_ranges: Vec<ModelFeature>,
    /// What those columns go through before the classifier.
    pub(crate) preparation: Preparation,
    pub(crate) classifier: AnyModel,
    /// What turns its scores into risks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) calibration: Option<Calibration>,
    /// The share of the positive class that the user asked those for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) prevalence: Option<f64>,
    /// Whether it was trained on qPCR cycles, and so takes those.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) takes_cycles: bool,

    /// What a cohort is held against. Models of format version 1 have none of these.
    #[serde(default)]
    pub(crate) population: Option<Population>,
    #[serde(default)]
    pub(crate) negative_controls: Option<NegativeControls>,
    #[serde(default)]
    pub(crate) seen: Seen,
    /// The median of the panel's values as they were given.
    #[serde(default)]
    pub(crate) given_level: Option<f64>,
}

/// Samples to predict for.
#[derive(Clone, Copy, Debug)]
pub struct Cohort<'a> {
    /// A table with at least the panel's features, in any order.
    pub table: &'a Table,
    /// The tables that it was joined from, if there are several.
    pub tables: &'a [Block],
    /// The model's covariates.
    pub covariates: &'a [Annotation],
    /// For counts, each sample's total. Without it the table must be whole.
    pub depths: Option<&'a [f64]>,
    /// Take the values as they are, and only warn if they are shifted or on another scale.
    pub any_scale: bool,
    /// Map the values onto those of training.
    pub align: Option<Align<'a>>,
    /// The values are qPCR cycles.
    pub are_cycles: bool,
    /// A feature that the table lacks had no reads.
    pub absent_is_zero: bool,
    /// The share of the positive class that risks are for, if not that of the model.
    pub prevalence: Option<f64>,
    /// Each sample's subject.
    pub groups: Option<&'a Annotation>,
    /// Other columns, among which one that marks subjects is sought.
    pub others: &'a [Annotation],
}

impl<'a> Cohort<'a> {
    /// A table that needs no covariates and no depths.
    pub fn new(table: &'a Table) -> Self {
        Self {
            table,
            tables: &[],
            covariates: &[],
            depths: None,
            any_scale: false,
            align: None,
            are_cycles: false,
            absent_is_zero: false,
            groups: None,
            prevalence: None,
            others: &[],
        }
    }

    fn check(self) -> Result<()> {
        let fit = |depths: &[f64]| {
            depths.len() == self.table.samples.len()
                && depths.iter().all(|depth| depth.is_finite() && *depth > 0.0)
        };
        if !self.depths.is_none_or(fit) {
            return Err(Error::setting("depth", "give a positive total count for each sample"));
        }
        self.table.check()?;
        Tables(self.tables.into()).check(self.table.features.len())
    }
}

/// What a model says of a cohort's samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// Each sample's scores.
    pub scores: Scores,
    /// Its calibrated risk of each class, or of the event by the horizon, if the model has those.
    pub risks: Option<Scores>,
    /// Its size factors, if a formula divides by any, each under its name there.
    pub size_factors: Vec<(String, Vec<f64>)>,
    /// With a threshold for a specificity, the class that it gives each sample.
    pub at_specificity: Option<Vec<u8>>,
    /// For each sample, why its prediction is doubtful.
    pub flags: Vec<Option<&'static str>>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// A cohort after the model's own preparation, with its gaps open.
struct AsGiven {
    /// The panel, and then the covariates.
    panel: Matrix,
    /// The negative controls, if it has enough of them.
    controls: Option<Matrix>,
    /// How many samples a subject has.
    per_subject: f64,
}

impl Predictor {
    /// Predicts for `cohort`, matching features by name. It refuses one whose shift would bias the predictions.
    pub fn predict(&self, cohort: Cohort) -> Result<Predictions> {
        let mut notes = Vec::new();
        let table = self.matched(cohort, &mut notes)?;
        let cohort = Cohort { table: &table, ..cohort };
        let given = self.columns(cohort, &mut notes)?;
        let open = match cohort.align {
            Some(how) => {
                let (aligned, assumed) = self.aligned(cohort, &given, how)?;
                notes.push(Note::Change(assumed));
                notes.extend(self.upside_down(cohort, &given).map(|problem| {
                    Note::Warning(message!["Check the direction of the values: {problem}."])
                }));
                aligned
            }
            None => {
                let values = self.as_given(cohort, &given, &mut notes)?;
                self.guard(cohort, &given, &values, &mut notes)?;
                values.panel
            }
        };
        self.check_covariates(&open, cohort.any_scale, &mut notes)?;
        let whole = WholeTable {
            view: View::new(&table.values),
            names: &table.features,
            depths: cohort.depths,
        };
        let has_factors =
            cohort.align.is_none() && !self.has_cycles(cohort) && self.formula().is_some();
        let size_factors = match has_factors {
            true => self.preparation.size_factors(&Values::new(View::new(&given), whole)),
            false => Vec::new(),
        };
        Ok(Predictions { size_factors, ..self.call(&open, cohort, notes) })
    }

    /// The predictions for prepared values.
    fn call(&self, open: &Matrix, cohort: Cohort, mut notes: Vec<Note>) -> Predictions {
        let x = self.preparation.filled(open);
        let flags = self.flags(&x, &cohort.table.samples, &mut notes);
        let scores = self.classifier.scores(&x);
        let risks = self.calibration_for(cohort).map(|own| own.risks(&scores));
        let scores = scores.with_risks(risks.as_ref());
        let at_specificity = self
            .positive
            .zip(self.threshold)
            .map(|(positive, threshold)| scores.predicted_at(positive, threshold));
        Predictions { scores, risks, size_factors: Vec::new(), at_specificity, flags, notes }
    }

    fn calibration_for(&self, cohort: Cohort) -> Option<Calibration> {
        Some(self.calibration.clone()?.at_prevalence(self.positive, cohort.prevalence))
    }

    /// The features that it looks for: the panel, any that tell a sample's depth, and any that show a shift.
    pub fn wanted_features(&self) -> Vec<String> {
        self.features
            .iter()
            .map(|feature| &*feature.name)
            .chain(self.preparation.reference())
            .chain(self.negative_controls.iter().flat_map(|own| &own.names).map(String::as_str))
            .map(str::to_owned)
            .collect()
    }

    /// Whether it takes counts or other raw values that it normalises, and so needs the whole table or each sample's depth.
    pub fn takes_counts(&self) -> bool {
        self.preparation.needs_depth()
    }

    /// The panel's columns, and then the covariates'.
    fn columns(
        &self,
        cohort @ Cohort { table, covariates, .. }: Cohort,
        notes: &mut Vec<Note>,
    ) -> Result<Matrix> {
        let columns = self.find_features(table, notes)?;
        let mut matrix = View::new(&table.values).with_columns(&columns).to_matrix();
        for (row, column, code) in missing_codes(&table.values, &Tables(cohort.tables.into())) {
            if let Some(place) = columns.iter().position(|&j| j == column) {
                matrix.column_mut(place)[row] = f32::NAN;
                let (feature, sample) = (&table.features[column], &table.samples[row]);
                notes.push(Note::Change(message![
                    "Taken as a code for a missing value: {code} in {feature} of {sample}."
                ]));
            }
        }
        for j in (0..columns.len())
            .filter(|&j| self.has_cycles(cohort) && is_of_assay(&self.features[j].name))
        {
            negate_cycles(matrix.column_mut(j));
        }
        for covariate in &self.covariates {
            let column = covariates
                .iter()
                .find(|column| level_key(&column.name) == level_key(&covariate.name));
            let column = column.ok_or_else(|| {
                Error::data(format!("the model needs the covariate \"{}\"", covariate.name))
            })?;
            column.check(matrix.n_rows())?;
            if matrix.n_rows() > 2 && column.values.iter().all(|cell| is_missing(cell)) {
                return Err(Error::data(format!(
                    "the model needs the covariate \"{}\", which is empty",
                    covariate.name
                )));
            }
            covariate.encode(&column.values)?.iter().for_each(|values| matrix.push_column(values));
        }
        Ok(matrix)
    }

    fn flags(&self, x: &View, ids: &[String], notes: &mut Vec<Note>) -> Vec<Option<&'static str>> {
        let flags: Vec<_> = (0..x.n_rows()).map(|row| self.flag(x, row)).collect();
        let flagged: Vec<_> = ids
            .iter()
            .zip(&flags)
            .filter_map(|(id, flag)| Some(format!("{id}: {}", (*flag)?)))
            .collect();
        if !flagged.is_empty() {
            notes.push(Note::warning(format!("Doubt the predictions of {}.", list_some(flagged))));
        }
        flags
    }
}

impl Stored for Predictor {
    const KIND: FileKind = FileKind::Model;

    fn is_sound(&self) -> bool {
        let n_classes = self.classes.len();
        let n_columns =
            self.features.len() + self.covariates.iter().map(Covariate::n_columns).sum::<usize>();
        let allowed = if self.outcome == OutcomeKind::Classes {
            2..=crate::target::MAX_CLASSES
        } else {
            0..=0
        };
        allowed.contains(&n_classes)
            && self.positive.is_none_or(|positive| n_classes == 2 && positive < 2)
            && self.merged.values().all(|&class| usize::from(class) < n_classes)
            && !self.features.is_empty()
            && self.features.len() + self.covariate_ranges.len() <= n_columns
            && self
                .population
                .as_ref()
                .map_or(self.negative_controls.is_none(), |own| own.is_sound(self))
            && self
                .calibration
                .iter()
                .all(|own| own.is_sound(n_classes) && self.outcome != OutcomeKind::Numeric)
            && self.preparation.is_sound(n_columns)
            && self.classifier.is_sound(n_columns, self.outcome.n_scores(n_classes))
    }
}
