//! Convex losses of a linear model's outputs. The solver needs only their derivatives.

use crate::data::Training;
use crate::kernels::dense::exp;
use crate::kernels::level;

/// A sum of losses, one for each row.
pub trait Loss {
    /// What the outputs aim at.
    fn targets(&self) -> &Targets;

    /// Replaces `outputs` with the derivatives of the loss by them.
    fn differentiate(&self, outputs: &mut [f64]);
}

/// Which rows belong to each output's class, and what each row's loss counts for.
pub struct Targets {
    /// 1 for a row of the output's class, and otherwise 0.
    pub members: Vec<f64>,
    pub costs: Vec<f64>,
}

impl Targets {
    /// An output for each class that has rows, or for the later one alone if two have.
    /// A row costs `cost` times its class's weight.
    pub fn new(data: &Training, cost: f64, balanced: bool) -> Self {
        let present = data.present_classes();
        let outputs = &present[usize::from(present.len() == 2)..];
        let members = outputs.iter().flat_map(|class| data.y.iter().map(move |y| y == class));
        let weights = data.class_weights(balanced);
        Self {
            members: members.map(f64::from).collect(),
            costs: data.y.iter().map(|&class| cost * weights[class as usize]).collect(),
        }
    }

    pub fn n_outputs(&self) -> usize {
        self.members.len() / self.costs.len()
    }

    /// Replaces each of `values` with its row's cost times `slope(value, member)`.
    fn weigh(&self, values: &mut [f64], slope: impl Fn(f64, f64) -> f64) {
        let n = self.costs.len();
        for (values, members) in values.chunks_mut(n).zip(self.members.chunks(n)) {
            for ((value, &member), cost) in values.iter_mut().zip(members).zip(&self.costs) {
                *value = cost * slope(*value, member);
            }
        }
    }
}

/// Minus the log of the probability of the row's class. A lone output competes with an output of 0.
pub struct Softmax(pub Targets);

impl Softmax {
    /// Replaces the `outputs` of `n` rows with their probabilities.
    pub fn probabilities(outputs: &mut [f64], n: usize) {
        if outputs.len() == n {
            exp(level(), outputs);
            return outputs.iter_mut().for_each(|odds| *odds /= 1.0 + *odds);
        }
        let mut by_row = outputs[..n].to_vec();
        let mut each_cell = |by_row: &mut [f64], step: fn(&mut f64, &mut f64)| {
            for outputs in outputs.chunks_mut(n) {
                outputs.iter_mut().zip(&mut *by_row).for_each(|(cell, row)| step(cell, row));
            }
        };
        each_cell(&mut by_row, |output, top| *top = if *output > *top { *output } else { *top });
        each_cell(&mut by_row, |output, top| *output -= *top);
        exp(level(), outputs);
        by_row.fill(0.0);
        for odds in outputs.chunks(n) {
            by_row.iter_mut().zip(odds).for_each(|(sum, odds)| *sum += odds);
        }
        by_row.iter_mut().for_each(|sum| *sum = 1.0 / *sum);
        for odds in outputs.chunks_mut(n) {
            odds.iter_mut().zip(&by_row).for_each(|(odds, share)| *odds *= share);
        }
    }
}

impl Loss for Softmax {
    fn targets(&self) -> &Targets {
        &self.0
    }

    fn differentiate(&self, outputs: &mut [f64]) {
        Self::probabilities(outputs, self.0.costs.len());
        self.0.weigh(outputs, |probability, member| probability - member);
    }
}

/// Half the squared distance from 1 for a member, and from -1 for another row.
pub struct Squares(pub Targets);

impl Loss for Squares {
    fn targets(&self) -> &Targets {
        &self.0
    }

    fn differentiate(&self, outputs: &mut [f64]) {
        self.0.weigh(outputs, |output, member| output - (2.0 * member - 1.0));
    }
}

/// max(0, 1 - margin), with a parabola in place of the corner for margins within `width / 2` of 1.
pub struct RoundedHinge<'a> {
    pub targets: &'a Targets,
    pub width: f64,
}

impl Loss for RoundedHinge<'_> {
    fn targets(&self) -> &Targets {
        self.targets
    }

    fn differentiate(&self, outputs: &mut [f64]) {
        let steepness = 1.0 / self.width;
        self.targets.weigh(outputs, |output, member| {
            let sign = 2.0 * member - 1.0;
            -sign * ((1.0 - sign * output) * steepness + 0.5).clamp(0.0, 1.0)
        });
    }
}
