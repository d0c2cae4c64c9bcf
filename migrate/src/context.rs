//! One message on its way to the target.

use mcplumb_lint::envelope::Envelope;
use mcplumb_lint::schemas::{RevisionSchema, Schemas};
use mcplumb_lint::subject::{MessageInfo, Subject};
use mcplumb_schema::{Profile, Schema};

use crate::target::Target;

/// The reason to skip what the target rejects, if the message's own revision rejects it too.
pub(crate) const INVALID_TODAY: &str =
    "has errors in its own revision too, which `mcplumb lint` reports";

pub(crate) struct Context<'a> {
    pub target: &'a Target,
    /// The revisions that messages may follow today.
    pub schemas: &'a Schemas,
    pub info: &'a MessageInfo<'a>,
    pub envelope: Envelope<'a>,
    /// Only the fixes will be used, so a finding that has one needs no explanation.
    pub wants_only_fixes: bool,
}

impl<'a> Context<'a> {
    pub fn target_schema(&self) -> &'a Schema {
        &self.target.schema.schema
    }

    pub fn target_profile(&self) -> &'static Profile {
        self.target.schema.profile
    }

    /// The version that a migrated request states.
    pub fn stated_version(&self) -> String {
        self.target.schema.revision.on_wire().name().to_owned()
    }

    /// Whether the value is beyond doubt the message that it is checked as. A bare `{"tools": […]}`
    /// may as well be configuration, so it needs a member that only results have.
    pub fn is_certain(&self) -> bool {
        const MARKS: [&str; 6] =
            ["resultType", "isError", "structuredContent", "nextCursor", "completion", "ttlMs"];
        !self.envelope.is_absent()
            || matches!(self.info.subject, Subject::Instance(_))
            || MARKS.iter().any(|key| self.envelope.root.get(key).is_some())
    }

    /// The revisions that the message may follow today, the likeliest first.
    pub fn sources(&self) -> impl Iterator<Item = &'a RevisionSchema> + use<'a> {
        let (schemas, shown) = (self.schemas, self.info.revision);
        // Once one request is migrated, the messages around it seem to be stateless too.
        let known = shown.filter(|it| schemas.forced.is_some() || it.profile().has_handshake);
        schemas.candidates(known, shown)
    }
}
