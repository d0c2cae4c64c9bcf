//! Objects as Python, JavaScript, Ruby and Rust print them, rewritten as JSON token by token.

use super::layer::Layer;
use super::script;
use crate::json::find_special;
use crate::limits::MAX_DEPTH;
use crate::place::Fidelity;
use crate::{envelope, escape};

/// What Node.js and Python print in place of what is nested too deep.
const ABBREVIATIONS: [&str; 4] = ["[Object]", "[Array]", "[Circular]", "{...}"];

/// The field that marks the `str` of a message in the Python SDK. Spaces separate the fields, in any order, and the
/// list ends with the line.
pub(crate) const VERSION_FIELD: &str = "jsonrpc='2.0'";

/// What serde_json's `Debug` and syrupy put before a value, which it then stands for.
const TYPE_NAMES: [&str; 7] =
    ["String(", "Number(", "Bool(", "Object ", "Array ", "dict(", "list("];

/// Whether `rest`, where an object stopped being JSON, goes on in Ruby's or Rust's syntax.
pub(crate) fn is_foreign_syntax(rest: &str) -> bool {
    rest.starts_with("=>") || TYPE_NAMES.iter().any(|name| rest.starts_with(name))
}

/// Whether an object whose members start with `members` opens like a message, with a key that is not JSON's.
pub(crate) fn opens_message(members: &str) -> bool {
    let members = members.strip_prefix('\'').unwrap_or(members);
    envelope::KEYS
        .iter()
        .any(|key| members.strip_prefix(key).is_some_and(|rest| rest.starts_with(['\'', ':'])))
}

/// Whether `name` is one of the Python SDK's classes for an envelope, which print as `Name(field=value)`.
pub(crate) fn is_model(name: &str) -> bool {
    name == "ErrorData"
        || matches!(
            name.strip_prefix("JSONRPC"),
            Some("Request" | "Response" | "Notification" | "Error")
        )
}

/// Whether the [`VERSION_FIELD`] at `version` in `line` is set off by spaces, not by the commas of a call.
pub(crate) fn is_field_list(line: &str, version: usize) -> bool {
    let after = &line[version + VERSION_FIELD.len()..];
    after.starts_with(' ')
        || after.trim_end().is_empty() && field_list_start(line, version) < version
}

/// Where the first field is, in a `line` that has its [`VERSION_FIELD`] at `version`.
pub(crate) fn field_list_start(line: &str, version: usize) -> usize {
    let fields = ["method='", "params=", "id=", "result=", "error="];
    let mut starts: Vec<_> = fields
        .iter()
        .flat_map(|field| {
            let matches = line[..version].match_indices(field).map(|(at, _)| at);
            let in_word = |c: char| c.is_alphanumeric() || c == '_';
            // Trying only the first few keeps the work linear.
            matches.filter(move |&at| !line[..at].ends_with(in_word)).take(3)
        })
        .collect();
    starts.sort_unstable();
    // A field of the logger's own may have the same name, but it does not lead up to the version.
    let leads_to_version = |&start: &usize| {
        let mut layer = Layer::new(Fidelity::Escaped);
        transcribe_field_list(&mut layer, &line[..version + VERSION_FIELD.len()], start).is_ok()
            && crate::json::parse(&layer.text, &mut Vec::new()).is_ok()
    };
    starts.into_iter().find(leads_to_version).unwrap_or(version)
}

/// Rewrites the literal at `start` into an empty layer, and returns where it ends. The error is where it stops being a literal.
pub(crate) fn transcribe(layer: &mut Layer, text: &str, start: usize) -> Result<usize, usize> {
    rewrite(layer, text, start, Dialect::Printed)
}

/// Like [`transcribe`], for a list of fields without brackets.
pub(crate) fn transcribe_field_list(
    layer: &mut Layer,
    text: &str,
    start: usize,
) -> Result<usize, usize> {
    rewrite(layer, text, start, Dialect::FieldList)
}

/// Like [`transcribe`], for JavaScript source. Each expression becomes a placeholder.
pub(crate) fn transcribe_script(
    layer: &mut Layer,
    text: &str,
    start: usize,
) -> Result<usize, usize> {
    rewrite(layer, text, start, Dialect::Script)
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Printed,
    FieldList,
    Script,
}

fn rewrite(layer: &mut Layer, text: &str, start: usize, dialect: Dialect) -> Result<usize, usize> {
    let (in_object, typed) = ([false; MAX_DEPTH + 1], Vec::new());
    let mut writer = Writer { text, layer, depth: 0, in_object, member_start: 0, typed, dialect };
    let mut at = start;
    if dialect == Dialect::FieldList {
        writer.open("{", start, 0)?;
    }
    loop {
        at = writer.token(at)?;
        if writer.depth == 0 {
            return Ok(at);
        }
    }
}

struct Writer<'a> {
    text: &'a str,
    layer: &'a mut Layer,
    /// How many brackets are open.
    depth: usize,
    /// For each open bracket, whether it is that of an object.
    in_object: [bool; MAX_DEPTH + 1],
    /// Where the latest member starts in the layer, with the comma before it.
    member_start: usize,
    /// The depth of each open parenthesis that follows a type's name.
    typed: Vec<usize>,
    dialect: Dialect,
}

impl Writer<'_> {
    /// Rewrites the token at `at`. Most are strings and the punctuation between them.
    #[inline(always)]
    fn token(&mut self, at: usize) -> Result<usize, usize> {
        match self.text.as_bytes()[at..] {
            _ if self.dialect == Dialect::Script => self.any_token(at),
            [quote @ (b'\'' | b'"'), ..] => self.string(at, quote),
            [b':', b' ', ..] if self.is_in_literal() => Ok(self.write(":", at, 1) + 1),
            [b',', b' ', ..] if self.is_in_literal() => Ok(self.comma(at) + 1),
            [b'{', b'\'', ..] => self.open("{", at, 1),
            [b'}', ..] => self.close("}", at),
            _ => self.any_token(at),
        }
    }

    /// Whether spaces and punctuation mean here what they do in JSON.
    #[inline(always)]
    fn is_in_literal(&self) -> bool {
        self.dialect == Dialect::Printed || self.dialect == Dialect::FieldList && self.depth > 1
    }

    fn any_token(&mut self, at: usize) -> Result<usize, usize> {
        let rest = &self.text[at..];
        if let Some(abbreviation) = ABBREVIATIONS.iter().find(|short| rest.starts_with(**short)) {
            return Ok(self.write("<omitted>", at, abbreviation.len()));
        }
        if let Some(name) = TYPE_NAMES.iter().find(|name| rest.starts_with(**name)) {
            self.typed.extend(name.ends_with('(').then_some(self.depth));
            return Ok(at + name.len());
        }
        if self.dialect == Dialect::Script
            && let Some(next) = self.script_token(at)?
        {
            return Ok(next);
        }
        let is_between_fields = self.dialect == Dialect::FieldList && self.depth == 1;
        match rest.as_bytes() {
            [b'\r' | b'\n', ..] | [] if is_between_fields => {
                self.depth = 0;
                Ok(self.write("}", at, 0))
            }
            [b' ', ..] if is_between_fields => Ok(self.comma(at)),
            [b')', ..] if self.typed.pop_if(|depth| *depth == self.depth).is_some() => Ok(at + 1),
            [b'=', b'>', ..] => Ok(self.write(":", at, 2)),
            [escape::ESC, ..] => Ok(escape::colour_end(self.text.as_bytes(), at)),
            // A literal's later lines are indented, so this one was cut short.
            [b'\n', next, ..] if !next.is_ascii_whitespace() && !b"}])".contains(next) => Err(at),
            [b' ' | b'\t' | b'\r' | b'\n', ..] => Ok(at + 1),
            [b'/', b'/', ..] | [b'#', ..] => self.aside(at, rest.find('\n')),
            [b'/', b'*', body @ ..] => {
                match body.windows(2).position(|pair| pair == b"*/" || pair[0] == b'\n') {
                    Some(end) if body[end] == b'\n' => Err(at + 2 + end),
                    end => self.aside(at, end.map(|end| end + 4)),
                }
            }
            // `... 20 more items`, or a spread.
            [b'.', b'.', b'.', ..] => self.aside(at, rest.find([',', ']', '}', '\n'])),
            [quote @ (b'\'' | b'"' | b'`'), ..] => self.string(at, *quote),
            [b'{', ..] => self.open("{", at, 1),
            [b'[', ..] => self.open("[", at, 1),
            [b']', ..] => self.close("]", at),
            [b'}' | b')', ..] => self.close("}", at),
            [b',', ..] => Ok(self.comma(at)),
            [b':' | b'=', ..] => Ok(self.write(":", at, 1)),
            _ => self.word(at),
        }
    }

    /// Handles what only source code has: computed values, shorthand properties and `as const`.
    fn script_token(&mut self, at: usize) -> Result<Option<usize>, usize> {
        let rest = &self.text[at..];
        if rest.starts_with(script::ASSERTION) {
            return Ok(Some(at + script::ASSERTION.len()));
        }
        if self.layer.text.ends_with(':') {
            let length = script::computed_length(rest).map_err(|stop| at + stop)?;
            return Ok(length.map(|length| self.write("<variable>", at, length)));
        }
        let starts_member = self.layer.text.ends_with(['{', ','])
            && self.in_object[..self.depth].last() == Some(&true);
        let name = script::shorthand(rest).filter(|_| starts_member);
        Ok(name.map(|name| self.write(&format!("\"{name}\":<variable>"), at, name.len())))
    }

    #[inline(always)]
    fn write(&mut self, json: &str, at: usize, length: usize) -> usize {
        self.layer.push(json, at..at + length);
        at + length
    }

    #[inline(always)]
    fn comma(&mut self, at: usize) -> usize {
        self.member_start = self.layer.text.len();
        if self.layer.text.ends_with('{') { at + 1 } else { self.write(",", at, 1) }
    }

    #[inline(always)]
    fn open(&mut self, bracket: &str, at: usize, length: usize) -> Result<usize, usize> {
        self.in_object[self.depth] = bracket == "{";
        self.depth += 1;
        let end = self.write(bracket, at, length);
        self.member_start = self.layer.text.len();
        if self.depth > MAX_DEPTH { Err(at) } else { Ok(end) }
    }

    #[inline(always)]
    fn close(&mut self, bracket: &str, at: usize) -> Result<usize, usize> {
        self.depth = self.depth.checked_sub(1).ok_or(at)?;
        Ok(self.write(bracket, at, 1))
    }

    fn aside(&mut self, at: usize, length: Option<usize>) -> Result<usize, usize> {
        let length = length.ok_or(self.text.len())?;
        Ok(self.write(
            if self.text[at..at + length].contains("...") { " ... " } else { "" },
            at,
            length,
        ))
    }

    fn word(&mut self, at: usize) -> Result<usize, usize> {
        let rest = &self.text[at..];
        let in_word = |byte: u8| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | b'+' | b'-')
        };
        let length = rest
            .bytes()
            .position(|byte| !in_word(byte))
            .or((self.dialect == Dialect::FieldList).then_some(rest.len()))
            .ok_or(self.text.len())?;
        let (word, after) = rest.split_at(length);
        let json = match word {
            "" => return Err(at),
            _ if after.starts_with('(') && is_model(word) => return self.open("{", at, length + 1),
            _ if after.starts_with([':', '=']) => {
                self.layer.push_word(self.text, at..at + length);
                return Ok(at + length);
            }
            "True" | "true" => "true",
            "False" | "false" => "false",
            // JSON.stringify leaves out what is undefined, and the Python SDK a model's fields that are None.
            "undefined" | "None"
                if self.layer.text.ends_with(':')
                    && (word != "None" || self.text[..at].ends_with('=')) =>
            {
                self.layer.truncate(self.member_start);
                return Ok(at + length);
            }
            "None" | "null" | "Null" | "nil" => "null",
            _ if word.starts_with(|first: char| first == '-' || first.is_ascii_digit()) => word,
            _ => "<variable>",
        };
        Ok(self.write(json, at, length))
    }

    #[inline(always)]
    fn string(&mut self, start: usize, quote: u8) -> Result<usize, usize> {
        let (bytes, mut at) = (self.text.as_bytes(), start + 1);
        self.layer.anchor(start);
        self.layer.text.push('"');
        loop {
            let special = find_special(bytes, at, [quote]);
            self.layer.extend(self.text, at..special);
            let (character, length) = match bytes.get(special) {
                Some(&byte) if byte == quote => {
                    // Most strings are followed by another. Keeping the space between them needs no anchor.
                    if let [sign @ (b':' | b','), b' ', next, ..] = bytes[special + 1..]
                        && next == quote
                        && self.is_in_literal()
                    {
                        if sign == b',' {
                            self.member_start = self.layer.text.len() + 1;
                        }
                        self.layer.text.push_str(if sign == b',' { "\", \"" } else { "\": \"" });
                        at = special + 4;
                        continue;
                    }
                    self.layer.text.push('"');
                    self.layer.anchor(special + 1);
                    return Ok(special + 1);
                }
                None | Some(b'\n') => return Err(special),
                Some(b'\\') => escape::decode(&bytes[special..]),
                Some(&byte) => (byte.into(), 1),
            };
            self.layer.push_escaped(character, special);
            at = special + length;
            self.layer.anchor(at);
        }
    }
}
