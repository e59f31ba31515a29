//! Boruta (Kursa and Rudnicki 2010): finds all relevant features by racing them against shuffled copies.
//!
//! In each run a feature scores a hit if its scaled permutation importance beats every shadow's. After r runs, a
//! binomial test of its hits against r / 2, at level 0.01 / p, confirms or rejects it. Rejected features leave.
//! Cost: up to 99 forests, of which about 20 see all features twice over.

use super::anova::f_scores;
use super::{Selection, Selector, Traits};
use crate::learn::forest::{Forest, ForestData, KeptForest, Mtry};
use crate::target::Training;
use crate::{Context, Result};

const MAX_RUNS: usize = 99;
const LEVEL: f64 = 0.01;
const MIN_SHADOWS: usize = 5;

/// Chooses the confirmed features. The tentative and then the rejected follow them in the ranking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boruta {
    /// The forest of each run.
    pub forest: Forest,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, strum::Display)]
#[strum(serialize_all = "kebab-case")]
enum Verdict {
    Constant,
    Rejected,
    #[default]
    Tentative,
    Confirmed,
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    verdict: Verdict,
    hits: usize,
    runs: usize,
    importance: f64,
}

impl Selector for Boruta {
    fn traits(&self) -> Traits {
        Traits { chooses_size: true, ..Traits::default() }
    }

    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        let mut tallies = vec![Tally::default(); data.n_features()];
        for (j, tally) in tallies.iter_mut().enumerate() {
            tally.verdict =
                if data.x.column(j).is_constant() { Verdict::Constant } else { Verdict::Tentative };
        }
        let level = LEVEL
            / tallies.iter().filter(|tally| tally.verdict != Verdict::Constant).count() as f64;
        for run in 1..=MAX_RUNS {
            if !tallies.iter().any(|tally| tally.verdict == Verdict::Tentative) {
                break;
            }
            let alive: Vec<usize> =
                (0..tallies.len()).filter(|&j| tallies[j].verdict > Verdict::Rejected).collect();
            let scores = self.race(&data.with_features(&alive), &context.child(run))?;
            let bar = scores[alive.len()..].iter().copied().fold(f64::MIN, f64::max);
            let decisive = rare_tail(run, level);
            for (&j, score) in alive.iter().zip(scores) {
                let tally = &mut tallies[j];
                (tally.hits, tally.runs) = (tally.hits + usize::from(score > bar), run);
                tally.importance += (score - tally.importance) / run as f64;
                tally.verdict = match tally.verdict {
                    Verdict::Tentative if tally.hits < decisive => Verdict::Rejected,
                    Verdict::Tentative if run - tally.hits < decisive => Verdict::Confirmed,
                    verdict => verdict,
                };
            }
        }
        let mut selection =
            Selection::by_scores(tallies.iter().map(|r| r.importance).collect(), &f_scores(data));
        // Among the rejected, those that lasted longer come first. The sort is stable, so importance orders the rest.
        let standing = |j: usize| (tallies[j].verdict as u8, tallies[j].runs);
        selection.ranking.sort_by_key(|&j| std::cmp::Reverse(standing(j)));
        selection.own_size =
            Some(tallies.iter().filter(|tally| tally.verdict == Verdict::Confirmed).count());
        let undecided =
            tallies.iter().enumerate().filter(|(_, tally)| tally.verdict > Verdict::Rejected);
        selection.remarks = undecided.map(|(j, tally)| (j, tally.verdict.to_string())).collect();
        Ok(selection)
    }
}

impl Boruta {
    /// The importance of each feature, and then of each shadow.
    fn race(&self, data: &Training, context: &Context) -> Result<Vec<f64>> {
        let (p, mut rng) = (data.n_features(), context.seed.named("shadows").rng());
        let shadows = data.x.annex(p * MIN_SHADOWS.div_ceil(p).next_power_of_two(), |j, values| {
            values
                .iter_mut()
                .zip(data.x.column(j % p).iter())
                .for_each(|(shadow, value)| *shadow = value);
            rng.shuffle(values);
        });
        let data = data.with_values(data.x.beside(&shadows));
        let (ranked, no_rows) =
            (ForestData::new(self.forest, &data, context)?, data.x.with_rows(&[]));
        let all: Vec<usize> = (0..data.n_features()).collect();
        Ok(KeptForest::new(&ranked, &all, Mtry::SQRT, &no_rows, context)?.z_scores())
    }
}

/// How many of the lowest counts of heads in `runs` fair tosses are together less likely than `level`.
fn rare_tail(runs: usize, level: f64) -> usize {
    let (mut chance, mut tail) = (0.5f64.powi(runs as i32), 0.0);
    let is_rare = |heads: &usize| {
        tail += chance;
        chance *= (runs - heads) as f64 / (heads + 1) as f64;
        tail < level
    };
    (0..runs).take_while(is_rare).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::Simulated;

    #[test]
    fn the_first_decision_comes_when_the_binomial_allows_it() {
        let first = |p: f64| (1..).find(|&runs| rare_tail(runs, LEVEL / p) > 0);
        assert_eq!((first(500.0), first(7129.0)), (Some(16), Some(20)));
    }

    #[test]
    fn confirms_the_markers_and_rejects_the_noise() {
        let table = Simulated::new(&[50, 50], 60, 4, 1.5, 1);
        let boruta = Boruta { forest: Forest { trees: 100, ..Forest::default() } };
        let selection = boruta.select(&table.training(), 60, &Context::new(0)).unwrap();
        assert!((0..4).all(|marker| selection.remarks[&marker] == "confirmed"));
        assert!(selection.remarks.len() <= 7 && selection.ranking[..4].iter().all(|&j| j < 4));
    }
}
