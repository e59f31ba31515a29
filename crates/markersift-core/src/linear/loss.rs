//! Convex losses of a linear model's outputs.

use crate::kernels::dense::{axpy, dot, exp, softmax};
use crate::kernels::level;
use crate::target::{Survival, Target, Training};

/// The least variance p (1 - p) of a row, which keeps Newton's steps finite.
const MIN_VARIANCE: f64 = 1e-5;

/// A loss of the rows' outputs. The solver needs only its derivatives.
pub trait Loss {
    /// What the outputs aim at.
    fn responses(&self) -> &Responses;

    /// Replaces `outputs` with the derivatives of the loss by them.
    fn differentiate(&self, outputs: &mut [f64]);
}

/// Minus a log likelihood, which has a path. `odds` are the exponentials of `outputs`.
pub trait Likelihood: Loss {
    /// The best intercept of each output, without features.
    fn intercepts(&self) -> Vec<f64> {
        vec![0.0]
    }

    /// The second derivative of the loss by each row's value of one output, and minus the first.
    fn quadratic_model(&self, outputs: &[f64], odds: &[f64], output: usize)
    -> (Vec<f64>, Vec<f64>);

    /// Twice the loss, less that of a perfect fit.
    fn deviance(&self, outputs: &[f64], odds: &[f64]) -> f64;

    /// Two shares of the null deviance: the gain of a step that has converged, and what is left by a fit that is as good
    /// as perfect.
    fn limits(&self) -> (f64, f64) {
        (1e-8, 1e-3)
    }
}

/// The likelihood of the outcome of `data`, in which a row costs `cost` times its weight.
pub fn likelihood(data: &Training, cost: f64) -> Box<dyn Likelihood> {
    let responses = Responses::new(data, cost);
    match &data.y {
        Target::Classes(_) => Box::new(Softmax(responses)),
        Target::Numeric(_) => Box::new(Squares(responses)),
        Target::Survival(y) => Box::new(Cox(responses, y.clone())),
    }
}

/// What each output aims at in each row, and what each row's loss counts for.
pub struct Responses {
    /// For classes, 1 in a row of the output's class, and otherwise 0. For other outcomes, the residuals.
    pub targets: Vec<f64>,
    pub costs: Vec<f64>,
}

impl Responses {
    /// Classes have an output for each that has rows, or for the later one alone if two have.
    /// A row costs `cost` times its weight.
    pub fn new(data: &Training, cost: f64) -> Self {
        let members = || {
            let (y, present) = (&data.classes().of_row, data.classes().present());
            let outputs = &present[usize::from(present.len() == 2)..];
            outputs.iter().flat_map(|class| y.iter().map(move |y| f64::from(y == class))).collect()
        };
        Self {
            targets: data.y.residuals().unwrap_or_else(members),
            costs: data.y.weights().into_iter().map(|weight| cost * weight).collect(),
        }
    }

    pub fn n_outputs(&self) -> usize {
        self.targets.len() / self.costs.len()
    }

    /// Replaces each of `values` with its row's cost times the amount by which it exceeds its target.
    fn weigh_errors(&self, values: &mut [f64]) {
        let n = self.costs.len();
        for (values, targets) in values.chunks_mut(n).zip(self.targets.chunks(n)) {
            for ((value, target), cost) in values.iter_mut().zip(targets).zip(&self.costs) {
                *value = cost * (*value - target);
            }
        }
    }
}

/// Minus the log of the probability of the row's class. A lone output competes with an output of 0.
pub struct Softmax(pub Responses);

impl Loss for Softmax {
    fn responses(&self) -> &Responses {
        &self.0
    }

    fn differentiate(&self, outputs: &mut [f64]) {
        softmax(level(), outputs, self.0.costs.len());
        self.0.weigh_errors(outputs);
    }
}

impl Softmax {
    fn total_odds(&self, odds: &[f64]) -> Vec<f64> {
        let n = self.0.costs.len();
        let mut totals = vec![f64::from(self.0.n_outputs() == 1); n];
        odds.chunks(n).for_each(|odds| axpy(level(), 1.0, odds, &mut totals));
        totals
    }
}

impl Likelihood for Softmax {
    fn intercepts(&self) -> Vec<f64> {
        let Responses { targets, costs } = &self.0;
        let intercept = |members: &[f64]| {
            let share = dot(level(), members, costs);
            let rest = if self.0.n_outputs() == 1 { (1.0 - share).max(f64::EPSILON) } else { 1.0 };
            libm::log(share / rest)
        };
        targets.chunks(costs.len()).map(intercept).collect()
    }

    fn quadratic_model(&self, _: &[f64], odds: &[f64], output: usize) -> (Vec<f64>, Vec<f64>) {
        let Responses { targets, costs } = &self.0;
        let start = output * costs.len();
        let rows =
            odds[start..].iter().zip(self.total_odds(odds)).zip(&targets[start..]).zip(costs);
        let derivatives = rows.map(|(((odds, total), member), cost)| {
            let p = odds / total;
            (cost * (p * (1.0 - p)).max(MIN_VARIANCE), cost * (member - p))
        });
        derivatives.unzip()
    }

    fn deviance(&self, outputs: &[f64], odds: &[f64]) -> f64 {
        let Responses { targets, costs } = &self.0;
        let mut losses: Vec<f64> = self.total_odds(odds).into_iter().map(libm::log).collect();
        for (place, (member, logit)) in targets.iter().zip(outputs).enumerate() {
            losses[place % costs.len()] -= member * logit;
        }
        2.0 * dot(level(), &losses, costs)
    }
}

/// Half the squared distance from the target.
pub struct Squares(pub Responses);

impl Loss for Squares {
    fn responses(&self) -> &Responses {
        &self.0
    }

    fn differentiate(&self, outputs: &mut [f64]) {
        self.0.weigh_errors(outputs);
    }
}

impl Likelihood for Squares {
    fn quadratic_model(&self, outputs: &[f64], _: &[f64], _: usize) -> (Vec<f64>, Vec<f64>) {
        let Responses { targets, costs } = &self.0;
        let residuals = targets
            .iter()
            .zip(outputs)
            .zip(costs)
            .map(|((target, output), cost)| cost * (target - output));
        (costs.clone(), residuals.collect())
    }

    fn deviance(&self, outputs: &[f64], _: &[f64]) -> f64 {
        let squares: Vec<f64> = self
            .0
            .targets
            .iter()
            .zip(outputs)
            .map(|(target, output)| (target - output).powi(2))
            .collect();
        dot(level(), &squares, &self.0.costs)
    }
}

/// Minus the log of Cox's (1972) partial likelihood, of outputs that are log hazards. All rows cost the same.
struct Cox(Responses, Survival);

impl Loss for Cox {
    fn responses(&self) -> &Responses {
        &self.0
    }

    fn differentiate(&self, outputs: &mut [f64]) {
        exp(level(), outputs);
        let residuals = self.1.cox_derivatives(outputs).0;
        outputs
            .iter_mut()
            .zip(residuals)
            .for_each(|(slope, residual)| *slope = -self.0.costs[0] * residual);
    }
}

impl Likelihood for Cox {
    /// The derivatives across rows are left out, as in Simon et al. (2011, J. Stat. Softw. 39:5).
    fn quadratic_model(&self, _: &[f64], odds: &[f64], _: usize) -> (Vec<f64>, Vec<f64>) {
        let (cost, (mut residuals, mut curvatures)) =
            (self.0.costs[0], self.1.cox_derivatives(odds));
        residuals.iter_mut().for_each(|residual| *residual *= cost);
        curvatures.iter_mut().for_each(|curvature| *curvature = cost * curvature.max(MIN_VARIANCE));
        (curvatures, residuals)
    }

    fn deviance(&self, _: &[f64], odds: &[f64]) -> f64 {
        self.0.costs[0] * self.1.cox_deviance(odds)
    }

    /// These are glmnet's.
    fn limits(&self) -> (f64, f64) {
        (1e-7, 1e-2)
    }
}

/// max(0, 1 - margin), with its corner rounded over `width` and shifted by an estimate of the `dual` solution.
/// The derivatives at its minimum are minus a better estimate, and at the true one it has the hinge's minimum.
pub struct RoundedHinge<'a> {
    pub responses: &'a Responses,
    pub dual: &'a [f64],
    pub width: f64,
}

impl Loss for RoundedHinge<'_> {
    fn responses(&self) -> &Responses {
        self.responses
    }

    fn differentiate(&self, outputs: &mut [f64]) {
        let rows = self.responses.targets.iter().zip(&self.responses.costs).zip(self.dual);
        for (output, ((member, cost), dual)) in outputs.iter_mut().zip(rows) {
            let pull = dual + cost * (2.0 * member - 1.0 - *output) / self.width;
            *output = -pull.max((member - 1.0) * cost).min(member * cost);
        }
    }
}
