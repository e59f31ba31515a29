//! Whole runs, from a data set to its results.

mod compare;
mod contract;
mod default;
mod design;
mod new_cohort;
mod outcomes;
mod properties;
mod rf_rfe;
mod stability;
mod stored;
mod transfer;
mod verdicts;

use markersift_core::data::Annotation;
use markersift_core::random::Seed;
use markersift_core::settings::Method;
use markersift_core::simulate::Simulated;
use markersift_core::{
    Dataset, Goal, Matrix, Monitor, OutcomeKind, Plan, Result, Results, Run, Settings,
};

const OTHER_OUTCOMES: [OutcomeKind; 2] = [OutcomeKind::Numeric, OutcomeKind::Survival];

fn settings(goal: Goal, words: &str) -> Result<Settings> {
    settings_for(OutcomeKind::Classes, goal, words)
}

/// Reads `name=value` words. Forests are small and there is one repeat, unless the words say otherwise.
fn settings_for(outcome: OutcomeKind, goal: Goal, words: &str) -> Result<Settings> {
    let mut given: Vec<_> = words
        .split_whitespace()
        .map(|word| word.split_once('=').unwrap_or((word, "true")))
        .collect();
    for saving in [("trees", "60"), ("repeats", "1")] {
        let with = [&given[..], &[saving]].concat();
        if !words.contains(saving.0) && Settings::parse_for(outcome, goal, &with).is_ok() {
            given = with;
        }
    }
    Settings::parse_for(outcome, goal, &given)
}

fn plan(dataset: Dataset, words: &str) -> Result<Plan> {
    let settings = settings_for(dataset.outcome, Goal::Select, words)?;
    Plan::new(dataset, settings)
}

fn run(dataset: Dataset, words: &str) -> Run {
    plan(dataset, words)
        .and_then(|plan| plan.run(1, &Monitor::default()))
        .unwrap_or_else(|error| panic!("{words}: {error}"))
}

fn select(dataset: Dataset, words: &str) -> Results {
    run(dataset, words).results
}

fn refusal(dataset: Dataset, words: &str) -> String {
    plan(dataset, words).err().expect("a refusal").to_string()
}

/// `words`, for each method.
fn each_method(words: &str) -> impl Iterator<Item = String> {
    Method::all().map(move |method| format!("method={method} {words}"))
}

fn score(results: &Results) -> f64 {
    results.score().unwrap().estimate
}

fn mean_score(seeds: u64, results: impl Fn(u64) -> Results) -> f64 {
    (0..seeds).map(|seed| score(&results(seed))).sum::<f64>() / seeds as f64
}

fn panel(results: &Results) -> Vec<&str> {
    results.panel.iter().map(|row| row.feature.as_str()).collect()
}

fn column<T: ToString>(name: &str, n: usize, value: impl Fn(usize) -> T) -> Annotation {
    Annotation { name: name.into(), values: (0..n).map(|row| value(row).to_string()).collect() }
}

fn signal(x: &Matrix, row: usize) -> f64 {
    f64::from(x.column(0)[row] - x.column(1)[row] + x.column(2)[row])
}

/// Normal features whose [`signal`], times `strength`, adds to a number or to a log hazard. A third is censored.
fn study(outcome: OutcomeKind, [n, p]: [usize; 2], strength: f64, seed: u64) -> Dataset {
    let (mut dataset, mut rng) =
        (Simulated::new(&[n], p, 0, 0.0, seed).dataset(), Seed(seed).rng());
    let signals: Vec<f64> =
        (0..n).map(|row| strength * signal(&dataset.table.values, row)).collect();
    let draws: Vec<[f64; 3]> =
        (0..n).map(|_| [rng.normal(), -rng.unit().ln(), -2.0 * rng.unit().ln()]).collect();
    let death = |row: usize| draws[row][1] / signals[row].exp();
    dataset.labels = column("y", n, |row| signals[row] + draws[row][0]);
    if outcome == OutcomeKind::Survival {
        dataset.labels = column("event", n, |row| death(row) < draws[row][2]);
        dataset.times = Some(column("time", n, |row| death(row).min(draws[row][2])));
    }
    Dataset { outcome, ..dataset }
}

fn mentions(lines: &[String], words: &str) -> bool {
    lines.iter().filter(|line| line.contains(words)).count() == 1
}
