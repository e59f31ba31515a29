//! Rules that pick a panel size from a curve of score against size.

use std::fmt;
use std::str::FromStr;

use crate::schema::{Direction, Point};

/// How to pick a size. Every rule takes the smallest size that meets it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// The best score, but a panel of under ten features has to win clearly. So small a panel often wins by luck.
    Auto,
    /// The best score: Chen's HA.
    Best,
    /// Within this percentage of the best score: Chen's 90% HA.
    Within(f64),
    /// This size: Chen's PreNum.
    Fixed(usize),
    /// Within one standard error of the best mean score across folds.
    OneSe,
}

const SMALL: usize = 10;

impl Rule {
    /// The size that this rule picks from `curve`, whose sizes ascend.
    pub fn pick(self, curve: &[Point], direction: Direction) -> usize {
        let merit = |point: &Point| direction.merit(point.mean);
        // Equal scores can differ in their last bits, having been summed in another order.
        let first_from = |floor: f64| {
            curve.iter().find(|point| merit(point) >= floor - 1e-9).unwrap_or(&curve[0])
        };
        let best = first_from(curve.iter().map(merit).fold(f64::MIN, f64::max));
        let (top, error) = (merit(best), best.standard_error);
        match self {
            Self::Auto => {
                let rest = &curve[curve.partition_point(|point| point.size < SMALL)..];
                let is_perfect = |point: &Point| (point.mean - direction.perfect()).abs() < 1e-9;
                let stays_perfect =
                    curve.iter().all(|point| point.size < best.size || is_perfect(point));
                let is_clear = rest.iter().all(|point| merit(point) < top - error - 1e-9);
                if stays_perfect || is_clear { best.size } else { Self::Best.pick(rest, direction) }
            }
            Self::Best => best.size,
            Self::Within(percent) => first_from(top - top.abs() * (100.0 - percent) / 100.0).size,
            Self::Fixed(size) => size,
            Self::OneSe => first_from(top - error).size,
        }
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let rule = match text.split_once(':').unwrap_or((text, "")) {
            ("auto", "") => Some(Self::Auto),
            ("best", "") => Some(Self::Best),
            ("one-se", "") => Some(Self::OneSe),
            ("within", percent) => percent
                .trim_end_matches('%')
                .parse()
                .ok()
                .filter(|p| *p > 1.0 && *p <= 100.0)
                .map(Self::Within),
            ("fixed", size) => size.parse().ok().filter(|&size| size > 0).map(Self::Fixed),
            _ => None,
        };
        rule.ok_or_else(|| {
            "use auto, best, within:PERCENT (such as within:90), fixed:N or one-se".into()
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => write!(f, "auto"),
            Self::Best => write!(f, "best"),
            Self::Within(percent) => write!(f, "within:{percent}"),
            Self::Fixed(size) => write!(f, "fixed:{size}"),
            Self::OneSe => write!(f, "one-se"),
        }
    }
}

impl serde::Serialize for Rule {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn curve<const N: usize>(
        sizes: [usize; N],
        means: [f64; N],
        standard_error: f64,
    ) -> Vec<Point> {
        sizes
            .into_iter()
            .zip(means)
            .map(|(size, mean)| Point { size, mean, standard_error })
            .collect()
    }

    #[test]
    fn by_default_a_small_panel_has_to_win_clearly() {
        let pick = |scores: [f64; 4]| {
            Rule::Auto.pick(&curve([2, 5, 10, 20], scores, 0.025), Direction::Higher)
        };
        assert_eq!(pick([0.91, 0.85, 0.89, 0.90]), 20);
        assert_eq!(pick([0.80, 0.95, 0.89, 0.90]), 5);
        assert_eq!(pick([1.0, 0.9, 1.0, 1.0]), 10);
        assert_eq!(pick([0.9, 1.0, 1.0, 1.0]), 5);
    }

    #[test]
    fn each_rule_takes_the_smallest_size_that_meets_it() {
        for (direction, means) in [
            (Direction::Higher, [0.5, 0.82, 0.86, 0.9, 0.9]),
            (Direction::Lower, [1.3, 0.98, 0.94, 0.9, 0.9]),
        ] {
            let curve = curve([1, 2, 5, 9, 20], means, 0.05);
            let pick = |rule: &str| rule.parse::<Rule>().unwrap().pick(&curve, direction);
            assert_eq!(
                ["best", "within:90", "within:99", "one-se", "fixed:12"].map(pick),
                [9, 2, 9, 5, 12]
            );
        }
        assert!(
            ["within:0.9", "fixed:0", "fixed", "best:3"]
                .iter()
                .all(|text| text.parse::<Rule>().is_err())
        );
    }
}
