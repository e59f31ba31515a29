//! Finds small biomarker panels in wide biological tables, with an honest score.
//!
//! This crate is the command line, and the supported Rust interface: read or build a [`Dataset`], make a [`Plan`]
//! from it and some [`Settings`], and run it.
//!
//! ```
//! use markersift::{Cohort, Goal, Monitor, Plan, ReadOptions, Settings};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
//! let options = ReadOptions { label: Some("mol.biol".into()), ..ReadOptions::default() };
//! let dataset = markersift::read("examples/leukaemia.csv.gz", &options)?.into_dataset()?;
//! let table = dataset.table.clone();
//!
//! // Options have the names and defaults of the command line.
//! let settings = Settings::parse(Goal::Select, &[("method", "mrmr"), ("size", "10")])?;
//! let run = Plan::new(dataset, settings)?.run(0, &Monitor::default())?;
//! assert_eq!(run.results.panel.len(), 10);
//! assert_eq!(run.results.has_signal(), Some(true));
//!
//! let predictions = run.predictor.expect("select gives a model").predict(Cohort::new(&table))?;
//! assert_eq!(predictions.scores.rows().len(), table.samples.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod cli;
mod commands;
pub mod folder;
mod lock;

pub use markersift_core::data::Annotation;
pub use markersift_core::message::{Message, Note, Part};
pub use markersift_core::schema as results;
pub use markersift_core::target::Observed;
pub use markersift_core::{
    Align, Cohort, Dataset, Error, ExternalValidation, Goal, Matrix, Monitor, OutcomeKind, Plan,
    Predictions, Predictor, Results, Run, Settings, Stored, Table,
};
pub use markersift_io::{ReadOptions, read};
