//! Columns that give a number or survival away: the outcome in other units, a cut of it, or another endpoint.

use crate::data::{Column, correlation, median_of};
use crate::target::{Survival, Target};

/// In fewer rows, a marker can follow the outcome exactly by chance.
const MIN_ROWS: usize = 16;

/// An outcome, ready to be held against many columns.
pub struct Outcomes<'a> {
    y: &'a Target,
    /// The numbers or the times.
    values: &'a [f64],
    /// The rows by those.
    order: Vec<usize>,
}

impl<'a> Outcomes<'a> {
    /// None for classes.
    pub fn new(y: &'a Target) -> Option<Self> {
        let values = match y {
            Target::Classes(_) => return None,
            Target::Numeric(y) => &y.values,
            Target::Survival(y) => &y.times,
        };
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        Some(Self { y, values, order })
    }

    /// Whether a column only rises with the number or the time, or only falls.
    pub fn is_followed_by(&self, column: Column) -> bool {
        let rows = self.order.iter().map(|&row| (self.values[row], column.measured_at(row)));
        let rows = rows.filter(|(_, value)| !value.is_nan());
        let (mut rises, mut falls) = (false, false);
        let is_monotone = rows.clone().zip(rows.clone().skip(1)).all(|(low, high)| {
            (rises, falls) = (rises || high.1 > low.1, falls || high.1 < low.1);
            !(rises && falls)
        });
        // A rare flag could lie at one end by chance.
        let middle = || median_of(column.numbers());
        let n_apart = |middle: f64| column.numbers().filter(|&value| value != middle).count();
        is_monotone && rows.count() >= MIN_ROWS && n_apart(middle()) >= MIN_ROWS / 4
    }

    /// Whether a column was made from the outcome. `is_foreign` says that its name or its values are unlike the table's.
    /// A gene may well order the deaths, but no measurement repeats a number.
    pub fn is_given_away_by(&self, column: Column, is_foreign: impl Fn() -> bool) -> bool {
        let link = |other: &dyn Fn(usize) -> f64| {
            let rows = column.measured().enumerate().filter(|(_, value)| !value.is_nan());
            correlation(rows.map(|(row, value)| (value.into(), other(row))))
        };
        let with_values = || link(&|row| self.values[row]);
        match self.y {
            _ if self.values.len() < MIN_ROWS => false,
            Target::Survival(y) if is_foreign() => {
                with_values().abs() > 0.5 || link(&|row| y.events[row].into()).abs() > 0.5
            }
            Target::Survival(y) => shares_times(column, y),
            _ => self.is_followed_by(column) || is_foreign() && with_values().abs() > 0.95,
        }
    }
}

/// Two endpoints end together for many samples, whatever their units.
fn shares_times(column: Column, y: &Survival) -> bool {
    let rows =
        column.measured().zip(y.times.iter()).filter(|&(value, &time)| value > 0.0 && time > 0.0);
    // The first rows tell, so a wide table costs little. Times that are equal themselves would agree by chance.
    let mut ratios: Vec<(f64, f64)> =
        rows.take(MIN_ROWS * 2).map(|(value, &time)| (f64::from(value) / time, time)).collect();
    ratios.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    ratios.dedup();
    let is_one_ratio = |run: &[(f64, f64)]| run[run.len() - 1].0 < 1.005 * run[0].0;
    let spans_times = |run: &[(f64, f64)]| run.iter().any(|a| run.iter().any(|b| a.1 > 1.5 * b.1));
    ratios.windows(MIN_ROWS / 2).any(|run| is_one_ratio(run) && spans_times(run))
}
