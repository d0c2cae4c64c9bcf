//! The reports of `mcplumb diff`, and the wording that they share.

pub mod github;
pub mod json;
pub mod markdown;
pub mod position;
mod release;
pub mod text;
mod words;

use std::collections::BTreeSet;

use mcplumb_codegen::{TypeChange, TypeChangeKind, TypeDiff};
use mcplumb_diff::{ANY_METHOD, Break, Change, Diff, Receiver, Verdict};
use mcplumb_schema::Schema;
use serde_json::Value;

use crate::terminal::counted;

/// A witness's longer arrays and strings are cut short everywhere but in JSON.
const MAX_ITEMS_SHOWN: usize = 4;
const MAX_CHARS_SHOWN: usize = 60;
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

    fn is_of_servers(&self) -> bool {
        self.wire.release.is_some()
    }

    /// For two servers: what the tools cost, and the version bump.
    fn conclusion(&self) -> Vec<String> {
        self.wire.release.iter().flat_map(release::sentences).collect()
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
            Some(Verdict::Breaking) if self.is_of_servers() => "Breaks existing callers".to_owned(),
            Some(Verdict::Review) => "Breaks nobody, but has changes to review".to_owned(),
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
        let changes =
            Verdict::ALL.into_iter().map(|verdict| match (verdict, self.count(verdict)) {
                (_, 0) => None,
                (Verdict::Review, count) => Some(format!("{} to review", counted(count, "change"))),
                (_, count) => Some(counted(count, &format!("{} change", verdict.name()))),
            });
        // A server's descriptions are among its changes.
        let reworded =
            Some(self.wire.descriptions.len()).filter(|it| *it > 0 && !self.is_of_servers());
        let descriptions = reworded.map(|count| counted(count, "changed description"));
        let counts: Vec<_> = changes.chain([descriptions]).flatten().collect();
        if counts.is_empty() { "0 changes".to_owned() } else { counts.join(", ") }
    }

    /// The verdicts that have changes, each with its heading.
    fn sections(&self) -> impl Iterator<Item = (&'static str, &'a [Change])> {
        self.wire.changes.chunk_by(|a, b| a.verdict == b.verdict).map(|changes| {
            let heading = match changes[0].verdict {
                Verdict::Breaking => "Breaking changes",
                Verdict::Undecided => "Undecided changes",
                Verdict::Review => "Changes to review",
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
struct Impact {
    /// Such as ``breaks old clients and old servers in `ping` ``.
    sentence: String,
    /// What the shortest witness is a value of, and that witness.
    witness: Option<(String, String)>,
}

fn impacts(change: &Change) -> Vec<Impact> {
    let by_receiver: Vec<_> = change.breaks.chunk_by(|a, b| a.receiver == b.receiver).collect();
    let alike = by_receiver.chunk_by(|a, b| {
        a[0].receiver.is_old() == b[0].receiver.is_old()
            && a.iter().map(|it| &it.method).eq(b.iter().map(|it| &it.method))
    });
    let impacts = alike.map(|group| {
        let receivers = listed(group.iter().map(|breaks| breaks[0].receiver));
        let methods = listed(group[0].iter().map(|proof| method(&proof.method)));
        let names: Vec<_> =
            group[0].iter().filter_map(|it| Some(format!("`{}`", it.name.as_ref()?))).collect();
        let sentence = match names.len() {
            0 => format!("breaks {receivers} in {methods}"),
            _ => format!("breaks callers of {}", listed(&names)),
        };
        let witnesses = group[0]
            .iter()
            .filter_map(|it| Some((label(it, names.len() > 1), shown(it.witness.as_ref()?))));
        Impact { sentence, witness: witnesses.min_by_key(|(_, witness)| witness.len()) }
    });
    impacts.collect()
}

/// Introduces a witness, as in `rejected CallToolResult`.
fn label(proof: &Break, with_name: bool) -> String {
    let Some(name) = &proof.name else { return format!("rejected {}", proof.type_name) };
    let words = if proof.receiver.is_old() { "may now return" } else { "now rejects" };
    if with_name { format!("`{name}` {words}") } else { words.to_owned() }
}

/// All else that is to be said of a change that is not compatible, a sentence each.
fn remarks(change: &Change) -> Vec<String> {
    let doubts =
        change.undecided.chunk_by(|a, b| (a.receiver, &a.reason) == (b.receiver, &b.reason));
    let doubts = doubts.map(|doubts| {
        let methods =
            listed(doubts.iter().map(|it| method(it.name.as_ref().unwrap_or(&it.method))));
        match doubts[0].name {
            Some(_) => format!("undecided for callers of {methods}: {}", doubts[0].reason),
            None => {
                format!("undecided for {} in {methods}: {}", doubts[0].receiver, doubts[0].reason)
            }
        }
    });
    let reason = change.accepted_because.iter().map(|reason| format!("accepted: {reason}"));
    places(change).into_iter().chain(doubts).chain(reason).collect()
}

/// Whom a change breaks, the witnesses, and the remarks, one on each line.
pub fn evidence(change: &Change) -> Vec<String> {
    let mut lines = Vec::new();
    for impact in impacts(change) {
        lines.push(impact.sentence);
        lines.extend(impact.witness.map(|(label, witness)| format!("{label}: {witness}")));
    }
    let wording = change.wording.as_ref();
    lines.extend(wording.map(|[old, new]| words::word_diff(old, new, words::marked)));
    lines.extend(remarks(change));
    lines
}

/// The places, unless the message names them all.
fn places(change: &Change) -> Option<String> {
    let names = change.places.iter().map(|place| format!("`{}`", place.name));
    (names.len() > 2).then(|| format!("at {}", listed(names)))
}

/// The methods that a compatible change reaches, in a few words. A server's places say that.
fn reach(report: &Report, change: &Change) -> String {
    match change.methods.len() {
        _ if report.is_of_servers() => String::new(),
        ..=MAX_METHODS_SHOWN => {
            format!(" ({})", listed(change.methods.iter().map(|name| method(name))))
        }
        count => format!(" ({})", counted(count, "method")),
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
        Value::String(text) if text.chars().nth(MAX_CHARS_SHOWN).is_some() => {
            let start = Value::from(text.chars().take(MAX_CHARS_SHOWN / 3).collect::<String>());
            format!("{start}… ({})", counted(text.chars().count(), "character"))
        }
        scalar => scalar.to_string(),
    }
}
