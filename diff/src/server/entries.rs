//! Compares one tool, prompt or resource template with its successor.

use mcplumb_listing::Kind as EntryKind;
use mcplumb_schema::{pointer_to, same_value};
use serde_json::{Map, Value, json};

use super::Comparison;
use super::entry::Entry;
use crate::pairs::Edit;
use crate::{Kind, Receiver, Verdict};

/// Each behaviour hint, with the value that it has when it is absent.
const HINTS: [(&str, bool); 4] = [
    ("readOnlyHint", false),
    ("destructiveHint", true),
    ("idempotentHint", false),
    ("openWorldHint", true),
];

impl Comparison {
    pub(super) fn removed(&mut self, entry: Entry, successor: Option<&str>) {
        let (kind, _, what) = entry.kinds();
        let edit = Edit::new(
            kind,
            entry.place("", ""),
            entry.name,
            format!("{} removed", entry.kind.noun()),
        );
        let edit = Edit { renamed_to: successor.map(str::to_owned), ..edit };
        self.record(&edit, entry.method(), Verdict::Breaking)
            .add(Ok(entry.loss(Receiver::NewServer, what)));
    }

    pub(super) fn added(&mut self, entry: Entry) {
        let summary = format!("new {}", entry.kind.noun());
        let edit = Edit::new(entry.kinds().1, entry.place("", ""), entry.name, summary);
        self.record(&edit, entry.method(), Verdict::Compatible);
    }

    pub(super) fn entry(&mut self, entry: Entry, both: [&Value; 2]) {
        let mut keys: Vec<_> =
            both.iter().filter_map(|it| it.as_object()).flat_map(Map::keys).collect();
        keys.sort_unstable();
        keys.dedup();
        for key in keys {
            let values = both.map(|definition| &definition[key]);
            match (entry.kind, key.as_str()) {
                _ if same_value(values[0], values[1]) => {}
                (_, "description") => {
                    let texts = values.map(|text| text.as_str().unwrap_or_default());
                    self.description(entry.place("", "/description"), entry.method(), texts);
                }
                (EntryKind::Tool, "inputSchema") => self.input(entry, key, values),
                (EntryKind::Tool, "outputSchema") => self.output(entry, values),
                (EntryKind::Tool, "annotations") => self.hints(entry, values),
                (EntryKind::Tool, "execution") => self.task_support(entry, values),
                (EntryKind::Prompt, "arguments") => {
                    self.input(entry, key, values.map(as_schema).each_ref())
                }
                (EntryKind::Template, "mimeType") => {
                    let summary = format!("MIME type is now `{}`, was `{}`", values[1], values[0]);
                    self.setting(
                        entry,
                        Kind::FormatChanged,
                        key,
                        summary,
                        values[1],
                        Verdict::Review,
                    );
                }
                _ => self.metadata(entry, key),
            }
        }
    }

    pub(super) fn metadata(&mut self, entry: Entry, key: &str) {
        let place = entry.place(&format!(".{key}"), &pointer_to("", key));
        let edit = Edit::new(Kind::MetadataChanged, place, key, "changed, with no effect on calls");
        self.record(&edit, entry.method(), Verdict::Compatible);
    }

    /// An edit to the value at `path`, whose keys are joined by dots.
    fn setting(
        &mut self,
        entry: Entry,
        kind: Kind,
        path: &str,
        summary: String,
        new: &Value,
        verdict: Verdict,
    ) {
        let place = entry.place(&format!(".{path}"), &format!("/{}", path.replace('.', "/")));
        let edit = Edit::new(kind, place, path, summary).detail(new.to_string());
        let cause = self.record(&edit, entry.method(), verdict);
        if verdict == Verdict::Breaking {
            cause.add(Ok(entry.loss(Receiver::NewServer, "tool")));
        }
    }

    fn hints(&mut self, entry: Entry, both: [&Value; 2]) {
        let earlier = self.edits;
        let is_read_only = both.iter().all(|hints| hints[HINTS[0].0] == true);
        // The specification gives the second and third hint no meaning for a read-only tool.
        for (_, (hint, default)) in
            HINTS.iter().enumerate().filter(|(index, _)| !(is_read_only && matches!(index, 1 | 2)))
        {
            let [old, new] = both.map(|hints| hints[hint].as_bool().unwrap_or(*default));
            if old != new {
                let (path, summary) =
                    (format!("annotations.{hint}"), format!("now `{new}`, was `{old}`"));
                self.setting(
                    entry,
                    Kind::HintChanged,
                    &path,
                    summary,
                    &new.into(),
                    Verdict::Review,
                );
            }
        }
        if self.edits == earlier {
            self.metadata(entry, "annotations");
        }
    }

    fn task_support(&mut self, entry: Entry, both: [&Value; 2]) {
        let [old, new] =
            both.map(|execution| execution["taskSupport"].as_str().unwrap_or("forbidden"));
        if old == new {
            return self.metadata(entry, "execution");
        }
        // Only `optional` takes calls both with and without a task.
        let verdict = if new == "optional" { Verdict::Compatible } else { Verdict::Breaking };
        let summary = format!("now `{new}`, was `{old}`");
        self.setting(
            entry,
            Kind::TaskSupportChanged,
            "execution.taskSupport",
            summary,
            &new.into(),
            verdict,
        );
    }
}

/// A prompt's list of arguments as the schema of the object that a caller sends.
fn as_schema(arguments: &Value) -> Value {
    let named = || {
        arguments.as_array().into_iter().flatten().filter_map(|it| Some((it["name"].as_str()?, it)))
    };
    let property = |it: &Value| json!({"type": "string", "description": it["description"], "title": it["title"]});
    json!({
        "type": "object",
        "properties": Value::from_iter(named().map(|(name, argument)| (name, property(argument)))),
        "required": Value::from_iter(named().filter(|(_, it)| it["required"] == true).map(|(name, _)| name)),
    })
}
