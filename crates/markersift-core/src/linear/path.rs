//! The path of a penalised logistic, linear or Cox regression, by coordinate descent (Friedman, Hastie and Tibshirani 2010,
//! J. Stat. Softw. 33:1) with strong rules (Tibshirani et al. 2012, J. R. Stat. Soc. B 74:245).
//!
//! At each λ it minimises the mean loss + λ (α |β|₁ + (1 - α) |β|² / 2) on standardised features, taking the
//! classes in turn with a quadratic model of the loss.
//! Cost, for each λ and class: part of a pass over the table, and many over the features in the model.

use super::gradient::Gradient;
use super::loss::{Likelihood, likelihood};
use crate::data::Matrix;
use crate::kernels::dense::{add_multiples, axpy, exp};
use crate::kernels::descent::{Coordinate, sweep};
use crate::kernels::level;
use crate::target::Training;
use crate::transform::scale::Scaler;
use crate::{Context, Result};

const N_LAMBDAS: usize = 100;

/// The most that one step changes an output. Within it the quadratic model holds well enough for the loss to fall.
const MAX_CHANGE: f64 = 1.5;
/// Sweeps over one quadratic model, and turns of all the classes, at most.
const MAX_SWEEPS: usize = 10;
const MAX_TURNS: usize = 1000;

/// A solution that moves along 100 values of λ, evenly spaced on a log scale: from where every coefficient is 0,
/// down to 1/100 of that for a wide table or 1/10,000 for a tall one.
///
/// Classes have an output for each that has rows, or for the later one alone if two have. A number is standardised.
pub struct Path {
    table: Matrix,
    loss: Box<dyn Likelihood>,
    /// The features from here on are covariates, which are not penalised.
    n_candidates: usize,
    l1_ratio: f64,
    lambda: f64,
    /// The ratio of each λ to the one before.
    decay: f64,
    n_lambdas: usize,
    /// The share of the null deviance below which a step's gain ends a descent.
    tolerance: f64,
    outputs: Vec<Output>,
    /// The linear predictors, and their exponentials.
    logits: Vec<f64>,
    odds: Vec<f64>,
    gradient: Gradient,
    null_deviance: f64,
    /// At each λ so far.
    deviances: Vec<f64>,
}

/// The coefficients of one output that may be other than 0.
struct Output {
    intercept: Term,
    /// By ascending feature.
    terms: Vec<(usize, Term)>,
}

impl Output {
    fn terms(&mut self) -> impl Iterator<Item = &mut Term> {
        self.terms.iter_mut().map(|(_, term)| term).chain([&mut self.intercept])
    }

    fn values(&mut self) -> impl Iterator<Item = &mut f64> {
        self.terms().map(|term| &mut term.value)
    }
}

#[derive(Clone, Copy, Default)]
struct Term {
    value: f64,
    /// The value at the λ before.
    previous: f64,
}

impl Path {
    /// Stands at the first λ. `l1_ratio` is α.
    pub fn new(data: &Training, l1_ratio: f64, context: &Context) -> Result<Self> {
        let (n, n_candidates) = (data.n_rows(), data.n_candidates());
        let loss = likelihood(data, 1.0 / n as f64);
        let covariates = || {
            (n_candidates..data.n_features()).map(|feature| (feature, Term::default())).collect()
        };
        let output =
            |value| Output { intercept: Term { value, previous: value }, terms: covariates() };
        let (outputs, n_values) =
            (loss.intercepts().into_iter().map(output), loss.responses().targets.len());
        let last_share = if n < data.n_features() { 1e-2 } else { 1e-4 };
        let mut path = Self {
            table: Scaler::standard(&data.x, &loss.responses().costs).1,

            outputs: outputs.collect(),
            logits: vec![0.0; n_values],
            odds: vec![0.0; n_values],
            n_candidates,
            l1_ratio,
            n_lambdas: N_LAMBDAS,
            tolerance: loss.limits().0,
            lambda: 0.0,
            decay: libm::pow(last_share, 1.0 / (N_LAMBDAS - 1) as f64),
            gradient: Gradient::new(n_candidates, loss.responses()),
            loss,
            null_deviance: 0.0,
            deviances: Vec::new(),
        };
        path.predict();
        path.null_deviance = path.deviance();
        if data.n_covariates > 0 {
            path.descend(context)?;
            path.outputs
                .iter_mut()
                .flat_map(Output::terms)
                .for_each(|term| term.previous = term.value);
        }
        path.lambda = path.entry_lambdas().into_iter().fold(0.0, f64::max);
        path.deviances.push(path.deviance());
        Ok(path)
    }

    /// The same path in steps five times as long, each solved less exactly. It serves where only the order of entry counts.
    pub fn rough(self) -> Self {
        Self {
            decay: self.decay.powi(5),
            n_lambdas: N_LAMBDAS / 5,
            tolerance: 100.0 * self.tolerance,
            ..self
        }
    }

    /// The current λ.
    pub fn lambda(&self) -> f64 {
        self.lambda
    }

    /// The feature, output and value of each coefficient that is not 0, for standardised features.
    pub fn coefficients(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let all = self.outputs.iter().enumerate().flat_map(|(index, output)| {
            output.terms.iter().map(move |&(feature, term)| (feature, index, term.value))
        });
        all.filter(|&(_, _, value)| value != 0.0)
    }

    /// The intercept of each output.
    pub fn intercepts(&self) -> impl Iterator<Item = f64> {
        self.outputs.iter().map(|output| output.intercept.value)
    }

    /// For each candidate outside the model, the λ at which it would enter if the others stayed as they are.
    pub fn entry_lambdas(&mut self) -> Vec<f64> {
        self.differentiate(0.0);
        // Pure ridge has no such λ. It starts where a nearly pure one would.
        let l1_ratio = self.l1_ratio.max(1e-3);
        let by_feature = self.gradient.slopes.chunks(self.outputs.len());
        by_feature
            .map(move |slopes| slopes.iter().fold(0.0, |top, s| s.abs().max(top)) / l1_ratio)
            .collect()
    }

    /// Moves to the next λ. Returns false at the end of the path, which comes early once the model explains
    /// nearly all of the deviance or has stopped gaining.
    pub fn advance(&mut self, context: &Context) -> Result<bool> {
        let null = self.null_deviance;
        let saturated = matches!(self.deviances[..], [_, _, _, .., before, last]
            if last < self.loss.limits().1 * null || before - last < 1e-5 * null);
        if saturated || self.deviances.len() == self.n_lambdas || self.lambda < 1e-12 {
            return Ok(false);
        }
        let before = self.lambda;
        self.lambda *= self.decay;
        self.extrapolate();
        self.admit(self.l1_ratio * (2.0 * self.lambda - before));
        loop {
            self.descend(context)?;
            // The next λ's strong rule reads it too.
            self.differentiate(self.l1_ratio * self.lambda * (2.0 * self.decay - 1.0));
            if !self.admit(self.l1_ratio * self.lambda) {
                break;
            }
        }
        self.deviances.push(self.deviance());
        Ok(true)
    }

    /// Repeats each coefficient's last move, short of changing its sign, since the path is nearly straight.
    fn extrapolate(&mut self) {
        let ahead =
            |term: Term| Term { value: 2.0 * term.value - term.previous, previous: term.value };
        for output in &mut self.outputs {
            output.intercept = ahead(output.intercept);
            output
                .terms
                .retain(|(feature, term)| term.value != 0.0 || *feature >= self.n_candidates);
            for (_, term) in &mut output.terms {
                *term = ahead(*term);
                if term.value * term.previous < 0.0 {
                    term.value = 0.0;
                }
            }
        }
        self.predict();
    }

    /// Frees each coefficient whose slope is steeper than `threshold`, and says whether any was not yet free.
    fn admit(&mut self, threshold: f64) -> bool {
        let width = self.outputs.len();
        let mut grew = false;
        for (place, _) in
            self.gradient.slopes.iter().enumerate().filter(|(_, s)| s.abs() > threshold)
        {
            let (feature, terms) = (place / width, &mut self.outputs[place % width].terms);
            if let Err(index) = terms.binary_search_by_key(&feature, |&(feature, _)| feature) {
                terms.insert(index, (feature, Term::default()));
                grew = true;
            }
        }
        grew
    }

    /// Minimises over the free coefficients.
    fn descend(&mut self, context: &Context) -> Result<()> {
        let tolerance = self.tolerance * self.null_deviance;
        for _ in 0..MAX_TURNS {
            let mut gain = 0.0;
            for output in 0..self.outputs.len() {
                gain = self.newton_step(output, tolerance, context)?.max(gain);
            }
            if gain < tolerance {
                break;
            }
        }
        Ok(())
    }

    /// Improves one output on a quadratic model of the loss. Returns the largest gain of a coordinate's step.
    fn newton_step(&mut self, index: usize, tolerance: f64, context: &Context) -> Result<f64> {
        let (level, n) = (level(), self.table.n_rows());
        let rows = index * n..(index + 1) * n;
        let penalties = [self.lambda * self.l1_ratio, self.lambda * (1.0 - self.l1_ratio)];
        let (weights, start) = self.loss.quadratic_model(&self.logits, &self.odds, index);
        let total_weight: f64 = weights.iter().sum();
        let mut residuals = start.clone();
        let output = &mut self.outputs[index];
        let before: Vec<f64> = output.values().map(|value| *value).collect();
        let coordinate = |&(feature, Term { value, .. }): &(usize, Term)| Coordinate {
            column: self.table.column(feature),
            value,
            penalties: if feature < self.n_candidates { penalties } else { [0.0; 2] },
            curvature: None,
        };
        let (mut coordinates, mut largest): (Vec<_>, f64) =
            (output.terms.iter().map(coordinate).collect(), 0.0);
        for pass in 0..MAX_SWEEPS {
            context.check()?;
            let step = residuals.iter().sum::<f64>() / total_weight;
            output.intercept.value += step;
            axpy(level, -step, &weights, &mut residuals);
            let gain = sweep(level, &mut coordinates, pass == 0, &weights, &mut residuals)
                .max(total_weight * step * step);
            largest = gain.max(largest);
            if gain < tolerance.max(largest / 10.0) {
                break;
            }
        }
        output.values().zip(coordinates).for_each(|(value, moved)| *value = moved.value);
        let changes: Vec<f64> = (0..n).map(|i| (start[i] - residuals[i]) / weights[i]).collect();
        let share =
            MAX_CHANGE / changes.iter().fold(MAX_CHANGE, |top, change| change.abs().max(top));
        if share < 1.0 {
            output
                .values()
                .zip(before)
                .for_each(|(value, old)| *value = old + share * (*value - old));
        }
        axpy(level, share, &changes, &mut self.logits[rows.clone()]);
        self.odds[rows.clone()].copy_from_slice(&self.logits[rows.clone()]);
        exp(level, &mut self.odds[rows]);
        Ok(largest)
    }

    /// Computes the logits and odds from the coefficients.
    fn predict(&mut self) {
        for (output, logits) in self.outputs.iter().zip(self.logits.chunks_mut(self.table.n_rows()))
        {
            logits.fill(output.intercept.value);
            let values: Vec<f64> = output.terms.iter().map(|(_, term)| term.value).collect();
            add_multiples(
                level(),
                |i| self.table.column(output.terms[i].0),
                &values,
                &mut [logits],
            );
        }
        self.odds.copy_from_slice(&self.logits);
        exp(level(), &mut self.odds);
    }

    /// Brings up to date each slope that could be steeper than `threshold`.
    fn differentiate(&mut self, threshold: f64) {
        let mut slopes = self.logits.clone();
        self.loss.differentiate(&mut slopes);
        self.gradient.update(&self.table, slopes, threshold);
    }

    fn deviance(&self) -> f64 {
        self.loss.deviance(&self.logits, &self.odds)
    }
}
