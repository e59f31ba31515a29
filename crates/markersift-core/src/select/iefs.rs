//! Iterative ensemble feature selection (Yang, Zhou, Zhu, Ma and Ji 2016).
//!
//! Each class is set against the rest. In each of T rounds a sampler closes 1/T of the gap between the two sides,
//! and then a filter drops 1/T of the features that have to go.
//! The paper's classifier is [`OneVsRest`](crate::learn::one_vs_rest::OneVsRest) on the rankings and rows found here.
//! Cost: classes x (T + 1) / 2 runs of the filter, on up to twice the rows.

use rayon::prelude::*;

use super::filter::{Filter, FilterInput, second_scores};
use super::{ClassRanking, Selection, Selector, Traits, in_turn};
use crate::resample::{Resampling, Round, Sampler};
use crate::target::Training;
use crate::{Context, Result};

/// Selects `depth` features for each class. With one round, a larger depth does not change earlier places;
/// with more, the depth sets the schedule.
#[derive(Clone, Debug, PartialEq)]
pub struct Iefs<F> {
    /// Evens out each class and the rest.
    pub sampler: Sampler,
    /// Ranks the features after each step of sampling.
    pub filter: F,
    /// The paper's T.
    pub rounds: usize,
    /// SMOTE never builds on its own synthetic rows.
    pub originals_only: bool,
}

impl<F: Filter + PartialEq> Selector for Iefs<F> {
    fn traits(&self) -> Traits {
        Traits {
            chooses_size: self.filter.has_own_size(),
            ranks_by_class: true,
            depends_on_depth: self.rounds > 1,
            ..Traits::default()
        }
    }

    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let sizes = data.classes().sizes();
        let classes: Vec<usize> = match data.classes().count {
            2 => vec![1],
            _ => (0..data.classes().count).filter(|&class| sizes[class] > 0).collect(),
        };
        let by_class: Vec<ClassRanking> = classes
            .into_par_iter()
            .map(|class| self.select_for(class as u8, data, depth, &context.child(class)))
            .collect::<Result<_>>()?;

        let n = data.n_features();
        let mut selection = Selection::by_scores(vec![0.0; n], &second_scores(data));
        let rankings: Vec<&[usize]> = by_class.iter().map(|of| &of.ranking[..]).collect();
        selection.lead_with(&merged(&rankings, n));
        let own = by_class.iter().map(|of| Some(&of.ranking[..of.own_size?]));
        if let Some(own) = own.collect::<Option<Vec<_>>>() {
            let own = merged(&own, n);
            selection.lead_with(&own);
            selection.own_size = Some(own.len());
        }
        for (&feature, &score) in by_class.iter().flat_map(|of| of.ranking.iter().zip(&of.scores)) {
            selection.scores[feature] = selection.scores[feature].max(score);
        }
        Ok(Selection { by_class, ..selection })
    }
}

impl<F: Filter> Iefs<F> {
    fn select_for(
        &self,
        class: u8,
        data: &Training,
        depth: usize,
        context: &Context,
    ) -> Result<ClassRanking> {
        let (data, n) = (&data.one_against_rest(class), data.n_features());
        let (second, depth, rounds) =
            (second_scores(data), depth.max(1).min(n), self.rounds.max(1));
        let mut resampling = Resampling::unchanged(data.n_rows());
        let (mut ranking, mut scores, mut own_size) =
            ((0..n).collect::<Vec<_>>(), Vec::new(), None);
        for round in 1..=rounds {
            ranking.sort_unstable();
            let features = &ranking[..];
            let step = Round { round, rounds, features, originals_only: self.originals_only };
            self.sampler.advance(data, &mut resampling, step, context)?;
            let second = &features.iter().map(|&feature| second[feature]).collect::<Vec<_>>();
            let input = FilterInput { data, resampling: &resampling, features, second };
            let ranked = self.filter.rank(&input, depth, context)?;
            own_size = ranked.own_size;
            let kept = &ranked.ranking[..step.between(n, depth).max(own_size.unwrap_or(0))];
            (ranking, scores) = kept.iter().map(|&at| (features[at], ranked.scores[at])).unzip();
        }
        Ok(ClassRanking { class, ranking, scores, own_size, resampling })
    }
}

fn merged(rankings: &[&[usize]], n_features: usize) -> Vec<usize> {
    in_turn(rankings, n_features).into_iter().map(|(feature, _)| feature).collect()
}
