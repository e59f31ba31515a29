//! A data frame of Python or R, which has a row a sample. Its front end copies the columns that are picked here.

use std::collections::HashSet;

use markersift_core::data::Annotation;
use markersift_core::data::unversioned;
use markersift_core::message::Note;
use markersift_core::vocabulary::is_subject;

use crate::cell::{self, Spellings};
use crate::error::{Result, no_such_column, refuse};
use crate::roles::{Asked, Names, Place, Role};
use crate::{Error, Input, ReadOptions};
use markersift_core::vocabulary::tables::same_name;

/// What the columns of a data frame are for.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameLayout {
    /// The columns that options name.
    pub roles: Vec<(Role, Place)>,
    /// The table's columns that are features.
    pub features: Vec<usize>,
}

impl FrameLayout {
    /// Sorts the columns of a `table`, beside those of a sample `sheet`, by their names.
    ///
    /// If `options` has expected features, only columns that may be those are features, so no others need copying.
    pub fn new(table: &[String], sheet: &[String], options: &ReadOptions) -> Result<Self> {
        if let Some(option) = options
            .orientation
            .map(|_| "orientation")
            .or(options.worksheet.as_ref().map(|_| "worksheet"))
            .or(options.measure.as_ref().map(|_| "measure"))
        {
            return Err(Error::Setting {
                option,
                problem: "it applies to a file; a table in memory has a row a sample".into(),
            });
        }
        let find = |(role, typed): (Role, &str)| {
            let sheet = if role == Role::Id { &[] } else { sheet };
            Names { sheet, table }.find(role.into(), typed).map(|place| (role.at(place), place))
        };
        let mut roles: Vec<(Role, Place)> = options.columns().map(find).collect::<Result<_>>()?;
        // As numbers, long ids would be rounded.
        let subjects = (0..table.len())
            .filter(|&j| is_subject(&table[j]) || is_in(&options.ignore, &table[j]));
        let of_sheet = (0..sheet.len())
            .filter(|&j| options.expected_features.is_empty() || is_subject(&sheet[j]));
        roles.extend(
            of_sheet
                .map(Place::Sheet)
                .chain(subjects.map(Place::Table))
                .map(|place| (Role::Other, place)),
        );

        if let Some(typed) = options
            .ignore
            .iter()
            .find(|typed| options.expected_features.is_empty() && !is_in(table, typed))
        {
            return Err(no_such_column("ignore", typed, table));
        }
        let asked = Asked::new(options, |typed| {
            table.iter().any(|name| name == typed) || is_in(sheet, typed)
        });
        let mut features: Vec<usize> = (0..table.len())
            .filter(|&j| !asked.contains(&table[j]) && !is_in(&options.ignore, &table[j]))
            .collect();
        keep_expected(&mut features, table, &options.expected_features);
        Ok(Self { roles, features })
    }
}

fn is_in(names: &[String], typed: &str) -> bool {
    names.iter().any(|name| same_name(name, typed))
}

impl Input {
    /// Takes a data frame's column that holds some text, as a file's would be taken: as a feature if it is mostly
    /// numbers or if `is_feature`, and otherwise as an annotation.
    pub fn add_column(&mut self, column: Annotation, is_feature: bool) -> Result<()> {
        let values: Vec<f32> = column
            .values
            .iter()
            .map(|cell| cell::parse(cell.trim().as_bytes(), &mut Spellings::default()))
            .collect();
        let n_words = values.iter().filter(|value| value.to_bits() == cell::WORD).count();
        if !is_feature
            && n_words
                > values
                    .iter()
                    .filter(|value| !value.is_nan() || value.to_bits() == cell::BAD_NUMBER)
                    .count()
        {
            self.notes.push(Note::info(format!("Set aside (text): \"{}\".", column.name)));
            return self.annotate(Role::Other, column);
        }
        if let Some(row) = values.iter().position(|&value| cell::is_text(value)) {
            let (sample, cell, name) =
                (&self.table.samples[row], &column.values[row], &column.name);
            refuse!(
                "the sample \"{sample}\" has \"{cell}\" in the feature \"{name}\"; use a number, or leave the column out"
            );
        }
        self.table.values.push_column(&values);
        self.table.features.push(column.name);
        Ok(())
    }
}

/// Keeps what may be `expected`, if anything is. The model then matches the names, and says which are absent.
fn keep_expected(features: &mut Vec<usize>, table: &[String], expected: &[String]) {
    // The second feature called TP53 is TP53#2.
    let forms = expected
        .iter()
        .flat_map(|name| [&**name, name.rsplit_once('#').map_or(&**name, |(stem, _)| stem)]);
    let wanted: HashSet<String> = forms.map(|name| unversioned(name).to_lowercase()).collect();
    let is_wanted = |j: &usize| wanted.contains(&unversioned(&table[*j]).to_lowercase());
    if !wanted.is_empty() && features.iter().any(is_wanted) {
        features.retain(is_wanted);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_as_in_a_file() {
        let table = ["ID", "Class", "SEX", "g1", "Age"].map(String::from);
        let options = ReadOptions {
            label: Some("class".into()),
            id: Some("id".into()),
            keep: vec!["sex".into()],
            ignore: vec!["age".into()],
            ..ReadOptions::default()
        };
        let layout = FrameLayout::new(&table, &["Sex".into()], &options).unwrap();
        assert_eq!(
            layout.roles[..3],
            [
                (Role::Label, Place::Table(1)),
                (Role::Id, Place::Table(0)),
                (Role::Keep, Place::Sheet(0))
            ]
        );
        assert_eq!(layout.features, [2, 3]);
    }
}
