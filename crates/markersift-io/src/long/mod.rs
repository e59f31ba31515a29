//! A long table, with a row for each sample and assay as Olink and qPCR instruments write, made into a wide one.

mod keys;

use std::borrow::Cow;

use markersift_core::data::{level_key, mean};
use markersift_core::message;
use markersift_core::message::{Note, option};
use markersift_core::vocabulary::MISSING_CODES;
use markersift_core::vocabulary::tables::{flags, is_feature_annotation, is_of_well, same_name};

use crate::cell;
use crate::error::{Result, refuse};
use crate::formats::Source;
use crate::grid::{Grid, Side, Verbatim};
use crate::row::Row;
use crate::sheet::Sheet;
use crate::vectors::Words;
use crate::{Orientation, ReadOptions};
use keys::{Key, Keys, is_technical};

/// The same data with a row a sample, if `source` is a long table.
///
/// A column that has one value for each sample describes the samples, and one that has for each assay the features.
pub(crate) fn widened(
    source: &Source,
    words: &Words,
    sheet: Option<&Sheet>,
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<Option<Source>> {
    let Some(keys) = Keys::find(source, words, sheet, options)? else { return Ok(None) };
    let columns = source.grid.columns();
    let table = Long::new(columns, &keys, sheet, options);
    let others = || {
        (0..columns.len()).filter(|&column| column != keys.measure && column != keys.sample.column)
    };
    let mut of_samples = vec![keys.sample.column];
    for column in others() {
        of_samples.extend(table.describes_samples(column)?.then_some(column));
    }
    let describes_assays = |&column: &usize| {
        column != keys.names
            && words.columns[column]
            && !of_samples.contains(&column)
            && keys.assay.settles(columns, column)
    };
    let of_assays: Vec<usize> = others().filter(describes_assays).collect();
    let n_repeated = table.check_repeats()?;

    let name = |column: usize| columns.text(column, 0);
    let of_features =
        |column: usize| keys.assay.first_rows.iter().map(move |&row| columns.text(column, row));
    let header = of_samples.iter().map(|&column| name(column)).chain(of_features(keys.names));
    let mut grid = Grid::new(&row(header), Verbatim::Named(&[]))?
        .with_text_columns((0..of_samples.len()).collect());
    for &column in &of_assays {
        let named =
            [name(column)].into_iter().chain(of_samples[1..].iter().map(|_| Cow::Borrowed("")));
        grid.push(&row(named.chain(of_features(column))), Verbatim::All)?;
    }
    for rows in &table.by_sample {
        let known =
            of_samples.iter().map(|&column| table.cells(column, rows).next().unwrap_or_default());
        grid.push(&row(known.chain(table.values(rows))), Verbatim::Named(&[]))?;
    }
    grid.respell(of_samples.len().., source.grid.spellings(keys.measure));

    let [sample, assay, measure] = [keys.sample.column, keys.names, keys.measure].map(name);
    let averaged = (n_repeated > 0)
        .then(|| format!(" Repeated measurements were averaged, in {n_repeated} of the cells."));
    notes.push(Note::Change(message![
        "Read as a long table: a sample for each \"{sample}\", a feature for each \"{assay}\", and the values of \"{measure}\".",
        averaged.unwrap_or_default(),
        " ",
        option("measure"),
        " names another column of values."
    ]));
    Ok(Some(Source {
        grid,
        orientation: Some(Orientation::SamplesInRows),
        annotation_rows: of_assays.len(),
        annotation_columns: of_samples.len() - 1,
        has_blocks: false,
        worksheet: source.worksheet.clone(),
        ..*source
    }))
}

fn row<'a>(cells: impl Iterator<Item = Cow<'a, str>>) -> Row {
    let mut row = Row::default();
    cells.for_each(|cell| row.push(cell.as_bytes()));
    row
}

struct Long<'a> {
    columns: Side<'a>,
    keys: &'a Keys,
    /// Each sample's rows, in the order of their assays.
    by_sample: Vec<Vec<usize>>,
    sheet: Option<&'a Sheet>,
    options: &'a ReadOptions,
}

impl<'a> Long<'a> {
    fn new(
        columns: Side<'a>,
        keys: &'a Keys,
        sheet: Option<&'a Sheet>,
        options: &'a ReadOptions,
    ) -> Self {
        let mut by_sample = vec![Vec::new(); keys.sample.first_rows.len()];
        let omit = columns.texts_at(0).position(|name| same_name(&name, "omit"));
        let is_omitted = |row: usize| {
            omit.is_some_and(|column| flags("omit", &columns.text(column, row), false))
        };
        for (row, sample) in keys
            .sample
            .rows()
            .filter(|&(row, _)| keys.assay.of_row[row].is_some() && !is_omitted(row))
        {
            by_sample[sample].push(row);
        }
        by_sample.retain(|rows| !rows.is_empty());
        by_sample.iter_mut().for_each(|rows| rows.sort_by_key(|&row| keys.assay.of_row[row]));
        Self { columns, keys, by_sample, sheet, options }
    }

    /// Those cells of `rows` that are not empty.
    fn cells(
        &self,
        column: usize,
        rows: &'a [usize],
    ) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        let columns = self.columns;
        rows.iter().map(move |&row| columns.text(column, row)).filter(|cell| !cell.is_empty())
    }

    /// The rows of each sample that may count. An instrument's controls are on every plate, and in no sheet.
    fn listed(&self) -> impl Iterator<Item = &Vec<usize>> {
        let is_listed = |rows: &Vec<usize>| {
            self.sheet.is_some_and(|sheet| {
                sheet.lists(&self.columns.text(self.keys.sample.column, rows[0]))
            })
        };
        let has_any = self.by_sample.iter().any(is_listed);
        self.by_sample.iter().filter(move |rows| !has_any || is_listed(rows))
    }

    fn is_ignored(&self, name: &str) -> bool {
        self.options.ignore.iter().any(|typed| same_name(name, typed))
    }

    /// Whether a column has one value for each sample. One that an option names must, and one that is ignored may pass.
    fn describes_samples(&self, column: usize) -> Result<bool> {
        let name = self.columns.text(column, 0);
        if self.is_ignored(&name) {
            return Ok(true);
        }
        let is_asked = self.options.columns().any(|(_, typed)| same_name(&name, typed))
            && !self.sheet.is_some_and(|sheet| sheet.has(&name));
        for rows in self.listed() {
            let mut cells = self.cells(column, rows);
            let first = cells.next().unwrap_or_default();
            let Some(other) =
                cells.find(|other| *other != first && level_key(other) != level_key(&first))
            else {
                continue;
            };
            if !is_asked || column == self.keys.names {
                return Ok(false);
            }
            let (key, id) = (
                self.columns.text(self.keys.sample.column, 0),
                self.columns.text(self.keys.sample.column, rows[0]),
            );
            refuse!([
                "in this long table the \"{key}\" \"{id}\" has both \"{first}\" and \"{other}\" as its \"{name}\"; \
                 give each sample an id of its own, in a column that ",
                option("id"),
                " can name"
            ]);
        }
        Ok(is_asked || !is_feature_annotation(&name))
    }

    /// Each run of `rows` that measures one assay.
    fn by_assay<'b>(&'b self, rows: &'b [usize]) -> impl Iterator<Item = &'b [usize]> {
        rows.chunk_by(|&a, &b| self.keys.assay.of_row[a] == self.keys.assay.of_row[b])
    }

    /// Counts the cells that were measured more than once, and refuses them if they are more than technical replicates.
    fn check_repeats(&self) -> Result<usize> {
        let repeats: Vec<&[usize]> = self
            .listed()
            .flat_map(|rows| self.by_assay(rows))
            .filter(|rows| rows.len() > 1)
            .collect();
        let tells_apart = |&column: &usize| {
            let name = self.columns.text(column, 0);
            let differs = |rows: &&[usize]| {
                rows.iter().any(|&row| {
                    self.columns.text(column, row) != self.columns.text(column, rows[0])
                })
            };
            column != self.keys.measure
                && !is_technical(&name)
                && !self.is_ignored(&name)
                && !is_of_well(&name) && 2 * repeats.iter().copied().filter(differs).count() >= repeats.len()
                // Another measure differs too, but has a value of its own in nearly every row.
                && Key::new(self.columns, column).first_rows.len() * self.keys.assay.first_rows.len() <= self.keys.assay.of_row.len()
        };
        let Some((rows, column)) = repeats
            .first()
            .zip((0..self.columns.len()).filter(|_| !repeats.is_empty()).find(tells_apart))
        else {
            return Ok(repeats.len());
        };
        let [id, assay] =
            [self.keys.sample.column, self.keys.names].map(|key| self.columns.text(key, rows[0]));
        let name = self.columns.text(column, 0);
        refuse!([
            "in this long table \"{id}\" has \"{assay}\" more than once, in rows that differ in \"{name}\". Give each sample \
             an id of its own or, to average those rows, set that column aside with ",
            option("ignore")
        ])
    }

    /// A sample's cell for each assay.
    fn values(&self, rows: &[usize]) -> Vec<Cow<'a, str>> {
        let mut cells = vec![Cow::Borrowed(""); self.keys.assay.first_rows.len()];
        for rows in self.by_assay(rows) {
            let assay = self.keys.assay.of_row[rows[0]].expect("a row without one was left out");
            cells[assay as usize] = self.average(rows);
        }
        cells
    }

    /// The mean of the replicates that have a number. A word is kept, to be read or refused as in any table.
    fn average(&self, rows: &[usize]) -> Cow<'a, str> {
        let value = |row: usize| self.columns.value(self.keys.measure, row);
        let mut numbers: Vec<f64> = rows
            .iter()
            .map(|&row| value(row).into())
            .filter(|value: &f64| !value.is_nan())
            .collect();
        numbers.sort_unstable_by(f64::total_cmp);
        // A well that failed may be written as -999, or among cycles as 0.
        let is_code = |value: f64| {
            value.abs() > 90.0 && MISSING_CODES.contains(&(value as f32))
                || value == 0.0 && is_of_well(&self.columns.text(self.keys.measure, 0))
        };
        let measured = mean(numbers.iter().copied().filter(|&value| !is_code(value)));
        if !numbers.iter().all(|&value| is_code(value)) {
            numbers.retain(|&value| {
                !is_code(value) || (value - measured).abs() < measured.abs() / 2.0
            });
        }
        let word = |is: fn(f32) -> bool| {
            rows.iter()
                .find(|&&row| is(value(row)))
                .map(|&row| self.columns.text(self.keys.measure, row))
        };
        word(cell::is_text)
            .or_else(|| (!numbers.is_empty()).then(|| (mean(numbers) as f32).to_string().into()))
            .or_else(|| word(cell::has_words))
            .unwrap_or_default()
    }
}
