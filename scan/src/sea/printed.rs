//! Messages that a program printed in its own syntax.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::island::Wreck;
use super::{Sea, Step};
use crate::derive::{Layer, literal};
use crate::envelope::starts_like_message;
use crate::item::Skip;
use crate::json::{self, Kind, MAX_PLACEHOLDER, MAX_SIZE};

impl Sea<'_> {
    /// Reads a value that is not JSON as a dictionary or an object literal, if it opens like one.
    pub(super) fn object_literal(&mut self, wreck: &Wreck<'_>) -> Step<Option<usize>> {
        let Wreck { start, partial, ref error } = *wreck;
        let next = self.rest_of_line(error.span.start, 16)?;
        let is_loose =
            partial.kind() == Kind::Object && partial.is_empty() && literal::opens_message(next);
        let is_in_code = self.ambient_scope().is_code && starts_like_message(partial);
        if is_loose || is_in_code || literal::is_foreign_syntax(next) {
            return self.literal(start);
        }
        Ok(None)
    }

    /// Deals with the `(` at `at`, which may follow the name of a model, and returns where to go on.
    pub(super) fn parenthesis(&mut self, at: usize) -> Step {
        let name =
            self.approach(at).rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        let is_printed = literal::is_model(name) && !self.ambient_scope().is_code;
        Ok(if is_printed { self.literal(at - name.len())? } else { None }.unwrap_or(at + 1))
    }

    /// Looks for a list of fields in the line that ends at `end`, in which nothing else was found.
    pub(super) fn field_list(&mut self, end: usize) -> Step<()> {
        static OPENING: LazyLock<Finder> = LazyLock::new(|| Finder::new(literal::FIELD_LIST));
        let line = &self.text[self.line.start..end];
        let Some(at) = OPENING.find(line.as_bytes()).filter(|_| !self.ambient_scope().is_code)
        else {
            return Ok(());
        };
        let start = self.line.start + at;
        self.line.shore = self.line.start;
        let scope = self.scope_around(start..start)?;
        // A terminal may have wrapped the line before the last field.
        let is_whole = [" params=", " result=", " error="].iter().any(|last| line.contains(last));
        let text = &self.text[..self.text.len().min(end + 1)];
        match literal::transcribe(text, start) {
            Ok((layer, _)) if is_whole && is_json(&layer) => self.descend(layer, scope)?,
            _ => self.skip(start, Skip::Truncated, scope),
        }
        Ok(())
    }

    fn literal(&mut self, start: usize) -> Step<Option<usize>> {
        let scope = self.scope_around(start..start)?;
        if self.expects_json() {
            return Ok(None);
        }
        let text = &self.text[..self.text.floor_char_boundary(start + MAX_SIZE)];
        let (layer, end) = match literal::transcribe(text, start) {
            Ok((layer, end)) => (Some(layer).filter(is_json), end),
            Err(stop) => (None, stop),
        };
        self.rest_of_line(end, MAX_PLACEHOLDER)?;
        match layer {
            _ if !self.text[start..end].contains("jsonrpc") => {}
            Some(layer) => self.descend(layer, scope)?,
            None => {
                self.skip(start, if scope.is_code { Skip::NotJson } else { Skip::Truncated }, scope)
            }
        }
        self.line.has_prefix = true;
        self.line.shore = self.resume_at(start, end);
        Ok(Some(self.line.shore))
    }
}

fn is_json(layer: &Layer) -> bool {
    json::parse(&layer.text, &mut Vec::new()).is_ok()
}
