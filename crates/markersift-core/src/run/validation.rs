//! What the outer folds show of one pipeline, besides its score.

use super::pooled::Pooled;

use crate::data::Block;
use crate::metrics::{Evaluation, OutOfFold};
use crate::resample::permute::p_value;
use crate::schema::{
    Baseline, Batch, Goal, LearningPoint, Metric, Permutation, Repeat, SignatureScore, TableScore,
    Validation,
};
use crate::study::{FoundSignature, Levels};
use crate::target::Target;

/// The record of `pipeline`. Every score in it is that of the `headline` predictions.
pub fn record(pooled: &Pooled, pipeline: usize, headline: &[OutOfFold]) -> Validation {
    let (study, evaluation) = (&pooled.plan.study, pooled.evaluation(pipeline));
    let predictions = pooled.predictions(pipeline);
    let every_row: Vec<usize> = (0..study.ids.len()).collect();
    let signature = |(place, own): (usize, &FoundSignature)| SignatureScore {
        name: own.name.clone(),
        size: own.features.len(),
        absent: own.absent.clone(),
        baseline: baseline(
            pooled,
            evaluation,
            headline,
            &pooled.signature(pipeline, place),
            &every_row,
        ),
    };
    let table = |(place, own): (usize, &Block)| {
        let baseline =
            baseline(pooled, evaluation, headline, &pooled.table_alone(place)?, &every_row);
        Some(TableScore { name: own.name.clone(), baseline })
    };
    let numbers = || (1..=pooled.plan.outer.count).map(|fold| fold.to_string()).collect();
    let within = |levels: &Option<Levels>| {
        levels.iter().flat_map(|levels| by_level(pooled, pipeline, levels, headline)).collect()
    };
    Validation {
        folds: study.folds.as_ref().map_or_else(numbers, |given| given.names.clone()),
        panel_sizes: pooled.panels(pipeline).iter().map(|panel| panel.len()).collect(),
        stability: pooled.stability(pipeline),
        instability: Some(pooled.halves.instability(pipeline)),
        widening: Some(evaluation.widening),
        all_features: baseline(
            pooled,
            evaluation,
            headline,
            &pooled.all_features(pipeline),
            &every_row,
        ),
        covariates_alone: pooled.covariates_alone(pipeline).map(|alone| {
            baseline(pooled, evaluation, headline, &alone, &study.rows_with_covariates())
        }),
        plain_formula: pooled
            .plain_formula()
            .map(|plain| baseline(pooled, evaluation, headline, &plain, &every_row)),
        tables: study.tables.0.iter().enumerate().filter_map(table).collect(),
        signatures: study.signatures.iter().enumerate().map(signature).collect(),
        risks: pooled.risks(pipeline).and_then(|risks| {
            evaluation.risks(
                risks,
                &predictions[0].scores,
                pooled.plan.settings.protocol.prevalence,
            )
        }),
        learning_curve: learning_curve(pooled, evaluation, &predictions[..1]),
        at_specificity: None,
        // A winner's groups would be flattered by its luck.
        risk_groups: evaluation
            .risk_groups(&predictions[0], study.folds.as_ref().map(Levels::rows_by_level))
            .filter(|_| pooled.plan.settings.goal == Goal::Select),
        by_subject: study
            .subjects
            .as_ref()
            .and_then(|subjects| evaluation.by_subject(&subjects.rows_by_level(), headline)),
        cohorts: within(&study.folds),
        within_cohorts: study
            .folds
            .as_ref()
            .and_then(|_| pooled.within_cohorts(pipeline).concordance(headline)),
        batches: within(&study.batches),
        permutation: None,
        repeats: predictions
            .into_iter()
            .map(|OutOfFold { folds, scores, .. }| Repeat { folds, scores })
            .collect(),
    }
}

/// The scores of `other`, and what `headline` gains on it in `rows`.
fn baseline(
    pooled: &Pooled,
    evaluation: Evaluation,
    headline: &[OutOfFold],
    other: &[OutOfFold],
    rows: &[usize],
) -> Baseline {
    let data = pooled.plan.study.data().with_rows(rows);
    let within = Evaluation { y: &data.y, groups: &data.dense_groups().0, ..evaluation };
    let [own, others] = [headline, other]
        .map(|repeats| repeats.iter().map(|repeat| repeat.take(rows)).collect::<Vec<_>>());
    let gain = |metric| within.difference(metric, &own, &others);
    Baseline {
        performance: evaluation.performance(other),
        gain: gain(pooled.metric()),
        auc_gain: matches!(data.y, Target::Classes(_)).then(|| gain(Metric::AucMacro)),
    }
}

/// `whole` has the predictions from all training rows.
fn learning_curve(
    pooled: &Pooled,
    evaluation: Evaluation,
    whole: &[OutOfFold],
) -> Vec<LearningPoint> {
    let (mut parts, metric, count) =
        (pooled.with_fewer_rows(), pooled.metric(), pooled.plan.outer.count as f64);
    parts.extend(
        parts
            .first()
            .map(|_| (evaluation.groups.len() as f64 * (count - 1.0) / count, whole.to_vec())),
    );
    let point = |(n_samples, own): (f64, Vec<OutOfFold>)| {
        Some(LearningPoint {
            n_samples,
            score: evaluation.estimate(metric, &own)?,
            gain: evaluation.difference(metric, whole, &own),
        })
    };
    parts.into_iter().filter_map(point).collect()
}

/// The test of the `observed` score against those of the shuffles, if there were any.
pub fn permutation(metric: Metric, observed: f64, null: Vec<f64>) -> Option<Permutation> {
    let merit = |&score: &f64| metric.direction().merit(score);
    let p_value = p_value(merit(&observed), &null.iter().map(merit).collect::<Vec<_>>());
    (!null.is_empty()).then_some(Permutation { null, p_value })
}

/// The headline metric within each of `levels`.
fn by_level(
    pooled: &Pooled,
    pipeline: usize,
    levels: &Levels,
    predictions: &[OutOfFold],
) -> Vec<Batch> {
    let (all, metric) = (pooled.plan.study.data(), pooled.metric());
    let whole = pooled.within_cohorts(pipeline);
    let level = |(name, rows): (&String, Vec<usize>)| {
        let within: Vec<OutOfFold> = predictions.iter().map(|repeat| repeat.take(&rows)).collect();
        let data = all.with_rows(&rows);
        let evaluation = Evaluation { y: &data.y, groups: &data.dense_groups().0, ..whole };
        let strata =
            all.y.strata().with(rows.iter().map(|&row| all.y.strata().of_row[row]).collect());
        let performance =
            evaluation.estimate(metric, &within).map(|score| (metric, score)).into_iter().collect();
        Batch { name: name.clone(), class_sizes: strata.sizes(), performance }
    };
    levels.names.iter().zip(levels.rows_by_level()).map(level).collect()
}
