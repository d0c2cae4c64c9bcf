//! The structured content of a tool's result.

use std::sync::Arc;

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::Revision;

use super::Case;
use crate::conversation::Recent;
use crate::envelope::hash;
use crate::user_schema::OutputSchema;
use crate::{Example, Rule, Severity};

const CALL_WITH_SCHEMA: &[&str] = &[
    r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"count","inputSchema":{"type":"object"},"outputSchema":{"type":"object","properties":{"books":{"type":"integer"}}}}]}}"#,
    r#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"count"}}"#,
];
const GOOD: &str = r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"{\"books\":2}"}],"structuredContent":{"books":2}}}"#;
const OUTPUT_SCHEMA: &str = r#"2025-06-18 on, server/tools, "Output Schema""#;

pub(crate) static MISSING_STRUCTURED_CONTENT: Rule = Rule {
    name: "missing-structured-content",
    severity: Severity::Error,
    what: "A tool with an `outputSchema` succeeds without `structuredContent`.",
    why: "The schema is a promise, and clients fail the call when it is not kept.",
    clause: OUTPUT_SCHEMA,
    example: Some(Example {
        setup: CALL_WITH_SCHEMA,
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"{\"books\":2}"}]}}"#,
        good: GOOD,
    }),
};

pub(crate) static MISMATCHED_STRUCTURED_CONTENT: Rule = Rule {
    name: "mismatched-structured-content",
    severity: Severity::Error,
    what: "`structuredContent` does not match the tool's `outputSchema`, and `isError` is not set.",
    why: "Clients validate it, and fail the call.",
    clause: OUTPUT_SCHEMA,
    example: Some(Example {
        setup: CALL_WITH_SCHEMA,
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"two"}],"structuredContent":{"books":"two"}}}"#,
        good: GOOD,
    }),
};

pub(crate) static STRUCTURED_CONTENT_WITHOUT_TEXT: Rule = Rule {
    name: "structured-content-without-text",
    severity: Severity::Warning,
    what: "A result has `structuredContent`, and its `content` is empty.",
    why: "A client that reads only `content` gives the model nothing.",
    clause: r#"2025-06-18 on, server/tools, "Structured Content""#,
    example: Some(Example {
        setup: CALL_WITH_SCHEMA,
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"content":[],"structuredContent":{"books":2}}}"#,
        good: GOOD,
    }),
};

/// The output schemas of the tools that a server has listed.
#[derive(Default)]
pub(crate) struct OutputSchemas {
    by_tool: Recent<u64, Option<Arc<OutputSchema>>, 2048>,
}

impl OutputSchemas {
    pub fn list(&mut self, result: Json<'_>) {
        for tool in result.get("tools").into_iter().flat_map(|tools| tools.items()) {
            let Some(name) = tool.get("name").and_then(|name| name.as_str()) else { continue };
            let stated = tool.get("outputSchema").filter(|schema| schema.kind() == Kind::Object);
            let known = self.by_tool.entry(hash(&*name));
            if known.as_ref().map(|known| known.text()) != stated.map(|schema| schema.raw()) {
                *known = stated.map(|schema| Arc::new(OutputSchema::new(schema)));
            }
        }
    }

    pub fn weight(&self) -> usize {
        /// A validator takes many times the bytes of its schema.
        const COMPILED: usize = 8;
        let texts = self.by_tool.values().flatten().map(|schema| schema.text().len());
        self.by_tool.weight(0) + texts.sum::<usize>() * COMPILED
    }

    pub fn of(&self, tool: Json<'_>) -> Option<Arc<OutputSchema>> {
        self.by_tool.get(&hash(&*tool.as_str()?))?.clone()
    }
}

pub(crate) fn check<'a>(case: &mut Case<'a, '_>, result: Json<'a>) {
    let (revision, faults) = (case.standard.revision, &mut *case.faults);
    let failed = result.get("isError").is_some_and(|flag| flag.as_bool() != Some(false));
    if failed || result.kind() != Kind::Object || revision < Revision::V2025_06_18 {
        return;
    }
    let structured = result.get("structuredContent");
    if structured.is_some_and(|it| it.kind() != Kind::Null)
        && let Some(empty) =
            result.get("content").filter(|it| it.kind() == Kind::Array && it.is_empty())
    {
        let help = "add a text block with the same JSON";
        faults.report(&STRUCTURED_CONTENT_WITHOUT_TEXT, empty, "`content` is empty", help);
    }
    let Some(schema) = &case.facts.output_schema else { return };
    let Some(structured) = structured else {
        let message = "the tool has an `outputSchema`, but this result has no `structuredContent`";
        faults.report(&MISSING_STRUCTURED_CONTENT, result, message, "add it, or set `isError`");
        return;
    };
    match schema.errors(structured) {
        Err(reason) => faults.could_not_check(reason),
        Ok(errors) => {
            for (at, why) in errors {
                let message = format!("this does not match the tool's `outputSchema`: {why}");
                let help = "correct the result or the schema";
                faults.report(&MISMATCHED_STRUCTURED_CONTENT, at, message, help).yields = true;
            }
        }
    }
}
