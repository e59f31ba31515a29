//! Takes the covariates out of the candidates, so that a method ranks those by what they add.
//!
//! A candidate that goes with the covariates, at the 1% level of the chi-squared test, becomes what is left of its ranks
//! after regression on them. A number loses their part too. Cost: a pass over the table for each covariate.

use rayon::prelude::*;

use super::scale::Scaling;
use crate::data::{Matrix, View, rare_chi_squared};
use crate::kernels::dense::{axpy, dot};
use crate::kernels::level;
use crate::random::Seed;
use crate::target::{Numeric, Target, Training, centre_and_spread};

/// Does `work` on the candidates of `data`, adjusted for its covariates.
pub fn adjusted<T>(data: &Training, work: impl FnOnce(&Training) -> T) -> T {
    let (candidates, basis) = (data.candidates(), basis(&data.with_panel(&[]).x));
    if basis.is_empty() {
        return work(&candidates);
    }
    let n = data.n_rows();
    let mut values = vec![0.0; n * candidates.n_features()];
    values.par_chunks_mut(n).enumerate().with_min_len(64).for_each(|(j, column)| {
        column.iter_mut().zip(candidates.x.column(j).iter()).for_each(|(own, value)| *own = value);
        adjust(column, &basis, Seed(j as u64));
    });
    let y = match &data.y {
        Target::Numeric(y) => {
            Target::Numeric(Numeric::new(project_out(&basis, y.values.to_vec()).into()))
                .for_selection()
        }
        other => other.clone(),
    };
    work(&Training {
        y,
        ..candidates.with_values(View::new(&Matrix::new(n, candidates.n_features(), values)))
    })
}

/// Orthonormal columns that span the centred covariates.
pub(crate) fn basis(covariates: &View) -> Vec<Vec<f64>> {
    let (table, mut basis) = (Scaling::Standard.table(covariates), Vec::new());
    for j in 0..table.n_columns() {
        let rest = project_out(&basis, table.column(j).iter().map(|&value| value.into()).collect());
        let length = dot(level(), &rest, &rest).sqrt();
        basis.extend((length > 1e-3).then(|| rest.iter().map(|value| value / length).collect()));
    }
    basis
}

pub(crate) fn project_out(basis: &[Vec<f64>], mut values: Vec<f64>) -> Vec<f64> {
    basis.iter().for_each(|axis| axpy(level(), -dot(level(), axis, &values), axis, &mut values));
    values
}

/// Takes the span of `basis` out of a column that goes with it.
pub(crate) fn adjust(column: &mut [f32], basis: &[Vec<f64>], seed: Seed) {
    let values: Vec<f64> = column.iter().map(|&value| value.into()).collect();
    let (centre, spread) = centre_and_spread(&values);
    let scores: Vec<f64> = values.iter().map(|value| (value - centre) / spread).collect();
    if basis.iter().map(|axis| dot(level(), axis, &scores).powi(2)).sum::<f64>()
        < rare_chi_squared(basis.len())
    {
        return;
    }
    // Ties are broken at random. What is left of equal values would be the covariates themselves.
    let mut rows: Vec<usize> = (0..column.len()).collect();
    seed.rng().shuffle(&mut rows);
    rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut ranks = vec![0.0; rows.len()];
    rows.iter()
        .zip(0..)
        .for_each(|(&row, rank)| ranks[row] = f64::from(rank) / rows.len() as f64 - 0.5);
    // A copy of a covariate leaves nothing, though its ranks are no line.
    let rest = project_out(basis, scores);
    let scale = if dot(level(), &rest, &rest) < 1e-4 * rows.len() as f64 {
        0.0
    } else {
        spread * 12f64.sqrt()
    };
    column
        .iter_mut()
        .zip(project_out(basis, ranks))
        .for_each(|(own, rank)| *own = (centre + scale * rank) as f32);
}
