//! The one-way F test: F = (between-class sum of squares / (K - 1)) / (within-class sum of squares / (n - K)).
//!
//! With more than two classes, each class can be tested against the rest and their best features taken in turn,
//! so that one easy class does not fill the panel. For a number or survival it is the test of a feature's correlation r
//! with the residuals, F = (n - 2) r² / (1 - r²). Cost: one pass over the table.

use rayon::prelude::*;

use super::{Selection, Selector, in_turn};
use crate::data::Column;
use crate::kernels::{dense::dot, level};
use crate::target::Training;
use crate::{Context, Result};

/// Ranks by the F statistic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anova {
    /// Test each class against the rest, not all classes at once.
    pub one_against_rest: bool,
}

impl Selector for Anova {
    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        let overall = f_scores(data);
        if !self.one_against_rest || data.classes().count == 2 {
            return Ok(Selection::by_scores(overall.clone(), &overall));
        }
        let sizes = data.classes().sizes();
        let mut by_class = Vec::new();
        for class in (0..data.classes().count).filter(|&class| sizes[class] > 0) {
            context.check()?;
            by_class.push(Selection::by_scores(
                f_scores(&data.one_against_rest(class as u8)),
                &overall,
            ));
        }
        let rankings: Vec<&[usize]> =
            by_class.iter().map(|selection| &selection.ranking[..]).collect();
        let mut selection = Selection { scores: overall, ..Selection::default() };
        for (feature, source) in in_turn(&rankings, data.n_features()) {
            selection.ranking.push(feature);
            selection.scores[feature] = by_class[source].scores[feature];
        }
        Ok(selection)
    }
}

/// The F statistic of each feature. Other methods use it as the second score that breaks their ties.
///
/// It is 0 for a constant feature, and large but finite for one that is constant within each class.
pub fn f_scores(data: &Training) -> Vec<f64> {
    if let Some(residuals) = data.y.residuals() {
        let score = |values: &mut Vec<f64>, j| f_of_slope(data.x.column(j), &residuals, values);
        return (0..data.n_features())
            .into_par_iter()
            .with_min_len(256)
            .map_init(Vec::new, score)
            .collect();
    }
    let mut members = vec![Vec::new(); data.classes().count];
    data.classes()
        .of_row
        .iter()
        .enumerate()
        .for_each(|(row, &class)| members[class as usize].push(row));
    members.retain(|rows| !rows.is_empty());
    let x = data.x.with_rows(&members.concat());
    let sizes: Vec<usize> = members.iter().map(Vec::len).collect();
    let score = |values: &mut Vec<f32>, j| {
        values.clear();
        values.extend(x.column(j).iter());
        f_score(values, &sizes)
    };
    (0..x.n_columns()).into_par_iter().with_min_len(256).map_init(Vec::new, score).collect()
}

/// `residuals` have mean 0 and variance 1. `values` is working space.
fn f_of_slope(column: Column, residuals: &[f64], values: &mut Vec<f64>) -> f64 {
    // Measuring from one of the values keeps the sums of squares from cancelling.
    let (origin, n) = (f64::from(column.get(0)), residuals.len() as f64);
    values.clear();
    values.extend(column.iter().map(|value| f64::from(value) - origin));
    let total = dot(level(), values, values) - values.iter().sum::<f64>().powi(2) / n;
    let explained = dot(level(), values, residuals).powi(2) / n;
    if total > 0.0 {
        explained * (n - 2.0).max(1.0) / (total - explained).max(total * 1e-12)
    } else {
        0.0
    }
}

/// `values` holds the classes one after another, with the given sizes.
fn f_score(mut values: &[f32], sizes: &[usize]) -> f64 {
    // Measuring from one of the values keeps the sums of squares from cancelling.
    let (origin, n) = (f64::from(values[0]), values.len() as f64);
    let (mut sum, mut squares, mut explained) = (0.0, 0.0, 0.0);
    for &size in sizes {
        // Four sums side by side do not wait for each other.
        let (mut sums, mut products) = ([0.0; 4], [0.0; 4]);
        let mut add = |part: &[f32]| {
            for (lane, value) in part.iter().map(|&value| f64::from(value) - origin).enumerate() {
                (sums[lane], products[lane]) = (sums[lane] + value, products[lane] + value * value);
            }
        };
        let (fours, rest) = values[..size].as_chunks::<4>();
        fours.iter().for_each(|four| add(four));
        add(rest);
        let class_sum: f64 = sums.iter().sum();
        (values, sum, squares) =
            (&values[size..], sum + class_sum, squares + products.iter().sum::<f64>());
        explained += class_sum * class_sum / size as f64;
    }
    let (total, between) = (squares - sum * sum / n, explained - sum * sum / n);
    if total <= 0.0 || between <= 0.0 || sizes.len() < 2 {
        return 0.0;
    }
    let k = sizes.len() as f64;
    (between / (k - 1.0)) / ((total - between).max(total * 1e-12) / (n - k).max(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Matrix, View};

    #[test]
    fn matches_the_textbook_and_is_zero_for_a_constant() {
        let values = [[1., 2., 3., 5., 6., 7., 2., 4., 6.], [7.; 9]].concat();
        let matrix = Matrix::new(9, 2, values);
        let scores = f_scores(&Training::new(View::new(&matrix), &[0, 0, 0, 1, 1, 1, 2, 2, 2], 3));
        // Between: 24 on 2 degrees of freedom. Within: 12 on 6.
        assert!((scores[0] - 6.0).abs() < 1e-12);
        assert_eq!(scores[1], 0.0);
    }
}
