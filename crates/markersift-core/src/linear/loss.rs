//! Convex losses of a linear model's outputs. The solver needs only their derivatives.

use crate::data::Training;
use crate::kernels::dense::softmax;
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

impl Loss for Softmax {
    fn targets(&self) -> &Targets {
        &self.0
    }

    fn differentiate(&self, outputs: &mut [f64]) {
        softmax(level(), outputs, self.0.costs.len());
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

/// max(0, 1 - margin), with its corner rounded over `width` and shifted by an estimate of the `dual` solution.
/// The derivatives at its minimum are minus a better estimate, and at the true one it has the hinge's minimum.
pub struct RoundedHinge<'a> {
    pub targets: &'a Targets,
    pub dual: &'a [f64],
    pub width: f64,
}

impl Loss for RoundedHinge<'_> {
    fn targets(&self) -> &Targets {
        self.targets
    }

    fn differentiate(&self, outputs: &mut [f64]) {
        let rows = self.targets.members.iter().zip(&self.targets.costs).zip(self.dual);
        for (output, ((member, cost), dual)) in outputs.iter_mut().zip(rows) {
            let pull = dual + cost * (2.0 * member - 1.0 - *output) / self.width;
            *output = -pull.max((member - 1.0) * cost).min(member * cost);
        }
    }
}
