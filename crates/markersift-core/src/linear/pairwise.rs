//! A linear SVM for each pair of classes, refitted from its last solution as features leave.
//!
//! A pair that [suits the dual](suits_dual) is solved exactly. With more rows, the dual converges too slowly on
//! classes that overlap, so the solution is approached in a few rounds of the method of multipliers (Rockafellar
//! 1976, Math. Oper. Res. 1:97), each of which minimises a [`RoundedHinge`] in the primal.

use std::ops::Range;

use rayon::prelude::*;

use super::loss::RoundedHinge;
use super::{Design, Gram, Primal, Responses, SvmTable, smo, suits_dual};
use crate::{Context, Result};

/// The widths of the hinge's corner, round by round.
const WIDTHS: [f64; 8] = [10.0, 3.0, 1.0, 1.0, 0.3, 0.3, 0.1, 0.1];
const ITERATIONS_A_WIDTH: usize = 30;
/// Pairs whose weights are held at once.
const BATCH: usize = 8;

/// Each two of `count` things, the earlier first.
pub fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |first| (first + 1..count).map(move |second| (first, second)))
}

/// The machines of the [`pairs`] of classes that have rows. A positive output is for the later class.
pub struct Pairwise<'a> {
    table: &'a SvmTable<'a>,
    gram: Option<Gram>,
    machines: Vec<Machine>,
}

struct Machine {
    runs: Vec<Range<usize>>,
    responses: Responses,
    dual: Vec<f64>,
    primal: Primal,
}

impl<'a> Pairwise<'a> {
    pub fn new(table: &'a SvmTable<'a>, cost: f64) -> Self {
        let (runs, costs) = (table.class_runs(), Responses::new(&table.data, cost).costs);
        let machines = pairs(runs.len()).map(|(first, second)| {
            let rows = runs[first].clone().chain(runs[second].clone());
            let (members, costs): (_, Vec<_>) =
                rows.map(|row| (f64::from(runs[second].contains(&row)), costs[row])).unzip();
            Machine {
                runs: vec![runs[first].clone(), runs[second].clone()],
                dual: vec![0.0; costs.len()],
                responses: Responses { targets: members, costs },
                primal: Primal::default(),
            }
        });
        Self { table, gram: table.gram.clone(), machines: machines.collect() }
    }

    /// Fits to `features`, which are among those of the last fit, and calls `visit(weights, bias)` for each pair.
    pub fn fit(
        &mut self,
        features: &[usize],
        context: &Context,
        mut visit: impl FnMut(&[f64], f64),
    ) -> Result<()> {
        let whole = Design::new(&self.table.values, features);
        self.gram.take_if(|_| !suits_dual(whole.n_rows(), features.len()));
        if let Some(gram) = &mut self.gram {
            gram.narrow(&whole, context)?;
        }
        for batch in self.machines.chunks_mut(BATCH) {
            let fits = batch.par_iter_mut().map(|one| one.fit(&whole, self.gram.as_ref(), context));
            for (weights, bias) in fits.collect::<Result<Vec<_>>>()? {
                visit(&weights, bias);
            }
        }
        Ok(())
    }
}

impl Machine {
    fn fit(
        &mut self,
        whole: &Design,
        whole_gram: Option<&Gram>,
        context: &Context,
    ) -> Result<(Vec<f64>, f64)> {
        let design = Design { runs: self.runs.clone(), ..*whole };
        if suits_dual(design.n_rows(), design.features.len()) {
            let gram = match whole_gram {
                Some(gram) => gram.part(&design),
                None => Gram::new(&design, context)?,
            };
            let bias = smo::solve(&gram, &self.responses, &mut self.dual, context)?;
            return Ok((design.products(&self.dual), bias));
        }
        for width in WIDTHS {
            let loss = RoundedHinge { responses: &self.responses, dual: &self.dual, width };
            let slopes = self.primal.fit(&design, &loss, ITERATIONS_A_WIDTH, context)?.slopes;
            self.dual = slopes.iter().map(|slope| -slope).collect();
        }
        Ok((self.primal.weights.clone(), self.primal.biases[0]))
    }
}
