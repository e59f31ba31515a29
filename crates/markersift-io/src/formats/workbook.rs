//! Excel workbooks (.xlsx), read a cell at a time.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::Source;
use super::archive::damaged;

use crate::error::{Result, refuse};
use crate::grid::Verbatim;
use crate::header::read_grid;

use crate::row::Row;

/// The most columns that Excel allows.
const MAX_COLUMNS: u32 = 16_384;
/// A merged cell of more bytes is prose.
const MAX_LABEL: usize = 200;

pub(crate) struct Workbook(Xlsx<Cursor<Vec<u8>>>);

impl Workbook {
    pub(super) fn open(packed: Vec<u8>) -> Result<Self> {
        Xlsx::new(Cursor::new(packed)).map(Self).map_err(damaged)
    }

    /// The names of the worksheets, those that are hidden only `with_hidden`.
    pub fn names(&self, with_hidden: bool) -> Vec<String> {
        let sheets =
            self.0.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let sheets = sheets.filter(|sheet| with_hidden || sheet.visible == SheetVisible::Visible);
        sheets.map(|sheet| sheet.name.clone()).collect()
    }

    /// The table of one worksheet, unless it is empty.
    pub fn read(&mut self, name: &str, verbatim: Verbatim) -> Result<Option<Source>> {
        let source = read_worksheet(&mut self.0, name, verbatim)?;
        Ok(source.map(|source| Source {
            format: "Excel workbook",
            worksheet: Some(name.into()),
            ..source
        }))
    }
}

fn read_worksheet(
    workbook: &mut Xlsx<Cursor<Vec<u8>>>,
    name: &str,
    verbatim: Verbatim,
) -> Result<Option<Source>> {
    let merges = workbook.merge_cells_by_sheet_name(name).map_err(damaged)?.into_iter();
    let ends: BTreeMap<(u32, u32), (u32, u32)> = merges.map(|own| (own.start, own.end)).collect();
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
            match ends.get(&place) {
                // A cell that is merged with those below it stands for each of them.
                Some(&(last, end)) if end == column => {
                    drop(merged.insert(column, (last, text.clone())))
                }
                // So it does along a row of annotations. Elsewhere it is a title.
                Some(&(_, end))
                    if text.len() < MAX_LABEL
                        && cells.values().take(2).any(|name| verbatim.covers(name.as_bytes())) =>
                {
                    cells.extend(
                        (column..=end.min(MAX_COLUMNS - 1)).map(|column| (column, text.clone())),
                    );
                }
                _ => {}
            }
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
