//! The algorithms of markersift. The crate `markersift` exports the part that stays the same between releases.
//!
//! `ARCHITECTURE.md` gives the modules from the bottom up. Each imports only those before it.

pub mod audit;
pub mod context;
pub mod data;
mod effects;
mod error;
pub mod kernels;
pub mod learn;
pub mod linear;
pub mod message;
pub mod metrics;
pub mod predict;
pub mod random;
pub mod resample;
pub mod run;
pub mod schema;
pub mod select;
pub mod settings;
#[doc(hidden)]
pub mod simulate;
mod study;
pub mod target;
pub mod transform;
pub mod tune;
pub mod vocabulary;
mod words;

pub use context::{Context, Monitor};
pub use data::{Dataset, Matrix, OutcomeKind, Table};
pub use error::{Error, Result, did_you_mean};
pub use predict::{Align, Cohort, Predictions, Predictor};
pub use run::{Plan, Run};
pub use schema::{ExternalValidation, Goal, Results, Stored};
pub use settings::Settings;
pub(crate) use words::{Word, words};

/// The version of this release.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
