//! Training rows made ready  for SVMs.

use std::ops::Range;

use super::{Design, Gram, suits_dual};
use crate::data::Matrix;
use crate::target::Training;

use crate::{Context, Result};

/// A scaled copy of the rows, sorted by class, with their Gram matrix if that pays.
pub struct SvmTable<'a> {
    /// The rows before scaling, in the same order.
    pub(crate) data: Training<'a>,
    pub(crate) values: Matrix,
    pub(crate) gram: Option<Gram>,
}

impl<'a> SvmTable<'a> {
    /// Sorts the rows of `data`, and has `scale` give their values.
    pub fn new(
        data: &Training<'a>,
        scale: impl FnOnce(&Training) -> Matrix,
        context: &Context,
    ) -> Result<Self> {
        let mut rows: Vec<usize> = (0..data.n_rows()).collect();
        rows.sort_by_key(|&row| data.classes().of_row[row]);
        let data = data.with_rows(&rows);
        let values = scale(&data);
        let features: Vec<usize> = (0..data.n_features()).collect();
        let gram = suits_dual(rows.len(), features.len())
            .then(|| Gram::new(&Design::new(&values, &features), context))
            .transpose()?;
        Ok(Self { data, values, gram })
    }

    /// The rows of each class that has some.
    pub(crate) fn class_runs(&self) -> Vec<Range<usize>> {
        let runs = self.data.classes().of_row.chunk_by(|a, b| a == b).scan(0, |end, class| {
            *end += class.len();
            Some(*end - class.len()..*end)
        });
        runs.collect()
    }
}
