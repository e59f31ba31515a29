//! The register of selection methods. An entry here puts a selector on the command line, in Python, in the report and
//! under the contract tests. The options that its `build` reads are the ones that apply to it.

use std::fmt;

use super::classifiers::{ClassifierKind, forest};
use super::key::{OptionValue, unknown_word};
use super::keys::{self, Answer, FilterKind, Test};
use super::papers::{self, Paper, define};
use super::reader::{Given, Purpose, Reader};
use super::regressors::RegressorKind;

use crate::message;
use crate::message::setting;
use crate::resample::Sampler;
use crate::schema::{Definition, OutcomeKind};
use crate::select::filter::Filter;
use crate::select::screen::Screened;
use crate::select::{
    AnySelector, anova, boruta, consensus, correlations, discriminant, elastic_net, fcbf, iefs,
    importance, jmi, mi, mrmr, preconditioned, rf_rfe, stability, svm_rfe,
};
use crate::transform::bins::{Binning, Bins};
use crate::transform::scale::Scaling;
use crate::{Error, Result};

struct Registration {
    name: &'static str,
    /// Completes "Features were ranked by".
    summary: &'static str,
    /// The papers that the summary cites.
    papers: &'static [Paper],
    /// The summary and its papers for a number or survival, unless it needs classes.
    of_others: Option<(&'static str, &'static [Paper])>,
    classifier: ClassifierKind,
    regressor: RegressorKind,
    fold_vote: Answer,
    /// The methods within it, each with the number of features that it gets from a screen.
    members: &'static [(&'static str, usize)],
    build: fn(&mut Reader) -> Result<AnySelector>,
}

/// What most methods have.
const USUAL: Registration = Registration {
    name: "",
    summary: "",
    papers: &[],
    of_others: None,
    classifier: ClassifierKind::Logistic,
    regressor: RegressorKind::Linear,
    fold_vote: Answer::No,
    members: &[],
    build: |_| unreachable!("every method has its own"),
};

/// Plain values show a marker that is on in few samples, ranks resist outliers, and the forest sees thresholds and
/// interactions.
const CONSENSUS: &[(&str, usize)] =
    &[("discriminant", 1000), ("discriminant-ranks", 1000), ("importance", 200)];

const BY_CONSENSUS: &str = "a consensus of three rankings, summed as 1 / (10 + place): forward selection for a shrunken linear \
    discriminant (Friedman 1989) among the 1,000 features that best followed the outcome, on standardised and on rank-normalised \
    values, and a random forest's importances among the best 200";
const DISCRIMINANT: &str =
    "forward selection for a shrunken linear discriminant (Friedman 1989) on standardised values";
const OF_RANKS: &str = "forward selection for a shrunken linear discriminant (Friedman 1989) on rank-normalised values";
const STABILITY: &str = "integrated path stability selection (Melikechi and Miller 2024) with the lasso on 100 halves of the samples";
const IMPORTANCE: &str = "their mean fall in impurity in a random forest (Breiman 2001)";
const PRECONDITIONED: &str = "preconditioning (Paul et al. 2008): forward selection as far as its steps were sure, and then \
    selection against the fitted values of a ridge regression on the best 2,000 features, each weighted by its own score";

/// The first is the default for classes, and the second for the other outcomes.
const METHODS: &[Registration] = &[
    Registration {
        name: "consensus",
        summary: BY_CONSENSUS,
        papers: &[papers::FRIEDMAN],
        of_others: Some((BY_CONSENSUS, &[papers::FRIEDMAN])),
        classifier: ClassifierKind::Blend,
        regressor: RegressorKind::Blend,
        members: CONSENSUS,
        build: consensus,
        ..USUAL
    },
    Registration {
        name: "preconditioned",
        summary: PRECONDITIONED,
        papers: &[papers::PAUL],
        of_others: Some((PRECONDITIONED, &[papers::PAUL])),
        classifier: ClassifierKind::Blend,
        regressor: RegressorKind::Blend,
        build: |options| {
            let scaling = if options.outcome == OutcomeKind::Numeric {
                Scaling::Standard
            } else {
                Scaling::Rank
            };
            let selector = AnySelector::new(preconditioned::Preconditioned).on(scaling);
            Ok(AnySelector::new(Screened { selector, width: 2000 }))
        },
        ..USUAL
    },
    Registration {
        name: "rf-rfe",
        summary: "recursive elimination with random forests (Chen et al. 2018)",
        papers: &[papers::CHEN],
        of_others: Some((
            "recursive elimination with regression forests (Chen et al. 2018)",
            &[papers::CHEN],
        )),
        classifier: ClassifierKind::Forest,
        regressor: RegressorKind::Forest,
        fold_vote: Answer::Yes,
        build: |options| {
            // Only a vote sets rows aside that could tune.
            options.pass_over(
                &keys::TUNE_CANDIDATES,
                "a panel that is not chosen by the vote of rf-rfe",
            );
            let votes = options.get_or(&keys::FOLD_VOTE, Answer::Yes)? == Answer::Yes;
            let tunes_mtry = votes && options.get(&keys::TUNE_CANDIDATES)?;
            Ok(AnySelector::new(rf_rfe::RfRfe {
                forest: forest(options)?,
                step: options.get(&keys::DROP)?,
                tunes_mtry,
            }))
        },
        ..USUAL
    },
    Registration {
        name: "iefs",
        summary: "iterative ensemble feature selection, each class against the rest (Yang et al. 2016)",
        papers: &[papers::YANG],
        classifier: ClassifierKind::Svm,
        build: |options| match options.get(&keys::FILTER)? {
            FilterKind::Mi => iefs_with(mi(options)?, options),
            FilterKind::Fcbf => iefs_with(fcbf(options)?, options),
            FilterKind::Mrmr => iefs_with(mrmr(options)?, options),
            FilterKind::Jmi => iefs_with(jmi(options)?, options),
        },
        ..USUAL
    },
    Registration {
        name: "mi",
        summary: "their mutual information with the class",
        build: |options| mi(options).map(AnySelector::new),
        ..USUAL
    },
    Registration {
        name: "fcbf",
        summary: "the fast correlation-based filter (Yu and Liu 2003)",
        papers: &[papers::YU_AND_LIU],
        build: |options| fcbf(options).map(AnySelector::new),
        ..USUAL
    },
    Registration {
        name: "mrmr",
        summary: "minimum redundancy and maximum relevance (Peng et al. 2005)",
        papers: &[papers::PENG],
        of_others: Some((
            "minimum redundancy and maximum relevance, from correlations of rank-normalised values (De Jay et al. 2013)",
            &[papers::DE_JAY],
        )),
        build: |options| {
            if options.has_classes() {
                return mrmr(options).map(AnySelector::new);
            }
            let window = options.maybe(&keys::WINDOW)?;
            Ok(AnySelector::new(correlations::CorrelationMrmr { window }).on(Scaling::Rank))
        },
        ..USUAL
    },
    Registration {
        name: "jmi",
        summary: "joint mutual information (Yang and Moody 1999)",
        papers: &[papers::YANG_AND_MOODY],
        build: |options| jmi(options).map(AnySelector::new),
        ..USUAL
    },
    Registration {
        name: "anova",
        summary: "one-way F tests",
        of_others: Some((
            "F tests of their rank-normalised values against the residuals of the model without features",
            &[],
        )),
        build: |options| {
            if !options.has_classes() {
                return Ok(
                    AnySelector::new(anova::Anova { one_against_rest: false }).on(Scaling::Rank)
                );
            }
            Ok(AnySelector::new(anova::Anova {
                one_against_rest: options.get(&keys::TEST)? == Test::OneVsRest,
            }))
        },
        ..USUAL
    },
    Registration {
        name: "svm-rfe",
        summary: "recursive elimination with linear support vector machines (Guyon et al. 2002)",
        papers: &[papers::GUYON],
        classifier: ClassifierKind::Svm,
        build: |options| {
            let (cost, step) = (options.get(&keys::COST)?, options.get(&keys::DROP)?);
            Ok(AnySelector::new(svm_rfe::SvmRfe { cost, scaling: Scaling::Standard, step }))
        },
        ..USUAL
    },
    Registration {
        name: "elastic-net",
        summary: "their entry into the elastic-net path of a logistic regression (Zou and Hastie 2005)",
        papers: &[papers::ZOU_AND_HASTIE],
        of_others: Some((
            "their entry into the elastic-net path (Zou and Hastie 2005)",
            &[papers::ZOU_AND_HASTIE],
        )),
        build: |options| {
            Ok(AnySelector::new(elastic_net::ElasticNet {
                l1_ratio: options.get(&keys::L1_RATIO)?,
            }))
        },
        ..USUAL
    },
    Registration {
        name: "boruta",
        summary: "Boruta's race against shuffled copies (Kursa and Rudnicki 2010)",
        papers: &[papers::KURSA_AND_RUDNICKI],
        of_others: Some((
            "Boruta's race against shuffled copies in regression forests (Kursa and Rudnicki 2010)",
            &[papers::KURSA_AND_RUDNICKI],
        )),
        classifier: ClassifierKind::Forest,
        regressor: RegressorKind::Forest,
        build: |options| Ok(AnySelector::new(boruta::Boruta { forest: forest(options)? })),
        ..USUAL
    },
    Registration {
        name: "stability",
        summary: STABILITY,
        papers: &[papers::MELIKECHI_AND_MILLER],
        of_others: Some((STABILITY, &[papers::MELIKECHI_AND_MILLER])),
        build: |options| {
            Ok(AnySelector::new(stability::Stability { rate: options.get(&keys::FDR)? })
                .on(Scaling::Rank))
        },
        ..USUAL
    },
    Registration {
        name: "discriminant",
        summary: DISCRIMINANT,
        papers: &[papers::FRIEDMAN],
        of_others: Some((DISCRIMINANT, &[papers::FRIEDMAN])),
        build: |_| Ok(AnySelector::new(discriminant::Discriminant).on(Scaling::Standard)),
        ..USUAL
    },
    Registration {
        name: "discriminant-ranks",
        summary: OF_RANKS,
        papers: &[papers::FRIEDMAN],
        of_others: Some((OF_RANKS, &[papers::FRIEDMAN])),
        build: |_| Ok(AnySelector::new(discriminant::Discriminant).on(Scaling::Rank)),
        ..USUAL
    },
    Registration {
        name: "importance",
        summary: IMPORTANCE,
        papers: &[papers::BREIMAN],
        of_others: Some((IMPORTANCE, &[papers::BREIMAN])),
        classifier: ClassifierKind::Forest,
        regressor: RegressorKind::Forest,
        build: |options| Ok(AnySelector::new(importance::Importance(forest(options)?))),
        ..USUAL
    },
];

fn consensus(options: &mut Reader) -> Result<AnySelector> {
    let member = |&(name, width): &(&'static str, usize)| {
        let selector = Method::parse(name).expect("a member is registered").build(options)?;
        Ok((name, Screened { selector, width }))
    };

    Ok(AnySelector::new(consensus::Consensus(CONSENSUS.iter().map(member).collect::<Result<_>>()?)))
}

fn iefs_with(filter: impl Filter + PartialEq, options: &mut Reader) -> Result<AnySelector> {
    let (sampler, rounds) = (options.get(&keys::SAMPLER)?, options.get(&keys::ROUNDS)?);
    options.pass_over(&keys::ORIGINALS_ONLY, setting("sampler", sampler));
    let originals_only = sampler == Sampler::Smote && options.get(&keys::ORIGINALS_ONLY)?;
    Ok(AnySelector::new(iefs::Iefs { sampler, filter, rounds, originals_only }))
}

fn bins(options: &mut Reader) -> Result<Bins> {
    let binning = options.get(&keys::BINNING)?;
    options.pass_over(
        &keys::BINS,
        message![setting("binning", binning), ", which finds its own number"],
    );
    Ok(if binning == Binning::Mdl {
        Bins::default()
    } else {
        Bins { binning, count: options.get(&keys::BINS)? as u8 }
    })
}

fn mi(options: &mut Reader) -> Result<mi::Mi> {
    Ok(mi::Mi { bins: bins(options)? })
}

fn fcbf(options: &mut Reader) -> Result<fcbf::Fcbf> {
    Ok(fcbf::Fcbf { bins: bins(options)?, threshold: options.get(&keys::THRESHOLD)? })
}

fn mrmr(options: &mut Reader) -> Result<mrmr::Mrmr> {
    Ok(mrmr::Mrmr { bins: bins(options)?, window: options.maybe(&keys::WINDOW)? })
}

fn jmi(options: &mut Reader) -> Result<jmi::Jmi> {
    Ok(jmi::Jmi { bins: bins(options)? })
}

/// A selection method, known by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method(usize);

impl Method {
    pub(super) fn default_for(outcome: OutcomeKind) -> Self {
        Self(usize::from(outcome != OutcomeKind::Classes))
    }

    /// Every method.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..METHODS.len()).map(Self)
    }

    /// Whether it can rank for this kind of outcome.
    pub fn takes(self, outcome: OutcomeKind) -> bool {
        outcome == OutcomeKind::Classes || METHODS[self.0].of_others.is_some()
    }

    pub(super) fn check_takes(self, outcome: OutcomeKind) -> Result<()> {
        if self.takes(outcome) {
            return Ok(());
        }
        let others: Vec<String> = Self::all()
            .filter(|other| other.takes(outcome))
            .map(|other| other.to_string())
            .collect();
        let (outcome, others) = (outcome.title(), others.join(", "));
        Err(Error::setting(
            "method",
            format!("{self} needs classes; for {outcome}, use one of {others}"),
        ))
    }

    /// Its selector for an outcome that it takes, with every option at its default.
    pub fn selector(self, outcome: OutcomeKind) -> AnySelector {
        self.build(&mut Reader::new(
            Purpose { outcome, within: None },
            &Given(Vec::new()),
            Vec::new(),
        ))
        .expect("the defaults are in range")
    }

    pub(super) fn build(self, options: &mut Reader) -> Result<AnySelector> {
        (METHODS[self.0].build)(options)
    }

    pub(super) fn classifier(self) -> ClassifierKind {
        METHODS[self.0].classifier
    }

    pub(super) fn regressor(self) -> RegressorKind {
        METHODS[self.0].regressor
    }

    pub(super) fn fold_vote(self) -> Answer {
        METHODS[self.0].fold_vote
    }

    pub(super) fn members(self) -> impl Iterator<Item = Self> {
        METHODS[self.0].members.iter().filter_map(|(name, _)| Self::parse(name).ok())
    }

    pub(super) fn definition(self, outcome: OutcomeKind) -> Definition {
        let Registration { summary, papers, of_others, .. } = METHODS[self.0];
        let (summary, papers) =
            of_others.filter(|_| outcome != OutcomeKind::Classes).unwrap_or((summary, papers));
        define(summary, papers)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(METHODS[self.0].name)
    }
}

impl serde::Serialize for Method {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl OptionValue for Method {
    fn parse(text: &str) -> Result<Self, String> {
        METHODS
            .iter()
            .position(|method| method.name == text)
            .map(Self)
            .ok_or_else(|| unknown_word(text, &Self::choices()))
    }

    fn choices() -> Vec<&'static str> {
        METHODS.iter().map(|method| method.name).collect()
    }
}
