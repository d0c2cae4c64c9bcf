//! Lines that frame messages rather than hold them. Each kind of framing has its own module and its own state.

mod container;
mod curl;
mod events;
mod fence;
mod http_head;
mod members;
mod patch;
mod snapshot;
mod transcript;
mod txtar;
mod yaml;

use crate::extract::pass::Pass;
use crate::extract::text::Step;
use crate::format::Format;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Framings {
    yaml: yaml::YamlFile,
    fences: fence::Fences,
    sections: txtar::Sections,
    hunks: patch::Hunks,
    events: events::EventStream,
    transcript: transcript::Transcript,
}

impl Framings {
    /// Sets the scope of the line at `start`. If a framing has read the line itself, returns where to continue.
    #[inline]
    pub fn read_line(
        &mut self,
        pass: &mut Pass<'_>,
        format: Format,
        start: usize,
    ) -> Step<Option<usize>> {
        self.sections.apply(&mut pass.line.scope);
        if format == Format::Markdown {
            self.fences.apply(&mut pass.line.scope);
        }
        if pass.history.is_mid_line {
            self.hunks.apply(&mut pass.line.scope);
            return Ok(None);
        }
        self.hunks.read_line(pass, start)?;
        let next = match (format, pass.text.as_bytes()[start]) {
            (Format::Yaml, _) => self.yaml.read(pass, start)?,
            (Format::Markdown, _) => self.fences.read_line(pass, start)?,
            (Format::Snapshot, b'e') => snapshot::read_line(pass, start)?,
            (_, b'-') => self.sections.read_line(pass, start).map(|()| None)?,
            (_, b'0'..=b'9') => container::read_line(pass, start)?,
            _ => None,
        };
        if next.is_some() {
            self.transcript.interrupt();
        }
        if next.is_some() || !format.may_show_http() {
            return Ok(next);
        }
        if self.events.read_line(pass, start)? && self.transcript.is_idle() {
            return Ok(None);
        }
        self.transcript.read_line(pass, start)
    }

    /// Notes that everything before `at` has been scanned.
    #[inline]
    pub fn advance_to(&mut self, at: usize) {
        self.transcript.advance_to(at);
    }
}
