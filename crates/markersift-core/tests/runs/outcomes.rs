//! What every method that takes a number or survival must do.

use markersift_core::Cohort;
use markersift_core::data::View;

use super::*;

/// Each method for each outcome that it takes besides classes.
fn each_case(words: &str) -> impl Iterator<Item = (OutcomeKind, String)> {
    OTHER_OUTCOMES.into_iter().flat_map(move |kind| {
        Method::all()
            .filter(move |method| method.takes(kind))
            .map(move |method| (kind, format!("method={method} {words}")))
    })
}

#[test]
fn noise_scores_at_chance_for_a_number_and_for_survival() {
    for (kind, words) in each_case("folds=3 size=5") {
        let mean = mean_score(16, |seed| select(study(kind, [90, 120], 0.0, seed), &words));
        // The mean's standard error is about 0.012, and there are a dozen methods.
        let is_chance =
            if kind == OutcomeKind::Survival { (mean - 0.5).abs() < 0.04 } else { mean < 0.01 };
        assert!(is_chance, "{kind} {words}: {mean}");
    }
}

#[test]
fn planted_markers_are_found_with_their_directions() {
    for (kind, words) in each_case("size=3 folds=3") {
        let results = select(study(kind, [200, 60], 1.0, 1), &words);
        let mut found: Vec<_> = results.panel.iter().map(|row| (&*row.feature, row.up)).collect();
        found.sort();
        assert_eq!(found, [("f0", true), ("f1", false), ("f2", true)], "{kind} {words}");
        assert_eq!(results.has_signal(), Some(true), "{kind} {words}");
    }
}

#[test]
fn a_method_that_needs_classes_is_refused_by_name() {
    for (kind, method) in OTHER_OUTCOMES
        .into_iter()
        .flat_map(|kind| ["iefs", "svm-rfe", "mi", "fcbf", "jmi"].map(|method| (kind, method)))
    {
        let refusal = refusal(study(kind, [30, 5], 1.0, 1), &format!("method={method}"));
        assert!(refusal.contains(&format!("{method} needs classes")), "{refusal}");
    }
}

#[test]
fn threads_and_the_order_of_rows_change_nothing_even_with_tied_outcomes() {
    for (kind, words) in each_case("folds=2") {
        let mut dataset = study(kind, [45, 20], 1.0, 2);
        let outcome = dataset.times.as_mut().unwrap_or(&mut dataset.labels);
        outcome
            .values
            .iter_mut()
            .for_each(|cell| *cell = (3.0 * cell.parse::<f64>().unwrap()).round().to_string());
        let (mut reversed, rows) = (dataset.clone(), (0..45).rev().collect::<Vec<_>>());
        reversed.table.values = View::new(&dataset.table.values).with_rows(&rows).to_matrix();
        reversed.table.samples.reverse();
        reversed
            .times
            .iter_mut()
            .chain([&mut reversed.labels])
            .for_each(|column| column.values.reverse());
        let (first, again) = (
            run(dataset, &words),
            plan(reversed, &words).unwrap().run(4, &Monitor::default()).unwrap(),
        );
        assert!(
            again.results == first.results && again.predictor == first.predictor,
            "{kind} {words}"
        );
    }
}

#[test]
fn altering_held_outcomes_or_values_changes_nothing_that_their_fold_learned() {
    for (kind, mut words) in each_case("") {
        words += if kind == OutcomeKind::Survival { " horizon=0.5" } else { "" };
        let dataset = Dataset {
            folds: Some(column("fold", 48, |row| row % 3)),
            ..study(kind, [48, 20], 1.0, 3)
        };
        let mut altered = dataset.clone();
        let outcome = altered.times.as_mut().unwrap_or(&mut altered.labels);
        (0..48).step_by(3).for_each(|row| outcome.values[row] = (row + 20).to_string());
        (0..20).for_each(|j| {
            altered
                .table
                .values
                .column_mut(j)
                .iter_mut()
                .step_by(6)
                .for_each(|value| *value *= -3.0)
        });
        let [before, after] = [dataset, altered].map(|dataset| {
            let scores = &select(Dataset { independent: true, ..dataset }, &words)
                .validation
                .unwrap()
                .repeats[0]
                .scores;
            [3, 1].map(|first| scores.with_rows(&(first..48).step_by(6).collect::<Vec<_>>()))
        });
        assert!(before[0] == after[0] && before[1] != after[1], "{kind} {words}");
    }
}

#[test]
fn a_subjects_repeats_score_at_chance_with_groups() {
    for kind in OTHER_OUTCOMES {
        let repeats = |seed| {
            let (mut dataset, rows) =
                (study(kind, [90, 100], 0.0, seed), (0..90).map(|row| row / 3).collect::<Vec<_>>());
            let own = dataset.table.values.clone();
            dataset.table.values = Matrix::from_fn(90, 100, |row, j| {
                own.column(j)[row / 3] + 0.1 * own.column(j)[89 - row]
            });
            dataset
                .times
                .iter_mut()
                .chain([&mut dataset.labels])
                .for_each(|column| *column = column.take(&rows));
            dataset
        };
        let chance = select(repeats(0), "size=10").chance();
        let grouped = mean_score(6, |seed| {
            select(
                Dataset { groups: Some(column("patient", 90, |row| row / 3)), ..repeats(seed) },
                "size=10",
            )
        });
        let leaking =
            mean_score(2, |seed| select(Dataset { independent: true, ..repeats(seed) }, "size=10"));
        assert!(grouped < chance + 0.07 && leaking > chance + 0.25, "{kind}: {grouped} {leaking}");
    }
}

#[test]
fn shuffles_batches_and_repeats_work_as_for_classes() {
    for kind in OTHER_OUTCOMES {
        let dataset = Dataset {
            batches: Some(column("run", 90, |row| row % 2)),
            ..study(kind, [90, 20], 1.0, 4)
        };
        let results = select(dataset, "size=3 repeats=2 permutations=9");
        let (metric, validation) = (results.headline.metric, results.validation.as_ref().unwrap());
        assert_eq!(
            (validation.permutation.as_ref().unwrap().p_value, validation.repeats.len()),
            (0.1, 2)
        );
        assert!(
            validation
                .batches
                .iter()
                .all(|batch| batch.performance.get(metric).unwrap().low > results.chance())
        );
        assert!(
            validation.batches.len() == 2 && validation.stability.unwrap().estimate > 0.3,
            "{kind}"
        );
    }
}

#[test]
fn the_winners_correction_takes_its_luck_and_leaves_its_skill() {
    for kind in OTHER_OUTCOMES {
        let lead = |strength: f64, seed| {
            let settings =
                settings_for(kind, Goal::Compare, "method=anova,discriminant,mrmr size=3:30:3")
                    .unwrap();
            let results = Plan::new(study(kind, [80, 60], strength, seed), settings)
                .unwrap()
                .run(1, &Monitor::default())
                .unwrap()
                .results;
            let winner = results
                .winner()
                .unwrap()
                .performance
                .get(results.headline.metric)
                .unwrap()
                .estimate;
            (winner - score(&results), score(&results) - results.chance())
        };
        let (luck, above_chance): (Vec<f64>, Vec<f64>) =
            (0..10).map(|seed| lead(0.0, seed)).unzip();
        assert!(
            luck.iter().sum::<f64>() > 0.1 && above_chance.iter().sum::<f64>() < 0.25,
            "{kind}: {luck:?} {above_chance:?}"
        );
        let (luck, above_chance) = lead(1.5, 0);
        assert!(luck < 0.05 && above_chance > 0.3, "{kind}: {luck} {above_chance}");
    }
}

#[test]
fn on_noise_the_log_rank_test_of_risk_groups_keeps_its_level() {
    let p = |seed| {
        select(study(OutcomeKind::Survival, [100, 8], 0.0, seed), "method=anova size=8")
            .validation
            .unwrap()
            .risk_groups
            .unwrap()
            .p_value
    };
    let n_low = (0..400).filter(|&seed| p(seed) < 0.05).count();
    assert!((6..=30).contains(&n_low), "{n_low} of 400");
}

#[test]
fn risks_by_the_horizon_are_those_of_new_samples_and_the_stored_cut_halves_them() {
    let cohort = study(OutcomeKind::Survival, [4000, 20], 0.7, 99);
    for regressor in ["linear", "forest", "blend"] {
        let model = run(
            study(OutcomeKind::Survival, [400, 20], 0.7, 5),
            &format!("size=3 horizon=1 no-validation regressor={regressor}"),
        )
        .predictor
        .unwrap();
        let scores = model.predict(Cohort::new(&cohort.table)).unwrap().scores;
        let truth = |row: usize| 1.0 - (-(0.7 * signal(&cohort.table.values, row)).exp()).exp();
        let error =
            scores.column(1).enumerate().map(|(row, risk)| (risk - truth(row)).abs()).sum::<f64>()
                / 4000.0;
        let high = scores.column(2).sum::<f64>() / 4000.0;
        assert!(error < 0.13 && (high - 0.5).abs() < 0.08, "{regressor}: {error} {high}");
    }
}
