//! A number for each row.

use std::sync::Arc;

use super::classes::Strata;

/// The finite outcomes of some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Numeric {
    /// The outcome of each row.
    pub values: Arc<[f64]>,
    sorted: Arc<[f64]>,
    /// The thirds. Equal values share one.
    pub(super) strata: Strata,
}

impl Numeric {
    /// Takes each row's outcome.
    pub fn new(values: Arc<[f64]>) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let third = |value: &f64| {
            let below = sorted.partition_point(|other| other < value);
            let up_to = sorted.partition_point(|other| other <= value);
            (3 * (below + up_to) / (2 * sorted.len())) as u8
        };
        let names = ["low outcome", "middle outcome", "high outcome"];
        Self {
            strata: Strata::new(values.iter().map(third).collect(), names),
            sorted: sorted.into(),
            values,
        }
    }

    /// Whether there are two different values.
    pub fn varies(&self) -> bool {
        self.sorted.first() != self.sorted.last()
    }

    /// The values, drawn in to two interquartile ranges beyond the quartiles. A normal law passes those once in 1,300.
    pub(super) fn within_inner_fences(&self) -> Vec<f64> {
        self.within_fences(4)
    }

    /// The same with the first and last twentieth for the quartiles, which leaves a long tail and takes a wild value.
    pub fn within_outer_fences(&self) -> Vec<f64> {
        self.within_fences(20)
    }

    /// Where most values are equal, the quantiles move outwards until they differ.
    fn within_fences(&self, parts: usize) -> Vec<f64> {
        let n = self.sorted.len();
        let depth = (n / parts).max(usize::from(n >= 8)).min(n.saturating_sub(1));
        let mut quantiles =
            (0..=depth).rev().take(n).map(|at| (self.sorted[at], self.sorted[n - 1 - at]));
        let Some((low, high)) = quantiles.find(|(low, high)| low < high) else {
            return self.values.to_vec();
        };
        let reach = 2.0 * (high - low);
        self.values.iter().map(|value| value.clamp(low - reach, high + reach)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_share_a_third_and_no_third_is_empty() {
        let strata = |values: &[f64]| Numeric::new(values.into()).strata.classes.of_row.to_vec();
        assert_eq!(strata(&[5.0, 1.0, 3.0, 2.0, 6.0, 4.0]), [2, 0, 1, 0, 2, 1]);
        assert_eq!(strata(&[0.0, 0.0, 0.0, 0.0, 0.0, 4.0]), [0, 0, 0, 0, 0, 1]);
    }

    #[test]
    fn fences_take_a_wild_value_and_never_flatten_the_rest() {
        let wild =
            Numeric::new((0..20).map(|i| if i == 19 { 1e9 } else { f64::from(i) }).collect());
        assert_eq!(wild.within_outer_fences()[17..], [17.0, 18.0, 52.0]);
        assert_eq!(wild.within_inner_fences()[17..], [17.0, 18.0, 32.0]);
        let rare = Numeric::new((0..40).map(|i| f64::from((i - 36).max(0))).collect());
        assert_eq!(rare.within_inner_fences()[36..], [0.0, 1.0, 2.0, 3.0]);
        assert_eq!(Numeric::new([].into()).within_outer_fences(), [0.0; 0]);
    }
}
