//! IEFS from its selection to its vote.

use std::collections::BTreeSet;

use markersift_core::Context;
use markersift_core::learn::knn::Knn;
use markersift_core::learn::one_vs_rest::{ClassVote, OneVsRest};
use markersift_core::learn::{Learner, Model, OnPanel};
use markersift_core::resample::Sampler;
use markersift_core::select::filter::Filter;
use markersift_core::select::iefs::Iefs;
use markersift_core::select::{Selection, Selector, Size, fcbf::Fcbf, mi::Mi, mrmr::Mrmr};
use markersift_core::simulate::Simulated;
use markersift_core::target::{Balance, Training};

const SAMPLERS: [Sampler; 3] = [Sampler::Smote, Sampler::Under, Sampler::None];

fn select(
    data: &Training,
    sampler: Sampler,
    filter: impl Filter + PartialEq,
    rounds: usize,
    depth: usize,
) -> Selection {
    let iefs = Iefs { sampler, filter, rounds, originals_only: false };
    iefs.select(data, depth, &Context::new(1)).unwrap()
}

fn fit(data: &Training, selection: &Selection, size: Size, vote: ClassVote) -> impl Model + use<> {
    let learner = OneVsRest {
        learner: Knn { neighbours: 3 },
        vote,
        problems: selection.class_problems(size),
    };
    OnPanel { panel: selection.panel(size), learner, on_ranks: false }
        .fit(&data.weighted(Balance::None), &Context::new(1))
        .unwrap()
}

#[test]
fn each_class_gets_its_own_markers_and_new_rows_are_told_apart() {
    for sizes in [&[40, 12, 8][..], &[40, 8]] {
        let [train, test] = [1, 2].map(|seed| Simulated::new(sizes, 100, 6, 5.0, seed));
        for (sampler, rounds) in SAMPLERS.into_iter().flat_map(|s| [(s, 1), (s, 4)]) {
            let selection = select(&train.training(), sampler, Mi::default(), rounds, 2);
            let panel = selection.panel(Size::PerClass(2));
            let marks: Vec<u8> =
                panel.iter().filter_map(|&feature| selection.marked_class(feature)).collect();
            assert!(panel.iter().all(|&feature| feature < 6));
            if sizes.len() == 2 {
                assert_eq!(marks, [1, 1]);
            } else {
                assert_eq!(marks, [0, 1, 2, 0, 1, 2]);
                assert!(panel.iter().zip(&marks).all(|(f, &class)| f % 3 == usize::from(class)));
            }
            for vote in [ClassVote::Score, ClassVote::Hard] {
                let model = fit(&train.training(), &selection, Size::PerClass(2), vote);
                assert!(model.is_sound(100, sizes.len()) && !model.is_sound(1, sizes.len()));
                assert_eq!(model.scores(&test.training().x).predicted(), test.y);
            }
        }
    }
}

#[test]
fn a_row_that_no_model_claims_gets_the_class_shares() {
    let table = Simulated::new(&[10, 30, 10], 3, 3, 20.0, 1);
    let selection = select(&table.training(), Sampler::Smote, Mi::default(), 1, 1);

    let model = fit(&table.training(), &selection, Size::PerClass(1), ClassVote::Hard);
    let unmarked = Simulated::new(&[1], 3, 0, 0.0, 2);
    assert_eq!(model.scores(&unmarked.training().x).rows().next().unwrap(), [0.2, 0.6, 0.2]);
}

#[test]
fn every_class_uses_the_covariates() {
    let mut table = Simulated::new(&[20, 10, 5], 3, 0, 0.0, 1);
    (0..3).for_each(|column| table.x.column_mut(column).fill(1.0));
    let selection = select(&table.training(), Sampler::Smote, Mi::default(), 1, 3);
    table.x.push_column(&table.y.iter().map(|&class| class.into()).collect::<Vec<_>>());
    let data = Training { n_covariates: 1, ..table.training() };
    assert_eq!(
        fit(&data, &selection, Size::Total(3), ClassVote::Score).scores(&data.x).predicted(),
        table.y
    );
}

#[test]
fn a_total_size_is_exact_and_one_deep_selection_serves_all_sizes() {
    let table = Simulated::new(&[30, 10, 1, 2, 12], 80, 20, 2.0, 1);
    let data = table.training();
    for sampler in SAMPLERS {
        let at_depth = |depth| {
            [
                select(&data, sampler, Mrmr::default(), 1, depth),
                select(&data, sampler, Fcbf::default(), 1, depth),
            ]
        };
        let deep = at_depth(80);
        for size in [1, 3, 5, 12, 60] {
            for (deep, shallow) in deep.iter().zip(at_depth(size)) {
                for size in [Size::Total(size), Size::PerClass(size)] {
                    assert_eq!(
                        (deep.panel(size), deep.class_problems(size)),
                        (shallow.panel(size), shallow.class_problems(size))
                    );
                }
                let problems = deep.class_problems(Size::Total(size));
                assert!(problems.iter().all(|own| !own.columns.is_empty()));
                let used: BTreeSet<usize> =
                    problems.into_iter().flat_map(|own| own.columns).collect();
                assert!(used.into_iter().eq(0..size));
            }
        }
        let fcbf = &deep[1];
        let used: BTreeSet<usize> =
            fcbf.class_problems(Size::Own).into_iter().flat_map(|own| own.columns).collect();
        assert!(used.into_iter().eq(0..fcbf.own_size.unwrap()));
    }
}

#[test]
fn the_filter_ranks_the_very_rows_that_the_recipe_gives_later() {
    let table = Simulated::new(&[40, 7], 60, 10, 1.0, 1);
    let selection = select(&table.training(), Sampler::Smote, Mi::default(), 3, 9);
    let own = &selection.by_class[0];
    let rows = own.resampling.apply(&table.training().with_features(&own.ranking), &own.ranking);
    assert_eq!(rows.training().classes().sizes(), [40, 40]);
    assert_eq!(
        Mi::default().select(&rows.training(), 9, &Context::new(0)).unwrap().scores,
        own.scores
    );
}
