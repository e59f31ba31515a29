//! What a model remembers of the population that it was trained on.

use serde::{Deserialize, Serialize};

use super::Predictor;
use super::distribution::Distribution;
use crate::data::{Matrix, View, correlation};
use crate::metrics::Evaluation;
use crate::schema::{Performance, Results};
use crate::target::{Classes, Target};
use crate::transform::Preparation;
use crate::transform::impute::median;
use crate::transform::scale::Scaling;

/// The training samples, as far as a new cohort is held against them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Population {
    /// The number of samples in each class, or stratum.
    pub(super) sizes: Vec<f64>,
    /// How many samples a subject had.
    pub(super) per_subject: f64,
    pub(super) panel: Features,
    /// For each of those: the class that it marks, and its concordance with that, or with the outcome.
    pub(super) effects: Vec<(u8, Option<f64>)>,
    /// The cross-validated scores.
    pub(super) discovery: Option<Performance>,
}

/// Some features' training values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Features {
    pub each: Vec<Distribution>,
    /// The number of independent features that they amount to within a class (Satterthwaite 1946).
    pub freedom: f64,
}

/// Features that have nothing to do with the outcome, and so show a shift whatever the mix of outcomes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct NegativeControls {
    pub(super) names: Vec<String>,
    pub(super) preparation: Preparation,
    pub(super) features: Features,
}

impl Features {
    fn new(x: &View, y: &Classes) -> Self {
        const MOST_ROWS: usize = 500;
        const MOST_COLUMNS: usize = 100;
        let rows: Vec<usize> = (0..x.n_rows()).step_by(x.n_rows().div_ceil(MOST_ROWS)).collect();
        let columns: Vec<usize> = (0..x.n_columns().min(MOST_COLUMNS)).collect();
        let medians: Vec<f32> = columns.iter().map(|&j| median(x.column(j))).collect();
        let scores =
            Scaling::Rank.table(&x.with_columns(&columns).with_fills(&medians).with_rows(&rows));
        let of_rows = y.with(rows.iter().map(|&row| y.of_row[row]).collect());
        let centred = |&j: &usize| {
            of_rows.centred(&scores.column(j).iter().map(|&score| score.into()).collect::<Vec<_>>())
        };
        let centred: Vec<Vec<f64>> = columns.iter().map(centred).collect();
        let pairs = (0..centred.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let links: f64 = pairs
            .map(|(a, b)| {
                correlation(centred[a].iter().copied().zip(centred[b].iter().copied())).powi(2)
            })
            .sum();
        let count = centred.len() as f64;
        Self {
            each: (0..x.n_columns()).map(|j| Distribution::new(x.column(j), y)).collect(),
            freedom: count * count / (count + 2.0 * links),
        }
    }

    fn is_sound(&self, n_features: usize, n_classes: usize) -> bool {
        self.each.len() == n_features && self.each.iter().all(|own| own.is_sound(n_classes))
    }
}

impl NegativeControls {
    /// `x` has their training values after `preparation`.
    pub fn new(names: Vec<String>, preparation: Preparation, x: &View, y: &Classes) -> Self {
        Self { names, preparation, features: Features::new(x, y) }
    }
}

impl Population {
    /// The share of each class.
    pub(super) fn mix(&self) -> Vec<f64> {
        let total: f64 = self.sizes.iter().sum();
        self.sizes.iter().map(|size| size / total).collect()
    }

    pub(super) fn is_sound(&self, model: &Predictor) -> bool {
        let (k, p) = (self.sizes.len(), model.features.len());
        let fits = |own: &NegativeControls| {
            own.features.is_sound(own.names.len(), k) && own.preparation.is_sound(own.names.len())
        };
        (k == model.classes.len() || k > 0 && model.classes.is_empty())
            && self.sizes.iter().all(|&size| size >= 0.0)
            && self.sizes.iter().sum::<f64>().is_normal()
            && self.panel.is_sound(p, k)
            && self.effects.len() == p
            && self.effects.iter().all(|&(class, _)| usize::from(class) < k)
            && model.negative_controls.iter().all(fits)
    }
}

impl Predictor {
    /// Whether it can test a cohort for a shift, and align one. A model of format version 1 cannot by itself.
    pub fn knows_its_population(&self) -> bool {
        self.population.is_some()
    }

    /// Takes the training population from the `results` of the run that gave this model. The results of another run are passed over.
    pub fn recall(&mut self, results: &Results) {
        let Results { input, panel, .. } = results;
        let x = Matrix::from_fn(input.samples.len(), panel.len(), |row, j| {
            panel[j].values[row].unwrap_or(f32::NAN)
        });
        let x = View::new(&x);
        let is_own = |j: usize| {
            self.features[j].name == panel[j].feature && self.features[j].spans(x.column(j))
        };
        let classes = input.classes.iter().map(|class| &class.name);
        if input.outcome != self.outcome
            || panel.len() != self.features.len()
            || !(0..panel.len()).all(is_own)
            || !(self.classes.is_empty() || classes.eq(&self.classes))
        {
            return;
        }
        let y = Target::of_record(input);
        let rows: Vec<u32> = (0..x.n_rows() as u32).collect();
        let effect = |j: usize| {
            let effect = Evaluation::of_new_samples(&y, &rows).effect(x.column(j), panel[j].marks);
            (panel[j].marks.min(y.strata().count as u8 - 1), effect.map(|own| own.estimate))
        };
        self.population = Some(Population {
            sizes: y.strata().sizes().into_iter().map(|size| size as f64).collect(),
            per_subject: input
                .n_groups
                .map_or(1.0, |count| x.n_rows() as f64 / count.max(1) as f64),
            panel: Features::new(&x, y.strata()),
            effects: (0..panel.len()).map(effect).collect(),
            discovery: results.performance.clone(),
        });
    }
}
