//! k nearest neighbours (Aha, Kibler and Albert 1991), by Euclidean distance after scaling each feature's training
//! range to [0, 1]. All rows tied at the k-th distance vote.
//!
//! Rows vote by their weights. A class scores its share of the vote, plus a trace that grows with the nearness of its nearest row. The trace
//! settles tied votes and makes the scores continuous. Cost: scored rows x kept training rows x features.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::quotas::Quotas;
use super::{Learner, Model};
use crate::data::Scores;
use crate::data::{Matrix, View};
use crate::kernels::distance::{QUERIES, least, squared_distances};
use crate::kernels::level;
use crate::target::Training;
use crate::transform::scale::{Scaler, Scaling};
use crate::{Context, Result};

/// The weight of nearness, where the whole vote weighs 1.
const TRACE: f64 = 1e-4;

/// The nearest-neighbour classifier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Knn {
    /// The k.
    pub neighbours: usize,
}

impl Knn {
    /// A model keeps at most this many training rows, which keeps the cost linear in the samples.
    pub const MAX_ROWS: usize = 20_000;
}

/// The kept training rows, scaled and ordered by class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnnModel {
    neighbours: usize,
    class_sizes: Vec<usize>,
    class_weights: Vec<f64>,
    scaler: Scaler,
    rows: Matrix,
}

impl Learner for Knn {
    type Model = KnnModel;

    fn fit(&self, data: &Training, context: &Context) -> Result<KnnModel> {
        context.check()?;
        let quotas = Quotas::new(data.classes(), Self::MAX_ROWS);
        let (mut order, mut rng) = (Vec::new(), context.seed.rng());
        for (class, &quota) in (0..=u8::MAX).zip(&quotas.rows) {
            let mut rows = data.classes().rows_of(class);
            rng.keep(&mut rows, quota);
            rows.sort_unstable();
            order.extend(rows);
        }
        let (scaler, rows) = Scaling::Range.fit(&data.x.with_rows(&order));
        Ok(KnnModel {
            neighbours: self.neighbours.max(1),
            class_sizes: quotas.rows,
            class_weights: quotas.weights,
            scaler,
            rows,
        })
    }
}

impl KnnModel {
    /// The weight of each class, for a row at these squared distances.
    fn weigh(&self, distances: &[f32]) -> Vec<f64> {
        let nearest = least(distances.iter().map(|to| to.to_bits()), self.neighbours);
        let reach = nearest.last().map_or(0.0, |&bits| f32::from_bits(bits));
        let mut rest = distances;
        let (mut votes, mut nearness) = (Vec::new(), Vec::new());
        for (&size, weight) in self.class_sizes.iter().zip(&self.class_weights) {
            let members;
            (members, rest) = rest.split_at(size);
            votes.push(weight * members.iter().filter(|&&to| to <= reach).count() as f64);
            let closest = members.iter().map(|to| to.to_bits()).min().map(f32::from_bits);
            nearness.push(closest.map_or(0.0, |to| 1.0 / (f64::from(to).sqrt() + 1e-9)));
        }
        let trace = TRACE * votes.iter().sum::<f64>() / nearness.iter().sum::<f64>();
        votes.iter().zip(nearness).map(|(vote, nearness)| vote + trace * nearness).collect()
    }
}

impl Model for KnnModel {
    fn scores(&self, x: &View) -> Scores {
        let (rows, n) = ((0..x.n_rows()).collect::<Vec<_>>(), self.rows.n_rows());
        let blocks = rows.par_chunks(QUERIES).map(|rows| {
            let queries = self.scaler.apply(&x.with_rows(rows));
            let distances = squared_distances(level(), &queries, &self.rows);
            (0..rows.len()).flat_map(|row| self.weigh(&distances[row * n..][..n])).collect()
        });
        Scores::normalised(self.class_sizes.len(), blocks.collect::<Vec<Vec<f64>>>().concat())
    }

    fn is_sound(&self, n_features: usize, n_classes: usize) -> bool {
        let n = self.rows.n_rows();
        self.neighbours > 0
            && n > 0
            && self.class_sizes.iter().try_fold(0usize, |sum, &size| sum.checked_add(size))
                == Some(n)
            && [self.class_sizes.len(), self.class_weights.len()] == [n_classes; 2]
            && self.class_weights.iter().all(|&weight| weight > 0.0 && weight <= n as f64)
            && self.scaler.is_sound(n_features)
            && self.rows.n_columns() == n_features
            && n_features > 0
            && n.checked_mul(n_features) == Some(self.rows.values().len())
            && self.rows.values().iter().all(|value| (0.0..=1.0).contains(value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::Metric;
    use crate::simulate::Simulated;
    use crate::target::Balance;

    /// The scores of one row, with a second feature that was constant in training.
    fn scores(knn: Knn, balance: Balance, x: &[f32], y: &[u8], query: f32) -> Vec<f64> {
        let x = Matrix::from_fn(y.len(), 2, |row, j| if j == 0 { x[row] } else { 5.0 });
        let model = knn
            .fit(&Training::new(View::new(&x), y, 3).weighted(balance), &Context::new(0))
            .unwrap();
        assert!(model.is_sound(2, 3) && !model.is_sound(3, 3) && !model.is_sound(2, 2));
        let scores = model.scores(&View::new(&Matrix::new(1, 2, vec![query, -1e30])));
        scores.rows().flatten().copied().collect()
    }

    fn assert_near(scores: &[f64], shares: [f64; 2]) {
        assert!(scores.iter().zip(shares).all(|(a, b)| (a - b).abs() <= TRACE), "{scores:?}");
        assert_eq!(scores[2], 0.0);
    }

    #[test]
    fn all_rows_tied_at_the_last_distance_vote() {
        let (x, y) = ([4., 5., 2., 6., 6., 0., 8., 8.], [1, 0, 0, 1, 0, 0, 0, 0]);
        let knn = Knn { neighbours: 3 };
        assert_near(&scores(knn, Balance::None, &x, &y, 4.0), [0.6, 0.4]);
        assert_near(&scores(knn, Balance::Classes, &x, &y, 4.0), [1.0 / 3.0, 2.0 / 3.0]);
        assert_near(&scores(Knn { neighbours: 99 }, Balance::None, &x, &y, f32::MAX), [0.75, 0.25]);
    }

    #[test]
    fn a_tall_table_is_thinned_but_not_its_rare_class() {
        let [train, test] = [([59_000, 1000], 1), ([1000, 1000], 2)]
            .map(|(sizes, seed)| Simulated::new(&sizes, 2, 2, 3.0, seed));
        let fit = |balance| {
            Knn { neighbours: 15 }.fit(&train.training().weighted(balance), &Context::new(0))
        };
        let (model, test) = (fit(Balance::Classes).unwrap(), test.training());
        assert_eq!(model.class_sizes, [19_000, 1000]);
        assert_eq!(model, fit(Balance::Classes).unwrap());
        assert!(model.is_sound(2, 2) && fit(Balance::None).unwrap().is_sound(2, 2));
        // The best rule gets 98.3%.
        assert!(Metric::of_fold(&test.y, &test.y, model.scores(&test.x)) > 0.96);
    }

    #[test]
    fn the_nearer_class_wins_a_tied_vote() {
        for (query, winner) in [(0.4, 0), (0.6, 1), (1.0, 1)] {
            let scores = scores(Knn { neighbours: 2 }, Balance::None, &[0., 1.], &[0, 1], query);
            assert_near(&scores, [0.5, 0.5]);
            assert!(scores[winner] > scores[1 - winner]);
        }
    }
}
