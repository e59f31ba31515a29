//! A cheap look at each feature alone, by which a wide table is narrowed for a costly method (Fan and Lv 2008, J. R. Stat.
//! Soc. B 70:849). Cost: a sort of each column.

use rayon::prelude::*;

use super::{Selection, in_turn};
use crate::data::mean;
use crate::kernels::dense::{axpy, dot};
use crate::kernels::level;
use crate::linear::UnitColumns;
use crate::target::Training;
use crate::transform::scale::Scaling;

/// The cells that are ranked at once.
const CHUNK: usize = 1 << 15;

/// Every candidate, best first: each class's best by their correlation of normal scores, taken in turn.
pub fn order(data: &Training, depth: usize) -> Vec<usize> {
    let (contrasts, p) = (Contrasts::new(data), data.n_candidates());
    let all: Vec<usize> = (0..p).collect();
    let of_chunk = |features: &[usize]| {
        let table = Scaling::Rank.table(&data.x.with_columns(features));
        let columns = UnitColumns::new(&table, &all[..features.len()]);
        let mut by_class = contrasts.squared_correlations(&columns);
        for own in &mut by_class {
            own.iter_mut()
                .zip(&columns.factors)
                .filter(|(_, factor)| **factor == 0.0)
                .for_each(|(score, _)| *score = -1.0);
        }
        by_class
    };
    let chunks: Vec<_> = all
        .par_chunks((CHUNK / data.n_rows()).next_multiple_of(16).max(16))
        .map(of_chunk)
        .collect();
    let best = |class: usize| {
        let scores: Vec<f64> = chunks.iter().flat_map(|own| &own[class]).copied().collect();
        let (mut order, by_score) =
            (all.clone(), |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b)));
        // Beyond the depth a wide table's order is not worth a sort.
        if depth < p {
            order.select_nth_unstable_by(depth, by_score);
        }
        order[..depth.min(p)].sort_unstable_by(by_score);
        order
    };
    let rankings: Vec<Vec<usize>> = (0..chunks[0].len()).map(best).collect();
    in_turn(&rankings.iter().map(Vec::as_slice).collect::<Vec<_>>(), p)
        .into_iter()
        .map(|(feature, _)| feature)
        .collect()
}

/// Has `select` rank only the first `width` candidates of `order`. The others follow as they stand.
pub fn narrowed<E>(
    data: &Training,
    order: &[usize],
    width: usize,
    select: impl FnOnce(&Training) -> Result<Selection, E>,
) -> Result<Selection, E> {
    let (kept, rest) = order.split_at(width.min(order.len()));
    let mut kept = kept.to_vec();
    kept.sort_unstable();
    let own =
        Training { n_screened_out: data.n_screened_out + rest.len(), ..data.with_panel(&kept) };
    Ok(select(&own)?.among_all(&kept, rest))
}

/// The outcome as classes whose means can be compared. A number or survival has two, its residuals and their opposite.
pub(super) struct Contrasts {
    /// For each class, how far each row belongs to it, and the weights that give its mean.
    members: Vec<Vec<f64>>,
    averages: Vec<Vec<f64>>,
    /// The weights that give its difference from the mean of the classes.
    differences: Vec<Vec<f64>>,
    /// How much it counts.
    pub shares: Vec<f64>,
    sizes: Vec<f64>,
}

impl Contrasts {
    pub fn new(data: &Training) -> Self {
        let n = data.n_rows();
        let scaled = |values: &[f64], factor: f64| {
            values.iter().map(|value| value * factor).collect::<Vec<_>>()
        };
        let (members, averages, sizes, shares): (Vec<_>, Vec<_>, Vec<f64>, _) =
            match data.y.residuals() {
                Some(own) => {
                    let [members, averages] = [0.5, 1.0 / n as f64]
                        .map(|unit| vec![scaled(&own, unit), scaled(&own, -unit)]);
                    (members, averages, vec![n as f64 / 2.0; 2], vec![0.5; 2])
                }
                None => {
                    let (y, weights) = (data.classes(), data.classes().class_weights());
                    let members: Vec<Vec<f64>> = y
                        .present()
                        .into_iter()
                        .map(|class| y.of_row.iter().map(|&own| f64::from(own == class)).collect())
                        .collect();
                    let sizes: Vec<f64> = members.iter().map(|own| own.iter().sum()).collect();
                    let shares = y
                        .present()
                        .into_iter()
                        .zip(&sizes)
                        .map(|(class, size)| weights[usize::from(class)] * size / n as f64)
                        .collect();
                    let averages = members
                        .iter()
                        .zip(&sizes)
                        .map(|(own, size)| scaled(own, size.recip()))
                        .collect();
                    (members, averages, sizes, shares)
                }
            };
        let centre: Vec<f64> =
            (0..n).map(|row| mean(averages.iter().map(|own: &Vec<f64>| own[row]))).collect();
        let differences = averages
            .iter()
            .map(|own| own.iter().zip(&centre).map(|(own, centre)| own - centre).collect())
            .collect();
        Self { members, averages, differences, shares, sizes }
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn n_rows(&self) -> usize {
        self.members[0].len()
    }

    /// Of a class's difference, where the values have variance 1.
    pub fn standard_error(&self, class: usize) -> f64 {
        dot(level(), &self.differences[class], &self.differences[class]).sqrt()
    }

    /// Each class's mean of each column.
    pub fn means(&self, columns: &UnitColumns) -> Vec<Vec<f64>> {
        self.averages.iter().map(|own| columns.products(own)).collect()
    }

    /// The sum of squares that a column's `means` account for.
    pub fn explained(&self, means: impl Iterator<Item = f64>) -> f64 {
        means.zip(&self.sizes).map(|(mean, size)| size * mean * mean).sum()
    }

    /// Takes a column's `means` out of its `values`.
    pub fn subtract(&self, means: impl Iterator<Item = f64>, values: &mut [f64]) {
        means.zip(&self.members).for_each(|(mean, members)| axpy(level(), -mean, members, values));
    }

    /// Of each column with each class's difference. Two classes have one.
    pub fn squared_correlations(&self, columns: &UnitColumns) -> Vec<Vec<f64>> {
        let telling =
            self.differences.iter().take(if self.count() == 2 { 1 } else { self.count() });
        telling.map(|own| columns.squared_correlations(own)).collect()
    }
}

/// For each class, each row's weight times its membership less the class's share; two classes have one. Another outcome
/// has its own.
pub(super) fn null_residuals(data: &Training) -> Vec<Vec<f64>> {
    if let Some(residuals) = data.y.residuals() {
        return vec![residuals];
    }
    let (y, weights) = (data.classes(), data.y.weights());
    let of_class = |class: u8| {
        let own = usize::from(class);
        let share = y.class_weights()[own] * y.sizes()[own] as f64 / data.n_rows() as f64;
        y.of_row
            .iter()
            .zip(weights.iter())
            .map(|(&other, weight)| weight * (f64::from(other == class) - share))
            .collect()
    };
    y.present().into_iter().take(if y.count == 2 { 1 } else { y.count }).map(of_class).collect()
}
