//! Reading and writing `model.json` and `results.json`. What is read is checked, so nothing later can panic on it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::v1;
use crate::{Error, Result};

/// The version of the stored layouts that this release writes.
pub const FORMAT_VERSION: u32 = 2;

/// A kind of stored file.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum FileKind {
    /// `model.json`.
    Model,
    /// `results.json`.
    Result,
}

/// Something that is stored as JSON with a `format_version`.
pub trait Stored: Serialize + DeserializeOwned {
    /// Which file it is.
    const KIND: FileKind;

    /// Whether its parts fit together.
    fn is_sound(&self) -> bool;

    /// The JSON text.
    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }

    /// Reads JSON text of this or an earlier release.
    fn from_json(text: &[u8]) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct Head {
            format_version: u32,
        }
        let kind = Self::KIND;
        let damaged = |why: &dyn std::fmt::Display| {
            Error::Stored(format!("this is not a whole markersift {kind}: {why}"))
        };
        let Head { format_version } =
            serde_json::from_slice(text).map_err(|error| damaged(&error))?;
        let stored: serde_json::Result<Self> = match format_version {
            FORMAT_VERSION => serde_json::from_slice(text),
            1 => serde_json::from_slice::<Value>(text)
                .and_then(|old| v1::upgrade(kind, old))
                .and_then(serde_json::from_value),
            _ => {
                return Err(Error::Stored(format!(
                    "this {kind} has format version {format_version}, and this release reads 1 to {FORMAT_VERSION}; upgrade markersift"
                )));
            }
        };
        let stored = stored.map_err(|error| damaged(&error))?;
        if stored.is_sound() { Ok(stored) } else { Err(damaged(&"its parts do not fit together")) }
    }
}
