//! Tables as users give them, and the views that algorithms read.

mod dataset;
mod matrix;
mod training;
mod view;

pub use dataset::{Annotation, Dataset, Note, Table};
pub use matrix::Matrix;
pub use training::Training;
pub use view::{Column, View};
