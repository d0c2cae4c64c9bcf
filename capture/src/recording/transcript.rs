//! A client's recording, kept in memory.

use super::{Content, Entry, Secrets, Session};

/// The entries are rendered at the end, so that they can still be marked and masked until then.
pub(crate) struct Transcript {
    entries: Vec<(Session, Entry<'static>)>,
    session: Session,
    bytes: usize,
    pub secrets: Secrets,
}

impl Transcript {
    pub fn new() -> Self {
        Self { entries: Vec::new(), session: Session::new(), bytes: 0, secrets: Secrets::default() }
    }

    /// Gives the following entries a new session label.
    pub fn start_session(&mut self) {
        self.session = Session::new();
    }

    /// Adds an entry, and returns its line number, which counts from 1.
    pub fn push(&mut self, entry: Entry<'static>) -> usize {
        if let Content::Line(line) = &entry.content {
            self.bytes += line.len();
        }
        self.entries.push((self.session, entry));
        self.lines()
    }

    pub fn set_purpose(&mut self, line: usize, purpose: &'static str) {
        self.entries[line - 1].1.mark.purpose = Some(purpose);
    }

    pub fn lines(&self) -> usize {
        self.entries.len()
    }

    /// The total size of the messages.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn mask(&self, text: &str) -> String {
        self.secrets.mask(text).into_owned()
    }

    pub fn render(self) -> String {
        let entries = self.entries.into_iter();
        entries.map(|(session, entry)| entry.render(session, &self.secrets)).collect()
    }
}
