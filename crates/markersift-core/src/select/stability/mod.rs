//! Stability selection by integrated paths (Melikechi and Miller 2024, arXiv:2403.15877) on complementary halves (Shah and
//! Samworth 2013, J. R. Stat. Soc. B 75:55), with a bound on false discoveries.
//!
//! The lasso ranks the features in both halves of B splits. With π(q) the share of the halves that have a feature among
//! their first q, its stability is the mean of (2 π(q) - 1)³ where π > ½. The paper's bound does not hold with many rows,
//! since all halves come from one sample, whose lucky features recur. So the stable features must also pass `evidence`: of k
//! among p whose greatest p-value is P, p P count as false (Benjamini and Hochberg 1995), and so does each one's chance of
//! standing in for another. Cost: 2 B short lasso paths on half of the rows.

mod evidence;

use super::anova::f_scores;
use super::elastic_net::ElasticNet;
use super::{Selection, Selector, Traits};
use crate::data::first_max;
use crate::resample::{Folds, map_parts};
use crate::target::Training;
use crate::{Context, Result};
use evidence::{Evidence, Regressions};

/// B.
const SPLITS: usize = 50;
/// So many places of a path count at most.
const DEEPEST: usize = 200;

/// Chooses the most features whose expected share of false ones is at most `rate`. That may be none. A feature scores its
/// stability, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stability {
    /// The false discovery rate.
    pub rate: f64,
}

impl Selector for Stability {
    fn traits(&self) -> Traits {
        Traits { chooses_size: true, takes_covariates: true, is_costly: true, ..Traits::default() }
    }

    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        // A lasso on half of the rows that takes half as many features fits noise.
        let depth = (data.n_rows() / 5).clamp(1, DEEPEST).min(data.n_candidates());
        let half = |part: usize| {
            let folds = Folds::stratified(data, 2, context.seed.child(part / 2));
            let rows = Some(folds.inside(part % 2)).filter(|rows| rows.len() > 1);
            rows.map_or(Ok(Vec::new()), |rows| {
                ElasticNet { l1_ratio: 1.0 }.first_entries(&data.with_rows(&rows), depth, context)
            })
        };
        let scores = stabilities(&map_parts(data, 2 * SPLITS, half)?, depth, data.n_candidates());
        let mut selection = Selection::by_scores(scores, &f_scores(&data.candidates()));
        selection.ranking.sort_by_cached_key(|&feature| data.x.column(feature).is_constant());

        let n_stable =
            selection.ranking.partition_point(|&feature| selection.scores[feature] > 0.0);
        let chosen = self.within_bound(data, &selection.ranking[..n_stable]);
        selection.lead_with(&chosen);
        Ok(Selection { own_size: Some(chosen.len()), may_be_empty: true, ..selection })
    }
}

impl Stability {
    /// Drops the most doubtful of the `stable` features, until the false ones are few enough.
    fn within_bound(self, data: &Training, stable: &[usize]) -> Vec<usize> {
        let n_searched = (data.n_candidates() + data.n_screened_out) as f64;
        let (mut regressions, mut places): (_, Vec<usize>) =
            (Regressions::new(data, stable), (0..stable.len()).collect());
        while !places.is_empty() {
            let each: Vec<Evidence> =
                places.iter().map(|&place| regressions.evidence(place)).collect();
            let size = places.len() as f64;
            let n_lucky = n_searched * each.iter().map(|own| own.p_value).fold(0.0, f64::max);
            let n_stand_ins: f64 = each.iter().map(|own| own.stands_in).sum();
            // Sure features must not carry a doubtful one, so each has a limit too: twice the rate of standing in.
            let doubts: Vec<f64> = each
                .iter()
                .map(|own| (n_searched * own.p_value / size).max(own.stands_in / 2.0))
                .collect();
            let worst = first_max(&doubts);
            if n_lucky + n_stand_ins <= self.rate * size && doubts[worst] <= self.rate {
                break;
            }
            regressions.drop(places.remove(worst));
        }
        places.into_iter().map(|place| stable[place]).collect()
    }
}

/// Each feature's mean of (2 π(q) - 1)³ down to `depth`.
fn stabilities(paths: &[Vec<usize>], depth: usize, n_features: usize) -> Vec<f64> {
    let (mut counts, mut scores, mut frequent) =
        (vec![0; n_features], vec![0.0; n_features], Vec::new());
    for place in 0..depth {
        for &feature in paths.iter().filter_map(|path| path.get(place)) {
            counts[feature] += 1;
            frequent.extend((counts[feature] == SPLITS + 1).then_some(feature));
        }
        for &feature in &frequent {
            scores[feature] +=
                (counts[feature] as f64 / SPLITS as f64 - 1.0).powi(3) / depth as f64;
        }
    }
    scores
}
