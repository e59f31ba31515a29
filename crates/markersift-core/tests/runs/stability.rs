//! The bound on false discoveries.

use super::*;

const WORDS: &str = "method=stability no-validation bare";

/// Of 20 studies, the mean number of markers found and the mean share of false features. Blocks of ten are correlated.
fn discoveries(words: &str, shift: f64) -> (f64, f64) {
    let of_study = |seed| {
        let (own, shared) = (
            Simulated::new(&[60, 60], 200, 0, 0.0, seed),
            Simulated::new(&[120], 20, 0, 0.0, 99 + seed),
        );
        let is_marker = |j: usize| j % 40 == 0 && shift > 0.0;
        let x = Matrix::from_fn(120, 200, |row, j| {
            let moved = if is_marker(j) { shift as f32 * f32::from(own.y[row]) } else { 0.0 };
            0.7 * (own.x.column(j)[row] + shared.x.column(j / 10)[row]) + moved
        });
        let results = select(Simulated { x, ..own }.dataset(), words);
        let n_true =
            panel(&results).iter().filter(|name| is_marker(name[1..].parse().unwrap())).count();
        (n_true as f64, (results.panel.len() - n_true) as f64 / results.panel.len().max(1) as f64)
    };
    (0..20).map(of_study).fold((0.0, 0.0), |sum, own| (sum.0 + own.0 / 20.0, sum.1 + own.1 / 20.0))
}

#[test]
fn markers_are_found_within_the_bound() {
    let (n_found, false_share) = discoveries(WORDS, 1.2);
    // The share has a standard error of 0.025.
    assert!(n_found > 4.0 && false_share <= 0.15, "{n_found} {false_share}");
    assert!(discoveries(WORDS, 0.0).1 <= 0.1);
}

#[test]
fn a_looser_bound_finds_more() {
    let [strict, loose] =
        [0.02, 0.3].map(|rate| discoveries(&format!("{WORDS} fdr={rate}"), 0.8).0);
    assert!(strict + 1.0 < loose, "{strict} {loose}");
}

#[test]
fn noise_gives_an_empty_panel_and_no_model_for_any_outcome() {
    let classes = Simulated::new(&[30, 30], 200, 0, 0.0, 1).dataset();
    for dataset in
        OTHER_OUTCOMES.map(|kind| study(kind, [60, 200], 0.0, 1)).into_iter().chain([classes])
    {
        let run = run(dataset, "method=stability folds=3");
        assert!(run.results.panel.is_empty() && run.predictor.is_none());
        assert_ne!(run.results.has_signal(), Some(true));
    }
}

#[test]
fn the_markers_of_a_number_and_of_survival_are_found() {
    for kind in OTHER_OUTCOMES {
        let results = select(study(kind, [200, 100], 1.0, 2), WORDS);
        let mut found = panel(&results);
        found.sort_unstable();
        assert_eq!(found, ["f0", "f1", "f2"], "{kind:?}");
    }
}

#[test]
fn risks_that_are_all_alike_make_one_point_of_calibration() {
    let results =
        select(Simulated::new(&[30, 30], 200, 0, 0.0, 1).dataset(), "method=stability fdr=0.001");
    let points = results.validation.unwrap().risks.unwrap().calibration;
    assert_eq!(points.iter().map(|(_, share)| share.estimate).collect::<Vec<_>>(), [0.5]);
}
