//! Puts features on one scale, learned from training rows. A constant feature becomes 0.
//!
//! Cost: a pass over the table, or for ranks a sort of each column.

use std::f64::consts::{SQRT_2, TAU};
use std::sync::OnceLock;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::{Column, Matrix, View};
use crate::kernels::dense::{moments, rescale};
use crate::kernels::sort::{Cell, sort_columns};
use crate::kernels::{count::range, level};

/// The most training values that [`Scaling::Rank`] keeps of a feature.
const MAX_KNOTS: usize = 256;
/// About the most that it keeps of all features.
const ALL_KNOTS: usize = 1 << 24;
/// Columns that one task scales.
const BATCH: usize = 128;
/// Scaled values stay below this, so that their squares are finite as `f32`.
const FAR: f64 = 1e15;

/// A way to scale features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// The training range becomes [0, 1]. New values may fall outside it.
    Range,
    /// Mean 0 and variance 1.
    Standard,
    /// The normal score Φ⁻¹((rank - ½) / n), with tied ranks averaged. New values are interpolated, and clipped at
    /// the training extremes. Evenly spaced order statistics stand in for more than 256 rows.
    Rank,
}

impl Scaling {
    /// Learns the scale from `x`, and returns it with `x` scaled.
    pub fn fit(self, x: &View) -> (Scaler, Matrix) {
        match self {
            Self::Range => {
                let scaler = Scaler::range(x);
                let table = scaler.apply(x);
                (scaler, table)
            }
            Self::Standard => Scaler::standard(x, &vec![1.0; x.n_rows()]),
            Self::Rank => {
                let (table, knots) = rank(x, true);
                (Scaler(Maps::Knots(Matrix::new(n_knots(x), x.n_columns(), knots))), table)
            }
        }
    }

    /// `x` scaled, as by [`Self::fit`], without the memory that new rows would need.
    pub fn table(self, x: &View) -> Matrix {
        if self == Self::Rank { rank(x, false).0 } else { self.fit(x).1 }
    }
}

/// A learned scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaler(Maps);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Maps {
    Lines(Vec<Line>),
    /// The same, with the least and the greatest value of each.
    Bounded(Vec<(Line, [f32; 2])>),
    /// Ascending training values of each feature.
    Knots(Matrix),
}

impl Scaler {
    /// The scale of [`Scaling::Range`].
    pub fn range(x: &View) -> Self {
        Self(Maps::Lines(
            (0..x.n_columns())
                .into_par_iter()
                .with_min_len(BATCH)
                .map(|j| Line::range(x.column(j)))
                .collect(),
        ))
    }

    /// The scale on which each feature has mean 0 and variance 1, when rows count by their `weights`; and `x` on it.
    pub fn standard(x: &View, weights: &[f64]) -> (Self, Matrix) {
        let (n, total) = (x.n_rows().max(1), weights.iter().sum::<f64>());
        let mut values = vec![0.0; x.n_rows() * x.n_columns()];
        let scale = |(j, scaled): (usize, &mut [f32])| {
            scaled.iter_mut().zip(x.column(j).iter()).for_each(|(scaled, value)| *scaled = value);
            // Measuring from one of the values keeps the sums from cancelling, and a constant's variance exactly 0.
            let first = f64::from(scaled[0]);
            let [mean, square] = moments(level(), scaled, first, weights).map(|sum| sum / total);
            let line = Line::new(first + mean, (square - mean * mean).sqrt());
            rescale(level(), scaled, line.origin, line.factor, FAR);
            line
        };
        let lines = values.par_chunks_mut(n).enumerate().with_min_len(BATCH).map(scale).collect();
        (Self(Maps::Lines(lines)), Matrix::new(x.n_rows(), x.n_columns(), values))
    }

    /// The same scale, on which no new value lies beyond the `scaled` training values by more than a quarter of their
    /// range. One wild value then cannot carry a prediction off.
    pub fn bounded(self, scaled: &Matrix) -> Self {
        let Maps::Lines(lines) = self.0 else { return self };
        let bounded = |(j, line)| {
            let (low, high) = range(level(), scaled.column(j));
            (line, [low - (high - low) / 4.0, high + (high - low) / 4.0])
        };
        Self(Maps::Bounded(lines.into_iter().enumerate().map(bounded).collect()))
    }

    /// One feature's map as (value - origin) * factor, with any limits on the value. Ranks have none.
    pub fn line(&self, feature: usize) -> Option<(f64, f64, Option<[f64; 2]>)> {
        let (Line { origin, factor }, bounds) = match &self.0 {
            Maps::Lines(lines) => (lines[feature], None),
            Maps::Bounded(lines) => (lines[feature].0, Some(lines[feature].1)),
            Maps::Knots(_) => return None,
        };
        Some((
            origin,
            factor,
            bounds
                .filter(|_| factor > 0.0)
                .map(|ends| ends.map(|end| origin + f64::from(end) / factor)),
        ))
    }

    /// Scales rows that have the training rows' features.
    pub fn apply(&self, x: &View) -> Matrix {
        let mut values = vec![0.0; x.n_rows() * x.n_columns()];
        let columns = values.par_chunks_mut(x.n_rows().max(1)).enumerate().with_min_len(BATCH);
        columns.for_each(|(j, scaled)| self.apply_to_column(x, j, scaled));
        Matrix::new(x.n_rows(), x.n_columns(), values)
    }

    /// Scales one feature of `x` into `scaled`.
    pub fn apply_to_column(&self, x: &View, feature: usize, scaled: &mut [f32]) {
        let cells = scaled.iter_mut().zip(x.column(feature).iter());
        match &self.0 {
            Maps::Lines(lines) => {
                cells.for_each(|(scaled, value)| *scaled = lines[feature].apply(value))
            }
            Maps::Bounded(lines) => {
                let (line, [low, high]) = lines[feature];
                cells.for_each(|(scaled, value)| *scaled = line.apply(value).max(low).min(high));
            }
            Maps::Knots(knots) => {
                let (knots, scores) = (knots.column(feature), normal_scores(knots.n_rows()));
                for (scaled, value) in cells {
                    *scaled = score(knots, scores, knots.partition_point(|&k| k < value), value);
                }
            }
        }
    }

    /// Whether a scale read from a file can be applied to so many features.
    pub fn is_sound(&self, n_features: usize) -> bool {
        match &self.0 {
            Maps::Lines(lines) => lines.len() == n_features,
            Maps::Bounded(lines) => lines.len() == n_features,
            Maps::Knots(knots) => {
                (1..=MAX_KNOTS).contains(&knots.n_rows())
                    && knots.n_columns() == n_features
                    && knots.values().len() == knots.n_rows() * n_features
                    && knots.values().iter().all(|knot| knot.is_finite())
                    && knots.values().chunks(knots.n_rows()).all(<[f32]>::is_sorted)
            }
        }
    }
}

/// The map (value - origin) * factor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Line {
    origin: f64,
    factor: f64,
}

impl Line {
    fn new(origin: f64, spread: f64) -> Self {
        Self { origin, factor: if spread > 0.0 { 1.0 / spread } else { 0.0 } }
    }

    #[inline]
    fn apply(self, value: f32) -> f32 {
        ((f64::from(value) - self.origin) * self.factor).clamp(-FAR, FAR) as f32
    }

    fn range(column: Column) -> Self {
        let (low, high) =
            column.iter().fold((f32::MAX, f32::MIN), |(low, high), v| (low.min(v), high.max(v)));
        Self::new(low.into(), f64::from(high) - f64::from(low))
    }
}

/// The knots of a very wide table would take as much memory as it does, so it has fewer.
fn n_knots(x: &View) -> usize {
    x.n_rows().min((ALL_KNOTS / x.n_columns().max(1)).clamp(16, MAX_KNOTS))
}

/// The normal scores of `x`, and its knots if they are to be kept.
fn rank(x: &View, keep_knots: bool) -> (Matrix, Vec<f32>) {
    let (n, n_knots) = (x.n_rows(), n_knots(x));
    let places: Vec<usize> = (0..n_knots).map(|k| k * (n - 1) / (n_knots - 1).max(1)).collect();
    let scores = normal_scores(n_knots);
    let mut values = vec![0.0; n * x.n_columns()];
    let mut kept = vec![0.0; if keep_knots { n_knots * x.n_columns() } else { 0 }];
    let mut stores = kept.chunks_mut(BATCH * n_knots);
    let batches: Vec<_> = values.chunks_mut(BATCH * n).map(|v| (v, stores.next())).collect();
    batches.into_par_iter().enumerate().for_each(|(batch, (values, mut store))| {
        let first = batch * BATCH;
        let mut knots = vec![0.0; n_knots];
        sort_columns(level(), x, first..first + values.len() / n, |j, cells| {
            if store.is_some() || n > MAX_KNOTS {
                knots
                    .iter_mut()
                    .zip(&places)
                    .for_each(|(knot, &place)| *knot = cells[place].value());
            }
            if let Some(store) = &mut store {
                store[(j - first) * n_knots..][..n_knots].copy_from_slice(&knots);
            }
            let scaled = &mut values[(j - first) * n..][..n];
            if n <= MAX_KNOTS {
                score_places(cells, normal_scores(n), scaled);
            } else {
                score_between(cells, &knots, scores, scaled);
            }
        });
    });
    (Matrix::new(n, x.n_columns(), values), kept)
}

/// Gives each of the ascending `cells` the score of its place, or of the middle of its ties.
#[inline]
fn score_places(cells: &[Cell], scores: &[f32], scaled: &mut [f32]) {
    let mut first = 0;
    for (last, cell) in cells.iter().enumerate() {
        if cells.get(last + 1).is_none_or(|next| !next.ties(*cell)) {
            scaled[cell.row()] = scores[first + last];
            cells[first..last].iter().for_each(|tied| scaled[tied.row()] = scores[first + last]);
            first = last + 1;
        }
    }
}

/// Gives each of the ascending `cells` its [`score`], a gap between two knots at a time.
fn score_between(mut cells: &[Cell], knots: &[f32], scores: &[f32], scaled: &mut [f32]) {
    let mut before = (knots[0], 0.0);
    for (index, &knot) in knots.iter().enumerate() {
        let own = (knot, at_knot(knots, scores, index));
        let reached;
        (reached, cells) =
            cells.split_at(cells.iter().take_while(|cell| cell.value() <= knot).count());
        for cell in reached {
            scaled[cell.row()] =
                if cell.value() == knot { own.1 } else { between(before, own, cell.value()) };
        }
        before = own;
    }
}

/// The normal score of `value`, which exceeds the first `below` knots.
#[inline]
fn score(knots: &[f32], scores: &[f32], below: usize, value: f32) -> f32 {
    let at = |index: usize| (knots[index], at_knot(knots, scores, index));
    match knots.get(below) {
        None => at(below - 1).1,
        Some(&high) if below == 0 || high == value => at(below).1,
        Some(_) => between(at(below - 1), at(below), value),
    }
}

/// The score at the middle of the knots that tie with one.
#[inline]
fn at_knot(knots: &[f32], scores: &[f32], index: usize) -> f32 {
    let knot = knots[index];
    if knots.get(index + 1) != Some(&knot) && knots[..index].last() != Some(&knot) {
        return scores[2 * index];
    }
    scores[knots.partition_point(|&k| k < knot) + knots.partition_point(|&k| k <= knot) - 1]
}

/// On the line between two knots, each with its score.
#[inline]
fn between((low, at_low): (f32, f32), (high, at_high): (f32, f32), value: f32) -> f32 {
    let share = ((f64::from(value) - f64::from(low)) / (f64::from(high) - f64::from(low))) as f32;
    at_low * (1.0 - share) + at_high * share
}

/// The normal scores of the ranks 1, 1½, 2, ... of `n` values.
fn normal_scores(n: usize) -> &'static [f32] {
    static SCORES: [OnceLock<Vec<f32>>; MAX_KNOTS + 1] = [const { OnceLock::new() }; MAX_KNOTS + 1];
    SCORES[n].get_or_init(|| (1..2 * n).map(|i| probit(i as f64 / (2 * n) as f64) as f32).collect())
}

/// Φ⁻¹ by Newton's method, which from 0 never overshoots.
fn probit(probability: f64) -> f64 {
    (0..16).fold(0.0, |z, _| {
        let density = libm::exp(-z * z / 2.0) / TAU.sqrt();
        z - (libm::erfc(-z / SQRT_2) / 2.0 - probability) / density
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    fn scaled(scaling: Scaling, training: &[f32], new: &[f32]) -> Vec<f32> {
        let column = |values: &[f32]| Matrix::new(values.len(), 1, values.to_vec());
        let scaler = scaling.fit(&View::new(&column(training))).0;
        scaler.apply(&View::new(&column(new))).values().to_vec()
    }

    #[test]
    fn range_and_standard_are_not_clipped() {
        assert_eq!(scaled(Scaling::Range, &[2., 6., 4.], &[0., 2., 5., 8.]), [-0.5, 0., 0.75, 1.5]);
        assert_eq!(scaled(Scaling::Standard, &[1., 5., 1., 5.], &[3., 5., -5.]), [0., 1., -4.]);
    }

    #[test]
    fn ranks_average_ties_interpolate_and_clip() {
        let got = scaled(Scaling::Rank, &[9., 0., 0., 5., 1.], &[-3., 0., 0.5, 1., 5., 9., 1e9]);
        // The normal quantiles of 0.2, 0.5, 0.7 and 0.9.
        let expected = [-0.841_621, -0.841_621, -0.420_811, 0., 0.524_401, 1.281_552, 1.281_552];
        assert!(got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{got:?}");
        assert!((probit(1.0 / 512.0) + 2.885_634_912).abs() < 1e-8);
    }

    #[test]
    fn training_rows_scale_as_new_rows_do_and_constants_vanish() {
        let mut rng = Seed(1).rng();
        for n in [1, 2, 40, 256, 700] {
            let x = Matrix::from_fn(n, 150, |_, j| (rng.normal() * j as f64).round() as f32 + 0.1);
            for scaling in [Scaling::Range, Scaling::Standard, Scaling::Rank] {
                let (scaler, table) = scaling.fit(&View::new(&x));
                assert_eq!(table, scaler.apply(&View::new(&x)));
                assert_eq!(table, scaling.table(&View::new(&x)));
                assert!(table.column(0).iter().all(|&value| value == 0.0));
                assert!(scaler.is_sound(150) && !scaler.is_sound(149));
            }
        }
    }
}
