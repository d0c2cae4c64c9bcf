//! The journal's data, and what may be suggested from it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Result, ensure};
use serde::Deserialize;

/// It holds no private entry, so no suggestion, count or error can betray one.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Journal {
    #[serde(default)]
    tag_titles: BTreeMap<String, String>,
    entries: Vec<Entry>,
}

/// Unknown fields are refused: a mistyped `private` must not publish an entry.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    id: u64,
    notebook: String,
    pub title: String,
    date: String,
    text: String,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    private: bool,
}

/// Something to suggest. Without a title it goes out as a plain string.
pub struct Candidate {
    pub value: String,
    pub title: Option<String>,
    pub description: Option<String>,
}

impl Entry {
    pub fn page(&self) -> String {
        format!("{} ({})\n{}", self.title, self.date, self.text)
    }
}

impl Journal {
    pub fn parse(text: &str) -> Result<Self> {
        let mut journal: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        journal.entries.retain(|entry| !entry.private);
        let mut ids = HashSet::new();
        for Entry { id, notebook, .. } in &journal.entries {
            ensure!(ids.insert(id), "two entries have the id {id}");
            // The name stands in URIs as it is.
            let is_word = notebook.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
            ensure!(
                is_word && !notebook.is_empty(),
                "entry {id}: a notebook's name is letters, digits and `-`"
            );
        }
        for Candidate { value, title, description } in journal.entries(None).chain(journal.tags()) {
            let mut shown =
                [Some(&value), title.as_ref(), description.as_ref()].into_iter().flatten();
            let is_fit =
                shown.all(|text| !text.trim().is_empty() && !text.contains(crate::is_control));
            ensure!(is_fit, "the display text of {value:?} is blank or has control characters");
        }
        Ok(journal)
    }

    pub fn notebooks(&self) -> impl Iterator<Item = Candidate> {
        let names: BTreeSet<_> = self.entries.iter().map(|entry| entry.notebook.clone()).collect();
        names.into_iter().map(|value| Candidate { value, title: None, description: None })
    }

    pub fn tags(&self) -> impl Iterator<Item = Candidate> {
        let tags: BTreeSet<_> = self.entries.iter().flat_map(|entry| &entry.tags).collect();
        tags.into_iter().map(|tag| Candidate {
            value: tag.clone(),
            title: self.tag_titles.get(tag).cloned(),
            description: None,
        })
    }

    pub fn entries(&self, notebook: Option<&str>) -> impl Iterator<Item = Candidate> {
        let is_wanted = move |entry: &&Entry| notebook.is_none_or(|name| name == entry.notebook);
        self.entries.iter().filter(is_wanted).map(|entry| Candidate {
            value: entry.id.to_string(),
            title: Some(entry.title.clone()),
            description: Some(format!("{}, {}", entry.notebook, entry.date)),
        })
    }

    pub fn entry(&self, notebook: &str, id: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.notebook == notebook && entry.id.to_string() == id)
    }

    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.tags.iter().any(|each| each == tag))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn data_that_is_unfit_to_send_is_refused() {
        for (field, value, reason) in [
            ("title", json!("\u{1b}[2J"), "control characters"),
            ("title", json!(" "), "blank"),
            ("notebook", json!("a/b"), "letters, digits"),
            ("privat", json!(true), "unknown field"),
        ] {
            let mut entry = json!({"id": 1, "notebook": "a", "title": "A", "date": "", "text": ""});
            entry[field] = value;
            let error = Journal::parse(&json!({"entries": [entry]}).to_string()).err().unwrap();
            assert!(error.to_string().contains(reason), "{error}");
        }
    }
}
