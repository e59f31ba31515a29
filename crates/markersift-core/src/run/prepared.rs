//! A study as one training set sees it: gaps filled and unusable features set aside, both from its own rows alone.

use rayon::prelude::*;

use super::study::Study;
use crate::data::{Training, View};
use crate::pipeline::Task;
use crate::prepare::depth::{DepthGap, MIN_READS};
use crate::prepare::impute::impute;
use crate::select::Selection;
use crate::settings::{Pipeline, Size};

/// Training rows, ready for a pipeline.
pub struct Prepared<'a> {
    pub study: &'a Study,
    pub task: Task<'a>,
    /// The task's columns, in every row of the study.
    pub x: View<'a>,
    /// The study's index of each of those columns.
    pub source: Vec<usize>,
    /// How many features were set aside for their few reads.
    pub n_faint: usize,
}

impl<'a> Prepared<'a> {
    /// Learns from every row.
    pub fn whole(study: &'a Study, pipelines: &[Pipeline]) -> Self {
        Self::new(study, &study.data(), &(0..study.y.len()).collect::<Vec<_>>(), pipelines)
    }

    /// Learns from the `rows` of `data`, which is the study's, perhaps with other labels. If too few features are
    /// usable for the sizes of `pipelines`, the least bad of the others stay.
    pub fn new(
        study: &'a Study,
        data: &Training<'a>,
        rows: &[usize],
        pipelines: &[Pipeline],
    ) -> Self {
        let all = impute(data, rows);
        let (fit, n_features) = (all.with_rows(rows), study.n_candidates());
        let depths = study
            .depths
            .as_ref()
            .map(|depths| rows.iter().map(|&row| depths[row]).collect::<Vec<_>>());
        let (gap, sizes) = (
            depths.and_then(|depths| DepthGap::find(&depths, &fit.y, fit.n_classes)),
            fit.class_sizes(),
        );
        let reads = |j: usize| match fit.x.column(j) {
            column if column.is_constant() => -1.0,
            column => gap
                .map_or(MIN_READS, |gap| gap.expected_reads(column, &fit.y, &sizes).min(MIN_READS)),
        };
        let reads: Vec<f64> =
            (0..n_features).into_par_iter().with_min_len(4096).map(reads).collect();
        let (mut source, mut unusable): (Vec<usize>, Vec<usize>) =
            (0..n_features).partition(|&j| reads[j] == MIN_READS);
        let size = |pipeline: &Pipeline| {
            if let Size::Total(size) | Size::PerClass(size) = pipeline.sizing() { size } else { 1 }
        };
        let lacking = pipelines
            .iter()
            .map(size)
            .max()
            .unwrap_or(1)
            .min(n_features)
            .saturating_sub(source.len());
        unusable.sort_by(|&a, &b| reads[b].total_cmp(&reads[a]));
        source.extend(unusable.drain(..lacking));
        source.sort_unstable();

        let (n_candidates, n_faint) =
            (source.len(), unusable.iter().filter(|&&j| reads[j] >= 0.0).count());
        source.extend(n_features..data.n_features());
        let (data, positive) = (fit.with_features(&source), study.input.positive);
        let task = Task { data, n_candidates, positive, n_samples: study.y.len() };
        Self { study, task, x: all.x.with_columns(&source), source, n_faint }
    }

    /// The table's column behind one of the task's.
    pub fn column(&self, feature: usize) -> usize {
        self.study.columns[self.source[feature]]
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
