//! Tells a long table, and which of its columns hold the samples, the assays and the values.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use markersift_core::data::{list_some, unversioned};
use markersift_core::message;
use markersift_core::message::setting;
use markersift_core::vocabulary::tables::{
    USUAL_MEASURES, is_assay, is_limit, is_of_well, is_row_number, is_sample_id, same_name,
};
use markersift_core::vocabulary::{Meaning, is_subject, meaning};

use crate::error::{Result, no_such_column};
use crate::formats::Source;
use crate::grid::Side;
use crate::ids::words;
use crate::sheet::Sheet;
use crate::vectors::Words;
use crate::{Error, Orientation, ReadOptions};

/// No instrument writes more.
const MAX_COLUMNS: usize = 80;
/// A column of fewer values is taken for the assays only if its name says so.
const MIN_ASSAYS: usize = 5;
/// The most replicates that are usual, and the most cells of the wide table for each row of the long one.
const MAX_REPLICATES: usize = 8;
const MAX_SPARSITY: usize = 100;
/// So many rows show whether a column repeats.
const EARLY: usize = 2000;
/// With more columns that vary both ways, a table is wide unless its names say otherwise.
const MAX_MEASURES: usize = 3;

/// A column's cells as levels, numbered as they come. The header and an empty cell have none.
pub(super) struct Key {
    pub column: usize,
    pub of_row: Vec<Option<u32>>,
    pub first_rows: Vec<usize>,
}

impl Key {
    pub fn new(columns: Side, column: usize) -> Self {
        let (mut levels, mut first_rows) = (HashMap::new(), Vec::new());
        let level = |row: usize| {
            let cell =
                Some(columns.text(column, row)).filter(|cell| row > 0 && !cell.is_empty())?;
            Some(*levels.entry(cell).or_insert_with(|| {
                first_rows.push(row);
                first_rows.len() as u32 - 1
            }))
        };
        Self { column, of_row: (0..columns.across().len()).map(level).collect(), first_rows }
    }

    fn len(&self) -> usize {
        self.first_rows.len()
    }

    /// Each row that has a level, with that.
    pub fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        self.of_row.iter().enumerate().filter_map(|(row, level)| Some((row, (*level)? as usize)))
    }

    /// Whether another `column` has one value in each level.
    pub fn settles(&self, columns: Side, column: usize) -> bool {
        self.rows().all(|(row, level)| {
            columns.text(column, row) == columns.text(column, self.first_rows[level])
        })
    }

    /// Whether the two cross as samples and assays do: most of each meet several of the other, and seldom twice.
    fn crosses(&self, other: &Self) -> bool {
        let pairs = self.rows().filter_map(|(row, level)| Some((level, other.of_row[row]?)));
        let (n_pairs, n_rows) = (pairs.collect::<HashSet<_>>().len(), self.of_row.len());
        2 * n_pairs >= 3 * self.len().max(other.len())
            && n_rows <= MAX_REPLICATES * n_pairs
            && self.len() * other.len() <= MAX_SPARSITY * n_rows
    }
}

/// The columns that make a long table.
pub(super) struct Keys {
    pub sample: Key,
    /// What tells the features apart: their names, or an id where two have one name.
    pub assay: Key,
    pub names: usize,
    pub measure: usize,
}

impl Keys {
    pub fn find(
        source: &Source,
        words: &Words,
        sheet: Option<&Sheet>,
        options: &ReadOptions,
    ) -> Result<Option<Self>> {
        let columns = source.grid.columns();
        if options.orientation.or(source.orientation).is_some()
            || source.has_blocks
            || columns.len() > MAX_COLUMNS
        {
            return Ok(None);
        }
        let header = Header {
            columns,
            names: columns.texts_at(0).collect(),
            is_text: &words.columns,
            options,
        };
        let Some(sample) = header.is_promising().then(|| header.sample(sheet)).flatten() else {
            return Ok(None);
        };
        let Some((assay, names)) = header.assay(&sample) else { return Ok(None) };
        Ok(header.measure(&sample, &assay, names)?.map(|measure| Self {
            sample,
            assay,
            names,
            measure,
        }))
    }
}

struct Header<'a> {
    columns: Side<'a>,
    names: Vec<Cow<'a, str>>,
    is_text: &'a [bool],
    options: &'a ReadOptions,
}

impl Header<'_> {
    fn named(&self, typed: &str) -> Option<usize> {
        self.names.iter().position(|name| same_name(name, typed))
    }

    /// The columns of words, or of numbers, that no option has given another part.
    fn free(&self, is_text: bool) -> impl Iterator<Item = usize> {
        let is_free = |name: &str| {
            let mut asked = self
                .options
                .columns()
                .map(|(_, typed)| typed)
                .chain(self.options.ignore.iter().map(String::as_str));
            !asked.any(|typed| same_name(name, typed))
        };
        (0..self.names.len())
            .filter(move |&column| self.is_text[column] == is_text && is_free(&self.names[column]))
    }

    /// The column of values, if its name tells it.
    fn usual_measure(&self) -> Option<usize> {
        let usual = self.options.expected_measure.as_deref().into_iter().chain(USUAL_MEASURES);
        usual
            .filter_map(|name| self.named(name))
            .find(|&own| self.free(false).any(|column| column == own))
    }

    /// Whether the cells are worth a look. In most tables they are not.
    fn is_promising(&self) -> bool {
        let is_expected = |name: &Cow<str>| {
            self.options.expected_features.iter().any(|own| unversioned(own) == unversioned(name))
        };
        let keys = || {
            (0..self.names.len()).filter(|&column| {
                self.is_text[column] || is_id(&self.names[column]) || is_assay(&self.names[column])
            })
        };
        // Whichever the rows are sorted by repeats at once.
        let repeats_early = |column: usize| {
            let mut seen = HashSet::new();
            self.columns.body(column).take(EARLY).any(|cell| !seen.insert(cell))
        };
        let names_each_row = |column: usize| {
            is_id(&self.names[column])
                && !same_name(&self.names[column], "id")
                && Key::new(self.columns, column).len() + 1 == self.columns.across().len()
        };
        keys().count() > 1
            && keys().any(repeats_early)
            && !self.names.iter().any(is_expected)
            && !keys().any(names_each_row)
    }

    /// The finest column of ids that repeat, by the best evidence that there is.
    fn sample(&self, sheet: Option<&Sheet>) -> Option<Key> {
        let texts = || self.free(true).filter(|&column| !is_assay(&self.names[column]));
        let is_listed = |&column: &usize| {
            sheet.is_some_and(|sheet| sheet.best_match(self.columns.body(column)).0 > 1)
        };
        let finest = |columns: &mut dyn Iterator<Item = usize>| {
            let keys = columns.map(|column| Key::new(self.columns, column));
            keys.filter(|key| key.len() > 1 && 3 * key.len() <= 2 * key.rows().count())
                .min_by_key(|key| Reverse(key.len()))
        };
        let outcome = self.options.outcome_column().and_then(|(_, typed)| self.named(typed));
        let settles_outcome = |&column: &usize| {
            outcome.is_some_and(|own| Key::new(self.columns, column).settles(self.columns, own))
        };
        let is_named = |&column: &usize| {
            is_id(&self.names[column]) && !self.options.is_outcome(&self.names[column])
        };
        finest(&mut self.options.id.iter().filter_map(|typed| self.named(typed)))
            .or_else(|| finest(&mut (0..self.names.len()).filter(is_named)))
            .or_else(|| finest(&mut texts().filter(is_listed)))
            .or_else(|| finest(&mut texts().filter(settles_outcome)))
            .or_else(|| finest(&mut texts().take(1)))
    }

    /// The finest column that crosses the samples, and the column of its names.
    fn assay(&self, sample: &Key) -> Option<(Key, usize)> {
        let is_known = |column: usize| is_assay(&self.names[column]);
        let is_plausible = |&column: &usize| {
            let name = &self.names[column];
            is_known(column)
                || matches!(meaning(name), None | Some(Meaning::Id)) && !is_technical(name)
        };
        let is_enough = |key: &Key| key.len() >= if is_known(key.column) { 2 } else { MIN_ASSAYS };
        let columns = self
            .free(true)
            .filter(is_plausible)
            .chain(self.free(false).filter(|&column| is_known(column)));
        let keys = columns
            .filter(|&column| column != sample.column)
            .map(|column| Key::new(self.columns, column));
        let mut keys: Vec<Key> = keys.filter(|key| is_enough(key) && key.crosses(sample)).collect();

        let expected: HashSet<&str> =
            self.options.expected_features.iter().map(String::as_str).collect();
        let has_expected = |key: &Key| {
            key.first_rows
                .iter()
                .any(|&row| expected.contains(&*self.columns.text(key.column, row)))
        };
        // A name comes before an id, such as OlinkID.
        let rank = |key: &&Key| {
            (
                !has_expected(key),
                !is_known(key.column),
                self.names[key.column].to_lowercase().ends_with("id"),
                Reverse(key.len()),
            )
        };
        let names = keys.iter().min_by_key(rank)?;
        let (names, n_rows) = (names.column, names.rows().count());
        keys.retain(|key| key.settles(self.columns, names) && key.rows().count() >= n_rows);
        Some((keys.into_iter().max_by_key(|key| (key.len(), key.column == names))?, names))
    }

    /// The column of values: by its name, or as the only one that varies both by sample and by assay.
    fn measure(&self, sample: &Key, assay: &Key, of_names: usize) -> Result<Option<usize>> {
        if let Some(typed) = &self.options.measure {
            return self
                .named(typed)
                .map(Some)
                .ok_or_else(|| no_such_column("measure", typed, &self.names));
        }
        let is_measured =
            |&column: &usize| !is_technical(&self.names[column]) && !is_limit(&self.names[column]);
        let varies = |&column: &usize| {
            !sample.settles(self.columns, column) && !assay.settles(self.columns, column)
        };
        let measures: Vec<usize> = self.free(false).filter(is_measured).filter(varies).collect();
        let is_wide = measures.iter().filter(|&&column| !is_of_well(&self.names[column])).count()
            > MAX_MEASURES
            && (assay.len() < MIN_ASSAYS
                || !is_assay(&self.names[of_names]) && self.usual_measure().is_none());
        match (self.usual_measure(), &measures[..]) {
            _ if is_wide => return Ok(None),
            (Some(column), _) | (_, &[column]) => return Ok(Some(column)),
            _ if measures.is_empty() || assay.len() < MIN_ASSAYS => return Ok(None),
            _ => {}
        }
        let (sample, assay) = (&self.names[sample.column], &self.names[of_names]);
        let measures = list_some(measures.iter().map(|&column| &self.names[column]));
        let problem = message![
            "the table has a row for each \"{sample}\" and \"{assay}\"; name its column of values, one of {measures}. If each row is a sample, use ",
            setting("orientation", Orientation::SamplesInRows)
        ];
        Err(Error::Setting { option: "measure", problem })
    }
}

fn is_id(name: &str) -> bool {
    is_sample_id(name) || is_subject(name)
}

/// Whether a column says where on the instrument a value was measured. A visit is no such place.
pub(super) fn is_technical(name: &str) -> bool {
    let is_visit = |word: &str| {
        ["visit", "timepoint", "time", "site", "cohort"].iter().any(|own| same_name(word, own))
    };
    is_row_number(name)
        || same_name(name, "pos")
        || meaning(name) == Some(Meaning::Batch) && !words(name).any(is_visit)
}
