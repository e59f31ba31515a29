//! What a table's values are: sequencing counts, amounts on a raw scale, or neither. No label takes part.
//!
//! Most of the features decide, so a few other columns cannot.

use crate::data::{Column, View, mean, median_of, quantile_of};
use crate::transform::Recipe;
use crate::transform::reference::{ReferenceFit, moments};

/// So many features and samples are looked at.
const SAMPLED: usize = 2000;
/// Fewer whole numbers than this are more likely clinical measures, and tell no sample's level.
const MIN_COLUMNS: usize = 30;

/// The features of `x` stand in no telling order.
pub fn recipe(x: &View) -> Recipe {
    let (x, p) = (x.with_spaced_rows(SAMPLED), x.n_columns().min(SAMPLED));
    let positive: Vec<usize> =
        (0..p).filter(|&j| !x.column(j).measured().any(|value| value < 0.0)).collect();
    if positive.len() + (p / 10).max(p.min(20) / 4) < p {
        return Recipe::default();
    }
    let x = x.with_columns(&positive);
    let is_whole = 10 * cells(&x).filter(|value| value.fract() != 0.0).count()
        <= cells(&x).filter(|&value| value > 0.0).count();
    let n_large = columns(&x).filter(|column| column.measured().any(|value| value > 5.0)).count();
    // Genotypes, flags and scores.
    if is_whole && n_large < (p / 100).max(3) {
        return Recipe::default();
    }
    let is_wide = positive.len() >= MIN_COLUMNS;
    if is_wide && are_counts(&x, is_whole) {
        return Recipe { are_counts: true, log: true, ..Recipe::default() };
    }
    let log = is_skewed(&x);
    Recipe { are_amounts: is_wide && (log || spreads_with_its_mean(&x)), log, ..Recipe::default() }
}

fn columns<'a>(x: &'a View) -> impl Iterator<Item = Column<'a>> + Clone {
    (0..x.n_columns()).map(|j| x.column(j))
}

fn cells(x: &View) -> impl Iterator<Item = f64> + Clone {
    columns(x).flat_map(Column::numbers)
}

/// Counts vary at least as Poisson's law has them, and show it in their fewest reads. Where the rare features have been
/// filtered out, they are whole numbers whose overall level differs between samples.
fn are_counts(x: &View, is_whole: bool) -> bool {
    let all: Vec<usize> = (0..x.n_columns()).collect();
    let fit = ReferenceFit::new(x, &all);
    // Each feature's mean, and its variance over its mean.
    let features = columns(x)
        .map(|column| moments(column, &fit.factors))
        .map(|(mean, spread)| (mean, mean * spread));
    let mut features: Vec<(f64, f64)> =
        features.filter(|(_, dispersion)| dispersion.is_finite()).collect();
    features.sort_by(|a, b| a.0.total_cmp(&b.0));
    if features.is_empty() || is_below_poisson(&features, x.n_rows()) || has_equal_totals(x) {
        return false;
    }
    let faintest = &features[..features.len().div_ceil(5)];
    let has_zeros = cells(x).any(|value| value == 0.0);
    let is_poisson = has_zeros
        && (0.5..5.0).contains(&median_of(faintest.iter().map(|&(_, dispersion)| dispersion)));
    let logs = || fit.factors.iter().map(|&factor| libm::log(factor));
    let depth_varies = (mean(logs().map(|log| log * log)) - mean(logs()).powi(2)).sqrt()
        > (3.0 * fit.standard_error).max(0.1);
    let is_complete = cells(x).count() == x.n_rows() * x.n_columns();
    let could_be_filtered = is_complete && depth_varies && features[features.len() / 2].0 < 1e5;
    let histogram = Histogram::new(x);
    is_poisson && is_complete
        || is_whole && (histogram.is_falling() || could_be_filtered && !histogram.is_clipped())
}

/// Whether many features vary less than counts of their size must.
fn is_below_poisson(features: &[(f64, f64)], n_rows: usize) -> bool {
    let bar = 0.9 * libm::exp(-3.0 * (2.0 / (n_rows as f64 - 1.0)).sqrt());
    let telling = features.iter().filter(|(mean, _)| *mean >= 3.0);
    let (n_telling, n_below) =
        (telling.clone().count(), telling.filter(|(_, dispersion)| *dispersion < bar).count());
    n_below > (n_telling / 20).max(3)
}

/// As proportions and rarefied counts have.
fn has_equal_totals(x: &View) -> bool {
    let totals = x.row_totals();
    quantile_of(totals.iter().copied(), 1.0) <= 1.001 * quantile_of(totals, 0.0)
}

/// How many cells hold the table's least whole number, the next, and so on for twenty.
struct Histogram {
    least: f64,
    cells: [usize; 20],
}

impl Histogram {
    fn new(x: &View) -> Self {
        let mut histogram =
            Self { least: cells(x).fold(f64::MAX, f64::min).floor(), cells: [0; 20] };
        for value in cells(x) {
            histogram
                .cells
                .get_mut((value - histogram.least) as usize)
                .into_iter()
                .for_each(|count| *count += 1);
        }
        histogram
    }

    fn between(&self, from: usize, to: usize) -> usize {
        self.cells[from..=to].iter().sum()
    }

    /// Counts go down to single reads, and grow more common on the way.
    fn is_falling(&self) -> bool {
        self.least <= 1.0 && 5 * self.between(2, 10) > 6 * self.between(11, 19) + 50
    }

    /// Intensities that were cut off at a floor pile up there.
    fn is_clipped(&self) -> bool {
        self.between(0, 1) > self.between(2, 10) + 20
    }
}

/// Whether the usual feature has a long upper tail that a logarithm takes away. Zeros take no part.
fn is_skewed(x: &View) -> bool {
    let seen = columns(x).map(|column| {
        column.measured().filter(|&value| value > 0.0).map(f64::from).collect::<Vec<_>>()
    });
    let skews: Vec<[f64; 3]> = seen
        .filter(|values| values.len() >= 6)
        .take(SAMPLED / 4)
        .map(|values| {
            [
                skewness(&values),
                skewness(&values.iter().map(|&value| libm::log(value)).collect::<Vec<_>>()),
                values.len() as f64,
            ]
        })
        .collect();
    let [raw, logged, n] = [0, 1, 2].map(|which| median_of(skews.iter().map(|skew| skew[which])));
    let error = (6.0 / n / skews.len() as f64).sqrt();
    2 * skews.len() >= x.n_columns().min(20) && raw > 0.5 + 2.0 * error && logged.abs() < raw / 2.0
}

fn skewness(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    let moment = |power| mean(values.iter().map(|value| (value - centre).powi(power)));
    moment(3) / (moment(2) * moment(2).sqrt()).max(f64::MIN_POSITIVE)
}

/// Whether the features' means lie far apart, with deviations that grow with them, as they do before any logarithm.
fn spreads_with_its_mean(x: &View) -> bool {
    let once = vec![1.0; x.n_rows()];
    let mut features: Vec<(f64, f64)> = columns(x)
        .map(|column| moments(column, &once))
        .filter(|(_, spread)| spread.is_finite())
        .collect();
    features.sort_by(|a, b| a.0.total_cmp(&b.0));
    let fifth = features.len() / 5;
    let ends = [&features[..fifth], &features[features.len() - fifth..]];
    let [low, high] = ends.map(|end| median_of(end.iter().map(|(mean, _)| *mean)));
    let [narrow, wide] =
        ends.map(|end| median_of(end.iter().map(|(mean, spread)| mean * spread.sqrt())));
    high > 3.0 * low && wide / narrow > libm::pow(high / low, 0.6)
}
