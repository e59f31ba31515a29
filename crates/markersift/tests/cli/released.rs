//! Files of every released format version keep opening. Never change the files in `released/`.

use markersift::{Predictor, Results, Stored};
use serde_json::Value;

use super::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/1");

/// The file as it is, and after reading it and writing it again.
fn reopened<T: Stored>(path: &str) -> (Value, Value) {
    let text = fs::read(path).unwrap();
    (
        serde_json::from_slice(&text).unwrap(),
        T::from_json(&text).unwrap().to_json().parse().unwrap(),
    )
}

/// Whether `new` has every value of `old` in its place, but for the fields that `moved`.
fn keeps(old: &Value, new: &Value, moved: &[&str]) -> bool {
    let Some(fields) = old.as_object() else { return old == new };
    fields.iter().all(|(name, value)| moved.contains(&&**name) || keeps(value, &new[name], moved))
}

#[test]
fn version_1_models_predict_as_they_did() {
    for name in ["blend", "forest", "iefs-knn", "svm"] {
        let (desk, model) = (Desk::new(), format!("{FOLDER}/{name}.model.json"));
        let (old, new) = reopened::<Predictor>(&model);
        assert!(keeps(&old, &new, &["format_version", "counted_features", "fills"]), "{name}");
        let steps = new["preparation"].as_array().unwrap();
        assert_eq!(steps[0]["log-cpm"]["n_features"], old["counted_features"]);
        assert_eq!(steps[steps.len() - 1]["impute"]["fills"], old["fills"]);
        let ended = finish(desk.command("predict").args([&model, &format!("{FOLDER}/table.csv")]));
        assert_eq!(
            ended.stdout,
            fs::read_to_string(format!("{FOLDER}/{name}.predicted.tsv")).unwrap(),
            "{}",
            ended.stderr
        );
    }
}

/// Each `methods.txt` is the paragraph and the references that release 0.1.0 wrote.
#[test]
fn version_1_results_are_described_as_they_were_with_their_defaults_written_in() {
    for (name, settings) in [
        (
            "blend",
            "method consensus, classifier blend, balance classes, rule auto, fold-vote no, specificity 0.8, inner-folds 10, trees 5",
        ),
        (
            "forest",
            "method rf-rfe, classifier forest, balance classes, rule best, fold-vote yes, inner-folds 10, drop auto, trees 5, tune-candidates false",
        ),
        (
            "iefs",
            "method iefs, classifier svm, balance classes, sampler smote, filter fcbf, rounds 1, originals-only false, vote score, fold-vote no, binning mdl, threshold 0, cost 1",
        ),
        ("compare", "method anova, classifier logistic, balance classes, size 2, fold-vote no"),
    ] {
        let (desk, results) = (Desk::new(), format!("{FOLDER}/{name}.results.json"));
        let (old, new) = reopened::<Results>(&results);
        assert!(keeps(&old, &new, &["format_version", "pipelines"]), "{name}");
        assert!(!new["settings"].to_string().contains("null"), "{name}");
        desk.write("out/results.json", fs::read(results).unwrap());
        desk.ok("report out");
        let (page, before) = (
            desk.read("out/report.html"),
            fs::read_to_string(format!("{FOLDER}/{name}.methods.txt")).unwrap(),
        );
        for sentence in before.lines().flat_map(|line| line.split(". ")) {
            let expected =
                if sentence.starts_with("The full settings") { settings } else { sentence };
            assert!(page.contains(expected), "{name}: {expected}");
        }
    }
}

#[test]
fn a_version_1_model_knows_its_population_from_its_own_results_only() {
    for (results, is_own) in [("blend", true), ("forest", false)] {
        let desk = Desk::new();
        desk.write("old/model.json", fs::read(format!("{FOLDER}/blend.model.json")).unwrap());
        desk.write(
            "old/results.json",
            fs::read(format!("{FOLDER}/{results}.results.json")).unwrap(),
        );
        desk.write("cohort.csv", fs::read(format!("{FOLDER}/table.csv")).unwrap());
        let ended = desk.run("predict old/model.json cohort.csv --align cohort");
        assert_eq!(ended.status == Some(0), is_own, "{}", ended.stderr);
        assert_eq!(
            desk.ok("validate old cohort.csv --label class -o checked")
                .stdout
                .contains("In discovery"),
            is_own
        );
    }
}
