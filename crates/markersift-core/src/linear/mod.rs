//! The solvers that the linear learners and selectors share.
//!
//! Coefficients for several outputs are stored feature by feature; values for rows are stored output by output.

mod design;
mod gradient;
mod gram;
mod lbfgs;
mod loss;
mod map;
mod pairwise;
mod path;
mod ridge;
mod smo;
mod table;
mod unit;

pub(crate) use design::Design;
pub(crate) use gram::{Cholesky, Gram, MAX_GRAM_ROWS, suits_dual};
pub(crate) use lbfgs::Primal;
pub(crate) use loss::{Responses, likelihood};
pub(crate) use map::{ClassMap, LinearMap, Lines};
pub(crate) use pairwise::{Pairwise, pairs};
pub use path::Path;
pub(crate) use ridge::RidgeSolver;
pub(crate) use table::SvmTable;
pub(crate) use unit::UnitColumns;
