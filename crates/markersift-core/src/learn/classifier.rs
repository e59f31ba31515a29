//! Any of the classifiers, chosen at run time.

use serde::{Deserialize, Serialize};

use super::forest::{Forest, ForestModel};
use super::knn::{Knn, KnnModel};
use super::logistic::{Logistic, LogisticModel};
use super::one_vs_rest::OneVsRestModel;
use super::svm::{Svm, SvmModel};
use super::{Learner, Model, Scores};
use crate::data::{Training, View};
use crate::prepare::scale::Scaling;
use crate::{Context, Result};

/// Features chosen on the training rows part the classes better there than anywhere else, so the penalty is strong.
const BLEND_COST: f64 = 0.2;

crate::words! {
    /// A kind of classifier.
    pub enum Kind {
        /// A random forest.
        Forest,
        /// The nearest neighbours.
        Knn,
        /// A linear support vector machine.
        Svm,
        /// Logistic regression on standardised features.
        Logistic,
        /// The mean score of a forest and of logistic regression on rank-normalised features. They err differently.
        Blend,
    }
}

impl Kind {
    /// The options that the classifier reads.
    pub fn options(self) -> &'static [&'static str] {
        match self {
            Self::Forest | Self::Blend => &["trees"],
            Self::Knn => &["neighbours"],
            Self::Svm | Self::Logistic => &["cost"],
        }
    }
}

/// A classifier with its settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Classifier {
    /// Which one.
    pub kind: Kind,
    /// The forest. Its balancing holds for every kind.
    pub forest: Forest,
    /// The neighbours of KNN.
    pub neighbours: usize,
    /// The cost of the linear models.
    pub cost: f64,
}

/// Any fitted classifier.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "each variant is named after what it holds")]
pub enum AnyModel {
    Forest(ForestModel),
    Knn(KnnModel),
    Svm(SvmModel),
    Logistic(LogisticModel),
    Blend(Blend),
    OneVsRest(OneVsRestModel<AnyModel>),
}

impl Learner for Classifier {
    type Model = AnyModel;

    fn fit(&self, data: &Training, context: &Context) -> Result<AnyModel> {
        let (Self { forest, neighbours, cost, .. }, balanced) = (*self, self.forest.balanced);
        let logistic = |scaling, cost| Logistic { cost, balanced, scaling }.fit(data, context);
        Ok(match self.kind {
            Kind::Forest => AnyModel::Forest(forest.fit(data, context)?),
            Kind::Knn => AnyModel::Knn(Knn { neighbours, balanced }.fit(data, context)?),
            Kind::Svm => AnyModel::Svm(Svm { cost, balanced }.fit(data, context)?),
            Kind::Logistic => AnyModel::Logistic(logistic(Scaling::Standard, cost)?),
            Kind::Blend => AnyModel::Blend(Blend {
                forest: forest.fit(data, context)?,
                logistic: logistic(Scaling::Rank, BLEND_COST)?,
            }),
        })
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
            Self::OneVsRest(model) => model,
        }
    }
}

impl Model for AnyModel {
    fn scores(&self, x: &View) -> Scores {
        self.inner().scores(x)
    }

    fn is_sound(&self, n_features: usize, n_classes: usize) -> bool {
        self.inner().is_sound(n_features, n_classes)
    }
}

/// Two models whose scores are averaged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blend {
    forest: ForestModel,
    logistic: LogisticModel,
}

impl Model for Blend {
    fn scores(&self, x: &View) -> Scores {
        let (votes, second) = (self.forest.scores(x), self.logistic.scores(x));
        // Shares of votes are too timid. Squared, they weigh about as much as the other model's scores.
        let first = Scores::normalised(
            votes.n_classes(),
            votes.rows().flatten().map(|share| share * share).collect(),
        );
        let sums = first.rows().flatten().zip(second.rows().flatten()).map(|(a, b)| a + b);
        Scores::normalised(first.n_classes(), sums.collect())
    }

    fn is_sound(&self, n_features: usize, n_classes: usize) -> bool {
        self.forest.is_sound(n_features, n_classes) && self.logistic.is_sound(n_features, n_classes)
    }
}
