//! The settings of one pipeline: a method, a size or a rule for it, and a classifier.

use std::fmt;

use super::option::{OptionInfo, Value, options};
use super::{Method, require};
use crate::balance::Sampler;
use crate::learn::classifier::{Classifier, Kind};
use crate::learn::forest::Forest;
use crate::learn::one_vs_rest::Vote;
use crate::pipeline::Rule;
use crate::prepare::bins::{Binning, Bins};
use crate::select::eliminate::Step;
use crate::{Error, Result};

options! {
    /// How a panel and its model are learned from training rows.
    pub struct Pipeline {
        /// How features are ranked.
        method: Method = Method::default(), "M";
        /// The model on the panel. The default is the method's own.
        classifier: Option<Kind> = None, "C";
        /// Whether classes count equally, or by their sizes.
        balance: Balance = Balance::Classes, "HOW";
        /// IEFS: how each class and the rest are evened out.
        sampler: Sampler = Sampler::Smote, "S";
        /// IEFS: how each class's features are ranked.
        filter: FilterKind = FilterKind::Mi, "F";
        /// IEFS: rounds of sampling and selecting.
        rounds: usize = 1, "T";
        /// IEFS: SMOTE never builds on its own synthetic rows.
        originals_only: bool = false, "";
        /// IEFS: whether the classes' models vote by score, or yes and no.
        vote: Vote = Vote::Score, "V";
        /// IEFS: the number of features for each class.
        size_per_class: Option<usize> = None, "N";
        /// The panel has exactly this many features.
        size: Option<usize> = None, "N";
        /// How the size is chosen from tuning scores: auto, best, within:PERCENT, fixed:N or one-se. The default is
        /// auto; for rf-rfe it is best, and fcbf and boruta choose for themselves.
        rule: Option<Rule> = None, "R";
        /// For two classes: also find the sensitivity at this specificity, such as 0.95.
        specificity: Option<f64> = None, "SHARE";
        /// Folds for tuning within the training rows. Fewer, down to 3, when a class cannot fill them.
        inner_folds: usize = 10, "K";
        /// Features dropped in each step of elimination: a count, or a percentage of what remains. The default drops
        /// 20% down to 50 features, and then one at a time.
        drop: Step = Step::Auto, "STEP";
        /// Trees in each forest.
        trees: usize = Forest::default().trees, "N";
        /// RF-RFE: tune the number of candidates a node for each subset.
        tune_candidates: bool = false, "";
        /// How the information filters cut values into bins.
        binning: Binning = Bins::default().binning, "B";
        /// The number of bins of equal frequency or width.
        bins: usize = Bins::default().count.into(), "N";
        /// mRMR: look only at this many of the most relevant features in each step.
        window: Option<usize> = None, "N";
        /// FCBF: the symmetric uncertainty with the class that a feature must exceed.
        threshold: f64 = 0.0, "SU";
        /// ANOVA: test each class against the rest and take their features in turn, or all classes at once.
        test: Test = Test::OneVsRest, "T";
        /// Elastic net: the lasso's share of the penalty. 1 is the lasso.
        l1_ratio: f64 = 0.5, "SHARE";
        /// KNN: the number of neighbours.
        neighbours: usize = 3, "K";
        /// SVM and logistic regression: the cost of errors against large weights.
        cost: f64 = 1.0, "C";
    }
}

crate::words! {
    /// How classes are weighed.
    pub enum Balance {
        /// Every class counts the same.
        Classes,
        /// Every sample counts the same.
        None,
    }
}

crate::words! {
    /// The filter within IEFS.
    pub enum FilterKind {
        /// Ranking by mutual information.
        Mi,
        /// The fast correlation-based filter.
        Fcbf,
        /// Minimum redundancy, maximum relevance.
        Mrmr,
        /// Joint mutual information.
        Jmi,
    }
}

crate::words! {
    /// What the F test compares.
    pub enum Test {
        /// Each class with the rest.
        OneVsRest,
        /// All classes at once.
        AllClasses,
    }
}

/// What settles the panel's size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// So many features in all.
    Total(usize),
    /// So many for each class.
    PerClass(usize),
    /// The method's own choice.
    Own,
    /// A rule, on tuning scores.
    Tuned(Rule),
}

impl Pipeline {
    /// What settles the panel's size.
    pub fn sizing(&self) -> Size {
        match (self.size_per_class, self.size, self.rule) {
            (Some(size), ..) => Size::PerClass(size),
            (_, Some(size), _) => Size::Total(size),
            // Only a vote makes anything else of a fixed size.
            (.., Some(Rule::Fixed(size))) if !self.method.votes() => Size::Total(size),
            (.., Some(rule)) => Size::Tuned(rule),
            _ if self.selector().chooses_size() => Size::Own,
            _ => Size::Tuned(if self.method.votes() { Rule::Best } else { Rule::Auto }),
        }
    }

    /// The classifier, with the method's own if none was named.
    pub fn learner(&self) -> Classifier {
        let kind = self.classifier.unwrap_or(self.method.classifier());
        Classifier { kind, forest: self.forest(), neighbours: self.neighbours, cost: self.cost }
    }

    /// Whether the training rows are split again, into inner folds.
    pub fn tunes(&self) -> bool {
        self.method.votes() || self.specificity.is_some() || matches!(self.sizing(), Size::Tuned(_))
    }

    /// Whether the option called `name` changes what this pipeline does.
    pub fn uses(&self, name: &str) -> bool {
        let listed = self.method.options().contains(&name)
            || self.ranker().options().contains(&name)
            || self.learner().kind.options().contains(&name);
        match name {
            "method" | "classifier" | "balance" | "specificity" => true,
            "size" => self.size_per_class.is_none(),
            "rule" => self.size_per_class.is_none() && self.size.is_none(),
            "inner-folds" => self.tunes(),
            "originals-only" => listed && self.sampler == Sampler::Smote,
            "bins" => listed && self.binning != Binning::Mdl,
            _ => listed,
        }
    }

    pub(super) fn why_unused(&self, name: &str) -> String {
        match name {
            "size" => "a panel whose size is given for each class".into(),
            "rule" | "inner-folds" => "a panel of a given size, or of the method's own".into(),
            "bins" if self.uses("binning") => "--binning mdl, which finds its own number".into(),
            "originals-only" if self.uses("sampler") => format!("--sampler {}", self.sampler),
            _ => format!("--method {} with --classifier {}", self.method, self.learner().kind),
        }
    }

    /// The options that this pipeline uses, with their values.
    pub fn values(&self) -> Vec<(String, String)> {
        let resolved = Self { classifier: Some(self.learner().kind), ..self.clone() };
        let names =
            Self::options().into_iter().map(|option| option.name).filter(|name| self.uses(name));
        names.filter_map(|name| resolved.get(&name).map(|value| (name, value))).collect()
    }

    /// The method that does the ranking: for IEFS, its filter.
    fn ranker(&self) -> Method {
        let filter =
            self.method.options().contains(&"filter").then(|| self.filter.to_string().parse().ok());
        filter.flatten().unwrap_or(self.method)
    }

    pub(crate) fn is_balanced(&self) -> bool {
        self.balance == Balance::Classes
    }

    pub(crate) fn forest(&self) -> Forest {
        Forest { trees: self.trees, balanced: self.is_balanced(), ..Forest::default() }
    }

    pub(super) fn check(&self) -> Result<()> {
        require(self.size != Some(0), "size", "use at least 1")?;
        require(self.size_per_class != Some(0), "size-per-class", "use at least 1")?;
        require(self.window != Some(0), "window", "use at least 1")?;
        require(self.neighbours >= 1, "neighbours", "use at least 1")?;
        require(self.inner_folds >= 3, "inner-folds", "use at least 3")?;
        require((1..=100).contains(&self.rounds), "rounds", "use 1 to 100")?;
        require((1..=100_000).contains(&self.trees), "trees", "use 1 to 100,000")?;
        require((2..=255).contains(&self.bins), "bins", "use 2 to 255")?;
        require(
            (0.0..1.0).contains(&self.threshold),
            "threshold",
            "use at least 0 and less than 1",
        )?;
        require((1e-6..=1e6).contains(&self.cost), "cost", "use 0.000001 to 1000000")?;
        require(
            self.l1_ratio > 0.0 && self.l1_ratio <= 1.0,
            "l1-ratio",
            "use more than 0 and at most 1",
        )?;
        let is_share = |share: f64| share > 0.0 && share < 1.0;
        require(
            self.specificity.is_none_or(is_share),
            "specificity",
            "use a share between 0 and 1, such as 0.95",
        )
    }
}

/// The options that give this pipeline on the command line.
impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "--method {}", self.method)?;
        for OptionInfo { name, default, value: word, .. } in Self::options().into_iter().skip(1) {
            match self.get(&name) {
                Some(value) if word.is_empty() && value == "true" => write!(f, " --{name}")?,
                Some(value) if !word.is_empty() && Some(&value) != default.as_ref() => {
                    write!(f, " --{name} {value}")?
                }
                _ => {}
            }
        }
        Ok(())
    }
}
