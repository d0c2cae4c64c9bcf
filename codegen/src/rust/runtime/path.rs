//! Errors that say where in the document they are.

use std::fmt;

use serde::de::Error;

use super::tokens::Scalar;

/// Where a value stands in the document. It lives on the stack, and is formatted only for an error.
pub enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Path<'_> {
    /// Checks that the value here is the `constant`.
    #[inline(always)]
    pub fn must_be<E: Error>(&self, constant: &Scalar<'_>, value: &Scalar<'_>) -> Result<(), E> {
        if value == constant { Ok(()) } else { Err(self.expected(&constant.to_string(), value)) }
    }

    #[cold]
    pub fn error<E: Error>(&self, message: fmt::Arguments<'_>) -> E {
        match self {
            Self::Root => E::custom(message),
            _ => E::custom(format_args!("{self}: {message}")),
        }
    }

    #[cold]
    pub fn expected<E: Error>(&self, expected: &str, found: &dyn fmt::Display) -> E {
        self.error(format_args!("expected {expected}, found {found}"))
    }

    #[cold]
    pub fn missing<E: Error>(&self, keys: &[&str]) -> E {
        self.error(format_args!("missing field {}", any_of(keys)))
    }

    #[cold]
    pub fn unknown<E: Error>(&self, key: &str, known: &[&str]) -> E {
        let found = Scalar::from(key);
        self.error(format_args!("unknown field {found}, expected {}", any_of(known)))
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Index(parent, index) => write!(f, "{parent}/{index}"),
            Self::Key(parent, key) => {
                write!(f, "{parent}/{}", key.replace('~', "~0").replace('/', "~1").escape_debug())
            }
        }
    }
}

/// Formats `"a", "b" or "c"`.
pub fn any_of(words: &[&str]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| format!("{word:?}")).collect();
    match quoted.split_last() {
        None => "none".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}
