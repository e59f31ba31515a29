//! Takes sequencing depth, or the amount that was loaded, out of the values.
//!
//! Dividing by a size factor levels a feature's mean, but not its zeros and its noise, from which a classifier still
//! learns the depth. So where depth differs by class, deeper samples are first thinned to a common one, and
//! where the level of intensities does, all samples get the limits of detection that the faintest have.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::detection::{always_detected, gaps_follow_level, limits};
use super::reference::{ReferenceFit, Steady, moments, size_factors};
use super::thin::thin;
use super::{Assay, Values};
use crate::data::{Column, mean, median_of, quantile_of};
use crate::message;
use crate::message::option;
use crate::random::Seed;
use crate::schema::Gaps;
use crate::target::{Classes, Training};
use crate::{Error, Result};

/// Samples are thinned to this quantile of the shallowest class. Those below it then differ too little to be told.
const COMMON_DEPTH: f64 = 0.15;
/// A factor that is less sure than this would add more noise to intensities than it takes out.
const MAX_ERROR: f64 = 0.1;

/// Divides values by their sample's size factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Normalise {
    /// The table whose depth it is, if there are several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) table: Option<String>,
    /// The steady features, by name.
    reference: Vec<(String, Steady)>,
    /// The total outside the scaled columns of a sample whose factor is 1, for a cohort that lacks the reference.
    rest: f64,
    /// For each column that is scaled, the seed of its thinning.
    columns: Vec<Option<u64>>,
    /// The factor that deeper samples are thinned to, if they are.
    thin_to: Option<f64>,
    /// For each column, the common limit of detection: what is less, or missing, becomes half of it. Empty, or 0, for none.
    limits: Vec<f32>,
    /// Whether the training values were mostly whole numbers.
    pub(super) is_whole: bool,
    #[serde(skip)]
    gap: Option<DepthGap>,
}

/// The deepest class and the shallowest, and the ratio of their typical factors.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the type's own words name each")]
pub struct DepthGap {
    pub deep: u8,
    pub shallow: u8,
    pub ratio: f64,
}

impl Normalise {
    /// Fits to `training`. Counts are always normalised. Intensities are if their overall level differs by class, or is
    /// what varies most; otherwise a cohort need not be measured whole.
    pub fn fit(training: &Training, assay: &Assay, are_counts: bool) -> Option<Self> {
        let (x, y) = (&training.x, training.y.strata());
        let is_positive =
            |j: usize| x.column(j).measured().all(|value| value >= 0.0 || value.is_nan());
        let own: Vec<bool> = (0..x.n_columns())
            .into_par_iter()
            .map(|j| assay.measures(j) && is_positive(j))
            .collect();
        let eligible: Vec<usize> =
            (0..training.n_candidates()).filter(|&j| own[j] && assay.is_unique(j)).collect();
        let fit = ReferenceFit::new(x, &always_detected(x, &eligible, are_counts));
        let logs: Vec<f64> = fit.factors.iter().map(|&factor| libm::log(factor)).collect();
        let gap = DepthGap::find(&logs, y);
        if fit.features.is_empty() || !are_counts && !level_matters(&fit, &logs, gap) {
            return None;
        }
        let whole_share =
            mean(fit.features.iter().map(|&(j, _)| f64::from(x.column(j).is_whole())));
        let has_limits = gap.is_some()
            && training.gaps != Gaps::Median
            && gaps_follow_level(&x.with_columns(&eligible), &logs, are_counts);
        let is_stranger = |j: usize| {
            let column = x.column(j);
            // Counts whose zeros were left blank vary too little.
            are_counts
                && (whole_share == 1.0 && !column.is_whole() || !has_limits && is_too_even(column))
                || ignores_depth(column, &fit.factors, &logs, y)
        };
        let seed = |j: usize| (own[j] && !is_stranger(j)).then(|| Seed(0).named(assay.name(j)).0);
        let common = |gap: DepthGap| {
            quantile_of(
                y.rows_of(gap.shallow).into_iter().map(|row| fit.factors[row]),
                COMMON_DEPTH,
            )
        };
        let columns: Vec<_> =
            (0..x.n_columns()).into_par_iter().with_min_len(256).map(seed).collect();
        // Thinned counts keep their unit, while a faint sample's intensities are scaled up, and their limit with them.
        let unit = gap.filter(|_| !are_counts).map_or(1.0, common) as f32;
        let common_limit = |(limit, seed): (Option<f32>, &Option<u64>)| {
            seed.and(limit).map_or(0.0, |limit| limit / unit)
        };
        let own_limits = if has_limits { limits(x) } else { Vec::new() };
        Some(Self {
            table: assay.table.map(Into::into),
            limits: own_limits.into_iter().zip(&columns).map(common_limit).collect(),
            columns,
            reference: fit
                .features
                .iter()
                .map(|&(j, steady)| (assay.name(j).to_owned(), steady))
                .collect(),
            rest: 1.0,
            thin_to: gap.filter(|_| are_counts).map(common),
            is_whole: whole_share > 0.5,
            gap,
        })
    }

    /// How the training rows' depth differed by class, if it did.
    pub fn gap(&self) -> Option<DepthGap> {
        self.gap
    }

    /// Whether the samples get common limits of detection.
    pub fn has_limits(&self) -> bool {
        !self.limits.is_empty()
    }

    /// For each column, whether it is scaled.
    pub fn scaled(&self) -> Vec<bool> {
        self.columns.iter().map(Option::is_some).collect()
    }

    pub(super) fn describe(&self, value: &str) -> String {
        match self.thin_to.is_some() || self.has_limits() {
            true => format!("{value} at the common depth, which only predict can give"),
            false => format!("{value} / {}", self.factor_name()),
        }
    }

    pub(super) fn scales(&self, column: usize) -> bool {
        self.columns[column].is_some()
    }

    pub(super) fn factor_name(&self) -> String {
        self.table.as_ref().map_or("size_factor".into(), |table| format!("size_factor_{table}"))
    }

    pub(crate) fn reference(&self) -> impl Iterator<Item = &str> {
        self.reference.iter().map(|(name, _)| &**name)
    }

    pub(super) fn apply(&self, values: &mut Values) -> Result<()> {
        let (factors, common) = (self.factors(values)?, self.thin_to.unwrap_or(1.0));
        values.change(|j, column| {
            let Some(seed) = self.columns[j] else { return };
            for (value, &factor) in
                column.iter_mut().zip(&factors).filter(|(value, _)| **value > 0.0)
            {
                let (count, share) = (f64::from(*value), common / factor);
                // The factor tells the samples apart, so no draw depends on a sample's name or on its cohort.
                let seed = Seed(seed).child(factor.to_bits() as u32 as usize);
                let level =
                    if self.thin_to.is_some() { thin(count, share, seed) } else { count * share };
                *value = (level as f32).min(f32::MAX);
            }
            if let Some(&limit) = self.limits.get(j).filter(|limit| **limit > 0.0) {
                column
                    .iter_mut()
                    .filter(|value| value.is_nan() || **value < limit)
                    .for_each(|value| *value = limit / 2.0);
            }
        });
        Ok(())
    }

    /// From the reference if the table has enough of it, and otherwise from the totals that came with the table.
    pub(crate) fn factors(&self, values: &Values) -> Result<Vec<f64>> {
        let mut places: HashMap<&str, Option<usize>> =
            self.reference().map(|name| (name, None)).collect();
        for (j, name) in values.table.names.iter().enumerate() {
            places.entry(name).and_modify(|place| *place = Some(j));
        }
        let found: Vec<_> = self
            .reference
            .iter()
            .filter_map(|(name, steady)| Some((places[&**name]?, *steady)))
            .collect();
        let (n_found, size) = (found.len(), self.reference.len());
        // A table that was filtered to its abundant features lacks many of them, and few of their reads.
        let reads = |steady: &Steady| f64::from(steady.mean);
        let has_most_reads = n_found >= 20
            && 2.0 * found.iter().map(|(_, own)| reads(own)).sum::<f64>()
                >= self.reference.iter().map(|(_, own)| reads(own)).sum();
        match values.table.depths {
            Some(_) if n_found < size - size / 10 => {
                Ok(self.outside(values).into_iter().map(|rest| rest / self.rest).collect())
            }
            _ if 2 * n_found >= size || has_most_reads => {
                Ok(size_factors(&values.table.view, &found))
            }
            _ => Err(Error::Data(message![
                "the model measures each sample against {size} steady features, and this table has only {n_found} of them; \
                 give the whole table, or name a column with each sample's total with ",
                option("depth")
            ])),
        }
    }

    /// Each row's total outside the scaled columns. Those are markers, and may dominate it.
    fn outside(&self, values: &Values) -> Vec<f64> {
        let totals = values.table.totals();
        let mut rest = totals.clone();
        for j in (0..self.columns.len()).filter(|&j| self.columns[j].is_some()) {
            rest.iter_mut()
                .zip(values.given.column(j).measured())
                .for_each(|(rest, value)| *rest -= f64::from(value.max(0.0)));
        }
        rest.into_iter()
            .zip(totals)
            .map(|(rest, total)| rest.max(total / 100.0).max(f64::MIN_POSITIVE))
            .collect()
    }

    /// The step for only `columns` of the `training` rows.
    pub(super) fn for_columns(&self, columns: &[usize], training: &Values) -> Result<Self> {
        let own = Values::new(training.given.with_columns(columns), training.table.clone());
        let step = Self {
            columns: columns.iter().map(|&j| self.columns[j]).collect(),
            limits: columns.iter().filter_map(|&j| self.limits.get(j).copied()).collect(),
            gap: None,
            ..self.clone()
        };
        let rests = step
            .outside(&own)
            .into_iter()
            .zip(step.factors(&own)?)
            .map(|(rest, factor)| rest / factor);
        Ok(Self { rest: median_of(rests), ..step })
    }

    pub(super) fn is_sound(&self, n_columns: usize) -> bool {
        let is_positive = |value: f64| value > 0.0 && value.is_finite();
        self.columns.len() == n_columns
            && self.limits.iter().all(|limit| limit.is_finite())
            && self.thin_to.into_iter().chain([self.rest]).all(is_positive)
            && self.reference.iter().all(|(_, steady)| {
                [steady.mean, steady.weight, steady.variation]
                    .map(f64::from)
                    .into_iter()
                    .all(is_positive)
            })
    }
}

fn level_matters(fit: &ReferenceFit, logs: &[f64], gap: Option<DepthGap>) -> bool {
    let centre = mean(logs.iter().copied());
    let variance = mean(logs.iter().map(|log| (log - centre).powi(2)));
    let own = median_of(fit.features.iter().map(|(_, steady)| f64::from(steady.variation).powi(2)));
    fit.standard_error < MAX_ERROR && (gap.is_some() || variance > own.max(0.01))
}

/// Whether a column varies far less than counts of its size must, as a code for sex does.
fn is_too_even(column: Column) -> bool {
    let n = column.measured().len() as f64;
    let (mean, spread) = moments(column, &vec![1.0; n as usize]);
    mean > 0.2 && mean * spread < libm::exp(-4.0 * (2.0 / (n - 1.0)).sqrt())
}

/// Whether a column plainly does not grow with the depth within the classes. Dividing it would make it mark the depth.
fn ignores_depth(column: Column, factors: &[f64], logs: &[f64], y: &Classes) -> bool {
    if !column.measured().all(|value| value > 0.0)
        || moments(column, &vec![1.0; factors.len()]).1 > moments(column, factors).1
    {
        return false;
    }
    let (depths, values) = (
        y.centred(logs),
        y.centred(&column.measured().map(|value| libm::log(value.into())).collect::<Vec<_>>()),
    );
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (spread, freedom) = (dot(&depths, &depths), logs.len() as f64 - y.count as f64 - 1.0);
    let slope = dot(&depths, &values) / spread;
    let error = ((dot(&values, &values) / spread - slope * slope).max(0.0) / freedom).sqrt();
    freedom >= 10.0 && slope < 0.3 && slope + 5.0 * error < 1.0
}

impl DepthGap {
    /// The widest gap between two classes that is at least a tenth, and well beyond its standard error.
    pub fn find(logs: &[f64], y: &Classes) -> Option<Self> {
        let (means, sizes, present) = (y.means(logs), y.sizes(), y.present());
        let freedom = logs.len().saturating_sub(present.len()).max(1);
        let variance = y.centred(logs).iter().map(|log| log * log).sum::<f64>() / freedom as f64;
        // Two and a half standard errors for two classes, and more when there are more pairs to choose from.
        let bar = 6.25 + 4.0 * libm::log(present.len() as f64 / 2.0);
        let gap =
            |&(deep, shallow): &(u8, u8)| means[usize::from(deep)] - means[usize::from(shallow)];
        let is_plain = |pair @ &(a, b): &(u8, u8)| {
            let error =
                variance / sizes[usize::from(a)] as f64 + variance / sizes[usize::from(b)] as f64;
            gap(pair) > libm::log(1.1) && gap(pair).powi(2) > bar * error
        };
        let pairs =
            present.iter().flat_map(|&deep| present.iter().map(move |&shallow| (deep, shallow)));
        let pair @ (deep, shallow) =
            pairs.filter(is_plain).max_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        Some(Self { deep, shallow, ratio: libm::exp(gap(&pair)) })
    }
}
