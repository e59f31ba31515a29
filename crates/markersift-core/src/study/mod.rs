//! The data of a run, in canonical order, so that no result depends on the order of rows or columns in the file.

mod groups;
mod levels;
mod order;
mod outer;
mod prepared;

pub use levels::Levels;
pub use outer::OuterFolds;
pub use prepared::Prepared;

use crate::data::{
    Annotation, Block, Dataset, Matrix, Table, Tables, View, negate_cycles, unique_names,
    with_repeats,
};
use crate::message::Note;
use crate::random::Seed;
use crate::schema::{Gaps, Input, InputTable};
use crate::settings::Settings;
use crate::target::{Label, Observed, Outcome, Target, Training};
use crate::transform::covariates::Covariate;
use crate::transform::within::WithinSample;
use crate::transform::{Assay, Recipe, WholeTable};
use crate::vocabulary::is_of_assay;
use crate::{Error, Result};
use order::{digest, natural, sort_features, store_in_order};

/// A published list, as far as the table has it.
pub struct FoundSignature {
    pub name: String,
    /// As candidates.
    pub features: Vec<usize>,
    pub absent: Vec<String>,
}

/// The samples that have an outcome, by id, and the features that vary, by a seeded hash of their names.
pub struct Study {
    /// The table's values as they were given, followed by the covariates' columns.
    matrix: Matrix,
    /// Each of the table's columns' place there. The candidates lie in their order, since every pass reads them so.
    places: Vec<usize>,
    /// The row of `matrix` behind each sample.
    rows: Vec<usize>,
    /// The table's column behind each candidate.
    pub candidates: Vec<usize>,
    /// The unique name of each column of the table.
    pub names: Vec<String>,
    /// Whether it was blank or shared before it was made unique.
    pub is_ambiguous: Vec<bool>,
    /// The columns that are no measurements.
    aside: Vec<usize>,
    pub descriptions: Option<Vec<String>>,
    pub covariates: Vec<Covariate>,
    /// The covariates that were columns of the table.
    kept_from_table: Vec<String>,
    pub ids: Vec<String>,
    pub label: Label,
    pub y: Target,
    /// Each row's group, below the number of rows.
    pub groups: Vec<u32>,
    /// The column that gave the groups.
    pub subjects: Option<Levels>,
    /// Whether the user vouches that there are none.
    pub independent: bool,
    /// Whatever else is known of these rows.
    pub others: Vec<Annotation>,
    pub batches: Option<Levels>,
    pub folds: Option<Levels>,
    pub tables: Tables,
    /// What each one's values need before any method sees them.
    pub recipes: Vec<Recipe>,
    /// If they need more than their gaps filled: the table whose assay measured each column of [`Self::data`].
    measured_by: Vec<Option<usize>>,
    pub gaps: Gaps,
    /// Whether they came as qPCR cycles.
    pub are_cycles: bool,
    /// The scale that each table ends on, and a sentence for each step towards it.
    pub scales: Vec<&'static str>,
    pub preparation: Vec<String>,
    digest: String,
    pub signatures: Vec<FoundSignature>,
    pub source: Option<String>,
    pub measure: Option<String>,
    pub n_left_out: usize,
}

impl Study {
    /// Orders `dataset`, and adds to `notes` what it leaves out. The values are taken as given until an audit says more.
    pub fn new(dataset: Dataset, settings: &Settings, notes: &mut Vec<Note>) -> Result<Self> {
        settings.check_outcome(dataset.outcome)?;
        let Dataset {
            table,
            tables,
            outcome,
            labels: column,
            times,
            groups,
            batches,
            folds,
            covariates,
            kept_from_table,
            others,
            independent,
            measure,
            ..
        } = dataset;
        let Table { samples, features, descriptions, values: mut matrix } = table;

        let observed = Observed { ids: &samples, column: &column, times: times.as_ref() };
        let outcome = Outcome::read(outcome, observed, &settings.labels, notes)?;
        outcome.check()?;
        let Outcome { rows, y, label } = by_id(outcome, &samples)?;
        let ids: Vec<String> = rows.iter().map(|&row| samples[row].clone()).collect();

        let view = View::new(&matrix).with_rows(&rows);
        let (mut candidates, names) = (varying_columns(&view, notes)?, unique_names(&features));
        let n_constant = features.len() - candidates.len();
        sort_features(&mut candidates, &features, &view, Seed(settings.protocol.seed));
        let digest = digest(&matrix, &rows, &features, &ids, &y);
        let places = store_in_order(&mut matrix, &candidates);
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
            is_ambiguous: with_repeats(&features, &names),
            others: others.into_iter().map(|column| column.take(&rows)).collect(),
            aside: Vec::new(),
            label,
            y,
            groups: (0..rows.len()).map(group).collect(),
            recipes: vec![Recipe::default(); tables.count()],
            measured_by: Vec::new(),
            gaps: settings.protocol.gaps,
            are_cycles: false,
            signatures: Vec::new(),
            source: None,
            measure,
            n_left_out: 0,
            scales: vec!["as given"; tables.count()],
            tables,
            preparation: Vec::from_iter(
                (n_constant > 0)
                    .then(|| format!("Constant or empty features ({n_constant}) were set aside.")),
            ),
            names,
            places,
            kept_from_table,
            independent,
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
            self.candidates.iter().map(|&j| self.places[j]).chain(of_covariates.clone()).collect();
        let x = View::new(&self.matrix).with_rows(&self.rows).with_columns(&columns);
        Training {
            x,
            y: self.y.clone(),
            groups: self.groups[..].into(),
            batches: self
                .batches
                .as_ref()
                .map(|levels| levels.of_row.iter().map(|&batch| batch as u32).collect()),
            tables: (self.tables.count() > 1)
                .then(|| self.candidates.iter().map(|&j| self.tables.of(j) as u32).collect()),
            n_screened_out: 0,
            n_covariates: of_covariates.len(),
            gaps: self.gaps,
        }
    }

    /// The columns that are one table's candidates.
    pub fn candidates_of(&self, table: usize) -> Vec<usize> {
        self.candidates.iter().copied().filter(|&j| self.tables.of(j) == table).collect()
    }

    /// For a portable model, what each feature is compared with.
    pub fn within(&self) -> Option<WithinSample> {
        self.recipes[0].within
    }

    /// The rows that have every covariate, or all if fewer than two do. In the others, a feature that goes with a
    /// covariate would seem to add to it.
    pub fn rows_with_covariates(&self) -> Vec<usize> {
        let x = self.data().with_panel(&[]).x;
        let is_whole =
            |&row: &usize| (0..x.n_columns()).all(|j| !x.column(j).measured_at(row).is_nan());
        let rows: Vec<usize> = (0..x.n_rows()).filter(is_whole).collect();
        if rows.len() > 1 { rows } else { (0..x.n_rows()).collect() }
    }

    /// Every column of the table, those that do not vary included.
    pub fn table(&self) -> View<'_> {
        View::new(&self.matrix).with_rows(&self.rows).with_columns(&self.places)
    }

    /// The same, for telling a sample's depth.
    pub fn whole_table(&self) -> WholeTable<'_> {
        // A plain table has no depth, and may be too wide to list for nothing.
        let view = if self.measured_by.is_empty() { self.data().x } else { self.table() };
        WholeTable { view, names: &self.names, depths: None }
    }

    /// Takes `columns` out of the candidates. They may still mark subjects.
    pub fn set_aside(&mut self, columns: &[usize]) {
        for &j in columns {
            // Larger numbers have been rounded, and would seem to repeat.
            let cell = |&row: &usize| {
                Some(self.matrix.column(self.places[j])[row])
                    .filter(|value| value.abs() < 16e6)
                    .map(|value| value.to_string())
            };
            let column = Annotation {
                name: self.names[j].clone(),
                values: self.rows.iter().map(|row| cell(row).unwrap_or_default()).collect(),
            };
            if self.others.iter().all(|other| other.name != column.name) {
                self.others.push(column);
            }
            // A total must not count it either.
            self.matrix.column_mut(self.places[j]).fill(f32::NAN);
        }
        self.candidates.retain(|j| !columns.contains(j));
        self.aside.extend(columns);
    }

    /// Takes the assay's values as qPCR cycles, so that more is higher.
    pub fn take_as_cycles(&mut self, table: usize) {
        self.are_cycles = true;
        for j in (0..self.names.len())
            .filter(|&j| self.tables.of(j) == table && is_of_assay(&self.names[j]))
        {
            negate_cycles(self.matrix.column_mut(self.places[j]));
        }
    }

    /// Settles one table's transforms.
    pub fn set_recipe(&mut self, table: usize, recipe: Recipe) {
        self.recipes[table] = recipe;
        self.measured_by.clear();
        if self.recipes.iter().all(|recipe| recipe.is_plain()) {
            return;
        }
        let of_covariates =
            self.covariates.iter().flat_map(|covariate @ Covariate { name, levels, .. }| {
                let is_feature =
                    levels.is_empty() && self.kept_from_table.contains(name) && is_of_assay(name);
                let table =
                    self.tables.0.iter().position(|own| own.kept.contains(name)).unwrap_or(0);
                vec![is_feature.then_some(table); covariate.n_columns()]
            });
        let candidates =
            self.candidates.iter().map(|&j| is_of_assay(&self.names[j]).then(|| self.tables.of(j)));
        self.measured_by = candidates.chain(of_covariates).collect();
    }

    /// The columns of [`Self::data`] that one table's transforms apply to.
    pub fn assay(&self, table: usize) -> Assay<'_> {
        let candidates = self.candidates.iter().map(|&j| (&*self.names[j], !self.is_ambiguous[j]));
        let covariates = self
            .covariates
            .iter()
            .flat_map(|covariate| vec![(&*covariate.name, false); covariate.n_columns()]);
        let columns = self.measured_by.iter().zip(candidates.chain(covariates));
        Assay {
            table: self.tables.name(table),
            columns: columns.map(|(own, column)| (*own == Some(table)).then_some(column)).collect(),
        }
    }

    /// The record of the data.
    pub fn input(&self) -> Input {
        let table = |(own, scale): (&Block, &&str)| InputTable {
            name: own.name.clone(),
            n_features: own.columns.len(),
            n_lacking: own.n_lacking,
            scale: (*scale).into(),
        };
        Input {
            digest: self.digest.clone(),
            source: self.source.clone(),
            n_left_out: self.n_left_out,
            batch_column: self.batches.as_ref().map(|own| own.column.clone()),
            n_features: self.names.len(),
            n_constant: self.names.len() - self.candidates.len() - self.aside.len(),
            set_aside: self.aside.iter().map(|&j| self.names[j].clone()).collect(),

            counts: self.recipes.iter().any(|recipe| recipe.are_counts),
            scale: if self.scales.iter().all(|own| *own == self.scales[0]) {
                self.scales[0]
            } else {
                "Value, on its table's scale"
            }
            .into(),
            tables: self.tables.0.iter().zip(&self.scales).map(table).collect(),
            groups_column: self.subjects.as_ref().map(|subjects| subjects.column.clone()),
            n_groups: self.subjects.as_ref().map(|subjects| subjects.names.len()),
            fold_column: self.folds.as_ref().map(|folds| folds.column.clone()),
            covariates: self.covariates.iter().map(|covariate| covariate.name.clone()).collect(),
            ..self.label.record(&self.y, &self.ids)
        }
    }
}

/// The same samples, in the order of their ids.
fn by_id(Outcome { rows, y, label }: Outcome, samples: &[String]) -> Result<Outcome> {
    let mut places: Vec<usize> = (0..rows.len()).collect();
    places.sort_by_cached_key(|&place| natural(&samples[rows[place]]));
    let rows: Vec<usize> = places.iter().map(|&place| rows[place]).collect();
    match rows.windows(2).find(|pair| samples[pair[0]] == samples[pair[1]]) {
        Some(pair) => Err(Error::data(format!(
            "two samples have the id \"{}\"; give each its own",
            samples[pair[0]]
        ))),
        None => Ok(Outcome { rows, y: y.take(&places), label }),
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
