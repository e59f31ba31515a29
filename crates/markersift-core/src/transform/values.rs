//! Rows on their way through the chain of transforms.

use rayon::prelude::*;

use crate::data::{Matrix, View};

/// The table that some columns were taken from. A sample's depth is told from all of it.
#[derive(Clone, Debug)]
pub struct WholeTable<'a> {
    /// The same rows, with every column.
    pub view: View<'a>,
    /// The name of each of those.
    pub names: &'a [String],
    /// Each row's total, if the table is only a part of what was measured.
    pub depths: Option<&'a [f64]>,
}

impl WholeTable<'_> {
    /// Each row's total, whatever the order of the columns.
    pub fn totals(&self) -> Vec<f64> {
        // Sums are kept in whole multiples of 2^-20. A missing cell is 0.
        const UNIT: f64 = (1 << 20) as f64;
        if let Some(given) = self.depths {
            return given.to_vec();
        }
        let mut sums = vec![0_i128; self.view.n_rows()];
        for column in 0..self.view.n_columns() {
            for (sum, count) in sums.iter_mut().zip(self.view.column(column).measured()) {
                *sum += i128::from((f64::from(count) * UNIT) as i64);
            }
        }
        sums.into_iter().map(|sum| sum as f64 / UNIT).collect()
    }
}

/// Some columns, as the transforms so far have left them.
#[derive(Clone, Debug)]
pub struct Values<'a> {
    pub(super) given: View<'a>,
    pub(super) table: WholeTable<'a>,
    /// The one copy, made by the first transform that changes a value.
    changed: Option<Matrix>,
    fills: Option<Vec<f32>>,
}

impl<'a> Values<'a> {
    /// The columns `given`, as the user gave them, which are of `table` or covariates of its rows.
    pub fn new(given: View<'a>, table: WholeTable<'a>) -> Self {
        Self { given, table, changed: None, fills: None }
    }

    /// Columns whose transforms need no more of their table.
    pub fn alone(given: View<'a>) -> Self {
        Self::new(given.clone(), WholeTable { view: given, names: &[], depths: None })
    }

    /// The values as they now are, with their plain gaps left open.
    pub fn into_open(self) -> Matrix {
        self.changed.unwrap_or_else(|| self.given.to_matrix())
    }

    /// The values as they now are.
    pub fn view(&self) -> View<'_> {
        let view = self.changed.as_ref().map_or_else(|| self.given.clone(), View::new);
        self.fills.as_ref().map_or_else(|| view.clone(), |fills| view.with_fills(fills))
    }

    /// Has `change` rewrite each column.
    pub(super) fn change(&mut self, change: impl Fn(usize, &mut [f32]) + Sync) {
        let matrix = self.changed.get_or_insert_with(|| self.given.to_matrix());
        let n = matrix.n_rows().max(1);
        matrix
            .values_mut()
            .par_chunks_mut(n)
            .enumerate()
            .with_min_len(64)
            .for_each(|(j, column)| change(j, column));
    }

    pub(super) fn fill(&mut self, fills: &[f32]) {
        self.fills = Some(fills.to_vec());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_do_not_depend_on_the_order_of_columns() {
        let counts = Matrix::new(1, 6, vec![1e-9, 0.3, 1e11, 7e-7, f32::NAN, 12.345]);
        let totals = |order: &[usize]| {
            WholeTable { view: View::new(&counts).with_columns(order), names: &[], depths: None }
                .totals()
        };
        assert_eq!(totals(&[0, 1, 2, 3, 4, 5]), totals(&[5, 4, 3, 2, 1, 0]));
    }
}
