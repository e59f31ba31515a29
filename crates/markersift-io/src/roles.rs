//! Finds the columns that options name, in a file or in a data frame alike.

use markersift_core::data::{Annotation, OutcomeKind};

use crate::error::{Result, no_such_column, refuse};
use crate::{Input, ReadOptions};
use markersift_core::vocabulary::tables::same_name;

/// What an option makes of a column. It displays as the option's name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
#[expect(missing_docs, reason = "`ReadOptions` describes each")]
pub enum Role {
    Label,
    Outcome,
    Time,
    Event,
    Groups,
    Batch,
    FoldColumn,
    Depth,
    AlignOn,
    Id,
    Keep,
    /// The same, for a column that stood among the features.
    KeepFromTable,
    /// No option names it, but it may mark the samples' subjects.
    Other,
}

impl Role {
    pub(crate) fn is_outcome(self) -> bool {
        matches!(self, Self::Label | Self::Outcome | Self::Time | Self::Event)
    }

    /// The role of a column that was found at `place`.
    pub(crate) fn at(self, place: Place) -> Self {
        if self == Self::Keep && matches!(place, Place::Table(_)) {
            Self::KeepFromTable
        } else {
            self
        }
    }
}

/// Where a column is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// At this place among the sample sheet's names.
    Sheet(usize),
    /// At this place among the table's.
    Table(usize),
}

/// The names of the columns that an option may mean.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub sheet: &'a [String],
    pub table: &'a [String],
}

impl Names<'_> {
    /// The column called `typed`: in the sheet before the table, and as it is typed before another case.
    pub fn find(self, option: &'static str, typed: &str) -> Result<Place> {
        match pick(self.sheet, typed)? {
            Some(place) => Ok(Place::Sheet(place)),
            None => pick(self.table, typed)?
                .map(Place::Table)
                .ok_or_else(|| no_such_column(option, typed, &[self.sheet, self.table].concat())),
        }
    }
}

fn pick(names: &[String], typed: &str) -> Result<Option<usize>> {
    let mut places: Vec<usize> =
        (0..names.len()).filter(|&place| same_name(&names[place], typed)).collect();
    if places.iter().any(|&place| names[place] == typed) {
        places.retain(|&place| names[place] == typed);
    }
    if places.len() > 1 {
        refuse!("{} columns are named \"{typed}\"; rename all but one", places.len());
    }
    Ok(places.pop())
}

/// The names that options take out of a table's features.
pub(crate) struct Asked<'a>(Vec<(&'a str, bool)>);

impl<'a> Asked<'a> {
    /// A name in another case is the column asked for only if `is_found` nowhere else: the label `sex` must not take
    /// the gene `SEX` out of the table.
    pub fn new(options: &'a ReadOptions, is_found: impl Fn(&str) -> bool) -> Self {
        Self(options.columns().map(|(_, typed)| (typed, is_found(typed))).collect())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(
            |&(typed, is_strict)| if is_strict { name == typed } else { same_name(name, typed) },
        )
    }
}

impl Input {
    /// Takes `column`, which has a cell for each sample, in the given role.
    pub fn annotate(&mut self, role: Role, column: Annotation) -> Result<()> {
        match role {
            Role::Label | Role::Event => self.labels = Some(column),
            Role::Outcome => (self.outcome, self.labels) = (OutcomeKind::Numeric, Some(column)),
            Role::Time => (self.outcome, self.times) = (OutcomeKind::Survival, Some(column)),
            Role::Groups => self.groups = Some(column),
            Role::Batch => self.batches = Some(column),
            Role::FoldColumn => self.folds = Some(column),
            Role::Keep => self.covariates.push(column),
            Role::KeepFromTable => {
                self.kept_from_table.push(column.name.clone());
                self.covariates.push(column);
            }
            Role::AlignOn => self.align_on = Some(column),
            Role::Other => self.others.push(column),
            Role::Depth => self.depths = Some(depths(&column, &self.table.samples)?),
            // The table has its ids before anything is joined on them.
            Role::Id => {}
        }
        Ok(())
    }
}

fn depths(column: &Annotation, ids: &[String]) -> Result<Vec<f64>> {
    let depth = |(cell, id): (&String, &String)| match cell.parse::<f64>() {
        Ok(depth) if depth.is_finite() && depth > 0.0 => Ok(depth),
        _ => refuse!(
            "sample \"{id}\" has \"{cell}\" as its \"{}\"; a depth must be a positive number",
            column.name
        ),
    };
    column.check(ids.len())?;
    column.values.iter().zip(ids).map(depth).collect()
}
