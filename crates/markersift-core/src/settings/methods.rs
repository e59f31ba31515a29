//! The register of selection methods. An entry here puts a selector on the command line, in Python, in the report and
//! under the contract tests.

use std::fmt;
use std::str::FromStr;

use super::option::{Value, unknown_word};
use super::{FilterKind, Pipeline, Test};
use crate::learn::classifier::Kind;
use crate::prepare::bins::Bins;
use crate::prepare::scale::Scaling;
use crate::select::filter::Filter;
use crate::select::{
    Selector, anova, boruta, consensus, elastic_net, fcbf, iefs, jmi, mi, mrmr, rf_rfe, svm_rfe,
};

struct Entry {
    name: &'static str,
    /// Completes "Features were ranked by".
    summary: &'static str,
    /// The options that it reads.
    options: &'static [&'static str],
    classifier: Kind,
    build: fn(&Pipeline) -> Box<dyn Selector>,
}

/// The first is the default.
const METHODS: &[Entry] = &[
    Entry {
        name: "consensus",
        summary: "a consensus of five rankings, summed as 1 / (10 + place): recursive elimination with random \
                  forests and with ridge regression, forward selection for logistic regression on standardised and \
                  on rank-normalised values, and F tests of each class against the rest",
        options: &["trees"],
        classifier: Kind::Blend,
        build: |p| Box::new(consensus::Consensus { forest: p.forest() }),
    },
    Entry {
        name: "rf-rfe",
        summary: "recursive elimination with random forests and a vote across folds (Chen et al. 2018)",
        options: &["drop", "trees", "tune-candidates"],
        classifier: Kind::Forest,
        build: |p| Box::new(rf_rfe::RfRfe { forest: p.forest(), step: p.drop }),
    },
    Entry {
        name: "iefs",
        summary: "iterative ensemble feature selection, each class against the rest (Yang et al. 2016)",
        options: &["sampler", "filter", "rounds", "originals-only", "vote", "size-per-class"],
        classifier: Kind::Svm,
        build: |p| {
            let (sampler, rounds, originals_only) = (p.sampler, p.rounds, p.originals_only);
            Box::new(iefs::Iefs { sampler, filter: filter(p), rounds, originals_only })
        },
    },
    Entry {
        name: "mi",
        summary: "their mutual information with the class",
        options: &["binning", "bins"],
        classifier: Kind::Logistic,
        build: |p| Box::new(mi::Mi { bins: bins(p) }),
    },
    Entry {
        name: "fcbf",
        summary: "the fast correlation-based filter (Yu and Liu 2003)",
        options: &["binning", "bins", "threshold"],
        classifier: Kind::Logistic,
        build: |p| Box::new(fcbf::Fcbf { bins: bins(p), threshold: p.threshold }),
    },
    Entry {
        name: "mrmr",
        summary: "minimum redundancy and maximum relevance (Peng et al. 2005)",
        options: &["binning", "bins", "window"],
        classifier: Kind::Logistic,
        build: |p| Box::new(mrmr::Mrmr { bins: bins(p), window: p.window }),
    },
    Entry {
        name: "jmi",
        summary: "joint mutual information (Yang and Moody 1999)",
        options: &["binning", "bins"],
        classifier: Kind::Logistic,
        build: |p| Box::new(jmi::Jmi { bins: bins(p) }),
    },
    Entry {
        name: "anova",
        summary: "one-way F tests",
        options: &["test"],
        classifier: Kind::Logistic,
        build: |p| Box::new(anova::Anova { one_against_rest: p.test == Test::OneVsRest }),
    },
    Entry {
        name: "svm-rfe",
        summary: "recursive elimination with linear support vector machines (Guyon et al. 2002)",
        options: &["drop", "cost"],
        classifier: Kind::Svm,
        build: |p| {
            let (cost, balanced, step) = (p.cost, p.is_balanced(), p.drop);
            Box::new(svm_rfe::SvmRfe { cost, balanced, scaling: Scaling::Standard, step })
        },
    },
    Entry {
        name: "elastic-net",
        summary: "their entry into the elastic-net path of a logistic regression (Zou and Hastie 2005)",
        options: &["l1-ratio"],
        classifier: Kind::Logistic,
        build: |p| {
            Box::new(elastic_net::ElasticNet { l1_ratio: p.l1_ratio, balanced: p.is_balanced() })
        },
    },
    Entry {
        name: "boruta",
        summary: "Boruta's race against shuffled copies (Kursa and Rudnicki 2010)",
        options: &["trees"],
        classifier: Kind::Forest,
        build: |p| Box::new(boruta::Boruta { forest: p.forest() }),
    },
];

fn bins(pipeline: &Pipeline) -> Bins {
    Bins { binning: pipeline.binning, count: pipeline.bins as u8 }
}

fn filter(pipeline: &Pipeline) -> Box<dyn Filter> {
    let bins = bins(pipeline);
    match pipeline.filter {
        FilterKind::Mi => Box::new(mi::Mi { bins }),
        FilterKind::Fcbf => Box::new(fcbf::Fcbf { bins, threshold: pipeline.threshold }),
        FilterKind::Mrmr => Box::new(mrmr::Mrmr { bins, window: pipeline.window }),
        FilterKind::Jmi => Box::new(jmi::Jmi { bins }),
    }
}

/// A selection method, known by its name.
#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Method(usize);

impl Method {
    /// Every method.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..METHODS.len()).map(Self)
    }

    /// Words that complete "Features were ranked by".
    pub fn summary(self) -> &'static str {
        METHODS[self.0].summary
    }

    /// The options that the method reads.
    pub fn options(self) -> &'static [&'static str] {
        METHODS[self.0].options
    }

    /// The classifier that goes with it.
    pub fn classifier(self) -> Kind {
        METHODS[self.0].classifier
    }

    /// Whether inner folds vote on its panel.
    pub fn votes(self) -> bool {
        METHODS[self.0].name == "rf-rfe"
    }
}

impl Pipeline {
    /// The method, with this pipeline's options.
    pub fn selector(&self) -> Box<dyn Selector> {
        (METHODS[self.method.0].build)(self)
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        METHODS
            .iter()
            .position(|entry| entry.name == text)
            .map(Self)
            .ok_or_else(|| unknown_word(text, &Self::choices()))
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(METHODS[self.0].name)
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

crate::serde_as_text!(Method);

impl Value for Method {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse()
    }

    fn show(&self) -> Option<String> {
        Some(self.to_string())
    }

    fn choices() -> Vec<&'static str> {
        METHODS.iter().map(|entry| entry.name).collect()
    }
}
