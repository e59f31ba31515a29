//! An option's declaration, which gives it its name, type, default, range and help, for every front end.

use serde::Serialize;
use strum::VariantNames;

use crate::schema::as_typed;
use crate::{Error, Result, did_you_mean};

/// What a front end needs to offer an option.
#[derive(Clone, Debug)]
pub struct OptionInfo {
    /// The name as the command line spells it, without the dashes.
    pub name: &'static str,
    /// A word for the value in help. Empty for a switch.
    pub value: &'static str,
    /// One or two sentences.
    pub help: &'static str,
    /// The default, if it is a value.
    pub default: Option<String>,
    /// The words allowed, if it takes a word.
    pub choices: Vec<&'static str>,
}

/// An option whose value is a `T`.
pub struct Key<T> {
    pub name: &'static str,
    pub value: &'static str,
    pub help: &'static str,
    pub default: Option<T>,
    pub range: Option<Range<T>>,
}

/// Which values are in range, and what to say of another.
type Range<T> = (fn(&T) -> bool, &'static str);

impl<T: OptionValue> Key<T> {
    pub fn parse(&self, text: &str) -> Result<T> {
        let wrong =
            |problem| Error::setting(self.name, format!("\"{text}\" is not understood; {problem}"));
        let value = T::parse(&text.trim().to_lowercase()).map_err(wrong)?;
        self.check(&value).map(|()| value)
    }

    pub fn check(&self, value: &T) -> Result<()> {
        match self.range {
            Some((holds, remedy)) if !holds(value) => Err(Error::setting(self.name, remedy)),
            _ => Ok(()),
        }
    }

    pub fn info(&self) -> OptionInfo {
        let default = self.default.as_ref().filter(|_| !self.value.is_empty());
        let (name, value, help) = (self.name, self.value, self.help.trim());
        let default = default.map(|default| as_typed(&serde_json::json!(default)));
        OptionInfo { name, value, help, default, choices: T::choices() }
    }
}

/// An option's type.
pub trait OptionValue: Clone + Serialize {
    /// Reads what the user typed.
    fn parse(text: &str) -> Result<Self, String>;

    /// The words allowed, if it is a word.
    fn choices() -> Vec<&'static str> {
        Vec::new()
    }
}

macro_rules! parsed_values {
    ($($name:ty: $problem:expr),*) => {$(
        impl OptionValue for $name {
            fn parse(text: &str) -> Result<Self, String> {
                text.parse().map_err($problem)
            }
        }
    )*};
}
parsed_values!(
    bool: |_| "use true or false".into(),
    usize: |_| "use a whole number".into(),
    u64: |_| "use a whole number".into(),
    f64: |_| "use a number".into(),
    String: |never| match never {},
    crate::select::eliminate::Step: |problem| problem,
    crate::tune::Rule: |problem| problem
);

/// The message for a word that is none of `choices`.
pub fn unknown_word(text: &str, choices: &[&str]) -> String {
    format!("use one of {}{}", choices.join(", "), did_you_mean(text, choices.iter().copied()))
}

impl<T: crate::Word + VariantNames + std::str::FromStr + Clone + Serialize> OptionValue for T {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| unknown_word(text, Self::VARIANTS))
    }

    fn choices() -> Vec<&'static str> {
        Self::VARIANTS.to_vec()
    }
}

/// Declares a list of options, each as `KEY("name", "VALUE"): Type = default, in range => "remedy";` under its help.
macro_rules! keys {
    ($(#[$about:meta])* $list:ident: $(
        $(#[doc = $help:literal])+
        $key:ident($name:literal, $value:literal): $type:ty $(= $default:expr)? $(, in $holds:expr => $remedy:literal)?;
    )*) => {
        $(pub const $key: Key<$type> = Key {
            name: $name,
            value: $value,
            help: concat!($($help),+),
            default: keys!(@maybe $($default)?),
            range: keys!(@maybe $(($holds, $remedy))?),
        };)*

        $(#[$about])*
        pub fn $list() -> Vec<OptionInfo> {
            vec![$($key.info()),*]
        }
    };
    (@maybe) => { None };
    (@maybe $value:expr) => { Some($value) };
}
pub(super) use keys;
