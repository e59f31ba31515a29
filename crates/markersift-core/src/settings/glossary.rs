//! What a run's terms mean in this release. It is stored with the results, and the report takes its words from there.

use super::Method;
use super::classifiers::ClassifierKind;
use super::key::OptionValue;
use super::papers::{NOGUEIRA, TSAMARDINOS, define};
use crate::metrics::interval::WIDENING;
use crate::schema::{Definition, Glossary, PipelineRecord};
use crate::tune::Rule;

/// The terms that `pipelines` use, and those of the validation.
pub fn of(pipelines: &[PipelineRecord]) -> Glossary {
    let mut glossary =
        Glossary::from(validation().map(|(term, definition)| (term.to_owned(), definition)));
    let mut add = |term: String, definition: &dyn Fn() -> Definition| {
        glossary.entry(term).or_insert_with(definition);
    };
    for pipeline in pipelines {
        let named = ["method", "filter"]
            .into_iter()
            .filter_map(|option| Method::parse(&pipeline.get(option)?).ok());
        for method in named.flat_map(|method| method.members().chain([method])) {
            add(format!("method:{method}"), &|| method.definition());
        }
        if let Some(Ok(kind)) = pipeline.get("classifier").map(|name| ClassifierKind::parse(&name))
        {
            add(format!("classifier:{kind}"), &|| kind.definition());
        }
        if let Some(text) = pipeline.get("rule")
            && let Ok(own) = Rule::parse(&text)
        {
            add(format!("rule:{}", text.split(':').next().unwrap_or_default()), &|| {
                define(rule(own), &[])
            });
        }
    }
    glossary
}

/// Words that complete "The panel had".
fn rule(rule: Rule) -> &'static str {
    match rule {
        Rule::Auto => {
            "the smallest size with the highest balanced accuracy (fewer than ten features had to lead by a standard error, or be perfect)"
        }
        Rule::Best => "the smallest size with the highest balanced accuracy",
        Rule::Within(_) => "the smallest size with at least {}% of the highest balanced accuracy",
        Rule::OneSe => {
            "the smallest size within one standard error of the highest mean balanced accuracy"
        }
        Rule::Fixed(_) => "a size of {}",
    }
}

fn validation() -> [(&'static str, Definition); 3] {
    let interval = format!(
        "The interval combines the classes' Wilson intervals, with standard errors widened {WIDENING} times for the dependence between folds, and its upper end allows for the final model's larger training set."
    );
    let correction = "The score of choosing the best setting was corrected for that choice by bootstrap (Tsamardinos et al. 2018).";
    [
        ("interval", define(&interval, &[])),
        ("stability", define("across folds (Nogueira et al. 2018)", &[NOGUEIRA])),
        ("correction", define(correction, &[TSAMARDINOS])),
    ]
}
