//! Server-sent events.

use crate::extract::pass::Pass;
use crate::extract::text::Step;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct EventStream {
    /// Programs also print `data:` as a label, so it takes an `event: message` line to identify a stream.
    is_identified: bool,
}

impl EventStream {
    /// Returns whether the line at `start` is a `data` or `event` field.
    #[inline]
    pub fn read_line(&mut self, pass: &mut Pass<'_>, start: usize) -> Step<bool> {
        let rest = &pass.text.all().as_bytes()[start..];
        if rest.starts_with(b"data:") {
            pass.line.scope.on_wire = self.is_identified && pass.settings.format.shows_traffic();
        } else if !rest.starts_with(b"event:") {
            return Ok(false);
        } else if !self.is_identified {
            let name = pass.text.rest_of_line(start + "event:".len(), 16)?;
            self.is_identified = name.trim() == "message";
        }
        Ok(true)
    }
}
