//! The stored model of the fit to all samples.

use std::collections::HashSet;

use super::final_fit::name;
use crate::Result;
use crate::data::{Block, View, median_of};
use crate::learn::PanelModel;
use crate::learn::any::AnyModel;
use crate::predict::{ModelFeature, ModelTable, NegativeControls, Predictor, Seen};
use crate::schema::FORMAT_VERSION;
use crate::select::anova::f_scores;
use crate::study::{Prepared, Study};
use crate::target::Target;
use crate::transform::impute::gap_shares;
use crate::vocabulary::is_of_assay;

/// At most so many negative controls are kept, from so many features.
const CONTROLS: usize = 40;
const LOOKED_AT: usize = 400;

/// `x` has the columns of `model` as it saw them.
pub fn predictor(
    prepared: &Prepared,
    panel: &[usize],
    x: &View,
    model: PanelModel<AnyModel>,
    threshold: Option<f64>,
) -> Result<Predictor> {
    let (study, y) = (prepared.study, prepared.study.y.strata());
    let (classes, horizon) = match &study.y {
        Target::Classes(_) => (study.label.classes.clone(), None),
        Target::Numeric(_) => (Vec::new(), None),
        Target::Survival(y) => (Vec::new(), y.outlasts_horizon().then_some(y.horizon)),
    };
    let given = prepared.as_given(panel);
    let feature = |(place, &j): (usize, &usize)| {
        let mut feature = ModelFeature::new(
            name(prepared, j),
            study.is_ambiguous[prepared.column(j)],
            x.column(place),
            &y.of_row,
        );
        feature.gaps = gap_shares(given.column(place), y).into_iter().reduce(f64::max);
        feature
    };
    let names =
        study.covariates.iter().flat_map(|own| std::iter::repeat_n(&own.name, own.n_columns()));
    let range = |(place, name): (usize, &String)| {
        ModelFeature::new(name.clone(), false, x.column(place), &y.of_row)
    };
    let event_values = study.label.event_values.iter().filter(|_| study.label.are_events_named);
    let predictor = Predictor {
        tables: Vec::new(),
        measure: study.measure.clone(),
        format_version: FORMAT_VERSION,
        version: crate::VERSION.into(),
        label: study.label.name.clone(),
        outcome: study.y.kind(),
        classes,
        horizon,
        event_values: event_values.cloned().collect(),
        merged: study.label.merged.clone(),
        positive: y.positive,
        threshold,
        features: panel.iter().enumerate().map(feature).collect(),
        matches_by_order: false,
        covariates: study.covariates.clone(),
        covariate_ranges: (panel.len()..).zip(names).map(range).collect(),
        preparation: model.ranks.map_or_else(|| prepared.preparation_of(&model.columns), Ok)?,
        classifier: model.model,
        calibration: None,
        prevalence: None,
        takes_cycles: study.are_cycles,
        population: None,
        negative_controls: negative_controls(prepared, panel)?,
        seen: Seen::new(&given, &study.ids),
        given_level: Some(
            median_of((0..panel.len()).flat_map(|j| given.column(j).numbers())) + 0.0,
        ),
    };
    Ok(Predictor { tables: tables(study, &predictor), ..predictor })
}

/// Each of several tables, with those of its features that the model looks for.
fn tables(study: &Study, predictor: &Predictor) -> Vec<ModelTable> {
    let wanted: HashSet<String> = predictor.wanted_features().into_iter().collect();
    let table = |own: &Block| {
        let mut features: Vec<String> = study.names[own.columns.clone()]
            .iter()
            .filter(|name| wanted.contains(*name))
            .cloned()
            .collect();
        features.sort_unstable();
        ModelTable { name: own.name.clone(), features }
    };
    study.tables.0.iter().map(table).collect()
}

/// The features that differ least by outcome, among those that nearly every sample has. A portable model needs no others.
fn negative_controls(prepared: &Prepared, panel: &[usize]) -> Result<Option<NegativeControls>> {
    let (study, data) = (prepared.study, prepared.data());
    let used: HashSet<usize> = panel.iter().map(|&j| data.table_of(j)).collect();
    let is_fit = |&j: &usize| {
        let given = prepared.as_given(&[j]);
        let n_seen = given.column(0).numbers().filter(|&value| value != 0.0).count();
        let column = prepared.column(j);
        !panel.contains(&j)
            && !study.is_ambiguous[column]
            && is_of_assay(&study.names[column])
            && 10 * n_seen >= 9 * data.n_rows()
    };
    let fit: Vec<usize> = (0..data.n_candidates())
        .filter(|&j| study.within().is_none() && used.contains(&data.table_of(j)))
        .filter(is_fit)
        .take(LOOKED_AT)
        .collect();
    let mut scored: Vec<(f64, usize)> =
        f_scores(&data.with_features(&fit)).into_iter().zip(fit).collect();
    scored.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Noise has an F of about 1.
    let columns: Vec<usize> =
        scored.into_iter().take_while(|&(f, _)| f < 2.0).take(CONTROLS).map(|(_, j)| j).collect();
    if columns.is_empty() {
        return Ok(None);
    }
    let names = columns.iter().map(|&j| name(prepared, j)).collect();
    Ok(Some(NegativeControls::new(
        names,
        prepared.preparation_of(&columns)?,
        &data.x.with_columns(&columns),
        data.y.strata(),
    )))
}
