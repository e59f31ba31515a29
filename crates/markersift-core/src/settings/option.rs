//! Options as text. One declaration gives a setting its field, default, help and parser, for every front end.

use strum::VariantNames;

use crate::did_you_mean;

/// What a front end needs to offer an option.
#[derive(Clone, Debug)]
pub struct OptionInfo {
    /// The name as the command line spells it, without the dashes.
    pub name: String,
    /// A word for the value in help. Empty for a switch.
    pub value: &'static str,
    /// One or two sentences.
    pub help: String,
    /// The default, if it is a value.
    pub default: Option<String>,
    /// The words allowed, if it takes a word.
    pub choices: Vec<&'static str>,
}

/// A setting's type.
pub trait Value: Sized {
    /// Reads what the user typed.
    fn parse(text: &str) -> Result<Self, String>;

    /// The text that gives this value, if any does.
    fn show(&self) -> Option<String>;

    /// The words allowed, if it is a word.
    fn choices() -> Vec<&'static str> {
        Vec::new()
    }
}

impl<T: Value> Value for Option<T> {
    fn parse(text: &str) -> Result<Self, String> {
        T::parse(text).map(Some)
    }

    fn show(&self) -> Option<String> {
        self.as_ref().and_then(T::show)
    }

    fn choices() -> Vec<&'static str> {
        T::choices()
    }
}

macro_rules! parsed_values {
    ($($name:ty: $problem:expr),*) => {$(
        impl Value for $name {
            fn parse(text: &str) -> Result<Self, String> {
                text.parse().map_err($problem)
            }

            fn show(&self) -> Option<String> {
                Some(self.to_string())
            }
        }
    )*};
}

parsed_values!(
    bool: |_| "use true or false".into(),
    usize: |_| "use a whole number".into(),
    u64: |_| "use a whole number".into(),
    f64: |_| "use a number".into(),
    crate::select::eliminate::Step: |problem| problem,
    crate::pipeline::Rule: |problem| problem
);

/// The message for a word that is none of `choices`.
pub fn unknown_word(text: &str, choices: &[&str]) -> String {
    format!("use one of {}{}", choices.join(", "), did_you_mean(text, choices.iter().copied()))
}

macro_rules! word_values {
    ($($name:ty),*) => {$(
        impl Value for $name {
            fn parse(text: &str) -> Result<Self, String> {
                text.parse().map_err(|_| unknown_word(text, Self::VARIANTS))
            }

            fn show(&self) -> Option<String> {
                Some(self.to_string())
            }

            fn choices() -> Vec<&'static str> {
                Self::VARIANTS.to_vec()
            }
        }
    )*};
}

word_values!(
    super::Balance,
    super::FilterKind,
    super::Test,
    crate::balance::Sampler,
    crate::learn::classifier::Kind,
    crate::learn::one_vs_rest::Vote,
    crate::prepare::bins::Binning,
    crate::prepare::counts::Counts
);

/// Declares a struct of options: `field: Type = default, "VALUE";`, with the help as its doc comment.
macro_rules! options {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $default:expr, $value:literal;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name {
            $($(#[doc = $doc])+ pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            /// Every option, in the order of declaration.
            pub fn options() -> Vec<OptionInfo> {
                let defaults = Self::default();
                vec![$(OptionInfo {
                    name: stringify!($field).replace('_', "-"),
                    value: $value,
                    help: concat!($($doc),+).trim().to_owned(),
                    default: defaults.$field.show().filter(|_| !$value.is_empty()),
                    choices: <$type>::choices(),
                },)*]
            }

            /// The value of an option as text, if it has one.
            pub fn get(&self, name: &str) -> Option<String> {
                match name.replace('-', "_").as_str() {
                    $(stringify!($field) => self.$field.show(),)*
                    _ => None,
                }
            }

            pub(crate) fn set(&mut self, name: &str, text: &str) -> Result<()> {
                let wrong = |problem| Error::setting(name, format!("\"{text}\" is not understood; {problem}"));
                match name.replace('-', "_").as_str() {
                    $(stringify!($field) => self.$field = Value::parse(&text.trim().to_lowercase()).map_err(wrong)?,)*
                    _ => return Err(Error::setting(name, "there is no such option")),
                }
                Ok(())
            }
        }
    };
}
pub(super) use options;
