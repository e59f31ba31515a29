//! Rules that pick a panel size from a curve of score against size.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::validate::metrics::mean;

/// How to pick a size. Every rule takes the smallest size that meets it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Rule {
    /// The highest score, but a panel of under ten features has to win clearly. So small a panel often wins by luck.
    Auto,
    /// The highest score: Chen's HA.
    Best,
    /// At least this percentage of the highest score: Chen's 90% HA.
    Within(f64),
    /// This size: Chen's PreNum.
    Fixed(usize),
    /// Within one standard error of the highest mean score across folds.
    OneSe,
}

/// One size's tuning score across the inner folds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The number of features.
    pub size: usize,
    /// The mean of the folds' balanced accuracies.
    pub mean: f64,
    /// Its standard error.
    pub standard_error: f64,
}

/// Averages the folds' scores, which are given for each of `sizes`. A single fold's error is that of its `n_held` rows.
pub fn curve(sizes: &[usize], folds: &[&[f64]], n_held: usize) -> Vec<Point> {
    let point = |(place, &size): (usize, &usize)| {
        let centre = mean(folds.iter().map(|scores| scores[place]));
        let variance = match folds.len() {
            1 => centre * (1.0 - centre) / n_held as f64,
            count => {
                mean(folds.iter().map(|scores| (scores[place] - centre).powi(2)))
                    / (count - 1) as f64
            }
        };
        Point { size, mean: centre, standard_error: variance.sqrt() }
    };
    sizes.iter().enumerate().map(point).collect()
}

const SMALL: usize = 10;

impl Rule {
    /// The size that this rule picks from `curve`, whose sizes ascend.
    pub fn pick(self, curve: &[Point]) -> usize {
        // Equal scores can differ in their last bits, having been summed in another order.
        let first_from =
            |floor: f64| curve.iter().find(|point| point.mean >= floor - 1e-9).unwrap_or(&curve[0]);
        let best = first_from(curve.iter().map(|point| point.mean).fold(0.0, f64::max));
        match self {
            Self::Auto => {
                let rest = &curve[curve.partition_point(|point| point.size < SMALL)..];
                let stays_perfect =
                    curve.iter().all(|point| point.size < best.size || point.mean > 1.0 - 1e-9);
                let is_clear =
                    rest.iter().all(|point| point.mean < best.mean - best.standard_error - 1e-9);
                if stays_perfect || is_clear { best.size } else { Self::Best.pick(rest) }
            }
            Self::Best => best.size,
            Self::Within(percent) => first_from(best.mean * percent / 100.0).size,
            Self::Fixed(size) => size,
            Self::OneSe => first_from(best.mean - best.standard_error).size,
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

crate::serde_as_text!(Rule);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn by_default_a_small_panel_has_to_win_clearly() {
        let pick = |scores: [f64; 4]| Rule::Auto.pick(&curve(&[2, 5, 10, 20], &[&scores], 100));
        assert_eq!(pick([0.91, 0.85, 0.89, 0.90]), 20);
        assert_eq!(pick([0.80, 0.95, 0.89, 0.90]), 5);
        assert_eq!(pick([1.0, 0.9, 1.0, 1.0]), 10);
        assert_eq!(pick([0.9, 1.0, 1.0, 1.0]), 5);
    }

    #[test]
    fn each_rule_takes_the_smallest_size_that_meets_it() {
        let curve = curve(
            &[1, 2, 5, 9, 20],
            &[&[0.5, 0.80, 0.84, 0.95, 0.95], &[0.5, 0.84, 0.88, 0.85, 0.85]],
            10,
        );
        let pick = |rule: &str| rule.parse::<Rule>().unwrap().pick(&curve);
        assert_eq!(
            ["best", "within:90", "within:99", "one-se", "fixed:12"].map(pick),
            [9, 2, 9, 5, 12]
        );
        assert!(
            ["within:0.9", "fixed:0", "fixed", "best:3"]
                .iter()
                .all(|text| text.parse::<Rule>().is_err())
        );
    }
}
