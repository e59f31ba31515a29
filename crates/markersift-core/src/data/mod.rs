//! Tables as users give them, the views that algorithms read, and the scores that models give.

mod cells;
mod dataset;
mod matrix;
mod names;
mod scores;
mod view;

pub use cells::{is_missing, level_key, level_number};
pub use dataset::{Annotation, Dataset, Table};
pub use matrix::Matrix;
pub use names::{list_some, list_up_to, unique_names};
pub use scores::{Scores, first_max, mean};
pub use view::{Column, View};
