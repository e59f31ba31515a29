//! Tells a grid's samples and features from its names, annotations, row numbers and totals.
//!
//! Whichever way the table lies, a "field" is a vector with a cell for each sample (a feature or an
//! annotation of samples), and a "record" is a vector that crosses those (a sample or an annotation
//! of features).

use std::borrow::Cow;
use std::collections::HashSet;

use markersift_core::data::is_missing;
use markersift_core::data::unversioned;

use crate::cell::WORD;
use crate::error::{Result, no_such_column};
use crate::formats::Source;
use crate::grid::{Grid, Side};
use crate::names::Headings;
use crate::roles::Asked;
use crate::sheet::Sheet;
use crate::vectors::{Vectors, Words};
use crate::{Orientation, ReadOptions, Reason, SetAside};
use markersift_core::vocabulary::is_subject;
use markersift_core::vocabulary::tables::{self as vocabulary, is_sample_id, same_name};

/// What each row and column of a grid is.
pub(crate) struct Layout<'a> {
    pub fields: Side<'a>,
    /// The record that names the fields, unless there is none.
    names: Option<usize>,
    /// Whether each field is words or is declared to be an annotation.
    are_annotations: Vec<bool>,
    pub samples: Vec<usize>,
    pub features: Vec<usize>,
    /// The fields that are not features, each with why unless an option asks for it.
    pub annotations: Vec<(usize, Option<Reason>)>,
    /// The field of sample ids.
    pub id: Option<usize>,
    /// The record of second names.
    pub descriptions: Option<usize>,
    /// The records that are not samples.
    pub others: Vec<(usize, Reason)>,
}

impl<'a> Layout<'a> {
    pub fn new(
        source: &'a Source,
        words: &Words,
        headings: Headings,
        orientation: Orientation,
        sheet: Option<&Sheet>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let grid = &source.grid;
        let (rows, columns) = Vectors::of(source, words);
        let (fields, records, names) = match orientation {
            Orientation::SamplesInRows => (columns, rows, Some(headings.row)),
            Orientation::FeaturesInRows => {
                let names = headings.column;
                let names = if names == 0 && starts_with_sample(grid, sheet) {
                    words.columns.iter().position(|&is_text| is_text)
                } else {
                    Some(names)
                };
                (rows, columns, names)
            }
        };
        let mut layout = Self {
            fields: fields.side,
            names,
            are_annotations: (0..fields.side.len())
                .map(|field| fields.is_text[field] || fields.is_declared(field))
                .collect(),
            samples: Vec::new(),
            features: Vec::new(),
            annotations: Vec::new(),
            id: None,
            descriptions: None,
            others: Vec::new(),
        };
        layout.sort_fields(fields, sheet, options);
        layout.id = layout.find_id(sheet, options);
        layout.sort_records(records, options);
        layout.set_flagged_aside(options);
        layout.check_ignored(options)?;
        Ok(layout)
    }

    /// A field's name as written.
    pub fn name(&self, field: usize) -> Cow<'a, str> {
        self.names.map_or(Cow::Borrowed(""), |names| {
            self.fields.name(field, names, self.are_annotations[field])
        })
    }

    /// Each sample's cell in `field`.
    pub fn cells(&self, field: usize) -> Vec<String> {
        self.samples.iter().map(|&sample| self.fields.text(field, sample).into_owned()).collect()
    }

    /// A record's name: its id, or else its first cell.
    pub fn record_name(&self, record: usize) -> Cow<'a, str> {
        self.fields.across().name(
            record,
            self.id.filter(|_| !self.fields.is_rows).unwrap_or(0),
            true,
        )
    }

    /// A field's place, for a message.
    pub fn describe(&self, field: usize) -> String {
        match (field, &*self.name(field)) {
            (0, _) if self.fields.is_rows => "the header".to_owned(),
            (0, _) if self.names != Some(0) => "column 1".to_owned(),
            (_, "") => format!("{} {}", self.fields.noun(), field + 1),
            (_, name) => format!("{} \"{name}\"", self.fields.noun()),
        }
    }

    pub fn set_aside(&self) -> Vec<SetAside> {
        let fields = self.annotations.iter().filter(|(field, _)| Some(*field) != self.id);
        let fields = fields.filter_map(|&(field, reason)| Some((self.name(field), reason?)));
        let records = self.others.iter().filter(|(record, _)| Some(*record) != self.descriptions);
        let records = records.map(|&(record, reason)| (self.record_name(record), reason));
        fields
            .chain(records)
            .filter(|(name, reason)| !name.is_empty() || *reason != Reason::Annotation)
            .map(|(name, reason)| SetAside { name: name.into_owned(), reason })
            .collect()
    }

    fn sort_fields(&mut self, fields: Vectors, sheet: Option<&Sheet>, options: &ReadOptions) {
        let expected: HashSet<&str> =
            options.expected_features.iter().map(|name| unversioned(name)).collect();

        let is_exact = |typed: &str| (0..fields.side.len()).any(|field| self.name(field) == typed);
        let in_sheet = |typed: &str| sheet.is_some_and(|sheet| sheet.has(typed));
        let asked = Asked::new(options, |typed| is_exact(typed) || in_sheet(typed));
        for field in 0..fields.side.len() {
            let name = self.name(field);
            let is_header = field == 0 && fields.side.is_rows;
            if is_header || asked.contains(&name) {
                self.annotations.push((field, None));
            } else if expected.contains(unversioned(&name)) && !fields.is_declared(field)
                || options.features.iter().any(|typed| same_name(&name, typed))
            {
                self.features.push(field);
            } else if let Some(reason) = fields.reason(field, &name, options) {
                self.annotations.push((field, Some(reason)));
            } else if is_sample_id(&name) && fields.has_many_values(field) {
                self.annotations.push((field, Some(Reason::Annotation)));
            } else if !fields.is_blank(field, &name) {
                self.features.push(field);
            }
        }
    }

    fn sort_records(&mut self, records: Vectors, options: &ReadOptions) {
        for record in (0..records.side.len()).filter(|&record| Some(record) != self.names) {
            let name = self.record_name(record);
            let is_annotation = match self.fields.is_rows {
                true => vocabulary::is_feature_annotation(&name),
                false => record == 0 || vocabulary::is_limit(&name),
            };
            match records
                .reason(record, &name, options)
                .or(is_annotation.then_some(Reason::Annotation))
            {
                // Rows that describe features come first. A later one is a sample with bad cells.
                Some(Reason::Text)
                    if records.side.is_rows && !self.samples.is_empty() && !is_annotation =>
                {
                    self.samples.push(record)
                }
                Some(reason) => self.others.push((record, reason)),
                None if records.is_blank(record, &name) => {}
                None => self.samples.push(record),
            }
        }
        // A column of words may be one of several that a sample has.
        let ids: HashSet<_> = self.samples.iter().map(|&record| self.record_name(record)).collect();
        let second_names = self.others.iter().filter(|&&(record, reason)| {
            let name = self.record_name(record);
            matches!(reason, Reason::Text | Reason::Annotation)
                && records.is_text[record]
                && !vocabulary::is_position(&name)
                && !vocabulary::may_flag(&name)
                && !ids.contains(&name)
        });
        let rank = |record: &usize| vocabulary::description_rank(&self.record_name(*record));
        self.descriptions = second_names.map(|(record, _)| *record).min_by_key(rank);
    }

    /// Takes out the features that the table itself marks as controls or contaminants, unless they are asked for.
    fn set_flagged_aside(&mut self, options: &ReadOptions) {
        let records = self.others.iter().filter(|(_, reason)| *reason != Reason::Ignored);
        let has_targets = |record| {
            self.features
                .iter()
                .any(|&field| vocabulary::is_target(&self.fields.text(field, record)))
        };
        let flags: Vec<_> = records
            .map(|&(record, _)| (record, self.record_name(record)))
            .filter(|(_, name)| vocabulary::may_flag(name))
            .map(|(record, name)| (record, name, has_targets(record)))
            .collect();
        let is_flagged = |&field: &usize| {
            let (name, mut asked) =
                (self.name(field), options.features.iter().chain(&options.expected_features));
            let is_marked = |(record, flag, has_targets): &(usize, Cow<str>, bool)| {
                vocabulary::flags(flag, &self.fields.text(field, *record), *has_targets)
            };
            (vocabulary::is_assay_control(&name) || flags.iter().any(is_marked))
                && !asked.any(|typed| typed == "all" || same_name(&name, typed))
        };
        let flagged: Vec<usize>;
        (flagged, self.features) = self.features.iter().copied().partition(is_flagged);
        self.annotations.extend(flagged.into_iter().map(|field| (field, Some(Reason::Flagged))));
    }

    fn find_id(&self, sheet: Option<&Sheet>, options: &ReadOptions) -> Option<usize> {
        let is = |option: &Option<String>, field: usize| {
            option.as_ref().is_some_and(|typed| same_name(&self.name(field), typed))
        };
        let fields =
            self.annotations.iter().filter(|(field, _)| !options.is_outcome(&self.name(*field)));
        let is_header = |field: usize| field == 0 && self.fields.is_rows;
        if let Some((field, _)) = fields.clone().find(|(field, _)| is(&options.id, *field)) {
            return Some(*field);
        }
        // An instrument's controls repeat among the samples.
        let is_mostly_distinct = |field: usize| {
            3 * self.fields.body(field).collect::<HashSet<_>>().len()
                > 2 * self.fields.across().len()
        };
        let is_distinct = |field: usize| {
            let mut seen = HashSet::new();
            self.fields.body(field).filter(|cell| !is_missing(cell)).all(|cell| seen.insert(cell))
                && 2 * seen.len() >= self.fields.across().len()
        };
        // Lower is likelier. Row numbers are ids only when nothing else could be.
        let rank = |field: usize, reason: Option<Reason>| match reason {
            _ if is_header(field) => Some(0),
            Some(Reason::Ignored | Reason::Totals | Reason::Flagged) => None,
            _ if is_sample_id(&self.name(field)) && is_distinct(field) => Some(1),
            Some(_)
                if is_sample_id(&self.name(field))
                    && !is_subject(&self.name(field))
                    && is_mostly_distinct(field) =>
            {
                Some(1)
            }
            Some(Reason::Text | Reason::Annotation) if is_distinct(field) => Some(2),
            Some(Reason::Text) if field == 0 && (sheet.is_some() || self.names != Some(0)) => {
                Some(3)
            }
            _ if sheet.is_some() && is_subject(&self.name(field)) => Some(3),
            Some(_) if field < 2 && is_sample_id(&self.name(field)) => Some(3),
            None if sheet.is_some() && is_distinct(field) => Some(3),
            Some(Reason::RowNumbers) => Some(4),
            _ => None,
        };
        let mut ranked: Vec<(u8, usize)> =
            fields.filter_map(|&(field, reason)| Some((rank(field, reason)?, field))).collect();
        ranked.sort_unstable();
        let likeliest = *ranked.first()?;
        let Some(sheet) = sheet else { return Some(likeliest.1) };
        ranked.retain(|&(rank, _)| rank < 4 || likeliest.0 == 4);
        ranked
            .iter()
            .rev()
            .map(|(_, field)| *field)
            .max_by_key(|&field| sheet.best_match(self.fields.body(field)).0)
    }

    fn check_ignored(&self, options: &ReadOptions) -> Result<()> {
        let names = || {
            let records = (0..self.fields.across().len()).map(|record| self.record_name(record));
            (0..self.fields.len()).map(|field| self.name(field)).chain(records)
        };
        let absent =
            options.ignore.iter().find(|typed| !names().any(|name| same_name(&name, typed)));
        match absent.filter(|_| options.expected_features.is_empty()) {
            Some(typed) => Err(no_such_column("ignore", typed, &names().collect::<Vec<_>>())),
            None => Ok(()),
        }
    }
}

/// Whether the first column of a table with features in rows is a sample, and so not the names.
fn starts_with_sample(grid: &Grid, sheet: Option<&Sheet>) -> bool {
    let columns = grid.columns();
    sheet.is_some_and(|sheet| sheet.best_match(columns.texts_at(0).take(1)).0 > 0)
        && (1..grid.n_rows()).all(|row| columns.value(0, row).to_bits() != WORD)
}
