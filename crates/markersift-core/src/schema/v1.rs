//! Brings files of format version 1 to version 2.
//!
//! Version 1 left defaults out, and its report took its words from the code. Here are the defaults and the words of
//! release 0.1.0, the only one that wrote it. They are history, and never follow today's.

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Error, Map, Result, Value, json};

use super::{Baseline, Estimate, FileKind, Glossary, PipelineRecord, SizeBy, Verdict};
use crate::message::Note;

const GLOSSARY: &str = include_str!("v1_glossary.json");

/// Each method's own classifier, and the options that it read.
const METHODS: [(&str, &str, &str); 11] = [
    ("consensus", "blend", "trees"),
    ("rf-rfe", "forest", "drop trees tune_candidates"),
    ("iefs", "svm", "sampler filter rounds originals_only vote size_per_class"),
    ("mi", "logistic", "binning bins"),
    ("fcbf", "logistic", "binning bins threshold"),
    ("mrmr", "logistic", "binning bins window"),
    ("jmi", "logistic", "binning bins"),
    ("anova", "logistic", "test"),
    ("svm-rfe", "svm", "drop cost"),
    ("elastic-net", "logistic", "l1_ratio"),
    ("boruta", "forest", "trees"),
];

/// The option that each classifier read.
const CLASSIFIERS: [(&str, &str); 5] = [
    ("forest", "trees"),
    ("blend", "trees"),
    ("knn", "neighbours"),
    ("svm", "cost"),
    ("logistic", "cost"),
];

/// A pipeline with nothing set. Its order is that of the options.
fn defaults() -> Value {
    json!({
        "method": null, "classifier": null, "balance": "classes", "sampler": "smote", "filter": "mi", "rounds": 1,
        "originals_only": false, "vote": "score", "size_per_class": null, "size": null, "rule": null,
        "fold_vote": null, "specificity": null, "inner_folds": 10, "drop": "auto", "trees": 500,
        "tune_candidates": false, "binning": "mdl", "bins": 10, "window": null, "threshold": 0.0,
        "test": "one-vs-rest", "l1_ratio": 0.5, "neighbours": 3, "cost": 1.0,
    })
}

pub(super) fn upgrade(kind: FileKind, mut file: Value) -> Result<Value> {
    match kind {
        FileKind::Model => upgrade_model(&mut file)?,
        FileKind::Result => upgrade_results(&mut file)?,
    }
    file["format_version"] = json!(2);
    Ok(file)
}

fn upgrade_model(model: &mut Value) -> Result<()> {
    #[derive(Deserialize)]
    struct OldModel {
        counted_features: Option<usize>,
        fills: Vec<f32>,
        features: Vec<OldFeature>,
    }
    #[derive(Deserialize)]
    struct OldFeature {
        low: f32,
    }
    let OldModel { counted_features, fills, features } = OldModel::deserialize(&*model)?;
    let counts = counted_features
        .map(|count| json!({ "log-cpm": { "n_features": count, "n_columns": features.len() } }));
    // Cells below detection were refused. They take the least value of training.
    let least = features
        .iter()
        .map(|feature| feature.low)
        .chain(fills.iter().copied().skip(features.len()));
    let undetected: Vec<[f32; 2]> = least.map(|least| [least; 2]).collect();
    model["matches_by_order"] = json!(true);
    model["preparation"] = counts
        .into_iter()
        .chain([json!({ "impute": { "fills": fills, "undetected": undetected } })])
        .collect();
    Ok(())
}

/// The parts of a result that the upgrade reads.
#[derive(Deserialize)]
struct OldResults {
    settings: OldSettings,
    input: OldInput,
    notes: Vec<String>,
    warnings: Vec<String>,
    performance: Option<OldPerformance>,
    validation: Option<OldValidation>,
}

#[derive(Deserialize)]
struct OldPerformance {
    balanced_accuracy: Estimate,
}

#[derive(Deserialize)]
struct OldValidation {
    covariates_alone: Option<Baseline>,
}

#[derive(Deserialize)]
struct OldSettings {
    pipelines: Vec<Map<String, Value>>,
}

#[derive(Deserialize)]
struct OldInput {
    classes: Vec<Value>,
    samples: Vec<Value>,
    counts: bool,
    n_constant: usize,
    n_faint: usize,
}

fn upgrade_results(results: &mut Value) -> Result<()> {
    let OldResults { settings, input, notes, warnings, performance, validation } =
        OldResults::deserialize(&*results)?;
    let chance = 1.0 / input.classes.len() as f64;
    let verdict =
        performance.zip(validation).map(|(own, validation)| match validation.covariates_alone {
            _ if own.balanced_accuracy.low <= chance => Verdict::NoSignal,
            Some(alone) if alone.gain.low <= 0.0 => Verdict::CovariatesOnly,
            _ => Verdict::Signal,
        });
    let pipelines =
        settings.pipelines.into_iter().map(|old| pipeline(old.into(), input.samples.len()));
    let pipelines = json!(pipelines.collect::<Result<Vec<_>>>()?);
    let findings = notes.into_iter().map(Note::info).chain(warnings.into_iter().map(Note::warning));
    let mut set = |parent: &str, key: &str, value: Value| {
        let fields = results.pointer_mut(parent).and_then(Value::as_object_mut);
        fields
            .map(|fields| drop(fields.insert(key.into(), value)))
            .ok_or_else(|| Error::custom("a list stands for an object"))
    };
    set("/settings", "pipelines", pipelines)?;
    set("/settings/protocol", "log", json!(if input.counts { "yes" } else { "no" }))?;
    set("/settings/protocol", "gaps", json!("median"))?;
    set("/settings/protocol", "features", json!(["all"]))?;
    set("/input", "set_aside", json!([]))?;
    set("/input", "scale", json!(if input.counts { "log2(1 + CPM)" } else { "as given" }))?;
    set("", "findings", json!(findings.collect::<Vec<_>>()))?;
    set("", "verdict", json!(verdict))?;
    set("", "preparation", json!(preparation(&input)))?;
    set("", "glossary", json!(serde_json::from_str::<Glossary>(GLOSSARY)?))?;
    set("", "headline", json!({ "metric": "balanced_accuracy", "chance": chance }))
}

fn preparation(&OldInput { counts, n_constant, n_faint, .. }: &OldInput) -> Vec<String> {
    let sentences = [
        (counts, "Counts were put on the scale log2(1 + counts per million).".to_owned()),
        (n_constant > 0, format!("Constant or empty features ({n_constant}) were set aside.")),
        (
            n_faint > 0,
            format!(
                "Since depth differed by class, features with under 10 expected reads at the shallower depth were set aside within each fold ({n_faint} in the final fit)."
            ),
        ),
        (
            true,
            "Any missing value was replaced by the feature's median in the training samples."
                .to_owned(),
        ),
    ];
    sentences.into_iter().filter(|(applies, _)| *applies).map(|(_, sentence)| sentence).collect()
}

fn pipeline(mut old: Value, n_samples: usize) -> Result<PipelineRecord> {
    let unknown = |option: &str| Error::custom(format!("release 0.1.0 had no such {option}"));
    let method = |name: &Value| {
        METHODS.iter().find(|(own, ..)| name == own).ok_or_else(|| unknown("method"))
    };
    let defaults = defaults();
    let names = || defaults.as_object().into_iter().flat_map(Map::keys);
    let given: Vec<&String> = names().filter(|&name| old[name] != defaults[name]).collect();

    let &(name, own_classifier, of_method) = method(&old["method"])?;
    let (ranker, _, of_ranker) = *method(&old[if name == "iefs" { "filter" } else { "method" }])?;
    if old["classifier"].is_null() {
        old["classifier"] = json!(own_classifier);
    }
    let classifier = CLASSIFIERS.iter().find(|(own, _)| old["classifier"] == *own);
    let of_classifier =
        ["classifier", "balance", classifier.ok_or_else(|| unknown("classifier"))?.1];
    let votes = name == "rf-rfe";
    old["fold_vote"] = json!(if votes { "yes" } else { "no" });
    let size_by = size_by(&mut old, votes, ["fcbf", "boruta"].contains(&ranker));
    let tunes = votes || size_by == SizeBy::Curve || !old["specificity"].is_null();

    let was_read = |option: &str| match option {
        _ if old[option].is_null() => false,
        "method" | "size" | "rule" | "specificity" => true,
        "fold_vote" => size_by != SizeBy::PerClass,
        "inner_folds" => tunes,
        "originals_only" if old["sampler"] != "smote" => false,
        "bins" if old["binning"] == "mdl" => false,
        _ => of_method
            .split(' ')
            .chain(of_ranker.split(' '))
            .chain(of_classifier)
            .any(|own| own == option),
    };
    let cap = (if votes { 7500 } else { 2500 } / n_samples.max(1)).max(1);
    let is_capped = tunes && old["inner_folds"].as_u64().is_some_and(|asked| (cap as u64) < asked);
    Ok(PipelineRecord {
        options: names()
            .filter(|name| was_read(name))
            .map(|name| (name.clone(), old[name].clone()))
            .collect(),
        given: given
            .into_iter()
            .filter(|name| was_read(name))
            .map(|name| name.replace('_', "-"))
            .collect(),
        of_classifier: of_classifier.map(str::to_owned).into(),
        size_by,
        most_held_out: is_capped.then_some(cap),
        borrowed_folds: None,
    })
}

/// Also writes in the rule, where the default one was used.
fn size_by(old: &mut Value, votes: bool, chooses_size: bool) -> SizeBy {
    let is_fixed = old["rule"].as_str().is_some_and(|rule| rule.starts_with("fixed"));
    if !old["size_per_class"].is_null() {
        return SizeBy::PerClass;
    } else if !old["size"].is_null() || is_fixed && !votes {
        return SizeBy::Total;
    } else if old["rule"].is_null() && chooses_size {
        return SizeBy::Own;
    } else if old["rule"].is_null() {
        old["rule"] = json!(if votes { "best" } else { "auto" });
    }
    if votes { SizeBy::Vote } else { SizeBy::Curve }
}
