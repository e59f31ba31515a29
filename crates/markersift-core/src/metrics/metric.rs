//! Each metric's value, with or without row weights, and its level by chance.

use super::OutOfFold;
use super::classes::{Confusion, auc, hits};
use crate::data::{Scores, mean};
use crate::schema::Metric;
use crate::target::Target;

/// Gives the metric of each of several settings, when every row counts so many times.
pub type Rescorer<'a> = Box<dyn Fn(&[f64]) -> Vec<f64> + Sync + 'a>;

impl Metric {
    /// The metric that tunes, and that leads the results.
    pub fn headline(y: &Target) -> Self {
        match y {
            Target::Classes(_) => Self::BalancedAccuracy,
        }
    }

    /// The score of the best guess that ignores the features.
    pub fn chance(self, y: &Target) -> f64 {
        let sizes = y.classes().sizes();
        match self {
            Self::BalancedAccuracy => 1.0 / y.classes().present().len() as f64,
            Self::Accuracy => sizes.into_iter().max().unwrap_or(0) as f64 / y.n_rows() as f64,
            Self::Mcc => 0.0,
            Self::AucMacro | Self::AucWeighted => 0.5,
        }
    }

    /// The metric of `scores`, which has the rows of `y`.
    pub fn score(self, y: &Target, scores: &Scores) -> f64 {
        self.weighted_score(y, scores, &vec![1.0; y.n_rows()])
    }

    /// The same, when each row counts as many times as its weight.
    pub fn weighted_score(self, y: &Target, scores: &Scores, weights: &[f64]) -> f64 {
        let confusion = Confusion::new(y.classes(), scores, weights);
        let sizes = confusion.sizes();
        let present = || (0..sizes.len()).filter(|&class| sizes[class] > 0.0);
        let auc = |class| auc(y.classes(), scores, class, weights);
        match self {
            Self::BalancedAccuracy => mean(confusion.sensitivities().into_iter().flatten()),
            Self::Accuracy => confusion.accuracy(),
            Self::Mcc => confusion.mcc(),
            Self::AucMacro => mean(present().map(auc)),
            Self::AucWeighted => {
                present().map(|class| sizes[class] * auc(class)).sum::<f64>()
                    / sizes.iter().sum::<f64>()
            }
        }
    }

    /// The variance of a score of `n` rows, when there is no other to compare it with.
    pub fn sampling_variance(self, score: f64, n: usize) -> f64 {
        match self {
            Self::Mcc => (1.0 - score * score) / n as f64,
            _ => score * (1.0 - score) / n as f64,
        }
    }

    /// Readies the repeats of several `settings` to be scored under many weights, as a bootstrap does.
    pub fn rescorer<'a>(self, y: &'a Target, settings: &'a [Vec<OutOfFold>]) -> Rescorer<'a> {
        if self == Self::BalancedAccuracy {
            return balanced_accuracies(y, settings);
        }
        Box::new(move |weights| {
            let score = |repeat: &OutOfFold| self.weighted_score(y, &repeat.scores, weights);
            settings.iter().map(|repeats| mean(repeats.iter().map(score))).collect()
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
    use crate::target::Classes;

    #[test]
    fn a_weight_counts_as_that_many_copies_of_its_row() {
        let mut rng = Seed(1).rng();
        let y = Target::Classes(Classes::new(&(0..30).map(|row| row % 3).collect::<Vec<_>>(), 3));
        let scores = Scores::normalised(3, (0..90).map(|_| rng.below(4) as f64).collect());
        let weights: Vec<f64> = (0..30).map(|_| rng.below(4) as f64).collect();
        let copies: Vec<usize> = (0..30).flat_map(|row| vec![row; weights[row] as usize]).collect();
        let settings = [vec![OutOfFold::of_one_model(scores.clone())]];
        for metric in Metric::ALL {
            let copied = metric.score(&y.take(&copies), &scores.with_rows(&copies));
            assert!(
                (metric.weighted_score(&y, &scores, &weights) - copied).abs() < 1e-12,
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
        for metric in Metric::ALL {
            assert_eq!(
                metric.score(&y, &Scores::certain(3, &[1; 5])),
                metric.chance(&y),
                "{metric}"
            );
        }
    }
}
