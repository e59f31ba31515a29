//! What the filters on mutual information share: bins, each feature's relevance, and the rule for ties.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::anova::f_scores;
use super::{Comparable, Selection, Selector, Traits};
use crate::kernels::count::{Counter, Variable};
use crate::kernels::level;
use crate::kernels::tile::{LANES, Tile};
use crate::resample::Resampling;
use crate::target::Training;
use crate::transform::bins::{Binner, Bins};
use crate::{Context, Result};

/// A selector that can also rank resampled rows.
pub trait Filter: Comparable {
    /// As [`Selector::select`], with features numbered by their place in `input.features`.
    fn rank(&self, input: &FilterInput, depth: usize, context: &Context) -> Result<Selection>;

    /// As [`Traits::chooses_size`].
    fn has_own_size(&self) -> bool {
        false
    }
}

impl<F: Filter> Selector for F {
    fn traits(&self) -> Traits {
        Traits { chooses_size: self.has_own_size(), ..Traits::default() }
    }

    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let input = FilterInput {
            data,
            resampling: &Resampling::unchanged(data.n_rows()),
            features: &(0..data.n_features()).collect::<Vec<_>>(),
            second: &second_scores(data),
        };
        self.rank(&input, depth, context)
    }
}

/// Some features of resampled rows.
#[derive(Clone, Copy, Debug)]
pub struct FilterInput<'a> {
    /// The rows before resampling, with all features.
    pub data: &'a Training<'a>,
    /// The rows to rank on.
    pub resampling: &'a Resampling,
    /// The features to rank, in ascending order.
    pub features: &'a [usize],
    /// For each of `features`, the score that breaks ties.
    pub second: &'a [f64],
}

/// The F statistic of each feature, and less than any for a constant.
pub(super) fn second_scores(data: &Training) -> Vec<f64> {
    let mut scores = f_scores(data);
    for (feature, score) in scores.iter_mut().enumerate().filter(|(_, score)| **score == 0.0) {
        if data.x.column(feature).is_constant() {
            *score = -1.0;
        }
    }
    scores
}

/// A input in bins.
pub(super) struct Binned<'a> {
    pub counter: Counter,
    pub class: Variable,
    pub features: Vec<Variable>,
    /// The mutual information of each feature with the class, in the counter's units.
    pub relevance: Vec<i64>,
    pub second: &'a [f64],
}

impl<'a> FilterInput<'a> {
    /// Bins the features, a tile at a time, so that no resampled table is ever held.
    /// Without `keep`, only their relevance is held, and `features` stays empty.
    pub(super) fn bin(&self, bins: Bins, keep: bool, context: &Context) -> Result<Binned<'a>> {
        let classes = self.data.classes();
        let (y, n_classes) = (self.resampling.labels(&classes.of_row), classes.count);
        let counter = Counter::new(level(), y.len());
        let class = counter.variable(y.clone(), n_classes);
        let mut relevance = vec![0; self.features.len()];
        let kept = self.resampling.kept_rows(&self.data.x);
        let tiles = self.features.par_chunks(LANES).zip(relevance.par_chunks_mut(LANES));
        let workspace = || (Tile::default(), Binner::new(bins, &counter, &y, &class));
        let tiles = tiles.map_init(workspace, |(tile, binner), (features, relevance)| {
            context.check()?;
            self.resampling.fill(tile, &kept, features.iter().copied(), features);
            Ok(binner.bin(tile, keep, relevance))
        });
        let features = tiles.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        Ok(Binned { counter, class, features, relevance, second: self.second })
    }
}

impl Binned<'_> {
    /// The features by relevance alone.
    pub fn by_relevance(&self) -> Selection {
        let bits = self.relevance.iter().map(|&relevance| self.counter.bits(relevance));
        Selection::by_scores(bits.collect(), self.second)
    }

    /// Orders features with their scores. The greatest is the best.
    pub fn compare(&self, (a, of_a): (usize, i128), (b, of_b): (usize, i128)) -> Ordering {
        of_a.cmp(&of_b).then_with(|| self.second[a].total_cmp(&self.second[b]).then(b.cmp(&a)))
    }
}
