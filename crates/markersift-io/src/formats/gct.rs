//! GenePattern's GCT 1.2 and 1.3: a version, the dimensions, then a row a feature.

use super::Source;
use crate::Orientation;
use crate::error::{Result, refuse};
use crate::grid::{Grid, Verbatim};
use crate::row::{Row, Rows};

/// What version 1.3 writes for an annotation that is not known.
const UNKNOWN: &[u8] = b"-666";

pub(super) fn matches(head: &[&[u8]]) -> bool {
    head.first().is_some_and(|line| {
        let line = line.strip_prefix(b"\"").unwrap_or(line);
        line.starts_with(b"#1.2") || line.starts_with(b"#1.3")
    })
}

pub(super) fn read(mut rows: Rows, verbatim: Verbatim) -> Result<Source> {
    let mut row = Row::default();
    rows.next(&mut row)?;
    rows.next(&mut row)?;
    let words = row
        .cells()
        .flat_map(|cell| cell.split(u8::is_ascii_whitespace))
        .filter(|word| !word.is_empty());
    let sizes = words.map(|word| str::from_utf8(word).ok()?.parse::<u32>().ok());
    let sizes: Option<Vec<usize>> = sizes.map(|size| Some(size? as usize)).collect();
    let (format, n_features, n_samples, annotation_columns, annotation_rows) = match sizes
        .as_deref()
    {
        Some(&[features, samples]) => ("GCT 1.2", features, samples, 1, 0),
        Some(&[features, samples, columns, rows]) => ("GCT 1.3", features, samples, columns, rows),
        _ => refuse!("line 2 of a GCT file must give the numbers of features and samples"),
    };

    rows.next(&mut row)?;
    if row.width() != 1 + annotation_columns + n_samples {
        let found = row.width().saturating_sub(1 + annotation_columns);
        refuse!("line 2 promises {n_samples} samples, but the header names {found}");
    }
    let mut grid = Grid::new(&Row::new(row.line, row.cells().take(row.width())), verbatim)?;
    while rows.next(&mut row)? {
        if grid.n_rows() <= annotation_rows {
            let cells = row.cells().map(|cell| if cell == UNKNOWN { &[] } else { cell });
            grid.push(&Row::new(row.line, cells), Verbatim::All)?;
        } else {
            grid.push(&row, verbatim)?;
        }
    }
    if grid.n_rows() != 1 + annotation_rows + n_features {
        let found = grid.n_rows().saturating_sub(1 + annotation_rows);
        refuse!(
            "line 2 promises {n_features} features, but there are {found}; \
             the file is cut short, or line 2 needs correcting"
        );
    }
    let orientation = Some(Orientation::FeaturesInRows);
    Ok(Source {
        grid,
        format,
        orientation,
        annotation_rows,
        annotation_columns,
        ..Source::default()
    })
}
