//! The regular expressions of `pattern` and `patternProperties`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use fancy_regex::Regex;
use serde::{Deserialize, Serialize};

/// An ECMA-262 regular expression, which may match anywhere in a string. It is compiled when it
/// is first used.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pattern {
    source: String,
    #[serde(skip)]
    compiled: Arc<OnceLock<Option<Regex>>>,
}

impl Pattern {
    /// `None` if `source` is not a regular expression.
    pub fn new(source: &str) -> Option<Self> {
        // The tools of one server repeat a few patterns, and compiling one costs more than a tool.
        const MAX_KNOWN: usize = 256;
        thread_local! {
            static KNOWN: RefCell<HashMap<String, Option<Pattern>>> = RefCell::default();
        }
        KNOWN.with_borrow_mut(|known| {
            if known.len() == MAX_KNOWN {
                known.clear();
            }
            known.entry(source.to_owned()).or_insert_with(|| Self::parse(source)).clone()
        })
    }

    fn parse(source: &str) -> Option<Self> {
        let translated = jsonschema_regex::to_rust_regex(source).ok()?;
        fancy_regex::Expr::parse_tree(&translated).ok()?;
        Some(Self { source: source.to_owned(), compiled: Arc::default() })
    }

    /// The expression as the schema writes it.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// `None` if the expression is too large to compile, or backtracks too much on `text`.
    pub fn matches(&self, text: &str) -> Option<bool> {
        let compile = || Regex::new(&jsonschema_regex::to_rust_regex(&self.source).ok()?).ok();
        self.compiled.get_or_init(compile).as_ref()?.is_match(text).ok()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}
