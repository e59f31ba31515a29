//! A time for each row, and whether it ended in the event: risk sets, Kaplan-Meier curves and Cox's likelihood.
//!
//! A row that is censored at the time of an event was still at risk of it. Cost: a sort, and then a pass for each.

use std::sync::Arc;

use super::classes::Strata;
use super::pick;
use crate::data::median_of;
use crate::data::solve::Slopes;

/// Hazard ratios stay between this and its inverse, so that their squares are finite.
const FAR: f64 = 1e130;

/// The follow-up of some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Survival {
    /// Each row's time, which is finite and not negative.
    pub times: Arc<[f64]>,
    /// Whether the event came at that time.
    pub events: Arc<[bool]>,
    /// The time by which risks are given.
    pub horizon: f64,
    /// The rows by time, and of equal times the events first.
    order: Arc<[usize]>,
    /// For each distinct time, ascending: the places in `order` of its first row, its first censored row, and its end.
    ties: Arc<[[usize; 3]]>,
    /// The censored, and the later and earlier half of the events.
    pub(super) strata: Strata,
}

/// A share that starts at 1, with each time at which it falls and what it falls to.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve(pub Vec<(f64, f64)>);

impl Curve {
    /// The share just after `time`.
    pub fn at(&self, time: f64) -> f64 {
        self.0[..self.0.partition_point(|&(own, _)| own <= time)].last().map_or(1.0, |step| step.1)
    }

    /// The share just before `time`.
    pub fn before(&self, time: f64) -> f64 {
        self.at(time.next_down())
    }

    /// The first time by which it has fallen to a half, if it does.
    pub fn median(&self) -> Option<f64> {
        self.0.iter().find(|(_, share)| *share <= 0.5 + 1e-12).map(|&(time, _)| time)
    }
}

impl Survival {
    /// Takes each row's time and event.
    pub fn new(times: Arc<[f64]>, events: Arc<[bool]>, horizon: f64) -> Self {
        let mut order: Vec<usize> = (0..times.len()).collect();
        order.sort_by(|&a, &b| times[a].total_cmp(&times[b]).then(events[b].cmp(&events[a])));
        let ties = order.chunk_by(|&a, &b| times[a] == times[b]).scan(0, |end, rows| {
            let start = std::mem::replace(end, *end + rows.len());
            Some([start, start + rows.partition_point(|&row| events[row]), *end])
        });
        let middle = median_event_time(&times, &events);
        let band =
            |(&time, &event): (&f64, &bool)| u8::from(event) + u8::from(event && time < middle);
        let bands = times.iter().zip(events.iter()).map(band).collect();
        let strata = Strata::new(bands, ["censored", "late event", "early event"]);
        Self { ties: ties.collect(), order: order.into(), strata, times, events, horizon }
    }

    /// The given rows, in the given order.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self::new(pick(&self.times, rows), pick(&self.events, rows), self.horizon)
    }

    /// The number of events.
    pub fn n_events(&self) -> usize {
        self.events.iter().filter(|&&event| event).count()
    }

    /// Whether some row is followed beyond the horizon. If not, nothing is known of the risk by then.
    pub fn outlasts_horizon(&self) -> bool {
        self.times.iter().any(|&time| time > self.horizon)
    }

    /// For each distinct time, ascending: the rows whose event it is, and those that are censored at it.
    pub fn by_time(&self) -> impl DoubleEndedIterator<Item = (&[usize], &[usize])> {
        self.ties
            .iter()
            .map(|&[start, middle, end]| (&self.order[start..middle], &self.order[middle..end]))
    }

    /// The share that has not had the event (Kaplan and Meier 1958).
    pub fn kaplan_meier(&self) -> Curve {
        self.product_limit(|[start, middle, _]| (start, middle))
    }

    /// The share that has not been censored.
    pub fn censoring(&self) -> Curve {
        self.product_limit(|[_, middle, end]| (middle, end))
    }

    /// `leaving` gives the places of the rows that leave at one time. They and all after them were at risk.
    fn product_limit(&self, leaving: impl Fn([usize; 3]) -> (usize, usize)) -> Curve {
        let steps = self.ties.iter().map(|&tie| leaving(tie)).filter(|(from, to)| from < to);
        let steps = steps.scan(1.0, |share, (from, to)| {
            *share *= 1.0 - (to - from) as f64 / (self.order.len() - from) as f64;
            Some((self.times[self.order[from]], *share))
        });
        Curve(steps.collect())
    }

    /// Each row's martingale residual, over the share of the rows that had the event. The mean of some rows is then
    /// about their hazard ratio less 1.
    pub(super) fn excess_hazards(&self) -> Vec<f64> {
        let (n, scale) =
            (self.times.len(), self.times.len() as f64 / self.n_events().max(1) as f64);
        self.cox_derivatives(&vec![1.0; n]).0.into_iter().map(|residual| scale * residual).collect()
    }

    /// The first derivative of Cox's log partial likelihood by each row's log hazard, and minus the second, given the
    /// `hazards`. Ties are Efron's (1977).
    pub fn cox_derivatives(&self, hazards: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (mut residuals, mut curvatures) = (vec![0.0; hazards.len()], vec![0.0; hazards.len()]);
        // The sums of 1 / total and of its square over the events so far.
        let mut so_far = [0.0; 2];
        for ((events, censored), totals) in self.by_time().zip(self.risk_sets(hazards)) {
            let mut of_events = so_far;
            for (share, total) in efron(events.len(), totals) {
                let inverse = total.recip();
                so_far = [so_far[0] + inverse, so_far[1] + inverse * inverse];
                of_events =
                    [of_events[0] + share * inverse, of_events[1] + (share * inverse).powi(2)];
            }
            for (rows, [sum, squares], observed) in
                [(events, of_events, 1.0), (censored, so_far, 0.0)]
            {
                for &row in rows {
                    let hazard = bounded(hazards[row]);
                    residuals[row] = observed - hazard * sum;
                    curvatures[row] = hazard * (sum - hazard * squares);
                }
            }
        }
        (residuals, curvatures)
    }

    /// The gradient of Cox's log partial likelihood by the `weights` of `columns`, and minus its Hessian.
    pub fn cox_slopes(&self, columns: &[&[f64]], weights: &[f64]) -> Slopes {
        let k = columns.len();
        let hazard = |row: usize| {
            bounded(libm::exp(
                columns.iter().zip(weights).map(|(column, weight)| column[row] * weight).sum(),
            ))
        };
        let hazards: Vec<f64> = (0..self.times.len()).map(hazard).collect();

        let residuals = self.cox_derivatives(&hazards).0;
        // A row's hazard times its cumulative baseline is its event less its residual.
        let expected: Vec<f64> = residuals
            .iter()
            .zip(self.events.iter())
            .map(|(own, &event)| f64::from(event) - own)
            .collect();
        let moment = |a: usize, b: usize| {
            (0..hazards.len()).map(|row| expected[row] * columns[a][row] * columns[b][row]).sum()
        };
        let mut curvature: Vec<Vec<f64>> =
            (0..k).map(|a| (0..k).map(|b| moment(a, b)).collect()).collect();
        let sum = |rows: &[usize], a: usize| {
            rows.iter().map(|&row| hazards[row] * columns[a][row]).sum::<f64>()
        };
        let (mut later, mut tied) = (vec![0.0; k], vec![0.0; k]);
        let sets: Vec<[f64; 2]> = self.risk_sets(&hazards).collect();
        for ((events, censored), &totals) in self.by_time().rev().zip(sets.iter().rev()) {
            (0..k).for_each(|a| {
                (later[a], tied[a]) = (later[a] + tied[a] + sum(censored, a), sum(events, a))
            });
            for (share, total) in efron(events.len(), totals) {
                let centre = |a: usize| (later[a] + share * tied[a]) / total;
                (0..k).for_each(|a| (0..k).for_each(|b| curvature[a][b] -= centre(a) * centre(b)));
            }
        }
        (
            columns
                .iter()
                .map(|column| column.iter().zip(&residuals).map(|(x, own)| x * own).sum())
                .collect(),
            curvature,
        )
    }

    /// Twice the log partial likelihood by which `hazards` fall short of a perfect order.
    pub fn cox_deviance(&self, hazards: &[f64]) -> f64 {
        let at_time = |((events, _), totals): ((&[usize], _), [f64; 2])| {
            let best = |share: f64| share * events.len() as f64;
            let each = efron(events.len(), totals).zip(events);
            each.map(|((share, total), &row)| {
                libm::log(total / (bounded(hazards[row]) * best(share)))
            })
            .sum::<f64>()
        };
        2.0 * self.by_time().zip(self.risk_sets(hazards)).map(at_time).sum::<f64>()
    }

    /// For each distinct time, the summed hazard of the rows that outlast it, and of those whose event it is.
    fn risk_sets(&self, hazards: &[f64]) -> impl Iterator<Item = [f64; 2]> {
        let sum = |rows: &[usize]| rows.iter().map(|&row| bounded(hazards[row])).sum::<f64>();
        let backwards = self.by_time().rev().scan(0.0, |later, (events, censored)| {
            let totals = [*later + sum(censored), sum(events)];
            *later = totals[0] + totals[1];
            Some(totals)
        });
        backwards.collect::<Vec<_>>().into_iter().rev()
    }
}

#[inline]
fn bounded(hazard: f64) -> f64 {
    hazard.clamp(FAR.recip(), FAR)
}

/// For each of `count` tied events: the share of them that is still at risk, and the hazard that is.
#[inline]
fn efron(count: usize, [others, tied]: [f64; 2]) -> impl Iterator<Item = (f64, f64)> {
    let shares =
        (0..count).map(move |gone| if gone == 0 { 1.0 } else { 1.0 - gone as f64 / count as f64 });
    shares.map(move |share| (share, others + share * tied))
}

pub(super) fn median_event_time(times: &[f64], events: &[bool]) -> f64 {
    median_of(times.iter().zip(events).filter(|(_, event)| **event).map(|(&time, _)| time))
}
