//! Forward selection for a shrunken linear discriminant (Friedman 1989, JASA 84:165). The next feature is the one that
//! most lowers Σ exp(-D² / 8) over the pairs of classes, Bhattacharyya's bound on their errors, so the classes that are
//! still confused get their markers. D² is the Mahalanobis distance under the covariance s R + (1 - s) I.
//!
//! The share s follows the signal. Where the best features stand no higher than noise would, correlations only lead to
//! more noise, and with s = 0 this is an F test. Where they stand out, s grows, and a feature that repeats an earlier
//! one is passed over. A number or survival is one contrast, of its residuals. Cost: a pass over the table for each place.

use super::screen::Contrasts;
use super::{Selection, Selector};
use crate::data::{first_max, mean, median_of};
use crate::kernels::dense::{axpy, dot, exp};
use crate::kernels::level;
use crate::linear::UnitColumns;
use crate::target::Training;
use crate::{Context, Result};

/// The places that are filled step by step, or four a class if that is more.
const STEPS: usize = 50;
/// So many of each class's best features tell how strong the signal is.
const LEADERS: usize = 10;
/// With so many rows, a clear signal gets half of the correlations.
const HALF_TRUSTED: f64 = 150.0;
/// A class's mean counts as far as it lies more standard errors out than this.
const FAINT: f64 = 1.5;
/// A step looks at so many of the pairs of classes, those that are least apart.
const HARDEST: usize = 100;

/// Takes features that are centred and on one scale. A feature scores its greatest squared correlation with a class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Discriminant;

impl Selector for Discriminant {
    fn select(&self, data: &Training, _depth: usize, context: &Context) -> Result<Selection> {
        let (table, features) = (data.x.to_dense(), (0..data.n_features()).collect::<Vec<_>>());
        let (columns, contrasts) = (UnitColumns::new(&table, &features), Contrasts::new(data));
        let by_class = contrasts.squared_correlations(&columns);
        let scores =
            features.iter().map(|&j| by_class.iter().map(|own| own[j]).fold(0.0, f64::max));
        let varies: Vec<f64> =
            columns.factors.iter().map(|&factor| f64::from(factor > 0.0)).collect();
        let mut selection = Selection::by_scores(scores.collect(), &varies);

        let mut search = Gains::new(&columns, &contrasts, correlation_share(data, by_class));
        let (steps, mut chosen) = (STEPS.max(4 * contrasts.count()), Vec::new());
        while let Some(best) = search.best().filter(|_| chosen.len() < steps) {
            context.check()?;
            search.add(best);
            chosen.push(best);
        }
        selection.lead_with(&chosen);
        Ok(selection)
    }
}

/// s: how far the leaders' χ² exceeds the 2 log(p / k) that the k best of p noise features reach, and how many rows tell.
fn correlation_share(data: &Training, by_class: Vec<Vec<f64>>) -> f64 {
    let (n, p) = (data.n_rows() as f64, (data.n_features() + data.n_screened_out) as f64);
    let leaders = |mut own: Vec<f64>| {
        let count = LEADERS.min(own.len());
        own.select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a));
        own[..count].sort_unstable_by(f64::total_cmp);
        n * mean(own[..count].iter().copied())
    };
    let of_noise = 2.0 * libm::log((2.0 * p / LEADERS as f64).max(2.0));
    n / (n + HALF_TRUSTED) * (1.0 - of_noise / mean(by_class.into_iter().map(leaders))).max(0.0)
}

/// What each feature adds to those chosen so far.
struct Gains<'a> {
    columns: &'a UnitColumns<'a>,
    contrasts: &'a Contrasts,
    /// Each class's mean of each unit column.
    plain_means: Vec<Vec<f64>>,
    /// What turns a unit column's residuals into those whose products are its shrunken correlations.
    scales: Vec<f64>,
    /// Each class's mean of each feature, and each feature's variance, given the chosen. One that is taken has none.
    means: Vec<Vec<f64>>,
    variances: Vec<f64>,
    /// The chosen features' residuals, each less those before it.
    axes: Vec<Vec<f64>>,
    pairs: Vec<ClassPair>,
}

struct ClassPair {
    classes: [usize; 2],
    /// D², less a bonus for classes that count more.
    distance: f64,
}

impl<'a> Gains<'a> {
    fn new(columns: &'a UnitColumns<'a>, contrasts: &'a Contrasts, share: f64) -> Self {
        let plain_means = contrasts.means(columns);
        let features = 0..columns.factors.len();
        let varying = || features.clone().filter(|&j| columns.factors[j] > 0.0);
        let within =
            |j: usize| (1.0 - contrasts.explained(plain_means.iter().map(|own| own[j]))).max(0.0);
        // Small classes tell a variance poorly, so each is drawn halfway to the usual one.
        let usual = median_of(varying().map(within));
        let spreads: Vec<f64> =
            features.clone().map(|j| (within(j).midpoint(usual) + 1e-3).sqrt()).collect();

        let centres: Vec<f64> =
            features.clone().map(|j| mean(plain_means.iter().map(|own| own[j]))).collect();
        let unit = (contrasts.n_rows().saturating_sub(contrasts.count()).max(1) as f64).sqrt();
        let of_class = |(class, own): (usize, &Vec<f64>)| {
            let faint = FAINT * contrasts.standard_error(class);
            let shrunken = |j: usize| {
                let apart = unit * (own[j] - centres[j]) / spreads[j];
                // The small rest keeps an order among the features that are all faint.
                apart * (1.0 - (faint / apart).powi(2)).max(1e-3)
            };
            features.clone().map(shrunken).collect()
        };
        let classes = (0..contrasts.count()).flat_map(|a| (0..a).map(move |b| [a, b]));
        let pair = |classes: [usize; 2]| ClassPair {
            classes,
            distance: -4.0
                * libm::log(classes.map(|class| contrasts.shares[class]).iter().product()),
        };
        Self {
            columns,
            contrasts,
            means: plain_means.iter().enumerate().map(of_class).collect(),
            scales: features.clone().map(|j| share.sqrt() / spreads[j]).collect(),
            variances: features.map(|j| if columns.factors[j] > 0.0 { 1.0 } else { 0.0 }).collect(),
            plain_means,
            axes: Vec::new(),
            pairs: classes.map(pair).collect(),
        }
    }

    /// The feature that lowers the bound most, unless none is left.
    fn best(&mut self) -> Option<usize> {
        self.pairs.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let (least, p) = (self.pairs.first()?.distance, self.variances.len());
        let steepness: Vec<f64> =
            self.variances.iter().map(|variance| -0.125 / variance.max(1e-6)).collect();
        let (mut gains, mut errors) = (vec![0.0; p], vec![0.0; p]);
        for ClassPair { classes: [a, b], distance } in self.pairs.iter().take(HARDEST) {
            let differences = self.means[*a].iter().zip(&self.means[*b]).map(|(a, b)| a - b);
            for ((error, difference), steepness) in
                errors.iter_mut().zip(differences).zip(&steepness)
            {
                *error = difference * difference * steepness;
            }
            // One pair's bound falls as its distance grows.
            if self.pairs.len() > 1 {
                exp(level(), &mut errors);
            }
            axpy(level(), -libm::exp((least - distance) / 8.0), &errors, &mut gains);
        }
        gains
            .iter_mut()
            .zip(&self.variances)
            .filter(|(_, variance)| **variance == 0.0)
            .for_each(|(gain, _)| *gain = f64::MIN);
        Some(first_max(&gains)).filter(|&best| self.variances[best] > 0.0)
    }

    /// Takes a feature, and takes what it tells out of the others: a step of a Cholesky factorisation.
    fn add(&mut self, feature: usize) {
        let length = self.variances[feature].sqrt();
        let told: Vec<f64> = self.means.iter().map(|own| own[feature] / length).collect();
        self.pairs.iter_mut().for_each(|ClassPair { classes: [a, b], distance }| {
            *distance += (told[*a] - told[*b]).powi(2)
        });
        self.variances[feature] = 0.0;
        if self.scales[feature] == 0.0 {
            return;
        }
        let mut residuals = self.columns.column(feature);
        self.contrasts.subtract(self.plain_means.iter().map(|own| own[feature]), &mut residuals);
        residuals.iter_mut().for_each(|value| *value *= self.scales[feature]);
        let mut axis = residuals.clone();
        self.axes
            .iter()
            .for_each(|other| axpy(level(), -dot(level(), other, &residuals), other, &mut axis));
        axis.iter_mut().for_each(|value| *value /= length);

        let mut along = self.columns.products(&axis);
        along.iter_mut().zip(&self.scales).for_each(|(along, scale)| *along *= scale);
        self.means.iter_mut().zip(told).for_each(|(own, told)| axpy(level(), -told, &along, own));
        for (variance, along) in
            self.variances.iter_mut().zip(along).filter(|(variance, _)| **variance > 0.0)
        {
            *variance = (*variance - along * along).max(0.01);
        }
        self.axes.push(axis);
    }
}
