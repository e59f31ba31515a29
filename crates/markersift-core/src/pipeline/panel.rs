//! The leading features of a selection, and the classifier on them.

use super::{OnColumns, Task};
use crate::data::Training;
use crate::learn::classifier::{AnyModel, Kind};
use crate::learn::logistic::Logistic;
use crate::learn::one_vs_rest::{OneVsRest, Vote};
use crate::prepare::scale::Scaling;
use crate::select::Selection;
use crate::select::iefs::ClassFeatures;
use crate::settings::{Pipeline, Size};
use crate::{Context, Result};

/// Hardly a penalty, but it keeps the slope finite when the training rows are wholly apart.
const CALIBRATION_COST: f64 = 100.0;

/// The chosen features, best first, with each class's part of them where the method has such parts.
#[derive(Clone, Debug)]
pub struct Panel(pub ClassFeatures);

impl Panel {
    /// Takes `size` features, and at least one. `size` is no longer a rule.
    pub(super) fn new(selection: &Selection, size: Size) -> Self {
        let total = if let Size::Total(total) = size {
            total
        } else {
            selection.own_size.unwrap_or(1).max(1)
        };
        Self(match size {
            _ if selection.by_class.is_empty() => ClassFeatures {
                panel: selection.ranking.iter().copied().take(total).collect(),
                ..ClassFeatures::default()
            },
            Size::PerClass(size) => ClassFeatures::per_class(selection, Some(size)),
            Size::Own => ClassFeatures::per_class(selection, None),
            _ => ClassFeatures::in_total(selection, total),
        })
    }

    /// The features.
    pub fn features(&self) -> &[usize] {
        &self.0.panel
    }

    /// Fits the pipeline's classifier to the `rows` that `selection` was made from.
    pub(super) fn learn(
        &self,
        pipeline: &Pipeline,
        selection: &Selection,
        task: &Task,
        rows: &Training,
        context: &Context,
    ) -> Result<OnColumns> {
        let learner = &pipeline.learner();
        if selection.by_class.is_empty() {
            return task.learn(learner, self.features(), rows, context);
        }
        let votes_by_margin = learner.kind == Kind::Svm
            && pipeline.vote == Vote::Score
            && selection.by_class.len() > 1;
        let calibration = Logistic {
            cost: CALIBRATION_COST,
            balanced: pipeline.is_balanced(),
            scaling: Scaling::Standard,
        };
        let ensemble = OneVsRest {
            calibration: votes_by_margin.then_some(calibration),
            learner,
            vote: pipeline.vote,
            classes: &selection.by_class,
            features: &self.0,
        };
        let OnColumns { columns, model } = task.learn(&ensemble, self.features(), rows, context)?;
        Ok(OnColumns { columns, model: AnyModel::OneVsRest(model) })
    }
}
