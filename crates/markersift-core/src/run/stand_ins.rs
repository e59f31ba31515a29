//! The features most like each of a panel's, for a lab that cannot assay it.

use rayon::prelude::*;

use crate::data::View;
use crate::kernels::{dense, level, sort::sort_columns};
use crate::{Context, Result};

const STAND_INS: usize = 3;
/// A weaker correlation makes no stand-in.
const MIN_CORRELATION: f64 = 0.5;

/// For each of `features`, the columns of greatest Spearman correlation with it, whatever the sign.
pub fn find(x: &View, features: &[usize], context: &Context) -> Result<Vec<Vec<(f64, usize)>>> {
    const CHUNK: usize = 256;
    let mut panel = Vec::new();
    unit_ranks(&x.with_columns(features), 0..features.len(), |_, ranks| panel.push(ranks.to_vec()));
    let keep_best = |list: &mut Vec<(f64, usize)>| {
        list.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()).then(a.1.cmp(&b.1)));
        list.truncate(STAND_INS);
    };
    let chunks = (0..x.n_columns()).into_par_iter().step_by(CHUNK).map(|first| {
        let mut lists = vec![Vec::new(); features.len()];
        unit_ranks(x, first..x.n_columns().min(first + CHUNK), |other, ranks| {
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
