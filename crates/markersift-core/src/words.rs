//! Enums whose variants users type, and files store, as kebab-case words.

/// Marks an enum that [`words!`] has declared.
pub trait Word {}

/// Declares such an enum.
macro_rules! words {
    ($(#[$about:meta])* pub enum $name:ident $variants:tt) => {
        $(#[$about])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize,
            strum::Display, strum::EnumString, strum::VariantNames,
        )]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name $variants

        impl $crate::Word for $name {}
    };
}
pub(crate) use words;
