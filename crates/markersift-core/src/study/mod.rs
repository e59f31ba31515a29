//! The data of a run, in canonical order, so that no result depends on the order of rows or columns in the file.

mod levels;
mod order;
mod outer;
mod prepared;

use std::collections::BTreeMap;

pub use levels::Levels;
pub use outer::OuterFolds;
pub use prepared::Prepared;

use crate::data::{Annotation, Dataset, Matrix, Table, View, level_key, unique_names};
use crate::message::Note;
use crate::random::Seed;
use crate::schema::{Class, Input, LabelOptions, Sample};
use crate::settings::Settings;
use crate::target::{Classes, Labels, Target, Training};
use crate::transform::covariates::Covariate;
use crate::transform::{Recipe, counts};
use crate::{Error, Result};
use order::{digest, natural, sort_features};

/// The samples that have an outcome, by id, and the features that vary, by a seeded hash of their names.
pub struct Study {
    /// The table's values as they were given, followed by the covariates' columns.
    matrix: Matrix,
    /// The row of `matrix` behind each sample.
    rows: Vec<usize>,
    /// The column of `matrix` behind each candidate.
    pub candidates: Vec<usize>,
    /// The unique name of each column of the table.
    pub names: Vec<String>,
    pub descriptions: Option<Vec<String>>,
    pub covariates: Vec<Covariate>,
    pub ids: Vec<String>,
    pub label: Label,
    pub y: Target,
    /// Each row's group, below the number of rows.
    pub groups: Vec<u32>,
    /// The column that gave the groups.
    pub subjects: Option<Levels>,
    pub batches: Option<Levels>,
    pub folds: Option<Levels>,
    /// What the values need before any method sees them.
    pub recipe: Recipe,
    /// For sequencing counts, each row's depth.
    pub depths: Option<Vec<f64>>,
    digest: String,
}

/// The names behind the classes' numbers.
pub struct Label {
    /// The column.
    pub name: String,
    pub classes: Vec<String>,
    /// The labels that were merged into a class of another name, folded to lower case.
    pub merged: BTreeMap<String, u8>,
}

impl Study {
    /// Orders `dataset`, and adds to `notes` what it leaves out. The values are taken as given until an audit says more.
    pub fn new(dataset: Dataset, settings: &Settings, notes: &mut Vec<Note>) -> Result<Self> {
        dataset.check()?;
        let Dataset { table, labels: column, groups, batches, folds, covariates, notes: read } =
            dataset;
        let Table { samples, features, descriptions, values: mut matrix } = table;
        notes.extend(read);
        let labels = Labels::new(&column, &split_lists(&settings.labels, &column), notes)?;
        let rows = rows_by_id(&samples, &labels)?;
        let ids: Vec<String> = rows.iter().map(|&row| samples[row].clone()).collect();
        let mut classes = Classes::new(
            &rows.iter().filter_map(|&row| labels.of_sample[row]).collect::<Vec<_>>(),
            labels.names.len(),
        );
        classes.positive = labels.positive;

        let view = View::new(&matrix).with_rows(&rows);
        let mut candidates = varying_columns(&view, notes)?;
        sort_features(&mut candidates, &features, &view, Seed(settings.protocol.seed));
        let digest = digest(&matrix, &rows, &features, &ids, &classes.of_row);
        let levels = |column: Option<Annotation>| {
            column.map(|column| Levels::new(&column, &rows, &ids)).transpose()
        };
        let (subjects, batches, folds) = (levels(groups)?, levels(batches)?, levels(folds)?);
        let group =
            |row: usize| subjects.as_ref().map_or(row, |subjects| subjects.of_row[row]) as u32;
        Ok(Self {
            covariates: covariates
                .iter()
                .map(|column| append(column, &mut matrix))
                .collect::<Result<_>>()?,
            names: unique_names(&features),
            label: Label::new(column, labels),
            y: Target::Classes(classes),
            groups: (0..rows.len()).map(group).collect(),
            recipe: Recipe::AsGiven,
            depths: None,
            matrix,
            rows,
            candidates,
            descriptions,
            ids,
            subjects,
            batches,
            folds,
            digest,
        })
    }

    /// All rows, with the values as they were given.
    pub fn data(&self) -> Training<'_> {
        let of_covariates = self.names.len()..self.matrix.n_columns();
        let columns: Vec<usize> =
            self.candidates.iter().copied().chain(of_covariates.clone()).collect();
        let x = View::new(&self.matrix).with_rows(&self.rows).with_columns(&columns);
        Training {
            x,
            y: self.y.clone(),
            groups: self.groups[..].into(),
            n_covariates: of_covariates.len(),
        }
    }

    /// Every column of the table, those that do not vary included.
    pub fn table(&self) -> View<'_> {
        View::new(&self.matrix)
            .with_rows(&self.rows)
            .with_columns(&(0..self.names.len()).collect::<Vec<_>>())
    }

    /// Takes the values as sequencing counts.
    pub fn take_as_counts(&mut self) {
        (self.recipe, self.depths) =
            (Recipe::Counts(self.candidates.len()), Some(counts::depths(&self.table())));
    }

    /// What the independent units are called, for a message.
    pub fn units(&self) -> &'static str {
        if self.subjects.is_some() { "groups" } else { "distinct samples" }
    }

    /// The record of the data.
    pub fn input(&self) -> Input {
        let y = self.y.classes();
        let classes = self.label.classes.iter().zip(y.sizes());
        let samples = self.ids.iter().zip(y.of_row.iter());
        Input {
            digest: self.digest.clone(),
            label: self.label.name.clone(),
            classes: classes.map(|(name, size)| Class { name: name.clone(), size }).collect(),
            positive: y.positive,
            n_features: self.names.len(),
            n_constant: self.names.len() - self.candidates.len(),
            n_faint: 0,
            counts: self.depths.is_some(),
            scale: self.recipe.scale().into(),
            n_groups: self.subjects.as_ref().map(|subjects| subjects.names.len()),
            fold_column: self.folds.as_ref().map(|folds| folds.column.clone()),
            covariates: self.covariates.iter().map(|covariate| covariate.name.clone()).collect(),
            samples: samples.map(|(id, &class)| Sample { id: id.clone(), class }).collect(),
        }
    }
}

impl Label {
    fn new(column: Annotation, labels: Labels) -> Self {
        let classed = column
            .values
            .iter()
            .zip(&labels.of_sample)
            .filter_map(|(cell, class)| Some((level_key(cell), (*class)?)));
        let merged = classed
            .filter(|(key, class)| *key != level_key(&labels.names[usize::from(*class)]))
            .collect();
        Self { name: column.name, classes: labels.names, merged }
    }
}

/// The rows that have a class, in the order of their ids.
fn rows_by_id(samples: &[String], labels: &Labels) -> Result<Vec<usize>> {
    let mut rows: Vec<usize> =
        (0..samples.len()).filter(|&row| labels.of_sample[row].is_some()).collect();
    rows.sort_by_cached_key(|&row| natural(&samples[row]));
    match rows.windows(2).find(|pair| samples[pair[0]] == samples[pair[1]]) {
        Some(pair) => Err(Error::data(format!(
            "two samples have the id \"{}\"; give each its own",
            samples[pair[0]]
        ))),
        None => Ok(rows),
    }
}

fn varying_columns(table: &View, notes: &mut Vec<Note>) -> Result<Vec<usize>> {
    let columns: Vec<usize> =
        (0..table.n_columns()).filter(|&j| table.column(j).varies()).collect();
    match table.n_columns() - columns.len() {
        0 => {}
        all if columns.is_empty() => {
            return Err(Error::data(format!(
                "all {all} features are constant or empty, so there is nothing to select"
            )));
        }
        count => notes
            .push(Note::info(format!("Set aside as constant or empty: {count} of the features."))),
    }
    Ok(columns)
}

/// Adds a covariate's columns to `matrix`.
fn append(column: &Annotation, matrix: &mut Matrix) -> Result<Covariate> {
    let covariate = Covariate::new(column)?;
    covariate.encode(&column.values)?.iter().for_each(|values| matrix.push_column(values));
    Ok(covariate)
}

/// `--classes a,b` is a list, unless a class has that very name.
fn split_lists(options: &LabelOptions, label: &Annotation) -> LabelOptions {
    let is_class = |text: &str| label.values.iter().any(|cell| level_key(cell) == level_key(text));
    let lists = options
        .classes
        .iter()
        .map(|text| if is_class(text) { vec![text.as_str()] } else { text.split(',').collect() });
    LabelOptions { classes: lists.flatten().map(str::to_owned).collect(), ..options.clone() }
}
