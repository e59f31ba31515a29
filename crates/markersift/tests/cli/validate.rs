//! `validate`, and the options that it shares with `predict`.

use super::*;

/// With a model in `out`, and a cohort whose values all lie higher.
fn desk() -> Desk {
    let (desk, mut cohort) = (Desk::new(), Simulated::new(&[20, 14, 8], 40, 3, 3.0, 2));
    desk.write("same.csv", csv(&cohort));
    cohort.x.values_mut().iter_mut().for_each(|value| *value += 9.0);
    desk.write("shifted.csv", csv(&cohort));
    desk.ok(QUICK);
    desk
}

#[test]
fn a_validation_has_a_folder_that_is_drawn_again_and_never_replaces_a_model() {
    let desk = desk();
    let said = desk.ok("validate out shifted.csv --label class -o checked").stdout;
    for words in
        ["As given", "Aligned", "In discovery", "the predictions are biased", "3 replicated"]
    {
        assert!(said.contains(words), "{said}");
    }
    assert!(
        desk.read("checked/replication.tsv")
            .starts_with("feature\tmarks\tshift\ttraining_effect\teffect")
    );
    assert!(
        desk.read("checked/predictions.tsv").lines().next().unwrap().contains("predicted_aligned")
    );
    let before = desk.files("checked");
    fs::remove_file(desk.path("checked/figures/roc-aligned.svg")).unwrap();
    desk.ok("report checked");
    assert_eq!(desk.files("checked"), before);
    desk.run("validate out same.csv --label class -o checked").fails(1, "--force");
    desk.run("validate out same.csv --label class -o out --force").fails(1, "holds a model");
    desk.run("validate out same.csv -o other").fails(2, "--label");
}

#[test]
fn predict_aligns_when_asked_and_says_what_is_undefined() {
    let desk = desk();
    desk.run("predict out shifted.csv").fails(1, "--align cohort");
    for how in ["--align cohort", "--align-on class=c0"] {
        let said = desk.ok(&format!("predict out shifted.csv --label class {how}")).stderr;
        assert!(
            said.contains("Balanced accuracy 9") || said.contains("Balanced accuracy 100"),
            "{said}"
        );
    }
    desk.run("predict out shifted.csv --align-on class=healthy").fails(2, "no class of the model");
    desk.write("one.csv", desk.read("same.csv").lines().take(11).collect::<Vec<_>>().join("\n"));
    let said = desk.ok("predict out one.csv --label class").stderr;
    assert!(
        said.contains("Balanced accuracy undefined") && said.contains("specificity undefined"),
        "{said}"
    );
}
