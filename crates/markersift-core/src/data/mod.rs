//! Tables as users give them, the views that algorithms read, and the scores that models give.

mod cells;
mod codes;
mod dataset;
mod matrix;
mod names;
mod scores;
pub mod solve;
mod statistics;
mod tables;
mod tails;
mod view;

pub use crate::vocabulary::is_missing;
pub use cells::{Undetected, level_key, level_number, negate_cycles, typed_number};
pub use codes::missing_codes;
pub use dataset::{Annotation, Dataset, OutcomeKind, Signature, Table};
pub use matrix::Matrix;
pub use names::{list_some, list_up_to, unique_names, unversioned, with_repeats};
pub use scores::{IS_HIGH_RISK, RISK, RISK_SCORE, SURVIVAL_SCORES, Scores, first_max};
pub use statistics::{chi_squared_at, correlation, mean, median_of, quantile_of, rare_chi_squared};
pub use tables::{Block, Tables, qualified};
pub use tails::f_tail;
pub use view::{Column, View};
