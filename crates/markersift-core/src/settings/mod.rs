//! Options as users type them, read once into typed settings. Every default is stated here, for every front end.

mod classifiers;
mod glossary;
mod grid;
mod key;
mod keys;
mod methods;
mod papers;
mod pipeline;
mod reader;
mod regressors;

pub use key::OptionInfo;
pub use keys::{label_options, pipeline_options, protocol_options, value_options};
pub use methods::Method;

use crate::error::closest;
use crate::message;
use crate::message::{option, switch};
use crate::schema::{
    Glossary, Goal, LabelOptions, OutcomeKind, PipelineRecord, Protocol, SettingsRecord,
};
use crate::transform::within::WithinSample;
use crate::tune::Pipeline;
use crate::{Error, Result};
use keys::{
    BARE, CLASSES, COUNTS, CT, EVENT_VALUE, FEATURES, FOLDS, GAPS, HORIZON, LEARNING_CURVE, LOG,
    MERGE, NO_VALIDATION, PERMUTATIONS, PORTABLE, POSITIVE, PREVALENCE, REFERENCE, REPEATS, SEED,
};
use reader::{Given, Purpose, Reader};

/// All that decides a run's result, apart from the data.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// What the run is for.
    pub goal: Goal,
    /// The validation.
    pub protocol: Protocol,
    /// The kind of outcome that the pipelines were made for.
    outcome: OutcomeKind,
    /// How to read the outcome.
    pub labels: LabelOptions,
    /// The pipelines. `select` has one.
    pub(crate) pipelines: Vec<Pipeline>,
    /// What each of them read.
    records: Vec<PipelineRecord>,
    /// The options of the protocol that the user set.
    given: Vec<&'static str>,
}

impl Settings {
    /// Reads the options of a run on classes as users type them, by their command-line names without the dashes.
    ///
    /// For [`Goal::Compare`] a pipeline's option may hold a list (`a,b`) or a range (`5:100:5`), and the lists are
    /// crossed. `classes` and `merge` may be given repeatedly. An option that nothing uses is an error.
    pub fn parse(goal: Goal, given: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Self> {
        Self::parse_for(OutcomeKind::Classes, goal, given)
    }

    /// The same for any kind of outcome, which settles the defaults and the options that apply.
    pub fn parse_for(
        outcome: OutcomeKind,
        goal: Goal,
        given: &[(impl AsRef<str>, impl AsRef<str>)],
    ) -> Result<Self> {
        let typed: Vec<(&str, &str)> =
            given.iter().map(|(name, text)| (name.as_ref(), text.as_ref())).collect();
        typed.iter().try_for_each(|(name, _)| check_known(name))?;
        let mut of_protocol = Given::new(&typed, &[protocol_options(), value_options()].concat());
        let [features, mut reference] = [FEATURES.name, REFERENCE.name].map(|name| {
            let lists = of_protocol.take(name);
            lists
                .iter()
                .flat_map(|list| list.split(','))
                .map(|name| name.trim().to_owned())
                .collect::<Vec<_>>()
        });
        reference.sort();
        reference.dedup();
        of_protocol.check_single("it takes one value")?;
        let protocol = read_protocol(
            &mut Reader::new(Purpose { outcome, within: None }, &of_protocol, Vec::new()),
            features,
            reference,
        )?;
        let labels = read_labels(outcome, Given::new(&typed, &label_options()))?;
        let (pipelines, records) = grid::cross(
            Purpose { outcome, within: within_sample(&protocol) },
            goal,
            Given::new(&typed, &pipeline_options()),
        )?
        .into_iter()
        .unzip();
        let settings = Self {
            goal,
            protocol,
            outcome,
            labels,
            pipelines,
            records,
            given: of_protocol.names().collect(),
        };
        settings.check()?;
        Ok(settings)
    }

    /// Refuses data with another kind of outcome than the settings were read for.
    pub(crate) fn check_outcome(&self, of_data: OutcomeKind) -> Result<()> {
        let (own, of_data) = (self.outcome.title(), of_data.title());
        let problem = || {
            format!(
                "the settings are for {own}, and the data have {of_data}; use Settings::parse_for"
            )
        };
        (own == of_data).then_some(()).ok_or_else(|| Error::data(problem()))
    }

    /// Whether the user set this option of the protocol.
    pub(crate) fn is_given(&self, name: &str) -> bool {
        self.given.contains(&name)
    }

    /// Refuses a protocol that cannot be run, however its fields were set.
    pub(crate) fn check(&self) -> Result<()> {
        let Protocol { folds, repeats, no_validation, permutations, .. } = self.protocol;
        let (compares, require) =
            (self.goal == Goal::Compare, |holds: bool, name: &str, problem: &str| {
                if holds { Ok(()) } else { Err(Error::setting(name, problem)) }
            });
        FOLDS.check(&folds).and(REPEATS.check(&repeats)).and(PERMUTATIONS.check(&permutations))?;
        let mut of_validation =
            [FOLDS.name, REPEATS.name, PERMUTATIONS.name, LEARNING_CURVE.name].into_iter();
        if let Some(name) = of_validation.find(|name| no_validation && self.is_given(name)) {
            return Err(Error::setting(
                name,
                message!["it does not go with ", switch(NO_VALIDATION.name)],
            ));
        }
        require(
            !(compares && no_validation),
            NO_VALIDATION.name,
            "compare has nothing to show without validation",
        )?;
        require(permutations == 0 || !compares, PERMUTATIONS.name, "it applies to select only")?;
        require(
            !(self.protocol.learning_curve && compares),
            LEARNING_CURVE.name,
            "it applies to select only",
        )?;
        require(
            !(self.protocol.bare && self.protocol.prevalence.is_some()),
            PREVALENCE.name,
            "a bare run gives no risks",
        )?;
        require(self.pipelines.len() == 1 || compares, "method", "select takes one pipeline")
    }

    /// The settings as `results.json` holds them, and what their words mean.
    pub(crate) fn record(&self) -> (SettingsRecord, Glossary) {
        let record = |(pipeline, record): (&Pipeline, &PipelineRecord)| {
            let capped = pipeline.search.inner.filter(|inner| inner.most_held_out < inner.asked);
            PipelineRecord {
                most_held_out: capped.map(|inner| inner.most_held_out),
                borrowed_folds: pipeline.search.inner.and_then(|inner| inner.borrowed),
                ..record.clone()
            }
        };
        let pipelines = self.pipelines.iter().zip(&self.records).map(record).collect();
        let (goal, protocol, labels) = (self.goal, self.protocol.clone(), self.labels.clone());
        (
            SettingsRecord { goal, protocol, labels, pipelines },
            glossary::of(self.outcome, &self.records),
        )
    }

    /// What each pipeline read.
    pub(crate) fn records(&self) -> &[PipelineRecord] {
        &self.records
    }
}

/// What a portable model compares its features with.
pub(crate) fn within_sample(protocol: &Protocol) -> Option<WithinSample> {
    protocol.portable.then_some(match protocol.reference.len() {
        0 => WithinSample::Ranks,
        count => WithinSample::Reference(count),
    })
}

fn check_known(name: &str) -> Result<()> {
    let all = [label_options(), value_options(), protocol_options(), pipeline_options()].concat();
    if all.iter().any(|option| option.name == name) {
        return Ok(());
    }
    let hint = closest(name, all.iter().map(|option| option.name))
        .map(|close| message![" (did you mean ", option(close), "?)"]);
    Err(Error::setting(name, message!["there is no such option", hint.unwrap_or_default()]))
}

fn read_protocol(
    options: &mut Reader,
    features: Vec<String>,
    reference: Vec<String>,
) -> Result<Protocol> {
    Ok(Protocol {
        folds: options.get(&FOLDS)?,
        repeats: options.get_or(&REPEATS, 1)?,
        no_validation: options.get(&NO_VALIDATION)?,
        permutations: options.get(&PERMUTATIONS)?,
        counts: options.get(&COUNTS)?,
        log: options.get(&LOG)?,
        gaps: options.get(&GAPS)?,
        features,
        ct: options.get(&CT)?,
        portable: options.get(&PORTABLE)? || !reference.is_empty(),
        reference,
        bare: options.get(&BARE)?,
        prevalence: options.maybe(&PREVALENCE)?,
        learning_curve: options.get(&LEARNING_CURVE)?,
        seed: options.get(&SEED)?,
    })
}

fn read_labels(outcome: OutcomeKind, mut given: Given) -> Result<LabelOptions> {
    let applies = |name: &&str| match [EVENT_VALUE.name, HORIZON.name].contains(name) {
        true => outcome == OutcomeKind::Survival,
        false => outcome == OutcomeKind::Classes,
    };
    if let Some(name) = given.names().find(|name| !applies(name)) {
        return Err(Error::setting(name, format!("it does not apply to {}", outcome.title())));
    }
    let [classes, merge, event_values] =
        [CLASSES.name, MERGE.name, EVENT_VALUE.name].map(|name| given.take(name));
    given.check_single("it takes one value")?;
    let horizon = given.values(HORIZON.name).first().map(|text| HORIZON.parse(text)).transpose()?;
    Ok(LabelOptions {
        classes,
        merge,
        positive: given.values(POSITIVE.name).first().cloned(),
        event_values,
        horizon,
    })
}
