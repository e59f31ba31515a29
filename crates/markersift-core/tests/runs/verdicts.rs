//! What a run says of itself: its effort, its intervals, its stability and its verdict.

use markersift_core::schema::{Validation, Verdict};

use super::*;

fn validation(results: &Results) -> &Validation {
    results.validation.as_ref().unwrap()
}

fn in_folds(dataset: Dataset, count: usize) -> Dataset {
    let n = dataset.table.samples.len();
    Dataset { folds: Some(column("fold", n, |row| row % count)), independent: true, ..dataset }
}

#[test]
fn with_shared_rankings_a_folds_values_and_labels_reach_nothing_that_it_learned() {
    for method in ["anova", "consensus", "elastic-net"] {
        let mut dataset = in_folds(Simulated::new(&[40, 40], 30, 6, 0.8, 1).dataset(), 10);
        // Gaps bring in the imputing of each pair.
        (0..80).step_by(7).for_each(|row| dataset.table.values.column_mut(0)[row] = f32::NAN);
        let mut altered = dataset.clone();
        (0..80)
            .step_by(10)
            .for_each(|row| altered.labels.values[row] = format!("c{}", 1 - row / 40));
        for j in 0..30 {
            let column = altered.table.values.column_mut(j);
            column.iter_mut().step_by(20).for_each(|value| *value *= -3.0);
        }
        let [before, after] = [dataset, altered].map(|dataset| {
            let results = select(dataset, &format!("method={method} specificity=0.8 positive=c1"));
            assert!(results.pipeline().borrowed_folds.is_some());
            let Validation { repeats, panel_sizes, .. } = validation(&results);
            let from = |first: usize| {
                repeats[0].scores.with_rows(&(first..80).step_by(20).collect::<Vec<_>>())
            };
            ((panel_sizes[0], from(10)), from(1))
        });
        assert!(before.0 == after.0 && before.1 != after.1, "{method}");
    }
}

#[test]
fn jobs_that_run_apart_share_rankings_as_a_whole_run_does() {
    let plan =
        plan(Simulated::new(&[20, 20], 30, 4, 1.0, 2).dataset(), "method=anova repeats=2").unwrap();
    let apart = (0..plan.n_jobs()).map(|job| plan.run_job(job, 1, &Monitor::default()).unwrap());
    let whole = plan.run(2, &Monitor::default()).unwrap().results;
    assert_eq!(plan.merge(apart.collect()).unwrap().results, whole);
}

#[test]
fn a_cheap_run_is_repeated_unless_the_user_or_the_design_says_otherwise() {
    let effort = |dataset: Dataset, words: &str| {
        let given: Vec<_> =
            [("method", "anova"), ("size", "3")].into_iter().chain(words.split_once('=')).collect();
        let plan = Plan::new(dataset, Settings::parse(Goal::Select, &given).unwrap()).unwrap();
        let results = plan.run(1, &Monitor::default()).unwrap().results;
        (validation(&results).folds.len(), validation(&results).repeats.len())
    };
    let table = |n, p| Simulated::new(&[n, n], p, 0, 0.0, 3).dataset();
    assert_eq!(effort(table(20, 50), ""), (10, 5));
    assert_eq!(effort(table(20, 50), "repeats=1"), (10, 1));
    assert_eq!(effort(in_folds(table(20, 50), 4), ""), (4, 1));
    assert_eq!(effort(table(200, 20), ""), (10, 1));
    assert_eq!(effort(table(50, 10_000), ""), (10, 1));
}

#[test]
fn plain_markers_are_stable_and_noise_is_not_at_any_number_of_folds() {
    for folds in [5, 10, 20] {
        let [noise, plain] = [0.0, 3.0].map(|shift| {
            let dataset = Simulated::new(&[30, 30], 2000, 20, shift, folds).dataset();
            let results = select(dataset, &format!("method=anova size=20 folds={folds}"));
            (validation(&results).stability.unwrap().estimate, validation(&results).widening)
        });
        assert!(noise.0.abs() < 0.06 && plain.0 > 0.9 && noise.1 > plain.1, "{noise:?} {plain:?}");
    }
}

#[test]
fn few_subjects_are_told_from_no_signal_and_scored_as_subjects() {
    let donors = |each: usize, shift: f64| {
        let dataset = Simulated::new(&[10 * each, 10 * each], 30, 4, shift, 4).dataset();
        let groups = Some(column("donor", 20 * each, |row| row / 10));
        select(Dataset { groups, ..dataset }, "method=anova size=4")
    };
    let (few, enough, noise) = (donors(4, 4.0), donors(8, 1.0), donors(8, 0.0));
    assert_eq!(
        [&few, &enough, &noise].map(|results| results.verdict.unwrap()),
        [Verdict::TooFew, Verdict::Signal, Verdict::NoSignal]
    );
    assert!(score(&few) > 0.99 && few.score().unwrap().low <= 0.5);
    let by_subject = &validation(&enough).by_subject.as_ref().unwrap().balanced_accuracy;
    assert!(by_subject.estimate > 0.99 && score(&enough) < 0.9);
}

#[test]
fn equal_classes_give_accuracy_and_balanced_accuracy_one_interval() {
    let dataset = Simulated::new(&[25, 25], 30, 4, 0.8, 5).dataset();
    let pairs = Dataset { groups: Some(column("patient", 50, |row| row % 25)), ..dataset };
    let own = select(pairs, "method=anova size=4").performance.unwrap();
    let [plain, balanced] = [own.accuracy, own.balanced_accuracy];
    assert!((plain.low - balanced.low).abs() + (plain.high - balanced.high).abs() < 1e-9);
}

#[test]
fn cohorts_that_differ_widen_the_interval() {
    let [alike, unlike] = [1.0, 0.0].map(|share: f32| {
        let mut dataset = in_folds(Simulated::new(&[120, 120], 10, 4, 1.5, 6).dataset(), 4);
        // The markers of the first cohort keep `share` of their shift.
        for (j, row) in (0..4).flat_map(|j| (0..240).step_by(4).map(move |row| (j, row))) {
            dataset.table.values.column_mut(j)[row] -=
                1.5 * (1.0 - share) * f32::from(row / 120 == j % 2);
        }
        validation(&select(dataset, "method=anova size=4")).clone()
    });
    let first = unlike.cohorts[0].performance.balanced_accuracy.estimate;
    assert!(unlike.cohorts.len() == 4 && first < 0.65);
    assert!(unlike.widening.unwrap() > 2.0 * alike.widening.unwrap());
}

#[test]
fn features_are_ranked_and_credited_by_what_they_add_to_a_covariate() {
    let with_stage = |shift: f64, method: &str| {
        let mut dataset = Simulated::new(&[150, 150], 40, 2, shift, 7).dataset();
        let mut rng = Seed(7).rng();
        let stage: Vec<f64> = (0..300).map(|row| rng.normal() + 1.8 * (row / 150) as f64).collect();
        for j in 30..40 {
            let proxy = dataset.table.values.column_mut(j).iter_mut().zip(&stage);
            proxy.for_each(|(value, stage)| *value = 0.6 * *value + *stage as f32);
        }
        dataset.covariates = vec![column("stage", 300, |row| stage[row])];
        select(dataset, &format!("method={method} size=2"))
    };
    for method in ["consensus", "anova", "mrmr"] {
        let results = with_stage(1.0, method);
        assert!(panel(&results).iter().all(|name| ["f0", "f1"].contains(name)), "{method}");
        assert_eq!(results.verdict, Some(Verdict::Signal));
        assert_eq!(with_stage(0.0, method).verdict, Some(Verdict::CovariatesOnly));
    }
}

#[test]
fn a_permutation_test_with_shuffles_enough_decides() {
    // Too weak for the interval, and plain to the test.
    let weak = |words: &str| {
        let runs =
            (0..8).map(|seed| select(Simulated::new(&[15, 15], 6, 2, 0.9, seed).dataset(), words));
        runs.collect::<Vec<_>>()
    };
    let tested = weak("method=anova size=2 permutations=39");
    for results in &tested {
        let is_low = validation(results).permutation.as_ref().unwrap().p_value <= 0.05;
        assert_eq!(results.has_signal(), Some(is_low));
    }
    let verdicts = |runs: &[Results]| runs.iter().map(|own| own.verdict).collect::<Vec<_>>();
    assert_ne!(verdicts(&tested), verdicts(&weak("method=anova size=2")));
}

#[test]
fn four_pairs_are_too_few_and_ten_are_enough() {
    let verdicts = [4, 10].map(|n| {
        let dataset = Simulated::new(&[n, n], 20, 4, 8.0, 8).dataset();
        let groups = Some(column("patient", 2 * n, |row| row % n));
        select(Dataset { groups, ..dataset }, "method=anova size=4").verdict.unwrap()
    });
    assert_eq!(verdicts, [Verdict::TooFew, Verdict::Signal]);
}

#[test]
fn gaps_in_a_covariate_earn_its_proxies_no_credit() {
    let mut dataset = study(OutcomeKind::Numeric, [150, 20], 0.0, 9);
    let (ages, mut rng) = (dataset.labels.numbers(), Seed(90).rng());
    let age = |row: usize| ages[row].unwrap();
    dataset.table.values = Matrix::from_fn(150, 20, |row, _| (age(row) + rng.normal()) as f32);
    let noise: Vec<f64> = (0..150).map(|_| rng.normal()).collect();
    dataset.labels = column("y", 150, |row| 2.0 * age(row) + noise[row]);
    let cell =
        |row: usize| if row.is_multiple_of(3) { String::new() } else { age(row).to_string() };
    let results = select(
        Dataset { covariates: vec![column("age", 150, cell)], ..dataset },
        "method=anova size=5",
    );
    assert_eq!(results.verdict, Some(Verdict::CovariatesOnly));
    assert!(mentions(&results.notes, "judged on the other 100"));
}

#[test]
fn differences_between_cohorts_are_no_signal() {
    for outcome in OTHER_OUTCOMES {
        let mut dataset = in_folds(study(outcome, [240, 10], 0.0, 10), 6);
        let column_of_numbers = dataset.times.as_mut().unwrap_or(&mut dataset.labels);
        let numbers = column_of_numbers.numbers();
        let moved = |row: usize| (numbers[row].unwrap() + 5.0) * (1 + row % 6).pow(2) as f64;
        *column_of_numbers = column("y", 240, moved);
        for j in 0..10 {
            (0..240).for_each(|row| dataset.table.values.column_mut(j)[row] += (row % 6) as f32);
        }
        let results = select(dataset, "method=anova size=5 features=all counts=no");
        assert_eq!(results.verdict, Some(Verdict::NoSignal));
        assert!(validation(&results).risk_groups.iter().all(|groups| groups.p_value > 0.05));
    }
}
