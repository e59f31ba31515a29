//! Steps that make values fit to learn from. Each is fitted to training rows alone.
//!
//! A [`Preparation`] is the chain that a table goes through before any method sees it. Scales and bins are fitted by the
//! methods that need them.

pub mod bins;
mod chain;
pub mod counts;
pub mod covariates;
pub mod depth;
pub mod impute;
mod mdl;
pub mod scale;

pub use chain::{Preparation, Recipe, Values};
