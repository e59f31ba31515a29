//! A feature's training values, kept as quantiles within each class, and what any mix of the classes makes of them.

use serde::{Deserialize, Serialize};

use crate::data::Column;
use crate::target::Classes;

/// So many evenly spaced values stand for a class.
const MOST_KEPT: usize = 64;

/// Ascending values for each class, or stratum. One in which the feature was never measured has none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Distribution(Vec<Vec<f32>>);

impl Distribution {
    pub fn new(column: Column, y: &Classes) -> Self {
        let of_class = |class: usize| {
            let rows = column.measured().zip(y.of_row.iter());
            let mut values: Vec<f32> = rows
                .filter(|(value, own)| usize::from(**own) == class && !value.is_nan())
                .map(|(value, _)| value + 0.0)
                .collect();
            values.sort_unstable_by(f32::total_cmp);
            let count = values.len().min(MOST_KEPT);
            (0..count).map(|place| values[(2 * place + 1) * values.len() / (2 * count)]).collect()
        };
        Self((0..y.count).map(of_class).collect())
    }

    pub fn by_class(&self) -> impl Iterator<Item = impl Iterator<Item = f64> + Clone> {
        self.0.iter().map(|values| values.iter().copied().map(f64::from))
    }

    /// The values when the classes have these shares. None if those classes have no value.
    pub fn mixed(&self, mix: &[f64]) -> Option<Mixture> {
        let classes = self.0.iter().zip(mix).filter(|(_, share)| **share > 0.0);
        Mixture::weighted(classes.flat_map(|(values, share)| {
            values.iter().map(move |&value| (value.into(), share / values.len() as f64))
        }))
    }

    pub fn is_sound(&self, n_classes: usize) -> bool {
        self.0.len() == n_classes && self.0.iter().flatten().all(|value| value.is_finite())
    }
}

/// Some values, each with a share.
pub(super) struct Mixture {
    values: Vec<f64>,
    /// The sum of the shares before each value, and then 1.
    below: Vec<f64>,
}

impl Mixture {
    /// Values that count equally, if there are any.
    pub fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        Self::weighted(values.map(|value| (value, 1.0)))
    }

    fn weighted(cells: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let mut cells: Vec<(f64, f64)> = cells.collect();
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (total, mut below) = (cells.iter().map(|(_, weight)| weight).sum::<f64>(), vec![0.0]);
        cells.iter().for_each(|(_, weight)| below.push(below[below.len() - 1] + weight / total));
        (!cells.is_empty())
            .then(|| Self { values: cells.into_iter().map(|(value, _)| value).collect(), below })
    }

    /// The share below `value`, and half of that which equals it.
    pub fn rank(&self, value: f64) -> f64 {
        let [less, up_to] = self.span(value);
        less.midpoint(up_to)
    }

    /// The least value with more than `share` at or below it.
    pub fn quantile(&self, share: f64) -> f64 {
        self.values[self.below[1..].partition_point(|&own| own <= share).min(self.values.len() - 1)]
    }

    /// The mean and the standard deviation.
    pub fn moments(&self) -> (f64, f64) {
        let cells = || {
            self.values
                .iter()
                .zip(self.below.windows(2))
                .map(|(value, ends)| (value, ends[1] - ends[0]))
        };
        let centre = self.values[0]
            + cells().map(|(value, share)| share * (value - self.values[0])).sum::<f64>();
        (centre, cells().map(|(value, share)| share * (value - centre).powi(2)).sum::<f64>().sqrt())
    }

    /// Whether one repeated value, such as a zero, has over a fifth.
    pub fn is_tied(&self) -> bool {
        let share = |pair: &[f64]| self.span(pair[0]);
        self.values
            .windows(2)
            .filter(|pair| pair[0] == pair[1])
            .map(share)
            .any(|[less, up_to]| up_to - less > 0.2)
    }

    fn span(&self, value: f64) -> [f64; 2] {
        [
            self.values.partition_point(|&own| own < value),
            self.values.partition_point(|&own| own <= value),
        ]
        .map(|place| self.below[place])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mix_weighs_each_class_whatever_its_size() {
        let mixed = Distribution(vec![vec![0.0, 0.0, 0.0], vec![4.0]]).mixed(&[1.0, 1.0]).unwrap();
        assert_eq!([0.0, 2.0, 4.0].map(|value| mixed.rank(value)), [0.25, 0.5, 0.75]);
        assert_eq!(
            (mixed.moments(), mixed.quantile(0.4), mixed.quantile(0.6)),
            ((2.0, 2.0), 0.0, 4.0)
        );
    }
}
