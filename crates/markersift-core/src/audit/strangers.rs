//! Whether a column's values could have come from the assay that gave the others.

use crate::data::{Column, View, mean, median_of, quantile_of};
use crate::target::Classes;

/// What is usual is judged from so many columns.
const SAMPLED: usize = 1000;
/// With fewer columns, nothing is usual.
const MIN_COLUMNS: usize = 10;

/// Fewer values can look odd by chance.
const MIN_VALUES: usize = 8;

/// What a table's columns are like.
pub struct Usual {
    /// Whether most hold a few small whole numbers, as genotypes and flags do.
    pub has_few_values: bool,
    /// Whether nearly all have fractions.
    has_fractions: bool,
    /// The means that are not far from the others', if those are on one scale.
    means: Option<(f64, f64)>,
    /// The deviations that are not far from the others'.
    deviations: (f64, f64),
    /// The typical ratio of a column's deviation to its mean.
    variation: f64,
    largest: f64,
}

fn mean_and_deviation(column: Column) -> (f64, f64) {
    let centre = mean(column.numbers());
    (centre, mean(column.numbers().map(|value| (value - centre).powi(2))).sqrt())
}

fn largest(column: Column) -> f64 {
    column.numbers().fold(0.0, |top, value| value.abs().max(top))
}

impl Usual {
    /// The columns of `x` stand in no telling order.
    pub fn new(x: &View) -> Self {
        let columns = || (0..x.n_columns().min(SAMPLED)).map(|j| x.column(j));
        let moments: Vec<(f64, f64)> = columns().map(mean_and_deviation).collect();
        // The strangers themselves must not widen what is usual.
        let tail = (3.5 / moments.len() as f64).clamp(0.02, 0.25);
        let [low, middle, high] = [tail, 0.5, 1.0 - tail]
            .map(|share| quantile_of(moments.iter().map(|&(mean, _)| mean), share));
        let [narrow, deviation] = [0.25, 0.75]
            .map(|share| quantile_of(moments.iter().map(|&(_, deviation)| deviation), share));
        let variation = median_of(moments.iter().map(|(mean, deviation)| deviation / mean.abs()));
        let (is_enough, reach) = (moments.len() >= MIN_COLUMNS, high - low + 4.0 * deviation);
        let is_even = (high - middle).max(middle - low)
            <= 4.0 * (high - middle).min(middle - low) + 3.0 * deviation;
        // Raw amounts span many orders, and so do measures in several units.
        let is_one_scale = deviation <= 3.0 * narrow && (low <= 0.0 || variation < 0.25);
        let n_whole = columns().filter(|column| column.is_whole()).count();
        let largest = quantile_of(columns().map(largest), 0.9);
        Self {
            has_few_values: 2 * n_whole > moments.len()
                && median_of(columns().map(self::largest)) <= 3.0,
            has_fractions: is_enough && n_whole <= (moments.len() / 10).max(3),
            means: (is_enough && is_even && is_one_scale).then_some((low - reach, high + reach)),
            deviations: (narrow / 3.0, 3.0 * deviation),
            variation: if is_enough { variation } else { 0.0 },
            largest,
        }
    }

    /// Whether a column is a flag among measurements, or varies far more or less than they do.
    pub fn is_unlike(&self, column: Column) -> bool {
        let varies_apart =
            || !(self.deviations.0..self.deviations.1).contains(&mean_and_deviation(column).1);
        self.has_fractions && column.is_whole() || self.means.is_some() && varies_apart()
    }

    /// Whether no value is larger than is usual.
    pub fn is_in_range(&self, column: Column) -> bool {
        largest(column) <= self.largest
    }

    /// A marker is no stranger: however far one class lies, another lies among the rest, or goes undetected.
    pub fn is_stranger(&self, column: Column, y: &Classes) -> bool {
        // Among measures in several units, some are reported in whole numbers.
        let is_rounded = || {
            self.has_fractions && is_dense(column) && (self.means.is_some() || is_numbering(column))
        };
        let is_odd = column.is_whole() && (is_rounded() || self.is_serial(column))
            || self.lies_apart(column, y);
        is_odd && column.numbers().count() >= MIN_VALUES && !column.may_have_undetected()
    }

    fn lies_apart(&self, column: Column, y: &Classes) -> bool {
        let Some((low, high)) = self.means else { return false };
        let is_apart = |value: f64| value < low || value > high;
        let class_is_apart = |class: u8| {
            let values = y.rows_of(class).into_iter().map(|row| f64::from(column.measured_at(row)));
            let values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
            !values.is_empty() && is_apart(mean(values))
        };
        let (centre, deviation) = mean_and_deviation(column);
        is_apart(centre)
            && !(self.deviations.0..self.deviations.1).contains(&deviation)
            && y.present().into_iter().all(class_is_apart)
    }

    /// Whether whole numbers run on as ids do, or are long and nearly equal.
    fn is_serial(&self, column: Column) -> bool {
        let (centre, deviation) = mean_and_deviation(column);
        let n = column.numbers().count();
        if centre > 1000.0 && deviation / centre < self.variation.min(0.5) / 30.0 {
            return true;
        }
        // Numbers that fill their range have this deviation, and counts would repeat among them.
        let is_tight = n >= 20 && (0.28..0.45).contains(&(deviation / n as f64));
        is_tight && distinct(column) == n
    }
}

fn distinct(column: Column) -> usize {
    let mut values: Vec<f64> = column.numbers().collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    values.len()
}

/// Whether whole numbers count up from 0 or 1, each for several samples, as those of plates do.
fn is_numbering(column: Column) -> bool {
    let count = distinct(column);
    largest(column) <= count as f64 && 3 * count <= column.numbers().count()
}

/// A rare feature can be whole by chance, and a flag may be a marker.
fn is_dense(column: Column) -> bool {
    2 * column.numbers().filter(|&value| value != 0.0).count() > column.measured().len()
        && distinct(column) >= 3
}
