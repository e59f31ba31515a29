//! Ranks by one forest's mean fall in impurity (Breiman 2001). Cost: that of the forest.

use super::anova::f_scores;
use super::{Selection, Selector};
use crate::learn::forest::Forest;
use crate::target::Training;
use crate::{Context, Result};

/// With fewer features than this, fewer trees try each of them as often.
const WIDE: f64 = 3200.0;

/// The importances of a forest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Importance(pub Forest);

impl Selector for Importance {
    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        let share = (data.n_features() as f64 / WIDE).sqrt().clamp(0.25, 1.0);
        let forest = Forest { trees: (self.0.trees as f64 * share).ceil() as usize, ..self.0 };
        Ok(Selection::by_scores(forest.fit_with_oob(data, context)?.gini, &f_scores(data)))
    }
}
