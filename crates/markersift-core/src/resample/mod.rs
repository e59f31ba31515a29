//! Other sets of rows from the training rows: folds, shuffles, and samplers that even out the classes.

mod folds;
mod pairs;
pub mod permute;
mod resampling;
mod sampler;
mod smote;

pub use folds::{Folds, SMALL_TABLE, Split, map_parts};
pub use pairs::pairs_of_folds;
pub use resampling::{Resampled, Resampling};
pub use sampler::{Round, Sampler};
pub use smote::{NEIGHBOURS, few_neighbours_note};
