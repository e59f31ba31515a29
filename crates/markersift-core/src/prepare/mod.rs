//! Steps that make values fit to learn from.

pub mod bins;
mod mdl;
pub mod scale;

pub mod counts;
pub mod covariates;
pub mod depth;
pub mod impute;
