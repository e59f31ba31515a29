//! Honest scores: folds, metrics with intervals, and checks on how far a panel can be trusted.

pub mod batch;
pub mod folds;
pub mod interval;
pub mod metrics;
pub mod permute;
pub mod stability;
pub mod winner;
