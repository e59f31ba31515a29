//! Axes that take any number: what lies outside is drawn at the edge.

use std::ops::Range;

use markersift_core::schema::Metric;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

use super::font;
use crate::{numbers, printable};

/// A scale with its ticks and title.
#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub(super) title: String,
    pub(super) has_grid: bool,
    start: f64,
    end: f64,
    is_log: bool,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From `start` to `end`, without ticks.
    pub fn bare(start: f64, end: f64) -> Self {
        Self { start, end, ..Self::default() }
    }

    /// Round numbers that span `values`, with at most `most` ticks.
    pub fn linear(values: impl IntoIterator<Item = f64>, most: usize) -> Self {
        let (low, high) = extent(values, f32::MIN.into(), f32::MAX.into());
        let margin = if high > low { (high - low) * 0.05 } else { low.abs().max(1.0) * 0.5 };
        Self::bare(low - margin, high + margin).ticked(most, number)
    }

    /// From 0 to the greatest of `values`.
    pub fn from_zero(values: impl IntoIterator<Item = f64>, most: usize) -> Self {
        Self::bare(0.0, 1.02 * extent(values, 1e-30, f32::MAX.into()).1).ticked(most, number)
    }

    /// A scale that spans `values` of `metric`, with its name.
    pub fn of_metric(metric: Metric, values: impl IntoIterator<Item = f64>, most: usize) -> Self {
        let axis = match metric {
            _ if numbers::is_percentage(metric) => Self::percent(values, most),
            // What lies far below chance is drawn at the edge.
            Metric::R2 => {
                Self::linear(values.into_iter().map(|value| value.max(-1.0)).chain([0.0]), most)
            }
            _ => Self::shares(values, most),
        };
        axis.titled(&numbers::heading(metric))
    }

    /// From 0 to just above the greatest of `counts`.
    pub fn counts(counts: impl IntoIterator<Item = f64>) -> Self {
        let high = extent(counts, 1.0, 1e15).1;
        Self::bare(0.0, high * 1.12).ticked(6.min(high as usize + 1), number)
    }

    /// Shares up to 1, from a round number below `values`. The ticks read as percentages.
    pub fn percent(values: impl IntoIterator<Item = f64>, most: usize) -> Self {
        Self::shares(values, most).ticked(most, |share| format!("{:.0}%", 100.0 * share))
    }

    /// The same, with plain numbers.
    pub fn shares(values: impl IntoIterator<Item = f64>, most: usize) -> Self {
        let low = (extent(values, 0.0, 0.9).0 * 10.0).floor() / 10.0;
        let margin = (1.0 - low) * 0.025;
        Self::bare(low - margin, 1.0 + margin).ticked(most, number)
    }

    /// Numbers of features, on a log scale.
    pub fn sizes(sizes: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(sizes, 1.0, 1e9);
        let steps: &[f64] = if high / low > 300.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let round =
            (0..10).flat_map(|power| steps.iter().map(move |s| s * f64::from(10u32.pow(power))));
        let mut ticks: Vec<f64> = round.filter(|tick| (low..=high).contains(tick)).collect();
        if ticks.len() < 2 {
            ticks = vec![low.round(), high.round()];
            ticks.dedup();
        }
        Self {
            is_log: true,
            has_grid: true,
            ticks: ticks.into_iter().map(|tick| (tick, number(tick))).collect(),
            title: "Features in the panel".into(),
            ..Self::bare(low / 1.2, high * 1.2)
        }
    }

    /// A slot from `i` to `i + 1` for each label.
    pub fn columns(labels: &[String]) -> Self {
        let ticks = labels.iter().enumerate().map(|(i, label)| (i as f64 + 0.5, printable(label)));
        Self { ticks: ticks.collect(), ..Self::bare(0.0, labels.len() as f64) }
    }

    /// The same, from the top down.
    pub fn rows(labels: &[String]) -> Self {
        Self { start: labels.len() as f64, end: 0.0, ..Self::columns(labels) }
    }

    pub fn titled(self, title: &str) -> Self {
        Self { title: title.into(), ..self }
    }

    fn ticked(self, most: usize, label: fn(f64) -> String) -> Self {
        let ticks = RangedCoordf64::from(self.start..self.end).key_points(most);
        let ticks = ticks.into_iter().map(|tick| (tick, label(tick + 0.0))).collect();
        Self { ticks, has_grid: true, ..self }
    }

    /// Drops every other tick until their labels fit side by side in `length`.
    pub fn spaced(mut self, length: f64) -> Self {
        loop {
            let collide = |pair: &[(f64, String)]| {
                let apart = (self.share(pair[1].0) - self.share(pair[0].0)) * length;
                apart < font::width(&pair[0].1).midpoint(font::width(&pair[1].1)) + 4.0
            };
            if !self.ticks.windows(2).any(collide) {
                return self;
            }
            self.ticks = self.ticks.into_iter().step_by(2).collect();
        }
    }

    /// How far along the axis `value` lies.
    fn share(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.is_log { value.ln() } else { value };
        ((scaled(value) - scaled(self.start)) / (scaled(self.end) - scaled(self.start)))
            .clamp(0.0, 1.0)
    }

    pub fn tick_values(&self) -> impl Iterator<Item = f64> {
        self.ticks.iter().map(|(tick, _)| *tick)
    }

    pub(super) fn has_ticks(&self) -> bool {
        !self.ticks.is_empty()
    }
}

/// The least and greatest of `values`, within `floor` and `ceiling`.
fn extent(values: impl IntoIterator<Item = f64>, floor: f64, ceiling: f64) -> (f64, f64) {
    let values = values.into_iter().map(|value| value.max(floor).min(ceiling));
    let each = values.map(|value| (value, value));
    each.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0f64.max(floor), 1.0))
}

fn number(value: f64) -> String {
    // Ticks are sums of steps, whose last bits are noise.
    let value = value as f32;
    let is_plain = value == 0.0 || (1e-3..1e6).contains(&value.abs());
    if is_plain { value.to_string() } else { format!("{value:e}") }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (from, to): (i32, i32)) -> i32 {
        // The cast makes 0 of NaN.
        from + (self.share(value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.tick_values().collect() }
    }

    fn range(&self) -> Range<f64> {
        self.start..self.end
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|(tick, _)| tick == value);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}
