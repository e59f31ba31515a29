//! How good risks are: the Brier score, calibration (Van Calster et al. 2016), predictive values, and net benefit (Vickers
//! and Elkin 2006).
//!
//! Rows are weighted to a given prevalence, or for censoring before the horizon. More than two classes are each set against the rest.

use super::Evaluation;
use super::influence::Influence;
use super::interval::Z;
use crate::data::solve::{maximise, solve};
use crate::data::{IS_HIGH_RISK, Scores};
use crate::schema::{Estimate, Metric, Performance, Risks};
use crate::target::Target;

/// One row's risk of one outcome.
#[derive(Clone, Copy)]
struct Case {
    row: usize,
    risk: f64,
    came: bool,
    is_called: bool,
    weight: f64,
}

/// Parts sorted cases into about `count` bins. Equal risks stay together, or the order of the rows would part the outcomes.
fn of_like_risk(mut cases: &[Case], count: usize) -> impl Iterator<Item = &[Case]> {
    let size = cases.len().div_ceil(count);
    std::iter::from_fn(move || {
        let highest = cases.iter().take(size).next_back()?.risk;
        cases.split_off(..cases.partition_point(|case| case.risk <= highest).max(1))
    })
}

impl Risks {
    /// Survival has the Brier score among its metrics too, and one figure should have one interval.
    pub(crate) fn take_brier(&mut self, performance: &Performance) {
        self.brier = performance.get(Metric::Brier).unwrap_or(self.brier);
    }
}

impl Evaluation<'_> {
    /// The risks `values`, and the calls of `scores`, where the positive class has a `prevalence` or else its own share. None
    /// unless the outcome both came and did not.
    pub fn risks(self, values: Scores, scores: &Scores, prevalence: Option<f64>) -> Option<Risks> {
        let mut cases = self.cases(&values, scores)?;
        // A share's interval is found among the samples as they are, and then moved to the prevalence.
        let own = self.share(cases.iter(), |case| case.came, 1.0)?.estimate;
        let odds = prevalence.map_or(1.0, |share| share / (1.0 - share) * (1.0 - own) / own);
        let factor = |came: bool| if came { odds } else { 1.0 };
        let moved = |case: &Case| Case { weight: case.weight * factor(case.came), ..*case };
        let share = (1e-9..1.0 - 1e-9).contains(&own).then(|| prevalence.unwrap_or(own))?;
        let n = self.groups.len();
        let is_binary = cases.len() == n;
        let (mut errors, mut weights) = (vec![0.0; n], vec![0.0; n]);
        for case in &cases {
            errors[case.row] += (f64::from(case.came) - case.risk).powi(2);
            weights[case.row] = moved(case).weight;
        }
        let mut brier = Influence::of_mean(errors.into_iter(), &weights)?;
        brier.by_row.iter_mut().zip(&weights).for_each(|(own, weight)| *own *= weight);
        let of_shares = || {
            1.0 - self
                .y
                .strata()
                .sizes()
                .iter()
                .map(|&size| (size as f64 / n as f64).powi(2))
                .sum::<f64>()
        };

        cases.retain(|case| case.weight > 0.0);
        cases.sort_by(|a, b| a.risk.total_cmp(&b.risk));
        let bin = |own: &[Case]| {
            let weighted = || own.iter().map(moved);
            let risk = weighted().map(|case| case.weight * case.risk).sum::<f64>()
                / weighted().map(|case| case.weight).sum::<f64>();
            Some((risk, self.share(own.iter(), |case| case.came, odds)?))
        };
        let called = |side: bool| {
            self.share(
                cases.iter().filter(move |case| is_binary && case.is_called == side),
                |case| case.came == side,
                factor(side) / factor(!side),
            )
        };
        let weighted: Vec<Case> = cases.iter().map(moved).collect();
        Some(Risks {
            prevalence: is_binary.then_some(share),
            brier: brier
                .of_errors(brier.score, self, self.effective_n(|_| true))
                .map(|end| end.min(if is_binary { 1.0 } else { 2.0 })),
            brier_of_prevalence: if is_binary { share * (1.0 - share) } else { of_shares() },
            slope: self.slope(&weighted),
            calibration: of_like_risk(&cases, (n / 15).clamp(3, 10)).filter_map(bin).collect(),
            positive_predictive_value: called(true),
            negative_predictive_value: called(false),
            net_benefits: (1..100)
                .filter(|_| is_binary)
                .map(|percent| net_benefits(&weighted, f64::from(percent) / 100.0))
                .collect(),
            values,
        })
    }

    fn cases(self, risks: &Scores, scores: &Scores) -> Option<Vec<Case>> {
        let rows = 0..self.groups.len();
        Some(match self.y {
            Target::Classes(y) => {
                let calls = scores.predicted();
                let case = |row: usize, class: u8| {
                    let came = y.of_row[row] == class;
                    Case {
                        row,
                        risk: risks.row(row)[usize::from(class)],
                        came,
                        is_called: calls[row] == class,
                        weight: 1.0,
                    }
                };
                let classes: Vec<u8> = y.positive.map_or_else(
                    || (0..y.count).map(|class| class as u8).collect(),
                    |positive| vec![positive],
                );
                y.present().get(1)?;
                rows.flat_map(|row| classes.iter().map(move |&class| (row, class)))
                    .map(|(row, class)| case(row, class))
                    .collect()
            }
            Target::Survival(y) => {
                let censoring = y.outlasts_horizon().then(|| y.censoring())?;
                let case = |row: usize| {
                    let (came, outlasts) =
                        (y.events[row] && y.times[row] <= y.horizon, y.times[row] > y.horizon);
                    let weight = if came {
                        censoring.before(y.times[row]).recip()
                    } else {
                        f64::from(outlasts) / censoring.at(y.horizon)
                    };
                    Case {
                        row,
                        risk: risks.row(row)[0],
                        came,
                        is_called: scores.row(row)[IS_HIGH_RISK] > 0.0,
                        weight,
                    }
                };
                rows.map(case).collect()
            }
            Target::Numeric(_) => return None,
        })
    }

    /// The weighted share of `cases` that pass `test`, if there are any, with its `odds` multiplied so.
    fn share<'a>(
        self,
        cases: impl Iterator<Item = &'a Case>,
        test: impl Fn(&Case) -> bool,
        odds: f64,
    ) -> Option<Estimate> {
        let (mut weights, mut passed) = (vec![0.0; self.groups.len()], 0.0);
        for case in cases {
            weights[case.row] += case.weight;
            passed += case.weight * f64::from(test(case));
        }
        let total = Some(weights.iter().sum::<f64>()).filter(|&total| total > 0.0)?;
        let share =
            Estimate::proportion((passed / total).min(1.0), self.weighted_n(weights.into_iter()));
        Some(share.map(|share| odds * share / (odds * share + 1.0 - share)))
    }

    /// By logistic regression, with a sandwich interval. None if the risks are all alike, or part the outcomes wholly.
    fn slope(self, cases: &[Case]) -> Option<Estimate> {
        let log_odds = |case: &Case| libm::log(case.risk.max(1e-9) / (1.0 - case.risk).max(1e-9));
        let fitted =
            |case: &Case, at: &[f64]| (1.0 + libm::exp(-at[0] * log_odds(case) - at[1])).recip();
        let slopes = |at: &[f64]| {
            let (mut gradient, mut curvature) = (vec![0.0; 2], vec![vec![0.0; 2]; 2]);
            for case in cases {
                let (x, risk) = ([log_odds(case), 1.0], fitted(case, at));
                for a in 0..2 {
                    gradient[a] += case.weight * (f64::from(case.came) - risk) * x[a];
                    (0..2).for_each(|b| {
                        curvature[a][b] += case.weight * risk * (1.0 - risk) * x[a] * x[b]
                    });
                }
            }
            (gradient, curvature)
        };
        let (at, curvature) = maximise(vec![0.0; 2], slopes);
        let (first, mut by_row) = (solve(curvature, vec![1.0, 0.0]), vec![0.0; self.groups.len()]);
        for case in cases {
            by_row[case.row] += case.weight
                * (f64::from(case.came) - fitted(case, &at))
                * (first[0] * log_odds(case) + first[1]);
        }
        let overlaps = cases.windows(2).any(|pair| pair[0].came && !pair[1].came);
        let varies = cases.last()?.risk > cases[0].risk + 1e-9;
        let error = Influence { score: at[0], by_row }.standard_error(self);
        (overlaps && varies && error.is_finite()).then(|| Estimate::around(at[0], Z * error))
    }
}

fn net_benefits(cases: &[Case], threshold: f64) -> [f64; 3] {
    let total: f64 = cases.iter().map(|case| case.weight).sum();
    let benefit = |case: &Case| {
        case.weight / total * if case.came { 1.0 } else { -threshold / (1.0 - threshold) }
    };
    [
        threshold,
        cases.iter().filter(|case| case.risk >= threshold).map(benefit).sum::<f64>() + 0.0,
        cases.iter().map(benefit).sum(),
    ]
}
