//! The report as JSON. The comments on these types are the text of its JSON Schema.

use std::collections::BTreeMap;
use std::io::Write;

use mcplumb_codegen::{TypeChange, TypeChangeKind};
use mcplumb_diff::{self as diff, Bump, Kind, Receiver, Verdict};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Report;
use crate::config::named::Named;
use crate::terminal::safe;

pub fn write(out: &mut impl Write, report: &Report) -> anyhow::Result<()> {
    // JSON itself would leave bidirectional and some control characters unescaped.
    let json = serde_json::to_string_pretty(&Document::from(report))?;
    Ok(json.lines().try_for_each(|line| writeln!(out, "{}", safe(line)))?)
}

/// What `mcplumb diff --format json` prints.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(title = "Report")]
pub struct Document<'a> {
    old: &'a str,
    new: &'a str,
    /// Ordered by verdict, then by kind.
    changes: Vec<Change<'a>>,
    /// How many descriptions differ.
    descriptions_changed: usize,
    /// The descriptions that differ.
    descriptions: Vec<Description<'a>>,
    /// Definitions that changed, but that no message of both schemas uses.
    unused_definitions_changed: &'a [String],
    /// Messages that are now in no sender's union, and results that are named after no request.
    unlinked_definitions: &'a [String],
    summary: Summary,
    /// For two servers: the version bump, and what the tools cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    release: Option<Release<'a>>,
    /// With `--rust`: how the generated types differ. Those breaks are not on the wire.
    #[serde(skip_serializing_if = "Option::is_none")]
    rust: Option<RustTypes<'a>>,
}

/// One edit, with everything that it affects.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Change<'a> {
    /// The name under which the configuration can accept this change.
    id: &'a str,
    kind: Named<Kind>,
    verdict: Named<Verdict>,
    /// The JSON Pointer of the first place, in the new schema.
    pointer: &'a str,
    message: &'a str,
    /// A schema with its inheritance written out repeats one edit in many places.
    places: Vec<Place<'a>>,
    /// The methods whose messages contain one of the places; `*` is the envelope of any method.
    methods: &'a [String],
    breaks: Vec<Break<'a>>,
    /// The receivers that are proven neither safe nor broken.
    undecided: Vec<Doubt<'a>>,
    /// Why the configuration accepts this change.
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted_because: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct Place<'a> {
    /// Such as `CompleteResult.completion.values[]`.
    name: &'a str,
    /// A JSON Pointer into the new schema. For something removed, it points to what contained it.
    pointer: &'a str,
}

/// The proof that a receiver rejects something that the other side may send.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Break<'a> {
    receiver: Named<Receiver>,
    method: &'a str,
    /// The server's tool, prompt or template that the method is used with.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    /// The definition that the witness is a value of, in the sender's schema. For a server it is
    /// `inputSchema`, `outputSchema` or a prompt's `arguments`, or without a witness, what is gone.
    #[serde(rename = "type")]
    type_name: &'a str,
    /// The definition that the receiver reads the witness as, if that has another name.
    #[serde(skip_serializing_if = "Option::is_none")]
    receiver_type: Option<&'a str>,
    /// Absent where a server has lost something that no schema speaks of.
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a Value>,
}

#[derive(Serialize, JsonSchema)]
struct Doubt<'a> {
    receiver: Named<Receiver>,
    method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    reason: &'a str,
}

/// A changed description. A missing one is empty.
#[derive(Serialize, JsonSchema)]
struct Description<'a> {
    place: Place<'a>,
    old: &'a str,
    new: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    /// Who breaks, not counting accepted changes.
    receivers: Vec<Named<Receiver>>,
    breaking: usize,
    undecided: usize,
    review: usize,
    accepted: usize,
    compatible: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Release<'a> {
    /// The version bump that the changes call for. An accepted break is still a break.
    bump: Named<Bump>,
    /// The old server's version with that bump, if the old input shows a semantic version.
    next_version: Option<String>,
    /// What all tool definitions cost, if both inputs list tools.
    cost: Option<Costs>,
    /// The tools whose cost changed. A tool that one side lacks costs nothing there.
    tools: BTreeMap<&'a str, Costs>,
}

#[derive(Serialize, JsonSchema)]
struct Costs {
    old: Cost,
    new: Cost,
}

#[derive(Serialize, JsonSchema)]
struct Cost {
    bytes: usize,
    /// An estimate.
    tokens: usize,
}

#[derive(Serialize, JsonSchema)]
struct RustTypes<'a> {
    /// Sorted by item. An item that changed in several ways is listed once for each.
    changes: Vec<RustChange<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct RustChange<'a> {
    /// The Rust type's name.
    item: &'a str,
    kind: RustChangeKind,
    message: &'a str,
    /// Whether code may stop compiling even if it builds structs with `new` and matches them
    /// with `..`. Any new field breaks code that lists every field of its struct.
    breaking: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RustChangeKind {
    Added,
    Removed,
    Changed,
}

fn convert<'a, T, U: From<&'a T>>(items: &'a [T]) -> Vec<U> {
    items.iter().map(U::from).collect()
}

impl<'a> From<&'a Report<'_>> for Document<'a> {
    fn from(report: &'a Report) -> Self {
        let wire = report.wire;
        Self {
            old: &wire.old,
            new: &wire.new,
            changes: convert(&wire.changes),
            descriptions_changed: wire.descriptions.len(),
            descriptions: convert(&wire.descriptions),
            unused_definitions_changed: &wire.unused_definitions_changed,
            unlinked_definitions: &wire.unlinked_definitions,
            summary: Summary {
                receivers: report.broken_receivers().into_iter().map(Named).collect(),
                breaking: report.count(Verdict::Breaking),
                undecided: report.count(Verdict::Undecided),
                review: report.count(Verdict::Review),
                accepted: report.count(Verdict::Accepted),
                compatible: report.count(Verdict::Compatible),
            },
            release: wire.release.as_ref().map(Release::from),
            rust: report.rust.as_ref().map(|rust| RustTypes { changes: convert(&rust.changes) }),
        }
    }
}

impl<'a> From<&'a diff::Release> for Release<'a> {
    fn from(release: &'a diff::Release) -> Self {
        let costs = |both: [mcplumb_listing::Cost; 2]| {
            let [old, new] = both.map(|it| Cost { bytes: it.bytes, tokens: it.tokens });
            Costs { old, new }
        };
        Self {
            bump: Named(release.bump),
            next_version: release.next_version(),
            cost: release.cost.map(costs),
            tools: release.tools.iter().map(|(name, both)| (name.as_str(), costs(*both))).collect(),
        }
    }
}

impl<'a> From<&'a diff::Change> for Change<'a> {
    fn from(change: &'a diff::Change) -> Self {
        Self {
            id: &change.id,
            kind: Named(change.kind),
            verdict: Named(change.verdict),
            pointer: &change.pointer,
            message: &change.message,
            places: convert(&change.places),
            methods: &change.methods,
            breaks: convert(&change.breaks),
            undecided: convert(&change.undecided),
            accepted_because: change.accepted_because.as_deref(),
        }
    }
}

impl<'a> From<&'a diff::Place> for Place<'a> {
    fn from(place: &'a diff::Place) -> Self {
        Self { name: &place.name, pointer: &place.pointer }
    }
}

impl<'a> From<&'a diff::Break> for Break<'a> {
    fn from(proof: &'a diff::Break) -> Self {
        Self {
            receiver: Named(proof.receiver),
            method: &proof.method,
            name: proof.name.as_deref(),
            type_name: &proof.type_name,
            receiver_type: proof.receiver_type.as_deref(),
            witness: proof.witness.as_ref(),
        }
    }
}

impl<'a> From<&'a diff::Doubt> for Doubt<'a> {
    fn from(doubt: &'a diff::Doubt) -> Self {
        Self {
            receiver: Named(doubt.receiver),
            method: &doubt.method,
            name: doubt.name.as_deref(),
            reason: &doubt.reason,
        }
    }
}

impl<'a> From<&'a diff::Description> for Description<'a> {
    fn from(description: &'a diff::Description) -> Self {
        Self { place: (&description.place).into(), old: &description.old, new: &description.new }
    }
}

impl<'a> From<&'a TypeChange> for RustChange<'a> {
    fn from(change: &'a TypeChange) -> Self {
        let kind = match change.kind {
            TypeChangeKind::Added => RustChangeKind::Added,
            TypeChangeKind::Removed => RustChangeKind::Removed,
            TypeChangeKind::Changed => RustChangeKind::Changed,
        };
        Self { item: &change.item, kind, message: &change.message, breaking: change.breaking }
    }
}
