//! The linear support vector machine (Cortes and Vapnik 1995, Mach. Learn. 20:273): for each pair of classes, the
//! minimum of ½ |w|² + C Σ weightᵢ max(0, 1 - yᵢ (w·xᵢ + b)), on features scaled to their training range.
//!
//! A class scores the logistic function of its worst margin against another, so one that wins all its pairs is
//! predicted. Cost: n² p for up to 2,048 rows, and otherwise n p K an iteration.

use serde::{Deserialize, Serialize};

use super::{Learner, Model};
use crate::data::Scores;
use crate::data::View;
use crate::kernels::{dense::exp, level};
use crate::linear::{ClassMap, LinearMap, Pairwise, SvmTable, pairs};
use crate::target::Training;
use crate::transform::scale::Scaler;
use crate::{Context, Result};

/// A linear SVM.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Svm {
    /// C, which is positive: the smaller, the wider the margin.
    pub cost: f64,
}

impl Learner for Svm {
    type Model = SvmModel;

    fn fit(&self, data: &Training, context: &Context) -> Result<SvmModel> {
        let scaler = Scaler::range(&data.x);
        let table = SvmTable::new(data, |data| scaler.apply(&data.x), context)?;
        let features: Vec<usize> = (0..data.n_features()).collect();
        let n_pairs = pairs(data.classes().present().len()).count();
        let (mut weights, mut biases) = (vec![0.0; features.len() * n_pairs], Vec::new());
        Pairwise::new(&table, self.cost).fit(&features, context, |fitted, bias| {
            weights.chunks_mut(n_pairs).zip(fitted).for_each(|(all, &w)| all[biases.len()] = w);
            biases.push(bias);
        })?;
        Ok(SvmModel(ClassMap::new(data.classes(), LinearMap { scaler, weights, biases })))
    }
}

/// A fitted [`Svm`]. Its scores order the rows, but are not probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SvmModel(pub(super) ClassMap);

impl Model for SvmModel {
    fn scores(&self, x: &View) -> Scores {
        let (n, ClassMap { n_classes, classes, map }) = (x.n_rows(), &self.0);
        let margins = map.outputs(x);
        let mut scores = vec![0.0; n * n_classes];
        for (row, scores) in scores.chunks_mut(*n_classes).enumerate() {
            let mut worst = vec![f64::INFINITY; classes.len()];
            for (pair, (first, second)) in pairs(classes.len()).enumerate() {
                worst[first] = worst[first].min(-margins[pair * n + row]);
                worst[second] = worst[second].min(margins[pair * n + row]);
            }
            exp(level(), &mut worst);
            for (&class, odds) in classes.iter().zip(worst) {
                scores[usize::from(class)] = odds / (1.0 + odds);
            }
        }
        Scores::normalised(*n_classes, scores)
    }

    fn is_sound(&self, n_features: usize, n_classes: usize) -> bool {
        let present = self.0.classes.len();
        self.0.is_sound(n_features, n_classes, present * present.saturating_sub(1) / 2)
    }
}
