//! Messages inside strings.

use std::ops::Range;

use memchr::{memchr, memrchr_iter};

use super::join::{Pieces, Shape};
use super::{Ending, NEARBY, Scope, Sea, Step};
use crate::derive::quoted::Quoting;
use crate::derive::{Layer, base64};
use crate::item::Fidelity;
use crate::json::MAX_SIZE;

impl Sea<'_> {
    /// Scans the JSON string at `range`, quotes included.
    #[inline]
    pub(super) fn string_in_wrapper(
        &mut self,
        range: Range<usize>,
        mut scope: Scope,
        is_record: bool,
    ) -> Step<()> {
        let content = range.start + 1..range.end - 1;
        scope.in_batch = false;
        if memchr(b'{', self.text[content.clone()].as_bytes()).is_some() {
            let mut layer = Layer::new(Fidelity::Escaped);
            layer.unquote(self.text, content.clone(), Quoting::JSON);
            self.scan_string(layer, content, Some(Quoting::JSON).filter(|_| is_record), scope)
        } else if base64::may_hold_message(&self.text[content.clone()]) {
            base64::decode(self.text, content).map_or(Ok(()), |layer| self.descend(layer, scope))
        } else {
            Ok(())
        }
    }

    /// Scans the string that the bracket at `at` is in, and returns where to go on.
    pub(super) fn string_around(&mut self, at: usize, quoting: Quoting) -> Step {
        let approach = self.approach(at).as_bytes();
        let quote = memrchr_iter(quoting.quote(), approach)
            .find(|&quote| !approach[..quote].ends_with(b"\\"));
        // Some logs escape without quoting.
        let content = quote.map_or(at, |quote| at - approach.len() + quote + 1);
        self.quoted(content, quoting)
    }

    /// Scans the string whose content starts at `start`, and returns where to go on.
    pub(super) fn quoted(&mut self, start: usize, quoting: Quoting) -> Step {
        let mut layer = Layer::new(Fidelity::Escaped);
        let limit = self.text.floor_char_boundary(start + 2 * MAX_SIZE);
        let end = layer.unquote(self.text, start..limit, quoting);
        let is_closed = self.rest_of_line(end, 2)?.as_bytes().first() == Some(&quoting.quote());
        let next = end + usize::from(is_closed);
        if quoting == Quoting::Backslash(b'`') {
            self.descend(layer, self.scope)?;
        } else {
            let scope = self.scope_around(start..next)?;
            self.scan_string(layer, start..end, Some(quoting).filter(|_| is_closed), scope)?;
        }
        self.line.shore = next;
        Ok(next)
    }

    /// Scans a string's content. If it has a `quoting`, like strings on the next lines may continue it.
    fn scan_string(
        &mut self,
        layer: Layer,
        content: Range<usize>,
        quoting: Option<Quoting>,
        scope: Scope,
    ) -> Step<()> {
        let scope = Scope { is_logged: true, ..scope };
        let Some(quoting) = quoting.filter(|_| content.start - self.line.start <= NEARBY) else {
            return self.descend(layer, scope);
        };
        let mut pieces = None;
        self.descend_and_extend(layer, scope, Ending::MorePieces, |sea, layer, open| {
            let suffix = sea.rest_of_line(content.end, NEARBY)?;
            if suffix.len() + 4 > NEARBY {
                return Ok(false);
            }
            let shape = Shape {
                prefix: &sea.text[sea.line.start..content.start],
                quoted: Some((quoting, suffix)),
            };
            let next_line = sea.next_line(content.end)?;
            sea.gather(
                pieces.get_or_insert(Pieces { shape, next_line, are_lines: false }),
                layer,
                open,
            )
        })
    }
}
