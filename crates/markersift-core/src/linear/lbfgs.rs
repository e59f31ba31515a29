//! Minimises ½ |W|² + loss(XW + b) by limited-memory BFGS (Liu and Nocedal 1989, Math. Program. 45:503).
//!
//! Outputs are linear along a direction, so the line search never touches X.
//! Cost: two passes over X an iteration, for each output.

use std::collections::VecDeque;

use super::Design;
use super::loss::Loss;
use crate::kernels::dense::{axpy, dot};
use crate::kernels::level;
use crate::{Context, Result};

/// Steps that shape the next direction.
const MEMORY: usize = 10;
/// The gradient's length at which to stop, for each unit of the rows' costs.
const TOLERANCE: f64 = 1e-5;

/// A linear model's coefficients, from which the next fit to the same or fewer features starts.
#[derive(Default)]
pub struct Primal {
    features: Vec<usize>,
    /// So many of the last features are not penalised.
    n_free: usize,
    pub weights: Vec<f64>,
    pub biases: Vec<f64>,
}

/// The rows at a minimum.
pub struct Solution {
    pub outputs: Vec<f64>,
    /// The derivatives of the loss by those.
    pub slopes: Vec<f64>,
}

impl Primal {
    pub fn with_free(n_free: usize) -> Self {
        Self { n_free, ..Self::default() }
    }

    /// Moves to the minimum, or as near as `max_iterations` get.
    pub fn fit(
        &mut self,
        design: &Design,
        loss: &dyn Loss,
        max_iterations: usize,
        context: &Context,
    ) -> Result<Solution> {
        let objective = Objective::new(design, self.n_free, loss);
        let mut point = self.start(design.features, objective.width);
        objective.shift_biases(&mut point, 1.0);
        let solution = objective.minimise(&mut point, max_iterations, context)?;
        objective.shift_biases(&mut point, -1.0);
        self.biases = point.split_off(objective.n_weights);
        (self.weights, self.features) = (point, design.features.to_vec());
        Ok(solution)
    }

    /// The weights of `features` and then the biases, from the last fit if there was one.
    fn start(&self, features: &[usize], width: usize) -> Vec<f64> {
        let mut kept = features.iter().peekable();
        let known = self.features.iter().zip(self.weights.chunks(width));
        let known = known.filter(|(feature, _)| kept.next_if_eq(feature).is_some());
        let mut point: Vec<f64> = known.flat_map(|(_, w)| w).chain(&self.biases).copied().collect();
        point.resize((features.len() + 1) * width, 0.0);
        point
    }
}

/// The objective on centred features, where the biases hardly depend on the weights. A point ends with its biases.
struct Objective<'a> {
    design: &'a Design<'a>,
    loss: &'a dyn Loss,
    means: Vec<f64>,
    width: usize,
    n_weights: usize,
    n_penalised: usize,
}

impl<'a> Objective<'a> {
    fn new(design: &'a Design<'a>, n_free: usize, loss: &'a dyn Loss) -> Self {
        let (costs, width) = (&loss.responses().costs, loss.responses().n_outputs());
        let total: f64 = costs.iter().sum();
        let means = design.products(costs).iter().map(|sum| sum / total).collect();
        let n_weights = design.features.len() * width;
        Self { design, loss, means, width, n_weights, n_penalised: n_weights - n_free * width }
    }

    fn minimise(
        &self,
        point: &mut [f64],
        max_iterations: usize,
        context: &Context,
    ) -> Result<Solution> {
        let tolerance = TOLERANCE * self.loss.responses().costs.iter().sum::<f64>();
        let mut outputs = self.outputs(point);
        let mut slopes = outputs.clone();
        self.loss.differentiate(&mut slopes);
        let mut gradient = self.gradient(point, &slopes);
        let mut history = History::default();
        for _ in 0..max_iterations {
            context.check()?;
            let mut step = history.direction(&gradient);
            let descent = dot(level(), &gradient, &step);
            if dot(level(), &gradient, &gradient).sqrt() <= tolerance || descent >= 0.0 {
                break;
            }
            let change = self.outputs(&step);
            let weight_step = &step[..self.n_penalised];
            let penalty_slope = dot(level(), &point[..self.n_penalised], weight_step);
            let penalty_curvature = dot(level(), weight_step, weight_step);
            let length = line_search(descent, |length| {
                slopes.copy_from_slice(&outputs);
                axpy(level(), length, &change, &mut slopes);
                self.loss.differentiate(&mut slopes);
                dot(level(), &slopes, &change) + penalty_slope + length * penalty_curvature
            });
            step.iter_mut().for_each(|step| *step *= length);
            axpy(level(), 1.0, &step, point);
            axpy(level(), length, &change, &mut outputs);
            let mut turn = std::mem::replace(&mut gradient, self.gradient(point, &slopes));
            turn.iter_mut().zip(&gradient).for_each(|(old, new)| *old = new - *old);
            history.push(step, turn);
        }
        Ok(Solution { outputs, slopes })
    }

    /// What the weights of `point` give for the mean row.
    fn offset(&self, point: &[f64], output: usize) -> f64 {
        let weights = point[output..].iter().step_by(self.width);
        self.means.iter().zip(weights).map(|(mean, weight)| mean * weight).sum()
    }

    /// Turns biases for plain features into those for centred ones, or back if `sign` is -1.
    fn shift_biases(&self, point: &mut [f64], sign: f64) {
        for output in 0..self.width {
            point[self.n_weights + output] += sign * self.offset(point, output);
        }
    }

    fn outputs(&self, point: &[f64]) -> Vec<f64> {
        let mut outputs = self.design.apply(&point[..self.n_weights], self.width);
        for (output, values) in outputs.chunks_mut(self.design.n_rows()).enumerate() {
            let bias = point[self.n_weights + output] - self.offset(point, output);
            values.iter_mut().for_each(|value| *value += bias);
        }
        outputs
    }

    fn gradient(&self, point: &[f64], slopes: &[f64]) -> Vec<f64> {
        let by_bias: Vec<f64> =
            slopes.chunks(self.design.n_rows()).map(|s| s.iter().sum()).collect();
        let mut gradient = self.design.products(slopes);
        axpy(level(), 1.0, &point[..self.n_penalised], &mut gradient[..self.n_penalised]);
        for (by_weight, mean) in gradient.chunks_mut(self.width).zip(&self.means) {
            by_weight.iter_mut().zip(&by_bias).for_each(|(slope, sum)| *slope -= mean * sum);
        }
        gradient.extend(by_bias);
        gradient
    }
}

/// A length at which the rising function `slope`, which is `descent` at 0, is near 0. It is the last one tried.
fn line_search(descent: f64, mut slope: impl FnMut(f64) -> f64) -> f64 {
    let (mut short, mut long) = ((0.0, descent), None);
    let mut tried = (1.0, slope(1.0));
    for _ in 0..40 {
        if (0.7 * descent..=-0.5 * descent).contains(&tried.1) {
            break;
        }
        if tried.1 < 0.0 {
            short = tried
        } else {
            long = Some(tried)
        }
        let length = long.map_or(4.0 * short.0, |(length, slope)| {
            short.0 + (length - short.0) * (short.1 / (short.1 - slope)).clamp(0.05, 0.95)
        });
        tried = (length, slope(length));
    }
    tried.0
}

/// The latest steps, each with the change of the gradient over it and the product of the two.
#[derive(Default)]
struct History(VecDeque<(Vec<f64>, Vec<f64>, f64)>);

impl History {
    fn push(&mut self, step: Vec<f64>, turn: Vec<f64>) {
        let curvature = dot(level(), &step, &turn);
        if curvature > 0.0 {
            self.0.truncate(MEMORY - 1);
            self.0.push_front((step, turn, curvature));
        }
    }

    /// The estimate of Newton's step, by the two-loop recursion.
    fn direction(&self, gradient: &[f64]) -> Vec<f64> {
        let level = level();
        let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
        let mut shares = [0.0; MEMORY];
        for ((step, turn, curvature), share) in self.0.iter().zip(&mut shares) {
            *share = dot(level, step, &direction) / curvature;
            axpy(level, -*share, turn, &mut direction);
        }
        let scale = match self.0.front() {
            Some((_, turn, curvature)) => curvature / dot(level, turn, turn),
            None => 1.0 / dot(level, gradient, gradient).sqrt().max(1.0),
        };
        direction.iter_mut().for_each(|value| *value *= scale);
        for ((step, turn, curvature), share) in self.0.iter().zip(shares).rev() {
            axpy(level, share - dot(level, turn, &direction) / curvature, step, &mut direction);
        }
        direction
    }
}
