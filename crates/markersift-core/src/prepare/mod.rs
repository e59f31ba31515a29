//! Steps that make values fit to learn from.

pub mod scale;

pub mod counts;
