//! Iterative ensemble feature selection (Yang, Zhou, Zhu, Ma and Ji 2016).
//!
//! Each class is set against the rest. In each of T rounds a sampler closes 1/T of the gap between the two sides,
//! and then a filter drops 1/T of the features that have to go.
//! Cost: classes x (T + 1) / 2 runs of the filter, on up to twice the rows.

use rayon::prelude::*;

use super::filter::{Filter, Problem, lead_with, second_scores};
use super::{Selection, Selector, in_turn};
use crate::balance::{Resampling, Sampler, Step};
use crate::data::Training;
use crate::{Context, Result};

/// Selects `depth` features for each class. With one round, a larger depth does not change earlier places;
/// with more, the depth sets the schedule.
pub struct Iefs {
    /// Evens out each class and the rest.
    pub sampler: Sampler,
    /// Ranks the features after each step of sampling.
    pub filter: Box<dyn Filter>,
    /// The paper's T.
    pub rounds: usize,
    /// SMOTE never builds on its own synthetic rows.
    pub originals_only: bool,
}

/// The outcome of one class against the rest. Two classes make one problem, that of the second.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassPanel {
    /// The class.
    pub class: u8,
    /// Its best features: as many as the depth, or as `own_size` if that is more.
    pub ranking: Vec<usize>,
    /// The filter's last score of each of those.
    pub scores: Vec<f64>,
    /// How many of them the filter itself chooses, if it does.
    pub own_size: Option<usize>,
    /// The rows after the last round.
    pub resampling: Resampling,
}

/// A panel, and the part of it that each class's classifier uses.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassFeatures {
    /// Every feature in use, once, best first.
    pub panel: Vec<usize>,
    /// For each feature of `panel`, the class that ranks it highest.
    pub marks: Vec<u8>,
    /// The features of each class, in the order of [`Selection::by_class`].
    pub by_class: Vec<Vec<usize>>,
}

impl Selector for Iefs {
    fn chooses_size(&self) -> bool {
        self.filter.has_own_size()
    }

    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let sizes = data.class_sizes();
        let classes: Vec<usize> = match data.n_classes {
            2 => vec![1],
            _ => (0..data.n_classes).filter(|&class| sizes[class] > 0).collect(),
        };
        let by_class: Vec<ClassPanel> = classes
            .into_par_iter()
            .map(|class| self.select_for(class as u8, data, depth, &context.child(class)))
            .collect::<Result<_>>()?;

        let n = data.n_features();
        let mut selection = Selection::by_scores(vec![0.0; n], &second_scores(data));
        let rankings: Vec<&[usize]> = by_class.iter().map(|of| &of.ranking[..]).collect();
        lead_with(&merged(&rankings, n), &mut selection.ranking);
        let own = by_class.iter().map(|of| Some(&of.ranking[..of.own_size?]));
        if let Some(own) = own.collect::<Option<Vec<_>>>() {
            let own = merged(&own, n);
            lead_with(&own, &mut selection.ranking);
            selection.own_size = Some(own.len());
        }
        for (&feature, &score) in by_class.iter().flat_map(|of| of.ranking.iter().zip(&of.scores)) {
            selection.scores[feature] = selection.scores[feature].max(score);
        }
        Ok(Selection { by_class, ..selection })
    }
}

impl Iefs {
    fn select_for(
        &self,
        class: u8,
        data: &Training,
        depth: usize,
        context: &Context,
    ) -> Result<ClassPanel> {
        let (data, n) = (&data.one_against_rest(class), data.n_features());
        let (second, depth, rounds) =
            (second_scores(data), depth.max(1).min(n), self.rounds.max(1));
        let mut resampling = Resampling::unchanged(data.n_rows());
        let (mut ranking, mut scores, mut own_size) =
            ((0..n).collect::<Vec<_>>(), Vec::new(), None);
        for round in 1..=rounds {
            ranking.sort_unstable();
            let features = &ranking[..];
            let step = Step { round, rounds, features, originals_only: self.originals_only };
            self.sampler.advance(data, &mut resampling, step, context)?;
            let second = &features.iter().map(|&feature| second[feature]).collect::<Vec<_>>();
            let problem = Problem { data, resampling: &resampling, features, second };
            let ranked = self.filter.rank(&problem, depth, context)?;
            own_size = ranked.own_size;
            let kept = &ranked.ranking[..step.between(n, depth).max(own_size.unwrap_or(0))];
            (ranking, scores) = kept.iter().map(|&at| (features[at], ranked.scores[at])).unzip();
        }
        Ok(ClassPanel { class, ranking, scores, own_size, resampling })
    }
}

fn merged(rankings: &[&[usize]], n_features: usize) -> Vec<usize> {
    in_turn(rankings, n_features).into_iter().map(|(feature, _)| feature).collect()
}

impl ClassFeatures {
    /// The best `size` features of each class. Without a size, what each class's filter chose, or else all it ranked.
    pub fn per_class(selection: &Selection, size: Option<usize>) -> Self {
        let best = |of: &ClassPanel| -> Vec<usize> {
            of.ranking.iter().copied().take(size.or(of.own_size).unwrap_or(usize::MAX)).collect()
        };
        let by_class: Vec<_> = selection.by_class.iter().map(best).collect();
        let rankings: Vec<&[usize]> = by_class.iter().map(Vec::as_slice).collect();
        Self::new(selection, merged(&rankings, selection.ranking.len()), by_class)
    }

    /// The first `size` features of the ranking, for a size up to the depth of the selection.
    /// Each class goes down its own ranking until it leaves that panel. A class whose turn never came uses all of it.
    pub fn in_total(selection: &Selection, size: usize) -> Self {
        let panel: Vec<usize> = selection.ranking.iter().copied().take(size).collect();
        let mut within = vec![false; selection.ranking.len()];
        panel.iter().for_each(|&feature| within[feature] = true);
        let best = |of: &ClassPanel| match of.ranking.iter().take_while(|&&f| within[f]).count() {
            0 => panel.clone(),
            count => of.ranking[..count].to_vec(),
        };
        let by_class = selection.by_class.iter().map(best).collect();
        Self::new(selection, panel, by_class)
    }

    fn new(selection: &Selection, panel: Vec<usize>, by_class: Vec<Vec<usize>>) -> Self {
        let mut highest = vec![(usize::MAX, 0); selection.ranking.len()];
        for of in &selection.by_class {
            for (place, &feature) in of.ranking.iter().enumerate() {
                highest[feature] = highest[feature].min((place, of.class));
            }
        }
        Self { marks: panel.iter().map(|&feature| highest[feature].1).collect(), panel, by_class }
    }
}
