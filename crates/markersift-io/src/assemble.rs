//! The one path from a grid to a table with its annotations, whatever the format.

use std::collections::BTreeMap;

use markersift_core::data::{Annotation, Note, Table, list_some, unique_names};

use crate::error::{Result, no_such_column, refuse};
use crate::formats::{Source, check_has_values};
use crate::layout::Layout;
use crate::orient::orientation;
use crate::sheet::{Join, Samples};
use crate::strips::Words;
use crate::values::{has_decimal_comma, values};
use crate::vocabulary::same_name;
use crate::{Error, Input, ReadOptions, Reading, Reason};

pub(crate) fn assemble(
    source: &Source,
    samples: Option<&Samples>,
    options: &ReadOptions,
) -> Result<Input> {
    check_has_values(source)?;
    if source.grid.n_rows() < 2 {
        refuse!("the table has a header and no rows");
    }
    let mut notes = Vec::new();
    if let (Some(name), others @ [_, ..]) = (&source.worksheet, &source.other_worksheets[..]) {
        let others = list_some(others);
        notes.push(Note::Info(format!(
            "Read the worksheet \"{name}\"; --worksheet can choose {others}."
        )));
    }
    let words = Words::new(&source.grid);
    let orientation = orientation(source, &words, samples, options, &mut notes)?;
    let sheet = samples.and_then(Samples::sheet);
    let layout = Layout::new(source, &words, orientation, sheet, options)?;
    if layout.features.is_empty() || layout.samples.is_empty() {
        refuse!(
            "the table has no features: they must be numbers, in cells parted by commas, tabs or \
             semicolons. The header has {}",
            list_some(source.grid.columns().texts_at(0))
        );
    }

    let ids = sample_ids(&layout);
    if sheet.is_some() && layout.id.is_none() {
        refuse!(
            "the table has no sample ids to join the sample sheet on; name their column with --id"
        );
    }
    let join = sheet.map(|sheet| sheet.join(&ids, &mut notes)).transpose()?;
    let known = Known { layout: &layout, join };
    let find = |option, name: &Option<String>| {
        name.as_ref().map(|name| known.find(option, name)).transpose()
    };
    let labels = match samples {
        Some(Samples::Classes(labels)) => Some(by_position(labels, ids.len(), options)?),
        _ => find("label", &options.label)?,
    };
    if !layout.fields.is_rows
        || options.id.as_ref().is_some_and(|id| !same_name(&layout.name(0), id))
    {
        find("id", &options.id)?;
    }
    let column =
        |option, name| Ok::<_, Error>(find(option, name)?.map(|(annotation, _)| annotation));
    let covariates = options.keep.iter().map(|name| Ok(known.find("keep", name)?.0));
    let covariates = covariates.collect::<Result<_>>()?;
    let (groups, batches) = (column("groups", &options.groups)?, column("batch", &options.batch)?);
    let folds = column("fold-column", &options.fold_column)?;
    let depths =
        column("depth", &options.depth)?.map(|column| depths(&column, &ids)).transpose()?;

    let values = values(&layout, &ids)?;
    let (labels, label_place) = labels.unzip();
    let reading = Reading {
        format: source.format.to_owned(),
        separator: source.separator.map(str::to_owned),
        decimal_comma: has_decimal_comma(source, &layout, &mut notes)?,
        worksheet: source.worksheet.clone(),
        orientation,
        ids: layout.id.map(|field| layout.describe(field)),
        labels: label_place,
        descriptions: layout.descriptions.map(|record| layout.record_name(record).into_owned()),
        annotations: known.annotation_names(),
        set_aside: layout.set_aside(),
    };
    note_set_aside(&reading, &mut notes);
    let table = Table {
        samples: distinct(&ids, &mut notes),
        features: feature_names(&layout),
        descriptions: layout.descriptions.map(|record| {
            layout
                .features
                .iter()
                .map(|&field| layout.fields.text(field, record).into_owned())
                .collect()
        }),
        values,
    };
    Ok(Input { table, labels, groups, batches, folds, covariates, depths, notes, reading })
}

/// All that is known of the samples: the sheet's fields, then the table's.
struct Known<'a> {
    layout: &'a Layout<'a>,
    join: Option<Join<'a>>,
}

impl Known<'_> {
    /// The annotation that `option` names, and where it is.
    fn find(&self, option: &'static str, typed: &str) -> Result<(Annotation, String)> {
        let Self { layout, join } = self;
        let pick = |mut fields: Vec<(usize, String)>| {
            fields.retain(|(_, name)| same_name(name, typed));
            if fields.iter().any(|(_, name)| name == typed) {
                fields.retain(|(_, name)| name == typed);
            }
            if fields.len() > 1 {
                refuse!("{} columns are named \"{typed}\"; rename all but one", fields.len());
            }
            Ok(fields.pop())
        };
        if let Some(join) = join
            && let Some((field, name)) =
                pick(join.fields.texts_at(0).map(Into::into).enumerate().collect())?
        {
            let place = format!("the sample sheet's {} \"{name}\"", join.fields.noun());
            return Ok((Annotation { name, values: join.cells(field)? }, place));
        }
        let in_table =
            layout.annotations.iter().map(|&(field, _)| (field, layout.name(field).into_owned()));
        if let Some((field, name)) = pick(in_table.collect())? {
            return Ok((Annotation { name, values: layout.cells(field) }, layout.describe(field)));
        }
        Err(no_such_column(
            option,
            typed,
            &[self.annotation_names(), feature_names(layout)].concat(),
        ))
    }

    fn annotation_names(&self) -> Vec<String> {
        let Self { layout, join } = self;
        let in_table = layout.annotations.iter().filter(|(field, _)| Some(*field) != layout.id);
        let in_sheet = join.iter().flat_map(|join| join.fields.texts_at(0));
        let names = in_sheet.chain(in_table.map(|&(field, _)| layout.name(field)));
        names.filter(|name| !name.is_empty()).map(Into::into).collect()
    }
}

fn by_position(
    labels: &[String],
    n_samples: usize,
    options: &ReadOptions,
) -> Result<(Annotation, String)> {
    if options.label.is_some() {
        let problem = "a CLS file holds the labels, so leave this option out".to_owned();
        return Err(Error::Setting { option: "label", problem });
    }
    if labels.len() != n_samples {
        refuse!(
            "the table has {n_samples} samples, but the CLS file has {} labels; is it the CLS file of this table?",
            labels.len()
        );
    }
    Ok((
        Annotation { name: "class".to_owned(), values: labels.to_vec() },
        "the CLS file, by position".to_owned(),
    ))
}

/// The ids as written. A sample without one is numbered.
fn sample_ids(layout: &Layout) -> Vec<String> {
    let written = layout
        .id
        .map_or_else(|| vec![String::new(); layout.samples.len()], |field| layout.cells(field));
    written
        .into_iter()
        .zip(1_usize..)
        .map(|(id, number)| if id.is_empty() { number.to_string() } else { id })
        .collect()
}

fn distinct(ids: &[String], notes: &mut Vec<Note>) -> Vec<String> {
    let unique = unique_names(ids);
    let repeats =
        list_some(unique.iter().zip(ids).filter(|(new, old)| new != old).map(|(new, _)| new));
    if !repeats.is_empty() {
        notes.push(Note::Warning(format!(
            "Sample ids repeat, and are told apart as {repeats}. Samples of one subject need --groups."
        )));
    }
    unique
}

/// The names as written. A feature without one is numbered.
fn feature_names(layout: &Layout) -> Vec<String> {
    let name = |(&field, number): (&usize, usize)| match layout.name(field) {
        name if name.is_empty() => format!("feature {number}"),
        name => name.into_owned(),
    };
    layout.features.iter().zip(1..).map(name).collect()
}

fn depths(column: &Annotation, ids: &[String]) -> Result<Vec<f64>> {
    let depth = |(cell, id): (&String, &String)| match cell.parse::<f64>() {
        Ok(depth) if depth.is_finite() && depth > 0.0 => Ok(depth),
        _ => refuse!(
            "sample \"{id}\" has \"{cell}\" as its \"{}\"; a depth must be a positive number",
            column.name
        ),
    };
    column.values.iter().zip(ids).map(depth).collect()
}

fn note_set_aside(reading: &Reading, notes: &mut Vec<Note>) {
    let mut by_reason: BTreeMap<Reason, Vec<&str>> = BTreeMap::new();
    for set_aside in &reading.set_aside {
        by_reason.entry(set_aside.reason).or_default().push(&set_aside.name);
    }
    let note = |(reason, names)| Note::Info(format!("Set aside ({reason}): {}.", list_some(names)));
    notes.extend(by_reason.into_iter().map(note));
}
