//! Any of the learners, chosen at run time.

use serde::{Deserialize, Serialize};

use super::blend::{Blend, BlendModel};
use super::forest::{Forest, ForestModel};
use super::knn::{Knn, KnnModel};
use super::logistic::{Logistic, LogisticModel};
use super::one_vs_rest::{OneVsRest, OneVsRestModel};
use super::regressor::{Regressor, RegressorModel};
use super::svm::{Svm, SvmModel};
use super::{Learner, Model};
use crate::data::{Scores, View};
use crate::target::Training;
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

impl AnyModel {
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
