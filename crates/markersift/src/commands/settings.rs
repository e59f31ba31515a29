//! Offers the core's settings as flags, so that their names, help and defaults are stated once.

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use markersift_core::settings::{
    OptionInfo, label_options, pipeline_options, protocol_options, value_options,
};

/// The settings that were typed, as names and text. Without `RUN`, only those that say what the data are.
pub struct Given<const RUN: bool>(pub Vec<(String, String)>);

/// The method options that most runs need. The rest show in the long help only.
const COMMON: [&str; 7] =
    ["method", "classifier", "regressor", "balance", "size", "rule", "specificity"];

fn sections(of_run: bool) -> impl Iterator<Item = (&'static str, Vec<OptionInfo>)> {
    [
        ("Outcome", label_options()),
        ("Values", value_options()),
        ("Method", pipeline_options()),
        ("Validation", protocol_options()),
    ]
    .into_iter()
    .take(if of_run { 4 } else { 2 })
}

/// Offers words to the help and to completions, and leaves judging them to the core, which also reads lists.
#[derive(Clone)]
struct Suggesting(Vec<&'static str>);

impl TypedValueParser for Suggesting {
    type Value = String;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        (!self.0.is_empty()).then(|| Box::new(self.0.iter().map(PossibleValue::new)) as _)
    }
}

impl<const RUN: bool> clap::Args for Given<RUN> {
    fn augment_args(command: Command) -> Command {
        let options = sections(RUN).flat_map(|(heading, options)| {
            options.into_iter().map(move |option| (heading, option))
        });
        command.args(options.map(
            |(heading, OptionInfo { name, value, help, default, choices })| {
                let default =
                    default.map(|default| format!(" [default: {default}]")).unwrap_or_default();
                let arg = Arg::new(name)
                    .long(name)
                    .help(format!("{}{default}", help.trim_end_matches('.')))
                    .help_heading(heading)
                    .hide_short_help(heading == "Method" && !COMMON.contains(&name))
                    .action(ArgAction::Append);
                match value {
                    "" => arg.num_args(0).default_missing_value("true"),
                    _ => arg
                        .value_name(value)
                        .value_parser(Suggesting(choices))
                        .allow_negative_numbers(true),
                }
            },
        ))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const RUN: bool> clap::FromArgMatches for Given<RUN> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for OptionInfo { name, .. } in sections(RUN).flat_map(|(_, options)| options) {
            given.extend(
                matches
                    .get_many::<String>(name)
                    .into_iter()
                    .flatten()
                    .map(|text| (name.to_owned(), text.clone())),
            );
        }
        Ok(Self(given))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}
