//! Numbers such as -9999 that stand for "no value".

use std::ops::Range;

use rayon::prelude::*;

use super::{Matrix, Tables};
use crate::vocabulary::MISSING_CODES;

/// The row, the column and the value of each cell that holds such a code.
///
/// A number is a code if it lies far beyond the rest of its column, and is commoner in the table than all the numbers
/// near it together: a measurement that happens to be 999 has neighbours. So is a large one that repeats in its column.
pub fn missing_codes(matrix: &Matrix, tables: &Tables) -> Vec<(usize, usize, f32)> {
    tables
        .columns(matrix.n_columns())
        .into_iter()
        .flat_map(|table| in_table(matrix, table))
        .collect()
}

fn in_table(matrix: &Matrix, table: Range<usize>) -> Vec<(usize, usize, f32)> {
    let values = &matrix.values()[table.start * matrix.n_rows()..table.end * matrix.n_rows()];
    let has_any = |&j: &usize| {
        matrix.column(j).iter().fold(false, |any, value| {
            any | MISSING_CODES.iter().fold(false, |is, code| is | (code == value))
        })
    };
    let columns: Vec<usize> = table.into_par_iter().with_min_len(1024).filter(has_any).collect();
    let mut cells = Vec::new();
    for code in MISSING_CODES {
        let mut apart: Vec<usize> =
            columns.iter().copied().filter(|&j| stands_apart(code, matrix.column(j))).collect();
        let rows =
            |j: usize| (0..matrix.n_rows()).filter(move |&row| matrix.column(j)[row] == code);
        if !apart.is_empty() && !outnumbers_its_neighbours(code, values) {
            apart.retain(|&j| code.abs() > 500.0 && rows(j).count() >= 3);
        }
        cells.extend(apart.into_iter().flat_map(|j| rows(j).map(move |row| (row, j, code))));
    }
    cells
}

fn stands_apart(code: f32, column: &[f32]) -> bool {
    let mut others = column.iter().filter(|value| **value != code && !value.is_nan()).peekable();
    // A small code could be a far value of a feature that takes either sign.
    let reach = if code.abs() < 50.0 { 0.0 } else { 0.2 };
    column.contains(&code)
        && others.peek().is_some()
        && others.all(|value| {
            code.abs() > 5000.0 && MISSING_CODES.contains(value) || value / code <= reach
        })
}

fn outnumbers_its_neighbours(code: f32, values: &[f32]) -> bool {
    let near = values.iter().filter(|&&value| (value - code).abs() < (code.abs() / 10.0).max(3.5));
    near.map(|&value| if value == code { 1_i64 } else { -1 }).sum::<i64>() > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_told_from_a_measurement_of_the_same_value() {
        let found = |values: &[f32]| {
            missing_codes(&Matrix::new(3, values.len() / 3, values.to_vec()), &Tables::default())
        };
        assert_eq!(found(&[1.5, -9999.0, -2.0, 0.0, 2.0, -9.0]), [(2, 1, -9.0), (1, 0, -9999.0)]);
        assert_eq!(found(&[9.5, -1.0, 8.0]), [(1, 0, -1.0)]);
        assert_eq!(found(&[0.0, -1.0, 1.0]), []);
        assert_eq!(found(&[1.0, 999.0, 3.0, 1020.0, 0.0, 950.0]), []);
        assert_eq!(found(&[-9.0, -1.0, 3.0, 400.0, 999.0, 20.0]), []);
    }
}
