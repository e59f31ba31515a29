//! The register of models for a number or survival.

use super::classifiers::forest;
use super::papers::{BREIMAN, COX, define};
use super::reader::Reader;
use crate::Result;
use crate::learn::any::AnyLearner;
use crate::learn::regressor::Regressor;
use crate::learn::ridge::Ridge;
use crate::schema::{Definition, OutcomeKind};
use crate::transform::scale::Scaling;

crate::words! {
    /// A regressor, by its name.
    pub enum RegressorKind {
        Linear,
        Forest,
        Blend,
    }
}

impl RegressorKind {
    pub fn build(self, options: &mut Reader) -> Result<AnyLearner> {
        let ridge = |scalings| Some(Ridge { scalings });
        Ok(AnyLearner::Regressor(match self {
            Self::Linear => Regressor { linear: ridge(&[Scaling::Standard]), forest: None },
            Self::Forest => Regressor { linear: None, forest: Some(forest(options)?) },
            Self::Blend => Regressor {
                linear: ridge(&[Scaling::Standard, Scaling::Rank]),
                forest: Some(forest(options)?),
            },
        }))
    }

    /// Words that complete "The regressor was".
    pub fn definition(self, outcome: OutcomeKind) -> Definition {
        let (linear, forest, papers) = match outcome {
            OutcomeKind::Survival => (
                "a ridge-penalised Cox model (Cox 1972) with Efron's method for ties",
                "a random forest (Breiman 2001) of {trees} trees on log-rank scores",
                &[COX][..],
            ),
            _ => ("a ridge regression", "a random forest (Breiman 2001) of {trees} trees", &[][..]),
        };
        let free = "whose penalty grew with the share that a pilot fit left unexplained, and spared any covariates";
        match self {
            Self::Linear => define(&format!("{linear} on standardised values, {free}"), papers),
            Self::Forest => define(forest, &[BREIMAN]),
            Self::Blend => define(
                &format!(
                    "a blend of {forest} and {linear} on standardised or rank-normalised values, {free}"
                ),
                &[papers, &[BREIMAN]].concat(),
            ),
        }
    }
}
