//! SVM-RFE (Guyon et al. 2002, Mach. Learn. 46:389): fit a linear SVM to each pair of classes, drop the features
//! of least summed squared weight, and repeat.
//!
//! Cost, with up to 2,048 rows: n² p in all for the Gram matrix, and n K for each feature left at each step.

use super::eliminate::{Ranker, Step, eliminate_varying};
use super::{Selection, Selector};
use crate::linear::{Pairwise, SvmTable};
use crate::target::Training;
use crate::transform::scale::Scaling;
use crate::{Context, Result};

/// Recursive elimination by the weights of linear SVMs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SvmRfe {
    /// C, which is positive: the smaller, the wider the margin.
    pub cost: f64,
    /// The scale on which weights are compared.
    pub scaling: Scaling,
    /// How many features each step drops.
    pub step: Step,
}

impl Selector for SvmRfe {
    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        let table = SvmTable::new(data, |data| self.scaling.table(&data.x), context)?;
        eliminate_varying(&mut Pairwise::new(&table, self.cost), &table.data, self.step, context)
    }
}

impl Ranker for Pairwise<'_> {
    fn importances(&mut self, alive: &[usize], _: &[usize], context: &Context) -> Result<Vec<f64>> {
        let mut squares = vec![0.0; alive.len()];
        self.fit(alive, context, |weights, _| {
            squares.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * weight);
        })?;
        Ok(squares)
    }
}
