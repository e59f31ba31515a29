//! Columns that give a number or survival away: the outcome in other units, a cut of it, or another endpoint.

use crate::data::{Column, correlation, median_of};
use crate::target::{Survival, Target};
use crate::vocabulary::{is_of_marker, mentions_an_endpoint};

/// In fewer rows, a marker can follow the outcome exactly by chance.
const MIN_ROWS: usize = 16;
/// Few markers are correlated so with a time or an event, and most other endpoints are.
const CLOSE: f64 = 0.5;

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
    fn is_followed_by(&self, column: Column) -> bool {
        let rows =
            self.order.iter().map(|&row| column.measured_at(row)).filter(|value| !value.is_nan());
        let (mut rises, mut falls) = (false, false);
        let is_monotone = rows.clone().zip(rows.clone().skip(1)).all(|(low, high)| {
            (rises, falls) = (rises || high > low, falls || high < low);
            !(rises && falls)
        });
        // A rare flag could lie at one end by chance.
        let middle = || median_of(column.numbers());
        let n_apart = |middle: f64| column.numbers().filter(|&value| value != middle).count();
        is_monotone && rows.count() >= MIN_ROWS && n_apart(middle()) >= MIN_ROWS / 4
    }

    /// Whether a column was made from the outcome. `is_foreign` says that its name or its values are unlike the table's.
    /// A gene may well order the deaths, but no measurement repeats a number.
    pub fn is_given_away_by(
        &self,
        column: Column,
        name: &str,
        is_foreign: impl Fn() -> bool,
    ) -> bool {
        match self.y {
            _ if self.values.len() < MIN_ROWS => false,
            Target::Survival(y) => {
                let is_odd =
                    || is_foreign() || column.numbers().all(|value| value == 0.0 || value == 1.0);
                mentions_an_endpoint(name) && is_odd()
                    || repeats_events(column, y)
                    || shares_times(column, y)
                    || is_foreign()
                        && self.link(column) > if is_of_marker(name) { 0.9 } else { CLOSE }
            }
            _ => self.is_followed_by(column) || is_foreign() && self.link(column) > 0.95,
        }
    }

    /// Whether a column that stays may yet be a leak.
    pub fn is_close_to(&self, column: Column, is_foreign: impl Fn() -> bool) -> bool {
        self.is_followed_by(column)
            || matches!(self.y, Target::Survival(_))
                && self.values.len() >= MIN_ROWS
                && is_foreign()
                && self.link(column) > CLOSE
    }

    /// A column's greatest correlation with the number, the time or the event, in either direction.
    fn link(&self, column: Column) -> f64 {
        let with = |other: &dyn Fn(usize) -> f64| {
            let rows = column.measured().enumerate().filter(|(_, value)| !value.is_nan());
            correlation(rows.map(|(row, value)| (value.into(), other(row)))).abs()
        };
        let with_events =
            if let Target::Survival(y) = self.y { with(&|row| y.events[row].into()) } else { 0.0 };
        with(&|row| self.values[row]).max(with_events)
    }
}

/// Whether a column is the status itself, or is filled only for the events or only for the censored.
fn repeats_events(column: Column, y: &Survival) -> bool {
    let is_mixed = || (MIN_ROWS / 2..=y.times.len() - MIN_ROWS / 2).contains(&y.n_events());
    let follows = |test: &dyn Fn(f32) -> bool| {
        let mut agree =
            column.measured().zip(y.events.iter()).map(|(value, &event)| test(value) == event);
        agree.next().is_some_and(|first| agree.all(|own| own == first))
    };
    (follows(&f32::is_nan) || follows(&|value| value == column.measured_at(0))) && is_mixed()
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
