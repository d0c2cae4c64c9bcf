//! The analysis that checks each message against the target.

use mcplumb_lint::Analysis;
use mcplumb_lint::diagnostic::Reporter;
use mcplumb_lint::envelope::Envelope;
use mcplumb_lint::schemas::Schemas;
use mcplumb_lint::subject::MessageInfo;
use mcplumb_schema::{Revision, Schema};

use crate::context::Context;
use crate::target::Target;
use crate::{extensions, headers, messages, prose, values};

/// A move to a target revision. It is meant to be shared between threads, and between linters that
/// have the same schemas.
pub struct Migration(Target);

/// A schema that says nothing of what goes on the wire, so that nothing can be migrated to it.
#[derive(Debug, thiserror::Error)]
#[error("{0} has no methods: an MCP schema lists them in unions such as `ClientRequest`")]
pub struct NoMethods(String);

impl Migration {
    pub fn to(target: Schema) -> Result<Self, NoMethods> {
        if target.methods().is_empty() {
            return Err(NoMethods(target.label().to_owned()));
        }
        Ok(Self(Target::new(target)))
    }

    pub fn revision(&self) -> Revision {
        self.0.schema.revision
    }

    /// The target's name, which is its revision unless it is a file or has been amended.
    pub fn label(&self) -> &str {
        self.0.schema.schema.label()
    }

    /// An analysis with the same fixes, which saves time by explaining less.
    pub fn fixes(&self) -> impl Analysis {
        Fixes(self)
    }

    fn run(
        &self,
        schemas: &Schemas,
        info: &MessageInfo<'_>,
        reporter: &mut Reporter<'_>,
        wants_only_fixes: bool,
    ) {
        let envelope = Envelope::of(reporter.message.json());
        let cx = Context { target: &self.0, schemas, info, envelope, wants_only_fixes };
        if extensions::check(&cx, reporter) {
            return;
        }
        if messages::check_method(&cx, reporter) || messages::check_interim_result(&cx, reporter) {
            return;
        }
        messages::check_batch(&cx, reporter);
        prose::check(&cx, reporter);
        headers::check(&cx, reporter);
        values::check(&cx, reporter);
    }
}

impl Analysis for Migration {
    fn check(&self, schemas: &Schemas, info: &MessageInfo<'_>, reporter: &mut Reporter<'_>) {
        self.run(schemas, info, reporter, false);
    }
}

struct Fixes<'m>(&'m Migration);

impl Analysis for Fixes<'_> {
    fn check(&self, schemas: &Schemas, info: &MessageInfo<'_>, reporter: &mut Reporter<'_>) {
        self.0.run(schemas, info, reporter, true);
    }
}
