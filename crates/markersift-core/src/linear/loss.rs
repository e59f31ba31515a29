//! Convex losses of a linear model's outputs. The solver needs only their derivatives.

use crate::kernels::dense::softmax;
use crate::kernels::level;
use crate::target::Training;

/// A sum of losses, one for each row.
pub trait Loss {
    /// What the outputs aim at.
    fn responses(&self) -> &Responses;

    /// Replaces `outputs` with the derivatives of the loss by them.
    fn differentiate(&self, outputs: &mut [f64]);
}

/// Which rows belong to each output's class, and what each row's loss counts for.
pub struct Responses {
    /// 1 for a row of the output's class, and otherwise 0.
    pub members: Vec<f64>,
    pub costs: Vec<f64>,
}

impl Responses {
    /// An output for each class that has rows, or for the later one alone if two have.
    /// A row costs `cost` times its weight.
    pub fn new(data: &Training, cost: f64) -> Self {
        let (y, present) = (&data.classes().of_row, data.classes().present());
        let outputs = &present[usize::from(present.len() == 2)..];
        let members = outputs.iter().flat_map(|class| y.iter().map(move |y| y == class));

        Self {
            members: members.map(f64::from).collect(),
            costs: data.y.weights().into_iter().map(|weight| cost * weight).collect(),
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
pub struct Softmax(pub Responses);

impl Loss for Softmax {
    fn responses(&self) -> &Responses {
        &self.0
    }

    fn differentiate(&self, outputs: &mut [f64]) {
        softmax(level(), outputs, self.0.costs.len());
        self.0.weigh(outputs, |probability, member| probability - member);
    }
}

/// Half the squared distance from 1 for a member, and from -1 for another row.
pub struct Squares(pub Responses);

impl Loss for Squares {
    fn responses(&self) -> &Responses {
        &self.0
    }

    fn differentiate(&self, outputs: &mut [f64]) {
        self.0.weigh(outputs, |output, member| output - (2.0 * member - 1.0));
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
        let rows = self.responses.members.iter().zip(&self.responses.costs).zip(self.dual);
        for (output, ((member, cost), dual)) in outputs.iter_mut().zip(rows) {
            let pull = dual + cost * (2.0 * member - 1.0 - *output) / self.width;
            *output = -pull.max((member - 1.0) * cost).min(member * cost);
        }
    }
}
