//! What the program has to say, as keys and typed arguments. `present` turns it into words.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub key: Cow<'static, str>,
    pub args: Vec<(Cow<'static, str>, Arg)>,
}

impl Message {
    /// The catalogue entry for one member of a family, such as a rule or a metric.
    pub fn named(family: &str, member: &str) -> Self {
        Self { key: format!("{family}.{member}").into(), args: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Arg {
    Text(String),
    Count(u64),
    Time(jiff::Timestamp),
    Message(Message),
    List(Vec<Arg>),
}

macro_rules! arg_from {
    ($($source:ty => |$value:ident| $arg:expr),* $(,)?) => {
        $(impl From<$source> for Arg {
            fn from($value: $source) -> Self {
                $arg
            }
        })*
    };
}

arg_from! {
    String => |text| Self::Text(text),
    &String => |text| Self::Text(text.clone()),
    &str => |text| Self::Text(text.to_owned()),
    &Path => |path| Self::Text(path.display().to_string()),
    &PathBuf => |path| path.as_path().into(),
    u32 => |count| Self::Count(count.into()),
    u64 => |count| Self::Count(count),
    usize => |count| Self::Count(count as u64),
    jiff::Timestamp => |at| Self::Time(at),
    Message => |message| Self::Message(message),
}

impl<T: Into<Arg>> From<Vec<T>> for Arg {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// Builds a [`Message`]. A test checks each key and argument against every catalogue.
#[macro_export]
macro_rules! msg {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::message::Message {
            key: $key.into(),
            args: vec![$((stringify!($name).into(), $crate::message::Arg::from($value))),*],
        }
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// A gate, a conflict or the author's turn stood in the way.
    Refused,
    Failed,
}

/// A stop. Its catalogue entry holds both the cause and the next step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: Message,
}

impl Error {
    /// Whether the author only has to say that they are sure.
    pub fn wants_confirming(&self) -> bool {
        self.message.key == "error.published"
    }

    /// The line of the file that it names.
    pub fn line(&self) -> Option<u32> {
        self.message.args.iter().find_map(|(name, arg)| match arg {
            Arg::Count(line) if name == "line" => u32::try_from(*line).ok(),
            _ => None,
        })
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[macro_export]
macro_rules! refused {
    ($($message:tt)*) => {
        $crate::message::Error { kind: $crate::message::ErrorKind::Refused, message: $crate::msg!($($message)*) }
    };
}

#[macro_export]
macro_rules! failed {
    ($($message:tt)*) => {
        $crate::message::Error { kind: $crate::message::ErrorKind::Failed, message: $crate::msg!($($message)*) }
    };
}

/// Names the file in an I/O error.
pub trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<std::io::Error>> AtPath<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| failed!("error.io", path = path, cause = cause.into().to_string()))
    }
}

/// Declares a fieldless enum whose members have stable ids for files, JSON and catalogues.
#[macro_export]
macro_rules! named_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($(#[$inner:meta])* $member:ident = $id:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        $vis enum $name {
            $($(#[$inner])* #[serde(rename = $id)] $member),+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$member),+];

            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$member => $id),+
                }
            }

            pub fn from_id(id: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|member| member.id().eq_ignore_ascii_case(id.trim()))
            }
        }

        /// People type these in any letter case. Caches hold their places.
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> ::std::result::Result<Self, D::Error> {
                let (member, id) = match deserializer.is_human_readable() {
                    true => String::deserialize(deserializer).map(|id| (Self::from_id(&id), id))?,
                    false => (Self::ALL.get(u32::deserialize(deserializer)? as usize).copied(), String::new()),
                };
                member.ok_or_else(|| serde::de::Error::unknown_variant(&id, &[$($id),+]))
            }
        }
    };
}

/// Stores a type in files as the text that its `Display` and `FromStr` agree on.
#[macro_export]
macro_rules! serde_as_text {
    ($name:ty, $expected:literal) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> ::std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> ::std::result::Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                text.parse().map_err(|_| serde::de::Error::invalid_value(serde::de::Unexpected::Str(&text), &$expected))
            }
        }
    };
}
