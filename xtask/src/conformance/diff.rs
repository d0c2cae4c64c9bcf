//! `mcplumb diff` on the reference cases and on every pair of official revisions.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use mcplumb_diff::{Diff, Kind, Receiver, Verdict, compare};
use mcplumb_schema::{Revision, Schema, Source};
use mcplumb_testkit::Oracle;
use serde_json::Value;

use crate::context::Context;
use crate::toolchains;

/// The schema changes that each revision's changelog lists, as parts of the changes' ids or
/// places. A leading `!` marks one that must break someone; the others must break nobody.
#[rustfmt::skip]
const CHANGELOGS: [&[&str]; 4] = [
    &["!batching-added", "!AudioContent", "Tool.annotations", "ProgressNotification.params.message",
      "ServerCapabilities.completions"],
    &["!batching-removed", "!method-added:elicitation/create", "!ResourceLink", "Tool.outputSchema",
      "CallToolResult.structuredContent", "Tool._meta", "CompleteRequest.params.context", "Tool.title"],
    &["!method-added:tasks/get", "!method-added:tasks/result", "!ElicitRequestURLParams",
      "!UntitledMultiSelectEnumSchema", "!ElicitResult.content", "!ToolUseContent", "Tool.icons",
      "CreateMessageRequestParams.toolChoice", "Implementation.description", "StringSchema.default",
      "result-added:CreateTaskResult"],
    &["!method-removed:initialize", "!method-removed:notifications/initialized",
      "!io.modelcontextprotocol/protocolVersion", "!io.modelcontextprotocol/clientCapabilities",
      "!method-added:server/discover", "!method-added:subscriptions/listen",
      "!method-removed:resources/subscribe", "!method-removed:ping", "!method-removed:logging/setLevel",
      "!method-removed:notifications/roots/list_changed", "!method-removed:tasks/list",
      "!method-moved:sampling/createMessage", "!method-moved:roots/list", "!method-moved:elicitation/create",
      "!result-added:InputRequiredResult", "!resultType", "!ttlMs", "!cacheScope", "!structuredContent",
      "!Tool.outputSchema.type", "!method-removed:notifications/elicitation/complete", "!elicitationId",
      "io.modelcontextprotocol/clientInfo", "io.modelcontextprotocol/serverInfo",
      "io.modelcontextprotocol/logLevel", "io.modelcontextprotocol/subscriptionId",
      "CallToolRequestParams.inputResponses", "error-added:HeaderMismatchError"],
];

pub fn run(cx: &Context) -> Result<()> {
    if cx.has_shared("the reference cases and pull request 2293") {
        let mut cases = Command::new(toolchains::python("python")?);
        cases.arg(cx.shared.join("tools/check-diff-cases")).arg(cx.mcplumb()?);
        print!("{}", toolchains::run(cases.arg(cx.shared.join("cases/diff")))?);
        print!(
            "{}",
            toolchains::run(cx.tool("check-scenarios").arg(cx.mcplumb()?).arg("schemas"))?
        );
        pull_request(cx)?;
    }
    let file = |revision| Official::read(cx, &format!("schema/{revision}/schema.json"));
    let official = Revision::RELEASED.iter().map(file).collect::<Result<Vec<_>>>()?;
    let mut witnesses = 0;
    for old in &official {
        for new in &official {
            witnesses += old.diff(new)?.changes.iter().map(|it| it.breaks.len()).sum::<usize>();
        }
    }
    println!("{} pairs decided; jsonschema confirms {witnesses} witnesses", official.len().pow(2));
    for (pair, changelog) in official.windows(2).zip(CHANGELOGS) {
        agrees_with_changelog(&pair[0].diff(&pair[1])?, changelog)?;
    }
    for (revision, official) in Revision::RELEASED.iter().zip(&official) {
        let corrected = Schema::load(official.schema.label())?;
        let diff = compare(&corrected, &Source::from(*revision).load()?);
        let ids: Vec<_> = diff.changes.iter().map(|change| &change.id).collect();
        ensure!(ids.is_empty(), "our {revision} differs beyond the errata: {ids:?}");
    }
    Ok(())
}

struct Official {
    schema: Schema,
    oracle: Oracle,
}

impl Official {
    fn read(cx: &Context, name: &str) -> Result<Self> {
        let path = cx.shared.join("spec").join(name);
        let document: Value = serde_json::from_slice(&fs::read(&path)?)?;
        let schema = Schema::from_document(&path.to_string_lossy(), &document)?;
        Ok(Self { schema, oracle: Oracle::new(&document) })
    }

    /// Fails unless every change is explained and decided, and every witness holds.
    fn diff(&self, new: &Self) -> Result<Diff> {
        let diff = compare(&self.schema, &new.schema);
        for change in &diff.changes {
            let at = format!("{} to {}: {}", diff.old, diff.new, change.id);
            let decided = change.undecided.is_empty() && change.kind != Kind::MessageChanged;
            ensure!(decided, "{at} is undecided or unexplained");
            for proof in &change.breaks {
                let (sender, receiver) =
                    if proof.receiver.is_old() { (new, self) } else { (self, new) };
                let accepts = |side: &Self| {
                    proof
                        .witness
                        .as_ref()
                        .is_some_and(|it| side.oracle.accepts(&proof.type_name, it))
                };
                ensure!(accepts(sender) && !accepts(receiver), "{at}: {proof:?} proves nothing");
            }
        }
        Ok(diff)
    }
}

fn pull_request(cx: &Context) -> Result<()> {
    let [before, after] =
        ["before", "after"].map(|it| Official::read(cx, &format!("pr-2293/{it}.json")));
    let diff = before?.diff(&after?)?;
    let breaks = diff.changes.iter().flat_map(|change| &change.breaks);
    let breaks: Vec<_> = breaks.map(|proof| (proof.receiver, proof.method.as_str())).collect();
    let expected = [(Receiver::OldClient, "completion/complete")];
    ensure!(diff.changes.len() == 1 && breaks == expected, "pull request 2293 gives {diff:#?}");
    Ok(())
}

fn agrees_with_changelog(diff: &Diff, changelog: &[&str]) -> Result<()> {
    for entry in changelog {
        let (verdict, name) = match entry.strip_prefix('!') {
            Some(name) => (Verdict::Breaking, name),
            None => (Verdict::Compatible, *entry),
        };
        let found = diff.with_verdict(verdict).any(|change| {
            change.id.contains(name) || change.places.iter().any(|place| place.name == name)
        });
        ensure!(found, "{} has no {verdict:?} change for {name}", diff.new);
    }
    Ok(())
}
