//! Limits of detection. A faint sample falls under them more often, so its gaps show its level after any scaling.

use rayon::prelude::*;

use crate::data::{Column, View, correlation, mean, quantile_of};

/// The pattern of gaps is judged from so many features.
const SAMPLED: usize = 2000;

/// A reference needs so many features.
const ENOUGH: usize = 30;

/// A zero is a gap, unless it is a count, which thinning sees to.
fn is_gap(value: f32, are_counts: bool) -> bool {
    value.is_nan() || value == 0.0 && !are_counts
}

/// The `columns` without gaps, or all if those are too few. One that is cut off at a limit only seems steady.
pub fn always_detected(x: &View, columns: &[usize], are_counts: bool) -> Vec<usize> {
    let is_complete = |&j: &usize| !x.column(j).measured().any(|value| is_gap(value, are_counts));
    let complete: Vec<usize> =
        columns.par_iter().with_min_len(256).copied().filter(is_complete).collect();
    if complete.len() >= ENOUGH { complete } else { columns.to_vec() }
}

/// Whether samples with lower `levels` plainly have more gaps.
pub fn gaps_follow_level(x: &View, levels: &[f64], are_counts: bool) -> bool {
    let n_columns = x.n_columns().min(SAMPLED);
    let mut shares = vec![0.0; x.n_rows()];
    for j in 0..n_columns {
        for (share, value) in shares.iter_mut().zip(x.column(j).measured()) {
            *share += f64::from(is_gap(value, are_counts)) / n_columns as f64;
        }
    }
    let link = correlation(shares.iter().copied().zip(levels.iter().copied()));
    mean(shares) > 0.01 && link < -0.5
}

/// The limit of each column that has gaps: its least value. One that lies far above the others' tells no limit, as when
/// a protein is either abundant or absent, and is lowered to Tukey's outer fence.
pub fn limits(x: &View) -> Vec<Option<f32>> {
    let least: Vec<_> = (0..x.n_columns()).map(|j| least_if_gapped(x.column(j))).collect();
    let [low, high] = [0.25, 0.75]
        .map(|share| quantile_of(least.iter().flatten().map(|&value| f64::from(value)), share));
    let fence = (high * (high / low).powi(3)) as f32;
    least.into_iter().map(|value| Some(value?.min(fence))).collect()
}

fn least_if_gapped(column: Column) -> Option<f32> {
    let detected = || column.measured().filter(|&value| value > 0.0);
    detected().reduce(f32::min).filter(|_| detected().count() < column.measured().len())
}
