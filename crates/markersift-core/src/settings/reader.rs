//! Hands options to the parts that ask for them, and keeps account of which were asked for.

use serde_json::Value;

use super::key::{Key, OptionInfo, OptionValue};
use crate::message::Message;
use crate::schema::OutcomeKind;
use crate::transform::within::WithinSample;
use crate::{Error, Result};

/// What the user typed for some options, in the order of their declaration.
pub struct Given(pub Vec<(&'static str, Vec<String>)>);

impl Given {
    /// Takes those of `typed` that are among `options`.
    pub fn new(typed: &[(&str, &str)], options: &[OptionInfo]) -> Self {
        let values = |name| {
            typed.iter().filter(move |(own, _)| *own == name).map(|(_, text)| (*text).to_owned())
        };
        let all =
            options.iter().map(|option| (option.name, values(option.name).collect::<Vec<_>>()));
        Self(all.filter(|(_, values)| !values.is_empty()).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|(name, _)| *name)
    }

    pub fn values(&self, name: &str) -> &[String] {
        self.0.iter().find(|(own, _)| *own == name).map_or(&[], |(_, values)| values)
    }

    /// Takes an option out, and returns its values.
    pub fn take(&mut self, name: &str) -> Vec<String> {
        self.0.extract_if(.., |(own, _)| *own == name).flat_map(|(_, values)| values).collect()
    }

    /// Refuses an option with several values.
    pub fn check_single(&self, problem: &str) -> Result<()> {
        let several = self.0.iter().find(|(_, values)| values.len() > 1);
        several.map_or(Ok(()), |(name, _)| Err(Error::setting(name, problem)))
    }
}

/// What all the pipelines of a run are for.
#[derive(Clone, Copy)]
pub struct Purpose {
    pub outcome: OutcomeKind,
    pub within: Option<WithinSample>,
}

/// One choice from each given list.
pub struct Reader<'a> {
    given: &'a Given,
    /// The kind of outcome that the parts are for.
    pub outcome: OutcomeKind,
    /// For a portable model, what each feature is compared with.
    pub within: Option<WithinSample>,
    /// For each given option that has been read, in that order, which of its values it has.
    pub picks: Vec<(&'static str, usize)>,

    /// Each reading so far, with the value that it gave.
    pub read: Vec<(&'static str, Value)>,
    /// For some options that were not read: to what they do not apply.
    pub passed_over: Vec<(&'static str, Message)>,
}

impl<'a> Reader<'a> {
    /// An option that is not among `picks` has its first value.
    pub fn new(
        Purpose { outcome, within }: Purpose,
        given: &'a Given,
        picks: Vec<(&'static str, usize)>,
    ) -> Self {
        Self { given, outcome, within, picks, read: Vec::new(), passed_over: Vec::new() }
    }

    /// Whether the model sees ranks within the panel.
    pub fn is_on_ranks(&self) -> bool {
        self.within == Some(WithinSample::Ranks)
    }

    pub fn has_classes(&self) -> bool {
        self.outcome == OutcomeKind::Classes
    }

    /// The value of an option that has a default.
    pub fn get<T: OptionValue>(&mut self, key: &Key<T>) -> Result<T> {
        self.get_or(key, key.default.clone().expect("the option has a default"))
    }

    /// The value of an option whose default depends on others.
    pub fn get_or<T: OptionValue>(&mut self, key: &Key<T>, default: T) -> Result<T> {
        Ok(self.maybe_or(key, Some(default))?.expect("there is a default"))
    }

    /// The value of an option, if it is given.
    pub fn maybe<T: OptionValue>(&mut self, key: &Key<T>) -> Result<Option<T>> {
        self.maybe_or(key, None)
    }

    /// The value of an option, or else `default`.
    pub fn maybe_or<T: OptionValue>(
        &mut self,
        key: &Key<T>,
        default: Option<T>,
    ) -> Result<Option<T>> {
        let value = self.pick(key.name).map(|text| key.parse(text)).transpose()?.or(default);
        self.read.extend(value.as_ref().map(|value| (key.name, serde_json::json!(value))));
        Ok(value)
    }

    /// Notes that an option does not apply to `what`, for the message if it is given.
    pub fn pass_over<T>(&mut self, key: &Key<T>, what: impl Into<Message>) {
        self.passed_over.push((key.name, what.into()));
    }

    fn pick(&mut self, name: &'static str) -> Option<&'a str> {
        let (values, picked) =
            (self.given.values(name), self.picks.iter().find(|(own, _)| *own == name).copied());
        let text = values.get(picked.map_or(0, |(_, index)| index))?;
        self.picks.extend(picked.is_none().then_some((name, 0)));
        Some(text)
    }
}
