//! How alike two samples are, beyond what their classes have in common.

use crate::data::{Matrix, View, median_of};
use crate::kernels::{dense::dot, level};
use crate::random::Seed;
use crate::schema::Gaps;
use crate::study::Study;
use crate::target::Training;
use crate::transform::impute::impute;
use crate::transform::scale::Scaling;

/// Likeness is judged from at most so many features, and from no fewer than the second.
const FEATURES: usize = 512;
const MIN_FEATURES: usize = 4;
/// Nor from more cells than this.
const CELLS: usize = 4_000_000;

/// Each sample's normal scores less its class's means, centred and scaled to length 1.
pub struct Profiles {
    /// A column a sample.
    by_sample: Matrix,
    /// The median of Fisher's z for two samples at random, and its deviation from that.
    pub typical: f64,
    pub spread: f64,
}

impl Profiles {
    /// None if the table is too narrow to tell.
    pub fn new(study: &Study) -> Option<Self> {
        let data = Training { gaps: Gaps::Median, ..study.data().candidates() };
        let n = data.n_rows();
        let features = telling_features(&data.x, (CELLS / n).clamp(32, FEATURES));
        if features.len() < MIN_FEATURES || n < 6 {
            return None;
        }
        let scores = Scaling::Rank
            .table(&impute(&data.with_features(&features), &(0..n).collect::<Vec<_>>()).x);
        let residuals = |j: usize| {
            data.y.strata().centred(
                &scores.column(j).iter().map(|&score| f64::from(score)).collect::<Vec<_>>(),
            )
        };
        let mut by_sample = Matrix::new(features.len(), n, vec![0.0; features.len() * n]);
        for j in 0..features.len() {
            residuals(j)
                .into_iter()
                .enumerate()
                .for_each(|(row, residual)| by_sample.column_mut(row)[j] = residual as f32);
        }
        (0..n).for_each(|row| standardise(by_sample.column_mut(row)));

        let (mut profiles, mut rng) =
            (Self { by_sample, typical: 0.0, spread: 1.0 }, Seed(0).rng());
        let pairs = (0..2000).map(|_| (rng.below(n), 1 + rng.below(n - 1)));
        let at_random: Vec<f64> = pairs
            .map(|(row, ahead)| fisher(profiles.correlation(row, (row + ahead) % n)))
            .collect();
        profiles.typical = median_of(at_random.iter().copied());
        let deviation = 1.4826 * median_of(at_random.iter().map(|z| (z - profiles.typical).abs()));
        profiles.spread = deviation.max((features.len() as f64 - 3.0).sqrt().recip());
        Some(profiles)
    }

    pub fn n_features(&self) -> usize {
        self.by_sample.n_rows()
    }

    pub fn correlation(&self, a: usize, b: usize) -> f64 {
        let first: Vec<f64> =
            self.by_sample.column(a).iter().map(|&value| f64::from(value)).collect();
        dot(level(), self.by_sample.column(b), &first)
    }

    /// The profiles of `rows`, a row a sample.
    pub fn table(&self, rows: &[usize]) -> Matrix {
        Matrix::from_fn(rows.len(), self.n_features(), |place, j| {
            self.by_sample.column(rows[place])[j]
        })
    }
}

/// Fisher's z of a correlation.
pub fn fisher(correlation: f64) -> f64 {
    libm::atanh(correlation.clamp(-0.999_999, 0.999_999))
}

/// Samples that share a rare value are no copies, so features that are mostly one value take no part.
fn telling_features(x: &View, most: usize) -> Vec<usize> {
    let some = x.with_spaced_rows(200);
    let is_telling = |&j: &usize| {
        let values = || some.column(j).numbers();
        let middle = median_of(values());
        4 * values().filter(|&value| value != middle).count() >= some.n_rows()
    };
    (0..x.n_columns().min(20 * most)).filter(is_telling).take(most).collect()
}

fn standardise(values: &mut [f32]) {
    let centre = values.iter().sum::<f32>() / values.len() as f32;
    let length = values.iter().map(|value| (value - centre).powi(2)).sum::<f32>().sqrt().max(1e-6);
    values.iter_mut().for_each(|value| *value = (*value - centre) / length);
}
