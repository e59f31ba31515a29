//! A study as one training set sees it: transformed, and without unusable features, both from its own rows alone.

use rayon::prelude::*;

use super::Study;
use crate::select::Selection;
use crate::target::Training;
use crate::transform::depth::{DepthGap, MIN_READS};
use crate::transform::{Preparation, Values};
use crate::tune::Pipeline;

/// Every row of a study, prepared from some of them.
pub struct Prepared<'a> {
    pub study: &'a Study,
    /// What was fitted.
    pub preparation: Preparation,
    /// The study's candidates that these training rows can use.
    pub usable: Vec<usize>,
    /// How many others were set aside for their few reads.
    pub n_low_count: usize,
    given: Training<'a>,
    values: Values<'a>,
}

impl<'a> Prepared<'a> {
    /// Learns from every row.
    pub fn whole(study: &'a Study, pipelines: &[Pipeline]) -> Self {
        Self::new(study, study.data(), &(0..study.ids.len()).collect::<Vec<_>>(), pipelines)
    }

    /// Learns from the `training` rows of `given`, which is the study's, perhaps with other outcomes. If too few
    /// features are usable for the sizes of `pipelines`, the least bad of the others stay.
    pub fn new(
        study: &'a Study,
        given: Training<'a>,
        training: &[usize],
        pipelines: &[Pipeline],
    ) -> Self {
        let mut values =
            Values::new(given.x.clone(), given.n_candidates(), study.depths.as_deref());
        let preparation = Preparation::fit(study.recipe, &mut values, training);
        let reads =
            expected_reads(study, &given.with_values(values.view()).with_rows(training), training);
        let (mut usable, mut others): (Vec<usize>, Vec<usize>) =
            (0..reads.len()).partition(|&j| reads[j] == MIN_READS);
        let wanted =
            pipelines.iter().filter_map(Pipeline::given_size).max().unwrap_or(1).min(reads.len());
        others.sort_by(|&a, &b| reads[b].total_cmp(&reads[a]));
        usable.extend(others.drain(..wanted.saturating_sub(usable.len())));
        usable.sort_unstable();
        let n_low_count = others.iter().filter(|&&j| reads[j] >= 0.0).count();
        Self { study, preparation, usable, n_low_count, given, values }
    }

    /// Every row, with the usable candidates and the covariates.
    pub fn data(&self) -> Training<'_> {
        self.given.with_values(self.values.view()).with_panel(&self.usable)
    }

    /// The preparation of a table that has only `panel` and the covariates.
    pub fn preparation_of(&self, panel: &[usize]) -> Preparation {
        let panel: Vec<usize> = panel.iter().map(|&feature| self.usable[feature]).collect();
        self.preparation.for_columns(&self.given.model_columns(&panel), &self.values.view())
    }

    /// The table's column behind a usable candidate.
    pub fn column(&self, feature: usize) -> usize {
        self.study.candidates[self.usable[feature]]
    }

    /// Every column of the table with its score: `panel`, the rest of `selection`, and those set aside.
    pub fn ranking(&self, panel: &[usize], selection: &Selection) -> Vec<(usize, f64)> {
        let mut listed = vec![false; self.study.names.len()];
        let ranked =
            panel.iter().chain(&selection.ranking).map(|&j| (self.column(j), selection.scores[j]));
        let all = ranked.chain((0..self.study.names.len()).map(|column| (column, 0.0)));
        all.filter(|&(column, _)| !std::mem::replace(&mut listed[column], true)).collect()
    }
}

/// For each candidate, its reads at the shallowest class's depth, up to the number that is enough; -1 if constant.
fn expected_reads(study: &Study, data: &Training, rows: &[usize]) -> Vec<f64> {
    let (y, sizes) = (data.classes(), data.classes().sizes());
    let depths =
        study.depths.as_ref().map(|depths| rows.iter().map(|&row| depths[row]).collect::<Vec<_>>());
    let gap = depths.and_then(|depths| DepthGap::find(&depths, &y.of_row, y.count));
    let reads = |j: usize| match data.x.column(j) {
        column if column.is_constant() => -1.0,
        column => gap
            .map_or(MIN_READS, |gap| gap.expected_reads(column, &y.of_row, &sizes).min(MIN_READS)),
    };
    (0..data.n_candidates()).into_par_iter().with_min_len(4096).map(reads).collect()
}
