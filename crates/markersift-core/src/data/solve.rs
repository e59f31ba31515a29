//! Small systems of equations, as Newton's method makes them.

/// The solution of `matrix` x = `right`, where `matrix` is symmetric and positive definite, by rows. A direction
/// without curvature gets 0.
pub fn solve(mut matrix: Vec<Vec<f64>>, mut right: Vec<f64>) -> Vec<f64> {
    let n = right.len();
    let least: Vec<f64> = (0..n).map(|i| 1e-10 * matrix[i][i]).collect();
    for i in 0..n {
        let (pivot, value) = (matrix[i].clone(), right[i]);
        for below in (i + 1..n).filter(|_| pivot[i] > least[i]) {
            let factor = matrix[below][i] / pivot[i];
            matrix[below].iter_mut().zip(&pivot).for_each(|(own, above)| *own -= factor * above);
            right[below] -= factor * value;
        }
    }
    for i in (0..n).rev() {
        let known: f64 = (i + 1..n).map(|j| matrix[i][j] * right[j]).sum();
        right[i] =
            if matrix[i][i] > least[i].max(0.0) { (right[i] - known) / matrix[i][i] } else { 0.0 };
    }
    right
}

/// The gradient of a concave function, and minus its Hessian.
pub type Slopes = (Vec<f64>, Vec<Vec<f64>>);

/// The maximum of a concave function, by Newton's method from `start`. No step is longer than 1 in any direction, which
/// suits log odds on standard scores. Also returns minus the Hessian there.
pub fn maximise(mut at: Vec<f64>, slopes: impl Fn(&[f64]) -> Slopes) -> (Vec<f64>, Vec<Vec<f64>>) {
    let mut steps = 0;
    loop {
        let (gradient, curvature) = slopes(&at);
        let step = solve(curvature.clone(), gradient);
        let longest = step.iter().fold(0.0, |longest: f64, own| longest.max(own.abs()));
        steps += 1;
        if !longest.is_finite() || longest < 1e-7 || steps > 40 {
            return (at, curvature);
        }
        // Shorter steps end a swing between two points.
        let limit = if steps > 20 { 0.3 } else { 1.0 };
        at.iter_mut().zip(step).for_each(|(own, step)| *own += step * (limit / longest).min(1.0));
    }
}

/// The variance of the first coefficient, given minus the Hessian of the log likelihood. It is 0 without any curvature.
pub fn first_variance(curvature: Vec<Vec<f64>>) -> f64 {
    let first = (0..curvature.len()).map(|i| f64::from(i == 0)).collect();
    solve(curvature, first)[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_system_is_solved_without_its_repeated_direction() {
        let matrix = vec![vec![4.0, 2.0, 2.0], vec![2.0, 3.0, 3.0], vec![2.0, 3.0, 3.0]];
        assert_eq!(solve(matrix, vec![8.0, 8.0, 8.0]), [1.0, 2.0, 0.0]);
    }
}
