//! The stored model, as `model.json` holds it, and its use on a new cohort.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::data::{
    Annotation, Column, Matrix, Note, Table, View, is_missing, level_key, list_some, unique_names,
};
use crate::learn::classifier::AnyModel;
use crate::learn::{Model, Scores};
use crate::prepare::covariates::Covariate;
use crate::prepare::{counts, impute::median};
use crate::stored::Stored;
use crate::validate::metrics::{Performance, Truth, mean};
use crate::{Error, Result, did_you_mean};

/// All that is needed to classify new samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictor {
    /// The version of this layout.
    pub format_version: u32,
    /// The release that wrote it.
    pub version: String,
    /// The name of the label.
    pub label: String,
    /// The classes, in the order of the scores.
    pub classes: Vec<String>,
    /// The labels that were merged into a class of another name, folded to lower case.
    pub merged: BTreeMap<String, u8>,
    /// With two classes, the positive one.
    pub positive: Option<u8>,
    /// The positive class's score above which the wanted specificity holds.
    pub threshold: Option<f64>,
    /// If the model takes sequencing counts: how many features had reads in training, and so made up the depths.
    pub counted_features: Option<usize>,
    /// The panel.
    pub features: Vec<ModelFeature>,
    /// The covariates, whose columns follow the panel's.
    pub covariates: Vec<Covariate>,
    /// For each column, the value that stands in for a missing one.
    pub(crate) fills: Vec<f32>,
    pub(crate) classifier: AnyModel,
}

/// A panel feature, with enough of its training values to notice another scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFeature {
    /// Its unique name.
    pub name: String,
    low: f32,
    high: f32,
    /// The least standard deviation within a class.
    spread: f64,
}

/// Samples to classify.
#[derive(Clone, Copy, Debug)]
pub struct Cohort<'a> {
    /// A table with at least the panel's features, in any order.
    pub table: &'a Table,
    /// The model's covariates.
    pub covariates: &'a [Annotation],
    /// For counts, each sample's total. Without it the table must be whole.
    pub depths: Option<&'a [f64]>,
    /// Only warn of values that are plainly on another scale.
    pub any_scale: bool,
}

impl<'a> Cohort<'a> {
    /// A table that needs no covariates and no depths.
    pub fn new(table: &'a Table) -> Self {
        Self { table, covariates: &[], depths: None, any_scale: false }
    }
}

/// The classes of a cohort's samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// Each sample's score for each class.
    pub scores: Scores,
    /// With a threshold for a specificity, the class that it gives each sample.
    pub at_specificity: Option<Vec<u8>>,
    /// For each sample, why its prediction is doubtful.
    pub flags: Vec<Option<&'static str>>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl Predictor {
    /// Classifies `cohort`, matching features by name.
    pub fn predict(&self, cohort: Cohort) -> Result<Predictions> {
        let (table, mut notes) = (cohort.table, Vec::new());
        table.check()?;
        let mut matrix = View::new(&table.values)
            .with_columns(&self.find_features(table, &mut notes)?)
            .to_matrix();
        if let Some(depths) = self.depths(cohort)? {
            counts::to_log_cpm(&mut matrix, &depths);
        }
        if let Some(problem) = self.scale_problem(&matrix) {
            if !cohort.any_scale {
                return Err(Error::Data(format!(
                    "{problem}. Prepare it as the training table was, or insist with --any-scale"
                )));
            }
            notes.push(Note::Warning(format!("Predicted as asked, although {problem}.")));
        }
        let flags: Vec<_> = (0..matrix.n_rows()).map(|row| self.flag(&matrix, row)).collect();
        let flagged: Vec<_> = table
            .samples
            .iter()
            .zip(&flags)
            .filter_map(|(id, flag)| Some(format!("{id}: {}", (*flag)?)))
            .collect();
        if !flagged.is_empty() {
            notes.push(Note::Warning(format!("Doubt the predictions of {}.", list_some(flagged))));
        }
        for covariate in &self.covariates {
            let column = cohort
                .covariates
                .iter()
                .find(|column| level_key(&column.name) == level_key(&covariate.name));
            let column = column.ok_or_else(|| {
                Error::Data(format!("the model needs the covariate \"{}\"", covariate.name))
            })?;
            column.check(matrix.n_rows())?;
            covariate.encode(&column.values)?.iter().for_each(|values| matrix.push_column(values));
        }
        let scores = self.classifier.scores(&View::new(&matrix).with_fills(&self.fills));
        let at_specificity = self.threshold.zip(self.positive).map(|(threshold, positive)| {
            scores
                .rows()
                .map(|row| if row[positive as usize] > threshold { positive } else { 1 - positive })
                .collect()
        });
        Ok(Predictions { scores, at_specificity, flags, notes })
    }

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
            return Err(Error::Data(format!(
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
            notes.push(Note::Warning(format!("Not scored, for having no class that the model knows{such}: {n_left_out} of the samples.")));
        }
        let groups: Vec<u32> = (0..y.len() as u32).collect();
        Ok(Truth { y: &y, groups: &groups, n_classes: self.classes.len(), n_folds: None }
            .performance(&[scores.with_rows(&rows)]))
    }

    fn find_features(&self, table: &Table, notes: &mut Vec<Note>) -> Result<Vec<usize>> {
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
            return Err(Error::Data(format!(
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
            notes.push(Note::Info(format!(
                "Features of one name are matched in their order of appearance: {}.",
                list_some(repeated)
            )));
        }
        Ok(found)
    }

    fn depths(&self, Cohort { table, depths, any_scale, .. }: Cohort) -> Result<Option<Vec<f64>>> {
        let Some(counted) = self.counted_features else {
            return depths.map_or(Ok(None), |_| {
                Err(Error::setting("depth", "this model does not take sequencing counts"))
            });
        };
        let Some(depths) = depths else {
            if !any_scale && table.features.len() < counted - counted / 10 {
                return Err(Error::Data(format!(
                    "the model takes counts per million of {counted} features, and this table has only {}; give the whole \
                     table, or name a column with each sample's total count with --depth",
                    table.features.len()
                )));
            }
            if !any_scale && !could_be_counts(&table.values) {
                let remedy = "give the raw counts, or insist with --any-scale";
                return Err(Error::Data(format!(
                    "the model takes raw sequencing counts, and these values are on another scale; {remedy}"
                )));
            }
            return Ok(Some(counts::depths(&table.values)));
        };
        if depths.len() != table.samples.len()
            || !depths.iter().all(|depth| depth.is_finite() && *depth > 0.0)
        {
            return Err(Error::setting("depth", "give a positive total count for each sample"));
        }
        Ok(Some(depths.to_vec()))
    }

    /// What is wrong if most features lie elsewhere than in training, or vary far less.
    fn scale_problem(&self, matrix: &Matrix) -> Option<String> {
        let view = View::new(matrix);
        let is_off = |&(j, feature): &(usize, &ModelFeature)| {
            let (n, spread) = count_and_spread(view.column(j).measured());
            // One or two samples can be odd by themselves, so they have to be further out.
            let margin = if n < 3 { 3.0 } else { 0.1 };
            n > 0 && feature.is_outside(median(view.column(j)), margin)
                || n >= 5 && spread > 0.0 && spread < feature.spread / 10.0
        };
        let off: Vec<_> = self.features.iter().enumerate().filter(is_off).collect();
        let &(j, ModelFeature { name, low, high, .. }) =
            off.first().filter(|_| 2 * off.len() > self.features.len())?;
        let values = matrix.column(j).iter().copied();
        let (least, most) =
            (values.clone().fold(f32::NAN, f32::min), values.fold(f32::NAN, f32::max));
        Some(format!(
            "this table is on another scale than the training table, in {} of the panel's {} features: \"{name}\" ran from \
             {low} to {high}, and here from {least} to {most}",
            off.len(),
            self.features.len()
        ))
    }

    fn flag(&self, matrix: &Matrix, row: usize) -> Option<&'static str> {
        let cells = || {
            self.features.iter().enumerate().map(|(j, feature)| (feature, matrix.column(j)[row]))
        };
        if 2 * cells().filter(|(_, value)| value.is_nan()).count() > self.features.len() {
            return Some("mostly imputed");
        }
        (3 * cells().filter(|(feature, value)| feature.is_outside(*value, 0.5)).count()
            > self.features.len())
        .then_some("outlying")
    }
}

impl ModelFeature {
    pub(crate) fn new(name: String, column: Column, y: &[u8]) -> Self {
        let within = |class: u8| {
            count_and_spread(column.measured().zip(y).filter(|(_, y)| **y == class).map(|(v, _)| v))
                .1
        };
        let spread =
            (0..=y.iter().copied().max().unwrap_or(0)).map(within).fold(f64::MAX, f64::min);
        Self {
            name,
            low: column.iter().fold(f32::MAX, f32::min),
            high: column.iter().fold(f32::MIN, f32::max),
            spread,
        }
    }

    /// Whether `value` is beyond the training range by more than `margin` times its width.
    fn is_outside(&self, value: f32, margin: f32) -> bool {
        let margin = margin * (self.high - self.low);
        value < self.low - margin || value > self.high + margin
    }
}

/// A looser test than that for training tables, since a cohort may be one sample.
fn could_be_counts(matrix: &Matrix) -> bool {
    let count =
        |test: fn(f32) -> bool| matrix.values().iter().filter(|&&value| test(value)).count();
    count(|value| value < 0.0) == 0
        && 10 * count(|value| value > 0.0 && value.fract() == 0.0) >= count(|value| value > 0.0)
}

/// The number of values that are not missing, and their standard deviation.
fn count_and_spread(values: impl Iterator<Item = f32> + Clone) -> (usize, f64) {
    let measured = values.filter(|value| !value.is_nan()).map(f64::from);
    let centre = mean(measured.clone());
    (measured.clone().count(), mean(measured.map(|value| (value - centre).powi(2))).sqrt())
}

impl Stored for Predictor {
    const NAME: &str = "model";

    fn is_sound(&self) -> bool {
        let (n_classes, covariates) =
            (self.classes.len(), self.covariates.iter().map(Covariate::n_columns));
        (2..=crate::data::MAX_CLASSES).contains(&n_classes)
            && self.positive.is_none_or(|positive| n_classes == 2 && positive < 2)
            && self.merged.values().all(|&class| usize::from(class) < n_classes)
            && !self.features.is_empty()
            && self.fills.len() == self.features.len() + covariates.sum::<usize>()
            && self.fills.iter().all(|fill| fill.is_finite())
            && self.classifier.is_sound(self.fills.len(), n_classes)
    }
}
