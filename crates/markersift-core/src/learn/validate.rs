//! Fitting on some rows and scoring others. Every score that tunes or validates comes from here.

use super::{Learner, Model};
use crate::data::Scores;
use crate::metrics::OutOfFold;
use crate::resample::{Split, map_parts};
use crate::{Context, Result};

/// Fits `learner` to the training rows of `split`, and scores its test rows.
pub fn fit_predict(learner: &impl Learner, split: &Split, context: &Context) -> Result<Scores> {
    Ok(learner.fit(&split.train, context)?.scores(&split.test.x))
}

/// Predicts the test rows of each of `splits` with `learner(fold)`, which may bring what that fold has selected.
pub fn cross_validate<L: Learner>(
    splits: &[Split],
    learner: impl Fn(usize) -> L + Sync,
    context: &Context,
) -> Result<OutOfFold> {
    let scores = map_parts(&splits[0].train, splits.len(), |fold| {
        fit_predict(&learner(fold), &splits[fold], context)
    })?;
    let folds: Vec<_> = splits.iter().map(|split| &split.test_rows[..]).zip(&scores).collect();
    Ok(OutOfFold::pool(&folds))
}
