//! What the outer folds show of one pipeline, besides its score.

use super::pooled::Pooled;
use crate::metrics::stability::stability;
use crate::metrics::{Evaluation, OutOfFold};
use crate::resample::permute::p_value;
use crate::schema::{Baseline, Batch, Goal, Metric, Permutation, Repeat, Validation};

/// The record of `pipeline`. Its baselines are held against the `headline` predictions.
pub fn record(pooled: &Pooled, pipeline: usize, headline: &[OutOfFold]) -> Validation {
    let (study, evaluation) = (&pooled.plan.study, pooled.evaluation());
    let (predictions, panels) = (pooled.predictions(pipeline), pooled.panels(pipeline));
    let baseline = |other: Vec<OutOfFold>| Baseline {
        performance: evaluation.performance(&other),
        gain: evaluation.difference(headline, &other),
    };
    let numbers = || (1..=pooled.plan.outer.count).map(|fold| fold.to_string()).collect();
    Validation {
        folds: study.folds.as_ref().map_or_else(numbers, |given| given.names.clone()),
        panel_sizes: panels.iter().map(|panel| panel.len()).collect(),
        stability: stability(&panels, study.candidates.len()),
        all_features: baseline(pooled.all_features(pipeline)),
        covariates_alone: pooled.covariates_alone(pipeline).map(baseline),
        at_specificity: pooled.at_specificity(pipeline),
        // A winner's groups would be flattered by its luck.
        risk_groups: evaluation
            .risk_groups(&predictions[0])
            .filter(|_| pooled.plan.settings.goal == Goal::Select),
        batches: batches(pooled, &predictions),
        permutation: None,
        repeats: predictions
            .into_iter()
            .map(|OutOfFold { folds, scores, .. }| Repeat { folds, scores })
            .collect(),
    }
}

/// The test of the `observed` score against those of the shuffles, if there were any.
pub fn permutation(metric: Metric, observed: f64, null: Vec<f64>) -> Option<Permutation> {
    let merit = |&score: &f64| metric.direction().merit(score);
    let p_value = p_value(merit(&observed), &null.iter().map(merit).collect::<Vec<_>>());
    (!null.is_empty()).then_some(Permutation { null, p_value })
}

fn batches(pooled: &Pooled, predictions: &[OutOfFold]) -> Vec<Batch> {
    let Some(batches) = &pooled.plan.study.batches else { return Vec::new() };
    let all = pooled.plan.study.data();
    let batch = |(batch, name): (usize, &String)| {
        let rows: Vec<usize> =
            (0..all.n_rows()).filter(|&row| batches.of_row[row] == batch).collect();
        let within: Vec<OutOfFold> = predictions.iter().map(|repeat| repeat.take(&rows)).collect();
        let data = all.with_rows(&rows);
        let evaluation =
            Evaluation { y: &data.y, groups: &data.dense_groups().0, ..pooled.evaluation() };
        let headline = evaluation.performance(&within).get(pooled.metric());
        let strata =
            all.y.strata().with(rows.iter().map(|&row| all.y.strata().of_row[row]).collect());
        let performance = headline.map(|score| (pooled.metric(), score)).into_iter().collect();
        Batch { name: name.clone(), class_sizes: strata.sizes(), performance }
    };
    batches.names.iter().enumerate().map(batch).collect()
}
