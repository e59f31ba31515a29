//! Ridge regression for a number (Hoerl and Kennard 1970) or for a hazard (Verweij and van Houwelingen 1994): the
//! minimum of λ |w|² / 2 - log likelihood. Covariates are standardised, and not penalised.
//!
//! Features that were chosen on the training rows fit those too well, so no criterion within them can set λ. Instead a
//! pilot fit of the k features at λ = k / 4 tells the share u that they leave unexplained, and λ grows with it: 40 k u²
//! for a number, and 1,500 k u / events for a hazard. Cost: that of a [`RidgeSolver`] for each scale.

use serde::{Deserialize, Serialize};

use super::{Learner, Model};
use crate::data::{Matrix, Scores, View};
use crate::kernels::{dense::exp, level};
use crate::linear::{LinearMap, Lines, RidgeSolver, likelihood};
use crate::target::{Target, Training, centre_and_spread};
use crate::transform::scale::{Scaler, Scaling};
use crate::{Context, Result};

/// A linear model of a number, or of the log of the hazard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ridge {
    /// The scales on which weights may be penalised. The one whose pilot explains most is taken.
    pub scalings: &'static [Scaling],
}

/// A fitted [`Ridge`]. Its one score is the number, or the log of the hazard ratio against the mean row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RidgeModel {
    panel: LinearMap,
    covariates: LinearMap,
    /// The share that its pilot left unexplained.
    pub(super) unexplained: f64,
}

impl Learner for Ridge {
    type Model = RidgeModel;

    fn fit(&self, data: &Training, context: &Context) -> Result<RidgeModel> {
        let models = self.scalings.iter().map(|&scaling| fit_on(scaling, data, context));
        let best = models
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .min_by(|a, b| a.unexplained.total_cmp(&b.unexplained));
        Ok(best.expect("there is a scale"))
    }
}

fn fit_on(scaling: Scaling, data: &Training, context: &Context) -> Result<RidgeModel> {
    let (panel, covariates) = parts(&data.x, data.n_candidates());
    let ((of_panel, mut table), (of_covariates, free)) =
        (scaling.fit(&panel), Scaling::Standard.fit(&covariates));
    let of_panel = of_panel.bounded(&table);
    (0..free.n_columns()).for_each(|j| table.push_column(free.column(j)));
    let (mut solver, k) =
        (RidgeSolver::new(&table, free.n_columns(), context)?, panel.n_columns().max(1) as f64);
    let unexplained = pilot(&mut solver, data, k / 4.0, context)?;
    let share = (unexplained / left_by(&free, data, context)?.max(1e-9)).min(1.0);
    let penalty = match &data.y {
        Target::Survival(y) => 1500.0 * k * share / y.n_events().max(1) as f64,
        _ => 40.0 * k * share * share,
    };
    solver.solve(&*likelihood(data, penalty.max(1e-3).recip()), context)?;
    let (mut weights, biases) = solver.finish();
    // A number was fitted as standard scores, and a hazard has no intercept.
    let mut bias = 0.0;
    if let Target::Numeric(y) = &data.y {
        let (centre, spread) = centre_and_spread(&y.within_outer_fences());
        weights.iter_mut().for_each(|weight| *weight *= spread);
        bias = centre + spread * biases[0];
    }
    let map = |scaler: Scaler, weights, bias| LinearMap { scaler, weights, biases: vec![bias] };
    let covariates = map(of_covariates, weights.split_off(panel.n_columns()), 0.0);
    Ok(RidgeModel { panel: map(of_panel, weights, bias), covariates, unexplained })
}

/// The share that a fit at `penalty` leaves unexplained: 1 - R², which for a hazard is O'Quigley's (2005).
fn pilot(
    solver: &mut RidgeSolver,
    data: &Training,
    penalty: f64,
    context: &Context,
) -> Result<f64> {
    let loss = likelihood(data, penalty.recip());
    let deviance = |outputs: Vec<f64>| {
        let mut odds = outputs.clone();
        exp(level(), &mut odds);
        penalty * loss.deviance(&outputs, &odds)
    };
    let (fitted, null) =
        (deviance(solver.solve(&*loss, context)?.outputs), deviance(vec![0.0; data.n_rows()]));
    Ok(match &data.y {
        Target::Survival(y) => libm::exp((fitted - null) / y.n_events().max(1) as f64),
        _ => fitted / null.max(f64::MIN_POSITIVE),
    })
}

/// The share that the `covariates` alone leave unexplained.
fn left_by(covariates: &Matrix, data: &Training, context: &Context) -> Result<f64> {
    match covariates.n_columns() {
        0 => Ok(1.0),
        count => pilot(&mut RidgeSolver::new(covariates, count, context)?, data, 1.0, context),
    }
}

/// The first `count` columns, and the rest.
fn parts<'a>(x: &View<'a>, count: usize) -> (View<'a>, View<'a>) {
    let columns: Vec<usize> = (0..x.n_columns()).collect();
    (x.with_columns(&columns[..count]), x.with_columns(&columns[count..]))
}

impl RidgeModel {
    pub(super) fn line(&self) -> Option<Lines> {
        let (mut line, covariates) = (self.panel.lines()?, self.covariates.lines()?);
        line.intercepts[0] += covariates.intercepts[0];
        line.terms.extend(covariates.terms);
        Some(line)
    }
}

impl Model for RidgeModel {
    fn scores(&self, x: &View) -> Scores {
        let (panel, covariates) = parts(x, self.panel.weights.len());
        let sums = self.panel.outputs(&panel).into_iter().zip(self.covariates.outputs(&covariates));
        Scores::new(1, sums.map(|(panel, covariates)| panel + covariates).collect())
    }

    fn is_sound(&self, n_features: usize, width: usize) -> bool {
        let maps = [&self.panel, &self.covariates];
        width == 1
            && maps.iter().map(|map| map.weights.len()).sum::<usize>() == n_features
            && maps.iter().all(|map| map.is_sound(map.weights.len(), 1))
    }
}
