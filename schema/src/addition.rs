//! The names of what can be added to a schema: proposals and extensions.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde_json::Value;

use crate::read::{self, looks_like_path};
use crate::{Error, embedded};

macro_rules! addition {
    ($(#[$doc:meta])* $type:ident, $kind:literal, $folder:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type {
            #[doc = concat!("A file in `", $folder, "/`, from which `ALL` is generated.")]
            BuiltIn(&'static str),
            File(PathBuf),
        }

        impl $type {
            /// The same, with a relative path taken to start at `folder`.
            pub fn relative_to(&self, folder: &Path) -> Self {
                match self {
                    Self::BuiltIn(name) => Self::BuiltIn(name),
                    Self::File(path) => Self::File(folder.join(path)),
                }
            }

            pub(crate) fn document(&self) -> Result<Value, Error> {
                let text = match self {
                    Self::BuiltIn(name) => embedded::file(&format!("{}/{name}.json", $folder))
                        .ok_or_else(|| Error::unknown($kind, name, embedded::names($folder)))?,
                    Self::File(path) => &read::file(path)?,
                };
                read::json(self, text)
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self, Error> {
                match embedded::names($folder).find(|known| known.eq_ignore_ascii_case(name)) {
                    Some(known) => Ok(Self::BuiltIn(known)),
                    None if looks_like_path(name) => Ok(Self::File(name.into())),
                    None => Err(Error::unknown($kind, name, embedded::names($folder))),
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    Self::BuiltIn(name) => f.write_str(name),
                    Self::File(path) => path.display().fmt(f),
                }
            }
        }
    };
}

addition! {
    /// A change to the protocol, stated as an overlay.
    Proposal, "proposal", "proposals"
}

addition! {
    /// An optional set of methods and types beside the core protocol, stated as a JSON Schema.
    Extension, "extension", "extensions"
}
