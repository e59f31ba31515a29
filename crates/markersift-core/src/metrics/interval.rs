//! 95% intervals for cross-validated scores. They count independent samples or groups, never repeats.
//!
//! Proportions get Wilson's score interval, and an AUC Newcombe's (2006, method 5). Means of AUCs combine the
//! classes' intervals in quadrature (Zou and Donner 2008). None has zero width.

use crate::schema::Estimate;

/// The normal quantile of a 95% interval.
pub const Z: f64 = 1.959_964;

/// The factor on a cross-validated standard error. Each sample's outcome shapes the other folds' models, so the folds'
/// errors are correlated (Bates et al. 2023), and the more so the greater the procedure's `instability`. The slope
/// was set by simulation: see `benchmarks/coverage.py`.
pub fn widening(instability: f64) -> f64 {
    1.0 + 0.85 * instability
}

/// The first value on the way from `inside` to `outside` at which `holds` no longer does, by bisection.
pub(crate) fn edge(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..50 {
        let middle = inside.midpoint(outside);
        *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
    }
    outside
}

impl Estimate {
    /// A proportion of `n` independent cases. Without cases, the interval is everything.
    pub fn proportion(estimate: f64, n: f64) -> Self {
        Self::by_variance(estimate, |truth| truth * (1.0 - truth) / n)
    }

    /// An AUC of `m` independent cases against `n`.
    pub fn auc(estimate: f64, m: f64, n: f64) -> Self {
        Self::by_variance(estimate, |t| {
            let spread = 1.0 + ((m + n) / 2.0 - 1.0) * ((1.0 - t) / (2.0 - t) + t / (1.0 + t));
            t * (1.0 - t) * spread / (m * n)
        })
    }

    /// The true values in [0, 1] from which `estimate` is not too many of their standard errors away.
    fn by_variance(estimate: f64, variance: impl Fn(f64) -> f64) -> Self {
        let is_near = |truth: f64| (truth - estimate).abs() <= Z * variance(truth).sqrt();
        Self { estimate, low: edge(estimate, 0.0, is_near), high: edge(estimate, 1.0, is_near) }
    }

    /// The weighted mean of `parts`. `overlap` is how many of them each source of error enters: 1 if independent.
    pub fn mean(parts: &[Self], weights: &[f64], overlap: f64) -> Self {
        let total: f64 = weights.iter().sum();
        let terms = |term: fn(&Self) -> f64| {
            parts.iter().zip(weights).map(move |(part, w)| term(part) * w / total)
        };
        let reach =
            |term| (overlap * terms(term).map(|distance| distance * distance).sum::<f64>()).sqrt();
        let estimate: f64 = terms(|part| part.estimate).sum::<f64>().min(1.0);
        Self {
            estimate,
            low: (estimate - reach(|part| part.estimate - part.low)).max(0.0),
            high: (estimate + reach(|part| part.high - part.estimate)).min(1.0),
        }
    }

    /// Raises the upper end for the final model, which has more rows than that of any of `n_folds` folds.
    /// The odds of the skill above `chance` are taken to grow with the rows.
    pub fn with_more_rows(self, n_folds: usize, chance: f64) -> Self {
        if self.high <= chance {
            return self;
        }
        let (skill, growth) =
            ((self.high - chance) / (1.0 - chance), n_folds as f64 / (n_folds - 1) as f64);
        let high = chance + (1.0 - chance) * growth * skill / (growth * skill + 1.0 - skill);
        Self { high: high.clamp(self.high, 1.0), ..self }
    }

    /// `estimate` plus and minus `reach`.
    pub fn around(estimate: f64, reach: f64) -> Self {
        Self { estimate, low: estimate - reach, high: estimate + reach }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proportion_has_wilsons_interval() {
        // Newcombe (1998) gives 0.2553 to 0.3662 for 81 of 263.
        let interval = Estimate::proportion(81.0 / 263.0, 263.0);
        assert!((interval.low - 0.2553).abs() < 1e-4 && (interval.high - 0.3662).abs() < 1e-4);
    }

    #[test]
    fn more_rows_raise_only_the_upper_end() {
        // A skill of a half has odds of 1, which a quarter more rows make 5 to 4.
        let raised = Estimate { estimate: 0.6, low: 0.4, high: 0.75 }.with_more_rows(5, 0.5);
        assert!(
            (raised.high - (0.5 + 0.5 * 5.0 / 9.0)).abs() < 1e-12
                && (raised.low, raised.estimate) == (0.4, 0.6)
        );
    }

    #[test]
    fn a_perfect_score_keeps_some_width() {
        for interval in [Estimate::proportion(1.0, 20.0), Estimate::auc(1.0, 10.0, 10.0)] {
            assert!(interval.low < 0.9 && interval.high == 1.0);
        }
    }
}
