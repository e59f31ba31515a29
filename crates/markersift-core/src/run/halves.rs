//! The procedure on disjoint halves of the samples, which shows how stable its panels and its predictions are.

use serde::{Deserialize, Serialize};

use super::Plan;
use crate::data::Scores;
use crate::learn::fit_predict;
use crate::metrics::stability::{instability, stability};
use crate::resample::{Folds, SMALL_TABLE, Split};
use crate::schema::Estimate;
use crate::select::{Selection, Size};
use crate::study::Prepared;
use crate::target::{Target, Training};
use crate::tune::{Pipeline, rank_all};
use crate::{Context, Result};

/// A half does not tune, so its model has so many features where the size is not given.
const USUAL_SIZE: usize = 10;
/// The most of a ranking that a vote's panels are compared on.
const MOST_PLACES: usize = 2000;

/// What one half gives.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TestedHalf {
    /// The other half.
    rows: Vec<usize>,
    /// For each pipeline: its panel, or the head of its ranking if it tunes; and its scores of those rows.
    pipelines: Vec<(Vec<usize>, Scores)>,
}

/// All halves, each beside its other.
#[derive(Clone, Copy)]
pub(super) struct Halves<'a> {
    pub plan: &'a Plan,
    pub tested: &'a [TestedHalf],
}

impl Plan {
    /// The number of halves. The models of two splits are the fewest that share unseen rows.
    pub(super) fn n_halves(&self) -> usize {
        match self.study.ids.len() * self.study.candidates.len() {
            _ if self.outer.count == 0 => 0,
            ..=SMALL_TABLE => 6,
            _ => 4,
        }
    }

    pub(super) fn test_half(&self, half: usize, context: &Context) -> Result<TestedHalf> {
        let data = self.study.data();
        let folds = Folds::stratified(&data, 2, self.outer.seed.named("halves").child(half / 2));
        let (train, rows) = (folds.outside(&[half % 2]), folds.inside(half % 2));
        // Copies that given folds divide can make the whole study one group.
        let train = if train.is_empty() { rows.clone() } else { train };
        let prepared = Prepared::new(&self.study, data, &train, &self.settings.pipelines)?;
        let split = Split::of_prepared(&prepared.data(), &train, &rows);
        let test = |pipeline: &Pipeline, selection: &Selection, train: &Training| {
            let (learner, split) = (
                pipeline
                    .learner(selection, pipeline.untuned_size().unwrap_or(Size::Total(USUAL_SIZE))),
                Split { train: train.clone(), ..split.clone() },
            );
            let most = if pipeline.search.for_vote { MOST_PLACES } else { pipeline.depth(train) };
            let head = selection.panel(pipeline.untuned_size().unwrap_or(Size::Total(most)));
            Ok((
                head.into_iter().map(|feature| prepared.usable[feature]).collect(),
                fit_predict(&learner, &split, context)?,
            ))
        };
        let pipelines: Vec<&Pipeline> = self.settings.pipelines.iter().collect();
        Ok(TestedHalf { pipelines: rank_all(&pipelines, &split.train, context, test)?, rows })
    }
}

impl Halves<'_> {
    /// How well the halves agree on a pipeline's panel, which has `size` if it is tuned.
    pub fn stability(self, pipeline: usize, size: usize) -> Option<Estimate> {
        let most =
            self.plan.settings.pipelines[pipeline].untuned_size().map_or(size, |_| usize::MAX);
        let panels: Vec<&[usize]> = self
            .tested
            .iter()
            .map(|half| &half.pipelines[pipeline].0[..])
            .map(|head| &head[..most.min(head.len())])
            .collect();
        stability(panels.as_chunks().0, self.plan.study.candidates.len())
    }

    /// How much a pipeline's predictions differ between the halves.
    pub fn instability(self, pipeline: usize) -> f64 {
        let models: Vec<_> =
            self.tested.iter().map(|half| (&half.rows[..], &half.pipelines[pipeline].1)).collect();
        instability(&models, if let Target::Classes(y) = &self.plan.study.y { y.count } else { 1 })
    }
}
