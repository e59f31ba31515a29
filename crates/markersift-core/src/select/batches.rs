//! Lets any method prefer features that agree across batches.
//!
//! Each feature's effect is measured within each batch, and the effects are pooled as a random-effects meta-analysis
//! does (DerSimonian and Laird 1986). A feature that marks a batch, or that works in one batch only, has a small z. The
//! method ranks the others, freed of their batches' levels, and the rest follow by z. Cost: a sort of each column.

use rayon::prelude::*;

use super::Selection;
use super::screen::null_residuals;
use crate::Result;
use crate::data::Matrix;
use crate::data::{View, mean};
use crate::random::Seed;
use crate::target::Training;
use crate::transform::adjust::{adjust, basis};
use crate::transform::scale::Scaling;

/// The z of a two-sided test at 10%.
const AGREES: f64 = 1.645;
/// With less of an outcome's variance within the batches, they cannot be told from it.
const LEAST_WITHIN: f64 = 0.2;

/// The rows of one batch, and the residuals of each class, or of the one outcome, centred there.
struct Within {
    rows: Vec<usize>,
    residuals: Vec<Vec<f64>>,
}

/// Whether `data` has several batches, within which its outcomes vary.
pub fn are_comparable(data: &Training) -> bool {
    batches(data).is_some()
}

/// The residuals of the model without features, centred within any batches.
pub(super) fn residuals_within(data: &Training) -> Vec<Vec<f64>> {
    let mut all = null_residuals(data);
    for Within { rows, residuals } in batches(data).into_iter().flatten() {
        for (all, own) in all.iter_mut().zip(residuals) {
            rows.iter().zip(own).for_each(|(&row, residual)| all[row] = residual);
        }
    }
    all
}

/// Has `select` rank the features of `data` that agree across its batches.
pub fn across_batches(
    data: &Training,
    select: impl FnOnce(&Training) -> Result<Selection>,
) -> Result<Selection> {
    let Some(batches) = batches(data) else { return select(data) };
    let (n, p) = (data.n_rows(), data.n_candidates());
    let mut table = Scaling::Rank.table(&data.x);
    let scores: Vec<f64> = (0..p)
        .into_par_iter()
        .with_min_len(64)
        .map(|j| agreement(table.column(j), &batches))
        .collect();
    let by_agreement = Selection::by_scores(scores.clone(), &scores).ranking;
    let bar = AGREES.min(scores[by_agreement[0]]);

    let members = Matrix::from_fn(n, batches.len(), |row, batch| {
        batches[batch].rows.binary_search(&row).is_ok().into()
    });
    let levels = basis(&View::new(&members));
    table.values_mut().par_chunks_mut(n).enumerate().with_min_len(64).for_each(|(j, column)| {
        column.iter_mut().zip(data.x.column(j).iter()).for_each(|(own, value)| *own = value);
        match scores.get(j) {
            // Every method ranks a constant last.
            Some(&score) if score < bar => column.fill(0.0),
            Some(_) => adjust(column, &levels, Seed(j as u64)),
            None => {}
        }
    });
    let mut selection = select(&data.with_values(View::new(&table)))?;
    selection.ranking.retain(|&j| scores[j] >= bar);
    selection.ranking.extend(by_agreement.into_iter().filter(|&j| scores[j] < bar));
    Ok(selection)
}

fn batches(data: &Training) -> Option<Vec<Within>> {
    let by_batch = Training { groups: data.batches.clone()?, ..data.clone() }.rows_by_group();
    let residuals = null_residuals(data);
    let batch = |rows: Vec<usize>| Within {
        residuals: residuals.iter().map(|own| centred(rows.iter().map(|&row| own[row]))).collect(),
        rows,
    };
    let batches: Vec<Within> = by_batch.into_iter().map(batch).collect();
    let varies_within = |(class, all): (usize, &Vec<f64>)| {
        batches.iter().map(|batch| squares(&batch.residuals[class])).sum::<f64>()
            > LEAST_WITHIN * squares(all)
    };
    (batches.len() > 1 && residuals.iter().enumerate().all(varies_within)).then_some(batches)
}

/// The greatest z of any class.
fn agreement(column: &[f32], batches: &[Within]) -> f64 {
    let values: Vec<Vec<f64>> = batches
        .iter()
        .map(|batch| centred(batch.rows.iter().map(|&row| column[row].into())))
        .collect();
    let of_class = |class: usize| {
        let effect = |(batch, values): (&Within, &Vec<f64>)| {
            let residuals = &batch.residuals[class];
            let (weight, variance) =
                (squares(residuals), squares(values) / (values.len() as f64 - 1.0));
            let product: f64 =
                values.iter().zip(residuals).map(|(value, residual)| value * residual).sum();
            (weight > 1e-9).then(|| {
                (if variance > 1e-12 { product / weight / variance.sqrt() } else { 0.0 }, weight)
            })
        };
        pooled_z(&batches.iter().zip(&values).filter_map(effect).collect::<Vec<_>>()).abs()
    };
    (0..batches[0].residuals.len()).map(of_class).fold(0.0, f64::max)
}

/// Each effect comes with the inverse of its variance.
fn pooled_z(effects: &[(f64, f64)]) -> f64 {
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        effects.iter().map(|&(effect, weight)| term(effect, weight)).sum::<f64>()
    };
    let total = sum(&|_, weight| weight);
    let fixed = sum(&|effect, weight| effect * weight) / total;
    let excess =
        sum(&|effect, weight| weight * (effect - fixed).powi(2)) - (effects.len() as f64 - 1.0);
    let between = excess.max(0.0) / (total - sum(&|_, weight| weight * weight) / total).max(1e-9);
    let widened = |weight: f64| (weight.recip() + between).recip();
    sum(&|effect, weight| effect * widened(weight)) / sum(&|_, weight| widened(weight)).sqrt()
}

fn centred(values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let centre = mean(values.clone());
    values.map(|value| value - centre).collect()
}

fn squares(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_effect_in_one_batch_has_a_z_of_one_however_large_it_is() {
        assert!((pooled_z(&[(0.5, 25.0); 4]) - 5.0).abs() < 1e-12);
        assert!((pooled_z(&[(3.0, 25.0), (0.0, 25.0), (0.0, 25.0)]) - 1.0).abs() < 1e-12);
    }
}
