//! Reading and writing `model.json` and `results.json`. What is read is checked, so nothing later can panic on it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::results::{Performance, Results};
use crate::settings::Goal;
use crate::{Error, Result};

/// The version of the stored layouts that this release writes.
pub const FORMAT_VERSION: u32 = 1;

/// Something that is stored as JSON with a `format_version`.
pub trait Stored: Serialize + DeserializeOwned {
    /// What to call it in a message.
    const NAME: &str;

    /// Whether its parts fit together.
    fn is_sound(&self) -> bool;

    /// The JSON text.
    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }

    /// Reads JSON text of this or an earlier release.
    fn from_json(text: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            format_version: u32,
        }
        let damaged = |why: &dyn std::fmt::Display| {
            Error::Stored(format!("this is not a whole markersift {}: {why}", Self::NAME))
        };
        let Head { format_version } =
            serde_json::from_slice(text).map_err(|error| damaged(&error))?;
        if format_version > FORMAT_VERSION {
            return Err(Error::Stored(format!(
                "this {} has format version {format_version}, and this release reads up to {FORMAT_VERSION}; upgrade markersift",
                Self::NAME
            )));
        }
        let stored: Self = serde_json::from_slice(text).map_err(|error| damaged(&error))?;
        if stored.is_sound() { Ok(stored) } else { Err(damaged(&"its parts do not fit together")) }
    }
}

impl Stored for Results {
    const NAME: &str = "result";

    fn is_sound(&self) -> bool {
        let (n, k) = (self.input.samples.len(), self.input.classes.len());
        let is_class = |class: u8| usize::from(class) < k;
        let fits = |scores: &Performance| {
            scores.by_class.len() == k
                && scores.confusion.len() == k
                && scores.confusion.iter().all(|row| row.len() == k)
        };
        let input = k >= 2
            && n > 0
            && self.input.samples.iter().all(|sample| is_class(sample.class))
            && self.input.positive.is_none_or(is_class)
            && self.settings.check().is_ok();
        let validation = self.validation.as_ref().is_none_or(|validation| {
            let baselines = [Some(&validation.all_features), validation.covariates_alone.as_ref()];
            !validation.repeats.is_empty()
                && !validation.panel_sizes.is_empty()
                && baselines.into_iter().flatten().all(|baseline| fits(&baseline.performance))
                && validation.batches.iter().all(|batch| batch.class_sizes.len() == k)
                && validation.repeats.iter().all(|repeat| {
                    repeat.scores.has_shape(n, k)
                        && repeat.folds.len() == n
                        && repeat.folds.iter().all(|&fold| fold < validation.folds.len())
                })
        });
        let panel = self.panel.iter().all(|f| {
            is_class(f.marks) && f.values.len() == n && f.ranks.len() == self.members.len()
        });
        let tuning = self
            .tuning
            .iter()
            .flat_map(|tuning| &tuning.thresholds)
            .all(|row| row.sensitivities.len() == k);
        let comparison = self
            .comparison
            .iter()
            .all(|e| e.pipeline < self.settings.pipelines.len() && fits(&e.performance));
        let goal = match self.settings.goal {
            Goal::Select => !self.panel.is_empty(),
            Goal::Compare => self.winner().is_some() && self.performance.is_some(),
        };
        let headline = self.performance.iter().all(fits)
            && self.performance.is_some() == self.validation.is_some();
        input && validation && panel && tuning && comparison && goal && headline
    }
}
