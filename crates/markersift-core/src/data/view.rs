//! Subsets of a matrix as index lists, so that no fold or step copies the table.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Matrix, Undetected};

/// Some rows and columns of a [`Matrix`], with a value for each column that stands in for its missing cells.
///
/// Rows and columns are numbered within the view. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct View<'a> {
    matrix: &'a Matrix,
    /// More columns of the same rows, numbered after those of `matrix`.
    annex: Option<&'a Matrix>,
    rows: Arc<[u32]>,
    columns: Arc<[Source]>,
}

#[derive(Clone, Copy, Debug)]
struct Source {
    index: u32,
    fill: f32,
}

impl<'a> View<'a> {
    /// All of `matrix`. Missing cells stay NaN until [`Self::with_fills`].
    pub fn new(matrix: &'a Matrix) -> Self {
        let columns = (0..matrix.n_columns() as u32).map(|index| Source { index, fill: f32::NAN });
        Self {
            matrix,
            annex: None,
            rows: (0..matrix.n_rows() as u32).collect(),
            columns: columns.collect(),
        }
    }

    /// The number of samples.
    pub fn n_rows(&self) -> usize {
        self.rows.len()
    }

    /// The number of features.
    pub fn n_columns(&self) -> usize {
        self.columns.len()
    }

    /// One feature's values.
    #[inline]
    pub fn column(&self, column: usize) -> Column<'_> {
        let Source { index, fill } = self.columns[column];
        let values = match self.annex.zip((index as usize).checked_sub(self.matrix.n_columns())) {
            Some((annex, index)) => annex.column(index),
            None => self.matrix.column(index as usize),
        };
        Column { values, rows: &self.rows, fill }
    }

    /// The given rows, in the given order.
    pub fn with_rows(&self, rows: &[usize]) -> Self {
        Self { rows: rows.iter().map(|&row| self.rows[row]).collect(), ..self.clone() }
    }

    /// At most `most` evenly spaced rows.
    pub fn with_spaced_rows(&self, most: usize) -> Self {
        let n = self.n_rows();
        self.with_rows(&(0..n).step_by(n.div_ceil(most).max(1)).collect::<Vec<_>>())
    }

    /// The given columns, in the given order.
    pub fn with_columns(&self, columns: &[usize]) -> Self {
        Self {
            columns: columns.iter().map(|&column| self.columns[column]).collect(),
            ..self.clone()
        }
    }

    /// The same cells, with `fills[j]` in place of column `j`'s missing values.
    pub fn with_fills(&self, fills: &[f32]) -> Self {
        assert_eq!(fills.len(), self.n_columns(), "each column needs a fill");
        let columns =
            self.columns.iter().zip(fills).map(|(&source, &fill)| Source { fill, ..source });
        Self { columns: columns.collect(), ..self.clone() }
    }

    /// The same cells, with their gaps open.
    pub fn without_fills(&self) -> Self {
        self.with_fills(&vec![f32::NAN; self.n_columns()])
    }

    /// `count` new columns for [`Self::beside`]. `write(j, values)` sets column `j` in the rows of this view, which are distinct.
    pub fn annex(&self, count: usize, mut write: impl FnMut(usize, &mut [f32])) -> Matrix {
        let (n, mut values) = (self.matrix.n_rows(), vec![0.0; self.n_rows()]);
        let mut annex = Matrix::new(n, count, vec![0.0; n * count]);
        for j in 0..count {
            write(j, &mut values);
            let column = annex.column_mut(j);
            self.rows.iter().zip(&values).for_each(|(&row, &value)| column[row as usize] = value);
        }
        annex
    }

    /// These columns and then those of `annex`, without a copy of either.
    pub fn beside(&self, annex: &'a Matrix) -> Self {
        assert!(self.annex.is_none(), "a view has one annex");
        let first = self.matrix.n_columns() as u32;
        let added =
            (first..first + annex.n_columns() as u32).map(|index| Source { index, fill: 0.0 });
        Self {
            annex: Some(annex),
            columns: self.columns.iter().copied().chain(added).collect(),
            ..self.clone()
        }
    }

    /// The sum of each row's positive values.
    pub fn row_totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.n_rows()];
        for j in 0..self.n_columns() {
            for (total, value) in totals.iter_mut().zip(self.column(j).measured()) {
                *total += f64::from(value.max(0.0));
            }
        }
        totals
    }

    /// The cells side by side in memory. They are copied only if the view is not its whole matrix, without gaps.
    pub fn to_dense(&self) -> Cow<'a, Matrix> {
        let Self { matrix, rows, columns, .. } = self;
        let is_whole = rows.iter().copied().eq(0..matrix.n_rows() as u32)
            && columns.iter().map(|source| source.index).eq(0..matrix.n_columns() as u32)
            && (0..columns.len())
                .all(|j| columns[j].fill.is_nan() || !self.column(j).may_have_gaps());
        if is_whole { Cow::Borrowed(matrix) } else { Cow::Owned(self.to_matrix()) }
    }

    /// A copy of the cells.
    pub fn to_matrix(&self) -> Matrix {
        let mut values = Vec::with_capacity(self.n_rows() * self.n_columns());
        for column in 0..self.n_columns() {
            let column = self.column(column);
            // An open gap keeps its own NaN, which may say why it is one.
            if column.fill.is_nan() {
                values.extend(column.measured())
            } else {
                values.extend(column.iter())
            }
        }
        Matrix::new(self.n_rows(), self.n_columns(), values)
    }
}

/// One feature of a [`View`].
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    values: &'a [f32],
    rows: &'a [u32],
    fill: f32,
}

impl<'a> Column<'a> {
    /// The value in one row.
    #[inline]
    pub fn get(self, row: usize) -> f32 {
        self.filled(self.measured_at(row))
    }

    /// The value in one row, or NaN if it is missing.
    #[inline]
    pub fn measured_at(self, row: usize) -> f32 {
        self.values[self.rows[row] as usize]
    }

    /// The values in row order.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = f32> + Clone + 'a {
        self.measured().map(move |value| self.filled(value))
    }

    /// The values in row order, with NaN where one is missing.
    #[inline]
    pub fn measured(self) -> impl ExactSizeIterator<Item = f32> + Clone + 'a {
        self.rows.iter().map(move |&row| self.values[row as usize])
    }

    /// The values that were measured, without the gaps.
    pub fn numbers(self) -> impl Iterator<Item = f64> + Clone + 'a {
        self.measured().filter(|value| !value.is_nan()).map(f64::from)
    }

    /// Whether the matrix misses a value in this column, in any row. It is a quick pass, with no look-up of rows.
    pub fn may_have_gaps(self) -> bool {
        self.values.iter().fold(false, |gaps, value| gaps | value.is_nan())
    }

    /// Bit `i` is set if the value in row `rows.start + i` is at most `threshold`. There are at most 64 rows.
    #[inline]
    pub fn at_most(self, threshold: f32, rows: std::ops::Range<usize>) -> u64 {
        let values = self.rows[rows].iter().rev().map(|&row| self.values[row as usize]);
        // A comparison with NaN is false, so the choice of comparison sends missing values the way of the fill.
        match self.fill <= threshold {
            true => !values.fold(u64::MAX, |mask, value| {
                2u64.wrapping_mul(mask) + u64::from(value > threshold)
            }),
            false => values.fold(0, |mask, value| 2 * mask + u64::from(value <= threshold)),
        }
    }

    /// Whether it has a value, and a row that differs from it or lacks it.
    pub fn varies(self) -> bool {
        let first = self.measured().find(|value| !value.is_nan());
        first.is_some_and(|first| self.measured().any(|value| value != first))
    }

    /// Whether no value has a fraction.
    pub fn is_whole(self) -> bool {
        self.measured()
            .all(|value| value.is_nan() || value.abs() >= 1e9 || value == value as i32 as f32)
    }

    /// Whether the matrix has a cell below detection in this column, in any row.
    pub fn may_have_undetected(self) -> bool {
        self.values.iter().fold(false, |any, &value| any | Undetected::of(value).is_some())
    }

    /// Whether all values are equal.
    pub fn is_constant(self) -> bool {
        let mut values = self.iter();
        values.next().is_none_or(|first| values.all(|value| value == first))
    }

    #[inline]
    fn filled(self, value: f32) -> f32 {
        if value.is_nan() { self.fill } else { value }
    }
}
