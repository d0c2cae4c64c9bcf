//! The reports of `mcplumb diff`, and the wording that they share.

pub mod github;
pub mod json;
pub mod markdown;
pub mod text;

use std::collections::BTreeSet;

use mcplumb_codegen::{TypeChange, TypeChangeKind, TypeDiff};
use mcplumb_diff::{ANY_METHOD, Break, Change, Diff, Receiver, Verdict};
use mcplumb_schema::Schema;
use serde_json::Value;

use crate::terminal::counted;

/// A witness's longer arrays are cut short everywhere but in JSON.
const MAX_ITEMS_SHOWN: usize = 4;
const MAX_METHODS_SHOWN: usize = 3;

/// A comparison, with what its reports show beside it.
pub struct Report<'a> {
    pub wire: &'a Diff,
    /// With `--rust`: how the generated types differ.
    pub rust: Option<TypeDiff>,
    /// The old and the new schema, if two schemas were compared.
    pub schemas: Option<[&'a Schema; 2]>,
}

impl<'a> Report<'a> {
    pub fn new(wire: &'a Diff, rust: Option<TypeDiff>) -> Self {
        Self { wire, rust, schemas: None }
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.wire.with_verdict(verdict).count()
    }

    /// Who breaks, not counting accepted changes.
    fn broken_receivers(&self) -> BTreeSet<Receiver> {
        let breaks = self.wire.with_verdict(Verdict::Breaking).flat_map(|change| &change.breaks);
        breaks.map(|proof| proof.receiver).collect()
    }

    /// The answer to "who stops working?"
    fn headline(&self) -> String {
        // Changes are sorted by verdict, with the most serious first.
        match self.wire.changes.first().map(|change| change.verdict) {
            Some(Verdict::Breaking) => format!("Breaks {}", listed(self.broken_receivers())),
            Some(Verdict::Undecided) => {
                "Undecided: a break could be neither proven nor ruled out".to_owned()
            }
            Some(Verdict::Accepted) => "Breaks only what the configuration accepts".to_owned(),
            Some(Verdict::Compatible) => "Breaks nobody".to_owned(),
            None => "No change on the wire".to_owned(),
        }
    }

    /// Such as `1 breaking change, 2 compatible changes, 5 changed descriptions`.
    fn tally(&self) -> String {
        let changes = Verdict::ALL.map(|it| (self.count(it), format!("{} change", it.name())));
        let descriptions = (self.wire.descriptions.len(), "changed description".to_owned());
        let counts = changes.into_iter().chain([descriptions]).filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(count, noun)| counted(count, &noun)).collect();
        if counts.is_empty() { "0 changes".to_owned() } else { counts.join(", ") }
    }

    /// The verdicts that have changes, each with its heading.
    fn sections(&self) -> impl Iterator<Item = (&'static str, &'a [Change])> {
        self.wire.changes.chunk_by(|a, b| a.verdict == b.verdict).map(|changes| {
            let heading = match changes[0].verdict {
                Verdict::Breaking => "Breaking changes",
                Verdict::Undecided => "Undecided changes",
                Verdict::Accepted => "Accepted changes",
                Verdict::Compatible => "Compatible changes",
            };
            (heading, changes)
        })
    }

    /// The definitions that the verdict does not cover.
    fn notes(&self) -> impl Iterator<Item = String> {
        let unused = "Also changed, but in no message that both schemas have";
        let unlinked = "Linked to no method (a message belongs in a union such as `ClientRequest`, \
                        and a result is named after its request)";
        [
            (unused, &self.wire.unused_definitions_changed),
            (unlinked, &self.wire.unlinked_definitions),
        ]
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(why, names)| format!("{why}: {}", listed(names.iter().map(|it| format!("`{it}`")))))
    }
}

/// Such as `Rust types: 2 added, 0 removed, 1 changed`.
fn rust_tally(rust: &TypeDiff) -> String {
    use TypeChangeKind::{Added, Changed, Removed};
    let [added, removed, changed] = [Added, Removed, Changed].map(|kind| rust.count(kind));
    format!("Rust types: {added} added, {removed} removed, {changed} changed")
}

fn rust_sections(rust: &TypeDiff) -> impl Iterator<Item = (&'static str, Vec<&TypeChange>)> {
    let (breaking, harmless) = rust.changes.iter().partition(|change| change.breaking);
    let sections: [(_, Vec<_>); 2] = [
        ("Code may stop compiling", breaking),
        (
            "Code still compiles if it builds structs with `new` and matches them with `..`",
            harmless,
        ),
    ];
    sections.into_iter().filter(|(_, changes)| !changes.is_empty())
}

/// What a change does to the receivers of one age that it breaks in the same methods.
struct Impact<'a> {
    /// Such as ``breaks old clients and old servers in `ping` ``.
    sentence: String,
    /// The shortest of its proofs.
    proof: &'a Break,
}

fn impacts(change: &Change) -> Vec<Impact<'_>> {
    let by_receiver: Vec<_> = change.breaks.chunk_by(|a, b| a.receiver == b.receiver).collect();
    let alike = by_receiver.chunk_by(|a, b| {
        a[0].receiver.is_old() == b[0].receiver.is_old()
            && a.iter().map(|it| &it.method).eq(b.iter().map(|it| &it.method))
    });
    let impacts = alike.filter_map(|group| {
        let receivers = listed(group.iter().map(|breaks| breaks[0].receiver));
        let methods = listed(group[0].iter().map(|proof| method(&proof.method)));
        let proof = group[0].iter().min_by_key(|proof| proof.witness.to_string().len())?;
        Some(Impact { sentence: format!("breaks {receivers} in {methods}"), proof })
    });
    impacts.collect()
}

/// All else that is to be said of a change that is not compatible, a sentence each.
fn remarks(change: &Change) -> Vec<String> {
    let doubts =
        change.undecided.chunk_by(|a, b| (a.receiver, &a.reason) == (b.receiver, &b.reason));
    let doubts = doubts.map(|doubts| {
        let methods = listed(doubts.iter().map(|doubt| method(&doubt.method)));
        format!("undecided for {} in {methods}: {}", doubts[0].receiver, doubts[0].reason)
    });
    let reason = change.accepted_because.iter().map(|reason| format!("accepted: {reason}"));
    places(change).into_iter().chain(doubts).chain(reason).collect()
}

/// The places, unless the message names them all.
fn places(change: &Change) -> Option<String> {
    let names = change.places.iter().map(|place| format!("`{}`", place.name));
    (names.len() > 2).then(|| format!("at {}", listed(names)))
}

/// The methods that a compatible change reaches, in a few words.
fn reach(change: &Change) -> String {
    match change.methods.len() {
        ..=MAX_METHODS_SHOWN => listed(change.methods.iter().map(|name| method(name))),
        count => counted(count, "method"),
    }
}

fn method(name: &str) -> String {
    if name == ANY_METHOD { "any method".to_owned() } else { format!("`{name}`") }
}

/// `a, b and c`.
fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// A witness as one line of JSON.
fn shown(value: &Value) -> String {
    match value {
        Value::Array(items) if items.len() > MAX_ITEMS_SHOWN => {
            format!("[{}, … {} in all]", shown(&items[0]), items.len())
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(shown).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) => {
            let members =
                members.iter().map(|(key, it)| format!("{}: {}", Value::from(&**key), shown(it)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}
