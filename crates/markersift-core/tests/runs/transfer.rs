//! A model on a cohort from elsewhere: shifts, aligning, portable models, batches and validation.

use markersift_core::data::{Undetected, View};
use markersift_core::schema::{ExternalVerdict, Replication};
use markersift_core::target::Observed;
use markersift_core::{Align, Cohort, ExternalValidation, Predictor, Stored, Table};

use super::*;

const ALL_OUTCOMES: [OutcomeKind; 3] =
    [OutcomeKind::Classes, OutcomeKind::Numeric, OutcomeKind::Survival];

/// Log2 values, each feature at a level of its own. The first half are controls, and six markers rise in the cases.
fn cohort(outcome: OutcomeKind, seed: u64) -> Dataset {
    let mut dataset = study(outcome, [120, 60], 1.2, seed);
    if outcome == OutcomeKind::Classes {
        dataset.labels = column("status", 120, |row| ["control", "case"][row / 60]);
    }
    let rise = |row: usize, j: usize| {
        if outcome == OutcomeKind::Classes && row >= 60 && j < 6 { 1.5 } else { 0.0 }
    };
    mapped(&dataset, |value, row, j| value + 8.0 + (j % 7) as f32 / 2.0 + rise(row, j))
}

fn mapped(dataset: &Dataset, map: impl Fn(f32, usize, usize) -> f32) -> Dataset {
    let x = &dataset.table.values;
    let values = Matrix::from_fn(x.n_rows(), x.n_columns(), |row, j| map(x.column(j)[row], row, j));
    Dataset { table: Table { values, ..dataset.table.clone() }, ..dataset.clone() }
}

fn rows(dataset: &Dataset, keep: impl Fn(usize) -> bool) -> Dataset {
    let mut kept = dataset.clone();
    kept.retain(&(0..dataset.table.samples.len()).map(keep).collect::<Vec<_>>());
    kept
}

fn columns(dataset: &Dataset, keep: impl Fn(&str) -> bool) -> Dataset {
    let table = &dataset.table;
    let kept: Vec<usize> =
        (0..table.features.len()).filter(|&j| keep(&table.features[j])).collect();
    let features = kept.iter().map(|&j| table.features[j].clone()).collect();
    let values = View::new(&table.values).with_columns(&kept).to_matrix();
    Dataset { table: Table { features, values, ..table.clone() }, ..dataset.clone() }
}

fn panel_only(model: &Predictor, dataset: &Dataset) -> Dataset {
    columns(dataset, |name| model.features.iter().any(|own| own.name == name))
}

/// As it comes back from its file.
fn trained(dataset: Dataset, words: &str) -> Predictor {
    let model = run(dataset, &format!("size=8 no-validation {words}")).predictor.unwrap();
    Predictor::from_json(model.to_json().as_bytes()).unwrap()
}

fn observed(dataset: &Dataset) -> Observed<'_> {
    Observed { ids: &dataset.table.samples, column: &dataset.labels, times: dataset.times.as_ref() }
}

/// The headline, or why the cohort was refused.
fn tried<'a>(
    model: &Predictor,
    dataset: &'a Dataset,
    how: impl Fn(Cohort<'a>) -> Cohort<'a>,
) -> Result<f64, String> {
    let scores =
        model.predict(how(Cohort::new(&dataset.table))).map_err(|error| error.to_string())?.scores;
    let performance =
        model.evaluate_outcome(&scores, observed(dataset), &[], &mut Vec::new()).unwrap();
    Ok(performance.get(model.outcome.metrics()[0]).unwrap_or(performance.accuracy).estimate)
}

fn plainly(cohort: Cohort) -> Cohort {
    cohort
}

fn aligned(cohort: Cohort) -> Cohort {
    Cohort { align: Some(Align::Cohort), ..cohort }
}

fn in_cycles(cohort: Cohort) -> Cohort {
    Cohort { are_cycles: true, ..cohort }
}

fn validated(model: &Predictor, dataset: &Dataset) -> ExternalValidation {
    let record = model
        .validate(
            Cohort { others: &dataset.others, ..Cohort::new(&dataset.table) },
            observed(dataset),
            &[],
            Vec::new(),
        )
        .unwrap();
    assert_eq!(ExternalValidation::from_json(record.to_json().as_bytes()).unwrap(), record);
    record
}

#[test]
fn the_training_population_passes_at_any_size_and_mix() {
    for outcome in ALL_OUTCOMES {
        let (model, new) = (trained(cohort(outcome, 1), ""), cohort(outcome, 2));
        let risk = |row: usize| signal(&new.table.values, row) - 8.5;
        let parts: [&dyn Fn(usize) -> bool; 5] =
            [&|_| true, &|row| row >= 60, &|row| row == 7, &|row| row < 12, &|row| risk(row) > 1.5];
        for part in parts {
            assert_eq!(
                model.predict(Cohort::new(&rows(&new, part).table)).unwrap().notes,
                [],
                "{outcome}"
            );
        }
    }
}

#[test]
fn a_shift_stops_and_aligning_mends_it_from_any_scale() {
    let platforms: [fn(f32, usize, usize) -> f32; 3] = [
        |value, _, _| value - 1.2,
        |value, _, j| (value - 9.0) * (0.2 + (j % 3) as f32 / 10.0) + (j % 5) as f32,
        // Counts, at depths that differ sixteenfold.
        |value, row, _| (value + (row % 5) as f32 - 4.0).exp2().round(),
    ];
    for outcome in ALL_OUTCOMES {
        let (model, new) = (trained(cohort(outcome, 1), ""), cohort(outcome, 2));
        let before = tried(&model, &new, plainly).unwrap();
        for moved in platforms.map(|platform| mapped(&new, platform)) {
            let problem = tried(&model, &moved, plainly).unwrap_err();
            assert!(problem.contains("--align cohort") && problem.contains("\"f"), "{problem}");
            assert!(tried(&model, &moved, |own| Cohort { any_scale: true, ..own }).is_ok());
            let after = tried(&model, &moved, aligned).unwrap();
            assert!(after > before - 0.07, "{outcome}: {after} {before}");
        }
    }
}

#[test]
fn one_marker_that_is_far_off_or_empty_or_censored_stops() {
    for outcome in ALL_OUTCOMES {
        let (model, new) = (trained(cohort(outcome, 1), "method=anova"), cohort(outcome, 2));
        for (fault, words) in [(0.0, "in \"f0\""), (f32::NAN, "few values of \"f0\"")] {
            let problem = tried(
                &model,
                &mapped(&new, |value, _, j| if j == 0 { fault } else { value }),
                plainly,
            )
            .unwrap_err();
            assert!(problem.contains(words), "{problem}");
        }
        let censored = mapped(&new, |value, _, j| {
            if j != 1 && value < 8.4 + (j % 7) as f32 / 2.0 {
                Undetected::Amount.value()
            } else {
                value
            }
        });
        assert!(tried(&model, &censored, plainly).is_err(), "{outcome}");
    }
}

#[test]
fn the_visits_of_a_few_subjects_are_no_shift() {
    let (model, new) =
        (trained(cohort(OutcomeKind::Classes, 1), ""), cohort(OutcomeKind::Classes, 2));
    let visits =
        mapped(&new, |value, row, j| 0.1 * value + 0.9 * new.table.values.column(j)[row / 20 * 20]);
    let others = [column("patient", 120, |row| row / 20)];
    assert_eq!(
        model.predict(Cohort { others: &others, ..Cohort::new(&visits.table) }).unwrap().notes,
        []
    );
    assert!(!model.predict(Cohort::new(&visits.table)).is_ok_and(|found| found.notes.is_empty()));
}

#[test]
fn a_portable_model_refuses_one_sample_in_cycles_or_on_another_scale() {
    let one = rows(&cohort(OutcomeKind::Classes, 2), |row| row == 3);
    let [ranks, ratios] = ["portable", "reference=f49,f55"]
        .map(|words| trained(cohort(OutcomeKind::Classes, 1), words));
    for model in [&ranks, &ratios] {
        assert!(
            tried(model, &mapped(&one, |value, _, _| 35.0 - value), plainly)
                .unwrap_err()
                .contains("--ct")
        );
    }
    let shares = mapped(&one, |value, _, _| value.exp2() / 1e5);
    assert!(tried(&ranks, &shares, plainly).is_ok() && tried(&ratios, &shares, plainly).is_err());
}

#[test]
fn negative_controls_show_a_shift_that_looks_like_a_cohort_of_cases() {
    let model = trained(cohort(OutcomeKind::Classes, 1), "method=anova");
    let controls = rows(&cohort(OutcomeKind::Classes, 2), |row| row < 60);
    let problem =
        tried(&model, &mapped(&controls, |value, _, _| value + 1.5), plainly).unwrap_err();
    assert!(problem.contains("features unrelated to the outcome have moved"), "{problem}");
}

#[test]
fn a_shift_that_changes_no_call_does_not_stop() {
    let (model, new) =
        (trained(cohort(OutcomeKind::Classes, 1), ""), cohort(OutcomeKind::Classes, 2));
    let is_in_panel = |j: usize| model.features.iter().any(|own| own.name == format!("f{j}"));
    let moved = mapped(&new, |value, _, j| if is_in_panel(j) { value } else { value + 1.0 });
    assert_eq!(tried(&model, &moved, plainly), tried(&model, &new, plainly));
}

#[test]
fn known_controls_align_a_cohort_of_any_mix_and_too_few_are_refused() {
    let model = trained(cohort(OutcomeKind::Classes, 1), "");
    let moved =
        mapped(&cohort(OutcomeKind::Classes, 2), |value, _, j| value / 2.0 + (j % 4) as f32);
    let (mostly_controls, few) =
        (rows(&moved, |row| row < 66), rows(&moved, |row| (55..70).contains(&row)));
    let n_cases = |dataset: &Dataset, align| {
        let found = model.predict(Cohort { align: Some(align), ..Cohort::new(&dataset.table) });
        found
            .map(|found| {
                found
                    .scores
                    .predicted()
                    .iter()
                    .filter(|&&class| Some(class) == model.positive)
                    .count()
            })
            .map_err(|error| error.to_string())
    };
    let on = |column| Align::On { column, class: "Control" };
    assert!((5..=10).contains(&n_cases(&mostly_controls, on(&mostly_controls.labels)).unwrap()));
    assert!(n_cases(&mostly_controls, Align::Cohort).unwrap() > 15);
    assert!(n_cases(&few, Align::Cohort).unwrap_err().contains("at least 20 samples"));
    assert!(n_cases(&few, on(&few.labels)).unwrap_err().contains("at least 10"));
}

#[test]
fn a_portable_model_scores_one_sample_alone_at_any_loading_and_in_cycles() {
    for (outcome, words) in
        ALL_OUTCOMES.into_iter().flat_map(|own| [(own, "portable"), (own, "reference=f50,f51,f52")])
    {
        let model = trained(cohort(outcome, 1), words);
        let new = panel_only(&model, &cohort(outcome, 2));
        assert_eq!((new.table.features.len(), model.takes_counts()), (8, false));
        let plain = tried(&trained(cohort(outcome, 1), ""), &cohort(outcome, 2), plainly).unwrap();
        let before = tried(&model, &new, plainly).unwrap();
        assert!(
            before > plain - if outcome == OutcomeKind::Numeric { 0.3 } else { 0.15 },
            "{outcome} {words}: {before} {plain}"
        );
        let cycles = mapped(&new, |value, row, _| 35.0 - value + (row % 6) as f32);
        assert!(
            (tried(&model, &cycles, in_cycles).unwrap() - before).abs() < 0.01,
            "{outcome} {words}"
        );
        let all = model.predict(in_cycles(Cohort::new(&cycles.table))).unwrap().scores;
        let one =
            model.predict(in_cycles(Cohort::new(&rows(&cycles, |row| row == 9).table))).unwrap();
        assert_eq!(one.scores, all.with_rows(&[9]));
    }
}

#[test]
fn a_portable_model_passes_over_faint_markers_and_needs_no_depth() {
    let counts = |seed| {
        let level = |j: usize| if j < 3 { -9.0 } else { 0.0 };
        mapped(&cohort(OutcomeKind::Classes, seed), |value, row, j| {
            (value + level(j) + (row % 3) as f32 / 2.0 - 1.0).exp2().round()
        })
    };
    for words in ["portable", "reference=f50,f51"] {
        let model = trained(counts(1), &format!("counts=yes {words}"));
        assert!(model.features.iter().all(|own| !["f0", "f1", "f2"].contains(&&*own.name)));
        let deeper = mapped(&panel_only(&model, &counts(2)), |count, _, _| 50.0 * count);
        assert!(tried(&model, &deeper, plainly).unwrap() > 0.75, "{words}");
    }
}

#[test]
fn a_portable_size_counts_the_reference_and_every_method_takes_it() {
    let dataset = || cohort(OutcomeKind::Classes, 1);
    assert!(refusal(dataset(), "reference=f50,f51 size=2").contains("at least 3"));
    assert!(refusal(dataset(), "reference=GAPDH").contains("no feature \"GAPDH\""));
    for words in
        each_method("no-validation reference=f50,f51").filter(|words| !words.contains("stability"))
    {
        let results = select(rows(&dataset(), |row| row % 2 == 0), &words);
        assert!(results.panel.len() > 2 && panel(&results)[..2] == ["f50", "f51"], "{words}");
    }
    for words in each_method("portable size=6 folds=3").filter(|words| !words.contains("stability"))
    {
        assert!(score(&select(dataset(), &words)) > 0.7, "{words}");
    }
}

#[test]
fn cycles_are_not_taken_upside_down_and_a_model_of_cycles_takes_cycles() {
    let [known, new] = [1, 2].map(|seed| cohort(OutcomeKind::Classes, seed));
    let cycles = |dataset: &Dataset| mapped(dataset, |value, _, _| 19.0 - value);
    let model = trained(known.clone(), "");
    assert!(
        tried(&model, &cycles(&new), plainly)
            .unwrap_err()
            .contains("would reverse the predictions; --ct")
    );
    assert!(tried(&model, &cycles(&new), in_cycles).unwrap() > 0.9);
    assert_eq!(validated(&model, &cycles(&new)).verdict, ExternalVerdict::Reversed);
    let run = run(cycles(&known), "ct size=4 no-validation");
    assert!(run.results.panel.iter().all(|row| row.up));
    assert!(tried(&run.predictor.unwrap(), &cycles(&new), plainly).unwrap() > 0.85);
}

#[test]
fn batches_prefer_features_that_agree_across_them() {
    let mut found = [0, 0];
    for (seed, outcome) in
        (0..10).zip([OutcomeKind::Classes, OutcomeKind::Numeric].into_iter().cycle())
    {
        let mut dataset = study(outcome, [240, 30], 0.0, seed);
        let y: Vec<f32> =
            dataset.labels.numbers().into_iter().map(|own| own.unwrap().signum() as f32).collect();
        if outcome == OutcomeKind::Classes {
            dataset.labels = column("status", 240, |row| y[row]);
        }
        let effect = |row: usize, j: usize| match j {
            0 | 1 => 0.4,
            2..6 if row.is_multiple_of(3) => 4.0,
            _ => 0.0,
        };
        let dataset = mapped(&dataset, |value, row, j| value + effect(row, j) * y[row]);
        let batches = Some(column("site", 240, |row| row % 3));
        for (count, dataset) in
            found.iter_mut().zip([dataset.clone(), Dataset { batches, ..dataset }])
        {
            *count += panel(&select(dataset, "size=2 no-validation"))
                .iter()
                .filter(|name| ["f0", "f1"].contains(name))
                .count();
        }
    }
    assert!(found[0] <= 10 && found[1] >= 16, "{found:?}");
}

#[test]
fn a_held_out_batch_reaches_nothing_that_its_fold_learned() {
    let mut dataset = cohort(OutcomeKind::Classes, 1);
    (dataset.batches, dataset.folds) =
        (Some(column("site", 120, |row| row % 3)), Some(column("site", 120, |row| row % 3)));
    let mut altered =
        mapped(&dataset, |value, row, _| if row.is_multiple_of(6) { 1.1 * value } else { value });
    (0..120)
        .step_by(3)
        .for_each(|row| altered.labels.values[row] = ["case", "control"][row / 60].into());
    for words in ["size=4", "size=4 portable", "size=4 reference=f50"] {
        let [before, after] = [&dataset, &altered].map(|own| {
            let scores = &select(own.clone(), words).validation.unwrap().repeats[0].scores;
            [3, 1].map(|first| scores.with_rows(&(first..120).step_by(6).collect::<Vec<_>>()))
        });
        assert!(before[0] == after[0] && before[1] != after[1], "{words}");
    }
}

#[test]
fn a_validation_has_both_ways_and_each_markers_shift_and_replication() {
    for outcome in ALL_OUTCOMES {
        let model = run(cohort(outcome, 1), "method=anova size=3 folds=3").predictor.unwrap();
        let record = validated(&model, &mapped(&cohort(outcome, 2), |value, _, _| value - 2.5));
        assert!(record.is_shifted && record.discovery.is_some() && record.in_training.is_empty());
        let aligned = record.aligned.unwrap().performance.get(record.headline.metric).unwrap();
        assert!(aligned.low > record.headline.chance + 0.15);
        for marker in record.markers {
            assert!(
                marker.replicated == Some(Replication::Yes)
                    && (-3.0..-1.5).contains(&marker.shift.unwrap())
            );
        }
    }
}

#[test]
fn training_samples_are_recognised_under_any_id_and_left_out() {
    let [known, new] = [1, 2].map(|seed| cohort(OutcomeKind::Classes, seed));
    let model = trained(known.clone(), "");
    assert_eq!(validated(&model, &known).verdict, ExternalVerdict::NotIndependent);
    let mut mixed =
        mapped(
            &new,
            |value, row, j| if row % 10 == 0 { known.table.values.column(j)[row] } else { value },
        );
    mixed.table.samples = column("id", 120, |row| format!("v{row}")).values;
    let record = validated(&model, &mixed);
    assert_eq!((record.in_training.len(), record.input.samples.len()), (12, 108));
}

#[test]
fn subjects_count_once_and_one_class_leaves_scores_undefined() {
    let (model, new) =
        (trained(cohort(OutcomeKind::Classes, 1), ""), cohort(OutcomeKind::Classes, 2));
    let grouped = validated(
        &model,
        &Dataset { others: vec![column("patient", 120, |row| row / 10)], ..new.clone() },
    );
    assert!(grouped.lead().by_subject.is_some());
    assert!(
        grouped.performance.balanced_accuracy.low
            < validated(&model, &new).performance.balanced_accuracy.low
    );
    let cases = validated(&model, &rows(&new, |row| row >= 60));
    let defined = OutcomeKind::Classes
        .metrics()
        .iter()
        .filter(|&&metric| cases.performance.get(metric).is_some());
    assert_eq!((cases.verdict, defined.count()), (ExternalVerdict::Undefined, 1));
}

#[test]
fn ensembl_versions_absent_features_and_filtered_tables_give_the_same_calls() {
    let counts = |seed, version: &str| {
        // A tenth of the features have nearly all the reads.
        let level = |j: usize| if j < 40 { 10.0 } else { 3.0 };
        let mut dataset =
            mapped(&Simulated::new(&[30, 30], 400, 6, 3.0, seed).dataset(), |value, _, j| {
                (level(j) + value / 2.0).exp2().round()
            });
        dataset.table.features = (0..400).map(|j| format!("ENSG{j:011}{version}")).collect();
        dataset
    };
    let (model, new) = (trained(counts(1, ".7"), "counts=yes method=anova"), counts(2, ".7"));
    let scores = |dataset: &Dataset, absent_is_zero| {
        model
            .predict(Cohort { absent_is_zero, any_scale: true, ..Cohort::new(&dataset.table) })
            .map(|found| found.scores)
            .map_err(|error| error.to_string())
    };
    assert!(
        ["", ".12"].iter().all(|version| scores(&counts(2, version), false) == scores(&new, false))
    );
    let is_kept =
        |name: &str| name < "ENSG00000000040" || model.features.iter().any(|own| own.name == name);
    assert!(tried(&model, &columns(&new, is_kept), plainly).unwrap() > 0.95);
    let first = &model.features[0].name;
    let (unseen, zeros) = (
        columns(&new, |name| name != first),
        mapped(&new, |count, _, j| if new.table.features[j] == *first { 0.0 } else { count }),
    );
    assert!(scores(&unseen, false).unwrap_err().contains("--absent zero"));
    assert_eq!(scores(&unseen, true), scores(&zeros, false));
}
