//! The data in canonical order, so that no result depends on the order of rows or columns in the file.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::data::{
    Annotation, Column, Dataset, LabelOptions, Labels, Matrix, Note, Table, Training, View,
    date_warning, identical_rows, is_missing, level_key, list_some, unique_names,
};
use crate::pipeline::Task;
use crate::prepare::counts;
use crate::prepare::covariates::Covariate;
use crate::prepare::impute::impute;
use crate::random::Seed;
use crate::results::{Class, Input, Sample};
use crate::select::Selection;
use crate::settings::Settings;
use crate::{Error, Result};

/// Rows of fewer features than this can agree by chance, so they are not taken for one sample.
const MIN_FEATURES_OF_COPIES: usize = 20;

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
        let digest = digest(&View::new(&matrix).with_rows(&rows), &features, &ids, &y);
        notes.extend(date_warning(&features));

        let varying = |matrix: &Matrix, columns: Vec<usize>| -> Vec<usize> {
            let view = View::new(matrix).with_rows(&rows);
            columns.into_iter().filter(|&j| varies(view.column(j))).collect()
        };
        let mut columns = varying(&matrix, (0..features.len()).collect());
        let n_faint = counts::rescale(
            &mut matrix,
            settings.protocol.counts,
            &labels,
            &mut columns,
            &mut notes,
        )?;
        if n_faint.is_some() {
            columns = varying(&matrix, columns);
        }
        let view = View::new(&matrix).with_rows(&rows);
        sort_features(&mut columns, &features, &view, Seed(settings.protocol.seed));
        let copies = if columns.len() < MIN_FEATURES_OF_COPIES {
            Vec::new()
        } else {
            identical_rows(&view.with_columns(&columns))
        };
        if !copies.is_empty() {
            let sets = list_some(
                copies
                    .iter()
                    .map(|set| set.iter().map(|&row| ids[row]).collect::<Vec<_>>().join(" = ")),
            );
            let remedy = if folds.is_some() {
                "Check that they share a fold"
            } else {
                "Each set shares a fold"
            };
            notes.push(Note::Warning(format!(
                "Some samples have identical values: {sets}. {remedy}."
            )));
        }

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
            n_constant: features.len() - columns.len() - n_faint.unwrap_or(0),
            n_faint: n_faint.unwrap_or(0),
            fold_column,
            counts: n_faint.is_some(),
            n_groups: groups.as_ref().map(|groups| groups.names.len()),
            covariates: covariates.iter().map(|column| column.name.clone()).collect(),
            samples: ids
                .iter()
                .zip(&y)
                .map(|(&id, &class)| Sample { id: id.to_owned(), class })
                .collect(),
        };
        let groups = join(
            groups.map_or_else(|| (0..rows.len()).collect(), |groups| groups.of_row),
            if folds.is_some() { &[] } else { &copies },
        );

        let mut encodings = Vec::new();
        for column in &covariates {
            let encoding = Covariate::new(column)?;
            for values in encoding.encode(&column.values)? {
                columns.push(matrix.n_columns());
                matrix.push_column(&values);
            }
            encodings.push(encoding);
        }
        let names = unique_names(&features);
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
        };
        Ok((study, notes))
    }

    pub fn n_candidates(&self) -> usize {
        self.input.n_features - self.input.n_constant - self.input.n_faint
    }

    /// All rows, with their gaps still open.
    pub fn task(&self) -> Task<'_> {
        let x = View::new(&self.matrix).with_rows(&self.rows).with_columns(&self.columns);
        let data = Training {
            groups: self.groups[..].into(),
            ..Training::new(x, &self.y, self.input.classes.len())
        };
        Task { data, n_candidates: self.n_candidates(), positive: self.input.positive }
    }

    /// All rows, with their gaps filled.
    pub fn imputed(&self) -> Task<'_> {
        let task = self.task();
        Task { data: impute(&task.data, &(0..self.y.len()).collect::<Vec<_>>()), ..task }
    }

    /// Refuses a table in which nothing varies.
    pub fn check_candidates(&self) -> Result<()> {
        match self.n_candidates() {
            0 => Err(Error::Data(format!(
                "all {} features are constant or empty, so there is nothing to select",
                self.input.n_constant
            ))),
            _ => Ok(()),
        }
    }

    /// Every column of the table with its score: `panel`, the rest of `selection`, and those set aside.
    pub fn ranking(&self, panel: &[usize], selection: &Selection) -> Vec<(usize, f64)> {
        let mut listed = vec![false; self.names.len()];
        let ranked =
            panel.iter().chain(&selection.ranking).map(|&j| (self.columns[j], selection.scores[j]));
        let all = ranked.chain((0..self.names.len()).map(|column| (column, 0.0)));
        all.filter(|&(column, _)| !std::mem::replace(&mut listed[column], true)).collect()
    }

    /// For each row, a number for its batch and its given fold. Labels are shuffled within these.
    pub fn strata(&self) -> Vec<usize> {
        let level = |levels: &Option<Levels>, row: usize| {
            levels.as_ref().map_or(0, |levels| levels.of_row[row])
        };
        (0..self.y.len())
            .map(|row| level(&self.batches, row) * self.y.len() + level(&self.folds, row))
            .collect()
    }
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

/// A key that puts `s2` before `s10`.
fn natural(id: &str) -> (String, usize, String) {
    (id.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned(), id.len(), id.to_owned())
}

fn varies(column: Column) -> bool {
    let mut measured = column.measured().filter(|value| !value.is_nan());
    measured.next().is_some_and(|first| measured.any(|value| value != first))
}

/// Orders by a seeded hash of the name, which favours no position. Only features of one name are told apart by value.
fn sort_features(columns: &mut [usize], names: &[String], view: &View, seed: Seed) {
    let hashes: Vec<u64> = names.iter().map(|name| seed.named(name).0).collect();
    let bits = |j: usize| view.column(j).measured().map(canonical_bits);
    columns.sort_unstable_by(|&a, &b| {
        hashes[a].cmp(&hashes[b]).then_with(|| bits(a).cmp(bits(b))).then(a.cmp(&b))
    });
}

fn canonical_bits(value: f32) -> u32 {
    if value.is_nan() { u32::MAX } else { (value + 0.0).to_bits() }
}

/// The sum of a hash of each feature and of each sample.
fn digest(view: &View, names: &[String], ids: &[&str], y: &[u8]) -> String {
    let mut bytes = vec![[0; 4]; view.n_rows()];
    let features = names.iter().enumerate().map(|(j, name)| {
        bytes
            .iter_mut()
            .zip(view.column(j).measured())
            .for_each(|(bytes, v)| *bytes = canonical_bits(v).to_le_bytes());
        xxh3_64_with_seed(bytes.as_flattened(), Seed(0).named(name).0)
    });
    let samples = ids.iter().zip(y).map(|(id, &class)| Seed(1 + u64::from(class)).named(id).0);
    format!("{:016x}", features.chain(samples).fold(0, u64::wrapping_add))
}

/// Joins the groups of the rows in each of `sets`.
fn join(mut groups: Vec<usize>, sets: &[Vec<usize>]) -> Vec<u32> {
    let mut parents: Vec<usize> = (0..groups.len()).collect();
    let root = |parents: &[usize], group| {
        std::iter::successors(Some(group), |&g| Some(parents[g]).filter(|&p| p != g)).last()
    };
    for set in sets {
        let roots: Vec<usize> = set.iter().filter_map(|&row| root(&parents, groups[row])).collect();
        roots.iter().for_each(|&other| parents[other] = roots[0]);
    }
    groups.iter_mut().map(|group| root(&parents, *group).unwrap_or(*group) as u32).collect()
}
