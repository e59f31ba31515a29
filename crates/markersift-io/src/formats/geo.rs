//! GEO's series matrix: `!` lines about the series and its samples, then a row a probe.

use std::collections::HashMap;

use markersift_core::message::option;

use super::Source;
use crate::Orientation;
use crate::error::{Result, refuse};
use crate::grid::{Grid, Verbatim};
use crate::limits::MAX_SIDE;
use crate::row::{Row, Rows};

const FORMAT: &str = "GEO series matrix";
const MAX_CHARACTERISTICS: usize = 2_000;

pub(super) fn matches(head: &[&[u8]]) -> bool {
    head.first().is_some_and(|line| line.starts_with(b"!Series_") || line.starts_with(b"!Sample_"))
}

pub(super) fn read(mut rows: Rows, verbatim: Verbatim) -> Result<Source> {
    let mut next = |row: &mut Row| {
        if !rows.next(row)? {
            refuse!("the file is cut short: it ends before !series_matrix_table_end");
        }
        Ok(row.cell(0) != b"!series_matrix_table_end")
    };
    let (mut row, mut annotations) = (Row::default(), Vec::new());
    while next(&mut row)? && row.cell(0) != b"!series_matrix_table_begin" {
        annotate(&row, &mut annotations)?;
    }
    next(&mut row)?;
    let mut grid = Grid::new(&row, verbatim)?;
    name_repeats(&mut annotations);
    for annotation in &annotations {
        grid.push(&Row::new(annotation.line, &annotation.cells), Verbatim::All)?;
    }
    while next(&mut row)? {
        grid.push(&row, verbatim)?;
    }
    // Reading to the end lets gzip check its sum.
    while rows.next(&mut row)? {}
    Ok(Source {
        grid,
        format: FORMAT,
        orientation: Some(Orientation::FeaturesInRows),
        annotation_rows: annotations.len(),
        ..Source::default()
    })
}

/// Refuses a series matrix that describes its samples and has no values. It still serves as a sample sheet.
pub(crate) fn check_has_values(source: &Source) -> Result<()> {
    if source.format == FORMAT && source.grid.n_rows() == 1 + source.annotation_rows {
        refuse!([
            "this series matrix holds no values, as is usual for RNA-seq. The counts are in the \
             series' supplementary files at GEO: give those as the table, and this file as ",
            option("samples")
        ]);
    }
    Ok(())
}

/// A name, then a cell for each sample.
struct Annotation {
    line: usize,
    cells: Vec<Vec<u8>>,
}

/// A key comes again for the second channel, or on a later line: `tissue`, `tissue 2`.
fn name_repeats(annotations: &mut [Annotation]) {
    let mut counts: HashMap<Vec<u8>, usize> = HashMap::new();
    for Annotation { cells, .. } in annotations {
        let count = counts
            .entry(cells[0].to_ascii_lowercase())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if *count > 1 {
            cells[0].extend(format!(" {count}").bytes());
        }
    }
}

/// Files each sample's characteristics under their own keys, since one line can mix several.
fn annotate(row: &Row, annotations: &mut Vec<Annotation>) -> Result<()> {
    let Some(field) = row.cell(0).strip_prefix(b"!Sample_") else { return Ok(()) };
    let is_keyed = field.starts_with(b"characteristics");
    if !is_keyed
        && ![&b"title"[..], b"description", b"source_name_ch1", b"source_name_ch2", b"platform_id"]
            .contains(&field)
    {
        return Ok(());
    }
    for (sample, cell) in row.cells().enumerate().skip(1).filter(|(_, cell)| !cell.is_empty()) {
        let colon = cell.iter().position(|&byte| byte == b':').filter(|_| is_keyed);
        let (key, value) =
            colon.map_or((field, cell), |colon| (&cell[..colon], &cell[colon + 1..]));
        let is_free = |known: &Annotation| {
            known.cells[0] == key && known.cells.get(sample).is_some_and(Vec::is_empty)
        };
        let index = annotations.iter().position(is_free).unwrap_or_else(|| {
            let mut cells = vec![Vec::new(); row.len()];
            cells[0] = key.to_vec();
            annotations.push(Annotation { line: row.line, cells });
            annotations.len() - 1
        });
        annotations[index].cells[sample] = value.to_vec();
        if annotations.len() > MAX_CHARACTERISTICS.min(MAX_SIDE / row.len()) {
            refuse!(
                "line {} has too many kinds of characteristic; each should be \"key: value\"",
                row.line
            );
        }
    }
    Ok(())
}
