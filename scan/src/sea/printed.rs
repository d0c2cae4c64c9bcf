//! Messages that a program printed in its own syntax.

use super::island::Wreck;
use super::{Sea, Step};
use crate::derive::literal;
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
        if is_loose || self.ambient_scope().is_code && starts_like_message(partial) {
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

    fn literal(&mut self, start: usize) -> Step<Option<usize>> {
        let scope = self.scope_around(start..start)?;
        if self.expects_json() {
            return Ok(None);
        }
        let text = &self.text[..self.text.floor_char_boundary(start + MAX_SIZE)];
        let (layer, end) = match literal::transcribe(text, start) {
            Ok((layer, end)) => {
                (Some(layer).filter(|layer| json::parse(&layer.text, &mut Vec::new()).is_ok()), end)
            }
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
