//! Every setting and its default, stated once for the command line, Python and `results.json`.

mod grid;
mod methods;
mod option;
mod pipeline;

use serde::{Deserialize, Serialize};

pub use methods::Method;
pub use option::OptionInfo;
pub use pipeline::{Balance, FilterKind, Pipeline, Size, Test};

use crate::data::LabelOptions;
use crate::prepare::counts::Counts;
use crate::{Error, Result, did_you_mean};
use option::{Value, options};

options! {
    /// How a run treats the data and validates its pipelines.
    pub struct Protocol {
        /// Folds of the outer cross-validation.
        folds: usize = 5, "K";
        /// How often the outer cross-validation is done, with new folds each time.
        repeats: usize = 1, "R";
        /// Skip the outer cross-validation. The panel then has no honest score.
        no_validation: bool = false, "";
        /// Rerun everything on this many shuffles of the labels, for a p-value.
        permutations: usize = 0, "N";
        /// Whether the values are raw sequencing counts, to be put on the scale log2(1 + counts per million).
        counts: Counts = Counts::Auto, "WHICH";
        /// The seed of every random choice.
        seed: u64 = 1, "N";
    }
}

/// The options that choose classes. `classes` and `merge` may be given repeatedly.
pub fn label_options() -> Vec<OptionInfo> {
    let options = [
        ("classes", "A,B", "Keep only these classes."),
        ("merge", "NEW=A+B", "Join classes under a new name."),
        ("positive", "CLASS", "Which of two classes is the positive one."),
    ];
    let info = |(name, value, help): (&str, _, &str)| OptionInfo {
        name: name.into(),
        value,
        help: help.into(),
        default: None,
        choices: Vec::new(),
    };
    options.map(info).into()
}

/// What a run is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    /// A panel, its score and a model, from one pipeline.
    Select,
    /// The scores of several pipelines on the same folds.
    Compare,
}

/// All that decides a run's result, apart from the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// What the run is for.
    pub goal: Goal,
    /// The validation.
    pub protocol: Protocol,
    /// Which classes to use.
    pub labels: LabelOptions,
    /// The pipelines. `select` has one.
    pub pipelines: Vec<Pipeline>,
}

impl Settings {
    /// Reads options as users type them, by their command-line names without the dashes.
    ///
    /// For [`Goal::Compare`] a pipeline's option may hold a list (`a,b`) or a range (`5:100:5`), and the lists are
    /// crossed. `classes` and `merge` may be given repeatedly. An option that nothing uses is an error.
    pub fn parse(goal: Goal, given: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Self> {
        let (mut protocol, mut labels, mut lists) =
            (Protocol::default(), LabelOptions::default(), Vec::new());
        let (of_protocol, of_pipeline) = (Protocol::options(), Pipeline::options());
        let has =
            |options: &[OptionInfo], name: &str| options.iter().any(|option| option.name == name);
        for (name, text) in given.iter().map(|(name, text)| (name.as_ref(), text.as_ref())) {
            let takes_one = name == "positive" || has(&of_protocol, name);
            let times = given.iter().filter(|(other, _)| other.as_ref() == name).count();
            require(!takes_one || times == 1, name, "it takes one value")?;
            match name {
                "classes" => labels.classes.push(text.into()),
                "merge" => labels.merge.push(text.into()),
                "positive" => labels.positive = Some(text.into()),
                _ if has(&of_protocol, name) => protocol.set(name, text)?,
                _ if has(&of_pipeline, name) => lists.push((name, text)),
                _ => {
                    let all = [label_options(), of_protocol, of_pipeline].concat();
                    let hint = did_you_mean(name, all.iter().map(|option| option.name.as_str()));
                    return Err(Error::setting(name, format!("there is no such option{hint}")));
                }
            }
        }
        let needs_folds = given
            .iter()
            .find(|(name, _)| ["folds", "repeats", "permutations"].contains(&name.as_ref()));
        if let Some((name, _)) = needs_folds.filter(|_| protocol.no_validation) {
            return Err(Error::setting(name.as_ref(), "it does not go with --no-validation"));
        }
        let settings = Self { goal, protocol, labels, pipelines: grid::cross(goal, &lists)? };
        settings.check()?;
        Ok(settings)
    }

    /// Refuses values out of range, however the settings were made.
    pub(crate) fn check(&self) -> Result<()> {
        let Protocol { folds, repeats, no_validation, permutations, .. } = self.protocol;
        let compares = self.goal == Goal::Compare;
        require(folds >= 2, "folds", "use at least 2")?;
        require((1..=1000).contains(&repeats), "repeats", "use 1 to 1,000")?;
        require(permutations <= 100_000, "permutations", "use at most 100,000")?;
        require(
            !(compares && no_validation),
            "no-validation",
            "compare has nothing to show without validation",
        )?;
        require(permutations == 0 || !compares, "permutations", "it applies to select only")?;
        require(
            self.pipelines.len() == 1 || compares && !self.pipelines.is_empty(),
            "method",
            "select takes one pipeline",
        )?;
        self.pipelines.iter().try_for_each(Pipeline::check)
    }
}

fn require(holds: bool, option: &str, remedy: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::setting(option, remedy)) }
}
