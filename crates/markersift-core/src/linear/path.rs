//! The path of penalised logistic regression, by coordinate descent (Friedman, Hastie and Tibshirani 2010,
//! J. Stat. Softw. 33:1) with strong rules (Tibshirani et al. 2012, J. R. Stat. Soc. B 74:245).
//!
//! At each λ it minimises the mean loss + λ (α |β|₁ + (1 - α) |β|² / 2) on standardised features, taking the
//! classes in turn with a quadratic model of the loss.
//! Cost, for each λ and class: about one pass over the table, and many over the features in the model.

use super::loss::Loss;
use super::{Design, Responses, Softmax};
use crate::data::Matrix;
use crate::kernels::dense::{add_multiples, axpy, dot, exp, multiply};
use crate::kernels::level;
use crate::target::Training;
use crate::transform::scale::Scaler;
use crate::{Context, Result};

const N_LAMBDAS: usize = 100;
/// The gain of a coordinate's step below which it has converged, as a share of the null deviance.
const TOLERANCE: f64 = 1e-8;
/// The least variance p (1 - p) of a row, which keeps Newton's steps finite.
const MIN_VARIANCE: f64 = 1e-5;
/// The most that one step changes a logit. Within it the quadratic model holds well enough for the loss to fall.
const MAX_CHANGE: f64 = 1.5;
/// Sweeps over one quadratic model, and turns of all the classes, at most.
const MAX_SWEEPS: usize = 10;
const MAX_TURNS: usize = 1000;

/// A solution that moves along 100 values of λ, evenly spaced on a log scale: from where every coefficient is 0,
/// down to 1/100 of that for a wide table or 1/10,000 for a tall one.
///
/// There is an output for each class that has rows, or for the later one alone if two have.
pub struct Path {
    table: Matrix,
    features: Vec<usize>,
    loss: Softmax,
    l1_ratio: f64,
    lambda: f64,
    /// The ratio of each λ to the one before.
    decay: f64,
    outputs: Vec<Output>,
    /// The linear predictors, and their exponentials.
    logits: Vec<f64>,
    odds: Vec<f64>,
    /// The derivative of the loss by each coefficient.
    gradient: Vec<f64>,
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
    fn values(&mut self) -> impl Iterator<Item = &mut f64> {
        self.terms.iter_mut().map(|(_, term)| &mut term.value).chain([&mut self.intercept.value])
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
    pub fn new(data: &Training, l1_ratio: f64) -> Self {
        let n = data.n_rows();
        let responses = Responses::new(data, 1.0 / n as f64);
        let outputs = responses.members.chunks(n).map(|members| {
            let share = dot(level(), members, &responses.costs);
            let rest =
                if responses.n_outputs() == 1 { (1.0 - share).max(f64::EPSILON) } else { 1.0 };
            let value = libm::log(share / rest);
            Output { intercept: Term { value, previous: value }, terms: Vec::new() }
        });
        let last_share = if n < data.n_features() { 1e-2 } else { 1e-4 };
        let mut path = Self {
            table: Scaler::standard(&data.x, &responses.costs).apply(&data.x),
            features: (0..data.n_features()).collect(),
            outputs: outputs.collect(),
            logits: vec![0.0; responses.members.len()],
            odds: vec![0.0; responses.members.len()],
            loss: Softmax(responses),
            l1_ratio,
            lambda: 0.0,
            decay: libm::pow(last_share, 1.0 / (N_LAMBDAS - 1) as f64),
            gradient: Vec::new(),
            deviances: Vec::new(),
        };
        path.predict();
        path.differentiate();
        path.lambda = path.entry_lambdas().fold(0.0, f64::max);
        path.deviances.push(path.deviance());
        path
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

    /// For each feature outside the model, the λ at which it would enter if the others stayed as they are.
    pub fn entry_lambdas(&self) -> impl Iterator<Item = f64> {
        // Pure ridge has no such λ. It starts where a nearly pure one would.
        let l1_ratio = self.l1_ratio.max(1e-3);
        let by_feature = self.gradient.chunks(self.outputs.len());
        by_feature.map(move |slopes| slopes.iter().fold(0.0, |top, s| s.abs().max(top)) / l1_ratio)
    }

    /// Moves to the next λ. Returns false at the end of the path, which comes early once the model explains
    /// 99.9% of the deviance or has stopped gaining.
    pub fn advance(&mut self, context: &Context) -> Result<bool> {
        let saturated = matches!(self.deviances[..], [null, _, _, .., before, last]
            if last < 1e-3 * null || before - last < 1e-5 * null);
        if saturated || self.deviances.len() == N_LAMBDAS || self.lambda < 1e-12 {
            return Ok(false);
        }
        let before = self.lambda;
        self.lambda *= self.decay;
        self.extrapolate();
        self.admit(self.l1_ratio * (2.0 * self.lambda - before));
        loop {
            self.descend(context)?;
            self.differentiate();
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
            output.terms.retain(|(_, term)| term.value != 0.0);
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
        for (place, _) in self.gradient.iter().enumerate().filter(|(_, s)| s.abs() > threshold) {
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
        let tolerance = TOLERANCE * self.deviances[0];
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
        let (l1, l2) = (self.lambda * self.l1_ratio, self.lambda * (1.0 - self.l1_ratio));
        let (weights, start) = self.quadratic_model(index);
        let total_weight: f64 = weights.iter().sum();
        let (mut residuals, mut weighted) = (start.clone(), vec![0.0; n]);
        let output = &mut self.outputs[index];
        let before: Vec<f64> = output.values().map(|value| *value).collect();
        let mut largest = 0.0;
        for sweep in 0..MAX_SWEEPS {
            context.check()?;
            let step = residuals.iter().sum::<f64>() / total_weight;
            output.intercept.value += step;
            axpy(level, -step, &weights, &mut residuals);
            let mut gain = total_weight * step * step;
            for (feature, Term { value, .. }) in &mut output.terms {
                if sweep > 0 && *value == 0.0 {
                    continue;
                }
                let column = self.table.column(*feature);
                let pull = dot(level, column, &residuals);
                if *value == 0.0 && pull.abs() <= l1 {
                    continue;
                }
                multiply(level, column, &weights, &mut weighted);
                let curvature = dot(level, column, &weighted);
                let free = pull + curvature * *value;
                let shrunk = (free.abs() - l1).max(0.0).copysign(free) / (curvature + l2);
                let step = shrunk - std::mem::replace(value, shrunk);
                axpy(level, -step, &weighted, &mut residuals);
                gain = gain.max(curvature * step * step);
            }
            largest = gain.max(largest);
            if gain < tolerance.max(largest / 10.0) {
                break;
            }
        }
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

    /// The second derivative of the loss by each row's logit for one output, and minus the first.
    fn quadratic_model(&self, output: usize) -> (Vec<f64>, Vec<f64>) {
        let (n, Responses { members, costs }) = (self.table.n_rows(), &self.loss.0);
        let totals = self.total_odds();
        let rows =
            self.odds[output * n..].iter().zip(totals).zip(&members[output * n..]).zip(costs);
        let derivatives = rows.map(|(((odds, total), member), cost)| {
            let p = odds / total;
            (cost * (p * (1.0 - p)).max(MIN_VARIANCE), cost * (member - p))
        });
        derivatives.unzip()
    }

    fn total_odds(&self) -> Vec<f64> {
        let n = self.table.n_rows();
        let mut totals = vec![f64::from(self.outputs.len() == 1); n];
        self.odds.chunks(n).for_each(|odds| axpy(level(), 1.0, odds, &mut totals));
        totals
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

    fn differentiate(&mut self) {
        let mut slopes = self.logits.clone();
        self.loss.differentiate(&mut slopes);
        self.gradient = Design::new(&self.table, &self.features).products(&slopes);
    }

    fn deviance(&self) -> f64 {
        let Responses { members, costs } = &self.loss.0;
        let mut losses: Vec<f64> = self.total_odds().into_iter().map(libm::log).collect();
        for (place, (member, logit)) in members.iter().zip(&self.logits).enumerate() {
            losses[place % costs.len()] -= member * logit;
        }
        2.0 * dot(level(), &losses, costs)
    }
}
