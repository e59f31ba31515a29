//! Metrics of predicted risks: Harrell's (1982) and Uno's (2011) concordance, and the AUC (Uno 2007) and the Brier
//! score (Graf 1999) at the horizon.
//!
//! Risks of different folds do not compare, so pairs are counted within each fold and summed. The weights for censoring
//! come from all rows that are scored. Cost: n log n.

use super::OutOfFold;
use super::influence::Influence;
use crate::data::{RISK, RISK_SCORE};
use crate::schema::Metric;
use crate::target::Survival;

/// None without a pair to compare, or past the follow-up.
pub(super) fn influence(
    metric: Metric,
    y: &Survival,
    held_out: &OutOfFold,
    weights: &[f64],
) -> Option<Influence> {
    if metric == Metric::Concordance {
        return concordance(y, held_out, weights, |_| 1.0);
    }
    let censoring = y.censoring();
    // An event was seen if its row had not been censored before, so a censoring at the same time does not count.
    let of_event = |row: usize| censoring.before(y.times[row]).recip();
    let is_case = |row: usize| y.events[row] && y.times[row] <= y.horizon;
    let is_control = |row: usize| y.times[row] > y.horizon;
    let rows = 0..weights.len();
    match metric {
        Metric::ConcordanceUno => concordance(y, held_out, weights, |row| of_event(row).powi(2)),
        _ if !y.outlasts_horizon() => None,
        Metric::Auc => {
            // A row that is censored before the horizon comes first, and so is in no pair.
            let stages =
                rows.clone().map(|row| f64::from(is_case(row)) + 2.0 * f64::from(is_control(row)));
            let at_horizon =
                Survival::new(stages.collect(), rows.map(is_case).collect(), y.horizon);
            concordance(&at_horizon, held_out, weights, of_event)
        }
        _ => {
            let error = |(row, risk): (usize, f64)| match (is_case(row), is_control(row)) {
                (true, _) => (1.0 - risk).powi(2) * of_event(row),
                (_, true) => risk * risk / censoring.at(y.horizon),
                _ => 0.0,
            };
            Influence::of_mean(rows.zip(held_out.scores.column(RISK)).map(error), weights)
        }
    }
}

/// Of the pairs of an event and a row of its fold that outlasts it, the share in which the event has the higher risk
/// score. Ties count half. A pair counts for both its rows' `weights`, and for its event's `emphasis`.
fn concordance(
    y: &Survival,
    held_out: &OutOfFold,
    weights: &[f64],
    emphasis: impl Fn(usize) -> f64,
) -> Option<Influence> {
    let places = places(held_out);
    // For each row, its concordant pairs and all its pairs.
    let mut pairs = vec![[0.0; 2]; weights.len()];
    let mut later = Fenwick(vec![0.0; weights.len() + 1]);
    for (events, censored) in y.by_time().rev() {
        censored.iter().for_each(|&row| later.add(places[row].tied[0], weights[row]));
        for &row in events {
            pairs[row] = later.below_and_all(places[row]).map(|sum| emphasis(row) * sum);
        }
        events.iter().for_each(|&row| later.add(places[row].tied[0], weights[row]));
    }
    let [concordant, all] = [0, 1].map(|which| {
        pairs.iter().zip(weights).map(|(own, weight)| own[which] * weight).sum::<f64>()
    });
    let mut earlier = Fenwick(vec![0.0; weights.len() + 1]);
    for (events, censored) in y.by_time() {
        let mut outlast = |rows: &[usize], earlier: &Fenwick| {
            for &row in rows {
                let [below, all] = earlier.below_and_all(places[row]);
                pairs[row] = [pairs[row][0] + all - below, pairs[row][1] + all];
            }
        };
        outlast(events, &earlier);
        events
            .iter()
            .for_each(|&row| earlier.add(places[row].tied[0], emphasis(row) * weights[row]));
        outlast(censored, &earlier);
    }
    let score = (concordant / all).clamp(0.0, 1.0);
    let by_row = pairs.iter().map(|[concordant, own]| (concordant - score * own) / all);
    (all > 1e-9).then(|| Influence { score, by_row: by_row.collect() })
}

/// Where the rows of a row's fold, and those with its risk score too, start and end in the order of [`places`].
#[derive(Clone, Copy, Default)]
struct Place {
    fold: [usize; 2],
    tied: [usize; 2],
}

/// Orders the rows by fold, and then by risk score.
fn places(held_out: &OutOfFold) -> Vec<Place> {
    let mut rows: Vec<(usize, f64, usize)> = held_out
        .folds
        .iter()
        .zip(held_out.order().column(RISK_SCORE))
        .zip(0..)
        .map(|((&fold, risk), row)| (fold, risk, row))
        .collect();
    rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (mut places, mut start) = (vec![Place::default(); rows.len()], 0);
    for rows in rows.chunk_by(|a, b| a.0 == b.0) {
        let fold = [start, start + rows.len()];
        for tied in rows.chunk_by(|a, b| a.1 == b.1) {
            let place = Place { fold, tied: [start, start + tied.len()] };
            tied.iter().for_each(|&(.., row)| places[row] = place);
            start += tied.len();
        }
    }
    places
}

/// Running sums of weights at places (Fenwick 1994).
struct Fenwick(Vec<f64>);

impl Fenwick {
    fn add(&mut self, place: usize, weight: f64) {
        let mut node = place + 1;
        while let Some(sum) = self.0.get_mut(node) {
            *sum += weight;
            node += node.isolate_lowest_one();
        }
    }

    fn before(&self, mut place: usize) -> f64 {
        let mut sum = 0.0;
        while place > 0 {
            sum += self.0[place];
            place &= place - 1;
        }
        sum
    }

    /// The weight in a row's fold that lies below it, with half of what ties with it, and all weight in that fold.
    fn below_and_all(&self, Place { fold, tied }: Place) -> [f64; 2] {
        let start = self.before(fold[0]);
        [self.before(tied[0]).midpoint(self.before(tied[1])) - start, self.before(fold[1]) - start]
    }
}
