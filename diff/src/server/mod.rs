//! Compares what two versions of a server offer, as its existing callers see it.

mod entries;
mod entry;
mod release;
mod schemas;

use mcplumb_listing::{Entries, Kind as EntryKind, Listing};
use mcplumb_schema::{canonical, pointer_to};
use serde_json::Value;

use self::entry::Entry;
use crate::causes::{Cause, Causes};
use crate::pairs::Edit;
use crate::parallel::join;
use crate::search::Automata;
use crate::wording::{Rename, digest, probable_renames};
use crate::{ANY_METHOD, Bump, Description, Diff, Kind, Place, Release, Verdict};

/// Compares two listings, each with its label. What only one of them shows is not compared.
pub fn compare_servers([old_label, new_label]: [&str; 2], listings: [&Listing; 2]) -> Diff {
    // Estimating tokens takes about as long as the comparison.
    let (comparison, release) = join(|| compare(listings), || Release::new(listings));
    let changes = comparison.causes.into_changes("places");
    let bump = changes.iter().map(Bump::called_for_by).max().unwrap_or(Bump::None);
    Diff {
        old: old_label.to_owned(),
        new: new_label.to_owned(),
        release: Some(Release { bump, ..release }),
        changes,
        descriptions: comparison.descriptions,
        unused_definitions_changed: Vec::new(),
        unlinked_definitions: Vec::new(),
    }
}

fn compare([old, new]: [&Listing; 2]) -> Comparison {
    let mut comparison = Comparison::default();
    for kind in EntryKind::ALL {
        if let (Some(old), Some(new)) = (old.entries(kind), new.entries(kind)) {
            comparison.entries(kind, old, new);
        }
    }
    if let (Some(before), Some(after)) = (&old.capabilities, &new.capabilities) {
        comparison.capabilities(place("capabilities"), before, after);
    }
    // Only an input that shows the capabilities also shows that there are no instructions.
    if [old, new].iter().all(|it| it.capabilities.is_some() || it.instructions.is_some()) {
        let texts = [old, new].map(|it| it.instructions.as_deref().unwrap_or_default());
        comparison.description(place("instructions"), ANY_METHOD, texts);
    }
    comparison
}

fn place(key: &str) -> Place {
    Place { name: key.to_owned(), pointer: pointer_to("", key) }
}

#[derive(Default)]
struct Comparison {
    causes: Causes,
    descriptions: Vec<Description>,
    automata: Automata,
    /// How many edits have been recorded.
    edits: usize,
}

impl Comparison {
    /// Records an edit that is no better than `verdict`.
    fn record(&mut self, edit: &Edit, method: &str, verdict: Verdict) -> &mut Cause {
        self.edits += 1;
        self.causes.reach(edit, method).at_best(verdict)
    }

    fn entries(&mut self, kind: EntryKind, old: &Entries, new: &Entries) {
        let only = |own, other: &Entries| -> Vec<(&String, &Value)> {
            Entries::iter(own).filter(|(name, _)| !other.contains_key(*name)).collect()
        };
        let (removed, added) = (only(old, new), only(new, old));
        let [from, to] = [&removed, &added].map(|lone| {
            let lone = lone.iter().filter(|_| !removed.is_empty() && !added.is_empty());
            lone.map(|(name, definition)| rename(name, definition)).collect::<Vec<_>>()
        });
        let successors = probable_renames(&from, &to);
        for (index, (name, _)) in removed.iter().enumerate() {
            let successor = successors.get(index).copied().flatten();
            self.removed(Entry { kind, name }, successor.map(|it| to[it].name));
        }
        added.iter().for_each(|(name, _)| self.added(Entry { kind, name }));
        for (name, after) in new {
            if let Some(before) = old.get(name).filter(|before| *before != after) {
                self.entry(Entry { kind, name }, [before, after]);
            }
        }
    }

    fn description(&mut self, place: Place, method: &str, [old, new]: [&str; 2]) {
        if old == new {
            return;
        }
        let summary = match (old, new) {
            ("", _) => "description added",
            (_, "") => "description removed",
            _ => "description changed",
        };
        let edit =
            Edit::new(Kind::DescriptionChanged, place.clone(), old, summary).detail(digest(new));
        self.record(&edit, method, Verdict::Review).reword(old, new);
        self.descriptions.push(Description { place, old: old.to_owned(), new: new.to_owned() });
    }

    /// A flag that is false is the same as one that is absent.
    fn capabilities(&mut self, at: Place, old: &Value, new: &Value) {
        let is_on = |value: &Value| !matches!(value, Value::Null | Value::Bool(false));
        let (kind, summary, verdict) = match (old, new) {
            (Value::Object(before), Value::Object(after)) => {
                for key in
                    before.keys().chain(after.keys().filter(|key| !before.contains_key(*key)))
                {
                    let inner = Place {
                        name: format!("{}.{key}", at.name),
                        pointer: pointer_to(&at.pointer, key),
                    };
                    self.capabilities(inner, &old[key], &new[key]);
                }
                return;
            }
            _ if old == new || (!is_on(old) && !is_on(new)) => return,
            _ if !is_on(old) => (Kind::CapabilityAdded, "new capability", Verdict::Compatible),
            _ if !is_on(new) => (Kind::CapabilityRemoved, "capability removed", Verdict::Review),
            _ => (Kind::MetadataChanged, "setting changed", Verdict::Compatible),
        };
        self.record(&Edit::new(kind, at.clone(), &at.name, summary), ANY_METHOD, verdict);
    }
}

fn rename<'a>(name: &'a str, definition: &'a Value) -> Rename<'a> {
    let parameters = definition["inputSchema"]["properties"].as_object().into_iter().flatten();
    let arguments = definition["arguments"].as_array().into_iter().flatten();
    let mut outline: Vec<_> = parameters.map(|(name, _)| name.clone()).collect();
    outline.extend(arguments.map(|argument| canonical(&argument["name"])));
    outline.sort_unstable();
    Rename { name, description: definition["description"].as_str(), outline: outline.join(",") }
}
