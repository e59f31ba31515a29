//! Inner folds that the outer folds lend each other. A ranking without folds i and j tunes i on the rows of j, and j on
//! the rows of i, and has seen neither.

use super::Plan;
use crate::data::Scores;
use crate::metrics::OutOfFold;
use crate::resample::{Folds, Split, map_parts, pairs_of_folds};
use crate::study::Prepared;
use crate::target::Training;
use crate::tune::{Lent, Pipeline, try_sizes};
use crate::{Context, Result};

/// What was learned without two folds, and says of their rows.
pub(super) struct TestedPair {
    folds: [usize; 2],
    rows: Vec<usize>,
    /// For each pipeline that borrows, and each size that it tries.
    scores: Vec<Vec<Scores>>,
}

impl Plan {
    /// The pairs of outer folds that lend each other their rows.
    pub(super) fn pairs(&self, pipelines: &[Pipeline]) -> Vec<[usize; 2]> {
        let partners = pipelines.iter().find_map(|pipeline| pipeline.search.inner?.borrowed);
        partners.map_or_else(Vec::new, |partners| pairs_of_folds(self.outer.count, partners))
    }

    /// Tests `pairs` of `folds`. Each takes a place within `context` that no fold has.
    pub(super) fn test_pairs(
        &self,
        pipelines: &[Pipeline],
        data: &Training,
        folds: &Folds,
        pairs: &[[usize; 2]],
        context: &Context,
    ) -> Result<Vec<TestedPair>> {
        map_parts(data, pairs.len(), |place| {
            let pair @ [first, second] = pairs[place];
            let rows: Vec<usize> =
                (0..data.n_rows()).filter(|&row| pair.contains(&folds.of_row[row])).collect();
            // A few groups that given folds divide can leave nothing else to learn from.
            let train = Some(folds.training(data, &pair)).filter(|train| !train.is_empty());
            let train = train.unwrap_or_else(|| folds.outside(&pair));
            let prepared = Prepared::new(&self.study, data.clone(), &train, pipelines)?;
            let split = Split::of_prepared(&prepared.data(), &train, &rows);
            let context = context.named("pair").child(first).child(second).one_of(pairs.len());
            Ok(TestedPair { folds: pair, scores: try_sizes(pipelines, &split, &context)?, rows })
        })
    }
}

/// What `tested` lends each pipeline in `fold`, whose training rows are `train`.
pub(super) fn lent(
    tested: &[TestedPair],
    folds: &Folds,
    fold: usize,
    train: &[usize],
) -> Vec<Option<Lent>> {
    let own: Vec<&TestedPair> = tested.iter().filter(|pair| pair.folds.contains(&fold)).collect();
    // For each pair, the places of the other fold's rows among its own, and among the training rows.
    let places = |pair: &&TestedPair| -> (Vec<usize>, Vec<usize>) {
        let others = pair.rows.iter().enumerate().filter(|&(_, &row)| folds.of_row[row] != fold);
        others.filter_map(|(place, row)| Some((place, train.binary_search(row).ok()?))).unzip()
    };
    let places: Vec<_> = own.iter().map(places).collect();
    let of_pipeline = |pipeline: usize| {
        let at_size = |size: usize| {
            // A table with few features that vary tries fewer sizes, of which the last has them all.
            let scores = |pair: &TestedPair, places| {
                pair.scores[pipeline][size.min(pair.scores[pipeline].len() - 1)].with_rows(places)
            };
            let parts: Vec<_> = own
                .iter()
                .zip(&places)
                .map(|(pair, (places, rows))| (&rows[..], scores(pair, places)))
                .collect();
            OutOfFold::pool(&parts.iter().map(|(rows, scores)| (*rows, scores)).collect::<Vec<_>>())
        };
        let n_sizes =
            own.iter().map(|pair| pair.scores[pipeline].len()).max().filter(|&count| count > 0)?;
        Some(Lent((0..n_sizes).map(at_size).collect()))
    };
    (0..own.first().map_or(0, |pair| pair.scores.len())).map(of_pipeline).collect()
}
