//! Stored models and results: damaged ones are refused, and none can cause a panic.

use markersift_core::random::Rng;
use markersift_core::target::Observed;
use markersift_core::{Cohort, Predictor, Stored};
use serde_json::{Value, json};

use super::*;

fn dataset() -> Dataset {
    Dataset {
        covariates: vec![column("site", 21, |row| ["a", "b", "c"][row % 3])],
        ..Simulated::new(&[8, 7, 6], 6, 3, 2.0, 1).dataset()
    }
}

#[test]
fn a_cut_or_newer_file_says_so() {
    let Run { results, predictor, .. } = run(dataset(), "method=anova size=2");
    let (model, results) = (predictor.unwrap().to_json(), results.to_json());
    for len in (0..model.len()).step_by(7) {
        assert!(
            Predictor::from_json(&model.as_bytes()[..len])
                .unwrap_err()
                .to_string()
                .contains("not a whole markersift model")
        );
    }
    assert!(
        Predictor::from_json(results.as_bytes()).is_err()
            && Results::from_json(model.as_bytes()).is_err()
    );
    let newer = br#"{"format_version": 3, "anything": "else"}"#;
    assert!(Predictor::from_json(newer).unwrap_err().to_string().contains("format version 3"));
    assert!(Results::from_json(newer).unwrap_err().to_string().contains("upgrade markersift"));
}

/// Changes one random place in a JSON tree.
fn damage(value: &mut Value, rng: &mut Rng) {
    let goes_deeper = rng.below(8) > 0;
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let (at, is_model) = (
                rng.below(fields.len()),
                fields.contains_key("preparation")
                    && fields.contains_key("classifier")
                    && rng.below(2) > 0,
            );
            damage(
                if is_model {
                    &mut fields["classifier"]
                } else {
                    fields.values_mut().nth(at).unwrap()
                },
                rng,
            );
        }
        Value::Array(items) if goes_deeper && !items.is_empty() => {
            let at = rng.below(items.len());
            damage(&mut items[at], rng);
        }
        Value::Array(items) if rng.below(2) == 0 => items.truncate(rng.below(items.len() + 1)),
        Value::Array(items) => items.extend(items.last().cloned()),
        _ => {
            let odd = [
                json!(0),
                json!(1),
                json!(-1),
                json!(3),
                json!(255),
                json!(-300),
                json!(1e300),
                json!(-1e38),
                json!(1u64 << 63),
            ];
            *value = odd[rng.below(odd.len())].clone();
        }
    }
}

#[test]
fn a_damaged_model_is_refused_or_still_predicts() {
    let cases = std::env::var("MARKERSIFT_CASES").map_or(40, |cases| cases.parse().unwrap());
    let (dataset, mut rng, mut outcomes) = (dataset(), Seed(0).rng(), [0, 0]);
    let of_classes = [
        "classifier=blend trees=2",
        "classifier=knn",
        "classifier=svm",
        "classifier=knn method=iefs",
        "method=iefs",
        "portable",
        "reference=f4 log=no trees=2",
    ];
    let of_others = OTHER_OUTCOMES.map(|kind| {
        (
            Dataset { covariates: dataset.covariates.clone(), ..study(kind, [21, 6], 1.0, 1) },
            "trees=2",
        )
    });
    for (dataset, words) in
        of_classes.map(|words| (dataset.clone(), words)).into_iter().chain(of_others)
    {
        let whole = serde_json::to_value(
            run(dataset.clone(), &format!("size=3 no-validation {words}")).predictor,
        )
        .unwrap();
        for _ in 0..20 * cases {
            let mut value = whole.clone();
            (0..=rng.below(2)).for_each(|_| damage(&mut value, &mut rng));
            let cohort = Cohort {
                covariates: &dataset.covariates,
                any_scale: true,
                ..Cohort::new(&dataset.table)
            };
            let fits = Predictor::from_json(value.to_string().as_bytes()).and_then(|model| {
                let width = match model.outcome {
                    OutcomeKind::Classes => model.classes.len(),
                    OutcomeKind::Numeric => 1,
                    OutcomeKind::Survival => 3,
                };
                let observed = Observed {
                    ids: &dataset.table.samples,
                    column: &dataset.labels,
                    times: dataset.times.as_ref(),
                };

                model.validate(cohort, observed, &[], Vec::new())?;
                Ok(model.predict(cohort)?.scores.has_shape(21, width))
            });
            assert!(!matches!(fits, Ok(false)), "{value}");
            outcomes[usize::from(fits.is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > cases), "{outcomes:?}");
}
