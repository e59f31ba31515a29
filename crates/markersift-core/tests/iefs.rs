//! IEFS from its selection to its vote.

use markersift_core::Context;
use markersift_core::balance::Sampler;
use markersift_core::data::Training;
use markersift_core::learn::knn::{Knn, KnnModel};
use markersift_core::learn::one_vs_rest::{OneVsRest, OneVsRestModel, Vote};
use markersift_core::learn::{Learner, Model};
use markersift_core::select::filter::Filter;
use markersift_core::select::iefs::{ClassFeatures, Iefs};
use markersift_core::select::{Selection, Selector, fcbf::Fcbf, mi::Mi, mrmr::Mrmr};
use markersift_core::simulate::Simulated;

const SAMPLERS: [Sampler; 3] = [Sampler::Smote, Sampler::Under, Sampler::None];

fn select(
    data: &Training,
    sampler: Sampler,
    filter: impl Filter + 'static,
    rounds: usize,
    depth: usize,
) -> Selection {
    let iefs = Iefs { sampler, filter: Box::new(filter), rounds, originals_only: false };
    iefs.select(data, depth, &Context::new(1)).unwrap()
}

fn fit(
    data: &Training,
    selection: &Selection,
    features: &ClassFeatures,
    vote: Vote,
) -> OneVsRestModel<KnnModel> {
    let learner = &Knn { neighbours: 3, balanced: false };
    let learner =
        OneVsRest { calibration: None, learner, vote, classes: &selection.by_class, features };
    learner.fit(data, &Context::new(1)).unwrap()
}

#[test]
fn each_class_gets_its_own_markers_and_new_rows_are_told_apart() {
    for sizes in [&[40, 12, 8][..], &[40, 8]] {
        let [train, test] = [1, 2].map(|seed| Simulated::new(sizes, 100, 6, 5.0, seed));
        for (sampler, rounds) in SAMPLERS.into_iter().flat_map(|s| [(s, 1), (s, 4)]) {
            let selection = select(&train.training(), sampler, Mi::default(), rounds, 2);
            let features = ClassFeatures::per_class(&selection, Some(2));
            let panel = &features.panel;
            assert!(panel.iter().all(|&feature| feature < 6));
            if sizes.len() == 2 {
                assert_eq!(features.marks, [1, 1]);
            } else {
                assert_eq!(features.marks, [0, 1, 2, 0, 1, 2]);
                assert!(
                    panel
                        .iter()
                        .zip(&features.marks)
                        .all(|(f, &class)| f % 3 == usize::from(class))
                );
            }
            for vote in [Vote::Score, Vote::Hard] {
                let model =
                    fit(&train.training().with_features(panel), &selection, &features, vote);
                assert!(
                    model.is_sound(panel.len(), sizes.len()) && !model.is_sound(1, sizes.len())
                );
                assert_eq!(
                    model.scores(&test.training().x.with_columns(panel)).predicted(),
                    test.y
                );
            }
        }
    }
}

#[test]
fn a_row_that_no_model_claims_gets_the_class_shares() {
    let table = Simulated::new(&[10, 30, 10], 3, 3, 20.0, 1);
    let selection = select(&table.training(), Sampler::Smote, Mi::default(), 1, 1);
    let features = ClassFeatures::per_class(&selection, Some(1));
    let model =
        fit(&table.training().with_features(&features.panel), &selection, &features, Vote::Hard);
    let unmarked = Simulated::new(&[1], 3, 0, 0.0, 2);
    assert_eq!(model.scores(&unmarked.training().x).rows().next().unwrap(), [0.2, 0.6, 0.2]);
}

#[test]
fn every_class_uses_the_covariates() {
    let mut table = Simulated::new(&[20, 10, 5], 3, 0, 0.0, 1);
    (0..3).for_each(|column| table.x.column_mut(column).fill(1.0));
    let selection = select(&table.training(), Sampler::Smote, Mi::default(), 1, 3);
    table.x.push_column(&table.y.iter().map(|&class| class.into()).collect::<Vec<_>>());
    let (data, features) = (table.training(), ClassFeatures::in_total(&selection, 3));
    assert_eq!(fit(&data, &selection, &features, Vote::Score).scores(&data.x).predicted(), table.y);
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
                let features = ClassFeatures::in_total(deep, size);
                assert_eq!(features, ClassFeatures::in_total(&shallow, size));
                assert!(features.by_class.iter().all(|own| !own.is_empty()));
                let mut used = features.by_class.concat();
                used.sort_unstable();
                used.dedup();
                assert!(used.len() == size && used.iter().all(|f| features.panel.contains(f)));
                let per_class = |selection| ClassFeatures::per_class(selection, Some(size));
                assert_eq!(per_class(deep), per_class(&shallow));
            }
        }
        let fcbf = &deep[1];
        assert_eq!(
            ClassFeatures::per_class(fcbf, None).panel,
            fcbf.ranking[..fcbf.own_size.unwrap()]
        );
    }
}

#[test]
fn the_filter_ranks_the_very_rows_that_the_recipe_gives_later() {
    let table = Simulated::new(&[40, 7], 60, 10, 1.0, 1);
    let selection = select(&table.training(), Sampler::Smote, Mi::default(), 3, 9);
    let own = &selection.by_class[0];
    let rows = own.resampling.apply(&table.training().with_features(&own.ranking), &own.ranking);
    assert_eq!(rows.training().class_sizes(), [40, 40]);
    assert_eq!(
        Mi::default().select(&rows.training(), 9, &Context::new(0)).unwrap().scores,
        own.scores
    );
}
