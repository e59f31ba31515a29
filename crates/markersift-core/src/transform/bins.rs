//! Turns numbers into bins, for the filters that count.
//!
//! Cost: a sort of each column, or one pass for equal widths.

use super::mdl::Mdl;
use crate::kernels::count::{Counter, Variable, range};
use crate::kernels::level;
use crate::kernels::tile::Tile;

crate::words! {
    /// Where the cuts between bins go.
    #[derive(Default)]
    pub enum Binning {
        /// Where they tell the classes apart well enough to pay for themselves, which may be nowhere.
        #[default]
        Mdl,
        /// At the gaps between distinct values that are nearest to the quantiles.
        EqualFrequency,
        /// Evenly over the range.
        EqualWidth,
    }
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

/// Bins columns of the same labelled rows, with its own working space.
pub(crate) struct Binner<'a> {
    bins: Bins,
    counter: &'a Counter,
    y: &'a [u8],
    class: &'a Variable,
    mdl: Mdl<'a>,
    table: Vec<u32>,
}

impl<'a> Binner<'a> {
    /// `class` is `y` as a variable.
    pub fn new(bins: Bins, counter: &'a Counter, y: &'a [u8], class: &'a Variable) -> Self {
        Self { bins, counter, y, class, mdl: Mdl::new(counter, y), table: Vec::new() }
    }

    /// Sets each column's information with the class. With `keep`, also returns the columns in bins.
    pub fn bin(&mut self, tile: &Tile, keep: bool, relevance: &mut [i64]) -> Vec<Variable> {
        let (counter, count) = (self.counter, usize::from(self.bins.count));
        let (mut kept, mut values, mut cuts) = (Vec::new(), Vec::new(), Vec::new());
        let read = |tile: &Tile, lane, values: &mut Vec<f32>| {
            values.clear();
            values.extend(tile.column(lane));
        };
        if self.bins.binning == Binning::Mdl {
            tile.runs(level(), self.y, |lane, runs| {
                cuts.clear();
                relevance[lane] = self.mdl.cuts(runs, &mut cuts);
                if keep {
                    read(tile, lane, &mut values);
                    kept.push(counter.cut(&values, &cuts));
                }
            });
            return kept;
        }
        let sorted = (self.bins.binning == Binning::EqualFrequency).then(|| tile.sorted(level()));
        for (lane, relevance) in relevance.iter_mut().enumerate() {
            read(tile, lane, &mut values);
            let cuts = match &sorted {
                Some(sorted) => equal_frequencies(&sorted.column(lane).collect::<Vec<_>>(), count),
                None => equal_widths(&values, count),
            };
            let column = counter.cut(&values, &cuts);
            *relevance = counter.information(self.class, &column, &mut self.table);
            kept.extend(keep.then_some(column));
        }
        kept
    }
}

fn equal_frequencies(sorted: &[f32], count: usize) -> Vec<f32> {
    let gaps: Vec<usize> = (1..sorted.len()).filter(|&at| sorted[at - 1] < sorted[at]).collect();
    let nearest = |bin: usize| {
        let target = bin * sorted.len();
        let above = gaps.partition_point(|gap| gap * count < target);
        let around = gaps[above.saturating_sub(1)..].iter().take(2);
        around.min_by_key(|&gap| (gap * count).abs_diff(target))
    };
    let mut cuts: Vec<f32> = (1..count).filter_map(nearest).map(|gap| sorted[gap - 1]).collect();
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
