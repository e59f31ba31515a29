//! Files of every released format version keep opening. Never change the files in `released/`.

use markersift::{Predictor, Results, Stored};
use serde_json::Value;

use super::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/1");

/// Whether reading the file and writing it again keeps all of it.
fn opens_whole<T: Stored>(path: &Path) -> bool {
    let text = fs::read(path).unwrap();
    let again = T::from_json(&text).unwrap().to_json();
    serde_json::from_str::<Value>(&again).unwrap()
        == serde_json::from_slice::<Value>(&text).unwrap()
}

#[test]
fn version_1_models_predict_as_they_did() {
    for name in ["blend", "forest", "iefs-knn", "svm"] {
        let (desk, model) = (Desk::new(), format!("{FOLDER}/{name}.model.json"));
        assert!(opens_whole::<Predictor>(model.as_ref()), "{name}");
        let ended = finish(desk.command("predict").args([&model, &format!("{FOLDER}/table.csv")]));
        assert_eq!(
            ended.stdout,
            fs::read_to_string(format!("{FOLDER}/{name}.predicted.tsv")).unwrap(),
            "{}",
            ended.stderr
        );
    }
}

#[test]
fn version_1_results_are_drawn_again() {
    for name in ["blend", "forest", "compare"] {
        let (desk, results) = (Desk::new(), format!("{FOLDER}/{name}.results.json"));
        assert!(opens_whole::<Results>(results.as_ref()), "{name}");
        desk.write("out/results.json", fs::read(results).unwrap());
        desk.ok("report out");
        assert!(desk.read("out/report.html").contains("Balanced accuracy"));
    }
}
