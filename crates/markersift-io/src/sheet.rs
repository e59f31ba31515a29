//! A second file that says what is known of each sample, and its join to the table.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use markersift_core::data::{is_missing, level_key, list_some};

use markersift_core::message::{Note, option};

use crate::ReadOptions;
use crate::error::{Result, refuse};
use crate::grid::{Grid, Side, Verbatim};
use crate::ids::Respelled;
use crate::row::Row;
use markersift_core::vocabulary::is_subject;
use markersift_core::vocabulary::tables::{is_row_number, is_sample_id, same_name};

#[derive(Clone)]
pub(crate) enum Samples {
    Sheet(Sheet),
    /// The labels of a CLS file, in the table's order.
    Classes(Vec<String>),
}

impl Samples {
    pub fn sheet(&self) -> Option<&Sheet> {
        match self {
            Self::Sheet(sheet) => Some(sheet),
            Self::Classes(_) => None,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Sheet {
    grid: Box<Grid>,
    /// Whether the sheet has a column a sample, as a series matrix has.
    is_transposed: bool,
    /// The fields that could be ids, likeliest first, each with the keys of its cells.
    ids: Vec<(usize, HashSet<String>)>,
}

impl Sheet {
    pub fn new(grid: Grid, options: &ReadOptions) -> Result<Self> {
        let grid = with_name(&grid, options)?.unwrap_or(grid);
        let has_named = |side: Side| {
            side.texts_at(0)
                .skip(1)
                .any(|name| options.columns().any(|(_, typed)| same_name(&name, typed)))
        };
        let is_transposed = !has_named(grid.columns()) && has_named(grid.rows());
        Ok(Self::lying(grid.into(), is_transposed, options))
    }

    /// The sheet, turned if only so it has the ids that `is_listed` looks for.
    pub fn facing(self, is_listed: impl Fn(&Self) -> bool, options: &ReadOptions) -> Self {
        let turned = |own: Self| Self::lying(own.grid, !own.is_transposed, options);
        if options.columns().any(|(_, typed)| self.has(typed)) || is_listed(&self) {
            return self;
        }
        match turned(self) {
            other if is_listed(&other) => other,
            other => turned(other),
        }
    }

    fn lying(grid: Box<Grid>, is_transposed: bool, options: &ReadOptions) -> Self {
        let mut sheet = Self { grid, is_transposed, ids: Vec::new() };
        let fields = sheet.fields();
        let is = |option: &Option<String>, name: &str| {
            option.as_ref().is_some_and(|typed| same_name(name, typed))
        };
        let mut ids = Vec::new();
        for (field, name) in fields.texts_at(0).enumerate() {
            if is(&options.id, &name) {
                ids = vec![(field, keys(fields.body(field)))];
                break;
            }
            let keys = keys(fields.body(field));
            let has_words = keys.iter().any(|key| key.parse::<f64>().is_err());
            // Ages or row numbers can match a table's numbers by chance, and would join wrongly.
            let is_likely = is_sample_id(&name)
                || is_subject(&name)
                || field == 0 && (has_words || !is_row_number(&name))
                || has_words && 2 * keys.len() >= fields.across().len();
            if is_likely && !options.is_outcome(&name) {
                ids.push((field, keys));
            }
        }
        sheet.ids = ids;
        sheet
    }

    /// The sheet's columns, or its rows if it is transposed.
    pub fn fields(&self) -> Side<'_> {
        if self.is_transposed { self.grid.rows() } else { self.grid.columns() }
    }

    /// Whether it has a field of this name.
    pub fn has(&self, typed: &str) -> bool {
        self.fields().texts_at(0).any(|name| same_name(&name, typed))
    }

    /// Whether it has this very id, but for case and spacing.
    pub fn lists(&self, id: &str) -> bool {
        let key = level_key(id);
        self.ids.iter().any(|(_, known)| known.contains(&key))
    }

    /// The most of `ids` that one field of the sheet has, and that field.
    pub fn best_match<'a>(
        &self,
        ids: impl Iterator<Item = Cow<'a, str>>,
    ) -> (usize, Option<usize>) {
        let is_known = |key: &String| self.ids.iter().any(|(_, known)| known.contains(key));
        let keys: HashSet<String> = ids.map(|id| level_key(&id)).filter(is_known).collect();
        self.best_field(|known| keys.intersection(known).count())
    }

    /// As `best_match`, of the ids that a tool has respelled. It is slower, so it serves where none match as they are.
    pub fn best_respelled_match<'a>(
        &self,
        ids: impl Iterator<Item = Cow<'a, str>>,
    ) -> (usize, Option<usize>) {
        let keys = keys(ids);
        self.best_field(|known| Respelled::new(&keys, known).pairs.len())
    }

    /// The highest `count` of one field's keys, and the likeliest field that has it.
    fn best_field(&self, count: impl Fn(&HashSet<String>) -> usize) -> (usize, Option<usize>) {
        let matches = self.ids.iter().rev().map(|(field, known)| (count(known), Some(*field)));
        matches.max_by_key(|(count, _)| *count).unwrap_or_default()
    }

    /// Of the fields that have about as many of `ids` as the `best` does, the one whose name says that it is the ids. Another
    /// may hold each sample's matched control.
    fn likeliest(&self, best: usize, ids: &[String]) -> Result<usize> {
        let (fields, keys) = (self.fields(), keys(ids.iter().map(Cow::from)));
        let counts: Vec<(usize, usize)> = self
            .ids
            .iter()
            .map(|(field, known)| (*field, keys.intersection(known).count()))
            .collect();
        let most = counts.iter().map(|&(_, count)| count).max().unwrap_or(0);
        let disagrees = |field: usize| {
            let pairs = fields
                .body(field)
                .zip(fields.body(best))
                .map(|(own, other)| (level_key(&own), level_key(&other)));
            pairs
                .into_iter()
                .any(|(own, other)| own != other && keys.contains(&own) && keys.contains(&other))
        };
        let rivals = counts
            .iter()
            .filter(|&&(field, count)| 10 * count >= 9 * most && disagrees(field))
            .map(|&(field, _)| field);
        let mut likely: Vec<usize> = [best].into_iter().chain(rivals).collect();
        let rank = |field: usize| {
            is_sample_id(&fields.text(field, 0)).then(|| !is_subject(&fields.text(field, 0)))
        };
        let top = likely.iter().map(|&field| rank(field)).max().flatten();
        likely.retain(|&field| rank(field) == top);
        if let [only] = likely[..] {
            return Ok(only);
        }
        let names = list_some(likely.iter().map(|&field| fields.text(field, 0)));
        refuse!([
            "the sample sheet has the table's ids in each of {names}, in another order; name the samples' own with ",
            option("id")
        ])
    }

    /// The first of the sheet's ids, for a message.
    pub fn some_ids(&self) -> String {
        list_some(self.fields().body(self.ids.first().map_or(0, |(field, _)| *field)))
    }

    /// Finds each of the table's `ids` in the sheet.
    pub fn join(
        &self,
        ids: &[String],
        options: &ReadOptions,
        notes: &mut Vec<Note>,
    ) -> Result<Join<'_>> {
        let best = match self.best_match(ids.iter().map(Cow::from)) {
            (0, _) => self.best_respelled_match(ids.iter().map(Cow::from)),
            found => found,
        };
        let (1.., Some(id_field)) = best else {
            let (in_table, in_sheet) = (list_some(ids), self.some_ids());
            refuse!([
                "no sample id is in both the table and the sample sheet. The table has {in_table}; the sheet \
                 has {in_sheet}. Make them the same, or name the column of ids with ",
                option("id")
            ]);
        };
        let (fields, id_field) = (self.fields(), self.likeliest(id_field, ids)?);
        let listed: Vec<Cow<str>> = fields.across().texts_at(id_field).collect();
        let in_table: HashSet<&str> = ids.iter().map(String::as_str).collect();
        let (mut exact, mut loose) =
            (HashMap::<&str, Vec<usize>>::new(), HashMap::<String, Vec<usize>>::new());
        for (record, id) in listed.iter().enumerate().skip(1).filter(|(_, id)| !id.is_empty()) {
            if in_table.contains(&**id) {
                exact.entry(id).or_default().push(record);
            } else {
                loose.entry(level_key(id)).or_default().push(record);
            }
        }
        let of_subjects = is_subject(&listed[0])
            || options.groups.as_ref().is_some_and(|typed| same_name(&listed[0], typed));
        let renamed = renamed(ids, &listed[1..], of_subjects, notes)?;
        let find = |id: &String| {
            let key = level_key(id);
            exact.get(id.as_str()).or_else(|| loose.get(renamed.get(&key).unwrap_or(&key)))
        };
        let records: Vec<Vec<usize>> =
            ids.iter().map(|id| find(id).cloned().unwrap_or_default()).collect();

        let found: HashSet<usize> = records.iter().flatten().copied().collect();
        let extra = listed
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(record, id)| !found.contains(record) && !id.is_empty());
        let absent = ids.iter().filter(|id| find(id).is_none());
        let respelled = ids
            .iter()
            .filter(|id| !exact.contains_key(id.as_str()) && loose.contains_key(&level_key(id)));
        for (what, ids) in [
            ("In the table but not in the sample sheet", list_some(absent)),
            ("In the sample sheet but not in the table", list_some(extra.map(|(_, id)| id))),
            (
                "Joined to sheet ids that differ in case, spacing or leading zeros",
                list_some(respelled),
            ),
        ] {
            notes.extend((!ids.is_empty()).then(|| Note::warning(format!("{what}: {ids}."))));
        }
        Ok(Join { fields, id_field, records })
    }
}

/// The key in the sheet of each key of the table that a tool has respelled.
fn renamed(
    ids: &[String],
    listed: &[Cow<str>],
    of_subjects: bool,
    notes: &mut Vec<Note>,
) -> Result<HashMap<String, String>> {
    let (in_table, in_sheet) = (keys(ids.iter().map(Cow::from)), keys(listed.iter().cloned()));
    let respelled = Respelled::new(&in_table, &in_sheet);
    let written = |key: &str| {
        let mut all = ids.iter().map(String::as_str).chain(listed.iter().map(|id| &**id));
        all.find(|id| level_key(id) == key).unwrap_or_default()
    };
    let difference = respelled.difference;
    if let Some((id, partners)) = respelled.contested(of_subjects) {
        let (id, partners) = (written(id), list_some(partners.into_iter().take(3).map(written)));
        refuse!([
            "the ids of the table and the sample sheet differ in {difference}, and \"{id}\" fits each of {partners}. \
             If those are measures of one sample, choose one with ",
            option("measure"),
            "; if they are samples of one subject, name the sheet's column with ",
            option("groups"),
            "; otherwise write the sheet's ids as the table does"
        ]);
    }
    if let Some((own, listed)) = respelled.pairs.first() {
        let (own, listed) = (written(own), written(listed));
        notes.push(Note::info(format!(
            "Joined to sheet ids that differ in {difference}, as \"{own}\" to \"{listed}\"."
        )));
    }
    Ok(respelled.pairs.iter().map(|&(own, listed)| (own.into(), listed.into())).collect())
}

/// A line of ids over a line of values, with a name put before each.
fn with_name(grid: &Grid, options: &ReadOptions) -> Result<Option<Grid>> {
    let (Some((_, outcome)), 2) = (options.outcome_column(), grid.n_rows()) else {
        return Ok(None);
    };
    let (rows, first) = (grid.rows(), grid.rows().text(1, 0));
    let is_value = !rows.value(1, 0).is_nan() || rows.body(1).any(|cell| cell == first);
    if !is_value
        || grid.n_columns() < 4
        || grid.columns().texts_at(0).any(|name| same_name(&name, outcome))
    {
        return Ok(None);
    }
    let row = |name: &str, row: usize| {
        Row::new(
            row + 1,
            [name.to_owned()].into_iter().chain(grid.columns().texts_at(row).map(Cow::into_owned)),
        )
    };
    let mut named = Grid::new(&row("sample", 0), Verbatim::All)?;
    named.push(&row(outcome, 1), Verbatim::All)?;
    Ok(Some(named))
}

fn keys<'a>(cells: impl Iterator<Item = Cow<'a, str>>) -> HashSet<String> {
    cells.filter(|cell| !is_missing(cell)).map(|cell| level_key(&cell)).collect()
}

/// A sheet, in the order of a table's samples.
pub(crate) struct Join<'a> {
    pub fields: Side<'a>,
    id_field: usize,
    /// Each sample's rows of the sheet. Pipelines list a sample once for each sequencing run.
    records: Vec<Vec<usize>>,
}

impl Join<'_> {
    /// Each sample's first row of the sheet.
    pub fn rows(&self) -> Vec<Option<usize>> {
        self.records.iter().map(|records| records.first().copied()).collect()
    }

    /// Leaves out the samples that the sheet lacks, but for those that `stay`. Says of each sample whether it is kept.
    pub fn retain(&mut self, stays: impl Fn(usize) -> bool) -> Vec<bool> {
        let is_kept: Vec<bool> = (0..self.records.len())
            .map(|sample| !self.records[sample].is_empty() || stays(sample))
            .collect();
        self.records = kept(std::mem::take(&mut self.records), &is_kept);
        is_kept
    }

    /// Each sample's cell in `field`, empty for a sample that the sheet lacks.
    pub fn cells(&self, field: usize) -> Result<Vec<String>> {
        let cell = |records: &Vec<usize>| {
            let mut cells = records.iter().map(|&record| self.fields.text(field, record));
            let first = cells.next().unwrap_or_default();
            if let Some(other) = cells.find(|other| level_key(other) != level_key(&first)) {
                let (id, name) =
                    (self.fields.text(self.id_field, records[0]), self.fields.text(field, 0));
                refuse!(
                    "the sample sheet lists \"{id}\" more than once, with \"{first}\" and \"{other}\" \
                     as its \"{name}\"; keep one"
                );
            }
            Ok(first.into_owned())
        };
        self.records.iter().map(cell).collect()
    }
}

/// The `items` that are marked.
pub(crate) fn kept<T>(items: Vec<T>, marks: &[bool]) -> Vec<T> {
    items.into_iter().zip(marks).filter(|(_, is_kept)| **is_kept).map(|(item, _)| item).collect()
}
