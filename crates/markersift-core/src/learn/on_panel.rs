//! A panel and a learner are a learner.

use super::{Learner, Model};
use crate::data::{Matrix, Scores, View};
use crate::target::Training;
use crate::transform::Preparation;
use crate::{Context, Result};

/// Learns from some of the candidates, and from the covariates.
#[derive(Clone, Debug)]
pub struct OnPanel<L> {
    /// The candidates that it uses.
    pub panel: Vec<usize>,
    /// What is fitted to them.
    pub learner: L,
    /// Whether that sees their ranks within each sample.
    pub on_ranks: bool,
}

/// A model of some of a table's columns.
#[derive(Clone, Debug)]
pub struct PanelModel<M> {
    /// The panel, then the covariates.
    pub columns: Vec<usize>,
    /// What makes ranks of those, if anything.
    pub ranks: Option<Preparation>,
    /// The model of those.
    pub model: M,
}

impl<L: Learner> Learner for OnPanel<L> {
    type Model = PanelModel<L::Model>;

    fn fit(&self, data: &Training, context: &Context) -> Result<Self::Model> {
        let panel = data.with_panel(&self.panel);
        let (ranks, values) = self.on_ranks.then(|| Preparation::of_ranks(&panel)).unzip();
        let values = values.or_else(|| constant_if_empty(&panel.x));
        let x = values.as_ref().map_or_else(|| panel.x.clone(), View::new);
        let model = self.learner.fit(&panel.with_values(x), &context.named("learn"))?;
        Ok(PanelModel { columns: data.model_columns(&self.panel), ranks, model })
    }
}

impl<M: Model> Model for PanelModel<M> {
    fn scores(&self, x: &View) -> Scores {
        let x = x.with_columns(&self.columns);
        match (&self.ranks, constant_if_empty(&x)) {
            (Some(ranks), _) => self.model.scores(&ranks.filled(&ranks.apply_alone(&x))),
            (_, Some(constant)) => self.model.scores(&View::new(&constant)),
            _ => self.model.scores(&x),
        }
    }

    fn is_sound(&self, n_features: usize, width: usize) -> bool {
        self.columns.iter().all(|&column| column < n_features)
            && self.model.is_sound(self.columns.len(), width)
    }
}

/// What a learner gets in place of no columns at all.
fn constant_if_empty(x: &View) -> Option<Matrix> {
    (x.n_columns() == 0).then(|| Matrix::from_fn(x.n_rows(), 1, |_, _| 0.0))
}
