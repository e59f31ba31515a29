//! The score of "try many settings and keep the best", by bootstrap bias correction (Tsamardinos et al. 2018).
//!
//! Each bootstrap sample of the groups picks its winner from the stored predictions, and that winner is scored on the
//! groups left out. No model is fitted again. The groups left out did train those predictions, so a setting's luck is
//! partly the same on both sides. That part is taken from its score before the winner is picked.

use rayon::prelude::*;

use super::{Evaluation, OutOfFold};
use crate::data::{Scores, first_max};
use crate::random::Seed;
use crate::schema::Metric;
use crate::target::Target;

/// How many winners score each sample.
const DRAWS: usize = 200;

/// For each of some draws and each row, a setting that won without that row.
pub struct Winners(Vec<Vec<usize>>);

impl Winners {
    /// `settings` holds each setting's predictions, by repeat.
    pub fn new(
        Evaluation { y, groups, widening, n_folds }: Evaluation,
        settings: &[Vec<OutOfFold>],
        seed: Seed,
    ) -> Self {
        let metric = Metric::headline(y);
        let rescore = metric.rescorer(y, settings);
        let n_groups = groups.iter().max().map_or(0, |&last| last as usize + 1);
        let shared = shared_luck(widening, n_folds.unwrap_or(0) * settings[0].len());
        let draw = |draw: usize| {
            let (mut rng, mut times) = (seed.child(draw).rng(), vec![0.0; n_groups]);
            (0..n_groups).for_each(|_| times[rng.below(n_groups)] += 1.0);
            let [inside, outside] =
                [|times| times, |times| f64::from(times == 0.0)].map(|weight: fn(f64) -> f64| {
                    rescore(
                        &groups
                            .iter()
                            .map(|&group| weight(times[group as usize]))
                            .collect::<Vec<_>>(),
                    )
                });
            let merit = |(own, other): (&f64, &f64)| {
                metric
                    .direction()
                    .merit(own - shared * if other.is_finite() { *other } else { 0.0 })
            };
            let merits: Vec<f64> = inside.iter().zip(&outside).map(merit).collect();
            (first_max(&merits), times.iter().map(|&times| times == 0.0).collect())
        };
        // A group is left out of at least a quarter of the draws, so five times as many are enough.
        let draws: Vec<(usize, Vec<bool>)> = (0..5 * DRAWS).into_par_iter().map(draw).collect();
        let mut winners = vec![Vec::new(); DRAWS];
        for &group in groups {
            let without =
                draws.iter().filter(|(_, is_left_out)| is_left_out[group as usize]).cycle();
            winners
                .iter_mut()
                .zip(without)
                .for_each(|(winners, &(winner, _))| winners.push(winner));
        }
        Self(winners)
    }

    /// Predictions that stand for the winner's without its luck: in each, a row has those of a setting that won without it.
    pub fn corrected(&self, y: &Target, settings: &[Vec<OutOfFold>]) -> Vec<OutOfFold> {
        let ranks: Vec<Vec<Scores>> = settings
            .iter()
            .map(|repeats| repeats.iter().map(|own| ranks(y, own)).collect())
            .collect();
        let mixed = |(winners, repeat): (&Vec<usize>, usize)| {
            let like = &settings[0][repeat];
            let mix = |rows: Vec<&[f64]>| Scores::new(like.scores.n_classes(), rows.concat());
            let rows = || winners.iter().copied().enumerate();
            OutOfFold {
                scores: mix(rows()
                    .map(|(row, winner)| settings[winner][repeat].scores.row(row))
                    .collect()),
                ranks: Some(mix(rows()
                    .map(|(row, winner)| ranks[winner][repeat].row(row))
                    .collect())),
                ..like.clone()
            }
        };
        self.0.iter().zip((0..settings[0].len()).cycle()).map(mixed).collect()
    }
}

/// The slope of a setting's luck inside a draw on its luck among the rows left out, which trained the same models.
fn shared_luck(widening: f64, n_fits: usize) -> f64 {
    // The variance that comes from pairs of rows, over the rest. With few fits the draw of the folds dilutes it. The
    // constants leave the corrected score at chance on simulated noise.
    let between_rows = 2.0 * (widening - 1.0) * n_fits as f64 / (n_fits + 10) as f64;
    // A draw leaves out one row in e.
    between_rows / (std::f64::consts::E + between_rows)
}

/// Each score's mid-rank as a share, among the rows that it is compared with: all, or for survival those of its fold.
fn ranks(y: &Target, OutOfFold { folds, scores, .. }: &OutOfFold) -> Scores {
    let (width, set) =
        (scores.n_classes(), |row: usize| if let Target::Survival(_) = y { folds[row] } else { 0 });
    let mut ranks = vec![0.0; folds.len() * width];
    for column in 0..width {
        let mut rows: Vec<(usize, f64, usize)> =
            scores.column(column).enumerate().map(|(row, score)| (set(row), score, row)).collect();
        rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for rows in rows.chunk_by(|a, b| a.0 == b.0) {
            let mut below = 0;
            for tied in rows.chunk_by(|a, b| a.1 == b.1) {
                let share = (2 * below + tied.len()) as f64 / (2 * rows.len()) as f64;
                tied.iter().for_each(|&(.., row)| ranks[row * width + column] = share);
                below += tied.len();
            }
        }
    }
    Scores::new(width, ranks)
}
