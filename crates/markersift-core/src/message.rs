//! What a run has to tell its user. A message names options as data, so that each front end spells them its own way.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Sentences in which options stand apart from the words. It displays as the command line spells it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message(Vec<Part>);

/// A stretch of a [`Message`]. Options go by their command-line names, without the dashes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// Words, which may hold the user's own.
    Text(String),
    /// An option that takes a value.
    Option(String),
    /// An option that is turned on.
    Switch(String),
    /// An option with its value.
    Setting(String, String),
}

/// Something that the user should know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    /// A choice that was made for the user.
    Info(Message),
    /// Something that was done to the data, which the summary repeats.
    Change(Message),
    /// A reason to doubt the data or the result.
    Warning(Message),
}

/// Joins format strings and other messages: `message!["{n} are too few; use ", option("merge")]`.
#[macro_export]
macro_rules! message {
    (@part $text:literal) => { $crate::message::Message::from(format!($text)) };
    (@part $other:expr) => { $crate::message::Message::from($other) };
    ($($part:expr),+ $(,)?) => {
        [$($crate::message!(@part $part)),+].into_iter().collect::<$crate::message::Message>()
    };
}

impl Note {
    /// The same, said of one of several tables.
    pub fn about(self, table: &str) -> Self {
        let of = |message: Message| crate::message!["{table}: ", message];
        match self {
            Self::Info(message) => Self::Info(of(message)),
            Self::Change(message) => Self::Change(of(message)),
            Self::Warning(message) => Self::Warning(of(message)),
        }
    }
}

/// Names an option that takes a value.
pub fn option(name: &str) -> Message {
    Message(vec![Part::Option(name.into())])
}

/// Names an option that is turned on.
pub fn switch(name: &str) -> Message {
    Message(vec![Part::Switch(name.into())])
}

/// Names an option with its value.
pub fn setting(name: &str, value: impl ToString) -> Message {
    Message(vec![Part::Setting(name.into(), value.to_string())])
}

impl Message {
    /// The parts, for a front end to spell.
    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    /// `messages`, with `separator` between each two.
    pub fn join(messages: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        messages.into_iter().flat_map(|message| [separator.into(), message]).skip(1).collect()
    }

    /// The same, with the words and values passed through `clean`.
    pub fn map_text(self, clean: impl Fn(&str) -> String) -> Self {
        let part = |part| match part {
            Part::Text(text) => Part::Text(clean(&text)),
            Part::Setting(name, value) => Part::Setting(name, clean(&value)),
            named => named,
        };
        Self(self.0.into_iter().map(part).collect())
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl FromIterator<Self> for Message {
    fn from_iter<I: IntoIterator<Item = Self>>(messages: I) -> Self {
        Self(messages.into_iter().flat_map(|message| message.0).collect())
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_bare =
            |value: &str| value.chars().all(|c| c.is_alphanumeric() || "-_.:%".contains(c));
        self.0.iter().try_for_each(|part| match part {
            Part::Text(text) => f.write_str(text),
            Part::Option(name) | Part::Switch(name) => write!(f, "--{name}"),
            Part::Setting(name, value) if is_bare(value) => write!(f, "--{name} {value}"),
            Part::Setting(name, value) => write!(f, "--{name} \"{value}\""),
        })
    }
}

impl Note {
    /// A choice that was made for the user.
    pub fn info(message: impl Into<Message>) -> Self {
        Self::Info(message.into())
    }

    /// A reason for doubt.
    pub fn warning(message: impl Into<Message>) -> Self {
        Self::Warning(message.into())
    }

    /// What it says.
    pub fn message(&self) -> &Message {
        let (Self::Info(message) | Self::Change(message) | Self::Warning(message)) = self;
        message
    }

    /// Whether it is a reason for doubt.
    pub fn is_warning(&self) -> bool {
        matches!(self, Self::Warning(_))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_parts_and_a_users_dashes_are_text() {
        let name = "--size";
        let message =
            message!["keep {name} with ", setting("classes", "a,b"), " ", switch("force")];
        assert_eq!(message.to_string(), "keep --size with --classes \"a,b\" --force");
        assert_eq!(message.parts()[0], Part::Text("keep --size with ".into()));
    }
}
