//! The report and its figures in a result's folder.

use super::*;

#[test]
fn report_draws_the_same_files_again_and_touches_no_others() {
    let desk = Desk::new();
    let saved = desk.ok(QUICK).stdout;
    assert!(saved.ends_with("results.json, report.html, figures/\n"), "{saved}");
    desk.write("out/figures/mine.png", "mine");
    desk.write("out/panel.tsv", "annotated");
    let before = desk.files("out");

    fs::remove_file(desk.path("out/report.html")).unwrap();
    desk.write("out/figures/roc.png", "damaged");
    desk.write("out/figures/votes.svg", "of another run");
    assert_eq!(desk.ok("report out").stdout, "Saved in out: report.html, figures/\n");
    assert!(desk.files("out") == before);
}

#[test]
fn force_leaves_no_figure_of_the_earlier_result() {
    let desk = Desk::new();
    desk.ok(QUICK);
    assert!(desk.path("out/figures/roc.svg").exists());
    desk.ok(&format!("{QUICK} --no-validation --force"));
    let expected = ["heatmap.png", "heatmap.svg", "values.png", "values.svg"];
    assert!(desk.files("out/figures").keys().map(|path| path.file_name().unwrap()).eq(expected));
}

#[test]
fn report_refuses_a_missing_or_cut_record_and_changes_nothing() {
    let desk = Desk::new();
    desk.run("report out").fails(1, "results.json");
    assert!(!desk.path("out").exists());
    desk.ok(QUICK);
    desk.write("out/results.json", &desk.read("out/results.json")[..500]);
    let before = desk.files("out");
    desk.run("report out").fails(1, "not a whole markersift result");
    assert!(desk.files("out") == before);
}

#[test]
fn a_file_in_the_place_of_the_figures_is_refused() {
    let desk = Desk::new();
    desk.write("out/figures", "mine");
    desk.run(&format!("{QUICK} --force")).fails(1, "figures: not a directory");
    assert_eq!(desk.read("out/figures"), "mine");
}
