//! Forward selection for logistic regression, by the gradient: the next feature is the one that best matches what the
//! model so far gets wrong, max Σ_c (Σ_i weight_i (y_ic - p_ic) x_ij)². It is orthogonal matching pursuit on the
//! logistic loss (Lozano, Świrszcz and Abe 2011), so it passes over a feature that only repeats an earlier one.
//!
//! Cost: a pass over the table and a small fit for each of the first 50 places.

use rayon::prelude::*;

use super::Selection;
use crate::data::{Matrix, Training, View};
use crate::kernels::{dense, level};
use crate::learn::logistic::Logistic;
use crate::learn::{Learner, Model, first_max};
use crate::prepare::scale::Scaling;
use crate::{Context, Result};

const STEPS: usize = 50;
/// A strong penalty leaves errors to learn from even when the classes are already apart.
const COST: f64 = 0.1;
const CHUNK: usize = 512;

/// Ranks the columns of `scaled`, which holds the rows of `data` centred and on one scale.
/// After the last step, the rest follow by their last gradient.
pub fn rank(
    data: &Training,
    scaled: &Matrix,
    balanced: bool,
    context: &Context,
) -> Result<Vec<usize>> {
    let (data, weights) =
        (Training { x: View::new(scaled), ..data.clone() }, data.class_weights(balanced));
    // With two classes, the second's errors mirror the first's.
    let classes = &data.present_classes()
        [..if data.n_classes == 2 { 1 } else { data.present_classes().len() }];
    let weight = |row: usize| weights[data.y[row] as usize];
    let errors_of = |class: u8, score: &dyn Fn(usize) -> f64| -> Vec<f64> {
        (0..data.n_rows())
            .map(|row| weight(row) * (f64::from(data.y[row] == class) - score(row)))
            .collect()
    };
    let prior = |class: u8| {
        weights[class as usize] * data.class_sizes()[class as usize] as f64 / data.n_rows() as f64
    };
    let mut errors: Vec<_> = classes
        .iter()
        .map(|&class| (class, prior(class)))
        .map(|(c, p)| errors_of(c, &|_| p))
        .collect();
    let mut chosen: Vec<usize> = Vec::new();
    loop {
        context.check()?;
        let mut gradients = gradients(scaled, &errors);
        chosen.iter().for_each(|&feature| gradients[feature] = -1.0);
        let best = first_max(&gradients);
        if chosen.len() == STEPS || gradients[best] <= 0.0 {
            let rest = Selection::by_scores(gradients.clone(), &gradients).ranking;
            return Ok([&chosen, &rest[..rest.len() - chosen.len()]].concat());
        }
        chosen.push(best);
        let panel = data.with_features(&chosen);
        let scores = Logistic { cost: COST, balanced, scaling: Scaling::Standard }
            .fit(&panel, context)?
            .scores(&panel.x);
        errors = classes
            .iter()
            .map(|&class| errors_of(class, &|row| scores.row(row)[class as usize]))
            .collect();
    }
}

/// For each column, the sum of its squared products with `errors`.
fn gradients(scaled: &Matrix, errors: &[Vec<f64>]) -> Vec<f64> {
    let errors: Vec<&[f64]> = errors.iter().map(Vec::as_slice).collect();
    let mut gradients = vec![0.0; scaled.n_columns()];
    gradients.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, gradients)| {
        let mut products = vec![0.0; gradients.len() * errors.len()];
        dense::add_products(level(), |j| scaled.column(chunk * CHUNK + j), &errors, &mut products);
        for (gradient, products) in gradients.iter_mut().zip(products.chunks(errors.len())) {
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
        let ranking =
            rank(&data, &Scaling::Standard.table(&data.x), true, &Context::new(0)).unwrap();
        assert_eq!((&ranking[..2], ranking.len()), (&[0, 2][..], 20));
    }
}
