//! A panel and a learner are a learner.

use super::{Learner, Model};
use crate::data::{Scores, View};
use crate::target::Training;
use crate::{Context, Result};

/// Learns from some of the candidates, and from the covariates.
#[derive(Clone, Debug)]
pub struct OnPanel<L> {
    /// The candidates that it uses.
    pub panel: Vec<usize>,
    /// What is fitted to them.
    pub learner: L,
}

/// A model of some of a table's columns.
#[derive(Clone, Debug)]
pub struct PanelModel<M> {
    /// The panel, then the covariates.
    pub columns: Vec<usize>,
    /// The model of those.
    pub model: M,
}

impl<L: Learner> Learner for OnPanel<L> {
    type Model = PanelModel<L::Model>;

    fn fit(&self, data: &Training, context: &Context) -> Result<Self::Model> {
        let model = self.learner.fit(&data.with_panel(&self.panel), &context.named("learn"))?;
        Ok(PanelModel { columns: data.model_columns(&self.panel), model })
    }
}

impl<M: Model> Model for PanelModel<M> {
    fn scores(&self, x: &View) -> Scores {
        self.model.scores(&x.with_columns(&self.columns))
    }

    fn is_sound(&self, n_features: usize, width: usize) -> bool {
        self.columns.iter().all(|&column| column < n_features)
            && self.model.is_sound(self.columns.len(), width)
    }
}
