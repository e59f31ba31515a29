//! The stored record of a run, as `results.json` holds it, and the reading and writing of stored files.
//!
//! A record says what was done, in full. Nothing here knows a default or a method, so a later release cannot rewrite an
//! earlier run's history. Classes are numbered in the order of [`Input::classes`], and lists over samples follow
//! [`Input::samples`].

mod clinical;
mod external;
mod input;
mod panel;
mod performance;
mod results;
mod settings;
mod stored;
mod v1;
mod validation;

pub use crate::data::OutcomeKind;
pub use clinical::{
    Effect, FeatureEffect, Formula, FormulaTerm, LearningPoint, Risks, SignatureScore,
};
pub use external::{CohortScores, ExternalValidation, ExternalVerdict, Marker, Replication};
pub use input::{Class, FollowUp, Input, InputTable, Sample};
pub use panel::{FoldChoice, PanelFeature, Point, RuleChoice, StandIn, Tuning, VoteRow};
pub use performance::{ClassPerformance, Direction, Estimate, Headline, Metric, Performance};
pub use results::{Results, Verdict};
pub use settings::{
    AutoYesNo, Definition, Gaps, Glossary, Goal, LabelOptions, PipelineRecord, Protocol, Reference,
    SettingsRecord, SizeBy, as_typed,
};
pub use stored::{FORMAT_VERSION, FileKind, Stored};
pub use validation::{
    AtSpecificity, Baseline, Batch, ComparisonRow, Confounding, Permutation, Repeat, RiskGroup,
    RiskGroups, TableScore, Validation,
};
