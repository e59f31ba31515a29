//! The solvers that the linear learners and selectors share.
//!
//! Coefficients for several outputs are stored feature by feature; values for rows are stored output by output.

mod design;
mod gram;
mod lbfgs;
mod loss;
mod map;
mod pairwise;
mod path;
mod smo;
mod table;

pub(crate) use design::Design;
pub(crate) use gram::{Cholesky, Gram, MAX_GRAM_ROWS, suits_dual};
pub(crate) use lbfgs::Primal;
pub(crate) use loss::{Responses, Softmax, Squares};
pub(crate) use map::LinearMap;
pub(crate) use pairwise::{Pairwise, pairs};
pub use path::Path;
pub(crate) use table::SvmTable;
