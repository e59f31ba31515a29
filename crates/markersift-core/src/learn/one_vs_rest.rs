//! The classifier of IEFS: a two-class model for each class, on that class's own features and resampled rows.
//!
//! Cost: one fit a class, on up to twice the rows.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::logistic::{Logistic, LogisticModel};
use super::{Learner, Model, Scores};
use crate::data::{Matrix, Training, View};
use crate::select::iefs::{ClassFeatures, ClassPanel};
use crate::{Context, Result};

crate::words! {
    /// How the classes' models decide together.
    #[derive(Default)]
    pub enum Vote {
        /// Each class gets its own model's score.
        #[default]
        Score,
        /// Each model claims the row or does not. A row that none claims gets the classes' shares of the training rows.
        Hard,
    }
}

/// Learns from the rows that the selection saw, with the columns of `features.panel` followed by any covariates.
/// Every class uses the covariates.
#[derive(Clone, Copy, Debug)]
pub struct OneVsRest<'a, L> {
    /// Fits each two-class problem.
    pub learner: &'a L,
    /// How the models decide together.
    pub vote: Vote,
    /// Maps each model's log odds to a scale that the classes share, as Platt (1999) does. Margins need it, since each
    /// SVM has its own unit.
    pub calibration: Option<Logistic>,
    /// The problems, from the selection.
    pub classes: &'a [ClassPanel],
    /// The features of each problem.
    pub features: &'a ClassFeatures,
}

/// A fitted model for each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OneVsRestModel<M> {
    vote: Vote,
    class_sizes: Vec<usize>,
    members: Vec<Member<M>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Member<M> {
    class: u8,
    columns: Vec<usize>,
    model: M,
    calibration: Option<LogisticModel>,
}

impl<L: Learner> Learner for OneVsRest<'_, L> {
    type Model = OneVsRestModel<L::Model>;

    fn fit(&self, data: &Training, context: &Context) -> Result<Self::Model> {
        let panel = &self.features.panel;
        let places: HashMap<usize, usize> = panel.iter().copied().zip(0..).collect();
        let problems = self.classes.par_iter().zip(&self.features.by_class);
        let members = problems.map(|(&ClassPanel { class, ref resampling, .. }, features)| {
            // A covariate's key is one that no feature has, whatever the size of the panel.
            let covariates = (panel.len()..data.n_features()).zip((0..usize::MAX).rev());
            let (columns, keys): (Vec<usize>, Vec<usize>) = features
                .iter()
                .map(|feature| (places[feature], *feature))
                .chain(covariates)
                .unzip();
            let rows =
                resampling.apply(&data.one_against_rest(class).with_features(&columns), &keys);
            let (rows, context) = (rows.training(), &context.child(class.into()));
            let model = self.learner.fit(&rows, context)?;
            let calibration = self.calibration.map(|logistic| {
                let odds = log_odds(&model.scores(&rows.x));
                logistic.fit(&Training { x: View::new(&odds), ..rows.clone() }, context)
            });
            Ok(Member { class, columns, model, calibration: calibration.transpose()? })
        });
        let members = members.collect::<Result<_>>()?;
        Ok(OneVsRestModel { vote: self.vote, class_sizes: data.class_sizes(), members })
    }
}

/// The second class's log odds, as one finite feature.
fn log_odds(scores: &Scores) -> Matrix {
    let log = |row, class: usize| libm::log(scores.row(row)[class].max(1e-300));
    Matrix::from_fn(scores.rows().len(), 1, |row, _| (log(row, 1) - log(row, 0)) as f32)
}

impl<M: Model> Model for OneVsRestModel<M> {
    fn scores(&self, x: &View) -> Scores {
        let n_classes = self.class_sizes.len();
        let mut weights = vec![0.0; x.n_rows() * n_classes];
        for Member { class, columns, model, calibration } in &self.members {
            let mut scores = model.scores(&x.with_columns(columns));
            if let Some(calibration) = calibration {
                scores = calibration.scores(&View::new(&log_odds(&scores)));
            }
            for (weights, scores) in weights.chunks_mut(n_classes).zip(scores.rows()) {
                let claims = f64::from(scores[1] > scores[0]);
                let (rest, own) = match self.vote {
                    Vote::Score => (scores[0], scores[1]),
                    Vote::Hard => (1.0 - claims, claims),
                };
                if n_classes == 2 {
                    weights.fill(rest);
                }
                weights[usize::from(*class)] = own;
            }
        }
        for unclaimed in weights.chunks_mut(n_classes).filter(|row| row.iter().all(|&w| w == 0.0)) {
            unclaimed.iter_mut().zip(&self.class_sizes).for_each(|(w, &size)| *w = size as f64);
        }
        Scores::normalised(n_classes, weights)
    }

    fn is_sound(&self, n_features: usize, n_classes: usize) -> bool {
        self.class_sizes.len() == n_classes
            && self.members.iter().all(|Member { class, columns, model, calibration }| {
                usize::from(*class) < n_classes
                    && columns.iter().all(|&column| column < n_features)
                    && model.is_sound(columns.len(), 2)
                    && calibration.as_ref().is_none_or(|calibration| calibration.is_sound(1, 2))
            })
    }
}
