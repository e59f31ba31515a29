//! What an outer fold sets its panel against: its learner on other features, each table alone, a plain formula, and fewer samples.

use serde::{Deserialize, Serialize};

use super::Plan;
use crate::data::Scores;
use crate::learn::any::AnyLearner;
use crate::learn::{OnPanel, fit_predict};
use crate::resample::{Folds, Split};
use crate::schema::Goal;
use crate::select::{Selection, Size};
use crate::study::Prepared;
use crate::target::{Balance, Training};
use crate::tune::{Pipeline, rank_all};
use crate::{Context, Result};

/// The learning curve takes one, two and three of so many parts of the training rows.
const PARTS: usize = 4;
/// With more rows than this, a blend on all features has fewer trees, or it would take longer than the rest of the run.
const TALL: usize = 2000;
const TALL_TREES: usize = 100;

/// The scores of one fold's test rows. A shuffle has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Yardsticks {
    /// For each of the plan's baselines.
    pub all_features: Vec<Scores>,
    pub covariates_alone: Vec<Scores>,
    /// For each signature, and each of the plan's baselines.
    pub signatures: Vec<Vec<Scores>>,
    /// For each of several tables, unless none of its features varies.
    pub tables: Vec<Option<Scores>>,
    pub plain_formula: Option<Scores>,
    /// For each part of the training rows, their number.
    pub with_fewer_rows: Vec<(usize, Scores)>,
}

impl Plan {
    /// `panel` is that of the first pipeline, among the usable candidates.
    pub(super) fn test_yardsticks(
        &self,
        prepared: &Prepared,
        split: &Split,
        panel: &[usize],
        context: &Context,
    ) -> Result<Yardsticks> {
        let pipeline = &self.settings.pipelines[0];
        let on_ranks = pipeline.learner_on(&[]).on_ranks;
        let test = |panel: &[usize], (learner, balance), on_ranks| {
            let split = Split { train: split.train.weighted(balance), ..split.clone() };
            fit_predict(&OnPanel { panel: panel.into(), learner, on_ranks }, &split, context)
        };
        let baselines = |panel: &[usize], on_ranks| {
            self.baselines
                .iter()
                .map(|own| test(panel, own.clone(), on_ranks))
                .collect::<Result<Vec<_>>>()
        };
        let on_all = |(learner, balance): &(AnyLearner, Balance)| {
            let trees = if split.train.n_rows() > TALL { TALL_TREES } else { usize::MAX };
            test(
                &(0..split.train.n_candidates()).collect::<Vec<_>>(),
                (learner.with_at_most(trees), *balance),
                false,
            )
        };
        let of_signature = |features: &[usize]| {
            let panel: Vec<usize> =
                features.iter().filter_map(|own| prepared.usable.binary_search(own).ok()).collect();

            baselines(&panel, on_ranks)
        };
        let plain =
            pipeline.learner.plain(pipeline.class_vote.is_some()).filter(|_| self.is_for_a_paper());
        let of_table = |table: usize| {
            let own = split.train.columns_of(table);
            let split = Split {
                train: split.train.with_panel(&own),
                test: split.test.with_panel(&own),
                ..split.clone()
            };
            (!own.is_empty()).then(|| self.test_procedure(&split, panel.len(), context)).transpose()
        };
        let n_tables =
            if self.settings.goal == Goal::Select { self.study.tables.0.len() } else { 0 };
        Ok(Yardsticks {
            tables: (0..n_tables).map(of_table).collect::<Result<_>>()?,
            all_features: self.baselines.iter().map(on_all).collect::<Result<_>>()?,
            covariates_alone: if split.train.n_covariates > 0 {
                baselines(&[], false)?
            } else {
                Vec::new()
            },
            signatures: self
                .study
                .signatures
                .iter()
                .map(|own| of_signature(&own.features))
                .collect::<Result<_>>()?,
            plain_formula: plain
                .map(|learner| test(panel, (learner, pipeline.search.balance), on_ranks))
                .transpose()?,
            with_fewer_rows: Vec::new(),
        })
    }

    /// The procedure, with a panel of `size`, on ever more of the rows `train`.
    pub(super) fn test_fewer_rows(
        &self,
        data: &Training,
        [train, test]: [&[usize]; 2],
        size: usize,
        context: &Context,
    ) -> Result<Vec<(usize, Scores)>> {
        let parts = Folds::stratified(&data.with_rows(train), PARTS, context.seed.named("parts"));
        let with_parts = |count: usize| {
            let rows: Vec<usize> = (0..train.len())
                .filter(|&place| parts.of_row[place] < count)
                .map(|place| train[place])
                .collect();
            let prepared =
                Prepared::new(&self.study, data.clone(), &rows, &self.settings.pipelines)?;
            let split = Split::of_prepared(&prepared.data(), &rows, test);
            Ok((rows.len(), self.test_procedure(&split, size, context)?))
        };
        (1..PARTS).map(with_parts).collect()
    }

    /// The scores of a panel of `size` that is chosen afresh.
    fn test_procedure(&self, split: &Split, size: usize, context: &Context) -> Result<Scores> {
        let score = |pipeline: &Pipeline, selection: &Selection, train: &Training| {
            let learner =
                pipeline.learner(selection, pipeline.untuned_size().unwrap_or(Size::Total(size)));
            fit_predict(&learner, &Split { train: train.clone(), ..split.clone() }, context)
        };
        Ok(rank_all(&[&self.settings.pipelines[0]], &split.train, &context.part(0.0), score)?
            .remove(0))
    }
}
