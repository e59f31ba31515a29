//! Keeps a wide table from drowning a narrow one, whatever the method.
//!
//! The best of 20,000 noise features looks better than a true marker among 200. So each feature's F test on ranks is
//! judged within its own table: of the k best of m features, (m p + 1) / k are false at the k-th one's p (Benjamini and
//! Hochberg 1995, with one more for a cautious estimate). The method ranks together those of each table that are more
//! likely true than false, and the others follow by that rate. Cost: a sort of each column.

use super::Selection;
use super::anova::f_scores;
use super::screen::narrowed;
use crate::Result;
use crate::data::{View, f_tail};
use crate::target::{Target, Training};
use crate::transform::scale::Scaling;

/// The false discovery rate up to which a table's features reach the method.
const RATE: f64 = 0.5;
/// A feature with fewer false ones than this to be expected above it needs no company.
const ALONE: f64 = 0.05;

/// Has `select` rank, to a depth, the features of `data` that stand out within their own tables.
pub fn across_tables(
    data: &Training,
    depth: usize,
    select: impl FnOnce(&Training, usize) -> Result<Selection>,
) -> Result<Selection> {
    let tables: Vec<Vec<usize>> = (0..data.tables.as_ref().map_or(0, |_| data.n_tables()))
        .map(|table| data.columns_of(table))
        .collect();
    if tables.iter().filter(|columns| !columns.is_empty()).count() < 2 {
        return select(data, depth);
    }
    let (p_values, mut rates) = (p_values(data), vec![0.0; data.n_candidates()]);
    for mut columns in tables {
        columns.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
        let (m, mut least) = (columns.len() as f64, f64::MAX);
        for (place, &j) in columns.iter().enumerate().rev() {
            let n_false = m * p_values[j];
            least = least.min(if n_false < ALONE {
                n_false
            } else {
                (n_false + 1.0) / (place + 1) as f64
            });
            rates[j] = least;
        }
    }
    let negated = |values: &[f64]| values.iter().map(|value| -value).collect::<Vec<_>>();
    let order = Selection::by_scores(negated(&rates), &negated(&p_values)).ranking;
    let bar = RATE.max(rates[order[0]]);
    let width = order.partition_point(|&j| rates[j] <= bar);
    narrowed(data, &order, width, |kept| select(kept, depth.min(width)))
}

fn p_values(data: &Training) -> Vec<f64> {
    let candidates = data.candidates();
    let ranks = Scaling::Rank.table(&candidates.x);
    let between = match &data.y {
        Target::Classes(y) => y.present().len().max(2) - 1,
        _ => 1,
    };
    let within = data.n_rows().saturating_sub(between + 1).max(1);
    let scores = f_scores(&candidates.with_values(View::new(&ranks)));
    scores.into_iter().map(|f| f_tail(f, between as f64, within as f64)).collect()
}
