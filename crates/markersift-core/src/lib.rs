//! Finds small biomarker panels in wide tables, and says honestly how good they are.

pub mod context;
pub mod data;
mod error;
pub mod kernels;
pub mod learn;
pub mod prepare;
pub mod random;
pub mod select;
#[doc(hidden)]
pub mod simulate;

pub use context::Context;
pub use data::{Dataset, Matrix, Table};
pub use error::{Error, Result, did_you_mean};
