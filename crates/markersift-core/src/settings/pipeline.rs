//! Reads the options of one pipeline.

use super::Method;
use super::classifiers::ClassifierKind;
use super::keys::{
    Answer, BALANCE, CLASSIFIER, FDR, FOLD_VOTE, INNER_FOLDS, METHOD, REGRESSOR, RULE, SIZE,
    SIZE_PER_CLASS, SPECIFICITY, VOTE, pipeline_options,
};
use super::reader::Reader;
use super::regressors::RegressorKind;
use crate::learn::any::AnyLearner;
use crate::message;
use crate::message::{option, switch};
use crate::schema::{PipelineRecord, SizeBy};
use crate::select::{Selector, Size, Traits};
use crate::target::Balance;
use crate::tune::{InnerFolds, Pipeline, Rule, SearchSpec, Sizing};
use crate::{Error, Result};

const SETTLED: &str = "a panel of a given size, or of the method's own";

/// The pipeline, and the record of what it read.
pub fn read(options: &mut Reader) -> Result<(Pipeline, PipelineRecord)> {
    let method = options.get_or(&METHOD, Method::default_for(options.outcome))?;
    method.check_takes(options.outcome)?;
    let start = options.read.len();
    let (learner, balance) = read_learner(options, method)?;
    let of_classifier = options.read[start..].iter().map(|(name, _)| (*name).to_owned()).collect();

    let selector = method.build(options)?;
    // A portable panel is cut from one rearranged ranking.
    let within = options.within;
    let (traits, fold_vote) = match within {
        Some(_) => (Traits::default(), None),
        None => (selector.traits(), Some(method.fold_vote())),
    };
    let sizing = read_sizing(options, traits, fold_vote)?;
    if let Some((least, Sizing::Given(Size::Total(size)))) =
        within.map(|within| (within.size_for(1), sizing))
        && size < least
    {
        return Err(Error::setting(
            SIZE.name,
            format!("it counts every feature that a portable model compares; use at least {least}"),
        ));
    }
    let for_vote = matches!(sizing, Sizing::Vote(_) | Sizing::VoteFor(_));
    if (for_vote || within.is_some()) && options.read.iter().any(|(name, _)| *name == FDR.name) {
        return Err(Error::setting(
            METHOD.name,
            format!(
                "{method} would lose its bound on false discoveries in a vote or a portable model; use another"
            ),
        ));
    }
    let class_vote =
        (traits.ranks_by_class && !for_vote).then(|| options.get(&VOTE)).transpose()?;
    let specificity = if options.has_classes() { options.maybe(&SPECIFICITY)? } else { None };
    options.pass_over(&INNER_FOLDS, SETTLED);
    let tunes = specificity.is_some() || !matches!(sizing, Sizing::Given(_));
    let asked = tunes.then(|| options.get(&INNER_FOLDS)).transpose()?;
    let inner = asked.map(|asked| InnerFolds { asked, most_held_out: asked, borrowed: None });

    let search = SearchSpec { selector, balance, within, inner, for_vote };
    Ok((
        Pipeline { search, sizing, learner, class_vote, specificity, calibrates: false },
        record(options, of_classifier, sizing),
    ))
}

fn read_learner(options: &mut Reader, method: Method) -> Result<(AnyLearner, Balance)> {
    let outcome = options.outcome.title();
    if options.has_classes() {
        options.pass_over(&REGRESSOR, message!["{outcome}; use ", option("classifier")]);
        let usual =
            if options.is_on_ranks() { ClassifierKind::Logistic } else { method.classifier() };
        let (kind, balance) = (options.get_or(&CLASSIFIER, usual)?, options.get(&BALANCE)?);
        return Ok((kind.build(options)?, balance));
    }
    options.pass_over(&CLASSIFIER, message!["{outcome}; use ", option("regressor")]);
    options.pass_over(&BALANCE, outcome);
    options.pass_over(&SPECIFICITY, outcome);
    let usual = if options.is_on_ranks() { RegressorKind::Linear } else { method.regressor() };
    Ok((options.get_or(&REGRESSOR, usual)?.build(options)?, Balance::None))
}

fn read_sizing(options: &mut Reader, traits: Traits, fold_vote: Option<Answer>) -> Result<Sizing> {
    if traits.ranks_by_class
        && let Some(size) = options.maybe(&SIZE_PER_CLASS)?
    {
        let what = "a panel whose size is given for each class";
        options.pass_over(&SIZE, what);
        options.pass_over(&RULE, what);
        options.pass_over(&FOLD_VOTE, what);
        return Ok(Sizing::Given(Size::PerClass(size)));
    }
    options.pass_over(&FOLD_VOTE, switch("portable"));
    let votes =
        fold_vote.map(|usual| options.get_or(&FOLD_VOTE, usual)).transpose()? == Some(Answer::Yes);
    if let Some(size) = options.maybe(&SIZE)? {
        options.pass_over(&RULE, SETTLED);
        return Ok(if votes { Sizing::VoteFor(size) } else { Sizing::Given(Size::Total(size)) });
    }
    if votes {
        return options.get_or(&RULE, Rule::Best).map(Sizing::Vote);
    }
    Ok(match options.maybe_or(&RULE, (!traits.chooses_size).then_some(Rule::Auto))? {
        None => Sizing::Given(Size::Own),
        // Only a vote makes anything else of a fixed size.
        Some(Rule::Fixed(size)) => Sizing::Given(Size::Total(size)),
        Some(rule) => Sizing::Curve(rule),
    })
}

fn record(options: &Reader, of_classifier: Vec<String>, sizing: Sizing) -> PipelineRecord {
    let names: Vec<&str> = pipeline_options().into_iter().map(|option| option.name).collect();
    let read = names.iter().filter_map(|name| options.read.iter().find(|(own, _)| own == name));
    let given = names.iter().filter(|&name| options.picks.iter().any(|(own, _)| own == name));
    PipelineRecord {
        options: read.map(|(name, value)| (name.replace('-', "_"), value.clone())).collect(),
        given: given.map(|&name| name.to_owned()).collect(),
        of_classifier,
        size_by: match sizing {
            Sizing::Given(Size::Total(_)) | Sizing::VoteFor(_) => SizeBy::Total,
            Sizing::Given(Size::PerClass(_)) => SizeBy::PerClass,
            Sizing::Given(Size::Own) => SizeBy::Own,
            Sizing::Curve(_) => SizeBy::Curve,
            Sizing::Vote(_) => SizeBy::Vote,
        },
        most_held_out: None,
        borrowed_folds: None,
    }
}
