//! Tables as users give them, and the views that algorithms read.

mod dataset;
mod inspect;
mod labels;
mod matrix;
mod names;
mod training;
mod view;

pub use dataset::{Annotation, Dataset, Note, Table};
pub use inspect::{Inspection, identical_rows};
pub use labels::{LabelOptions, Labels, MAX_CLASSES, is_missing, level_key};
pub use matrix::Matrix;
pub use names::{date_warning, list_some, unique_names};
pub use training::Training;
pub use view::{Column, View};
