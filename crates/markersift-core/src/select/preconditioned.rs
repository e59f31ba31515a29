//! Selection against a cleaner outcome (Paul, Bair, Hastie and Tibshirani 2008): the fitted values of a model of all
//! features, which keep what many features agree on and lose most of the noise.
//!
//! Sure markers lead: forward selection on the residuals r themselves, while a step's likelihood ratio passes 2 log p.
//! The model of all features is a ridge regression that weighs each by its (xᵀr)². The rest follow by forward selection
//! against its fit, or for survival, whose signals are too weak for that, by their correlation with it.
//! Cost: some dozens of passes over the table, and one for each place.

use super::screen::null_residuals;
use super::{Selection, Selector, in_turn};
use crate::data::first_max;
use crate::kernels::dense::{axpy, dot};
use crate::kernels::level;
use crate::linear::UnitColumns;
use crate::target::{Target, Training};
use crate::{Context, Result};

/// The most places that forward selection fills.
const MAX_STEPS: usize = 200;

/// Takes features that are centred. A feature scores its squared correlation with the cleaner outcome.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preconditioned;

impl Selector for Preconditioned {
    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let (table, features) = (data.x.to_dense(), (0..data.n_features()).collect::<Vec<_>>());
        let columns = UnitColumns::new(&table, &features);
        let steps = if let Target::Survival(_) = data.y { 0 } else { depth.min(MAX_STEPS) };
        let n_searched = features.len() + data.n_screened_out;
        let rank = |residuals: Vec<f64>| columns.rank(&residuals, steps, n_searched, context);
        let mut each = null_residuals(data).into_iter().map(rank).collect::<Result<Vec<_>>>()?;
        if each.len() == 1 {
            return Ok(each.remove(0));
        }
        let rankings: Vec<&[usize]> = each.iter().map(|own| &own.ranking[..]).collect();
        let ranking =
            in_turn(&rankings, features.len()).into_iter().map(|(feature, _)| feature).collect();
        let scores = features
            .iter()
            .map(|&j| each.iter().map(|own| own.scores[j]).fold(0.0, f64::max))
            .collect();
        Ok(Selection { ranking, scores, ..Selection::default() })
    }
}

impl UnitColumns<'_> {
    fn rank(
        &self,
        residuals: &[f64],
        steps: usize,
        n_searched: usize,
        context: &Context,
    ) -> Result<Selection> {
        let (n, bar) = (residuals.len() as f64, 2.0 * libm::log(n_searched.max(2) as f64));
        let is_sure = |step: usize, share: f64| {
            -(n - step as f64 - 2.0) * libm::log1p(-share.min(1.0)) >= bar
        };
        let mut leaders = self.forward(
            residuals,
            0.0,
            |step, share| step < MAX_STEPS && is_sure(step, share),
            context,
        )?;
        let cleaner = self.fitted(residuals, context)?;
        let followers = self.forward(&cleaner, 1.0, |step, _| step < steps, context)?;
        leaders.extend(
            followers.into_iter().filter(|feature| !leaders.contains(feature)).collect::<Vec<_>>(),
        );
        let varies: Vec<f64> = self.factors.iter().map(|&factor| f64::from(factor > 0.0)).collect();
        let mut selection = Selection::by_scores(self.squared_correlations(&cleaner), &varies);
        selection.lead_with(&leaders);
        Ok(selection)
    }

    /// K (K + I)⁻¹ r by conjugate gradients, where K sums the columns' weighted outer products and has the trace n.
    fn fitted(&self, residuals: &[f64], context: &Context) -> Result<Vec<f64>> {
        let (level, mut weights) = (level(), self.squared_correlations(residuals));
        let scale = residuals.len() as f64 / weights.iter().sum::<f64>().max(1e-300);
        weights
            .iter_mut()
            .zip(&self.factors)
            .for_each(|(weight, factor)| *weight *= scale * factor);
        let (mut fitted, mut left, mut direction) =
            (vec![0.0; residuals.len()], residuals.to_vec(), residuals.to_vec());
        let start = dot(level, &left, &left);
        let mut size = start;
        while size > 1e-7 * start {
            context.check()?;
            let weighted: Vec<f64> =
                self.products(&direction).iter().zip(&weights).map(|(a, b)| a * b).collect();
            let image = self.design.apply(&weighted, 1);
            let length =
                size / (dot(level, &direction, &image) + dot(level, &direction, &direction));
            axpy(level, length, &image, &mut fitted);
            axpy(level, -length, &image, &mut left);
            axpy(level, -length, &direction, &mut left);
            let before = std::mem::replace(&mut size, dot(level, &left, &left));
            direction
                .iter_mut()
                .zip(&left)
                .for_each(|(direction, left)| *direction = left + size / before * *direction);
        }
        Ok(fitted)
    }

    /// Adds the feature that most lowers a ridge regression's loss on `target`, while `goes_on(step, share)` holds for
    /// the share of what is left that it would take.
    fn forward(
        &self,
        target: &[f64],
        penalty: f64,
        goes_on: impl Fn(usize, f64) -> bool,
        context: &Context,
    ) -> Result<Vec<usize>> {
        // Each feature's product with the target, and its squared length, once the chosen are projected out.
        let (mut products, mut squares) =
            (self.products(target), vec![1.0 + penalty; self.factors.len()]);
        let (total, mut basis, mut chosen) =
            (dot(level(), target, target), Vec::<Vec<f64>>::new(), Vec::new());
        let mut left = total;
        loop {
            context.check()?;
            // A feature that the chosen all but make up would be fitted to rounding errors.
            let gain = |(product, &square): (&f64, &f64)| {
                if square > 0.01 { product * product / square } else { 0.0 }
            };
            let gains: Vec<f64> = products.iter().zip(&squares).map(gain).collect();
            let best = first_max(&gains);
            if gains[best] <= 1e-9 * total || !goes_on(chosen.len(), gains[best] / left) {
                return Ok(chosen);
            }
            let (column, length) = (self.column(best), squares[best].sqrt());
            let mut axis = column.clone();
            basis
                .iter()
                .for_each(|other| axpy(level(), -dot(level(), other, &column), other, &mut axis));
            axis.iter_mut().for_each(|value| *value /= length);
            let step = products[best] / length;
            for ((product, square), along) in
                products.iter_mut().zip(&mut squares).zip(self.products(&axis))
            {
                (*product, *square) = (*product - step * along, *square - along * along);
            }
            (squares[best], left) = (0.0, left - gains[best]);
            basis.push(axis);
            chosen.push(best);
        }
    }
}
