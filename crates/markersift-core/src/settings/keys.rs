//! Every option. Which of a pipeline's apply follows from which ones its parts read.

use super::Method;
use super::classifiers::ClassifierKind;
use super::key::{Key, OptionInfo, keys};
use super::regressors::RegressorKind;
use crate::learn::forest::Forest;
use crate::learn::one_vs_rest::ClassVote;
use crate::resample::Sampler;
use crate::schema::{AutoYesNo, Gaps};
use crate::select::eliminate::Step;
use crate::target::Balance;
use crate::transform::bins::Binning;
use crate::tune::{InnerFolds, Rule};

keys! {
    /// The options of how the outcome is read. `classes`, `merge` and `event-value` may be given repeatedly.
    label_options:
    /// Keep only these classes. With all, labels such as QC and Unknown are classes too.
    CLASSES("classes", "A,B"): String;
    /// Join classes under a new name.
    MERGE("merge", "NEW=A+B"): String;
    /// Which of two classes is the positive one.
    POSITIVE("positive", "CLASS"): String;
    /// Survival: which value is the event, when that cannot be told. The others are censored.
    EVENT_VALUE("event-value", "V"): String;
    /// Survival: the time for risks and the AUC, in the unit of the times. The default is the events' median time.
    HORIZON("horizon", "T"): f64, in |&t| t > 0.0 && t.is_finite() => "use a time above 0";
}

keys! {
    /// The options of how a run validates its pipelines.
    protocol_options:
    /// Folds of the outer cross-validation.
    FOLDS("folds", "K"): usize = 10, in |&k| k >= 2 => "use at least 2";
    /// How often the outer cross-validation is done, with new folds each time. The default is once, or up to five
    /// times where a run is cheap.
    REPEATS("repeats", "R"): usize, in |r| (1..=1000).contains(r) => "use 1 to 1,000";
    /// Skip the outer cross-validation. The panel then has no honest score.
    NO_VALIDATION("no-validation", ""): bool = false;
    /// Rerun everything on this many shuffles of the outcomes, for a p-value.
    PERMUTATIONS("permutations", "N"): usize = 0, in |&n| n <= 100_000 => "use at most 100,000";

    /// For two classes: the share of the positive one where the test will be used, such as 0.05. Risks and predictive
    /// values are for it. The default is the study's.
    PREVALENCE("prevalence", "P"): f64, in |&p| p > 0.0 && p < 1.0 => "use a share between 0 and 1, such as 0.05";
    /// Would more samples help? Also score the procedure with a quarter, half and three quarters of the training samples.
    LEARNING_CURVE("learning-curve", ""): bool = false;
    /// Only the panel, its score and its model: no calibrated risks, markers.tsv or plain formula. With a given size, that
    /// is several times as fast.
    BARE("bare", ""): bool = false;
    /// The seed of every random choice.
    SEED("seed", "N"): u64 = 1;
}

keys! {
    /// The options of what the table's values are. `features` and `reference` may be given repeatedly.
    value_options:
    /// Whether the values are sequencing counts, to be normalised for depth and logged. With no, they are used as they are.
    COUNTS("counts", "WHICH"): AutoYesNo = AutoYesNo::Auto;
    /// Whether the values get a logarithm, as counts and skewed amounts do.
    LOG("log", "WHICH"): AutoYesNo = AutoYesNo::Auto;
    /// Whether a missing value was below detection, or takes the median.
    GAPS("gaps", "HOW"): Gaps = Gaps::Auto;
    /// These columns are features, whatever they look like; or all.
    FEATURES("features", "COLUMNS"): String;
    /// The values are qPCR cycles, so that less is more.
    CT("ct", ""): bool = false;
    /// The model compares the panel's features within a sample, so it scores one sample alone, on any scale.
    PORTABLE("portable", ""): bool = false;
    /// Housekeepers for a portable model to compare each feature with. They count in the size.
    REFERENCE("reference", "FEATURES"): String;
}

keys! {
    /// The options of how a panel and its model are learned.
    pipeline_options:
    /// How features are ranked. The default is consensus for classes, and otherwise preconditioned.
    METHOD("method", "M"): Method;
    /// The model on the panel, for classes. The default is the method's own.
    CLASSIFIER("classifier", "C"): ClassifierKind;
    /// The model on the panel, for a number or survival. The default is the method's own.
    REGRESSOR("regressor", "R"): RegressorKind;
    /// Whether classes count equally, or by their sizes.
    BALANCE("balance", "HOW"): Balance = Balance::Classes;
    /// IEFS: how each class and the rest are evened out.
    SAMPLER("sampler", "S"): Sampler = Sampler::Smote;
    /// IEFS: how each class's features are ranked.
    FILTER("filter", "F"): FilterKind = FilterKind::Mi;
    /// IEFS: rounds of sampling and selecting.
    ROUNDS("rounds", "T"): usize = 1, in |t| (1..=100).contains(t) => "use 1 to 100";
    /// IEFS: SMOTE never builds on its own synthetic rows.
    ORIGINALS_ONLY("originals-only", ""): bool = false;
    /// IEFS: whether the classes' models vote by score, or yes and no.
    VOTE("vote", "V"): ClassVote = ClassVote::Score;
    /// IEFS: the number of features for each class.
    SIZE_PER_CLASS("size-per-class", "N"): usize, in |&n| n > 0 => "use at least 1";
    /// The panel has exactly this many features.
    SIZE("size", "N"): usize, in |&n| n > 0 => "use at least 1";
    /// How the size is chosen from tuning scores: auto, best, within:PERCENT, fixed:N or one-se. The default is
    /// auto; in a vote it is best, and fcbf, boruta and stability choose for themselves.
    RULE("rule", "R"): Rule;
    /// Whether the inner folds choose the panel by Chen's vote. The default is yes for rf-rfe, and otherwise no.
    FOLD_VOTE("fold-vote", "WHICH"): Answer;
    /// For two classes: also find the sensitivity at this specificity, such as 0.95.
    SPECIFICITY("specificity", "SHARE"): f64, in |&s| s > 0.0 && s < 1.0 => "use a share between 0 and 1, such as 0.95";
    /// Folds for tuning within the training rows. Fewer, down to 3, when a class cannot fill them.
    INNER_FOLDS("inner-folds", "K"): usize = InnerFolds::USUAL, in |&k| k >= 3 => "use at least 3";
    /// Features dropped in each step of elimination: a count, or a percentage of what remains. The default drops
    /// 20% down to 50 features, and then one at a time.
    DROP("drop", "STEP"): Step = Step::Auto;
    /// Trees in each forest.
    TREES("trees", "N"): usize = Forest::TREES, in |n| (1..=100_000).contains(n) => "use 1 to 100,000";
    /// RF-RFE: tune the number of candidates a node for each subset.
    TUNE_CANDIDATES("tune-candidates", ""): bool = false;
    /// How the information filters cut values into bins.
    BINNING("binning", "B"): Binning = Binning::Mdl;
    /// The number of bins of equal frequency or width.
    BINS("bins", "N"): usize = 10, in |n| (2..=255).contains(n) => "use 2 to 255";
    /// mRMR: look only at this many of the most relevant features in each step.
    WINDOW("window", "N"): usize, in |&n| n > 0 => "use at least 1";
    /// FCBF: the symmetric uncertainty with the class that a feature must exceed.
    THRESHOLD("threshold", "SU"): f64 = 0.0, in |su| (0.0..1.0).contains(su) => "use at least 0 and less than 1";
    /// ANOVA: test each class against the rest and take their features in turn, or all classes at once.
    TEST("test", "T"): Test = Test::OneVsRest;
    /// Elastic net: the lasso's share of the penalty. 1 is the lasso.
    L1_RATIO("l1-ratio", "SHARE"): f64 = 0.5, in |&s| s > 0.0 && s <= 1.0 => "use more than 0 and at most 1";
    /// Stability selection: the most that the expected share of false features in the panel may be.
    FDR("fdr", "Q"): f64 = 0.1, in |&q| q > 0.0 && q < 1.0 => "use a share between 0 and 1, such as 0.1";
    /// KNN: the number of neighbours.
    NEIGHBOURS("neighbours", "K"): usize = 3, in |&k| k > 0 => "use at least 1";
    /// SVM and logistic regression: the cost of errors against large weights.
    COST("cost", "C"): f64 = 1.0, in |c| (1e-6..=1e6).contains(c) => "use 0.000001 to 1000000";
}

crate::words! {
    /// Yes or no, for an option whose default depends on others.
    pub enum Answer {
        Yes,
        No,
    }
}

crate::words! {
    /// The filter within IEFS, by its method's name.
    pub enum FilterKind {
        Mi,
        Fcbf,
        Mrmr,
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
