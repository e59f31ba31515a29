//! Several tables of the same samples, such as their mRNA and their proteins.

mod features;
mod names;
mod samples;

use std::collections::HashSet;
use std::path::PathBuf;

use markersift_core::data::{
    Annotation, Block, Matrix, Table, Tables, is_missing, level_key, qualified,
};
use markersift_core::message::{Note, option};
use markersift_core::vocabulary::tables::same_name;

use crate::assemble::assemble;
use crate::error::{Result, no_such_column, refuse};
use crate::formats::Source;
use crate::limits::reserve_cells;
use crate::names::Headings;
use crate::orient::by_ids;
use crate::sheet::Samples;
use crate::vectors::Words;
use crate::{Error, Input, Loaded, ReadOptions, file_name, load, open, read, read_samples};

/// Reads the tables at some paths, each with its name if it is given one, and joins them. An option that names a column
/// applies to the tables that have it.
pub fn read_all(
    paths: &[(Option<String>, PathBuf)],
    options: &ReadOptions,
) -> Result<Input, Error> {
    if let ([(_, only)], []) = (paths, &options.expected_tables[..]) {
        return read(only, options);
    }
    options.outcome_kind()?;
    let samples = options.samples.as_deref().map(|path| read_samples(path, options)).transpose()?;
    let mut files = Vec::new();
    for (name, (_, path)) in names::of_files(paths)?.into_iter().zip(paths) {
        let (bytes, file) = open(path)?;
        let is_workbook =
            path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("xlsx"));
        let own = ReadOptions {
            worksheet: options.worksheet.clone().filter(|_| is_workbook),
            ..options.clone()
        };
        let loaded = load(bytes, samples.clone(), &own).map_err(|error| error.in_file(&file))?;
        files.push(File {
            name,
            source: file_name(path),
            headings: headings(&loaded, options),
            loaded,
            path: file,
        });
    }
    check_names(&files, options)?;
    // The outcome shows which way a table lies, and that one's ids do for the others.
    files.sort_by_key(|file| !file.headings.iter().any(|name| options.is_outcome(name)));
    let mut parts: Vec<(String, Input)> = Vec::new();
    for file in files {
        parts.push(
            file.assemble(parts.first().map(|(_, first)| &first.table.samples[..]), options)?,
        );
    }
    if let Some((name, _)) = parts.iter().find(|(_, own)| parts.len() > 1 && !has_ids(own, options))
    {
        refuse!([
            "the table \"{name}\" has no sample ids to join the others on; name their column with ",
            option("id")
        ]);
    }
    join(parts, options)
}

/// Whether a table's samples are more than numbered in their order.
fn has_ids(input: &Input, options: &ReadOptions) -> bool {
    let counts_from = |first: usize| {
        input.table.samples.iter().zip(first..).all(|(id, number)| *id == number.to_string())
    };
    let is_vouched = options.id.is_some()
        || input
            .reading
            .ids
            .as_ref()
            .is_some_and(|place| place.contains('"') || place == "the header");
    input.reading.ids.is_some() && (is_vouched || !counts_from(0) && !counts_from(1))
}

struct File {
    name: String,
    path: String,
    source: Option<String>,
    loaded: Loaded,
    /// The names that an option may mean, in the table and its sheet.
    headings: Vec<String>,
}

impl File {
    fn assemble(
        self,
        known_ids: Option<&[String]>,
        options: &ReadOptions,
    ) -> Result<(String, Input)> {
        let Self { name, path, source: file, loaded: (source, samples, mut notes), headings } =
            self;
        let (prefix, mut own) = (qualified(&name, ""), options.clone());
        for typed in own.keep.iter_mut().chain(&mut own.ignore).chain(&mut own.outcome) {
            *typed = typed.strip_prefix(&prefix).unwrap_or(typed).into();
        }
        let mut own = own.within(|typed| headings.iter().any(|name| same_name(name, typed)));
        own.measure.take_if(|typed| !mentions(&source, typed));
        if samples.is_none() && own.outcome_column().is_none() {
            own.orientation = own.orientation.or_else(|| by_ids(&source, known_ids?));
        }
        let mut input =
            assemble(source, samples, &own, Vec::new()).map_err(|error| error.in_file(&path))?;
        for column in input
            .covariates
            .iter_mut()
            .map(|column| &mut column.name)
            .chain(&mut input.kept_from_table)
        {
            if let Some(typed) =
                options.keep.iter().find(|typed| same_name(typed, &qualified(&name, column)))
            {
                column.clone_from(typed);
            }
        }
        let (n, p) = (input.table.samples.len(), input.table.features.len());
        notes.insert(0, Note::info(format!("{n} samples x {p} features: {}.", input.reading)));
        input.notes.splice(..0, notes);
        Ok((name, Input { source: file, ..input }))
    }
}

fn headings((source, samples, _): &Loaded, options: &ReadOptions) -> Vec<String> {
    let (grid, Headings { row, column, .. }) =
        (&source.grid, Headings::new(source, &Words::new(&source.grid), options));
    let sheet = samples.iter().filter_map(Samples::sheet).map(|sheet| (sheet.fields(), 0));
    let sides = sheet.chain([
        (grid.columns(), 0),
        (grid.columns(), row),
        (grid.rows(), 0),
        (grid.rows(), column),
    ]);
    let mut seen = HashSet::new();
    sides
        .flat_map(|(side, place)| side.texts_at(place))
        .filter(|name| seen.insert(name.clone()))
        .map(Into::into)
        .collect()
}

/// Whether either of the first two rows has these words.
fn mentions(Source { grid, .. }: &Source, typed: &str) -> bool {
    let cells = (0..grid.n_rows().min(2)).flat_map(|row| grid.columns().texts_at(row));
    cells.map(|cell| cell.to_lowercase()).any(|cell| cell.contains(&typed.to_lowercase()))
}

/// Refuses an option that names a column of no table.
fn check_names(files: &[File], options: &ReadOptions) -> Result<()> {
    let all = || files.iter().flat_map(|file| &file.headings);
    let ignored = options
        .ignore
        .iter()
        .filter(|_| options.expected_features.is_empty())
        .map(|typed| ("ignore", &**typed));
    let mut named = options.columns().map(|(role, typed)| (role.into(), typed)).chain(ignored);
    let has = |file: &File, typed: &str| {
        let own = typed.strip_prefix(&qualified(&file.name, "")).unwrap_or(typed);
        file.headings.iter().any(|name| same_name(name, own))
    };
    match named.find(|(_, typed)| !files.iter().any(|file| has(file, typed))) {
        Some((option, typed)) => Err(no_such_column(option, typed, &all().collect::<Vec<_>>())),
        None => Ok(()),
    }
}

/// Puts named tables side by side, on the samples that all of them have. For a model, only those that it needs take part.
pub fn join(mut parts: Vec<(String, Input)>, options: &ReadOptions) -> Result<Input, Error> {
    parts.sort_by(|a, b| a.0.cmp(&b.0));
    let mut notes = Vec::new();
    if !options.expected_features.is_empty() {
        parts = features::for_model(parts, options, &mut notes)?;
    }
    for (name, own) in &mut parts {
        notes.extend(own.notes.drain(..).map(|note| note.about(name)));
    }
    let shared = samples::Shared::new(&parts, &mut notes)?;
    let columns = features::columns(&parts, &shared.rows, options);

    let (first, n_columns) = (&parts[0].1, columns.iter().map(Vec::len).sum::<usize>());
    let mut joined = Input {
        table: Table {
            samples: shared.rows[0].iter().map(|&row| first.table.samples[row].clone()).collect(),
            descriptions: parts
                .iter()
                .any(|(_, own)| own.table.descriptions.is_some())
                .then(Vec::new),
            ..Table::default()
        },
        independent: options.is_independent(),
        n_left_out: shared.n_left_out
            + parts.iter().map(|(_, own)| own.n_left_out).max().unwrap_or(0),
        source: parts
            .iter()
            .map(|(_, own)| own.source.as_deref())
            .collect::<Option<Vec<_>>>()
            .map(|names| names.join(", ")),
        measure: options.measure.clone(),
        reading: first.reading.clone(),
        notes,
        ..Input::default()
    };
    let (mut values, mut blocks) = (Vec::new(), Vec::new());
    reserve_cells(&mut values, joined.table.samples.len() * n_columns)?;
    for (((name, own), rows), (columns, &n_lacking)) in
        parts.into_iter().zip(&shared.rows).zip(columns.into_iter().zip(&shared.n_lacking))
    {
        let Table { features, descriptions, .. } = &mut joined.table;
        let start = features.len();
        for (j, feature) in columns {
            values.extend(rows.iter().map(|&row| own.table.values.column(j)[row]));
            features.push(feature);
            descriptions.iter_mut().for_each(|all| {
                all.push(
                    own.table.descriptions.as_ref().map_or_else(String::new, |own| own[j].clone()),
                )
            });
        }
        let block = Block {
            name,
            columns: start..features.len(),
            n_lacking,
            kept: own.kept_from_table.clone(),
        };
        joined.take_annotations(own, rows)?;
        blocks.extend((!block.columns.is_empty()).then_some(block));
    }
    joined.table.values = Matrix::new(joined.table.samples.len(), n_columns, values);
    joined.tables = Tables(blocks);
    Ok(joined)
}

impl Input {
    /// Adds what one table says of its `rows`. Tables that have the same column must agree on it.
    fn take_annotations(&mut self, own: Self, rows: &[usize]) -> Result<()> {
        let ids = &self.table.samples;
        let roles = [
            (&mut self.labels, own.labels),
            (&mut self.times, own.times),
            (&mut self.groups, own.groups),
            (&mut self.batches, own.batches),
            (&mut self.folds, own.folds),
            (&mut self.align_on, own.align_on),
        ];
        for (known, column) in roles {
            match (known.as_mut(), column.map(|column| column.take(rows))) {
                (Some(known), Some(column)) => complete(known, column, ids)?,
                (None, column) => *known = column,
                _ => {}
            }
        }
        for column in own.covariates.iter().map(|column| column.take(rows)) {
            match self.covariates.iter_mut().find(|known| same_name(&known.name, &column.name)) {
                Some(known) => complete(known, column, ids)?,
                None => self.covariates.push(column),
            }
        }
        for column in own.others.iter().map(|column| column.take(rows)) {
            if !self.others.contains(&column) {
                self.others.push(column);
            }
        }
        if own.outcome != Default::default() {
            self.outcome = own.outcome;
        }
        self.kept_from_table.extend(own.kept_from_table);
        self.depths =
            self.depths.take().or(own.depths.map(|all| rows.iter().map(|&row| all[row]).collect()));
        Ok(())
    }
}

/// Fills the gaps of `known` from another table's column.
fn complete(known: &mut Annotation, other: Annotation, ids: &[String]) -> Result<()> {
    for ((cell, other), id) in known.values.iter_mut().zip(other.values).zip(ids) {
        if is_missing(cell) {
            *cell = other;
        } else if !is_missing(&other) && level_key(cell) != level_key(&other) {
            refuse!(
                "the tables disagree on the \"{}\" of \"{id}\", with \"{cell}\" and \"{other}\"; correct one, or give it in a sample sheet",
                known.name
            );
        }
    }
    Ok(())
}
