//! Turns the fit to all samples into what users keep: the panel's table and the model.

use serde::{Deserialize, Serialize};

use super::model::predictor;
use super::stand_ins;
use crate::data::{Column, Matrix, View, correlation, first_max, list_some};

use crate::message::Note;
use crate::metrics::classes::mann_whitney;
use crate::predict::Predictor;
use crate::schema::{FeatureEffect, PanelFeature, Protocol, StandIn, Tuning};
use crate::select::{Selection, Size};
use crate::study::Prepared;
use crate::target::{Classes, Training};
use crate::transform::impute::{gap_shares, gaps_follow_class, median};
use crate::transform::scale::Scaling;
use crate::transform::within::WithinSample;
use crate::tune::{Choice, Fit};
use crate::{Context, Result, effects};

/// Stand-ins are sought for so many of a panel's features, which bounds the cost of a huge panel.
const WITH_STAND_INS: usize = 200;

/// The fit to all samples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FinalFit {
    /// An empty panel has none.
    pub predictor: Option<Predictor>,

    /// The panel, as the study's candidates and as rows of its table.
    pub features: Vec<usize>,
    pub panel: Vec<PanelFeature>,
    pub members: Vec<String>,
    pub tuning: Option<Tuning>,
    pub ranking: Vec<(usize, f64)>,
    pub markers: Vec<FeatureEffect>,
    /// How their effects were found.
    pub effects_were: Option<String>,
    /// What only the panel shows.
    pub notes: Vec<Note>,
}

impl FinalFit {
    pub fn new(
        prepared: &Prepared,
        Fit { choice, model, threshold, calibration }: Fit,
        protocol: &Protocol,
        context: &Context,
    ) -> Result<Self> {
        let (data, panel, selection) =
            (prepared.data().candidates(), choice.panel(), &*choice.selection);
        let columns = prepared.data().x.with_columns(&model.columns);
        let ranked = model.ranks.clone().map(|ranks| (ranks.apply_alone(&columns), ranks));
        let x = ranked.as_ref().map_or(columns, |(open, ranks)| ranks.filled(open));
        let row =
            |(place, &j): (usize, &usize)| describe(prepared, &data, selection, j, x.column(place));
        let mut rows: Vec<PanelFeature> = panel.iter().enumerate().map(row).collect();
        let n_reference = prepared.study.within().map_or(0, WithinSample::n_reference);
        let reference: Vec<String> = (0..n_reference).map(|j| name(prepared, j)).collect();
        for (row, similar) in rows.iter_mut().zip(stand_ins::find(
            &data.x,
            &panel[..panel.len().min(WITH_STAND_INS)],
            context,
        )?) {
            let stand_in =
                |(correlation, other)| StandIn { feature: name(prepared, other), correlation };
            row.stand_ins = similar
                .into_iter()
                .map(stand_in)
                .filter(|own| !reference.contains(&own.feature))
                .collect();
        }
        let (effects, how) =
            (!protocol.bare).then(|| effects::of_features(&prepared.data())).unzip();
        let effects = effects.unwrap_or_default();
        rows.iter_mut()
            .zip(&panel)
            .for_each(|(row, &j)| row.effect = effects.get(j).copied().flatten());
        let mut markers: Vec<_> = effects
            .into_iter()
            .enumerate()
            .map(|(j, effect)| FeatureEffect {
                feature: name(prepared, j),
                description: description(prepared, j),
                table: prepared.table(j).map(Into::into),
                effect,
            })
            .collect();
        markers.sort_by(|a, b| {
            a.effect.map_or(2.0, |own| own.p).total_cmp(&b.effect.map_or(2.0, |own| own.p))
        });
        let calibration =
            calibration.map(|own| own.at_prevalence(data.y.strata().positive, protocol.prevalence));
        let stored = (!panel.is_empty()).then(|| predictor(prepared, &panel, &x, model, threshold));
        Ok(Self {
            markers,
            effects_were: how.map(|how| effects::words(&prepared.data(), how)),
            predictor: stored.transpose()?.map(|own| Predictor {
                calibration,
                prevalence: protocol.prevalence,
                ..own
            }),

            features: panel.iter().map(|&j| prepared.usable[j]).collect(),
            panel: rows,
            members: selection.members.iter().map(|(name, _)| (*name).to_owned()).collect(),
            ranking: prepared.ranking(&panel, selection),
            notes: notes(prepared, &panel, &choice),
            tuning: choice.tuning,
        })
    }
}

pub fn name(prepared: &Prepared, feature: usize) -> String {
    prepared.study.names[prepared.column(feature)].clone()
}

fn description(prepared: &Prepared, feature: usize) -> Option<String> {
    Some(prepared.study.descriptions.as_ref()?[prepared.column(feature)].clone())
        .filter(|text| !text.is_empty())
}

fn notes(prepared: &Prepared, panel: &[usize], choice: &Choice) -> Vec<Note> {
    let those = |test: &dyn Fn(usize) -> bool| {
        Some(list_some(panel.iter().filter(|&&j| test(j)).map(|&j| name(prepared, j))))
            .filter(|names| !names.is_empty())
    };
    let (kind, kinds) = prepared.study.y.kind().nouns();
    let chose_nothing =
        choice.size == Size::Own && choice.selection.own_size == Some(0) && !panel.is_empty();
    let warnings = [
        chose_nothing.then(|| "The method chose no feature. The panel holds its best one, so that there is a model.".into()),
        those(&|j| telling_gaps(prepared, j).is_some()).map(|names| {
            format!("The gaps carry signal: how often {names} are missing differs by {kind}. That is a marker if they were below detection, and an artefact if the {kinds} were measured apart.")
        }),
        those(&|j| prepared.study.is_ambiguous[prepared.column(j)]).map(|names| {
            format!("The names of {names} were blank or shared with other features, so a new cohort's columns cannot be matched to them. Give the table unique ids.")
        }),
    ];
    warnings.into_iter().flatten().map(|text: String| Note::warning(text)).collect()
}

/// How often a feature is missing in each class, if that differs.
fn telling_gaps(prepared: &Prepared, feature: usize) -> Option<String> {
    let (study, x) = (prepared.study, prepared.as_given(&[feature]));
    let shares = gap_shares(x.column(0), study.y.strata()).into_iter().zip(&study.label.classes);
    let each: Vec<String> =
        shares.map(|(share, class)| format!("{:.0}% of {class}", 100.0 * share)).collect();
    gaps_follow_class(x.column(0), study.y.strata())
        .then(|| format!("its gaps carry signal: missing in {}", each.join(", ")))
}

/// A feature's row of the panel's table, as far as the feature alone tells it. The model saw its `values`.
fn describe(
    prepared: &Prepared,
    data: &Training,
    selection: &Selection,
    feature: usize,
    values: Column,
) -> PanelFeature {
    let x = data.x.with_columns(&[feature]);
    let (marks, up) = match data.y.for_selection().residuals() {
        Some(residuals) => {
            let scores = Scaling::Rank.table(&x);
            let link =
                correlation(scores.column(0).iter().map(|&score| f64::from(score)).zip(residuals));
            (data.y.strata().count as u8 - 1, link >= 0.0)
        }
        None => marked_class(data.classes(), &x, selection.marked_class(feature)),
    };
    let is_added =
        selection.own_size.is_some_and(|own| !selection.ranking[..own].contains(&feature));
    let remarks = selection.remarks.get(&feature).map(String::as_str).into_iter();
    let gaps = telling_gaps(prepared, feature);
    let remarks: Vec<&str> = remarks
        .chain(is_added.then_some("added to the method's own choice"))
        .chain(gaps.as_deref())
        .collect();

    let rank = |(_, list): &(_, Vec<usize>)| {
        list.iter().position(|&other| other == feature).map(|place| place + 1)
    };
    PanelFeature {
        feature: name(prepared, feature),
        description: description(prepared, feature),
        table: prepared.table(feature).map(Into::into),
        score: selection.scores[feature],
        frequency: None,
        effect: None,
        marks,
        up,
        remark: (!remarks.is_empty()).then(|| remarks.join("; ")),
        ranks: selection.members.iter().map(rank).collect(),
        stand_ins: Vec::new(),
        values: values
            .measured()
            .map(|value| Some(value).filter(|value| !value.is_nan()))
            .collect(),
    }
}

/// The class that a feature sets apart from the rest, and whether that class is the higher.
/// Of two classes it is the positive one. Of more, it is the one that the method names, or else the one whose median
/// is furthest from the median of the other classes' medians, with the AUC for ties.
fn marked_class(y: &Classes, x: &View, named: Option<u8>) -> (u8, bool) {
    let rows = || x.column(0).iter().zip(y.of_row.iter());
    let lead = |class: u8| {
        mann_whitney(rows().map(|(value, &own)| (value.into(), own == class, 1.0))) - 0.5
    };
    let medians = Matrix::from_fn(y.count, 1, |class, _| {
        median(x.with_rows(&y.rows_of(class as u8)).column(0))
    });
    let gap = |class: u8| {
        let others: Vec<usize> =
            (0..y.count).filter(|&other| other != usize::from(class)).collect();
        let typical = median(View::new(&medians).with_rows(&others).column(0));
        ((medians.column(0)[usize::from(class)] - typical).abs(), lead(class).abs())
    };
    let clearest = || first_max(&(0..y.count as u8).map(gap).collect::<Vec<_>>()) as u8;
    let class = y.positive.or(named).unwrap_or_else(clearest);
    (class, lead(class) >= 0.0)
}
