//! Training rows made ready for SVMs and ridge regression.

use std::ops::Range;

use super::{Design, Gram, suits_dual};
use crate::data::{Matrix, Training};
use crate::prepare::scale::Scaling;
use crate::select::Selection;
use crate::select::anova::f_scores;
use crate::select::eliminate::{Ranker, Step, eliminate};
use crate::{Context, Result};

/// A scaled copy of the rows, sorted by class, with their Gram matrix if that pays. Several fits can share it.
pub struct ScaledTable<'a> {
    /// The rows before scaling, in the same order.
    pub(crate) data: Training<'a>,
    pub(crate) values: Matrix,
    pub(crate) gram: Option<Gram>,
}

impl<'a> ScaledTable<'a> {
    /// Scales `data`.
    pub fn new(data: &Training<'a>, scaling: Scaling, context: &Context) -> Result<Self> {
        Self::scaled_by(data, |data| scaling.table(&data.x), context)
    }

    pub(crate) fn scaled_by(
        data: &Training<'a>,
        scale: impl FnOnce(&Training) -> Matrix,
        context: &Context,
    ) -> Result<Self> {
        let mut rows: Vec<usize> = (0..data.n_rows()).collect();
        rows.sort_by_key(|&row| data.y[row]);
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
        let runs = self.data.y.chunk_by(|a, b| a == b).scan(0, |end, class| {
            *end += class.len();
            Some(*end - class.len()..*end)
        });
        runs.collect()
    }

    /// Ranks the features by recursive elimination.
    pub(crate) fn eliminate(
        &self,
        ranker: &mut impl Ranker,
        step: Step,
        context: &Context,
    ) -> Result<Selection> {
        let constant = |feature| self.data.x.column(feature).is_constant();
        eliminate(ranker, &f_scores(&self.data), constant, step, context)
    }
}
