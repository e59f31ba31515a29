//! The upper tail of the F distribution, of which Student's is the case of one degree of freedom.

/// The chance of exceeding `f`.
pub fn f_tail(f: f64, first: f64, second: f64) -> f64 {
    incomplete_beta(second / (second + first * f), second / 2.0, first / 2.0)
}

/// By its continued fraction (Abramowitz and Stegun 26.5.8), which converges fast below the mean.
fn incomplete_beta(x: f64, a: f64, b: f64) -> f64 {
    if x > (a + 1.0) / (a + b + 2.0) {
        return 1.0 - incomplete_beta(1.0 - x, b, a);
    }
    let term = |i: usize| match ((i / 2) as f64, i % 2) {
        (m, 0) => m * (b - m) * x / ((a + 2.0 * m - 1.0) * (a + 2.0 * m)),
        (m, _) => -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0)),
    };
    let depth = 60 + 4 * a.min(b).sqrt() as usize;
    let fraction = (1..=depth).rev().fold(1.0, |rest, i| 1.0 + term(i) / rest);
    let log_beta = libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    libm::exp(a * libm::log(x) + b * libm::log1p(-x) - log_beta) / (a * fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_are_those_of_the_tables() {
        assert!((f_tail(1.960_201_f64.powi(2), 1.0, 10_000.0) - 0.05).abs() < 1e-7);
        assert!((f_tail(4.102_821, 2.0, 10.0) - 0.05).abs() < 1e-7 && f_tail(0.0, 3.0, 9.0) == 1.0);
    }
}
