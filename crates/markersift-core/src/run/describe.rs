//! Turns the final fit into what users keep: the panel's table and the model.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::prepared::Prepared;
use crate::data::{Matrix, View};
use crate::kernels::{dense, level, sort::sort_columns};
use crate::learn::first_max;
use crate::pipeline::{Fitted, Task, Tuning};
use crate::predictor::{ModelFeature, Predictor};
use crate::prepare::impute::median;
use crate::results::{PanelFeature, StandIn};
use crate::stored::FORMAT_VERSION;
use crate::validate::metrics::mann_whitney;
use crate::{Context, Result};

const STAND_INS: usize = 3;
/// A weaker correlation makes no stand-in.
const MIN_CORRELATION: f64 = 0.5;
/// Stand-ins are sought for so many of a panel's features, which bounds the cost of a huge panel.
const WITH_STAND_INS: usize = 200;

/// The fit to all samples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Final {
    pub predictor: Predictor,
    pub n_faint: usize,
    /// The panel, as candidates and as rows of its table.
    pub features: Vec<usize>,
    pub panel: Vec<PanelFeature>,
    pub members: Vec<String>,
    pub tuning: Option<Tuning>,
    pub ranking: Vec<(usize, f64)>,
    /// Whether the method, left to choose, chose no feature.
    pub chose_nothing: bool,
}

impl Final {
    pub fn new(prepared: &Prepared, fitted: Fitted, context: &Context) -> Result<Self> {
        let Prepared { study, task, source, n_faint, .. } = prepared;
        let Fitted { panel, selection, model, tuning, threshold } = fitted;
        let (features, data) = (panel.features().to_vec(), &task.data);
        let name = |j: usize| study.names[prepared.column(j)].clone();
        let mut stand_ins =
            correlates(task, &features[..features.len().min(WITH_STAND_INS)], context)?.into_iter();
        let describe = |(place, &j): (usize, &usize)| {
            let (marks, up) =
                marked_class(task, &data.x.with_columns(&[j]), panel.0.marks.get(place).copied());
            let is_added =
                selection.own_size.is_some_and(|own| !selection.ranking[..own].contains(&j));
            let remarks = selection.remarks.get(&j).map(String::as_str).into_iter();
            let remarks: Vec<&str> =
                remarks.chain(is_added.then_some("added to the method's own choice")).collect();
            let similar = stand_ins.next().unwrap_or_default().into_iter();
            PanelFeature {
                feature: name(j),
                description: study
                    .descriptions
                    .as_ref()
                    .map(|all| all[prepared.column(j)].clone())
                    .filter(|d| !d.is_empty()),
                score: selection.scores[j],
                frequency: None,
                marks,
                up,
                remark: (!remarks.is_empty()).then(|| remarks.join("; ")),
                ranks: selection
                    .members
                    .iter()
                    .map(|(_, list)| list.iter().position(|&f| f == j).map(|at| at + 1))
                    .collect(),
                stand_ins: similar
                    .map(|(correlation, other)| StandIn { feature: name(other), correlation })
                    .collect(),
                values: data
                    .x
                    .column(j)
                    .measured()
                    .map(|value| Some(value).filter(|value| !value.is_nan()))
                    .collect(),
            }
        };
        let table = features.iter().enumerate().map(describe).collect();

        let ranking = prepared.ranking(&features, selection);

        let predictor = Predictor {
            format_version: FORMAT_VERSION,
            version: crate::VERSION.into(),
            label: study.input.label.clone(),
            classes: study.input.classes.iter().map(|class| class.name.clone()).collect(),
            merged: study.merged.clone(),
            positive: study.input.positive,
            threshold,
            counted_features: study.input.counts.then_some(study.n_candidates()),
            features: features
                .iter()
                .map(|&j| ModelFeature::new(name(j), data.x.column(j), &data.y))
                .collect(),
            covariates: study.covariates.clone(),
            fills: model.columns.iter().map(|&j| median(data.x.column(j))).collect(),
            classifier: model.model,
        };
        let members = selection.members.iter().map(|(name, _)| (*name).to_owned()).collect();
        Ok(Self {
            predictor,
            n_faint: *n_faint,
            features: features.iter().map(|&j| source[j]).collect(),
            panel: table,
            members,
            tuning,
            ranking,
            chose_nothing: selection.own_size == Some(0),
        })
    }
}

/// The class that a feature sets apart from the rest, and whether that class is the higher.
/// Of two classes it is the positive one. Of more, it is the one that the method names, or else the one whose median
/// is furthest from the median of the other classes' medians, with the AUC for ties.
fn marked_class(task: &Task, x: &View, named: Option<u8>) -> (u8, bool) {
    let (column, y) = (x.column(0), &task.data.y);
    let lead = |class: u8| {
        mann_whitney(column.iter().zip(y.iter()).map(|(v, &y)| (v.into(), y == class))) - 0.5
    };
    let rows_of =
        |class| (0..y.len()).filter(|&row| usize::from(y[row]) == class).collect::<Vec<_>>();
    let medians = Matrix::from_fn(task.data.n_classes, 1, |class, _| {
        median(x.with_rows(&rows_of(class)).column(0))
    });
    let gap = |class: u8| {
        let others: Vec<usize> =
            (0..medians.n_rows()).filter(|&other| other != usize::from(class)).collect();
        let typical = median(View::new(&medians).with_rows(&others).column(0));
        ((medians.column(0)[usize::from(class)] - typical).abs(), lead(class).abs())
    };
    let clearest = || first_max(&(0..task.data.n_classes as u8).map(gap).collect::<Vec<_>>()) as u8;
    let class = task.positive.or(named).unwrap_or_else(clearest);
    (class, lead(class) >= 0.0)
}

/// For each of `features`, the candidates of greatest Spearman correlation with it, whatever the sign.
fn correlates(
    task: &Task,
    features: &[usize],
    context: &Context,
) -> Result<Vec<Vec<(f64, usize)>>> {
    const CHUNK: usize = 256;
    let mut panel = Vec::new();
    unit_ranks(&task.data.x.with_columns(features), 0..features.len(), |_, ranks| {
        panel.push(ranks.to_vec())
    });
    let keep_best = |list: &mut Vec<(f64, usize)>| {
        list.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()).then(a.1.cmp(&b.1)));
        list.truncate(STAND_INS);
    };
    let chunks = (0..task.n_candidates).into_par_iter().step_by(CHUNK).map(|first| {
        let mut lists = vec![Vec::new(); features.len()];
        unit_ranks(&task.data.x, first..task.n_candidates.min(first + CHUNK), |other, ranks| {
            for ((list, own), &feature) in lists.iter_mut().zip(&panel).zip(features) {
                let correlation = dense::dot(level(), own, ranks).clamp(-1.0, 1.0);
                if other != feature && correlation.abs() >= MIN_CORRELATION {
                    list.push(((correlation * 1e4).round() / 1e4, other));
                }
            }
        });
        lists.iter_mut().for_each(keep_best);
        context.check().map(|()| lists)
    });
    chunks.try_reduce(
        || vec![Vec::new(); features.len()],
        |mut lists, more| {
            for (list, more) in lists.iter_mut().zip(more) {
                list.extend(more);
                keep_best(list);
            }
            Ok(lists)
        },
    )
}

/// Visits each column's mid-ranks, centred and scaled to length 1.
fn unit_ranks(x: &View, columns: std::ops::Range<usize>, mut visit: impl FnMut(usize, &[f64])) {
    let mut ranks = vec![0.0; x.n_rows()];
    sort_columns(level(), x, columns, |column, cells| {
        let mut below = 0;
        for tied in cells.chunk_by(|a, b| a.ties(*b)) {
            let centred = (2 * below + tied.len()) as f64 - cells.len() as f64;
            tied.iter().for_each(|cell| ranks[cell.row()] = centred);
            below += tied.len();
        }
        let length = dense::dot(level(), &ranks, &ranks).sqrt().max(1.0);
        ranks.iter_mut().for_each(|rank| *rank /= length);
        visit(column, &ranks);
    });
}
