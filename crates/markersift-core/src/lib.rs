//! The algorithms of markersift. The crate `markersift` exports the part that stays the same between releases.

pub mod balance;
pub mod context;
pub mod data;
mod error;
pub mod kernels;
pub mod learn;
pub mod linear;
pub mod pipeline;
pub mod predictor;
pub mod prepare;
pub mod random;
pub mod results;
pub mod run;
pub mod select;
pub mod settings;
#[doc(hidden)]
pub mod simulate;
mod stored;
pub mod validate;

pub use context::{Context, Monitor};
pub use data::{Dataset, Matrix, Table};
pub use error::{Error, Result, did_you_mean};
pub use predictor::{Cohort, Predictions, Predictor};
pub use results::Results;
pub use run::{Plan, Run};
pub use settings::{Goal, Settings};
pub use stored::Stored;

/// The version of this release.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Lets serde store a type as the text that users type, given `FromStr` and `Display`.
macro_rules! serde_as_text {
    ($name:ty) => {
        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    };
}
pub(crate) use serde_as_text;

/// Declares an enum whose variants users type, and files store, as kebab-case words.
macro_rules! words {
    ($declaration:item) => {
        #[derive(
            Clone,
            Copy,
            Debug,
            PartialEq,
            Eq,
            serde::Serialize,
            serde::Deserialize,
            strum::Display,
            strum::EnumString,
            strum::VariantNames,
        )]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        $declaration
    };
}
pub(crate) use words;
