//! The register of classifiers.

use super::keys::{COST, NEIGHBOURS, TREES};
use super::papers::{BREIMAN, define};
use super::reader::Reader;
use crate::Result;
use crate::learn::any::AnyLearner;
use crate::learn::blend::Blend;
use crate::learn::forest::Forest;
use crate::learn::knn::Knn;
use crate::learn::logistic::Logistic;
use crate::learn::svm::Svm;
use crate::schema::Definition;
use crate::transform::scale::Scaling;

crate::words! {
    /// A classifier, by its name.
    pub enum ClassifierKind {
        Forest,
        Knn,
        Svm,
        Logistic,
        Blend,
    }
}

impl ClassifierKind {
    pub fn build(self, options: &mut Reader) -> Result<AnyLearner> {
        Ok(match self {
            Self::Forest => AnyLearner::Forest(forest(options)?),
            Self::Knn => AnyLearner::Knn(Knn { neighbours: options.get(&NEIGHBOURS)? }),
            Self::Svm => AnyLearner::Svm(Svm { cost: options.get(&COST)? }),
            // On another platform ranks are rough, so the penalty is strong, and a rank that hardly varies is not stretched.
            Self::Logistic if options.is_on_ranks() => AnyLearner::Logistic(Logistic {
                cost: options.get_or(&COST, 0.3)?,
                scaling: Scaling::Range,
            }),
            Self::Logistic => AnyLearner::Logistic(Logistic {
                cost: options.get(&COST)?,
                scaling: Scaling::Standard,
            }),
            Self::Blend => AnyLearner::Blend(Blend(forest(options)?)),
        })
    }

    /// Words that complete "The classifier was".
    pub fn definition(self) -> Definition {
        match self {
            Self::Forest => define("a random forest (Breiman 2001) of {trees} trees", &[BREIMAN]),
            Self::Knn => define("a vote of the {neighbours} nearest neighbours", &[]),
            Self::Svm => define("a linear support vector machine", &[]),
            Self::Logistic => define("a penalised logistic regression", &[]),
            Self::Blend => define(
                "a blend of a random forest (Breiman 2001) of {trees} trees and a penalised logistic regression",
                &[BREIMAN],
            ),
        }
    }
}

pub fn forest(options: &mut Reader) -> Result<Forest> {
    Ok(Forest { trees: options.get(&TREES)?, ..Forest::default() })
}
