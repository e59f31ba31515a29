//! Metrics of predicted classes. Each repeat's predictions are pooled over its folds, and repeats are averaged.

use std::collections::BTreeMap;

use super::influence::Influence;
use super::{Evaluation, OutOfFold};
use crate::data::{Scores, mean};
use crate::schema::{ClassPerformance, Estimate, Metric, Performance};
use crate::target::Classes;

/// The weight of the rows of each true class (outer) and predicted class (inner).
pub struct Confusion(Vec<Vec<f64>>);

impl Confusion {
    /// Counts each row by its weight.
    pub fn new(y: &Classes, scores: &Scores, weights: &[f64]) -> Self {
        let mut confusion = Self(vec![vec![0.0; y.count]; y.count]);
        confusion.add(y, scores, weights.iter().copied());
        confusion
    }

    fn mean_of(y: &Classes, repeats: &[OutOfFold]) -> Self {
        let mut confusion = Self(vec![vec![0.0; y.count]; y.count]);
        repeats.iter().for_each(|repeat| confusion.add(y, &repeat.scores, std::iter::repeat(1.0)));
        confusion.0.iter_mut().flatten().for_each(|count| *count /= repeats.len() as f64);
        confusion
    }

    fn add(&mut self, y: &Classes, scores: &Scores, weights: impl Iterator<Item = f64>) {
        for ((&class, predicted), weight) in y.of_row.iter().zip(scores.predicted()).zip(weights) {
            self.0[usize::from(class)][usize::from(predicted)] += weight;
        }
    }

    /// The weight of each true class.
    pub fn sizes(&self) -> Vec<f64> {
        self.0.iter().map(|row| row.iter().sum()).collect()
    }

    /// The weight of the rows that were taken for each class.
    fn claimed(&self) -> Vec<f64> {
        (0..self.0.len()).map(|class| self.0.iter().map(|row| row[class]).sum()).collect()
    }

    fn correct(&self) -> f64 {
        (0..self.0.len()).map(|class| self.0[class][class]).sum()
    }

    /// The share of each class that was recognised. None for a class without rows.
    pub fn sensitivities(&self) -> Vec<Option<f64>> {
        let share = |(class, size): (usize, f64)| (size > 0.0).then(|| self.0[class][class] / size);
        self.sizes().into_iter().enumerate().map(share).collect()
    }

    /// The share of the other classes that was not taken for each class.
    fn specificities(&self) -> Vec<f64> {
        let (sizes, claimed) = (self.sizes(), self.claimed());
        let n: f64 = sizes.iter().sum();
        let false_alarms = |class: usize| {
            (claimed[class] - self.0[class][class]) / f64::max(n - sizes[class], 1.0)
        };
        (0..sizes.len()).map(|class| (1.0 - false_alarms(class)).clamp(0.0, 1.0)).collect()
    }

    /// The share of the rows that was classified correctly.
    pub fn accuracy(&self) -> f64 {
        (self.correct() / self.sizes().iter().sum::<f64>()).min(1.0)
    }

    /// Matthews' correlation, in Gorodkin's form for many classes.
    pub fn mcc(&self) -> f64 {
        let (sizes, claimed) = (self.sizes(), self.claimed());
        let n: f64 = sizes.iter().sum();
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let spread =
            ((n * n - dot(&claimed, &claimed)) * (n * n - dot(&sizes, &sizes))).max(0.0).sqrt();
        if spread <= 1e-6 * n * n {
            return 0.0;
        }
        ((self.correct() * n - dot(&claimed, &sizes)) / spread).clamp(-1.0, 1.0)
    }
}

pub(super) fn performance(
    evaluation: Evaluation,
    y: &Classes,
    repeats: &[OutOfFold],
) -> Performance {
    let confusion = Confusion::mean_of(y, repeats);
    let by_class = by_class(evaluation, y, repeats, &confusion);
    let aucs: Vec<Estimate> = by_class.iter().flatten().map(|class| class.auc).collect();
    let sizes: Vec<f64> = confusion.sizes().into_iter().filter(|&size| size > 0.0).collect();
    let (equal, k) = (vec![1.0; sizes.len()], sizes.len() as f64);

    // With two equal classes MCC is twice the accuracy less 1. Unequal classes count as fewer cases.
    let inverses =
        y.present().into_iter().map(|class| effective_size(evaluation, y, class).recip());
    let mcc = Estimate::proportion(confusion.mcc().midpoint(1.0), k * k / inverses.sum::<f64>());
    let among_classes = |score: Estimate| if sizes.len() > 1 { score } else { Estimate::default() };
    Performance {
        balanced_accuracy: evaluation
            .estimate(Metric::BalancedAccuracy, repeats)
            .unwrap_or_default(),
        accuracy: evaluation.estimate(Metric::Accuracy, repeats).unwrap_or_default(),
        mcc: among_classes(mcc.map(|share| 2.0 * share - 1.0)),
        // Each pair of samples enters the AUCs of both of their classes.
        auc_macro: among_classes(Estimate::mean(&aucs, &equal, 2.0)),
        auc_weighted: among_classes(Estimate::mean(&aucs, &sizes, 2.0)),
        by_class,
        confusion: confusion.0,
        ..Performance::default()
    }
}

fn by_class(
    evaluation: Evaluation,
    y: &Classes,
    repeats: &[OutOfFold],
    confusion: &Confusion,
) -> Vec<Option<ClassPerformance>> {
    let (specificities, once) = (confusion.specificities(), vec![1.0; y.of_row.len()]);
    let against_rest = |class: u8, sensitivity: f64| {
        let inside = effective_size(evaluation, y, class);
        let outside = evaluation.effective_n(|row| y.of_row[row] != class);
        let auc = mean(repeats.iter().map(|repeat| auc(y, repeat.order(), class.into(), &once)));
        let if_others = |score: Estimate| if outside > 0.0 { score } else { Estimate::default() };
        ClassPerformance {
            sensitivity: Estimate::proportion(sensitivity, inside),
            specificity: if_others(Estimate::proportion(
                specificities[usize::from(class)],
                outside,
            )),
            auc: if_others(Estimate::auc(auc, inside, outside)),
        }
    };
    let classes = (0..=u8::MAX).zip(confusion.sensitivities());
    classes.map(|(class, sensitivity)| Some(against_rest(class, sensitivity?))).collect()
}

fn effective_size(evaluation: Evaluation, y: &Classes, class: u8) -> f64 {
    evaluation.effective_n(|row| y.of_row[row] == class)
}

/// What each row counts for in an accuracy.
pub(super) fn row_weights(metric: Metric, y: &Classes) -> Vec<f64> {
    let sizes = y.sizes();
    let weight = |&class: &u8| {
        if metric == Metric::Accuracy { 1.0 } else { 1.0 / sizes[usize::from(class)] as f64 }
    };
    y.of_row.iter().map(weight).collect()
}

pub(super) fn influence(metric: Metric, y: &Classes, held_out: &OutOfFold) -> Option<Influence> {
    if metric == Metric::AucMacro {
        let each: Vec<_> = y
            .present()
            .into_iter()
            .filter_map(|class| auc_influence(y, held_out.order(), class))
            .collect();
        return Influence::average(&each);
    }
    let weights = [Metric::BalancedAccuracy, Metric::Accuracy]
        .contains(&metric)
        .then(|| row_weights(metric, y))?;
    let mut influence =
        Influence::of_mean(hits(y, std::slice::from_ref(held_out)).into_iter(), &weights)?;
    influence.by_row.iter_mut().zip(weights).for_each(|(own, weight)| *own *= weight);
    Some(Influence { score: influence.score.min(1.0), ..influence })
}

/// DeLong's (1988): each row's share of the other side that it is in order with.
fn auc_influence(y: &Classes, scores: &Scores, class: u8) -> Option<Influence> {
    let rows = || scores.column(class.into()).zip(y.of_row.iter().map(|&own| own == class));
    let [others, members] = [false, true].map(|side| {
        let mut values: Vec<f64> =
            rows().filter(|&(_, is_member)| is_member == side).map(|(score, _)| score).collect();
        values.sort_unstable_by(f64::total_cmp);
        values
    });
    let below = |side: &[f64], score: f64| {
        (side.partition_point(|&own| own < score) + side.partition_point(|&own| own <= score))
            as f64
            / (2 * side.len()) as f64
    };
    others.first()?;
    let auc = mean(members.iter().map(|&score| below(&others, score)));
    let of_row = |(score, is_member)| match is_member {
        true => (below(&others, score) - auc) / members.len() as f64,
        false => (1.0 - below(&members, score) - auc) / others.len() as f64,
    };
    Some(Influence { score: auc, by_row: rows().map(of_row).collect() })
}

/// The ways to deal the classes that a learner could tell apart: among the groups of one class each, and within each
/// of the others. Chance finds the true one once in so many.
pub(super) fn n_partitions(y: &Classes, groups: &[u32]) -> f64 {
    let log_orders = |count: usize| libm::lgamma(count as f64 + 1.0);
    let log_ways = |classes: &[u8]| {
        log_orders(classes.len())
            - y.with(classes.into()).sizes().into_iter().map(log_orders).sum::<f64>()
    };
    let mut by_group: BTreeMap<u32, Vec<u8>> = BTreeMap::new();
    groups
        .iter()
        .zip(y.of_row.iter())
        .for_each(|(&group, &class)| by_group.entry(group).or_default().push(class));
    let (pure, mixed): (Vec<_>, Vec<_>) =
        by_group.into_values().partition(|own| own.iter().all(|&class| class == own[0]));
    let pure: Vec<u8> = pure.iter().map(|own| own[0]).collect();
    // Classes of one size may trade names.
    let mut sizes = y.with([pure.clone(), mixed.concat()].concat().into()).sizes();
    sizes.sort_unstable();
    let trades: f64 = sizes.chunk_by(usize::eq).map(|alike| log_orders(alike.len())).sum();
    libm::exp(log_ways(&pure) + mixed.iter().map(|own| log_ways(own)).sum::<f64>() - trades)
}

/// For each row, the share of `repeats` that classified it correctly.
pub(super) fn hits(y: &Classes, repeats: &[OutOfFold]) -> Vec<f64> {
    let mut hits = vec![0.0; y.of_row.len()];
    for repeat in repeats {
        for ((hit, predicted), class) in
            hits.iter_mut().zip(repeat.scores.predicted()).zip(y.of_row.iter())
        {
            *hit += f64::from(predicted == *class) / repeats.len() as f64;
        }
    }
    hits
}

/// The share of each class that `scores` recognises. None for a class without rows.
pub fn sensitivities(y: &Classes, scores: &Scores) -> Vec<Option<f64>> {
    Confusion::new(y, scores, &vec![1.0; y.of_row.len()]).sensitivities()
}

/// The AUC of `class` against the rest.
pub(super) fn auc(y: &Classes, scores: &Scores, class: usize, weights: &[f64]) -> f64 {
    let rows = scores.rows().zip(y.of_row.iter()).zip(weights);
    mann_whitney(rows.map(|((row, &own), &weight)| (row[class], usize::from(own) == class, weight)))
}

/// The chance that a member's value exceeds another's, with ties counting half. It is a half if a side is empty.
/// Each row gives its value, whether it is a member, and its weight.
pub fn mann_whitney(rows: impl Iterator<Item = (f64, bool, f64)>) -> f64 {
    let mut rows: Vec<(f64, bool, f64)> = rows.collect();
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut wins, mut members, mut others) = (0.0, 0.0, 0.0);
    for tied in rows.chunk_by(|a, b| a.0 == b.0) {
        let weight =
            |side: bool| tied.iter().filter(|row| row.1 == side).map(|row| row.2).sum::<f64>();
        let (tied_members, tied_others) = (weight(true), weight(false));
        wins += tied_members * (others + tied_others / 2.0);
        (members, others) = (members + tied_members, others + tied_others);
    }
    if members * others > 0.0 { wins / (members * others) } else { 0.5 }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::target::Target;

    fn y() -> Target {
        Target::Classes(Classes::new(&[0, 0, 0, 0, 1, 1, 2, 2], 3))
    }

    fn scores() -> OutOfFold {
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
        OutOfFold::of_one_model(Scores::normalised(
            3,
            rows.concat().into_iter().map(f64::from).collect(),
        ))
    }

    #[test]
    fn metrics_match_a_count_by_hand() {
        let y = y();
        let result =
            Evaluation::of_new_samples(&y, &[0, 1, 2, 3, 4, 5, 6, 7]).performance(&[scores()]);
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
        let y = y();
        let evaluation = Evaluation::of_new_samples(&y, &[0, 1, 2, 3, 4, 5, 6, 7]);
        let once = evaluation.performance(&[scores()]).balanced_accuracy;
        assert_eq!(evaluation.performance(&[scores(), scores()]).balanced_accuracy, once);
        let paired = Evaluation { groups: &[0, 0, 1, 1, 2, 2, 3, 3], ..evaluation };
        assert_eq!(
            (evaluation.effective_n(|row| row < 4), paired.effective_n(|row| row < 4)),
            (4.0, 2.0)
        );
        assert!(paired.performance(&[scores()]).balanced_accuracy.low < once.low);
        let none = evaluation.difference(Metric::BalancedAccuracy, &[scores()], &[scores()]);
        assert!(none.estimate == 0.0 && none.low < 0.0);
        let tied = OutOfFold::of_one_model(Scores::certain(3, &[0; 8]));
        let (auc, gain) = (
            evaluation.performance(&[scores()]).auc_macro,
            evaluation.difference(Metric::AucMacro, &[scores()], &[tied]),
        );
        assert!((gain.estimate + 0.5 - auc.estimate).abs() < 1e-12);
    }
}
