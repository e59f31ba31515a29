//! Random small tables and settings: every run is refused before the work, or gives a sound result.

use markersift_core::random::Rng;
use markersift_core::settings::pipeline_options;
use markersift_core::{Cohort, Predictor, Stored};

use super::*;

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.below(items.len())]
}

fn random_dataset(rng: &mut Rng) -> Dataset {
    let sizes: Vec<usize> =
        (0..2 + rng.below(3)).map(|_| pick(rng, &[1, 3, 3, 4, 5, 6, 9, 14, 20])).collect();
    let mut table = Simulated::new(
        &sizes,
        pick(rng, &[1, 2, 3, 8, 25]),
        2,
        pick(rng, &[0.0, 1.0, 30.0]),
        rng.below(1000) as u64,
    );
    let kinds: [fn(f32) -> f32; 7] = [
        |value| value,
        f32::round,
        |value| f32::from(value > 1.5),
        |_| 3.0,
        |value| value * 1e30,
        |value| value * 1e-30,
        |value| if value < 0.3 { f32::NAN } else { value },
    ];
    let (n, of_column): (_, Vec<_>) =
        (table.y.len(), (0..table.x.n_columns()).map(|_| pick(rng, &kinds)).collect());
    table.x = Matrix::from_fn(n, of_column.len(), |row, j| of_column[j](table.x.column(j)[row]));
    let mut maybe = |name, levels: &dyn Fn(usize) -> usize| {
        (rng.below(5) == 0).then(|| column(name, n, levels))
    };
    let mut dataset = Dataset {
        groups: maybe("patient", &|row| row % (n / 2 + 1)),
        batches: maybe("batch", &|row| row / 7),
        folds: maybe("site", &|row| row % 2),
        covariates: maybe("age", &|row| usize::from(row == 1)).into_iter().collect(),
        ..table.dataset()
    };
    dataset.outcome = pick(
        rng,
        &[OutcomeKind::Classes, OutcomeKind::Classes, OutcomeKind::Numeric, OutcomeKind::Survival],
    );
    let (levels, unit, events) =
        (pick(rng, &[2, 3, 1000]), pick(rng, &[1.0, 1e-20, 1e20]), pick(rng, &[1, 2, 7]));
    let numbers = column("y", n, |row| unit * (row * row % levels) as f64);
    match dataset.outcome {
        OutcomeKind::Classes => {}
        OutcomeKind::Numeric => dataset.labels = numbers,
        OutcomeKind::Survival => {
            (dataset.labels, dataset.times) =
                (column("event", n, |row| row % events == 0), Some(numbers))
        }
    }
    dataset
}

/// Adds random options one by one, and keeps those that apply.
fn random_words(rng: &mut Rng, outcome: OutcomeKind, mut words: String) -> String {
    let numbers = "size=1 size=3 size-per-class=2 rounds=3 rule=one-se rule=fixed:2 rule=within:90 drop=1 drop=50% trees=1 \
        bins=3 window=1 threshold=0.5 neighbours=50 cost=1000 l1-ratio=1 specificity=0.9 tune-candidates originals-only \
        no-validation repeats=2 permutations=1 folds=2 folds=10 inner-folds=3 horizon=1.5";
    let options = pipeline_options().into_iter().skip(1);
    let choices = options.flat_map(|option| {
        option.choices.iter().map(|choice| format!("{}={choice}", option.name)).collect::<Vec<_>>()
    });
    let all: Vec<String> = choices.chain(numbers.split_whitespace().map(str::to_owned)).collect();
    for _ in 0..10 {
        let longer = format!("{words} {}", all[rng.below(all.len())]);
        if settings_for(outcome, Goal::Select, &longer).is_ok() {
            words = longer;
        }
    }
    words
}

#[test]
fn a_plan_that_is_accepted_gives_a_sound_result() {
    let cases = std::env::var("MARKERSIFT_CASES").map_or(40, |cases| cases.parse().unwrap());
    let mut accepted = 0;
    for (case, method) in
        (0..cases).flat_map(|case| each_method("").map(move |method| (case, method)))
    {
        let mut rng = Seed(case).named(&method).rng();
        let dataset = random_dataset(&mut rng);
        let words = random_words(&mut rng, dataset.outcome, method);
        println!("case {case}: {} {words}", dataset.outcome);
        let Ok(plan) = plan(dataset.clone(), &words) else { continue };
        accepted += 1;
        let Run { results, predictor, ranking, .. } = plan.run(1, &Monitor::default()).unwrap();
        assert_eq!(Results::from_json(results.to_json().as_bytes()).unwrap(), results);
        assert_eq!(ranking.len(), dataset.table.features.len());
        assert!(
            results
                .pipeline()
                .get("size")
                .is_none_or(|size| size == results.panel.len().to_string())
        );
        for score in results
            .performance
            .iter()
            .flat_map(|all| dataset.outcome.metrics().iter().filter_map(|&metric| all.get(metric)))
        {
            assert!(
                score.low <= score.estimate
                    && score.estimate <= score.high
                    && (score.low < score.high || dataset.outcome != OutcomeKind::Classes),
                "{score:?}"
            );
        }
        assert_eq!(predictor.is_none(), results.panel.is_empty());
        let Some(predictor) = predictor else { continue };
        let model = Predictor::from_json(predictor.to_json().as_bytes()).unwrap();
        let predictions = model
            .predict(Cohort { covariates: &dataset.covariates, ..Cohort::new(&dataset.table) })
            .unwrap();
        assert!(predictions.scores.rows().all(|row| match dataset.outcome {
            OutcomeKind::Classes =>
                (row.iter().sum::<f64>() - 1.0).abs() < 1e-9 && row.iter().all(|&s| s >= 0.0),
            _ => row[0].is_finite() && row[1..].iter().all(|share| (0.0..=1.0).contains(share)),
        }));
        assert_eq!(model, predictor);
    }
    assert!(accepted > 3 * cases, "only {accepted} plans were accepted");
}
