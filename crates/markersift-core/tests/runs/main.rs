//! Whole runs, from a data set to its results.

mod compare;
mod contract;
mod design;
mod new_cohort;
mod properties;
mod rf_rfe;
mod stored;

use markersift_core::data::Annotation;
use markersift_core::settings::Method;
use markersift_core::{Dataset, Goal, Monitor, Plan, Result, Results, Run, Settings};

/// Reads `name=value` words. Forests are small unless the words say otherwise.
fn settings(goal: Goal, words: &str) -> Result<Settings> {
    let given: Vec<_> = words
        .split_whitespace()
        .map(|word| word.split_once('=').unwrap_or((word, "true")))
        .collect();
    let settings = Settings::parse(goal, &given)?;
    let small = Settings::parse(goal, &[&given[..], &[("trees", "60")]].concat());
    Ok(small.ok().filter(|_| !words.contains("trees=")).unwrap_or(settings))
}

fn plan(dataset: Dataset, words: &str) -> Result<Plan> {
    Plan::new(dataset, settings(Goal::Select, words)?)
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
    results.performance.as_ref().unwrap().balanced_accuracy.estimate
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

fn mentions(lines: &[String], words: &str) -> bool {
    lines.iter().filter(|line| line.contains(words)).count() == 1
}
