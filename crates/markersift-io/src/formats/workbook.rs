//! Excel workbooks (.xlsx), read a cell at a time.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use markersift_core::data::list_some;
use markersift_core::did_you_mean;

use super::Source;
use super::archive::damaged;
use crate::Error;
use crate::error::{Result, refuse};
use crate::grid::{Grid, Verbatim};
use crate::header::read_grid;

use crate::row::Row;
use markersift_core::vocabulary::tables::same_name;

/// The most columns that Excel allows.
const MAX_COLUMNS: u32 = 16_384;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

pub(super) fn read(
    packed: Vec<u8>,
    verbatim: Verbatim,
    worksheet: Option<&str>,
    label: Option<&str>,
) -> Result<Source> {
    let mut workbook = Xlsx::new(Cursor::new(packed)).map_err(damaged)?;
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets =
        sheets.filter(|sheet| worksheet.is_some() || sheet.visible == SheetVisible::Visible);
    let mut names: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();

    let has_label = |grid: &Grid| {
        let mut names = grid.columns().texts_at(0).chain(grid.rows().texts_at(0));
        label.is_some_and(|label| names.any(|name| same_name(&name, label)))
    };
    let (index, grid) = match worksheet {
        Some(asked) => {
            let Some(index) = names.iter().position(|name| same_name(name, asked)) else {
                let (hint, all) =
                    (did_you_mean(asked, names.iter().map(|name| &**name)), list_some(&names));
                let problem = format!("there is no worksheet \"{asked}\"{hint}; there are {all}");
                return Err(Error::Setting { option: "worksheet", problem: problem.into() });
            };
            (index, read_worksheet(&mut workbook, &names[index], verbatim)?)
        }
        None => {
            let mut chosen = None;
            for (index, name) in names.iter().enumerate() {
                let grid = read_worksheet(&mut workbook, name, verbatim)?;
                let is_table =
                    grid.as_ref().is_some_and(|grid| grid.n_rows() > 1 && grid.n_columns() > 1);
                let is_labelled = is_table && grid.as_ref().is_some_and(has_label);
                if is_labelled || is_table && chosen.is_none() {
                    chosen = Some((index, grid));
                }
                if is_labelled || is_table && label.is_none() {
                    break;
                }
            }
            chosen.unwrap_or_default()
        }
    };
    let Some(grid) = grid else { refuse!("there is no table in the worksheet") };
    let name = Some(names.remove(index));
    let other_worksheets = if worksheet.is_some() { Vec::new() } else { names };
    Ok(Source {
        grid,
        format: "Excel workbook",
        worksheet: name,
        other_worksheets,
        ..Source::default()
    })
}

/// The table of one worksheet, unless it is empty.
fn read_worksheet(workbook: &mut Workbook, name: &str, verbatim: Verbatim) -> Result<Option<Grid>> {
    // A cell that is merged with those below it stands for each of them.
    let merges = workbook.merge_cells_by_sheet_name(name).map_err(damaged)?.into_iter();
    let last_rows: BTreeMap<(u32, u32), u32> =
        merges.filter(|own| own.start.1 == own.end.1).map(|own| (own.start, own.end.0)).collect();
    let mut merged: BTreeMap<u32, (u32, String)> = BTreeMap::new();
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let mut next_cell = || -> Result<Option<((u32, u32), String)>> {
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
            if cell.formula.is_some() && cell.value == DataRef::Empty {
                let (row, column) = (u64::from(cell.pos.0) + 1, u64::from(cell.pos.1) + 1);
                refuse!(
                    "row {row}, column {column} of \"{name}\" is a formula without a stored value; open the workbook in Excel, and save it"
                );
            }
            let text = spell(&cell.value);
            if !text.trim().is_empty() {
                return Ok(Some((cell.pos, text)));
            }
        }
        Ok(None)
    };
    let mut pending = next_cell()?;
    if pending.is_none() {
        return Ok(None);
    }
    let next_row = |row: &mut Row| {
        let Some(((current, _), _)) = pending else { return Ok(false) };
        *row = Row::new(current as usize + 1, [""; 0]);
        merged.retain(|_, (last, _)| *last >= current);
        let mut cells: BTreeMap<u32, String> =
            merged.iter().map(|(&column, (_, text))| (column, text.clone())).collect();
        let mut least = 0;
        while let Some((place @ (_, column), text)) =
            pending.take_if(|((number, _), _)| *number == current)
        {
            if !(least..MAX_COLUMNS).contains(&column) {
                return Err(damaged("its cells are out of order"));
            }
            merged.extend(last_rows.get(&place).map(|&last| (column, (last, text.clone()))));
            cells.insert(column, text);
            (least, pending) = (column + 1, next_cell()?);
        }
        for (column, text) in cells {
            (row.len() as u32..column).for_each(|_| row.push(b""));
            row.push(text.as_bytes());
            row.check_size()?;
        }
        Ok(true)
    };
    read_grid(next_row, verbatim, true).map(Some)
}

/// A cell as text that reads back as the same value.
fn spell(cell: &DataRef) -> String {
    match cell {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::DateTime(date) if date.is_datetime() && (1.0..3e6).contains(&date.as_f64()) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}")
        }
        DataRef::DateTime(time) => format!("{} days", time.as_f64()),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
