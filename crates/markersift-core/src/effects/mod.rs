//! Each feature's own effect on the outcome, with its interval and tests, adjusted for covariates and batches.
//!
//! Classes get the linear model of the feature on the class, a number that of the outcome on the feature, and survival
//! Cox's. Cost: a pass over the table for each adjusting column, a sort of each column for an AUC, and for survival
//! about five passes.

mod cox;
mod linear;
mod units;

use rayon::prelude::*;

use crate::data::Column;
use crate::data::f_tail;
use crate::metrics::classes::mann_whitney;
use crate::metrics::interval::edge;
use crate::schema::{Effect, Estimate};
use crate::select::batches::are_comparable;
use crate::target::{Target, Training};
use units::Units;

/// What a model finds of one feature.
struct Tested {
    effect: Estimate,
    p: f64,
    class: Option<u8>,
    /// The effect's variance and that's degrees of freedom, if p is that of its t test.
    spread: Option<(f64, f64)>,
}

impl Tested {
    /// The result of two independent tests: by their precision, with Meier's (1953) allowance for its own error, or else
    /// by Fisher's method, with the effect of the stronger.
    fn pooled(self, other: Self) -> Self {
        let Some(parts) = self.spread.zip(other.spread).filter(|(a, b)| a.0 > 0.0 && b.0 > 0.0)
        else {
            let product = (self.p * other.p).max(f64::MIN_POSITIVE);
            return Self {
                p: product * (1.0 - libm::log(product)),
                ..if self.p <= other.p { self } else { other }
            };
        };
        let ((first, of_first), (second, of_second)) = parts;
        let share = second / (first + second);
        let variance = first
            * share
            * (1.0 + 4.0 * share * (1.0 - share) * (of_first.recip() + of_second.recip()));
        let freedom = (share * share / of_first + (1.0 - share).powi(2) / of_second).recip();
        let effect = share * self.effect.estimate + (1.0 - share) * other.effect.estimate;
        Self {
            effect: Estimate::around(effect, t_quantile(freedom) * variance.sqrt()),
            p: f_tail(effect * effect / variance, 1.0, freedom),
            ..self
        }
    }
}

type FeatureTest<'a> = Box<dyn Fn(Vec<f64>) -> Option<Tested> + Sync + 'a>;

fn model(units: &Units) -> FeatureTest<'_> {
    match &units.y {
        Target::Survival(y) => Box::new(cox::model(y, &units.adjusting)),
        _ => Box::new(linear::model(units)),
    }
}

/// The effect of each candidate of `data`, where it has one, and a sentence on how subjects were counted.
pub fn of_features(data: &Training) -> (Vec<Option<Effect>>, &'static str) {
    let (sets, how) = Units::sets(data);
    let models: Vec<FeatureTest> = sets.iter().map(model).collect();
    let effect = |j: usize| {
        let each = sets
            .iter()
            .zip(&models)
            .filter_map(|(units, test)| test(units.means(data.x.column(j))));
        let Tested { effect, p, class, .. } = each
            .reduce(Tested::pooled)
            .filter(|own| own.effect.low.is_finite() && own.effect.high.is_finite())?;
        Some(Effect { effect, class, auc: auc(data.x.column(j), &data.y), p, q: p })
    };
    let mut effects: Vec<Option<Effect>> =
        (0..data.n_candidates()).into_par_iter().with_min_len(64).map(effect).collect();
    set_q(effects.iter_mut().flatten().collect());
    (effects, how)
}

/// How the effects of `data` were found, for a paper. `of_subjects` is what [`of_features`] says.
pub fn words(data: &Training, of_subjects: &str) -> String {
    let model = match &data.y {
        Target::Classes(y) if y.positive.is_some() => {
            "the difference between the classes' means in a linear model, with Student's t test"
        }
        Target::Classes(_) => {
            "the difference of its clearest class from the rest in a linear model, with the F test of all classes"
        }
        Target::Numeric(_) => {
            "the slope of the outcome on it in a linear model, with Student's t test"
        }
        Target::Survival(_) => "its hazard ratio for one unit in Cox's model, with Wald's test",
    };
    let adjusted = match (data.n_covariates > 0, are_comparable(data)) {
        (true, true) => ", adjusted for the covariates and the batches",
        (true, false) => ", adjusted for the covariates",
        (false, true) => ", adjusted for the batches",
        (false, false) => "",
    };
    format!("Each feature's own effect was {model}{adjusted}, on the prepared values; q is Benjamini and Hochberg's. {of_subjects}").trim_end().into()
}

fn auc(column: Column, y: &Target) -> Option<f64> {
    let (positive, classes) = (y.strata().positive?, &y.strata().of_row);
    Some(mann_whitney(
        column
            .iter()
            .zip(classes.iter())
            .map(|(value, &class)| (value.into(), class == positive, 1.0)),
    ))
}

/// Benjamini and Hochberg's (1995).
fn set_q(mut effects: Vec<&mut Effect>) {
    effects.sort_by(|a, b| a.p.total_cmp(&b.p));
    let (count, mut least) = (effects.len() as f64, 1.0_f64);
    for (place, effect) in effects.into_iter().enumerate().rev() {
        least = least.min(effect.p * count / (place + 1) as f64);
        effect.q = least;
    }
}

/// The t of a 95% interval.
fn t_quantile(freedom: f64) -> f64 {
    edge(0.0, 100.0, |t| f_tail(t * t, 1.0, freedom) > 0.05)
}
