//! Steps that make values fit to learn from. Each is fitted to training rows alone.
//!
//! A [`Preparation`] is the chain that a table goes through before any method sees it. Scales and bins are fitted by the
//! methods that need them.

pub mod adjust;
pub mod bins;
mod chain;
pub mod covariates;
pub mod depth;
mod detection;
pub mod impute;
mod log;
mod mdl;
pub mod reference;
pub mod scale;
mod thin;
mod values;
pub mod within;

pub use chain::{Assay, Preparation, Recipe};
pub use values::{Values, WholeTable};
