//! Any of the learners, chosen at run time.

use serde::{Deserialize, Serialize};

use super::blend::{Blend, BlendModel};
use super::forest::{Forest, ForestModel};
use super::knn::{Knn, KnnModel};
use super::logistic::{Logistic, LogisticModel};
use super::one_vs_rest::{OneVsRest, OneVsRestModel};
use super::regressor::{Regressor, RegressorModel};
use super::ridge::Ridge;
use super::svm::{Svm, SvmModel};
use super::{Learner, Model};
use crate::data::{Scores, View};
use crate::linear::Lines;
use crate::target::Training;
use crate::transform::scale::Scaling;
use crate::{Context, Result};

/// A learner with its settings.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant is named after what it holds")]
pub enum AnyLearner {
    Forest(Forest),
    Knn(Knn),
    Svm(Svm),
    Logistic(Logistic),
    Blend(Blend),
    Regressor(Regressor),
    OneVsRest(Box<OneVsRest<AnyLearner>>),
}

/// Any fitted learner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "each variant is named after what it holds")]
pub enum AnyModel {
    Forest(ForestModel),
    Knn(KnnModel),
    Svm(SvmModel),
    Logistic(LogisticModel),
    Blend(BlendModel),
    Regressor(RegressorModel),
    OneVsRest(OneVsRestModel<AnyModel>),
}

impl Learner for AnyLearner {
    type Model = AnyModel;

    fn fit(&self, data: &Training, context: &Context) -> Result<AnyModel> {
        match self {
            Self::Forest(learner) => learner.fit(data, context).map(AnyModel::Forest),
            Self::Knn(learner) => learner.fit(data, context).map(AnyModel::Knn),
            Self::Svm(learner) => learner.fit(data, context).map(AnyModel::Svm),
            Self::Logistic(learner) => learner.fit(data, context).map(AnyModel::Logistic),
            Self::Blend(learner) => learner.fit(data, context).map(AnyModel::Blend),
            Self::Regressor(learner) => learner.fit(data, context).map(AnyModel::Regressor),
            Self::OneVsRest(learner) => learner.fit(data, context).map(AnyModel::OneVsRest),
        }
    }

    fn gives_margins(&self) -> bool {
        matches!(self, Self::Svm(_))
    }
}

impl AnyLearner {
    /// The same, with at most so many `trees` if it is a blend, whose linear model steadies a small forest.
    pub fn with_at_most(&self, trees: usize) -> Self {
        let small = |forest: Forest| Forest { trees: forest.trees.min(trees), ..forest };
        match self {
            Self::Blend(Blend(forest)) => Self::Blend(Blend(small(*forest))),
            Self::Regressor(Regressor { linear: linear @ Some(_), forest }) => {
                Self::Regressor(Regressor { linear: *linear, forest: forest.map(small) })
            }
            other => other.clone(),
        }
    }

    /// The plain linear model to set beside it, unless it is one. One model `for_each_class` never is.
    pub fn plain(&self, for_each_class: bool) -> Option<Self> {
        match self {
            Self::Logistic(_) | Self::Svm(_) | Self::Regressor(Regressor { forest: None, .. })
                if !for_each_class =>
            {
                None
            }
            Self::Regressor(_) => Some(Self::Regressor(Regressor {
                linear: Some(Ridge { scalings: &[Scaling::Standard] }),
                forest: None,
            })),
            _ => Some(Self::Logistic(Logistic { cost: 1.0, scaling: Scaling::Standard })),
        }
    }
}

impl AnyModel {
    /// If it is linear: its log odds, its number or its risk score, and the score above which a risk is high. Two classes
    /// have one sum, for the second.
    pub(crate) fn lines(&self) -> Option<(Lines, Option<f64>)> {
        let map = match self {
            Self::Logistic(model) => &model.0,
            Self::Svm(model) if model.0.n_classes == 2 => &model.0,
            Self::Regressor(model) => return model.line(),
            _ => return None,
        };
        Some((map.map.lines().filter(|_| map.classes.len() == map.n_classes)?, None))
    }

    fn inner(&self) -> &dyn Model {
        match self {
            Self::Forest(model) => model,
            Self::Knn(model) => model,
            Self::Svm(model) => model,
            Self::Logistic(model) => model,
            Self::Blend(model) => model,
            Self::Regressor(model) => model,
            Self::OneVsRest(model) => model,
        }
    }
}

impl Model for AnyModel {
    fn scores(&self, x: &View) -> Scores {
        self.inner().scores(x)
    }

    fn is_sound(&self, n_features: usize, width: usize) -> bool {
        self.inner().is_sound(n_features, width)
    }
}
