//! What every registered method must do.

use std::sync::{Arc, Mutex, OnceLock};

use markersift_core::Context;
use markersift_core::data::View;
use markersift_core::select::Selector;

use super::*;

#[test]
fn noise_scores_at_chance() {
    for words in each_method("size=5 folds=3") {
        for sizes in [[30, 30], [50, 10]] {
            let mean = mean_score(6, |seed| {
                select(Simulated::new(&sizes, 300, 0, 0.0, seed).dataset(), &words)
            });
            assert!((mean - 0.5).abs() < 0.09, "{words} {sizes:?}: {mean}");
        }
    }
}

#[test]
fn noise_scores_at_chance_when_the_size_is_left_to_the_default() {
    for words in each_method("folds=3") {
        let mean = mean_score(8, |seed| {
            select(Simulated::new(&[25, 20], 120, 0, 0.0, 100 + seed).dataset(), &words)
        });
        assert!((mean - 0.5).abs() < 0.09, "{words}: {mean}");
    }
}

#[test]
fn any_method_can_be_put_to_a_vote_or_spared_it() {
    for (votes, words) in ["yes", "no"]
        .into_iter()
        .flat_map(|votes| each_method("rule=best folds=2").map(move |words| (votes, words)))
        .filter(|(votes, words)| *votes == "no" || !words.contains("stability"))
    {
        let results = select(
            Simulated::new(&[30, 24], 40, 2, 3.0, 12).dataset(),
            &format!("{words} fold-vote={votes}"),
        );
        assert!(
            score(&results) > 0.85 && ["f0", "f1"].contains(&panel(&results)[0]),
            "{words} {votes}"
        );
        assert_eq!(
            results.tuning.unwrap().folds.len(),
            if votes == "yes" { 10 } else { 0 },
            "{words}"
        );
    }
}

#[test]
fn planted_markers_are_found_with_their_classes() {
    for words in each_method("size=3") {
        let results = select(Simulated::new(&[40, 25, 15], 150, 3, 3.0, 1).dataset(), &words);
        let mut found: Vec<_> =
            results.panel.iter().map(|row| (&*row.feature, row.marks, row.up)).collect();
        found.sort();
        assert_eq!(found, [("f0", 0, true), ("f1", 1, true), ("f2", 2, true)], "{words}");
        assert!(score(&results) > 0.8 && results.has_signal() == Some(true), "{words}");
    }
}

#[test]
fn a_given_size_is_exact_in_every_fold() {
    for size in [1, 2, 17, 30] {
        for words in each_method(&format!("size={size} folds=2")) {
            let results = select(Simulated::new(&[15, 12, 9], 30, 3, 2.0, 2).dataset(), &words);
            assert_eq!(
                (results.panel.len(), results.validation.unwrap().panel_sizes),
                (size, vec![size; 2]),
                "{words}"
            );
        }
    }
}

#[test]
fn threads_and_the_order_of_rows_and_columns_change_nothing() {
    let mut table = Simulated::new(&[20, 14, 8], 60, 4, 1.5, 3);
    table.x = Matrix::from_fn(42, 60, |row, j| {
        if (row * 7 + j) % 23 == 0 { f32::NAN } else { table.x.column(j)[row].round() }
    });
    let (dataset, mut rng) = (table.dataset(), Seed(1).rng());
    let (mut rows, mut columns): (Vec<usize>, Vec<usize>) = ((0..42).collect(), (0..60).collect());
    rng.shuffle(&mut rows);
    rng.shuffle(&mut columns);
    let pick =
        |names: &[String], order: &[usize]| order.iter().map(|&at| names[at].clone()).collect();
    let mut shuffled = dataset.clone();
    shuffled.table.values = View::new(&table.x).with_rows(&rows).with_columns(&columns).to_matrix();
    shuffled.table.samples = pick(&dataset.table.samples, &rows);
    shuffled.table.features = pick(&dataset.table.features, &columns);
    shuffled.labels.values = pick(&dataset.labels.values, &rows);
    for words in each_method("folds=2") {
        let first = run(dataset.clone(), &words);
        for (dataset, threads) in [(&dataset, 2), (&shuffled, 8)] {
            let again =
                plan(dataset.clone(), &words).unwrap().run(threads, &Monitor::default()).unwrap();
            assert!(
                again.results == first.results && again.predictor == first.predictor,
                "{words} on {threads} threads"
            );
        }
    }
}

#[test]
fn a_ranking_is_full_and_constants_come_last_with_score_zero() {
    let mut table = Simulated::new(&[20, 15, 10], 12, 0, 0.0, 4);
    [0, 5].into_iter().for_each(|j| table.x.column_mut(j).fill(7.0));
    for method in Method::all() {
        let selector = method.selector(OutcomeKind::Classes);
        let selection = selector.select(&table.training(), 12, &Context::new(0)).unwrap();
        let mut ranking = selection.ranking.clone();
        ranking[10..].sort();
        assert_eq!(
            (&ranking[10..], selection.scores[0], selection.scores[5]),
            (&[0, 5][..], 0.0, 0.0),
            "{method}"
        );
        ranking.sort();
        assert!(ranking.into_iter().eq(0..12), "{method}");
        assert_eq!(selection.own_size.is_some(), selector.traits().chooses_size, "{method}");
    }
}

#[test]
fn a_copy_of_the_label_that_is_asked_for_ranks_first_with_a_warning() {
    for sizes in [&[25, 15][..], &[20, 12, 10]] {
        let mut table = Simulated::new(sizes, 80, 2, 1.0, 5);
        let labels: Vec<f32> = table.y.iter().map(|&class| class.into()).collect();
        table.x.column_mut(9).copy_from_slice(&labels);
        assert_eq!(select(table.dataset(), "method=anova").input.set_aside, ["f9"]);
        for words in each_method("size=3 no-validation features=f9") {
            let results = select(table.dataset(), &words);
            assert_eq!(panel(&results)[0], "f9", "{words} {sizes:?}");
            assert!(mentions(
                &results.warnings,
                "possible leak: the outcome alone settles the value of \"f9\""
            ));
        }
    }
}

#[test]
fn the_units_of_the_table_change_nothing() {
    let table = Simulated::new(&[24, 12], 50, 4, 1.5, 6);
    // Powers of two rescale without rounding: from about 1e-6 to about 1e9.
    let scaled = |factor: f32| Simulated {
        x: Matrix::from_fn(36, 50, |row, j| table.x.column(j)[row] * factor),
        ..table.clone()
    };
    for words in each_method("size=4 folds=3") {
        let [small, large] =
            [2f32.powi(-20), 2f32.powi(30)].map(|factor| select(scaled(factor).dataset(), &words));
        assert_eq!((panel(&small), score(&small)), (panel(&large), score(&large)), "{words}");
    }
}

#[test]
fn gaps_are_imputed_and_an_empty_feature_is_counted() {
    let (mut table, mut rng) = (Simulated::new(&[30, 20], 40, 4, 3.0, 7), Seed(7).rng());
    table.x = Matrix::from_fn(50, 40, |row, j| {
        if j == 20 || rng.unit() < 0.1 { f32::NAN } else { table.x.column(j)[row] }
    });
    for words in each_method("size=4") {
        let results = select(table.dataset(), &words);
        assert!(results.input.n_constant == 1 && score(&results) > 0.85, "{words}");
    }
}

#[test]
fn altering_held_rows_changes_nothing_that_their_fold_learned() {
    let mut dataset = Simulated::new(&[24, 12], 60, 4, 1.0, 8).dataset();
    dataset.folds = Some(column("fold", 36, |row| row % 3));
    dataset.table.values.column_mut(1)[1] = f32::NAN;
    dataset.table.values.column_mut(7).fill(0.0);
    let mut altered = dataset.clone();
    for j in 0..60 {
        // Half of the first fold's rows. The constant feature starts to vary.
        altered
            .table
            .values
            .column_mut(j)
            .iter_mut()
            .step_by(6)
            .for_each(|value| *value = 100.0 - *value);
    }
    for words in each_method("") {
        let [before, after] = [&dataset, &altered].map(|dataset| {
            let validation = select(dataset.clone(), &words).validation.unwrap();
            (
                validation.panel_sizes[0],
                validation.repeats[0].scores.with_rows(&[3, 9, 15, 21, 27, 33]),
            )
        });
        assert_eq!(before, after, "{words}");
    }
}

#[test]
fn altering_held_labels_changes_nothing_that_their_fold_learned() {
    let mut dataset = Simulated::new(&[24, 12], 60, 4, 1.0, 8).dataset();
    dataset.folds = Some(column("fold", 36, |row| row % 3));
    // The first fold's classes are reversed, which also makes the study's two classes of other sizes.
    let labels =
        column("class", 36, |row| format!("c{}", usize::from((row >= 24) != (row % 3 == 0))));
    let altered = Dataset { labels, ..dataset.clone() };
    for words in each_method("positive=c1").chain(each_method("size=4 specificity=0.8 positive=c1"))
    {
        let [before, after] =
            [&dataset, &altered].map(|dataset| select(dataset.clone(), &words).validation.unwrap());
        let of_fold = |fold: usize| {
            let rows: Vec<usize> = (fold..36).step_by(3).collect();
            [&before, &after].map(|validation| {
                (validation.panel_sizes[fold], validation.repeats[0].scores.with_rows(&rows))
            })
        };
        assert_eq!(of_fold(0)[0], of_fold(0)[1], "{words}");
        assert_ne!(of_fold(1)[0], of_fold(1)[1], "{words}: the other folds do learn from them");
    }
}

#[test]
fn near_copies_of_patients_score_at_chance_with_groups() {
    let patients = |seed| {
        let (own, noise) = (
            Simulated::new(&[20], 200, 0, 0.0, seed),
            Simulated::new(&[30, 30], 200, 0, 0.0, 99 + seed),
        );
        let x = Matrix::from_fn(60, 200, |row, j| {
            own.x.column(j)[row / 3] + 0.1 * noise.x.column(j)[row]
        });
        Simulated { x, ..noise }.dataset()
    };
    let grouped =
        |seed| Dataset { groups: Some(column("patient", 60, |row| row / 3)), ..patients(seed) };
    let independent = |seed| Dataset { independent: true, ..patients(seed) };
    assert!(
        mean_score(3, |seed| select(independent(seed), "size=10")) > 0.85,
        "without groups, the copies leak"
    );
    assert!(
        mean_score(3, |seed| select(patients(seed), "size=10")) < 0.7,
        "the copies are found unasked"
    );
    for words in each_method("size=10 folds=3") {
        let mean = mean_score(8, |seed| select(grouped(seed), &words));
        assert!((mean - 0.5).abs() < 0.13, "{words}: {mean}");
    }
}

#[test]
fn a_class_of_three_in_ten_folds_is_pooled_and_announced() {
    for words in each_method("folds=10") {
        let results = select(Simulated::new(&[30, 3], 20, 2, 3.0, 9).dataset(), &words);
        assert!(mentions(&results.notes, "Some outer folds have none of \"c1\""), "{words}");
        assert!(
            !serde_json::to_string(&results.performance).unwrap().contains("null"),
            "{words}: NaN"
        );
        let tunes = results.pipeline().get("inner-folds").is_some();
        assert_eq!(mentions(&results.warnings, "train on one sample of \"c1\""), tunes, "{words}");
    }
}

#[test]
fn perfect_accuracy_at_many_sizes_takes_the_smallest() {
    for words in each_method("rule=best no-validation").chain(["no-validation".into()]) {
        let results = select(Simulated::new(&[20, 20], 30, 30, 12.0, 10).dataset(), &words);
        // A vote can only take features that tie together, so there it is each fold that takes one.
        let tuning = results.tuning.unwrap();
        let smallest = tuning.thresholds.first().map_or(1, |row| row.size);
        assert!(
            results.panel.len() == smallest && tuning.folds.iter().all(|fold| fold.size == 1),
            "{words}"
        );
    }
}

#[test]
fn a_cancelled_run_stops() {
    let monitor = Monitor::default();
    monitor.cancel();
    for words in each_method("") {
        let outcome = plan(Simulated::new(&[20, 20], 30, 2, 1.0, 11).dataset(), &words)
            .unwrap()
            .run(1, &monitor);
        assert!(matches!(outcome, Err(markersift_core::Error::Cancelled)), "{words}");
    }
}

#[test]
fn a_run_that_is_cancelled_midway_does_no_more_work() {
    for words in each_method("") {
        let (done, handle) = (Arc::new(Mutex::new(0.0)), Arc::new(OnceLock::<Monitor>::new()));
        let (sum, own) = (done.clone(), handle.clone());
        let monitor = handle.get_or_init(|| {
            Monitor::with_progress(move |share| {
                let mut sum = sum.lock().unwrap();
                *sum += share;
                if *sum > 0.4 {
                    own.get().unwrap().cancel();
                }
            })
        });
        let outcome = plan(Simulated::new(&[20, 20], 30, 2, 1.0, 11).dataset(), &words)
            .unwrap()
            .run(1, monitor);
        assert!(matches!(outcome, Err(markersift_core::Error::Cancelled)), "{words}");
        // One more report may come from the step that was under way.
        assert!((0.4..0.51).contains(&*done.lock().unwrap()), "{words}: {done:?}");
    }
}
