//! Numbers and survival against R's survival 3.8 and glmnet 5.0, and scikit-survival 0.28, on one table with many ties.

use markersift_core::data::{Scores, View};
use markersift_core::learn::regressor::Regressor;
use markersift_core::learn::ridge::Ridge;
use markersift_core::learn::{Learner, Model};
use markersift_core::linear::Path;
use markersift_core::metrics::{Evaluation, OutOfFold};
use markersift_core::schema::Metric;
use markersift_core::target::{Numeric, Survival, Target, Training};
use markersift_core::transform::scale::Scaling;
use markersift_core::{Context, Matrix};

const N: usize = 40;

fn value(i: usize, j: usize) -> f64 {
    ((i * (7 + 4 * j) + 3 * j * j + i * i % (5 + j)) % 23) as f64 - 11.0
}

fn table() -> Matrix {
    Matrix::from_fn(N, 6, |i, j| value(i, j) as f32)
}

fn survival(horizon: f64) -> Target {
    let time = |i| {
        (i * 5 % 13) as f64
            + 6.0 * f64::from(value(i, 0) < 0.0)
            + 3.0 * f64::from(value(i, 1) > 3.0)
    };
    Target::Survival(Survival::new(
        (0..N).map(time).collect(),
        (0..N).map(|i| i % 4 != 1).collect(),
        horizon,
    ))
}

fn numeric() -> Target {
    Target::Numeric(Numeric::new(
        (0..N).map(|i| value(i, 0) - 0.5 * value(i, 1) + (i * 3 % 7) as f64).collect(),
    ))
}

/// The first feature as the risk score, with a risk and a group that follow from it.
fn predictions() -> OutOfFold {
    let row = |i| [value(i, 0), (value(i, 0) + 12.0) / 24.0, f64::from(value(i, 0) >= 0.0)];
    OutOfFold::of_one_model(Scores::new(3, (0..N).flat_map(row).collect()))
}

fn assert_near(got: impl IntoIterator<Item = f64>, expected: &[f64], tolerance: f64) {
    let got: Vec<f64> = got.into_iter().collect();
    let is_near = got.len() == expected.len()
        && got.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance);
    assert!(is_near, "{got:?} against {expected:?}");
}

#[test]
fn covariates_get_the_coefficients_of_coxph_in_any_order_of_rows() {
    let (x, units) = (table(), Matrix::from_fn(4, 3, |row, j| f32::from(row == j + 1)));
    let data = Training {
        n_covariates: 3,
        ..Training::of(View::new(&x).with_columns(&[0, 1, 2]), survival(9.0))
    };
    for rows in [(0..N).collect::<Vec<_>>(), (0..N).rev().collect()] {
        let learner =
            Regressor { linear: Some(Ridge { scalings: &[Scaling::Standard] }), forest: None };
        let scores = learner
            .fit(&data.with_rows(&rows), &Context::new(0))
            .unwrap()
            .scores(&View::new(&units));
        let coefficients = (1..4).map(|row| scores.row(row)[0] - scores.row(0)[0]);
        assert_near(coefficients, &[0.188_271, -0.046_668, -0.023_708], 1e-5);
    }
}

#[test]
fn paths_equal_glmnet() {
    let x = table();
    let [cox, squares] = [survival(9.0), numeric()].map(|y| Training::of(View::new(&x), y));
    let with_covariate = Training { n_covariates: 1, ..cox.with_features(&[1, 2, 3, 4, 5, 0]) };
    for (data, l1_ratio, steps, lambda, expected) in [
        (&cox, 1.0, 20, 0.071_233_7, [0.9801, -0.1299, -0.0868, 0.0821, 0.0, -0.1501]),
        (&cox, 0.5, 20, 0.142_467_3, [0.7884, -0.0697, -0.0590, 0.0408, 0.0, -0.1408]),
        (&cox, 0.0, 80, 0.268_190_2, [0.6958, -0.0849, -0.1144, 0.0929, 0.0110, -0.1874]),
        (&squares, 1.0, 20, 0.132_532_6, [0.7982, -0.2723, 0.0, 0.0, 0.0, 0.0]),
        (&squares, 0.5, 20, 0.265_065_2, [0.6896, -0.2126, 0.0, 0.0, 0.0, 0.0]),
        (&with_covariate, 1.0, 10, 0.076_644_1, [-0.1942, -0.1042, 0.1260, 0.0, -0.1347, 1.2259]),
    ] {
        let (context, mut coefficients) = (Context::new(0), [0.0; 6]);
        let mut path = Path::new(data, l1_ratio, &context).unwrap();
        assert!((0..steps).all(|_| path.advance(&context).unwrap()));
        path.coefficients().for_each(|(feature, _, value)| coefficients[feature] = value);
        assert_near([path.lambda()], &[lambda], 1e-4);
        assert_near(coefficients, &expected, 2e-3);
    }
}

#[test]
fn a_path_ends_early_on_a_feature_that_orders_the_deaths() {
    let x = Matrix::from_fn(N, 6, |i, j| if j == 0 { -(i as f32) } else { value(i, j) as f32 });
    let y = Survival::new((0..N).map(|i| i as f64).collect(), vec![true; N].into(), 9.0);
    let mut path =
        Path::new(&Training::of(View::new(&x), Target::Survival(y)), 1.0, &Context::new(0))
            .unwrap();
    let steps =
        std::iter::from_fn(|| path.advance(&Context::new(0)).unwrap().then_some(())).count();
    assert!(steps < 99 && path.coefficients().all(|(.., value)| value.is_finite()), "{steps}");
    assert!(path.coefficients().any(|(feature, _, value)| feature == 0 && value > 10.0));
}

/// It was given each censoring just after any events of its time, since it weights tied events too heavily.
#[test]
fn metrics_equal_scikit_survival_and_are_undefined_past_the_follow_up() {
    let scores = |horizon| {
        let y = survival(horizon);
        y.kind()
            .metrics()
            .iter()
            .filter_map(|metric| metric.score(&y, &predictions()))
            .collect::<Vec<_>>()
    };
    assert_near(scores(9.0), &[0.761_101_243, 0.753_564_470, 0.801_425_880, 0.192_358_743], 1e-8);
    assert_near(scores(18.0), &[0.761_101_243, 0.753_564_470], 1e-8);
}

#[test]
fn risk_groups_equal_coxph_and_survfit_on_a_new_cohort() {
    let (y, groups) = (survival(9.0), (0..N as u32).collect::<Vec<_>>());
    let evaluation = Evaluation::of_new_samples(&y, &groups);
    let groups = evaluation.risk_groups(&predictions(), None).unwrap();
    let ratio = groups.hazard_ratio.map(f64::ln);
    assert_near(
        [ratio.estimate, (ratio.high - ratio.estimate) / 1.959_964],
        &[1.320_747, 0.420_617],
        1e-5,
    );
    assert_near([groups.p_value], &[8.6757e-4], 1e-7);
    assert_eq!(
        [groups.low, groups.high].map(|own| (own.n_events, own.median)),
        [(14, Some(13.0)), (16, Some(9.0))]
    );
}

#[test]
fn pairs_are_counted_within_folds_and_never_flipped() {
    let y = Target::Survival(Survival::new(
        [1.0, 2.0, 3.0, 4.0, 5.0].into(),
        vec![true; 5].into(),
        9.0,
    ));
    let score = |folds: [usize; 5], risks: [f64; 5]| {
        let held_out = OutOfFold {
            folds: folds.into(),
            ..OutOfFold::of_one_model(Scores::new(1, risks.into()))
        };
        Metric::Concordance.score(&y, &held_out)
    };
    assert_eq!(score([0, 0, 1, 1, 1], [2.0, 1.0, 9.0, 8.0, 7.0]), Some(1.0));
    assert_eq!(score([0, 0, 1, 1, 1], [2.0, 1.0, 7.0, 8.0, 9.0]), Some(0.25));
    assert_eq!(score([0; 5], [1.0, 2.0, 3.0, 4.0, 5.0]), Some(0.0));
    assert_eq!(score([0, 1, 2, 3, 4], [0.0; 5]), None);
}

#[test]
fn an_interval_and_a_difference_follow_from_the_change_with_each_weight() {
    let (groups, held_out) = ((0..N as u32).collect::<Vec<_>>(), [predictions()]);
    let tied = [OutOfFold::of_one_model(Scores::new(3, vec![0.0; 3 * N]))];
    for y in [survival(9.0), numeric()] {
        let gain = |row: usize, step: f64| {
            let weights: Vec<f64> =
                (0..N).map(|own| if own == row { 1.0 + step } else { 1.0 }).collect();
            let [own, other] = [&held_out, &tied]
                .map(|own| Metric::headline(&y).weighted_score(&y, &own[0], &weights).unwrap());
            own - other
        };
        // The difference allows for one more disagreement than was seen.
        let variance: f64 =
            (0..N).map(|row| ((gain(row, 1e-5) - gain(row, -1e-5)) / 2e-5).powi(2)).sum();
        let difference = Evaluation::of_new_samples(&y, &groups).difference(
            Metric::headline(&y),
            &held_out,
            &tied,
        );
        assert_near(
            [difference.estimate, (difference.high - difference.estimate) / 1.959_964],
            &[gain(0, 0.0), (variance + (N as f64).powi(-2)).sqrt()],
            1e-7,
        );
    }
}
