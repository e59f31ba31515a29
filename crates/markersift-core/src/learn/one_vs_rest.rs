//! One against the rest: a two-class model for each class, on that class's own features and resampled rows.
//!
//! Cost: one fit a class, on up to twice the rows.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::logistic::{Logistic, LogisticModel};
use super::{Learner, Model};
use crate::data::Scores;
use crate::data::{Matrix, View};
use crate::resample::Resampling;
use crate::target::Training;
use crate::transform::scale::Scaling;
use crate::{Context, Result};

crate::words! {
    /// How the classes' models decide together.

    pub enum ClassVote {
        /// Each class gets its own model's score.

        Score,
        /// Each model claims the row or does not. A row that none claims gets the classes' shares of the training rows.
        Hard,
    }
}

/// Maps each model's margins to a scale that the classes share, as Platt (1999) does. The penalty is hardly one, but it
/// keeps the slope finite when the training rows are wholly apart.
const CALIBRATION: Logistic = Logistic { cost: 100.0, scaling: Scaling::Standard };

/// Learns from the rows that the problems were made for. Every class uses the covariates.
#[derive(Clone, Debug, PartialEq)]
pub struct OneVsRest<L> {
    /// Fits each two-class problem.
    pub learner: L,
    /// How the models decide together.
    pub vote: ClassVote,
    /// One for each class, or one in all for two classes.
    pub problems: Vec<ClassProblem>,
}

/// One class against the rest.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassProblem {
    /// The class.
    pub class: u8,
    /// The candidates that it uses.
    pub columns: Vec<usize>,
    /// For each of those, the number that settles its synthetic values.
    pub keys: Vec<usize>,
    /// The rows that it learns from.
    pub resampling: Resampling,
}

/// A fitted model for each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OneVsRestModel<M> {
    vote: ClassVote,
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

impl<L: Learner> Learner for OneVsRest<L> {
    type Model = OneVsRestModel<L::Model>;

    fn fit(&self, data: &Training, context: &Context) -> Result<Self::Model> {
        let members =
            self.problems.par_iter().map(|problem| self.fit_member(problem, data, context));
        let members = members.collect::<Result<_>>()?;
        Ok(OneVsRestModel { vote: self.vote, class_sizes: data.classes().sizes(), members })
    }
}

impl<L: Learner> OneVsRest<L> {
    fn fit_member(
        &self,
        problem: &ClassProblem,
        data: &Training,
        context: &Context,
    ) -> Result<Member<L::Model>> {
        let (class, columns) = (problem.class, data.model_columns(&problem.columns));
        // A covariate's key is one that no feature has, whatever the size of the panel.
        let keys: Vec<usize> =
            problem.keys.iter().copied().chain((0..usize::MAX).rev()).take(columns.len()).collect();
        let rows =
            problem.resampling.apply(&data.one_against_rest(class).with_features(&columns), &keys);
        let (rows, context) = (rows.training(), &context.child(class.into()));
        let model = self.learner.fit(&rows, context)?;
        let compares_margins = self.learner.gives_margins()
            && self.vote == ClassVote::Score
            && self.problems.len() > 1;
        let calibration = compares_margins.then(|| {
            let odds = log_odds(&model.scores(&rows.x));
            CALIBRATION.fit(&rows.with_values(View::new(&odds)), context)
        });
        Ok(Member { class, columns, model, calibration: calibration.transpose()? })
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
                    ClassVote::Score => (scores[0], scores[1]),
                    ClassVote::Hard => (1.0 - claims, claims),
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
