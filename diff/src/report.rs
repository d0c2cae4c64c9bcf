//! What a comparison found.

use std::fmt;

use mcplumb_listing::Cost;
use mcplumb_schema::Side;
use serde_json::Value;

use crate::Kind;
use crate::types::{Age, OLD};

/// Stands for the method where a change is to the envelope, which all methods share.
pub const ANY_METHOD: &str = "*";

/// How two schemas, or two versions of a server, differ on the wire.
#[derive(Debug, Clone)]
pub struct Diff {
    pub old: String,
    pub new: String,
    /// Ordered by verdict, then by kind.
    pub changes: Vec<Change>,
    /// The descriptions that differ, sorted by pointer.
    pub descriptions: Vec<Description>,
    /// Definitions that changed, but that no message of both schemas uses.
    pub unused_definitions_changed: Vec<String>,
    /// Messages that are now in no sender's union, and results that are named after no request.
    pub unlinked_definitions: Vec<String>,
    /// For two servers: the version bump, and what the tools cost.
    pub release: Option<Release>,
}

/// One cause, with all that it reaches.
#[derive(Debug, Clone)]
pub struct Change {
    /// What the configuration accepts this change by.
    pub id: String,
    pub kind: Kind,
    pub verdict: Verdict,
    /// The JSON Pointer of the first place, in the new schema.
    pub pointer: String,
    pub message: String,
    /// A schema with its inheritance written out repeats one cause in many places.
    pub places: Vec<Place>,
    /// The methods whose messages hold one of the places; `*` is the envelope of any.
    pub methods: Vec<String>,
    pub breaks: Vec<Break>,
    /// The receivers that are proven neither safe nor broken.
    pub undecided: Vec<Doubt>,
    /// The old and the new text, if this is a change to a description.
    pub wording: Option<[String; 2]>,
    /// Why the configuration accepts this change.
    pub accepted_because: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Breaking,
    Undecided,
    /// Every call still works, but a model or a person may now act differently.
    Review,
    /// One of the above, and intended.
    Accepted,
    Compatible,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// Such as `CompleteResult.completion.values[]`.
    pub name: String,
    /// A JSON Pointer into the new schema. For what is gone, it points to what held it.
    pub pointer: String,
}

/// A description that was added, removed or reworded. A missing one is empty.
#[derive(Debug, Clone)]
pub struct Description {
    pub place: Place,
    pub old: String,
    pub new: String,
}

/// The proof that a receiver rejects something that the other side may send.
#[derive(Debug, Clone)]
pub struct Break {
    pub receiver: Receiver,
    pub method: String,
    /// The server's tool, prompt or template that the method is used with.
    pub name: Option<String>,
    /// The definition that the witness is a value of, in the sender's schema. Without a witness,
    /// this says what is gone.
    pub type_name: String,
    /// The definition that the receiver reads the witness as, if that has another name.
    pub receiver_type: Option<String>,
    /// There is none where a server has lost something that no schema speaks of.
    pub witness: Option<Value>,
}

#[derive(Debug, Clone)]
pub struct Doubt {
    pub receiver: Receiver,
    pub method: String,
    pub name: Option<String>,
    pub reason: String,
}

/// A peer that follows one schema, while the other side follows the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Receiver {
    OldClient,
    OldServer,
    NewClient,
    NewServer,
}

/// What a server's changes mean for its next release.
#[derive(Debug, Clone)]
pub struct Release {
    /// What the changes call for. An accepted break is still a break.
    pub bump: Bump,
    /// The old and the new server's own version, where the inputs show it.
    pub versions: [Option<String>; 2],
    /// What all tools cost before and after, if both inputs list tools.
    pub cost: Option<[Cost; 2]>,
    /// The tools whose cost changed, the largest change first. A missing tool costs nothing.
    pub tools: Vec<(String, [Cost; 2])>,
}

/// A step in semantic versioning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bump {
    None,
    Patch,
    Minor,
    Major,
}

/// A break that is intended.
#[derive(Debug, Clone, PartialEq)]
pub struct Acceptance {
    /// The id of one change, or the name of a whole kind.
    pub change: String,
    /// Why the break is intended. Reports show it.
    pub reason: String,
    /// The receivers that may break. Without this list, all may.
    pub receivers: Option<Vec<Receiver>>,
}

impl Diff {
    pub fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| change.verdict == verdict)
    }

    /// Whether no change is breaking or undecided, unless it is accepted.
    pub fn passes(&self) -> bool {
        self.changes.iter().all(|change| change.verdict >= Verdict::Review)
    }

    /// Like [`Self::passes`], but a change that is only to be reviewed fails too.
    pub fn passes_strictly(&self) -> bool {
        self.changes.iter().all(|change| change.verdict >= Verdict::Accepted)
    }

    pub fn accept(&mut self, accepted: &[Acceptance]) {
        for change in self.changes.iter_mut().filter(|it| it.verdict < Verdict::Accepted) {
            if let Some(acceptance) = accepted.iter().find(|each| each.covers(change)) {
                change.verdict = Verdict::Accepted;
                change.accepted_because = Some(acceptance.reason.clone());
            }
        }
        self.changes.sort_by_key(|change| (change.verdict, change.kind));
    }
}

impl Acceptance {
    fn covers(&self, change: &Change) -> bool {
        let broken = change.breaks.iter().map(|each| each.receiver);
        let mut at_risk = broken.chain(change.undecided.iter().map(|each| each.receiver));
        (self.change == change.id || self.change == change.kind.name())
            && self.receivers.as_ref().is_none_or(|may| at_risk.all(|it| may.contains(&it)))
    }
}

impl Verdict {
    pub const ALL: [Self; 5] =
        [Self::Breaking, Self::Undecided, Self::Review, Self::Accepted, Self::Compatible];

    pub fn name(self) -> &'static str {
        match self {
            Self::Breaking => "breaking",
            Self::Undecided => "undecided",
            Self::Review => "review",
            Self::Accepted => "accepted",
            Self::Compatible => "compatible",
        }
    }
}

impl Receiver {
    pub const ALL: [Self; 4] = [Self::OldClient, Self::OldServer, Self::NewClient, Self::NewServer];

    pub(crate) fn new(age: Age, side: Side) -> Self {
        match (age, side) {
            (OLD, Side::Client) => Self::OldClient,
            (OLD, Side::Server) => Self::OldServer,
            (_, Side::Client) => Self::NewClient,
            (_, Side::Server) => Self::NewServer,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::OldClient => "old-client",
            Self::OldServer => "old-server",
            Self::NewClient => "new-client",
            Self::NewServer => "new-server",
        }
    }

    pub fn is_old(self) -> bool {
        matches!(self, Self::OldClient | Self::OldServer)
    }
}

/// As in prose: `old clients`.
impl fmt::Display for Receiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OldClient => "old clients",
            Self::OldServer => "old servers",
            Self::NewClient => "new clients",
            Self::NewServer => "new servers",
        })
    }
}
