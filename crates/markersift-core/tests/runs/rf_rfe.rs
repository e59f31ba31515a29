//! The forest, and Chen's rules and vote.

use markersift_core::Context;
use markersift_core::learn::forest::Forest;
use markersift_core::learn::{Learner, Model};
use markersift_core::metrics::classes::sensitivities;
use markersift_core::schema::Metric;
use markersift_core::target::Balance;

use super::*;

#[test]
fn on_noise_the_vote_table_flatters_and_the_headline_does_not() {
    let runs: Vec<Results> = (0..5)
        .map(|seed| {
            select(Simulated::new(&[45, 66], 120, 0, 0.0, seed).dataset(), "method=rf-rfe folds=3")
        })
        .collect();
    let chosen = |results: &Results| {
        results.tuning.as_ref().unwrap().thresholds.iter().find(|row| row.chosen).unwrap().score()
    };
    assert!(runs.iter().map(chosen).sum::<f64>() / 5.0 > 0.6);
    assert!((runs.iter().map(score).sum::<f64>() / 5.0 - 0.5).abs() < 0.06);
}

#[test]
fn the_vote_table_counts_the_folds_subsets() {
    for words in [
        "rule=fixed:6 drop=1",
        "rule=best",
        "rule=within:90 tune-candidates",
        "rule=one-se classifier=svm",
    ] {
        let results = select(
            Simulated::new(&[40, 30], 40, 4, 1.2, 1).dataset(),
            &format!("method=rf-rfe no-validation {words}"),
        );
        let tuning = results.tuning.unwrap();
        let (no_selection, rows) = tuning.thresholds.split_last().unwrap();
        assert_eq!((tuning.folds.len(), no_selection.more_than, no_selection.size), (10, None, 40));
        // A feature with v votes is in v rows of the table, and in v subsets.
        assert_eq!(
            rows.iter().map(|row| row.size).sum::<usize>(),
            tuning.folds.iter().map(|fold| fold.size).sum::<usize>()
        );
        let chosen = rows.iter().find(|row| row.chosen).unwrap();
        assert!(rows.iter().all(|row| row.score() < chosen.score() + 1e-9));
        assert!(
            chosen.size == results.panel.len()
                && results.panel.iter().all(|row| row.score > chosen.more_than.unwrap() as f64)
        );
        if words.contains("fixed") {
            assert!(
                tuning.folds.iter().all(|fold| fold.size == 6)
                    && tuning.curve.iter().map(|point| point.size).eq(1..=40)
            );
        }
    }
}

#[test]
fn balancing_keeps_a_rare_class_from_being_outvoted() {
    let [train, test] = [1, 2].map(|seed| Simulated::new(&[300, 20], 20, 2, 1.2, seed));
    let rare_recall = |balance| {
        let model = Forest { trees: 200, ..Forest::default() }
            .fit(&train.training().weighted(balance), &Context::new(0))
            .unwrap();
        sensitivities(test.training().classes(), &model.scores(&test.training().x))[1].unwrap()
    };
    assert!(rare_recall(Balance::None) < 0.3 && rare_recall(Balance::Classes) > 0.6);
}

#[test]
fn the_bootstrap_keeps_groups_whole() {
    let own = Simulated::new(&[40], 30, 0, 0.0, 3);
    let copies = Simulated {
        x: Matrix::from_fn(120, 30, |row, j| own.x.column(j)[row / 3]),
        y: (0..120).map(|row| row / 60).collect(),
    };
    let out_of_bag = |size: u32| {
        let data = markersift_core::target::Training {
            groups: (0..120).map(|row| row / size).collect(),
            ..copies.training()
        };
        Metric::of_fold(
            &data.y,
            &data.y,
            Forest::default().fit_with_oob(&data, &Context::new(0)).unwrap().out_of_bag,
        )
    };
    assert!(out_of_bag(1) > 0.95 && out_of_bag(3) < 0.7);
}

#[test]
fn a_few_large_groups_do_not_starve_the_trees() {
    let table = Simulated::new(&[13_200, 13_200], 5, 1, 2.5, 1);
    let groups = Some(column("donor", 26_400, |row| row / 2200));
    let results = select(Dataset { groups, ..table.dataset() }, "method=rf-rfe folds=3");
    // The best rule gets 89.4%.
    assert!((0.87..0.9).contains(&score(&results)), "{}", score(&results));
}

#[test]
fn a_rare_class_in_a_tall_table_is_found_and_not_overcalled() {
    let [train, test] = [([100_000, 40], 1), ([2000, 2000], 2)]
        .map(|(sizes, seed)| Simulated::new(&sizes, 4, 2, 2.0, seed));
    let model = Forest::default().fit(&train.training(), &Context::new(0)).unwrap();
    let found = sensitivities(test.training().classes(), &model.scores(&test.training().x));
    // The best rule gets 92.1% of each, and 40 rows place the border only roughly.
    assert!(found.iter().all(|&share| share > Some(0.75)), "{found:?}");
}

#[test]
fn no_count_of_samples_or_classes_overflows() {
    let many_classes = Simulated::new(&[4; 255], 1, 0, 0.0, 4);
    let many_rows = Simulated::new(&[69_000, 1000], 1, 0, 0.0, 4);
    for mut table in [many_classes, many_rows] {
        table.x = Matrix::from_fn(table.y.len(), 2, |row, j| {
            1000.0 * f32::from(table.y[row]) + (row * (j + 1)) as f32 / 1000.0
        });
        let forest = Forest { trees: 15, max_rows: usize::MAX };
        let model = forest.fit(&table.training(), &Context::new(0)).unwrap();
        assert!(
            Metric::of_fold(
                &table.training().y,
                &table.training().y,
                model.scores(&table.training().x)
            ) > 0.99
        );
    }
}
