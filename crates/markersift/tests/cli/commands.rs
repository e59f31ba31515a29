//! What each command prints and writes.

use serde_json::{Value, json};

use super::*;

fn header(table: &str) -> Vec<&str> {
    table.lines().next().unwrap().split('\t').collect()
}

#[test]
fn select_writes_its_files_and_predict_applies_the_model() {
    let desk = Desk::new();
    let ended = desk.ok("select table.csv --label class --size 3 --trees 50 -o out");
    assert!(
        ended.stdout.contains("Panel of 3 features")
            && ended.stderr.starts_with("Read 42 samples x 40 features")
    );
    assert_eq!(
        header(&desk.read("out/panel.tsv"))[..5],
        ["feature", "score", "frequency", "marks", "direction"]
    );
    let predictions = desk.read("out/predictions.tsv");
    assert_eq!(
        header(&predictions).join(" "),
        "sample predicted class fold repeat score_c0 score_c1 score_c2 risk_c0 risk_c1 risk_c2"
    );
    let results: Value = serde_json::from_str(&desk.read("out/results.json")).unwrap();
    let [estimate, low, high] = ["estimate", "low", "high"]
        .map(|part| results["performance"]["balanced_accuracy"][part].as_f64());
    assert!(
        Some(0.5) < low
            && low < estimate
            && estimate <= high
            && predictions.lines().count() == 1 + 5 * 42
    );

    desk.write("new.csv", csv(&Simulated::new(&[9, 9, 9], 40, 3, 3.0, 2)));
    let ended = desk.ok("predict out/model.json new.csv --label class");
    assert_eq!(
        header(&ended.stdout).join(" "),
        "sample predicted score_c0 score_c1 score_c2 risk_c0 risk_c1 risk_c2"
    );
    let right = ended
        .stdout
        .lines()
        .skip(1)
        .enumerate()
        .filter(|(row, line)| line.starts_with(&format!("s{row}\tc{}", row / 9)));
    assert!(right.count() >= 24 && ended.stderr.starts_with("Balanced accuracy"));
    assert_eq!(desk.ok("predict out new.csv").stdout, ended.stdout);
}

#[test]
fn compare_writes_a_row_for_each_setting_and_baseline() {
    let desk = Desk::new();
    let ended = desk.ok("compare table.csv --label class --method anova,mi --classifier knn,svm --size 2:6:2 -o out -q");
    assert!(ended.stdout.contains("The leaders of 12 settings") && ended.stderr.is_empty());
    let table = desk.read("out/comparison.tsv");
    assert_eq!(
        header(&table)[..5],
        ["method", "classifier", "size", "panel_size", "balanced_accuracy"]
    );
    assert_eq!((table.lines().count(), table.matches("all-features").count()), (15, 2));
}

#[test]
fn inspect_describes_standard_input() {
    let desk = Desk::new();
    let table = fs::File::open(desk.path("table.csv")).unwrap();
    let found: Value = serde_json::from_str(
        &finish(desk.command("inspect - --label class --json").stdin(table)).stdout,
    )
    .unwrap();
    assert_eq!((&found["n_samples"], &found["n_features"]), (&json!(42), &json!(40)));
    assert_eq!(found["classes"], json!({"c0": 20, "c1": 14, "c2": 8}));
    assert!(desk.ok("inspect table.csv").stdout.contains("samples in rows"));
}

#[test]
fn a_wrong_call_exits_with_2_and_suggests_the_nearest_match() {
    let desk = Desk::new();
    desk.run("select table.csv --label clas -o out").fails(2, "did you mean \"class\"");
    desk.run("select table.csv --label class --metod mi -o out").fails(2, "--method");
    desk.run("select table.csv --label class --method svm-ref -o out")
        .fails(2, "did you mean \"svm-rfe\"");
    desk.run("select table.csv --label class --size -3 -o out").fails(2, "use a whole number");
    desk.run(&format!("{QUICK} --sampler smote")).fails(2, "does not apply to --method anova");
    desk.run("select absent.csv --label class -o out").fails(1, "cannot open absent.csv");
    assert!(!desk.path("out").exists());
}

#[test]
fn every_instruction_set_gives_the_same_files() {
    let desk = Desk::new();
    let methods: Vec<String> =
        markersift_core::settings::Method::all().map(|method| method.to_string()).collect();
    let calls = [
        "select table.csv --label class --trees 30 --folds 2 -o out --force".to_owned(),
        format!("compare table.csv --label class --trees 30 --folds 2 --size 6 --method {} -o out --force", methods.join(",")),
        "compare table.csv --label class --method iefs --rounds 2 --size 6 --classifier knn,svm -o out --force".to_owned(),
    ];
    for words in calls {
        let results = markersift_core::kernels::levels().into_iter().map(|(name, _)| {
            assert_eq!(finish(desk.command(&words).env("MARKERSIFT_SIMD", name)).status, Some(0));
            desk.read("out/results.json")
        });
        let results: Vec<String> = results.collect();
        assert!(results.iter().all(|other| *other == results[0]), "{words}");
    }
}

#[test]
fn names_that_look_like_formulas_stay_text() {
    let desk = Desk::new();
    desk.write(
        "table.csv",
        desk.read("table.csv").replace(",f0,", ",=SUM(A1),").replace("c1,", "@ill,"),
    );
    desk.ok(QUICK);
    assert!(
        desk.read("out/panel.tsv").contains("\n'=SUM(A1)\t")
            && desk.read("out/predictions.tsv").contains("\t'@ill\t")
    );
    assert!(desk.read("out/results.json").contains("\"=SUM(A1)\""));
}

#[test]
fn completions_offer_options_and_their_words() {
    let script = Desk::new().ok("completions bash").stdout;
    assert!(script.contains("--size-per-class") && script.contains("elastic-net"));
}

#[test]
fn control_characters_in_names_reach_no_terminal_and_no_table() {
    let (desk, odd) = (Desk::new(), "\x1b[2J\x07\x7f\u{9b}x");
    let mut table = desk.read("table.csv");
    for name in ["\ns0", ",f0", ",c0"] {
        table = table.replace(&format!("{name},"), &format!("{name}{odd},"));
    }
    desk.write("table.csv", &table);
    desk.write("bad.csv", table + &format!("s{odd},c1{}\n", ",1e999".repeat(40)));
    let ended = [
        desk.ok(QUICK),
        desk.ok("predict out table.csv --label class"),
        desk.ok("inspect table.csv --label class"),
        desk.ok("inspect table.csv --label class --json"),
        desk.run("predict out bad.csv"),
    ];
    assert!(ended[1].stdout.contains("\ns0 [2J   x\t") && ended[4].stderr.contains("s [2J   x"));
    let json: serde_json::Value = serde_json::from_str(&ended[3].stdout).unwrap();
    assert!(json.to_string().contains("[2J\\u0007\x7f\u{9b}x"));
    let tables = ["out/panel.tsv", "out/predictions.tsv"].map(|name| desk.read(name));
    for text in ended.iter().flat_map(|ended| [&ended.stdout, &ended.stderr]).chain(&tables) {
        assert!(!text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{text:?}");
    }
}

#[test]
fn an_empty_panel_is_explained_wherever_its_model_is_missed() {
    let desk = Desk::new();
    desk.write("table.csv", csv(&Simulated::new(&[30, 30], 100, 0, 0.0, 1)));
    for command in ["select", "compare"] {
        let ended =
            desk.ok(&format!("{command} table.csv --label class --method stability -o {command}"));
        assert!(ended.stdout.contains("The panel is empty"), "{}", ended.stdout);
        assert!(desk.read(&format!("{command}/report.html")).contains("The panel is empty"));
        desk.run(&format!("predict {command} table.csv")).fails(1, "its panel is empty");
    }
    assert_eq!(desk.read("select/panel.tsv").lines().count(), 1);
}
