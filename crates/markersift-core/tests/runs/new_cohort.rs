//! A model on samples that it never saw.

use markersift_core::data::View;
use markersift_core::{Cohort, Predictor, Table};

use super::*;

fn mapped(seed: u64, map: impl Fn(f32) -> f32) -> Dataset {
    let table = Simulated::new(&[25, 25], 40, 6, 2.0, seed);
    Simulated { x: Matrix::from_fn(50, 40, |row, j| map(table.x.column(j)[row])), ..table }
        .dataset()
}

fn trained(dataset: Dataset, words: &str) -> Predictor {
    run(dataset, &format!("size=6 no-validation {words}")).predictor.unwrap()
}

fn only(table: &Table, features: impl Iterator<Item = impl AsRef<str>>) -> Table {
    let columns: Vec<usize> = features
        .map(|name| table.features.iter().position(|own| own == name.as_ref()).unwrap())
        .collect();
    let features = columns.iter().map(|&j| table.features[j].clone()).collect();
    Table {
        features,
        values: View::new(&table.values).with_columns(&columns).to_matrix(),
        ..table.clone()
    }
}

fn panel_only(model: &Predictor, table: &Table) -> Table {
    only(table, model.features.iter().rev().map(|feature| &feature.name))
}

#[test]
fn features_are_matched_by_name_and_an_absent_one_is_named() {
    let cohort = mapped(2, |value| value);
    for words in each_method("") {
        let model = trained(mapped(1, |value| value), &words);
        let whole = model.predict(Cohort::new(&cohort.table)).unwrap();
        assert_eq!(
            model.predict(Cohort::new(&panel_only(&model, &cohort.table))).unwrap(),
            whole,
            "{words}"
        );
        let scored = model.evaluate(&whole.scores, &cohort.labels, &mut Vec::new()).unwrap();
        assert!(scored.balanced_accuracy.estimate > 0.85 && whole.notes.is_empty(), "{words}");

        let lacking = only(&cohort.table, model.features[1..].iter().map(|feature| &feature.name));
        let problem = model.predict(Cohort::new(&lacking)).unwrap_err().to_string();
        assert!(problem.contains(&format!(
            "lacks 1 of the panel's 6 features: \"{}\"",
            model.features[0].name
        )));
    }
}

#[test]
fn two_features_of_one_name_are_never_matched_by_their_order() {
    let twice = |seed| {
        let mut dataset = Simulated::new(&[25, 25], 10, 1, 9.0, seed).dataset();
        dataset.table = only(&dataset.table, ["f5", "f0", "f2"].into_iter());
        dataset.table.features[..2].fill("TP53".into());
        dataset
    };
    let (model, mut cohort) = (run(twice(1), "size=1").predictor.unwrap(), twice(2));
    let problem = model.predict(Cohort::new(&cohort.table)).unwrap_err().to_string();
    assert!(problem.contains("cannot be told which columns"));
    cohort.table.features[1] = "TP53#2".into();
    let scores = model.predict(Cohort::new(&cohort.table)).unwrap().scores;
    assert_eq!(model.features[0].name, "TP53#2");
    assert!(
        model.evaluate(&scores, &cohort.labels, &mut Vec::new()).unwrap().accuracy.estimate > 0.9
    );
}

#[test]
fn another_scale_is_refused_either_way_round() {
    let scales: [fn(f32) -> f32; 3] =
        [|value| 8.0 + value, |value| (8.0 + value).exp2(), |value| 300.0 * value];
    for (train, new) in [(0, 1), (1, 0), (2, 0)] {
        let (model, cohort) = (trained(mapped(1, scales[train]), ""), mapped(2, scales[new]).table);
        assert!(
            model
                .predict(Cohort::new(&cohort))
                .unwrap_err()
                .to_string()
                .contains("on another scale")
        );
        assert!(model.predict(Cohort { any_scale: true, ..Cohort::new(&cohort) }).is_ok());
        assert!(model.predict(Cohort::new(&mapped(2, scales[train]).table)).is_ok());
    }
}

#[test]
fn a_cohort_is_scored_with_the_classes_merged_as_in_training() {
    let [train, cohort] =
        [1, 2].map(|seed| Simulated::new(&[20, 10, 10], 20, 3, 4.0, seed).dataset());
    let model = trained(train, "merge=ill=c1+c2");
    let scores = model.predict(Cohort::new(&cohort.table)).unwrap().scores;
    let scored = model.evaluate(&scores, &cohort.labels, &mut Vec::new()).unwrap();
    assert_eq!(scored.confusion[1].iter().sum::<f64>(), 20.0);
}

#[test]
fn single_odd_samples_are_flagged() {
    let (model, mut cohort) =
        (trained(mapped(1, |value| value), ""), mapped(2, |value| value).table);
    (0..40).for_each(|j| cohort.values.column_mut(j)[..2].copy_from_slice(&[90.0, f32::NAN]));
    let flags = model.predict(Cohort::new(&cohort)).unwrap().flags;
    assert_eq!(flags[..2], [Some("outlying"), Some("mostly imputed")]);
    assert!(flags[2..].iter().all(Option::is_none));
}

#[test]
fn counts_need_the_whole_table_or_each_depth() {
    let counts = |seed| mapped(seed, |value| (5.0 + value).exp().round());
    let (model, cohort) = (trained(counts(1), "counts=yes"), counts(2).table);
    let (part, depths) = (panel_only(&model, &cohort), depths(&cohort.values));
    assert!(model.predict(Cohort::new(&part)).unwrap_err().to_string().contains("--depth"));
    let whole = model.predict(Cohort::new(&cohort)).unwrap();
    let by_depth = model.predict(Cohort { depths: Some(&depths), ..Cohort::new(&part) }).unwrap();
    let pairs = whole.scores.rows().zip(by_depth.scores.rows());
    assert!(pairs.map(|(a, b)| (a[0] - b[0]).abs()).sum::<f64>() / 50.0 < 0.05);
    let logs = mapped(2, |value| 9.0 + value).table;
    assert!(
        model
            .predict(Cohort::new(&logs))
            .unwrap_err()
            .to_string()
            .contains("takes raw sequencing counts")
    );
}

#[test]
fn covariates_must_be_there_and_known() {
    let sex = |levels: [&'static str; 2]| vec![column("sex", 50, |row| levels[row % 2])];
    let model = trained(Dataset { covariates: sex(["F", "M"]), ..mapped(1, |value| value) }, "");
    let table = mapped(2, |value| value).table;
    let predict = |covariates: &[Annotation]| {
        model.predict(Cohort { covariates, ..Cohort::new(&table) }).map_err(|e| e.to_string())
    };
    assert_eq!(predict(&sex(["f", " m"])).unwrap(), predict(&sex(["F", "M"])).unwrap());
    assert!(predict(&[]).unwrap_err().contains("needs the covariate \"sex\""));
    assert!(predict(&sex(["F", "male"])).unwrap_err().contains("holds \"male\""));
}

/// Each sample's total count.
fn depths(counts: &Matrix) -> Vec<f64> {
    let total = |row| (0..counts.n_columns()).map(|j| f64::from(counts.column(j)[row])).sum();
    (0..counts.n_rows()).map(total).collect()
}
