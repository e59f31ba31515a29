//! Which worksheet of a workbook is the table, and which is its sample sheet.

use markersift_core::data::list_some;
use markersift_core::message::{Note, option};
use markersift_core::vocabulary::tables::same_name;
use markersift_core::{did_you_mean, message};

use crate::error::{Result, refuse};
use crate::formats::{Source, Workbook};
use crate::grid::Verbatim;
use crate::names::Headings;
use crate::orient::n_listed;
use crate::sheet::Sheet;
use crate::vectors::Words;
use crate::{Error, ReadOptions};

/// A worksheet with the outcome and no more columns of numbers than this may only describe the samples.
const SHEET_NUMBERS: usize = 10;

/// A workbook's tables, each read when it is first asked for.
pub(crate) struct Worksheets<'a> {
    workbook: Workbook,
    names: Vec<String>,
    tables: Vec<Option<Source>>,
    /// Why a worksheet was not read. It matters only if no other serves.
    failure: Option<Error>,
    verbatim: Verbatim<'a>,
    options: &'a ReadOptions,
}

impl<'a> Worksheets<'a> {
    pub fn new(workbook: Workbook, verbatim: Verbatim<'a>, options: &'a ReadOptions) -> Self {
        Self {
            names: workbook.names(false),
            workbook,
            tables: Vec::new(),
            failure: None,
            verbatim,
            options,
        }
    }

    /// The sample sheet: the first worksheet that has the outcome, or else the first.
    pub fn sheet(mut self) -> Result<Source> {
        let place = self.labelled().or_else(|| self.first());
        self.take(place)
    }

    /// The table, and its sample sheet if none is `given` and another worksheet has the outcome.
    pub fn table(
        mut self,
        given: Option<&Sheet>,
        notes: &mut Vec<Note>,
    ) -> Result<(Source, Option<Sheet>)> {
        let options = self.options;
        if let Some(asked) = &options.worksheet {
            let table = self.named(asked)?;
            let labelled = (given.is_none() && !has_outcome(&table, options))
                .then(|| self.labelled())
                .flatten();
            return Ok((table, self.as_sheet(labelled, notes)?));
        }
        let labelled = self.labelled();
        let values = match labelled.and_then(|place| self.tables[place].as_ref()) {
            Some(own) if !may_be_sheet(own) => None,
            Some(own) => {
                let least = 2 * own.grid.n_numbers();
                let own = self.as_sheet(labelled, &mut Vec::new())?;
                self.find(|table| {
                    table.grid.n_numbers() > least && fits(table, given.or(own.as_ref()), options)
                })
            }
            // The outcome may be in the worksheet that could not be read.
            None if given.is_none()
                && options.outcome_column().is_some()
                && self.failure.is_some() =>
            {
                return self.take(None).map(|table| (table, None));
            }
            None => self.find(|table| fits(table, given, options)),
        };
        let place = values.or(labelled).or_else(|| self.first());
        let table = self.take(place)?;
        let own = table.worksheet.as_deref().unwrap_or_default();
        let others = list_some(self.names.iter().filter(|name| *name != own));
        notes.extend((!others.is_empty()).then(|| {
            Note::Info(message![
                "Read the worksheet \"{own}\"; ",
                option("worksheet"),
                " can choose {others}."
            ])
        }));
        Ok((table, self.as_sheet(labelled.filter(|_| values.is_some() && given.is_none()), notes)?))
    }

    fn named(&mut self, asked: &str) -> Result<Source> {
        let names = self.workbook.names(true);
        let Some(name) = names.iter().find(|name| same_name(name, asked)) else {
            let (hint, all) =
                (did_you_mean(asked, names.iter().map(|name| &**name)), list_some(&names));
            let problem = format!("there is no worksheet \"{asked}\"{hint}; there are {all}");
            return Err(Error::Setting { option: "worksheet", problem: problem.into() });
        };
        let Some(table) = self.workbook.read(name, self.verbatim)? else {
            refuse!("there is no table in the worksheet")
        };
        Ok(table)
    }

    /// The place of the first table that is `wanted`.
    fn find(&mut self, wanted: impl Fn(&Source) -> bool) -> Option<usize> {
        (0..self.names.len()).find(|&place| {
            if place == self.tables.len() {
                let table =
                    self.workbook.read(&self.names[place], self.verbatim).unwrap_or_else(|error| {
                        self.failure.get_or_insert(error);
                        None
                    });
                self.tables
                    .push(table.filter(|own| own.grid.n_rows() > 1 && own.grid.n_columns() > 1));
            }
            self.tables[place].as_ref().is_some_and(&wanted)
        })
    }

    fn labelled(&mut self) -> Option<usize> {
        let options = self.options;
        options.outcome_column().and_then(|_| self.find(|table| has_outcome(table, options)))
    }

    /// The first table, unless a worksheet was not read.
    fn first(&mut self) -> Option<usize> {
        self.find(|_| true).filter(|_| self.failure.is_none())
    }

    fn take(&mut self, place: Option<usize>) -> Result<Source> {
        match (place.and_then(|place| self.tables[place].take()), self.failure.take()) {
            (Some(table), _) => Ok(table),
            (_, Some(failure)) => Err(failure),
            _ => refuse!("there is no table in the worksheet"),
        }
    }

    /// Reads a worksheet again, with every cell as it is written.
    fn as_sheet(&mut self, place: Option<usize>, notes: &mut Vec<Note>) -> Result<Option<Sheet>> {
        let Some(name) = place.map(|place| &self.names[place]) else { return Ok(None) };
        notes.push(Note::info(format!("The worksheet \"{name}\" is the sample sheet.")));
        self.workbook
            .read(name, Verbatim::All)?
            .map(|source| Sheet::new(source.grid, self.options))
            .transpose()
    }
}

fn has_outcome(Source { grid, .. }: &Source, options: &ReadOptions) -> bool {
    grid.columns().texts_at(0).chain(grid.rows().texts_at(0)).any(|name| options.is_outcome(&name))
}

fn may_be_sheet(Source { grid, .. }: &Source) -> bool {
    let (n_numbers, longest) = (grid.n_numbers(), grid.n_rows().max(grid.n_columns()));
    n_numbers <= (SHEET_NUMBERS * longest).max(grid.words().count())
}

/// Whether a table has values of the sheet's samples, and the features that are expected.
fn fits(table: &Source, sheet: Option<&Sheet>, options: &ReadOptions) -> bool {
    let (grid, words) = (&table.grid, Words::new(&table.grid));
    grid.n_numbers() > 0
        && sheet.is_none_or(|sheet| n_listed(grid, &words, sheet, options) != (0, 0))
        && (options.expected_features.is_empty()
            || Headings::new(table, &words, options).n_expected != (0, 0))
}
