//! Presents a run's results, from the record alone: as a few lines of text, and as tables.

pub mod summary;
pub mod tables;
