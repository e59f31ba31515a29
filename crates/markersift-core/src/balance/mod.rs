//! Samplers: each evens out the classes of the training rows.
//!
//! A sampler writes a [`Resampling`], a recipe that gives the resampled values of any column when they are needed.

mod resampling;
mod smote;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

pub use resampling::{Resampled, Resampling};
pub use smote::{NEIGHBOURS, few_neighbours_note};

use crate::data::Training;
use crate::{Context, Result};

/// How the classes are evened out.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Display,
    EnumString,
    VariantNames,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Sampler {
    /// Adds synthetic rows until each class is as large as the largest.
    #[default]
    Smote,
    /// Drops random rows until each class is as small as the smallest.
    Under,
    /// Leaves the rows as they are.
    None,
}

/// One of the equal steps that end with even classes.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// The number of this step, from 1.
    pub round: usize,
    /// The number of steps.
    pub rounds: usize,
    /// The features in which SMOTE measures distance.
    pub features: &'a [usize],
    /// Synthetic rows of earlier steps are neither seeds nor neighbours.
    pub originals_only: bool,
}

impl Step<'_> {
    /// Where a number that goes evenly from `start` to `end` stands after this step.
    pub fn between(&self, start: usize, end: usize) -> usize {
        let moved = (2 * self.round * start.abs_diff(end) + self.rounds) / (2 * self.rounds);
        if start < end { start + moved } else { start - moved }
    }
}

impl Sampler {
    /// Takes `resampling` of `data` one step further. Every step of a series takes the same `context`.
    pub fn advance(
        self,
        data: &Training,
        resampling: &mut Resampling,
        step: Step,
        context: &Context,
    ) -> Result<()> {
        let sizes = data.class_sizes();
        let present = || (0..=u8::MAX).zip(sizes.iter().copied()).filter(|&(_, size)| size > 0);
        let smallest = present().map(|(_, size)| size).min().unwrap_or(0);
        let largest = present().map(|(_, size)| size).max().unwrap_or(0);
        for (class, size) in present() {
            let context = context.child(class.into());
            match self {
                Self::Smote => {
                    let (size, context) = (step.between(size, largest), context.child(step.round));
                    smote::grow(data, resampling, class, size, step, &context)?;
                }
                Self::Under => {
                    shrink(data, resampling, class, step.between(size, smallest), &context)
                }
                Self::None => {}
            }
        }
        Ok(())
    }
}

/// Keeps `size` rows of `class`. Groups leave whole, in a random order; only the last to go may be split.
fn shrink(data: &Training, resampling: &mut Resampling, class: u8, size: usize, context: &Context) {
    let (mut members, others): (Vec<usize>, _) =
        resampling.kept.iter().partition(|&&row| data.y[row] == class);
    members.sort_by_cached_key(|&row| {
        let group = context.seed.child(data.groups[row] as usize);
        (group.0, group.child(row).0)
    });
    members.truncate(size);
    resampling.kept = [members, others].concat();
    resampling.kept.sort_unstable();
}
