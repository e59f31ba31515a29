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
        let is_marker = |j: usize| j.is_multiple_of(40) && shift > 0.0;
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
    assert!(n_found > 4.0 && false_share <= 0.125, "{n_found} {false_share}");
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
        let mut false_share = 0.0;
        for seed in 0..20 {
            let results = select(study(kind, [200, 100], 1.0, seed), WORDS);
            let found = panel(&results);
            assert!(
                ["f0", "f1", "f2"].iter().all(|marker| found.contains(marker)),
                "{kind:?}: {found:?}"
            );
            false_share += (1.0 - 3.0 / found.len() as f64) / 20.0;
        }
        assert!(false_share <= 0.125, "{kind:?}: {false_share}");
    }
}

#[test]
fn risks_that_are_all_alike_make_one_point_of_calibration() {
    let results =
        select(Simulated::new(&[30, 30], 200, 0, 0.0, 1).dataset(), "method=stability fdr=0.001");
    let points = results.validation.unwrap().risks.unwrap().calibration;
    assert_eq!(points.iter().map(|(_, share)| share.estimate).collect::<Vec<_>>(), [0.5]);
}

#[test]
fn noise_keeps_the_bound_with_many_rows_batches_repeated_subjects_and_sparse_values() {
    let plain = |seed| Simulated::new(&[100, 100], 300, 0, 0.0, seed).dataset();
    let in_batches =
        |seed| Dataset { batches: Some(column("batch", 200, |row| row % 3)), ..plain(seed) };
    let repeated = |seed| {
        let mut dataset = plain(seed);
        let x = dataset.table.values.clone();
        dataset.table.values =
            Matrix::from_fn(200, 300, |row, j| x.column(j)[row / 4 * 4] + 0.5 * x.column(j)[row]);
        Dataset { groups: Some(column("subject", 200, |row| row / 4)), ..dataset }
    };
    let sparse = |seed| {
        let mut dataset = Simulated::new(&[88, 12], 600, 0, 0.0, seed).dataset();
        dataset
            .table
            .values
            .values_mut()
            .iter_mut()
            .for_each(|value| *value = (*value - 1.5).max(0.0));
        dataset
    };
    let designs: [&dyn Fn(u64) -> Dataset; 4] = [&plain, &in_batches, &repeated, &sparse];
    for (place, design) in designs.into_iter().enumerate() {
        let n_claims =
            (0..40).filter(|&seed| !select(design(seed), WORDS).panel.is_empty()).count();
        assert!(n_claims <= 5, "design {place}: {n_claims}");
    }
}

#[test]
fn markers_are_found_in_a_narrow_table_and_among_many_classes() {
    for (sizes, n_features, shift) in [(&[100; 2][..], 4, 1.5), (&[6; 12], 100, 5.0)] {
        let n_markers = sizes.len().max(4);
        let results =
            select(Simulated::new(sizes, n_features, n_markers, shift, 1).dataset(), WORDS);
        assert_eq!(results.panel.len(), n_markers);
    }
}

#[test]
fn what_would_undo_the_bound_is_refused() {
    for words in ["method=stability portable", "method=stability fold-vote=yes"] {
        assert!(
            refusal(Simulated::new(&[20, 20], 30, 2, 1.0, 1).dataset(), words)
                .contains("lose its bound")
        );
    }
}
