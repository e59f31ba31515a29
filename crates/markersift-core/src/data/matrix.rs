//! The one owner of numeric values.

use serde::{Deserialize, Serialize};

/// A row a sample and a column a feature, stored column by column. NaN is a missing value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    n_rows: usize,
    n_columns: usize,
    values: Vec<f32>,
}

impl Matrix {
    /// Takes `values` in column-major order.
    ///
    /// # Panics
    /// If `values` does not have `n_rows * n_columns` items.
    pub fn new(n_rows: usize, n_columns: usize, values: Vec<f32>) -> Self {
        assert_eq!(values.len(), n_rows * n_columns, "the values do not fill the shape");
        Self { n_rows, n_columns, values }
    }

    /// Calls `value(row, column)` for each cell, column by column.
    pub fn from_fn(
        n_rows: usize,
        n_columns: usize,
        mut value: impl FnMut(usize, usize) -> f32,
    ) -> Self {
        let mut values = Vec::with_capacity(n_rows * n_columns);
        for column in 0..n_columns {
            values.extend((0..n_rows).map(|row| value(row, column)));
        }
        Self { n_rows, n_columns, values }
    }

    /// The number of samples.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// The number of features.
    pub fn n_columns(&self) -> usize {
        self.n_columns
    }

    /// One feature's values.
    #[inline]
    pub fn column(&self, column: usize) -> &[f32] {
        &self.values[column * self.n_rows..][..self.n_rows]
    }

    /// One feature's values, to change.
    pub fn column_mut(&mut self, column: usize) -> &mut [f32] {
        &mut self.values[column * self.n_rows..][..self.n_rows]
    }

    /// Adds a feature after the others.
    pub fn push_column(&mut self, values: &[f32]) {
        assert_eq!(values.len(), self.n_rows, "the column has the wrong length");
        // Doubling the capacity of a large table would cost as much memory as the table.
        self.values.reserve_exact(values.len());
        self.values.extend_from_slice(values);
        self.n_columns += 1;
    }

    /// All values, to change.
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    /// Moves the column `order[j]` to place `j`, without a copy. `order` has each column once.
    pub fn reorder_columns(&mut self, order: &[usize]) {
        let (n, mut is_done) = (self.n_rows, vec![false; order.len()]);
        for start in 0..order.len() {
            let mut place = start;
            while !std::mem::replace(&mut is_done[place], true) && order[place] != start {
                let spans = [place, order[place]].map(|column| column * n..(column + 1) * n);
                let [here, there] =
                    self.values.get_disjoint_mut(spans).expect("the two columns differ");
                here.swap_with_slice(there);
                place = order[place];
            }
        }
    }

    /// Keeps the rows that `keep` marks, without a copy.
    pub fn retain_rows(&mut self, keep: &[bool]) {
        let mut rows = keep.iter().cycle();
        self.values.retain(|_| rows.next() == Some(&true));
        self.n_rows = keep.iter().filter(|&&keep| keep).count();
    }

    /// All values, column by column.
    pub fn values(&self) -> &[f32] {
        &self.values
    }
}
