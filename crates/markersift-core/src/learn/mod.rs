//! Learners: each turns training rows into a model that scores new rows.

pub mod any;
pub mod blend;
pub mod calibration;
pub mod forest;
pub mod knn;
pub mod logistic;
mod on_panel;
pub mod one_vs_rest;
mod quotas;
pub mod regressor;
pub mod ridge;
pub mod svm;
mod validate;

pub use on_panel::{OnPanel, PanelModel};
pub use validate::{cross_validate, fit_predict};

use crate::data::{Scores, View};
use crate::target::Training;
use crate::{Context, Result};

/// Fits a model to training rows alone.
pub trait Learner: Sync {
    /// The fitted type.
    type Model: Model;

    /// Learns from every row and column of `data`, with the rows counting by their weights.
    fn fit(&self, data: &Training, context: &Context) -> Result<Self::Model>;

    /// Whether its scores come from margins, which have another unit in each fit.
    fn gives_margins(&self) -> bool {
        false
    }
}

/// A fitted learner.
pub trait Model: Send + Sync {
    /// Scores rows that have the training rows' features, in the same order.
    /// A row's scores do not depend on the other rows.
    fn scores(&self, x: &View) -> Scores;

    /// Whether a model read from a file gives such rows `width` scores without panicking or hanging.
    fn is_sound(&self, n_features: usize, width: usize) -> bool;
}
