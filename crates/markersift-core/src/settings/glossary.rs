//! What a run's terms mean in this release. It is stored with the results, and the report takes its words from there.

use super::Method;
use super::classifiers::ClassifierKind;
use super::key::OptionValue;
use super::papers::{NOGUEIRA, TSAMARDINOS, define};
use super::regressors::RegressorKind;

use crate::schema::{Definition, Glossary, OutcomeKind, PipelineRecord};
use crate::tune::Rule;

/// The terms that `pipelines` use, and those of the validation.
pub fn of(outcome: OutcomeKind, pipelines: &[PipelineRecord]) -> Glossary {
    let mut glossary = Glossary::from_iter(
        validation(outcome).map(|(term, definition)| (term.to_owned(), definition)),
    );
    let mut add = |term: String, definition: &dyn Fn() -> Definition| {
        glossary.entry(term).or_insert_with(definition);
    };
    for pipeline in pipelines {
        let named = ["method", "filter"]
            .into_iter()
            .filter_map(|option| Method::parse(&pipeline.get(option)?).ok());
        for method in named.flat_map(|method| method.members().chain([method])) {
            add(format!("method:{method}"), &|| method.definition(outcome));
        }
        if let Some(Ok(kind)) = pipeline.get("classifier").map(|name| ClassifierKind::parse(&name))
        {
            add(format!("classifier:{kind}"), &|| kind.definition());
        }
        if let Some(Ok(kind)) = pipeline.get("regressor").map(|name| RegressorKind::parse(&name)) {
            add(format!("regressor:{kind}"), &|| kind.definition(outcome));
        }
        if let Some(text) = pipeline.get("rule")
            && let Ok(own) = Rule::parse(&text)
        {
            add(format!("rule:{}", text.split(':').next().unwrap_or_default()), &|| {
                define(&rule(own).replace("SCORE", outcome.metrics()[0].title()), &[])
            });
        }
    }
    glossary
}

/// Words that complete "The panel had". SCORE stands for the headline metric.
fn rule(rule: Rule) -> &'static str {
    match rule {
        Rule::Auto => {
            "the smallest size with the highest SCORE (fewer than ten features had to lead by a standard error, or be perfect)"
        }
        Rule::Best => "the smallest size with the highest SCORE",
        Rule::Within(_) => "the smallest size with at least {}% of the highest SCORE",
        Rule::OneSe => "the smallest size within one standard error of the highest mean SCORE",
        Rule::Fixed(_) => "a size of {}",
    }
}

fn validation(outcome: OutcomeKind) -> impl Iterator<Item = (&'static str, Definition)> {
    let interval = "The interval comes from each sample's influence on the score. Its standard error was widened {widening} times for \
        the dependence between folds, by how much models from disjoint halves of the samples disagreed, and its upper end allows for \
        the final model's larger training set.";
    let risk_groups = "Each fold's held-out samples were split at the median risk score of its training samples. The variances of the log-rank \
        test and of the hazard ratio between those groups were doubled for the dependence between folds.";
    let correction = "The score of choosing the best setting was corrected for that choice by bootstrap (Tsamardinos et al. 2018).";
    [
        ("interval", define(interval, &[])),
        (
            "stability",
            define("between disjoint halves of the samples (Nogueira et al. 2018)", &[NOGUEIRA]),
        ),
        ("correction", define(correction, &[TSAMARDINOS])),
    ]
    .into_iter()
    .chain((outcome == OutcomeKind::Survival).then(|| ("risk-groups", define(risk_groups, &[]))))
}
