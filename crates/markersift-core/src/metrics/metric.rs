//! Each metric's value, with or without row weights, and its level by chance.

use super::classes::{Confusion, auc, hits};
use super::influence::Influence;
use super::{OutOfFold, classes, numeric, survival};
use crate::data::{Scores, mean};
use crate::schema::Metric;
use crate::target::{Classes, Target};

/// Gives the metric of each of several settings, when every row counts so many times.
pub type Rescorer<'a> = Box<dyn Fn(&[f64]) -> Vec<f64> + Sync + 'a>;

impl Metric {
    /// The metric that tunes, and that leads the results.
    pub fn headline(y: &Target) -> Self {
        y.kind().metrics()[0]
    }

    /// The headline's score for the best guess that ignores the features.
    pub fn chance(y: &Target) -> f64 {
        match y {
            Target::Classes(y) => 1.0 / y.present().len() as f64,
            Target::Numeric(_) => 0.0,
            Target::Survival(_) => 0.5,
        }
    }

    /// The headline metric of one fold's `scores` for the outcomes `test`, or chance if it has none. A small fold's own
    /// variance is noise, so its R² takes that of `all` rows.
    pub fn of_fold(all: &Target, test: &Target, scores: Scores) -> f64 {
        let held_out = OutOfFold::of_one_model(scores);
        let score = match all {
            Target::Numeric(all) => numeric::variance(all, &vec![1.0; all.values.len()])
                .zip(Self::Rmse.score(test, &held_out))
                .map(|(variance, error)| 1.0 - error * error / variance.score),
            _ => Self::headline(all).score(test, &held_out),
        };
        score.unwrap_or_else(|| Self::chance(all))
    }

    /// The metric of `held_out`, which has the rows of `y`. None where it is undefined.
    pub fn score(self, y: &Target, held_out: &OutOfFold) -> Option<f64> {
        self.weighted_score(y, held_out, &vec![1.0; y.n_rows()])
    }

    /// The same, when each row counts as many times as its weight.
    pub fn weighted_score(self, y: &Target, held_out: &OutOfFold, weights: &[f64]) -> Option<f64> {
        match y {
            Target::Classes(y) => self.of_classes(y, held_out, weights),
            _ => self.influence(y, held_out, weights).map(|influence| influence.score),
        }
    }

    /// Of the metrics of classes, only the accuracies and the mean AUC have one, and it ignores `weights`.
    pub(super) fn influence(
        self,
        y: &Target,
        held_out: &OutOfFold,
        weights: &[f64],
    ) -> Option<Influence> {
        match y {
            Target::Classes(y) => classes::influence(self, y, held_out),
            Target::Numeric(y) => numeric::influence(self, y, &held_out.scores, weights),
            Target::Survival(y) => survival::influence(self, y, held_out, weights),
        }
    }

    fn of_classes(self, y: &Classes, held_out: &OutOfFold, weights: &[f64]) -> Option<f64> {
        let confusion = Confusion::new(y, &held_out.scores, weights);
        let sizes = confusion.sizes();
        let present = || (0..sizes.len()).filter(|&class| sizes[class] > 0.0);
        let auc = |class| auc(y, held_out.order(), class, weights);
        Some(match self {
            Self::BalancedAccuracy => mean(confusion.sensitivities().into_iter().flatten()),
            Self::Accuracy => confusion.accuracy(),
            Self::Mcc => confusion.mcc(),
            Self::AucMacro => mean(present().map(auc)),
            Self::AucWeighted => {
                present().map(|class| sizes[class] * auc(class)).sum::<f64>()
                    / sizes.iter().sum::<f64>()
            }
            _ => return None,
        })
    }

    /// The variance of a headline score of `n` rows, when there is no other to compare it with.
    pub fn sampling_variance(self, score: f64, n: usize) -> f64 {
        match self {
            Self::R2 => 2.0 * (1.0 - score).powi(2) / n as f64,
            _ => score * (1.0 - score) / n as f64,
        }
    }

    /// Readies the repeats of several `settings` to be scored under many weights, as a bootstrap does.
    pub fn rescorer<'a>(self, y: &'a Target, settings: &'a [Vec<OutOfFold>]) -> Rescorer<'a> {
        if self == Self::BalancedAccuracy {
            return balanced_accuracies(y, settings);
        }
        Box::new(move |weights| {
            let score = |repeat: &OutOfFold| self.weighted_score(y, repeat, weights);
            settings.iter().map(|repeats| mean(repeats.iter().filter_map(score))).collect()
        })
    }
}

/// Balanced accuracy is linear in the rows' hits, so each setting costs one product.
fn balanced_accuracies<'a>(y: &'a Target, settings: &[Vec<OutOfFold>]) -> Rescorer<'a> {
    let classes = y.classes();
    let hits: Vec<Vec<f64>> = settings.iter().map(|repeats| hits(classes, repeats)).collect();
    Box::new(move |weights| {
        let rows = || weights.iter().zip(classes.of_row.iter().map(|&class| usize::from(class)));
        let mut sizes = vec![0.0; classes.count];
        rows().for_each(|(weight, class)| sizes[class] += weight);
        let shares: Vec<f64> =
            rows().map(|(w, class)| w / sizes[class].max(f64::MIN_POSITIVE)).collect();
        let n_present = sizes.iter().filter(|&&size| size > 0.0).count() as f64;
        let sum =
            |hits: &Vec<f64>| hits.iter().zip(&shares).map(|(hit, share)| hit * share).sum::<f64>();
        hits.iter().map(|hits| sum(hits) / n_present).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;
    #[test]
    fn a_weight_counts_as_that_many_copies_of_its_row() {
        let mut rng = Seed(1).rng();
        let y = Target::Classes(Classes::new(&(0..30).map(|row| row % 3).collect::<Vec<_>>(), 3));
        let scores = Scores::normalised(3, (0..90).map(|_| rng.below(4) as f64).collect());
        let weights: Vec<f64> = (0..30).map(|_| rng.below(4) as f64).collect();
        let copies: Vec<usize> = (0..30).flat_map(|row| vec![row; weights[row] as usize]).collect();
        let settings = [vec![OutOfFold::of_one_model(scores)]];
        for metric in y.kind().metrics() {
            let copied = metric.score(&y.take(&copies), &settings[0][0].take(&copies)).unwrap();
            assert!(
                (metric.weighted_score(&y, &settings[0][0], &weights).unwrap() - copied).abs()
                    < 1e-12,
                "{metric}"
            );
            assert!(
                (metric.rescorer(&y, &settings)(&weights)[0] - copied).abs() < 1e-12,
                "{metric}"
            );
        }
    }

    #[test]
    fn always_guessing_the_largest_class_scores_chance() {
        let y = Target::Classes(Classes::new(&[0, 1, 1, 1, 2], 3));
        let guess = OutOfFold::of_one_model(Scores::certain(3, &[1; 5]));
        let scores: Vec<f64> =
            y.kind().metrics().iter().filter_map(|metric| metric.score(&y, &guess)).collect();
        assert_eq!(scores, [Metric::chance(&y), 0.6, 0.0, 0.5, 0.5]);
    }
}
