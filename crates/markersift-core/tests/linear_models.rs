//! The linear learners and selectors, against outside references and on awkward tables.
//!
//! The reference values are from scikit-learn and glmnet, run to tight tolerances on the tables that [`table`] makes.

use markersift_core::context::Monitor;
use markersift_core::data::Scores;
use markersift_core::data::View;
use markersift_core::learn::logistic::Logistic;
use markersift_core::learn::svm::Svm;
use markersift_core::learn::{Learner, Model};
use markersift_core::linear::Path;
use markersift_core::select::discriminant::Discriminant;
use markersift_core::select::elastic_net::ElasticNet;
use markersift_core::select::eliminate::Step;
use markersift_core::select::svm_rfe::SvmRfe;
use markersift_core::select::{AnySelector, Selection, Selector};
use markersift_core::simulate::Simulated;
use markersift_core::target::Balance;
use markersift_core::target::Training;
use markersift_core::transform::scale::{Scaler, Scaling};
use markersift_core::{Context, Error, Matrix};
use serde::{Serialize, de::DeserializeOwned};

const SVM: Svm = Svm { cost: 2.0 };
const LOGISTIC: Logistic = Logistic { cost: 0.5, scaling: Scaling::Standard };
const SVM_RFE: SvmRfe = SvmRfe { cost: 1.0, scaling: Scaling::Standard, step: Step::Count(1) };

const LASSO: ElasticNet = ElasticNet { l1_ratio: 1.0 };

fn discriminant() -> AnySelector {
    AnySelector::new(Discriminant).on(Scaling::Standard)
}

fn table(name: &str) -> Simulated {
    let (sizes, n_features): (&[usize], _) = match name {
        "two" => (&[14, 7], 5),
        "three" => (&[14, 9, 6], 8),
        "wide" => (&[9, 6, 5], 60),
        _ => (&[400, 200], 8),
    };
    Simulated::new(sizes, n_features, 3, 1.0, 1)
}

/// The scores of the training rows, by a model that was stored and read back.
fn scores<L>(learner: L, data: &Training) -> Scores
where
    L: Learner<Model: Serialize + DeserializeOwned + PartialEq>,
{
    let fitted = learner.fit(data, &Context::new(0)).unwrap();
    let model: L::Model = serde_json::from_str(&serde_json::to_string(&fitted).unwrap()).unwrap();
    assert!(model == fitted && model.is_sound(data.n_features(), data.classes().count));
    assert!(!model.is_sound(data.n_features() + 1, data.classes().count));
    assert!(!model.is_sound(data.n_features(), data.classes().count + 1));
    assert_eq!(model.scores(&data.x.with_rows(&[])).rows().len(), 0);
    model.scores(&data.x)
}

fn select(selector: &dyn Selector, data: &Training) -> Selection {
    selector.select(data, data.n_features(), &Context::new(0)).unwrap()
}

/// Compares the first, middle and last rows.
#[track_caller]
fn assert_close(scores: Scores, expected: &[f64], tolerance: f64) {
    let rows: Vec<_> = scores.rows().collect();
    let got = [0, rows.len() / 2, rows.len() - 1].map(|row| rows[row]).concat();
    assert_eq!(got.len(), expected.len());
    assert!(got.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance), "{got:?}");
}

#[test]
fn svm_equals_weka_on_a_line() {
    let x = Matrix::new(6, 1, vec![6., 0., 5., 1., 4., 2.]);
    let data = Training::new(View::new(&x), &[1, 0, 1, 0, 1, 0], 2);
    for (row, &x) in scores(Svm { cost: 1.0 }, &data).rows().zip(x.values()) {
        assert!(((row[1] / row[0]).ln() - (f64::from(x) / 3.0 - 1.0)).abs() < 1e-6);
    }
}

#[test]
fn svm_agrees_with_libsvm() {
    let fit = |name| scores(SVM, &table(name).training());
    assert_close(fit("two"), &[0.6885, 0.3115, 0.819, 0.181, 0.3525, 0.6475], 2e-4);
    let three = [0.617, 0.227, 0.156, 0.3083, 0.5367, 0.1551, 0.2447, 0.2119, 0.5433];
    assert_close(fit("three"), &three, 2e-4);
    assert_close(fit("tall"), &[0.9406, 0.0594, 0.7363, 0.2637, 0.0565, 0.9435], 5e-3);
}

#[test]
fn logistic_equals_scikit_learn() {
    let fit = |name| scores(LOGISTIC, &table(name).training());
    assert_close(fit("two"), &[0.8081, 0.1919, 0.9064, 0.0936, 0.3643, 0.6357], 2e-4);
    let three = [0.9099, 0.0663, 0.0238, 0.2197, 0.7607, 0.0196, 0.1617, 0.1488, 0.6895];
    assert_close(fit("three"), &three, 2e-4);
    let wide = [0.8928, 0.0335, 0.0737, 0.0422, 0.9175, 0.0403, 0.0757, 0.022, 0.9023];
    assert_close(fit("wide"), &wide, 2e-4);
}

#[test]
fn eliminations_rank_as_scikit_learn_does() {
    let references: [(_, &[usize]); 4] = [
        ("two", &[0, 1, 3, 2, 4]),
        ("three", &[5, 0, 7, 3, 4, 1, 6, 2]),
        ("wide", &[21, 2, 15, 0, 30, 8, 9, 59, 34, 54]),
        ("tall", &[0, 1, 2, 7, 6, 5, 3, 4]),
    ];
    for (name, by_svm) in references {
        let table = table(name);
        // Interleaving the classes shows that the order of the rows does not matter.
        let mut rows: Vec<usize> = (0..table.y.len()).collect();
        rows.sort_by_key(|row| row % 3);
        let data = table.training().with_rows(&rows);
        assert_eq!(&select(&SVM_RFE, &data).ranking[..by_svm.len()], by_svm, "{name}");
    }
}

#[test]
fn path_equals_glmnet_at_its_eleventh_lambda() {
    let two = [(0, 0, -0.4774), (1, 0, 0.2510)].to_vec();
    let mut wide = vec![(0, 0, 0.0998), (14, 0, 0.1019), (30, 0, 0.4128), (9, 1, -0.1192)];
    wide.extend([(21, 1, 0.1322), (46, 1, -0.0653), (2, 2, 0.0343)]);
    for (name, l1_ratio, lambda, expected) in
        [("two", 0.5, 0.217_977_6, two), ("wide", 1.0, 0.194_049_5, wide)]
    {
        let mut path =
            Path::new(&table(name).training().weighted(Balance::None), l1_ratio, &Context::new(0))
                .unwrap();
        assert!((0..10).all(|_| path.advance(&Context::new(0)).unwrap()));
        assert!((path.lambda() - lambda).abs() < 1e-6);
        assert_eq!(path.coefficients().count(), expected.len());
        for (got, expected) in path.coefficients().zip(expected) {
            assert!(
                (got.0, got.1) == (expected.0, expected.1) && (got.2 - expected.2).abs() < 1e-3
            );
        }
    }
}

#[test]
fn path_stays_optimal_on_heavy_tails_until_the_classes_separate() {
    for (sizes, l1_ratio) in [(&[40, 8][..], 0.5), (&[40, 8], 1.0), (&[30, 12, 3, 1], 0.9)] {
        let normal = Simulated::new(sizes, 25, 4, 1.0, 3);
        let (n, width) = (normal.y.len(), if sizes.len() == 2 { 1 } else { sizes.len() });
        let x = Matrix::from_fn(n, 25, |row, j| (2.0 * normal.x.column(j)[row]).exp());
        let data = Training::new(View::new(&x), &normal.y, sizes.len());
        let share = |&class: &u8| 1.0 / (sizes.len() * sizes[class as usize]) as f64;
        let weights: Vec<f64> = normal.y.iter().map(share).collect();
        let z = Scaler::standard(&data.x, &weights).1;
        let mut path = Path::new(&data, l1_ratio, &Context::new(0)).unwrap();
        while path.advance(&Context::new(0)).unwrap() {
            let mut coefficients = vec![vec![0.0; 25]; width];
            path.coefficients().for_each(|(j, output, value)| coefficients[output][j] = value);
            let mut pulls = vec![vec![0.0; 25]; width];
            for (row, weight) in weights.iter().enumerate() {
                let value = |j: usize| f64::from(z.column(j)[row]);
                let odds = coefficients.iter().zip(path.intercepts()).map(|(w, intercept)| {
                    (intercept + (0..25).map(|j| w[j] * value(j)).sum::<f64>()).min(600.0).exp()
                });
                let odds: Vec<f64> = odds.collect();
                let total = odds.iter().sum::<f64>() + f64::from(width == 1);
                for (output, j) in (0..width).flat_map(|k| (0..25).map(move |j| (k, j))) {
                    let member = normal.y[row] as usize == output + sizes.len() - width;
                    pulls[output][j] +=
                        weight * value(j) * (f64::from(member) - odds[output] / total);
                }
            }
            let (l1, l2) = (path.lambda() * l1_ratio, path.lambda() * (1.0 - l1_ratio));
            for (pull, w) in pulls.concat().into_iter().zip(coefficients.concat()) {
                let excess =
                    if w == 0.0 { pull.abs() - l1 } else { (pull - l2 * w - l1.copysign(w)).abs() };
                assert!(excess < 2e-4, "{excess} at {}", path.lambda());
            }
        }
        assert!(path.coefficients().count() > 10);
    }
}

#[test]
fn a_shorter_path_gives_the_same_first_places() {
    let table = table("wide");
    let full = select(&LASSO, &table.training());
    for depth in [1, 4, 12, 40] {
        let short = LASSO.select(&table.training(), depth, &Context::new(0)).unwrap();
        assert_eq!(short.ranking[..depth], full.ranking[..depth]);
    }
}

#[test]
fn awkward_tables_give_finite_answers_with_constants_last() {
    let distortions: [fn(f32, usize) -> f32; 5] = [
        |value, j| value * [1e-6, 1e9][j % 2] + [0.0, 1e9][j % 2],
        |value, _| value.round().clamp(0.0, 2.0),
        |value, _| if value > 1.3 { (4.0 * value).exp() } else { 0.0 },
        |value, j| if j == 1 { f32::from(value > 3.0) } else { value },
        |_, _| 7.0,
    ];
    let shapes: [(&[usize], usize); 7] = [
        (&[1], 3),
        (&[0, 6], 20),
        (&[1, 1], 9),
        (&[9, 0, 1, 5], 40),
        (&[2; 30], 12),
        (&[12, 12], 1),
        (&[500, 0, 40], 5),
    ];
    for (sizes, p) in shapes {
        let normal = Simulated::new(sizes, p, 4, 6.0, 5);
        for distort in distortions {
            let value = |row, j| if j == 0 { 0.1 } else { distort(normal.x.column(j)[row], j) };
            let x = Matrix::from_fn(normal.y.len(), p, value);
            let data = Training::new(View::new(&x), &normal.y, sizes.len());
            let ranked = Logistic { scaling: Scaling::Rank, ..LOGISTIC };
            for scores in [scores(SVM, &data), scores(LOGISTIC, &data), scores(ranked, &data)] {
                for row in scores.rows() {
                    assert!((row.iter().sum::<f64>() - 1.0).abs() < 1e-9);
                    assert!(row.iter().zip(sizes).all(|(&score, &size)| size > 0 || score == 0.0));
                }
            }
            let constant = |&j: &usize| x.column(j).iter().all(|&value| value == x.column(j)[0]);
            let ridge = ElasticNet { l1_ratio: 0.0 };
            for selector in [&SVM_RFE as &dyn Selector, &discriminant(), &LASSO, &ridge] {
                let Selection { mut ranking, scores, .. } = select(selector, &data);
                assert!(ranking.iter().is_sorted_by_key(constant), "{sizes:?} {scores:?}");
                assert!(scores.iter().all(|score| score.is_finite()) && scores[0] == 0.0);
                ranking.sort_unstable();
                assert!(ranking.into_iter().eq(0..p));
            }
        }
    }
}

#[test]
fn many_rows_find_the_markers_with_the_same_bits_on_any_threads() {
    let table = Simulated::new(&[1900, 150, 150], 240, 3, 1.0, 7);
    let (data, step) = (table.training(), Step::Percent(80.0));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let selections = pool.install(|| {
            [
                select(&SvmRfe { step, ..SVM_RFE }, &data),
                select(&discriminant(), &data),
                LASSO.select(&data, 10, &Context::new(0)).unwrap(),
            ]
        });
        (selections, pool.install(|| scores(LOGISTIC, &data)))
    };
    let one = on(1);
    assert!(one == on(3));
    assert!(one.0.iter().all(|selection| selection.ranking[..3].iter().all(|&j| j < 3)));
}

#[test]
fn every_method_stops_when_cancelled() {
    let (monitor, table) = (Monitor::default(), table("tall"));
    monitor.cancel();
    let (data, context) = (table.training(), Context::monitored(0, monitor));
    for selector in [&SVM_RFE as &dyn Selector, &discriminant(), &LASSO] {
        assert!(matches!(selector.select(&data, 5, &context), Err(Error::Cancelled)));
    }
    assert!(matches!(SVM.fit(&data, &context), Err(Error::Cancelled)));
    assert!(matches!(LOGISTIC.fit(&data, &context), Err(Error::Cancelled)));
}
