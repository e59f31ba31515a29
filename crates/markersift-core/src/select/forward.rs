//! Forward selection for logistic regression, by the gradient: the next feature is the one that best matches what the
//! model so far gets wrong, max Σ_c (Σ_i weight_i (y_ic - p_ic) x_ij)². It is orthogonal matching pursuit on the
//! logistic loss (Lozano, Świrszcz and Abe 2011), so it passes over a feature that only repeats an earlier one. A number
//! or survival has its own loss in that place.
//!
//! Cost: a pass over the table and a small fit for each of the first 50 places.

use rayon::prelude::*;

use super::{Selection, Selector};
use crate::data::Matrix;
use crate::data::first_max;
use crate::kernels::{dense, level};
use crate::learn::logistic::Logistic;
use crate::learn::{Learner, Model};
use crate::linear::{RidgeSolver, likelihood};
use crate::target::{Target, Training};
use crate::transform::scale::Scaling;
use crate::{Context, Result};

const STEPS: usize = 50;
/// A strong penalty leaves errors to learn from even when the classes are already apart.
const MODEL: Logistic = Logistic { cost: 0.1, scaling: Scaling::Standard };
const CHUNK: usize = 512;

/// Takes features that are centred and on one scale. A feature scores its gradient when it was chosen, and after the
/// last step the rest follow by theirs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forward;

impl Selector for Forward {
    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        let (table, mut residuals) = (&*data.x.to_dense(), null_residuals(data));
        let (mut chosen, mut gains): (Vec<usize>, Vec<f64>) = (Vec::new(), Vec::new());
        loop {
            context.check()?;
            let mut gradients = gradients(table, &residuals);
            chosen.iter().for_each(|&feature| gradients[feature] = -1.0);
            let best = first_max(&gradients);
            if chosen.len() == STEPS || gradients[best] <= 0.0 {
                chosen.iter().zip(gains).for_each(|(&feature, gain)| gradients[feature] = gain);
                let varies = |j| f64::from(!data.x.column(j).is_constant());
                let mut selection = Selection::by_scores(
                    gradients,
                    &(0..data.n_features()).map(varies).collect::<Vec<_>>(),
                );
                selection.lead_with(&chosen);
                return Ok(selection);
            }
            chosen.push(best);
            gains.push(gradients[best]);
            residuals = residuals_of(&data.with_features(&chosen), context)?;
        }
    }
}

/// The residuals of the model without features.
pub(super) fn null_residuals(data: &Training) -> Vec<Vec<f64>> {
    if let Some(residuals) = data.y.residuals() {
        return vec![residuals];
    }
    let (weights, sizes) = (data.classes().class_weights(), data.classes().sizes());
    weighted_residuals(data, |_, class| weights[class] * sizes[class] as f64 / data.n_rows() as f64)
}

/// The residuals of a model on all of `panel`.
fn residuals_of(panel: &Training, context: &Context) -> Result<Vec<Vec<f64>>> {
    if let Target::Classes(_) = panel.y {
        let scores = MODEL.fit(panel, context)?.scores(&panel.x);
        return Ok(weighted_residuals(panel, |row, class| scores.row(row)[class]));
    }
    let table = panel.x.to_matrix();
    Ok(vec![
        RidgeSolver::new(&table, 0, context)?
            .solve(&*likelihood(panel, MODEL.cost), context)?
            .slopes,
    ])
}

/// For each class, each row's weight times its membership less `probability(row, class)`.
fn weighted_residuals(data: &Training, probability: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
    let (y, weights) = (data.classes(), data.y.weights());
    let of_class = |class: u8| {
        let residual =
            |row: usize| f64::from(y.of_row[row] == class) - probability(row, class.into());
        (0..data.n_rows()).map(|row| weights[row] * residual(row)).collect()
    };
    // With two classes, the second's residuals mirror the first's.
    y.present().into_iter().take(if y.count == 2 { 1 } else { y.count }).map(of_class).collect()
}

/// For each column, the sum of its squared products with `residuals`.
fn gradients(scaled: &Matrix, residuals: &[Vec<f64>]) -> Vec<f64> {
    let residuals: Vec<&[f64]> = residuals.iter().map(Vec::as_slice).collect();
    let mut gradients = vec![0.0; scaled.n_columns()];
    gradients.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, gradients)| {
        let mut products = vec![0.0; gradients.len() * residuals.len()];
        dense::add_products(
            level(),
            |j| scaled.column(chunk * CHUNK + j),
            &residuals,
            &mut products,
        );
        for (gradient, products) in gradients.iter_mut().zip(products.chunks(residuals.len())) {
            *gradient = products.iter().map(|product| product * product).sum();
        }
    });
    gradients
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::Simulated;

    #[test]
    fn a_weaker_marker_comes_before_a_twin() {
        let mut table = Simulated::new(&[150, 100], 20, 1, 2.0, 1);
        let twin = table.x.column(0).to_vec();
        table.x.column_mut(1).copy_from_slice(&twin);
        table.x.column_mut(2)[..150].iter_mut().for_each(|value| *value += 1.5);
        let data = table.training();
        let ranking = super::super::AnySelector::new(Forward)
            .on(Scaling::Standard)
            .select(&data, 20, &Context::new(0))
            .unwrap()
            .ranking;
        assert_eq!((&ranking[..2], ranking.len()), (&[0, 2][..], 20));
    }
}
