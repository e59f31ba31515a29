//! A forest on all features of a table, with no selection.

use std::num::NonZeroUsize;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::on_threads;

use crate::data::{Dataset, Scores, Table, View};
use crate::learn::Model;
use crate::learn::any::AnyLearner;
use crate::learn::forest::{Forest, ForestModel};
use crate::learn::regressor::Regressor;
use crate::message::Note;
use crate::metrics::OutOfFold;
use crate::schema::Metric;
use crate::settings::Settings;
use crate::study::Study;
use crate::target::Target;
use crate::transform::impute::{impute, median};
use crate::{Context, Error, Monitor, Result};

/// A forest that scores tables with the training table's columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WholeForest {
    n_features: usize,
    /// The columns that varied, in the order that the trees know them.
    columns: Vec<usize>,
    fills: Vec<f32>,
    model: ForestModel,
}

/// A forest, and what its out-of-bag rows say of it.
#[derive(Clone, Debug)]
pub struct ForestRun {
    /// The model.
    pub forest: WholeForest,
    /// The classes, in the order of the scores.
    pub classes: Vec<String>,
    /// For each column, the mean fall in out-of-bag accuracy, or rise in squared error, when it is permuted.
    pub permutation: Vec<f64>,
    /// For each column, its share of the fall in Gini impurity or squared error.
    pub gini: Vec<f64>,
    /// The accuracy, R² or concordance of the trees on the samples that they did not see, if that is defined.
    pub out_of_bag_score: Option<f64>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl ForestRun {
    /// Grows the first pipeline's forest on the values of `dataset` as they are, without its covariates.
    /// Each tree draws at most `max_rows` rows; `None` is a full bootstrap sample.
    pub fn new(
        dataset: Dataset,
        settings: &Settings,
        max_rows: Option<NonZeroUsize>,
        threads: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        let pipeline = &settings.pipelines[0];
        let (AnyLearner::Forest(forest)
        | AnyLearner::Regressor(Regressor { forest: Some(forest), .. })) = pipeline.learner
        else {
            return Err(Error::setting(dataset.outcome.model_option(), "it must be the forest"));
        };
        let forest = Forest { max_rows: max_rows.map_or(usize::MAX, usize::from), ..forest };
        let context = Context::monitored(settings.protocol.seed, monitor.clone());
        on_threads(threads, || {
            let mut notes = Vec::new();
            dataset.check()?;
            let study =
                Study::new(Dataset { covariates: Vec::new(), ..dataset }, settings, &mut notes)?;
            let all: Vec<usize> = (0..study.ids.len()).collect();
            let (data, n_features) =
                (impute(&study.data().weighted(pipeline.search.balance), &all), study.names.len());
            let grown = forest.fit_with_oob(&data, &context)?;
            let metric = if let Target::Classes(_) = data.y {
                Metric::Accuracy
            } else {
                Metric::headline(&data.y)
            };
            let held_out = OutOfFold::of_one_model(grown.out_of_bag);
            let out_of_bag_score = metric
                .score(&data.y.take(&grown.unseen), &held_out)
                .filter(|_| !grown.unseen.is_empty());
            if let n_seen @ 1.. = all.len() - grown.unseen.len() {
                notes.push(Note::info(format!(
                    "The out-of-bag score leaves out {n_seen} of the samples, which every tree saw."
                )));
            }
            // A full bootstrap sample leaves out over a third of the rows, and a smaller one more.
            if (all.len() / 3).max(all.len().saturating_sub(forest.max_rows))
                > Forest::MAX_OUT_OF_BAG
            {
                let most = Forest::MAX_OUT_OF_BAG;
                notes.push(Note::info(format!(
                    "A tree's permutation importances come from {most} of its out-of-bag samples."
                )));
            }
            let by_column = |values: &[f64], total: f64| {
                let mut all = vec![0.0; n_features];
                study.candidates.iter().zip(values).for_each(|(&j, value)| all[j] = value / total);
                all
            };

            let fills = fills(&grown.model, &data.x);
            let columns = study.candidates.clone();
            Ok(Self {
                classes: study.label.classes.clone(),
                permutation: by_column(&grown.permutation, 1.0),
                gini: by_column(&grown.gini, grown.gini.iter().sum::<f64>().max(f64::MIN_POSITIVE)),
                out_of_bag_score,
                forest: WholeForest { n_features, columns, fills, model: grown.model },
                notes,
            })
        })
    }
}

/// Each column's median, for the gaps of a new cohort. Most columns of a wide table are in no tree, and need none.
fn fills(model: &ForestModel, x: &View) -> Vec<f32> {
    let mut is_used = vec![false; x.n_columns()];
    model.features().for_each(|j| is_used[j] = true);
    // A column that had gaps keeps the fill that the trees saw. For the others, some rows tell the median well enough.
    let some = x.with_spaced_rows(256);
    let fill = |(j, is_used)| match is_used {
        true if x.column(j).may_have_gaps() => median(x.column(j)),
        true => median(some.column(j)),
        false => 0.0,
    };
    is_used.into_par_iter().enumerate().map(fill).collect()
}

impl WholeForest {
    /// Each sample's score for each class, or its one number or risk score.
    pub fn scores(&self, table: &Table, threads: usize) -> Result<Scores> {
        table.check()?;
        if table.features.len() != self.n_features {
            let (given, known) = (table.features.len(), self.n_features);
            return Err(Error::data(format!("the table has {given} features, not {known}")));
        }
        let x = View::new(&table.values).with_columns(&self.columns).with_fills(&self.fills);
        on_threads(threads, || Ok(self.model.scores(&x)))
    }
}
