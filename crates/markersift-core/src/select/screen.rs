//! A cheap look at each feature alone, by which a wide table is narrowed for a costly method (Fan and Lv 2008, J. R. Stat.
//! Soc. B 70:849). Cost: a pass over the table, and a sort of its better columns.

use rayon::prelude::*;

use super::{AnySelector, Selection, Selector, in_turn};
use crate::data::{Matrix, mean};
use crate::kernels::dense::{axpy, dot};
use crate::kernels::level;
use crate::linear::UnitColumns;
use crate::target::Training;
use crate::transform::scale::Scaling;
use crate::{Context, Result};

/// The cells that are ranked at once.
const CHUNK: usize = 1 << 15;
/// Ranks resist outliers but take a sort, so in a wide table plain values first choose one feature in so many.
const RANKED_ONE_IN: usize = 8;

/// Every candidate, best first as far as `depth`: each class's best by their correlation of normal scores, taken in turn.
pub(super) fn order(data: &Training, depth: usize) -> Vec<usize> {
    let (contrasts, mut order): (_, Vec<usize>) =
        (Contrasts::new(data), (0..data.n_candidates()).collect());
    let n_ranked = (3 * depth).max(order.len() / RANKED_ONE_IN).min(order.len());
    if n_ranked < order.len() {
        reorder(
            &mut order,
            n_ranked,
            |features| Scaling::Standard.table(&data.x.with_columns(features)),
            &contrasts,
        );
    }
    reorder(
        &mut order[..n_ranked],
        depth,
        |features| Scaling::Rank.table(&data.x.with_columns(features)),
        &contrasts,
    );
    order
}

/// Brings the `depth` best of `features` to the front, by their centred `values`. Constants come last.
fn reorder(
    features: &mut [usize],
    depth: usize,
    values: impl Fn(&[usize]) -> Matrix + Sync,
    contrasts: &Contrasts,
) {
    let places: Vec<usize> = (0..features.len()).collect();
    let of_chunk = |features: &[usize]| {
        let table = values(features);
        let columns = UnitColumns::new(&table, &places[..features.len()]);
        let mut by_class = contrasts.squared_correlations(&columns);
        for own in &mut by_class {
            own.iter_mut()
                .zip(&columns.factors)
                .filter(|(_, factor)| **factor == 0.0)
                .for_each(|(score, _)| *score = -1.0);
        }
        by_class
    };
    let chunks: Vec<_> = features
        .par_chunks((CHUNK / contrasts.n_rows()).next_multiple_of(16).max(16))
        .map(of_chunk)
        .collect();
    let best = |class: usize| {
        let scores: Vec<f64> = chunks.iter().flat_map(|own| &own[class]).copied().collect();
        let by_score = |a: &usize, b: &usize| {
            scores[*b].total_cmp(&scores[*a]).then(features[*a].cmp(&features[*b]))
        };
        let (mut order, depth) = (places.clone(), depth.min(places.len()));
        order.select_nth_unstable_by(depth - 1, by_score);
        order[..depth].sort_unstable_by(by_score);
        order
    };
    let rankings: Vec<Vec<usize>> = (0..chunks[0].len()).into_par_iter().map(best).collect();
    let in_turn = in_turn(&rankings.iter().map(Vec::as_slice).collect::<Vec<_>>(), features.len());
    let ordered: Vec<usize> = in_turn.into_iter().map(|(place, _)| features[place]).collect();
    features.copy_from_slice(&ordered);
}

/// A selector that sees only the best features of the screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Screened {
    /// What ranks them.
    pub selector: AnySelector,
    /// Their number.
    pub width: usize,
}

impl Screened {
    /// The same as [`Selector::select`], where the screen's `order` is known.
    pub(super) fn select_from(
        &self,
        data: &Training,
        order: &[usize],
        depth: usize,
        context: &Context,
    ) -> Result<Selection> {
        narrowed(data, order, self.width, |own| {
            self.selector.select(own, depth.min(own.n_features()), context)
        })
    }
}

impl Selector for Screened {
    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        match data.n_features() <= self.width {
            true => self.selector.select(data, depth, context),
            false => self.select_from(data, &order(data, self.width.max(depth)), depth, context),
        }
    }
}

/// Has `select` rank only the first `width` candidates of `order`. The others follow as they stand.
pub(super) fn narrowed(
    data: &Training,
    order: &[usize],
    width: usize,
    select: impl FnOnce(&Training) -> Result<Selection>,
) -> Result<Selection> {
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
