//! The data in canonical order, so that no result depends on the order of rows or columns in the file.

use std::collections::BTreeMap;

use super::order::{digest, natural, sort_features};
use super::suspects::{copies, follows_class, join};
use crate::data::{
    Annotation, Column, Dataset, LabelOptions, Labels, Matrix, Note, Table, Training, View,
    date_warning, is_missing, level_key, list_some, unique_names,
};
use crate::prepare::counts;
use crate::prepare::covariates::Covariate;
use crate::prepare::depth::DepthGap;
use crate::random::Seed;
use crate::results::{Class, Input, Sample};
use crate::settings::Settings;
use crate::validate::folds::Folds;
use crate::validate::permute::shuffle_labels;
use crate::{Error, Result};

/// The samples that have a class, by id, and the features that vary, by a seeded hash of their names.
pub struct Study {
    pub input: Input,
    /// The table's values, followed by the covariates' columns.
    matrix: Matrix,
    rows: Vec<usize>,
    /// The column of `matrix` behind each candidate, and then behind each covariate.
    pub columns: Vec<usize>,
    /// The unique name of each column of the table.
    pub names: Vec<String>,
    pub descriptions: Option<Vec<String>>,
    pub covariates: Vec<Covariate>,
    pub y: Vec<u8>,
    /// Each row's group, below the number of rows.
    pub groups: Vec<u32>,
    pub batches: Option<Levels>,
    pub folds: Option<Levels>,
    /// For sequencing counts, each row's depth.
    pub depths: Option<Vec<f64>>,
    /// The labels that were merged into a class of another name, folded to lower case.
    pub merged: BTreeMap<String, u8>,
}

/// A column of text as numbers.
pub struct Levels {
    pub names: Vec<String>,
    pub of_row: Vec<usize>,
}

impl Study {
    pub fn new(dataset: Dataset, settings: &Settings) -> Result<(Self, Vec<Note>)> {
        check_shape(&dataset)?;
        let Dataset { table, labels: label, groups, batches, folds, covariates, mut notes } =
            dataset;
        let Table { samples, features, descriptions, values: mut matrix } = table;
        let labels = Labels::new(&label, &split_lists(&settings.labels, &label), &mut notes)?;
        let mut rows: Vec<usize> =
            (0..samples.len()).filter(|&row| labels.of_sample[row].is_some()).collect();
        rows.sort_by_cached_key(|&row| natural(&samples[row]));
        let y: Vec<u8> = rows.iter().filter_map(|&row| labels.of_sample[row]).collect();
        let ids: Vec<&str> = rows.iter().map(|&row| samples[row].as_str()).collect();
        if let Some(pair) = ids.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::Data(format!(
                "two samples have the id \"{}\"; give each its own",
                pair[0]
            )));
        }
        let digest = digest(&matrix, &rows, &features, &ids, &y);
        notes.extend(date_warning(&features));

        let names = unique_names(&features);
        let (mut columns, depths) =
            candidates(&mut matrix, &rows, &y, &labels, &names, settings, &mut notes)?;
        let view = View::new(&matrix).with_rows(&rows);
        sort_features(&mut columns, &features, &view, Seed(settings.protocol.seed));
        let classed = label
            .values
            .iter()
            .zip(&labels.of_sample)
            .filter_map(|(cell, class)| Some((level_key(cell), (*class)?)));
        let merged = classed
            .filter(|(key, class)| *key != level_key(&labels.names[*class as usize]))
            .collect();

        let fold_column = folds.as_ref().map(|column| column.name.clone());
        let levels = |column: &Option<Annotation>| {
            column.as_ref().map(|column| Levels::new(column, &rows, &ids)).transpose()
        };
        let (groups, batches, folds) = (levels(&groups)?, levels(&batches)?, levels(&folds)?);
        let classes = labels
            .names
            .iter()
            .zip(labels.counts())
            .map(|(name, size)| Class { name: name.clone(), size });
        let input = Input {
            digest,
            label: label.name,
            classes: classes.collect(),
            positive: labels.positive,
            n_features: features.len(),
            n_constant: features.len() - columns.len(),
            n_faint: 0,
            fold_column,
            counts: depths.is_some(),
            n_groups: groups.as_ref().map(|groups| groups.names.len()),
            covariates: covariates.iter().map(|column| column.name.clone()).collect(),
            samples: ids
                .iter()
                .zip(&y)
                .map(|(&id, &class)| Sample { id: id.to_owned(), class })
                .collect(),
        };
        let groups = groups.map_or_else(|| (0..rows.len()).collect(), |groups| groups.of_row);
        let groups = groups.into_iter().map(|group| group as u32).collect();

        let mut encodings = Vec::new();
        for column in &covariates {
            let encoding = Covariate::new(column)?;
            for values in encoding.encode(&column.values)? {
                columns.push(matrix.n_columns());
                matrix.push_column(&values);
            }
            encodings.push(encoding);
        }
        let study = Self {
            input,
            matrix,
            rows,
            columns,
            names,
            descriptions,
            covariates: encodings,
            y,
            groups,
            batches,
            folds,
            depths,
            merged,
        };
        Ok((study, notes))
    }

    pub fn n_candidates(&self) -> usize {
        self.input.n_features - self.input.n_constant
    }

    /// Makes each set of copied samples one group, unless given folds part it, and warns of them.
    pub fn join_copies(&mut self, notes: &mut Vec<Note>) {
        let features = self.data().x.with_columns(&(0..self.n_candidates()).collect::<Vec<_>>());
        let fold = |row: usize| self.folds.as_ref().map(|folds| folds.of_row[row]);
        let is_whole = |set: &Vec<usize>| set.iter().all(|&row| fold(row) == fold(set[0]));
        let (whole, divided): (Vec<_>, Vec<_>) = copies(&features).into_iter().partition(is_whole);
        let ids = |set: &Vec<usize>| {
            set.iter().map(|&row| &*self.input.samples[row].id).collect::<Vec<_>>().join(" = ")
        };
        for (sets, upshot) in [
            (&whole, "Each set shares a fold"),
            (&divided, "The given folds part them, which flatters the score"),
        ] {
            if !sets.is_empty() {
                notes.push(Note::Warning(format!(
                    "Some samples have identical values: {}. {upshot}.",
                    list_some(sets.iter().map(ids))
                )));
            }
        }
        self.groups = join(&self.groups, &whole);
    }

    /// All rows, with their gaps still open.
    pub fn data(&self) -> Training<'_> {
        let x = View::new(&self.matrix).with_rows(&self.rows).with_columns(&self.columns);
        Training {
            groups: self.groups[..].into(),
            ..Training::new(x, &self.y, self.input.classes.len())
        }
    }

    /// The rows with the labels of one shuffle, and their folds in one repeat. Shuffle 0 has the true labels.
    pub fn pass(
        &self,
        seed: Seed,
        n_folds: usize,
        shuffle: usize,
        repeat: usize,
    ) -> (Training<'_>, Folds) {
        let mut data = self.data();
        if shuffle > 0 {
            data.y =
                shuffle_labels(&data, &self.strata(), seed.named("shuffle").child(shuffle)).into();
        }
        let folds = match &self.folds {
            Some(given) => Folds { count: given.names.len(), of_row: given.of_row.clone() },
            None => {
                Folds::stratified(&data, n_folds, seed.named("folds").child(shuffle).child(repeat))
            }
        };
        (data, folds)
    }

    /// For each row, a number for its batch and its given fold. Labels are shuffled within these.
    fn strata(&self) -> Vec<usize> {
        let level = |levels: &Option<Levels>, row: usize| {
            levels.as_ref().map_or(0, |levels| levels.of_row[row])
        };
        (0..self.y.len())
            .map(|row| level(&self.batches, row) * self.y.len() + level(&self.folds, row))
            .collect()
    }
}

/// Puts counts on their scale. Returns the columns that vary, and for counts the depth of each of `rows`.
fn candidates(
    matrix: &mut Matrix,
    rows: &[usize],
    y: &[u8],
    labels: &Labels,
    names: &[String],
    settings: &Settings,
    notes: &mut Vec<Note>,
) -> Result<(Vec<usize>, Option<Vec<f64>>)> {
    // A constant and a copy of the label are seen before the scale, which makes them vary with depth.
    let view = View::new(matrix).with_rows(rows);
    let mut columns: Vec<usize> = (0..names.len()).filter(|&j| varies(view.column(j))).collect();
    let suspects =
        columns.iter().filter(|&&j| follows_class(view.column(j), y, labels.names.len()));
    let suspects: std::collections::BTreeSet<_> = suspects.map(|&j| &names[j]).collect();
    if !suspects.is_empty() {
        notes.push(Note::Warning(format!(
            "A possible leak: the class alone settles the value of {}. If that is a copy of the label, set it aside with --ignore.",
            list_some(suspects)
        )));
    }
    let depths = counts::rescale(matrix, settings.protocol.counts, notes)?;
    let depths: Option<Vec<f64>> =
        depths.map(|depths| rows.iter().map(|&row| depths[row]).collect());
    if let Some(depths) = &depths {
        let view = View::new(matrix).with_rows(rows);
        columns.retain(|&j| varies(view.column(j)));
        notes.extend(
            DepthGap::find(depths, y, labels.names.len()).map(|gap| gap.warning(&labels.names)),
        );
    }
    match names.len() - columns.len() {
        0 => {}
        all if columns.is_empty() => {
            return Err(Error::Data(format!(
                "all {all} features are constant or empty, so there is nothing to select"
            )));
        }
        count => notes
            .push(Note::Info(format!("Set aside as constant or empty: {count} of the features."))),
    }
    Ok((columns, depths))
}

impl Levels {
    fn new(column: &Annotation, rows: &[usize], ids: &[&str]) -> Result<Self> {
        let cells: Vec<&str> = rows.iter().map(|&row| column.values[row].trim()).collect();
        let lacking: Vec<_> =
            ids.iter().zip(&cells).filter(|(_, cell)| is_missing(cell)).map(|(id, _)| id).collect();
        if !lacking.is_empty() {
            let (name, ids) = (&column.name, list_some(lacking));
            return Err(Error::Data(format!(
                "\"{name}\" is empty for the samples {ids}; fill it in, or leave them out"
            )));
        }
        let key = |cell: &str| natural(&level_key(cell));
        let spellings: BTreeMap<_, &str> =
            cells.iter().rev().map(|&cell| (key(cell), cell)).collect();
        let keys: Vec<_> = spellings.keys().collect();
        let of_row = cells
            .iter()
            .map(|cell| key(cell))
            .map(|key| keys.partition_point(|&other| *other < key))
            .collect();
        Ok(Self { names: spellings.values().map(|&name| name.to_owned()).collect(), of_row })
    }
}

fn check_shape(
    Dataset { table, labels, groups, batches, folds, covariates, .. }: &Dataset,
) -> Result<()> {
    let columns = [labels].into_iter().chain(groups).chain(batches).chain(folds).chain(covariates);
    table.check()?;
    columns.into_iter().try_for_each(|column| column.check(table.samples.len()))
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

fn varies(column: Column) -> bool {
    let mut measured = column.measured().filter(|value| !value.is_nan());
    measured.next().is_some_and(|first| measured.any(|value| value != first))
}
