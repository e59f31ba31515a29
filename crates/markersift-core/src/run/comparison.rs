//! The table of `compare`: every pipeline and baseline, best first.

use rayon::prelude::*;

use super::pooled::Pooled;
use crate::data::mean;
use crate::metrics::OutOfFold;

use crate::schema::ComparisonRow;

/// `predictions` has those of each pipeline. Of equal scores, the smaller panel leads.
pub fn rows(pooled: &Pooled, predictions: &[Vec<OutOfFold>]) -> Vec<ComparisonRow> {
    let baselines = baselines(pooled);
    let of_pipelines = predictions
        .par_iter()
        .enumerate()
        .map(|(index, own)| (pipeline_row(pooled, index, own), own));
    let of_baselines =
        baselines.par_iter().map(|(index, own)| (baseline_row(pooled, *index, own), own));
    let mut rows: Vec<(ComparisonRow, &Vec<OutOfFold>)> =
        of_pipelines.chain(of_baselines).collect();

    let metric = pooled.metric();
    // Equal scores can differ in their last bits, having been summed in another order.
    let merit = |row: &ComparisonRow| {
        (metric.direction().merit(row.performance.get(metric).unwrap_or_default().estimate) * 1e9)
            .round()
    };
    rows.sort_by(|(a, _), (b, _)| {
        merit(b).total_cmp(&merit(a)).then(a.panel_size.total_cmp(&b.panel_size))
    });

    let winner = rows.iter().position(|(row, _)| !row.is_baseline).unwrap_or(0);
    let (best, evaluation) = (rows[winner].1, pooled.evaluation(rows[winner].0.pipeline));
    for (_, (row, own)) in rows.iter_mut().enumerate().filter(|(place, _)| *place != winner) {
        row.difference = Some(evaluation.difference(metric, own, best));
    }
    rows.into_iter().map(|(row, _)| row).collect()
}

/// For each distinct classifier, the first pipeline that has it, and its predictions from all features.
fn baselines(pooled: &Pooled) -> Vec<(usize, Vec<OutOfFold>)> {
    let plan = pooled.plan;
    let first_with = |baseline| {
        (0..plan.settings.pipelines.len()).find(|&index| plan.baseline_of(index) == baseline)
    };
    (0..plan.baselines.len())
        .filter_map(first_with)
        .map(|index| (index, pooled.all_features(index)))
        .collect()
}

fn baseline_row(pooled: &Pooled, pipeline: usize, predictions: &[OutOfFold]) -> ComparisonRow {
    ComparisonRow {
        pipeline,
        is_baseline: true,
        performance: pooled.evaluation(pipeline).performance(predictions),
        panel_size: pooled.plan.study.candidates.len() as f64,
        stability: None,
        difference: None,
        at_specificity: None,
    }
}

fn pipeline_row(pooled: &Pooled, pipeline: usize, predictions: &[OutOfFold]) -> ComparisonRow {
    let panels = pooled.panels(pipeline);
    ComparisonRow {
        is_baseline: false,
        panel_size: mean(panels.iter().map(|panel| panel.len() as f64)),
        stability: pooled.stability(pipeline),
        at_specificity: pooled.at_specificity(pipeline, pooled.calls(pipeline)),
        ..baseline_row(pooled, pipeline, predictions)
    }
}
