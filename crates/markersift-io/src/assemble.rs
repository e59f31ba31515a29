//! The one path from a grid to a table with its annotations, whatever the format.

use std::collections::BTreeMap;

use markersift_core::data::{Annotation, Table, list_some, unique_names};
use markersift_core::message;
use markersift_core::message::{Note, option};

use crate::error::{Result, no_such_column, refuse};
use crate::formats::{Source, check_has_values};
use crate::layout::Layout;
use crate::names::{Headings, identified};
use crate::orient::{n_listed, orientation};
use crate::roles::{Names, Place, Role};
use crate::sheet::{Join, Samples, Sheet, kept};
use crate::values::{has_decimal_comma, is_usable, values};
use crate::vectors::Words;
use crate::{Error, Input, ReadOptions, Reading, Reason, long, measures};
use markersift_core::vocabulary::is_subject;
use markersift_core::vocabulary::tables::{REPEATED_IDS, same_name};

/// A table of genotypes in letters has thousands of columns of text, and the ids are among its first.
const MAX_OTHERS: usize = 200;

pub(crate) fn assemble(
    source: Source,
    samples: Option<Samples>,
    options: &ReadOptions,
    mut notes: Vec<Note>,
) -> Result<Input> {
    check_has_values(&source)?;
    if source.grid.n_rows() < 2 {
        refuse!("the table has a header and no rows");
    }
    let words = Words::new(&source.grid);
    let is_listed = |sheet: &Sheet| {
        let (one_way, other_way) = n_listed(&source.grid, &words, sheet, options);
        // Across a sheet that lies the other way, each field has one of the ids.
        one_way.max(other_way) > 1
    };
    let samples = samples.map(|samples| match samples {
        Samples::Sheet(sheet) => Samples::Sheet(sheet.facing(is_listed, options)),
        classes => classes,
    });
    let (samples, sheet) = (samples.as_ref(), samples.as_ref().and_then(Samples::sheet));
    let wide = long::widened(&source, &words, sheet, options, &mut notes)?;
    let is_long = wide.is_some();
    let (words, source) = &wide.map_or((words, source), |wide| (Words::new(&wide.grid), wide));
    let headings = Headings::new(source, words, options);
    let orientation = orientation(source, words, headings, samples, options, &mut notes)?;
    let mut layout = Layout::new(source, words, headings, orientation, sheet, options)?;
    if layout.features.is_empty() || layout.samples.is_empty() {
        refuse!(
            "the table has no features: they must be numbers, in cells parted by commas, tabs or \
             semicolons. The header has {}",
            list_some(source.grid.columns().texts_at(0))
        );
    }

    if !is_long {
        measures::keep_one(&mut layout, sheet, options, &mut notes)?;
    }
    let mut ids = sample_ids(&layout);
    if sheet.is_some() && layout.id.is_none() {
        refuse!([
            "the table has no sample ids to join the sample sheet on; name their column with ",
            option("id")
        ]);
    }
    let mut join = sheet.map(|sheet| sheet.join(&ids, options, &mut notes)).transpose()?;
    let n_given = ids.len();
    if let Some((join, sheet)) = join.as_mut().zip(sheet) {
        // What the sheet does not name may be no sample at all. Only a model has a use for one without an outcome.
        let names_samples = options.expected_features.is_empty()
            && options.outcome_column().is_some_and(|(_, typed)| sheet.has(typed));
        let is_kept =
            join.retain(|sample| !names_samples && is_usable(&layout, layout.samples[sample]));
        (ids, layout.samples) = (kept(ids, &is_kept), kept(layout.samples, &is_kept));
    }
    let sheet_rows = join.as_ref().map(Join::rows).unwrap_or_default();
    let known = Known::new(&layout, join);
    let mut columns = Vec::new();
    if let Some(Samples::Classes(labels)) = samples {
        columns.push((Role::Label, by_position(labels, ids.len(), options)?));
    }
    // The id may name the features' names, which are no field.
    let names_features = |typed: &str| same_name(&layout.name(0), typed);
    for (role, typed) in
        options.columns().filter(|&(role, typed)| role != Role::Id || !names_features(typed))
    {
        columns.push(known.find(role, typed)?);
    }

    let values = values(&layout, &ids)?;
    let label_place =
        columns.iter().find(|(role, _)| role.is_outcome()).map(|(_, (_, place))| place.clone());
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
    let others = known.others(&ids);
    let table = Table {
        samples: distinct(&ids, &mut notes),
        features: identified(known.into_feature_names(), &layout, options, &mut notes),
        descriptions: layout.descriptions.map(|record| {
            layout
                .features
                .iter()
                .map(|&field| layout.fields.text(field, record).into_owned())
                .collect()
        }),
        values,
    };
    let mut input = Input {
        table,
        notes,
        reading,
        others,
        sheet_rows,
        independent: options.is_independent(),
        measure: options.measure.clone(),
        n_left_out: n_given - ids.len(),
        ..Input::default()
    };
    for (role, (mut column, _)) in columns {
        // On its own, 1,200 could be either of two numbers.
        if input.reading.decimal_comma && matches!(role, Role::Outcome | Role::Time) {
            column.values.iter_mut().for_each(|cell| *cell = cell.replace(',', "."));
        }
        input.annotate(role, column)?;
    }
    Ok(input)
}

/// All that is known of the samples: the sheet's fields, then the table's.
struct Known<'a> {
    layout: &'a Layout<'a>,
    join: Option<Join<'a>>,
    in_sheet: Vec<String>,
    /// The names of the layout's annotations, and then of its features.
    in_table: Vec<String>,
}

impl<'a> Known<'a> {
    fn new(layout: &'a Layout<'a>, join: Option<Join<'a>>) -> Self {
        let in_sheet =
            join.iter().flat_map(|join| join.fields.texts_at(0)).map(Into::into).collect();
        let annotations =
            layout.annotations.iter().map(|&(field, _)| layout.name(field).into_owned());
        Self {
            layout,
            join,
            in_sheet,
            in_table: annotations
                .chain(layout.features.iter().map(|&field| layout.name(field).into_owned()))
                .collect(),
        }
    }

    /// The annotation that an option names, and where it is.
    fn find(&self, role: Role, typed: &str) -> Result<(Role, (Annotation, String))> {
        let Self { layout, join, in_sheet, in_table } = self;
        let place = Names { sheet: in_sheet, table: in_table }.find(role.into(), typed)?;
        let found = match (place, join) {
            (Place::Sheet(field), Some(join)) => {
                let name = in_sheet[field].clone();
                let place = format!("the sample sheet's {} \"{name}\"", join.fields.noun());
                Ok((Annotation { name, values: join.cells(field)? }, place))
            }
            (Place::Table(place), _) if place < layout.annotations.len() => {
                let (field, _) = layout.annotations[place];
                Ok((
                    Annotation { name: in_table[place].clone(), values: layout.cells(field) },
                    layout.describe(field),
                ))
            }
            _ => Err(no_such_column(role.into(), typed, &self.annotation_names())),
        };
        Ok((role.at(place), found?))
    }

    /// Every column that could mark subjects, as it is written.
    fn others(&self, ids: &[String]) -> Vec<Annotation> {
        let Self { layout, join, in_sheet, in_table } = self;
        let of_sheet = join.iter().flat_map(|join| {
            in_sheet.iter().enumerate().filter_map(|(field, name)| {
                Some(Annotation { name: name.clone(), values: join.cells(field).ok()? })
            })
        });
        let fields = layout
            .annotations
            .iter()
            .map(|(field, _)| field)
            .chain(&layout.features)
            .zip(in_table)
            .enumerate();
        let n_annotations = layout
            .annotations
            .iter()
            .filter(|(_, reason)| *reason != Some(Reason::Flagged))
            .count();
        let fields = fields.filter(|(place, (_, name))| {
            *place < n_annotations.min(MAX_OTHERS) || is_subject(name)
        });
        let of_table = fields.map(|(_, (&field, name))| Annotation {
            name: name.clone(),
            values: layout.cells(field),
        });
        // An id that repeats stands for a subject.
        [Annotation { name: REPEATED_IDS.into(), values: ids.to_vec() }]
            .into_iter()
            .chain(of_sheet.take(MAX_OTHERS))
            .chain(of_table)
            .collect()
    }

    fn into_feature_names(mut self) -> Vec<String> {
        self.in_table.split_off(self.layout.annotations.len())
    }

    fn annotation_names(&self) -> Vec<String> {
        let Self { layout, join, .. } = self;
        let in_table = layout.annotations.iter().filter(|&&(field, reason)| {
            Some(field) != layout.id && reason != Some(Reason::Flagged)
        });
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
    if let Some((role, _)) = options.outcome_column() {
        let problem = "a CLS file holds the labels, so leave this option out";
        return Err(Error::Setting { option: role.into(), problem: problem.into() });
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
        notes.push(Note::Warning(message!["Sample ids repeat, and are told apart as {repeats}."]));
    }
    unique
}

fn note_set_aside(reading: &Reading, notes: &mut Vec<Note>) {
    let mut by_reason: BTreeMap<Reason, Vec<&str>> = BTreeMap::new();
    for set_aside in &reading.set_aside {
        by_reason.entry(set_aside.reason).or_default().push(&set_aside.name);
    }
    let note = |(reason, names)| Note::info(format!("Set aside ({reason}): {}.", list_some(names)));
    notes.extend(by_reason.into_iter().map(note));
}
