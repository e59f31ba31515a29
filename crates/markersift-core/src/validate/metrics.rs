//! Metrics of out-of-fold predictions. Each repeat's predictions are pooled over its folds, and repeats are averaged.

use serde::{Deserialize, Serialize};

use super::interval::{Estimate, WIDENING, Z};
use crate::learn::Scores;

/// How well a model classifies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Performance {
    /// The mean of the classes' sensitivities.
    pub balanced_accuracy: Estimate,
    /// The share of samples classified correctly.
    pub accuracy: Estimate,
    /// Matthews' correlation, in Gorodkin's form for many classes.
    pub mcc: Estimate,
    /// The mean of the classes' AUCs.
    pub auc_macro: Estimate,
    /// The same, weighted by class size.
    pub auc_weighted: Estimate,
    /// Each class against the rest. None for a class without samples.
    pub by_class: Vec<Option<ClassPerformance>>,
    /// Samples by true class (rows) and predicted class, averaged over repeats.
    pub confusion: Vec<Vec<f64>>,
}

/// One class against the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassPerformance {
    /// The share of the class that was recognised.
    pub sensitivity: Estimate,
    /// The share of the rest that was not taken for the class.
    pub specificity: Estimate,
    /// The chance that a member scores higher for the class than another sample. Ties count half.
    pub auc: Estimate,
}

/// The truth that predictions are held against.
#[derive(Clone, Copy, Debug)]
pub struct Truth<'a> {
    /// Each row's class.
    pub y: &'a [u8],
    /// Each row's group, below the number of rows.
    pub groups: &'a [u32],
    /// The number of classes.
    pub n_classes: usize,
    /// The number of folds, if the predictions come from cross-validation and not from one model on new samples.
    pub n_folds: Option<usize>,
}

impl Truth<'_> {
    /// How many independent cases the rows whose class passes `test` are worth, if a group's rows err together.
    pub fn worth(self, test: impl Fn(usize) -> bool) -> f64 {
        let mut sizes = vec![0.0; self.y.len()];
        let rows = self.y.iter().zip(self.groups).filter(|(class, _)| test(**class as usize));
        rows.for_each(|(_, &group)| sizes[group as usize] += 1.0);
        let (sum, squares) =
            sizes.iter().fold((0.0, 0.0), |(sum, squares), m| (sum + m, squares + m * m));
        sum * sum / f64::max(squares, 1.0) / self.n_folds.map_or(1.0, |_| WIDENING * WIDENING)
    }

    /// For each row, the share of `repeats` that classified it correctly.
    pub fn hits(self, repeats: &[Scores]) -> Vec<f64> {
        let mut hits = vec![0.0; self.y.len()];
        for scores in repeats {
            for ((hit, predicted), class) in hits.iter_mut().zip(scores.predicted()).zip(self.y) {
                *hit += f64::from(predicted == *class) / repeats.len() as f64;
            }
        }
        hits
    }

    /// Every metric of `repeats`, each of which scores every row once.
    pub fn performance(self, repeats: &[Scores]) -> Performance {
        let (k, n) = (self.n_classes, self.y.len() as f64);
        let mut confusion = vec![vec![0.0; k]; k];
        for (predicted, &class) in
            repeats.iter().flat_map(|scores| scores.predicted().into_iter().zip(self.y))
        {
            confusion[class as usize][predicted as usize] += 1.0;
        }
        let sizes: Vec<f64> =
            confusion.iter().map(|row| row.iter().sum::<f64>() / repeats.len() as f64).collect();
        confusion.iter_mut().flatten().for_each(|count| *count /= repeats.len() as f64);
        let claimed: Vec<f64> =
            (0..k).map(|class| confusion.iter().map(|row| row[class]).sum()).collect();
        let by_class: Vec<Option<ClassPerformance>> = (0..k)
            .map(|class| {
                let (inside, outside) = (self.worth(|c| c == class), self.worth(|c| c != class));
                let false_alarms =
                    (claimed[class] - confusion[class][class]) / f64::max(n - sizes[class], 1.0);
                let auc: f64 = repeats.iter().map(|scores| auc(self.y, scores, class)).sum();
                (sizes[class] > 0.0).then(|| ClassPerformance {
                    sensitivity: Estimate::proportion(
                        confusion[class][class] / sizes[class],
                        inside,
                    ),
                    specificity: Estimate::proportion(
                        (1.0 - false_alarms).clamp(0.0, 1.0),
                        outside,
                    ),
                    auc: Estimate::auc(auc / repeats.len() as f64, inside, outside),
                })
            })
            .collect();
        let (sensitivities, aucs): (Vec<_>, Vec<_>) =
            by_class.iter().flatten().map(|c| (c.sensitivity, c.auc)).unzip();
        let (present, equal): (Vec<f64>, Vec<f64>) =
            sizes.iter().filter(|&&size| size > 0.0).map(|&s| (s, 1.0)).unzip();

        let correct: f64 = (0..k).map(|class| confusion[class][class]).sum();
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let spread =
            ((n * n - dot(&claimed, &claimed)) * (n * n - dot(&sizes, &sizes))).max(0.0).sqrt();
        let mcc = if spread > 1e-6 * n * n {
            (correct * n - dot(&claimed, &sizes)) / spread
        } else {
            0.0
        };
        // With two equal classes MCC is twice the accuracy less 1. Unequal classes are worth fewer cases.
        let worths = (0..k).map(|class| self.worth(|c| c == class)).filter(|&worth| worth > 0.0);
        let harmonic = (present.len() as f64).powi(2) / worths.map(f64::recip).sum::<f64>();

        let balanced = Estimate::mean(&sensitivities, &equal, 1.0);

        Performance {
            balanced_accuracy: self
                .n_folds
                .map_or(balanced, |count| balanced.with_more_rows(count, 1.0 / equal.len() as f64)),
            accuracy: Estimate::proportion((correct / n).min(1.0), self.worth(|_| true)),
            mcc: Estimate::proportion(mcc.clamp(-1.0, 1.0).midpoint(1.0), harmonic)
                .map(|share| 2.0 * share - 1.0),
            // Each pair of samples enters the AUCs of both of their classes.
            auc_macro: Estimate::mean(&aucs, &equal, 2.0),
            auc_weighted: Estimate::mean(&aucs, &present, 2.0),
            by_class,
            confusion,
        }
    }

    /// The balanced accuracy of `first` less that of `second`, paired by sample.
    pub fn difference(self, first: &[Scores], second: &[Scores]) -> Estimate {
        let gains: Vec<f64> =
            self.hits(first).iter().zip(self.hits(second)).map(|(a, b)| a - b).collect();
        let (mut sum, mut variance, mut present) = (0.0, 0.0, 0.0);
        for class in 0..self.n_classes {
            let gains = || {
                gains
                    .iter()
                    .zip(self.y)
                    .filter(move |(_, c)| **c as usize == class)
                    .map(|(gain, _)| *gain)
            };
            let (n, worth) = (gains().count() as f64, self.worth(|c| c == class));
            if n > 0.0 {
                let mean = gains().sum::<f64>() / n;
                let spread = gains().map(|gain| (gain - mean).powi(2)).sum::<f64>() / n;
                // One more disagreement, shared by the classes, keeps the interval open when there is none.
                variance += (spread + 1.0 / (self.n_classes as f64 * n)) / worth;
                (sum, present) = (sum + mean, present + 1.0);
            }
        }
        Estimate::around(sum / present, Z * variance.sqrt() / present)
            .map(|gain| gain.clamp(-1.0, 1.0))
    }
}

/// The share of each class that `predicted` recognises. None for a class without rows.
pub fn recalls(y: &[u8], predicted: &[u8], n_classes: usize) -> Vec<Option<f64>> {
    let mut counts = vec![(0.0, 0.0); n_classes];
    for (class, predicted) in y.iter().zip(predicted) {
        let (hits, size) = &mut counts[*class as usize];
        (*hits, *size) = (*hits + f64::from(class == predicted), *size + 1.0);
    }
    counts.into_iter().map(|(hits, size)| (size > 0.0).then(|| hits / size)).collect()
}

/// The mean recall of the classes that have rows.
pub fn balanced_accuracy(y: &[u8], scores: &Scores) -> f64 {
    mean(recalls(y, &scores.predicted(), scores.n_classes()).into_iter().flatten())
}

/// The mean, or 0 of nothing.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

fn auc(y: &[u8], scores: &Scores, class: usize) -> f64 {
    mann_whitney(scores.rows().zip(y).map(|(row, &truth)| (row[class], truth as usize == class)))
}

/// The chance that a member's value exceeds another's, with ties counting half. It is a half if a side is empty.
pub fn mann_whitney(values: impl Iterator<Item = (f64, bool)>) -> f64 {
    let mut values: Vec<(f64, bool)> = values.collect();
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut wins, mut members, mut others) = (0.0, 0.0, 0.0);
    for tied in values.chunk_by(|a, b| a.0 == b.0) {
        let tied_members = tied.iter().filter(|(_, is_member)| *is_member).count() as f64;
        let tied_others = tied.len() as f64 - tied_members;
        wins += tied_members * (others + tied_others / 2.0);
        (members, others) = (members + tied_members, others + tied_others);
    }
    if members * others > 0.0 { wins / (members * others) } else { 0.5 }
}

#[cfg(test)]
mod tests {
    use super::*;

    const Y: [u8; 8] = [0, 0, 0, 0, 1, 1, 2, 2];

    fn scores() -> Scores {
        let rows = [
            [6, 3, 1],
            [5, 1, 4],
            [2, 7, 1],
            [4, 3, 3],
            [2, 5, 3],
            [5, 3, 2],
            [1, 1, 8],
            [2, 2, 6],
        ];
        Scores::normalised(3, rows.concat().into_iter().map(f64::from).collect())
    }

    #[test]
    fn metrics_match_a_count_by_hand() {
        let result =
            Truth { y: &Y, groups: &[0, 1, 2, 3, 4, 5, 6, 7], n_classes: 3, n_folds: None }
                .performance(&[scores()]);
        let close = |a: Estimate, b: f64| {
            assert!((a.estimate - b).abs() < 1e-12 && a.low < b && b < a.high, "{a:?}")
        };
        assert_eq!(result.confusion, [[3.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 0.0, 2.0]]);
        close(result.accuracy, 0.75);
        close(result.balanced_accuracy, (0.75 + 0.5 + 1.0) / 3.0);
        close(result.mcc, (6.0 * 8.0 - 24.0) / 40.0);
        close(result.by_class[1].unwrap().specificity, 5.0 / 6.0);
        close(result.auc_macro, (12.5 / 16.0 + 9.0 / 12.0 + 1.0) / 3.0);
        close(result.auc_weighted, (2.0 * 12.5 / 16.0 + 9.0 / 12.0 + 1.0) / 4.0);
    }

    #[test]
    fn intervals_count_groups_and_never_repeats() {
        let truth = Truth { y: &Y, groups: &[0, 1, 2, 3, 4, 5, 6, 7], n_classes: 3, n_folds: None };
        let once = truth.performance(&[scores()]).balanced_accuracy;
        assert_eq!(truth.performance(&[scores(), scores()]).balanced_accuracy, once);
        let paired = Truth { groups: &[0, 0, 1, 1, 2, 2, 3, 3], ..truth };
        assert_eq!((truth.worth(|class| class == 0), paired.worth(|class| class == 0)), (4.0, 2.0));
        assert!(paired.performance(&[scores()]).balanced_accuracy.low < once.low);
        let none = truth.difference(&[scores()], &[scores()]);
        assert!(none.estimate == 0.0 && none.low < 0.0);
    }
}
