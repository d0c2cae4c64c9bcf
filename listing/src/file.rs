//! Finds out what one file holds.

use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use mcplumb_scan::json::{Document, Json, Kind as JsonKind, MAX_SIZE};
use mcplumb_scan::{Chunk, Item, Options, Skip};
use serde::de::IgnoredAny;

use crate::bare::{self, Bare};
use crate::error::{Error, Problem};
use crate::listing::Listing;
use crate::snapshot;
use crate::traffic::Traffic;

pub enum Contents {
    Listing(Box<Listing>),
    /// A JSON Schema, or what was meant as one.
    Schema,
    /// Nothing of use, and why.
    Other(Problem),
}

impl Listing {
    /// Reads the text of a file in any supported form. Its name hints at the format.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        match read(Path::new(name), text.as_bytes()) {
            Ok(Contents::Listing(listing)) => Ok(*listing),
            Ok(Contents::Schema) => Err(Problem::NoListing.of(name)),
            Ok(Contents::Other(problem)) | Err(problem) => Err(problem.of(name)),
        }
    }
}

pub fn read(name: &Path, bytes: impl Read + Send) -> Result<Contents, Problem> {
    let mut rest = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
    // A file that is too large to be one JSON value is scanned as a stream.
    let mut head = Vec::new();
    rest.by_ref().take(MAX_SIZE as u64 + 1).read_to_end(&mut head)?;
    let text = str::from_utf8(&head).ok().filter(|text| text.len() <= MAX_SIZE).unwrap_or_default();
    let document = Document::parse(text).ok();
    if let Some(contents) = document.as_ref().map_or(Ok(None), |it| read_whole(it.root()))? {
        return Ok(contents);
    }

    let mut found = Found::default();
    let options = Options {
        name,
        threads: 1,
        is_bare: &bare::is_definition_or_list,
        bare_keys: Some(&bare::KEYS),
        is_notable: |_| false,
    };
    let stop_on_error =
        |_: &Chunk, is_ok| if is_ok { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let reader = head.as_slice().chain(rest);
    mcplumb_scan::scan(reader, &options, |chunk| found.add(chunk), |_, it| it, stop_on_error)?;
    found.error.map_or(Ok(()), Err)?;

    let damage = || {
        let syntax = document.is_none().then(|| syntax_error(name, text)).flatten();
        syntax.or(found.broken).map(Problem::Syntax).or(found.skipped.map(Problem::Skipped))
    };
    let listing = found.traffic.finish()?;
    if listing.shows_entries() && (listing.tools.is_some() || !found.has_bare) {
        return Ok(Contents::Listing(Box::new(listing)));
    }
    let listing = listing.or(found.bare.finish()?);
    match (listing.shows_entries(), damage()) {
        (true, None) => Ok(Contents::Listing(Box::new(listing))),
        // The definitions that were found may be the remains of a longer list.
        (true, Some(problem)) => Err(problem),
        (false, Some(problem)) if text.contains("\"inputSchema\"") => Err(problem),
        (false, _) if SCHEMA_KEYS.iter().any(|key| text.contains(&format!("\"{key}\""))) => {
            Ok(Contents::Schema)
        }
        (false, problem) => Ok(Contents::Other(problem.unwrap_or(Problem::NoListing))),
    }
}

/// A protocol schema keeps its types under one of these.
const SCHEMA_KEYS: [&str; 2] = ["$defs", "definitions"];

/// Reads a file that is one JSON value, if its root says what it is.
fn read_whole(root: Json<'_>) -> Result<Option<Contents>, Problem> {
    let is_tool_array =
        root.kind() == JsonKind::Array && (root.is_empty() || root.items().any(bare::is_tool));
    let listing = if snapshot::is_snapshot(root) {
        snapshot::read(root)?
    } else if is_tool_array || bare::is_definition_or_list(root, Default::default()) {
        let mut bare = Bare::default();
        bare.add(root)?;
        bare.finish()?
    } else {
        let has = |key: &&str| root.get(key).is_some_and(|it| it.kind() == JsonKind::Object);
        return Ok(SCHEMA_KEYS.iter().any(has).then_some(Contents::Schema));
    };
    Ok(Some(Contents::Listing(Box::new(listing))))
}

/// The first error in a file that is meant to hold nothing but JSON values.
fn syntax_error(name: &Path, text: &str) -> Option<String> {
    let is_json = name.extension().is_some_and(|it| it == "json") || text.starts_with('{');
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    is_json.then(|| values.find_map(Result::err)).flatten().map(|error| error.to_string())
}

/// What the scanner finds in a file of any other form.
#[derive(Default)]
struct Found {
    traffic: Traffic,
    bare: Bare,
    has_bare: bool,
    /// The first syntax error.
    broken: Option<String>,
    skipped: Option<Skip>,
    error: Option<Problem>,
}

impl Found {
    /// Returns whether to go on.
    fn add(&mut self, chunk: &Chunk) -> bool {
        self.error = chunk.items().try_for_each(|item| self.add_item(item)).err();
        self.error.is_none()
    }

    fn add_item(&mut self, item: Item<'_>) -> Result<(), Problem> {
        match item {
            Item::Message(message) if message.context().bare => {
                self.has_bare = true;
                self.bare.add(message.json())?;
            }
            Item::Message(message) if message.context().invalid => {
                self.traffic.ignore_answer_to(message.json(), message.context().channel);
            }
            Item::Message(message) => {
                self.traffic.add(message.json(), message.context().channel);
            }
            Item::Broken { place, cause, .. } => {
                let (line, column) = (place.line, place.column);
                self.broken
                    .get_or_insert_with(|| format!("{cause} at line {line} column {column}"));
            }
            Item::Skipped { reason, .. } => self.skipped = Some(reason),
            Item::Refused { place, limit } => {
                return Err(Problem::OverLimit { line: place.line, limit });
            }
            _ => {}
        }
        Ok(())
    }
}
