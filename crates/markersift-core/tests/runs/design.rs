//! Study designs, and the checks on trust that do not depend on the method.

use std::sync::{Arc, Mutex};

use super::*;

const QUICK: &str = "method=anova size=3";

fn signal(sizes: &[usize]) -> Dataset {
    Simulated::new(sizes, 40, 4, 2.0, 1).dataset()
}

#[test]
fn wide_noise_has_no_reliable_signal_and_one_prediction_a_sample_a_repeat() {
    let results = select(
        Simulated::new(&[50, 10], 5000, 0, 0.0, 0).dataset(),
        "method=iefs size=10 repeats=2",
    );
    assert_eq!(results.has_signal(), Some(false));
    let repeats = results.validation.unwrap().repeats;
    assert!(repeats.len() == 2 && repeats.iter().all(|repeat| repeat.scores.rows().len() == 60));
    assert_ne!(repeats[0].folds, repeats[1].folds);
}

#[test]
fn smote_says_once_that_a_small_class_has_fewer_neighbours() {
    assert!(mentions(&select(signal(&[20, 4]), "method=iefs size=4").notes, "2 for \"c1\""));
}

#[test]
fn smote_finds_the_marker_among_genotypes() {
    let mut table = Simulated::new(&[90, 15], 300, 1, 2.0, 2);
    table.x =
        Matrix::from_fn(105, 300, |row, j| (table.x.column(j)[row] + 0.7).round().clamp(0.0, 2.0));
    assert_eq!(panel(&select(table.dataset(), "method=iefs size=1 no-validation")), ["f0"]);
}

#[test]
fn a_class_too_small_is_refused_with_remedies_that_work() {
    let problem = refusal(signal(&[12, 10, 2]), QUICK);
    assert!(
        problem.contains("\"c2\"")
            && problem.contains("--classes \"c0,c1\"")
            && problem.contains("--merge \"NEW=c2+c0\"")
    );
    for (remedy, n_samples) in [("classes=c0,c1", 22), ("merge=NEW=c2+c0", 24)] {
        assert_eq!(
            select(signal(&[12, 10, 2]), &format!("{QUICK} {remedy}")).input.samples.len(),
            n_samples
        );
    }
}

#[test]
fn what_would_fail_later_is_refused_first() {
    let mut constant = signal(&[5, 5]);
    constant.table.values = Matrix::from_fn(10, 40, |_, j| j as f32);
    assert!(refusal(constant, "").contains("all 40 features are constant"));
    assert!(refusal(signal(&[5, 5]), "size=41").starts_with("--size: the table has only 40"));
    assert!(refusal(signal(&[5, 5, 5]), "specificity=0.9").contains("two classes"));

    let mut infinite = signal(&[5, 5]);
    infinite.table.values.column_mut(3)[2] = f32::NEG_INFINITY;
    assert!(refusal(infinite, "").contains("the sample \"s2\" has -inf in the feature \"f3\""));

    let by = |folds, groups| Dataset { folds, groups, ..signal(&[6, 6]) };
    let alternating = Some(column("site", 12, |row| row % 2));
    assert!(
        refusal(by(Some(column("site", 12, |row| row / 6)), None), "")
            .contains("class \"c0\" is in the fold \"0\"")
    );
    assert!(
        refusal(by(alternating, Some(column("patient", 12, |row| row / 2))), "")
            .contains("\"s0\", \"s1\" are one group")
    );
    let gap = column("patient", 12, |row| if row == 4 { "NA".into() } else { row.to_string() });
    assert!(
        refusal(by(None, Some(gap)), "").contains("\"patient\" is empty for the samples \"s4\"")
    );
}

#[test]
fn identical_rows_share_a_fold_and_are_listed() {
    let mut dataset = Simulated::new(&[15, 15], 12, 4, 2.0, 1).dataset();
    (0..12).for_each(|j| dataset.table.values.column_mut(j).copy_within(2..3, 9));
    let results = select(dataset, &format!("{QUICK} repeats=8"));
    assert!(mentions(&results.warnings, "s2 = s9"));
    assert!(
        results.validation.unwrap().repeats.iter().all(|repeat| repeat.folds[2] == repeat.folds[9])
    );
}

#[test]
fn rows_that_agree_by_chance_stay_independent() {
    let mut table = Simulated::new(&[100, 100], 30, 6, 1.0, 1);
    table.x = Matrix::from_fn(200, 30, |row, j| f32::from(table.x.column(j)[row] > 2.0));
    let results = select(table.dataset(), QUICK);
    let interval = results.performance.unwrap().balanced_accuracy;
    assert!(results.warnings.is_empty() && interval.high - interval.low < 0.25, "{interval:?}");
}

#[test]
fn options_that_the_design_defeats_are_refused() {
    let by_class = Dataset { batches: Some(column("batch", 12, |row| row / 6)), ..signal(&[6, 6]) };
    assert!(refusal(by_class, "permutations=9").contains("each of those has only one"));
    let given = Dataset { folds: Some(column("site", 12, |row| row % 2)), ..signal(&[6, 6]) };
    assert!(refusal(given, "repeats=2").starts_with("--repeats"));
    assert!(refusal(signal(&[6, 6]), "seed=1 seed=2").contains("takes one value"));
    let ambiguous =
        vec![column("count", 12, |row| if row == 0 { "1,200".into() } else { row.to_string() })];
    assert!(
        refusal(Dataset { covariates: ambiguous, ..signal(&[6, 6]) }, "").contains("\"1,200\"")
    );
}

#[test]
fn shuffles_may_leave_an_inner_fold_nothing_to_fit() {
    let ends = [10, 13, 16, 19, 20, 21];
    let groups = Some(column("patient", 21, |row| ends.partition_point(|&end| end <= row)));
    let results = select(
        Dataset { groups, ..signal(&[16, 5]) },
        "method=rf-rfe trees=3 folds=2 permutations=40",
    );
    assert_eq!(results.validation.unwrap().permutation.unwrap().null.len(), 40);
}

#[test]
fn a_confounded_batch_is_reported_and_can_be_held_out() {
    // Nine in ten samples of a class are in its own two batches, and only the batch shifts the values.
    let batch = |row: usize| 2 * ((row / 40) ^ usize::from(row % 40 < 4)) + row % 2;
    let mut table = Simulated::new(&[40, 40], 40, 0, 0.0, 2);
    table.x = Matrix::from_fn(80, 40, |row, j| {
        table.x.column(j)[row] + if j == batch(row) { 6.0 } else { 0.0 }
    });
    let dataset = Dataset { batches: Some(column("batch", 80, batch)), ..table.dataset() };
    let results = select(dataset.clone(), "method=anova size=4");
    assert!(
        mentions(&results.warnings, "the batch alone gives a balanced accuracy of 90%")
            && score(&results) < 0.7
    );
    assert!(score(&select(table.dataset(), "method=anova size=4")) > 0.8);
    let batches = results.validation.unwrap().batches;
    assert!(
        batches.len() == 4
            && batches.iter().all(|batch| batch.performance.balanced_accuracy.low < 0.5)
    );

    let held_out =
        select(Dataset { folds: dataset.batches.clone(), ..dataset }, "method=anova size=4");
    assert!(held_out.validation.unwrap().repeats[0].folds.iter().copied().eq((0..80).map(batch)));
    let even = Dataset { batches: Some(column("batch", 80, |row| row % 2)), ..table.dataset() };
    assert!(select(even, QUICK).warnings.is_empty());
}

#[test]
fn a_feature_marks_the_class_that_stands_furthest_out() {
    let mut table = Simulated::new(&[5, 20, 5, 60], 1, 0, 0.0, 1);
    table.x = Matrix::from_fn(90, 1, |row, _| {
        [2.0, 4.0, 0.5, 0.0][table.y[row] as usize] + table.x.column(0)[row] / 10.0
    });
    let row = &select(table.dataset(), "method=anova size=1").panel[0];
    assert_eq!((row.marks, row.up), (1, true));
}

#[test]
fn twins_stand_in_for_each_other() {
    let mut dataset = signal(&[20, 20]);
    let twin = dataset.table.values.column(0).to_vec();
    dataset.table.values.column_mut(30).copy_from_slice(&twin);
    let results = select(dataset, "method=anova size=5");
    for (own, other) in [("f0", "f30"), ("f30", "f0")] {
        let best = &results.panel.iter().find(|row| row.feature == own).unwrap().stand_ins[0];
        assert_eq!((&*best.feature, best.correlation), (other, 1.0));
    }
}

#[test]
fn covariates_are_in_every_model_and_the_gain_over_them_is_paired() {
    let age = column("age", 80, |row| 40 + row % 17 + 30 * (row / 40));
    let sex = column("sex", 80, |row| ["F", "m", " f", "M", ""][row % 5]);
    for words in each_method("size=2") {
        let noise = Dataset {
            covariates: vec![age.clone(), sex.clone()],
            ..Simulated::new(&[40, 40], 30, 0, 0.0, 3).dataset()
        };
        let results = select(noise, &words);
        assert!(
            score(&results) > 0.9 && results.panel.iter().all(|row| row.feature.starts_with('f')),
            "{words}"
        );
        assert!(results.validation.unwrap().covariates_alone.unwrap().gain.low < 0.0, "{words}");
    }
    let informative = Dataset { covariates: vec![sex], ..signal(&[40, 40]) };
    assert!(
        select(informative, QUICK).validation.unwrap().covariates_alone.unwrap().gain.low > 0.2
    );
}

#[test]
fn thresholds_learned_in_the_folds_reach_the_wanted_specificity() {
    for method in ["anova", "rf-rfe"] {
        let dataset = Simulated::new(&[300, 100], 10, 2, 1.0, 4).dataset();
        let results =
            select(dataset, &format!("method={method} size=2 specificity=0.9 positive=c1"));
        let reached = results.validation.unwrap().at_specificity.unwrap();
        assert!((reached.specificity.estimate - 0.9).abs() < 0.04, "{reached:?}");
        // The best possible is 55%, and guessing gives 10%.
        assert!((0.2..0.7).contains(&reached.sensitivity.estimate), "{reached:?}");
    }
}

#[test]
fn permutation_p_values_are_small_with_signal_and_spread_on_noise() {
    let p_value = |dataset| {
        select(dataset, &format!("{QUICK} permutations=19"))
            .validation
            .unwrap()
            .permutation
            .unwrap()
            .p_value
    };
    assert_eq!(p_value(signal(&[20, 20])), 0.05);
    let on_noise: Vec<f64> = (0..40)
        .map(|seed| p_value(Simulated::new(&[14, 10], 20, 0, 0.0, seed).dataset()))
        .collect();
    assert!((on_noise.iter().sum::<f64>() / 40.0 - 0.55).abs() < 0.12);
    assert!(on_noise.iter().filter(|&&p| p <= 0.1).count() <= 9);
}

#[test]
fn depth_is_no_marker_in_sequencing_counts() {
    let counts = |seed| {
        let mut rng = Seed(seed).rng();
        let mut poisson = |mean: f64| match mean {
            50.0.. => (mean + mean.sqrt() * rng.normal()).round(),
            _ => (0..)
                .scan(1.0, |product, _| Some(*product * rng.unit()).inspect(|p| *product = *p))
                .take_while(|&p| p > (-mean).exp())
                .count() as f64,
        };
        let spread = Simulated::new(&[30, 30], 300, 0, 0.0, seed);
        let mean = |row: usize, j: usize| {
            0.3 * 1.03f64.powi(j as i32) * (0.4 * f64::from(spread.x.column(j)[row])).exp()
        };
        let x = Matrix::from_fn(60, 300, |row, j| {
            poisson(mean(row, j) * if row < 30 { 1.0 } else { 3.0 }) as f32
        });
        Simulated { x, ..spread }.dataset()
    };
    let results = select(counts(0), "size=10");
    assert!(results.input.counts && mentions(&results.warnings, "level differs by class"));
    assert!(mean_score(4, |seed| select(counts(seed), "size=10")) < 0.6);
    assert!(score(&select(counts(0), "size=10 counts=no")) > 0.95);
}

#[test]
fn jobs_merge_in_any_order_and_progress_sums_to_one() {
    for words in ["method=rf-rfe permutations=1", "repeats=2", QUICK] {
        let (plan, done) = (plan(signal(&[12, 9]), words).unwrap(), Arc::new(Mutex::new(0.0)));
        let sum = done.clone();
        let whole = plan
            .run(2, &Monitor::with_progress(move |share| *sum.lock().unwrap() += share))
            .unwrap();
        assert!((*done.lock().unwrap() - 1.0).abs() < 1e-9, "{words}");

        let sent = (0..plan.n_jobs())
            .rev()
            .map(|job| serde_json::to_string(&plan.run_job(job, 1, &Monitor::default()).unwrap()));
        let outcomes: Vec<_> =
            sent.map(|text| serde_json::from_str(&text.unwrap()).unwrap()).collect();
        assert!(plan.merge(outcomes[1..].to_vec()).is_err());
        assert_eq!(plan.merge(outcomes).unwrap().results, whole.results);
    }
}

#[test]
fn a_tall_table_tunes_on_few_folds_and_says_so() {
    let results = select(
        Simulated::new(&[1800, 600], 8, 2, 2.0, 5).dataset(),
        "method=rf-rfe trees=10 folds=2",
    );
    assert!(
        mentions(&results.notes, "only 3 of the inner folds")
            && mentions(&results.notes, "each tree sees a random 2000")
    );
    assert!(results.tuning.as_ref().unwrap().folds.len() == 3 && score(&results) > 0.85);
}

#[test]
fn the_cap_on_knn_is_announced_where_it_can_apply() {
    let is_announced = |n: usize, words: &str| {
        let plan = plan(Simulated::new(&[n - 100, 100], 3, 0, 0.0, 1).dataset(), words).unwrap();
        plan.notes().iter().any(|note| note.message().to_string().contains("KNN keeps"))
    };
    assert!(is_announced(20_001, "method=anova classifier=knn"));
    assert!(is_announced(15_000, "method=iefs classifier=knn"));
    assert!(!is_announced(20_000, "method=anova classifier=knn"));
    assert!(!is_announced(20_001, "method=anova"));
}
