//! Maps a cohort from any scale onto the training values, feature by feature.
//!
//! The cohort is normalised for depth by itself, and logged if that makes it more like the training values. Then each
//! feature gets their mean and standard deviation, which keeps the shape that its classes give it. One with many ties,
//! or of another shape, gets their quantiles.

use super::distribution::Mixture;
use super::population::Population;
use super::tables::TableUse;
use super::{Cohort, Predictor};
use crate::audit::kind;
use crate::data::{Annotation, Matrix, Undetected, View, correlation, level_key, list_some, mean};
use crate::message;
use crate::message::{Message, option, setting};
use crate::target::Training;
use crate::transform::Assay;
use crate::transform::Values;
use crate::transform::WholeTable;
use crate::vocabulary::is_of_assay;
use crate::{Error, Result};

/// The least samples that tell a cohort's level and spread, and the least of one known class.
const LEAST: [usize; 2] = [20, 10];
/// Values that correlate less with the training quantiles have another shape.
const ALIKE: f64 = 0.7;

/// What a cohort is aligned by.
#[derive(Clone, Copy, Debug)]
pub enum Align<'a> {
    /// All its samples, whose mix of outcomes is taken to be that of training.
    Cohort,
    /// The samples that have `class` in `column`. For a number or survival, they are taken to be like the training samples.
    On {
        /// What is known of each sample.
        column: &'a Annotation,
        /// A class of the model.
        class: &'a str,
    },
}

/// The rows of a cohort that are like some mix of the training classes.
pub(super) struct Anchors {
    rows: Vec<usize>,
    mix: Vec<f64>,
}

impl Anchors {
    pub fn all(n_rows: usize, mix: Vec<f64>) -> Self {
        Self { rows: (0..n_rows).collect(), mix }
    }
}

/// One feature's values in the anchors, and in training.
struct Pair {
    own: Mixture,
    training: Mixture,
    /// How well those correlate, quantile by quantile.
    likeness: f64,
}

impl Predictor {
    /// The model's columns, which are `given`, with the panel aligned. Also says what that assumed.
    pub(super) fn aligned(
        &self,
        cohort: Cohort,
        given: &Matrix,
        how: Align,
    ) -> Result<(Matrix, Message)> {
        let population = self.population.as_ref().ok_or_else(|| {
            Error::data(
                "a model of release 0.1.0 can be aligned only if its results.json lies beside it",
            )
        })?;
        let (anchors, assumed) = self.anchors(population, given.n_rows(), how)?;
        let values = match self.preparation.takes_ranks() {
            true => self.preparation.apply_alone(&View::new(given)),
            false => {
                let mut values = self.preparation.for_logs().apply_alone(&View::new(given));
                for table in self.table_uses(cohort) {
                    let own = self.on_like_scale(population, cohort, &table, given, &anchors);
                    table
                        .panel
                        .iter()
                        .for_each(|&j| values.column_mut(j).copy_from_slice(own.column(j)));
                }
                values
            }
        };
        Ok((population.align(&values, &anchors), assumed))
    }

    fn anchors(&self, population: &Population, n: usize, how: Align) -> Result<(Anchors, Message)> {
        let Align::On { column, class } = how else {
            if n < LEAST[0] {
                let least = LEAST[0];
                return Err(Error::Data(message![
                    "aligning a cohort takes at least {least} samples, and this has {n}; a model from select ",
                    message::switch("portable"),
                    " scores single ones"
                ]));
            }
            let shares = self
                .classes
                .iter()
                .zip(population.mix())
                .map(|(name, share)| format!("{:.0}% {name}", 100.0 * share));
            let (kinds, mix) = (
                self.outcome.nouns().1,
                format!(" ({})", shares.collect::<Vec<_>>().join(", ")).replace(" ()", ""),
            );
            let assumed = message![
                "Each feature was mapped onto its training values, which assumes that the cohort's mix of {kinds} is like that in training{mix}. ",
                option("align-on"),
                " assumes nothing of the mix."
            ];
            return Ok((Anchors::all(n, population.mix()), assumed));
        };
        column.check(n)?;
        let (mix, like) = match self.class_of(class) {
            Some(own) => (
                (0..self.classes.len()).map(|other| f64::from(other == usize::from(own))).collect(),
                format!("of \"{}\"", self.classes[usize::from(own)]),
            ),
            None if self.classes.is_empty() => (population.mix(), "as a whole".into()),
            None => {
                return Err(Error::setting(
                    "align-on",
                    format!(
                        "\"{class}\" is no class of the model, which knows {}",
                        list_some(&self.classes)
                    ),
                ));
            }
        };
        let rows: Vec<usize> =
            (0..n).filter(|&row| level_key(&column.values[row]) == level_key(class)).collect();
        let (count, least, name) = (rows.len(), LEAST[1], &column.name);
        if count < least {
            return Err(Error::Data(message![
                setting("align-on", format!("{name}={class}")),
                " takes at least {least} such samples, and there are {count}"
            ]));
        }
        let assumed = message![
            "Each feature was mapped so that the {count} samples with \"{class}\" as their \"{name}\" match the training samples {like}."
        ];
        Ok((Anchors { rows, mix }, assumed))
    }

    /// The panel, with one `table` of it without the samples' depths, logged or not as the training values are.
    fn on_like_scale(
        &self,
        population: &Population,
        cohort: Cohort,
        table: &TableUse,
        given: &Matrix,
        anchors: &Anchors,
    ) -> Matrix {
        let is_portable = self.preparation.is_portable();
        let depths = (!is_portable && !self.has_cycles(cohort))
            .then(|| depths(cohort, &table.columns))
            .flatten();
        let assay = || table.panel.iter().copied().filter(|&j| is_of_assay(&self.features[j].name));
        let mut plain = given.clone();
        for j in assay() {
            let column = plain.column_mut(j);
            column
                .iter_mut()
                .zip(depths.iter().flatten())
                .filter(|(value, _)| !value.is_nan())
                .for_each(|(value, depth)| {
                    *value = (f64::from(*value) / depth).min(f32::MAX.into()) as f32
                });
            let least = column.iter().copied().fold(f32::NAN, f32::min);
            column
                .iter_mut()
                .filter(|value| Undetected::of(**value).is_some())
                .for_each(|value| *value = least);
        }
        let mut logged = plain.clone();
        assay().for_each(|j| take_logs(logged.column_mut(j)));
        let [plain, logged] = [plain, logged]
            .map(|values| self.preparation.for_logs().apply_alone(&View::new(&values)));
        let likeness = |values| {
            mean(population.pairs(values, anchors).iter().flatten().map(|pair| pair.likeness))
        };
        let has_negatives = assay().any(|j| given.column(j).iter().any(|&value| value < 0.0));
        if !has_negatives && likeness(&logged) > likeness(&plain) { logged } else { plain }
    }
}

/// Each sample's depth or level, if the cohort's values need one.
fn depths(Cohort { table, depths, .. }: Cohort, columns: &[usize]) -> Option<Vec<f64>> {
    if let Some(given) = depths {
        return Some(given.into());
    }
    // Names give the sampled features an order that the file cannot change.
    let mut columns: Vec<usize> =
        columns.iter().copied().filter(|&j| is_of_assay(&table.features[j])).collect();
    columns.sort_by_cached_key(|&j| crate::random::Seed(0).named(&table.features[j]).0);
    let x = View::new(&table.values).with_columns(&columns);
    let assay = Assay {
        table: None,
        columns: columns.iter().map(|&j| Some((&*table.features[j], true))).collect(),
    };
    let step =
        kind::recipe(&x).normalise(&Training::new(x.clone(), &vec![0; x.n_rows()], 1), &assay)?;
    let whole = WholeTable { view: View::new(&table.values), names: &table.features, depths: None };
    step.factors(&Values::new(x, whole)).ok()
}

/// With half of the least positive value for a zero.
fn take_logs(column: &mut [f32]) {
    let least = column.iter().copied().filter(|&value| value > 0.0).reduce(f32::min).unwrap_or(1.0);
    let floor = (least / 2.0).max(f32::MIN_POSITIVE);
    column
        .iter_mut()
        .filter(|value| !value.is_nan())
        .for_each(|value| *value = libm::log2f(value.max(floor)));
}

impl Population {
    /// `values` with the panel mapped so that the `anchors` match their mix.
    pub(super) fn align(&self, values: &Matrix, anchors: &Anchors) -> Matrix {
        let (pairs, mut aligned) = (self.pairs(values, anchors), values.clone());
        // Quantiles reach no further than the anchors do, so they need all of the cohort.
        let by_quantiles = |pair: &Pair| {
            anchors.rows.len() == values.n_rows()
                && (pair.own.is_tied() || pair.training.is_tied() || pair.likeness < ALIKE)
        };
        let stretches = Stretches::new(
            pairs.iter().flatten().filter(|pair| !by_quantiles(pair)),
            anchors.rows.len(),
        );
        for (j, pair) in pairs.iter().enumerate() {
            let Some(pair @ Pair { own, training, .. }) = pair else {
                aligned.column_mut(j).fill(f32::NAN);
                continue;
            };
            let (from, to, stretch, by_quantiles) =
                (own.moments().0, training.moments().0, stretches.of(pair), by_quantiles(pair));
            for value in aligned.column_mut(j).iter_mut().filter(|value| !value.is_nan()) {
                let given = f64::from(*value);
                let mapped = if by_quantiles {
                    training.quantile(own.rank(given))
                } else {
                    to + stretch * (given - from)
                };
                *value = (mapped as f32).clamp(f32::MIN, f32::MAX);
            }
        }
        aligned
    }

    fn pairs(&self, values: &Matrix, anchors: &Anchors) -> Vec<Option<Pair>> {
        let x = View::new(values).with_rows(&anchors.rows);
        let pair = |j: usize| {
            let (own, training) =
                (Mixture::of(x.column(j).numbers())?, self.panel.each[j].mixed(&anchors.mix)?);
            let quantiles: Vec<_> = x
                .column(j)
                .numbers()
                .map(|value| (value, training.quantile(own.rank(value))))
                .collect();
            Some(Pair { likeness: correlation(quantiles.into_iter()), own, training })
        };
        (0..self.panel.each.len()).map(pair).collect()
    }
}

/// The features' ratios of standard deviations. A few samples tell each poorly, so it is drawn towards the common one
/// as far as chance explains their differences (Johnson, Li and Rabinovic 2007).
struct Stretches {
    common: f64,
    own_share: f64,
}

impl Stretches {
    fn new<'a>(pairs: impl Iterator<Item = &'a Pair>, n_anchors: usize) -> Self {
        let logs: Vec<f64> = pairs.filter_map(Self::log_ratio).collect();
        let common = mean(logs.iter().copied());
        let variance = mean(logs.iter().map(|log| (log - common).powi(2)));
        Self { common, own_share: (1.0 - 0.5 / n_anchors as f64 / variance).max(0.0) }
    }

    fn log_ratio(pair: &Pair) -> Option<f64> {
        Some(libm::log(pair.training.moments().1 / pair.own.moments().1))
            .filter(|log| log.is_finite())
    }

    fn of(&self, pair: &Pair) -> f64 {
        libm::exp(
            self.common
                + Self::log_ratio(pair).map_or(0.0, |own| self.own_share * (own - self.common)),
        )
    }
}
