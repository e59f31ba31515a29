//! The dual of a two-class SVM, by sequential minimal optimisation with second-order choice of the pair
//! (Fan, Chen and Lin 2005, JMLR 6:1889).
//!
//! With signs y, it maximises yᵀa - ½ aᵀKa where Σ a = 0 and each yᵢaᵢ lies in [0, costᵢ]. Then w = Xᵀa.
//! Cost: n a step, and usually a few times n steps.

use super::{Gram, Responses};
use crate::kernels::dense::{add_multiples, axpy};
use crate::kernels::level;
use crate::kernels::scan::{MIN_CURVATURE, best_partner, steepest};
use crate::{Context, Result};

/// The largest violation of optimality that is left, as in libsvm and WEKA.
const TOLERANCE: f64 = 1e-3;
/// Elimination magnifies small errors in the weights, so the first steps, which usually suffice, aim closer.
const FINE_TOLERANCE: f64 = 1e-7;
const FINE_STEPS_A_ROW: usize = 20;
/// Bounds the time on classes that almost, but not quite, separate.
const MAX_STEPS_A_ROW: usize = 1000;

/// Moves the feasible `dual` to the optimum, and returns the bias.
pub fn solve(
    gram: &Gram,
    responses: &Responses,
    dual: &mut [f64],
    context: &Context,
) -> Result<f64> {
    let (level, diagonal) = (level(), gram.diagonal());
    let bounds = |row: usize| {
        let (member, cost) = (responses.targets[row], responses.costs[row]);
        ((member - 1.0) * cost, member * cost)
    };
    let barriers = |row: usize, value: f64| {
        let barrier = |open: bool| if open { 0.0 } else { f64::NEG_INFINITY };
        (barrier(value > bounds(row).0), barrier(value < bounds(row).1))
    };
    let (mut to_fall, mut to_rise): (Vec<_>, Vec<_>) =
        dual.iter().enumerate().map(|(row, &value)| barriers(row, value)).unzip();
    to_fall.resize(diagonal.len(), f64::NEG_INFINITY);
    to_rise.resize(diagonal.len(), f64::NEG_INFINITY);

    let mut slopes: Vec<f64> = responses.targets.iter().map(|member| 2.0 * member - 1.0).collect();
    slopes.resize(diagonal.len(), 0.0);
    let negated: Vec<f64> = dual.iter().map(|value| -value).collect();
    add_multiples(level, |row| gram.row(row), &negated, &mut [&mut slopes]);

    for taken in 0..MAX_STEPS_A_ROW * dual.len() {
        context.check()?;
        let tolerance =
            if taken < FINE_STEPS_A_ROW * dual.len() { FINE_TOLERANCE } else { TOLERANCE };
        let (up, top) = steepest(level, 1.0, &slopes, &to_rise);
        let (down, _) = best_partner(level, up, &slopes, &to_fall, &diagonal, gram.row(up));
        let gap = top - slopes[down];
        if gap < tolerance && top + steepest(level, -1.0, &slopes, &to_fall).1 < tolerance {
            break;
        }
        let curvature = diagonal[up] + diagonal[down] - 2.0 * gram.row(up)[down];
        let (ceiling, floor) = (bounds(up).1, bounds(down).0);
        let (room_up, room_down) = (ceiling - dual[up], dual[down] - floor);
        let step = (gap / curvature.max(MIN_CURVATURE)).min(room_up).min(room_down);
        // A value that reaches its bound must equal it, in spite of rounding.
        dual[up] = if step == room_up { ceiling } else { dual[up] + step };
        dual[down] = if step == room_down { floor } else { dual[down] - step };
        for (row, change) in [(up, step), (down, -step)] {
            axpy(level, -change, gram.row(row), &mut slopes);
            (to_fall[row], to_rise[row]) = barriers(row, dual[row]);
        }
    }
    Ok((steepest(level, 1.0, &slopes, &to_rise).1 - steepest(level, -1.0, &slopes, &to_fall).1)
        / 2.0)
}
