//! Turns numbers into bins, for the filters that count.
//!
//! Cost: a sort of each column, or one pass for equal widths.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use super::mdl::Mdl;
use crate::data::{Matrix, View};
use crate::kernels::count::{Counter, range};
use crate::kernels::level;
use crate::kernels::sort::{Cell, sort_columns};

/// Where the cuts between bins go.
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
pub enum Binning {
    /// Where they tell the classes apart well enough to pay for themselves, which may be nowhere.
    #[default]
    Mdl,
    /// At the gaps between distinct values that are nearest to the quantiles.
    EqualFrequency,
    /// Evenly over the range.
    EqualWidth,
}

/// A way to bin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bins {
    /// Where the cuts go.
    pub binning: Binning,
    /// The number of bins of equal frequency or width.
    pub count: u8,
}

impl Default for Bins {
    fn default() -> Self {
        Self { binning: Binning::default(), count: 10 }
    }
}

impl Bins {
    /// Calls `visit(values, cuts)` for each column in turn. A value's bin is the number of cuts below it.
    pub(crate) fn cut_columns(
        self,
        x: &Matrix,
        y: &[u8],
        n_classes: usize,
        counter: &Counter,
        mut visit: impl FnMut(&[f32], &[f32]),
    ) {
        let (columns, count) = (0..x.n_columns(), usize::from(self.count));
        if self.binning == Binning::EqualWidth {
            return columns.for_each(|j| visit(x.column(j), &equal_widths(x.column(j), count)));
        }
        let (mut mdl, mut cuts) = (Mdl::new(counter, y, n_classes), Vec::new());
        sort_columns(level(), &View::new(x), columns, |j, cells| {
            cuts.clear();
            match self.binning {
                Binning::Mdl => mdl.cuts(cells, &mut cuts),
                _ => cuts = equal_frequencies(cells, count),
            }
            visit(x.column(j), &cuts);
        });
    }
}

fn equal_frequencies(cells: &[Cell], count: usize) -> Vec<f32> {
    let gaps: Vec<usize> = (1..cells.len()).filter(|&at| !cells[at - 1].ties(cells[at])).collect();
    let nearest = |bin: usize| {
        let target = bin * cells.len();
        let above = gaps.partition_point(|gap| gap * count < target);
        let around = gaps[above.saturating_sub(1)..].iter().take(2);
        around.min_by_key(|&gap| (gap * count).abs_diff(target))
    };
    let mut cuts: Vec<f32> =
        (1..count).filter_map(nearest).map(|gap| cells[gap - 1].value()).collect();
    cuts.dedup();
    cuts
}

/// As in praznik, the range is widened by a thousandth at each end unless one of them is zero,
/// and a value on an edge goes to the upper bin.
fn equal_widths(values: &[f32], count: usize) -> Vec<f32> {
    let (min, max) = range(level(), values);
    let (min, max) = (f64::from(min), f64::from(max));
    let margin = if min.abs().min(max.abs()) < f64::EPSILON { 0.0 } else { 1e-3 };
    let low = min - margin * (max - min);
    let high = max + margin * (max - low);
    let last_below = |bin: usize| {
        let edge = low + (high - low) * bin as f64 / count as f64;
        if f64::from(edge as f32) < edge { edge as f32 } else { (edge as f32).next_down() }
    };
    (1..count).map(last_below).collect()
}
