//! Whether a cohort could come from the training population, under any mix of outcomes.
//!
//! Each value becomes its rank among the training values. The mix whose mean ranks lie nearest to the cohort's is found
//! from the panel, and what it leaves unexplained, there and in the negative controls, gets a chi-squared test. A shift
//! matters if taking it out changes the predictions.

use super::align::Anchors;
use super::distribution::Distribution;
use super::population::{Features, Population};
use super::{AsGiven, Predictor};
use crate::data::{Column, Scores, View, chi_squared_at, first_max, mean};
use crate::learn::Model;
use crate::schema::OutcomeKind;
use crate::target::centre_and_spread;

/// The test's level is 1 in 2,000.
const RARE: f64 = 3.29;
/// One feature is a shift if it lies so many standard errors out.
const ALONE: f64 = 4.5;
/// Selection sets the training classes too far apart, by about twice the standard error of their means.
const WINNERS_CURSE: f64 = 4.0;
/// A shift of fewer standard deviations is none.
const LEAST: f64 = 0.2;
/// A cohort may be more extreme than the outer strata of a number or of survival, so many times.
const BEYOND_STRATA: f64 = 1.7;
/// Fewer samples show only a gross shift, and cannot tell how to take it out.
const FEW: usize = 10;

/// A shift that the training population cannot explain.
pub(super) struct Shift {
    /// The features that moved most, and what that does to the predictions.
    pub finding: String,
    pub matters: bool,
}

/// One feature's mean rank in the cohort and in each training class, in standard deviations from the middle.
struct MeanRanks {
    observed: f64,
    /// In subjects.
    n_observed: f64,
    by_class: Vec<f64>,
}

impl MeanRanks {
    fn new(
        column: Column,
        training: &Distribution,
        mix: &[f64],
        stretch: f64,
        per_subject: f64,
    ) -> Option<Self> {
        let (all, n_observed) = (training.mixed(mix)?, column.numbers().count());
        let rank = |value: f64| (all.rank(value) - 0.5) * 12f64.sqrt();
        (n_observed > 0).then(|| Self {
            observed: mean(column.numbers().map(rank)),
            n_observed: (n_observed as f64 / per_subject).max(1.0),
            by_class: training.by_class().map(|values| stretch * mean(values.map(rank))).collect(),
        })
    }

    fn expected(&self, mix: &[f64]) -> f64 {
        self.by_class.iter().zip(mix).map(|(rank, share)| rank * share).sum()
    }
}

impl Population {
    /// Those of the `columns` of `x`, in which a subject has `per_subject` samples, or as many as in training.
    fn mean_ranks(
        &self,
        features: &Features,
        x: &View,
        columns: &[usize],
        stretch: f64,
        per_subject: f64,
    ) -> Vec<MeanRanks> {
        let (mix, per_subject) = (self.mix(), per_subject.max(self.per_subject));
        columns
            .iter()
            .filter_map(|&j| {
                MeanRanks::new(x.column(j), &features.each[j], &mix, stretch, per_subject)
            })
            .collect()
    }

    /// The mix that best explains `ranks`, by the method of Frank and Wolfe (1956).
    fn nearest_mix(&self, ranks: &[MeanRanks]) -> Vec<f64> {
        let mut mix = self.mix();
        for _ in 0..200 {
            let expected: Vec<f64> = ranks.iter().map(|own| own.expected(&mix)).collect();
            let ways = |class: usize| {
                ranks
                    .iter()
                    .zip(&expected)
                    .map(move |(own, at)| (own.by_class[class] - at, own.observed - at))
            };
            let gains: Vec<f64> = (0..mix.len())
                .map(|class| ways(class).map(|(way, left)| way * left).sum())
                .collect();
            let class = first_max(&gains);
            let step = (gains[class]
                / ways(class).map(|(way, _)| way * way).sum::<f64>().max(1e-12))
            .clamp(0.0, 1.0);
            mix.iter_mut().for_each(|share| *share *= 1.0 - step);
            mix[class] += step;
        }
        mix
    }

    /// The size of what `mix` leaves unexplained of `features`, if that is beyond chance.
    fn unexplained(
        &self,
        features: &Features,
        ranks: &[MeanRanks],
        mix: &[f64],
        stretch: f64,
    ) -> Option<f64> {
        let classes = mix.iter().zip(self.mix()).zip(&self.sizes);
        let of_classes: f64 = classes
            .map(|((own, usual), size)| (stretch * (own - usual)).powi(2) / size.max(1.0))
            .sum();
        let of_training = self.per_subject
            * (self.sizes.iter().sum::<f64>().recip() + WINNERS_CURSE * of_classes);
        let by_chance = |own: &MeanRanks| of_training + own.n_observed.recip();
        let left = |own: &MeanRanks| (own.observed - own.expected(mix)).powi(2);
        let freedom = (features.freedom * ranks.len() as f64 / features.each.len() as f64).max(1.0);
        let is_rare = freedom * mean(ranks.iter().map(|own| left(own) / by_chance(own)))
            > chi_squared_at(freedom, RARE);
        let size = mean(ranks.iter().map(|own| left(own) - by_chance(own))).max(0.0).sqrt();
        let stands_out = |own: &MeanRanks| left(own) > ALONE * ALONE * by_chance(own);
        (is_rare && size > LEAST || ranks.iter().any(stands_out)).then_some(size)
    }

    /// How far each feature of the panel lies above its training values under `mix`, in standard deviations.
    pub(super) fn shifts(&self, x: &View, mix: &[f64]) -> Vec<Option<f64>> {
        let shift = |(j, training): (usize, &Distribution)| {
            let (centre, spread) =
                (training.mixed(mix)?.moments().0, training.mixed(&self.mix())?.moments().1);
            x.column(j).numbers().next()?;
            (spread > 0.0).then(|| (mean(x.column(j).numbers()) - centre) / spread)
        };
        self.panel.each.iter().enumerate().map(shift).collect()
    }
}

impl Predictor {
    /// The shift of a cohort, if it has one.
    pub(super) fn shift(&self, values: &AsGiven) -> Option<Shift> {
        let (population, x) = (self.population.as_ref()?, View::new(&values.panel));
        let stretch = if self.outcome == OutcomeKind::Classes { 1.0 } else { BEYOND_STRATA };
        // Ranks stop at the ends of the training values, so a feature far beyond those is a shift by itself.
        let is_off = |&j: &usize| {
            x.n_rows() as f64 >= FEW as f64 * values.per_subject
                && self.features[j].is_off(x.column(j), 0.1)
        };
        let (off, within): (Vec<usize>, Vec<usize>) = (0..self.features.len()).partition(is_off);
        let ranks =
            population.mean_ranks(&population.panel, &x, &within, stretch, values.per_subject);
        let nearest = population.nearest_mix(&ranks);
        let of_controls = self.negative_controls.as_ref().zip(values.controls.as_ref()).and_then(
            |(controls, x)| {
                let all: Vec<usize> = (0..x.n_columns()).collect();
                let ranks = population.mean_ranks(
                    &controls.features,
                    &View::new(x),
                    &all,
                    stretch,
                    values.per_subject,
                );
                population.unexplained(&controls.features, &ranks, &nearest, stretch)
            },
        );
        let of_panel = population.unexplained(&population.panel, &ranks, &nearest, stretch);
        let size = of_panel
            .into_iter()
            .chain(of_controls)
            .chain(off.first().map(|_| LEAST))
            .reduce(f64::max)?;

        // A shift of this size may also have made the mix look odd.
        let usual = population.mix();
        let oddness =
            mean(ranks.iter().map(|own| (own.expected(&nearest) - own.expected(&usual)).powi(2)))
                .sqrt();
        let back = (1.5 * size / oddness).min(1.0);
        let mix: Vec<f64> = nearest
            .iter()
            .zip(usual)
            .map(|(own, usual)| (usual + stretch * (1.0 - back) * (own - usual)).max(0.0))
            .collect();
        let (kinds, moved) =
            (self.outcome.nouns().1, self.most_shifted(&population.shifts(&x, &mix)));
        let mut finding = format!(
            "no mix of the training {kinds} explains this cohort. Its shift in standard deviations is {moved}"
        );
        if of_controls.is_some() {
            finding += ", and features unrelated to the outcome have moved too";
        }
        if x.n_rows() < FEW {
            return Some(Shift { finding, matters: true });
        }
        let aligned = population.align(&values.panel, &Anchors::all(x.n_rows(), mix));
        let [before, after] = [&values.panel, &aligned]
            .map(|open| self.classifier.scores(&self.preparation.filled(open)));
        let (change, matters) = self.change(&before, &after);
        Some(Shift { finding: format!("{finding}. Taking the shift out would {change}"), matters })
    }

    fn most_shifted(&self, shifts: &[Option<f64>]) -> String {
        let mut moved: Vec<_> = self
            .features
            .iter()
            .zip(shifts)
            .filter_map(|(feature, shift)| Some((&feature.name, (*shift)?)))
            .collect();
        moved.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let each: Vec<String> = moved
            .iter()
            .take(5)
            .map(|(name, shift)| format!("{shift:+.1} in \"{name}\""))
            .collect();
        each.join(", ")
    }

    /// How two sets of scores differ, and whether that matters.
    pub(super) fn change(&self, before: &Scores, after: &Scores) -> (String, bool) {
        if self.outcome == OutcomeKind::Classes {
            let share = mean(
                before
                    .predicted()
                    .into_iter()
                    .zip(after.predicted())
                    .map(|(a, b)| f64::from(a != b)),
            );
            return (format!("change {:.0}% of the calls", 100.0 * share), share >= 0.1);
        }
        let spread = centre_and_spread(&after.column(0).collect::<Vec<_>>()).1;
        let moved =
            mean(before.column(0).zip(after.column(0)).map(|(a, b)| (a - b).abs())) / spread;
        (format!("move the predictions by {moved:.2} of their standard deviation"), moved >= 0.3)
    }
}
