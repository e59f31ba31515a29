//! Any selector, chosen at run time, on the scale that it ranks on.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::{Selection, Selector, SizeScores, Traits};
use crate::data::View;
use crate::resample::Split;
use crate::target::Training;
use crate::transform::scale::Scaling;
use crate::{Context, Result};

/// Settings that can be compared through a trait object. Deriving `PartialEq` and `Debug` gives it.
pub trait Comparable: Any + Debug + Send + Sync {
    /// Whether `other` is of the same type, and equal.
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Debug + Send + Sync + PartialEq> Comparable for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// A selector with its settings. Equal ones give equal selections.
#[derive(Clone, Debug)]
pub struct AnySelector {
    /// The scale that the values are put on first, if any.
    scaling: Option<Scaling>,
    inner: Arc<dyn Selector>,
}

impl AnySelector {
    /// `selector`, on the values as they are.
    pub fn new(selector: impl Selector) -> Self {
        Self { scaling: None, inner: Arc::new(selector) }
    }

    /// The same, on values that are scaled first.
    pub fn on(self, scaling: Scaling) -> Self {
        Self { scaling: Some(scaling), ..self }
    }
}

impl PartialEq for AnySelector {
    fn eq(&self, other: &Self) -> bool {
        self.scaling == other.scaling && (*self.inner).equals(&*other.inner)
    }
}

/// Does `work` on `data` on the scale `scaling`, and then frees the copy.
fn on_scale<T>(data: &Training, scaling: Option<Scaling>, work: impl FnOnce(&Training) -> T) -> T {
    match scaling {
        Some(scaling) => work(&data.with_values(View::new(&scaling.table(&data.x)))),
        None => work(data),
    }
}

impl Selector for AnySelector {
    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        on_scale(data, self.scaling, |data| self.inner.select(data, depth, context))
    }

    fn select_and_score(
        &self,
        split: &Split,
        within: Option<&Split>,
        depth: usize,
        context: &Context,
    ) -> Result<(Selection, Option<SizeScores>)> {
        match self.scaling {
            Some(_) => Ok((self.select(&split.train, depth, context)?, None)),
            None => self.inner.select_and_score(split, within, depth, context),
        }
    }

    fn traits(&self) -> Traits {
        self.inner.traits()
    }
}
