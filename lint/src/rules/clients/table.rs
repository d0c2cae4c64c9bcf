//! What clients refuse in a legal tool definition. No client was run: each row comes from vendors'
//! documents and public bug reports, which its `clause` names with the date that they were read.

use super::conditions as find;
use super::restriction::{Restriction, Scope};
use crate::client::Client::{Bedrock, Claude, Cursor, Gemini, OpenAi, OpenAiStrict, VsCode};
use crate::rule::{Example, Rule, Severity};

/// The example of a row that is about the schema of a parameter.
macro_rules! parameter {
    ($bad:literal, $good:literal) => {
        example(parameter!($bad), parameter!($good))
    };
    ($schema:literal) => {
        concat!(
            r#"{"name":"find","inputSchema":{"type":"object","properties":{"shelf":"#,
            $schema,
            r#"},"required":["shelf"],"additionalProperties":false}}"#
        )
    };
}

const FIND: &str = r#"{"name":"find_book","inputSchema":{"type":"object","properties":{}}}"#;

const fn example(bad: &'static str, good: &'static str) -> Option<Example> {
    Some(Example { setup: &[], bad, good })
}

pub static RESTRICTIONS: [Restriction; 17] = [
    Restriction {
        rule: Rule {
            name: "combinator-at-schema-root",
            severity: Severity::Warning,
            what: "An `inputSchema` has `oneOf`, `anyOf` or `allOf` at its root.",
            why: "Claude's and OpenAI's APIs fail the whole request.",
            clause: "Claude Code's MCP documentation, makenotion/notion-mcp-server#340 and \
                     langchain-ai/langchainjs#9804, as of 2027-01-02",
            example: example(
                r#"{"name":"find","inputSchema":{"type":"object","properties":{"isbn":{"type":"string"},"title":{"type":"string"}},"anyOf":[{"required":["isbn"]},{"required":["title"]}]}}"#,
                r#"{"name":"find","description":"Give an isbn or a title.","inputSchema":{"type":"object","properties":{"isbn":{"type":"string"},"title":{"type":"string"}}}}"#,
            ),
        },
        clients: &[Claude, OpenAi],
        is_on_by_default: true,
        is_refusal: true,
        alternative: "declare all parameters in one `properties`, and describe which go together; \
                      or move the alternatives inside one parameter",
        scope: Scope::InputSchema(find::combinator),
    },
    Restriction {
        rule: Rule {
            name: "enum-or-not-at-schema-root",
            severity: Severity::Warning,
            what: "An `inputSchema` has `enum` or `not` at its root.",
            why: "OpenAI's API fails the whole request.",
            clause: "toolSchemaNormalizer.ts in microsoft/vscode at 1e35be9c and \
                     langchain-ai/langchainjs#9804, as of 2027-01-02",
            example: example(
                r#"{"name":"find_book","inputSchema":{"type":"object","properties":{},"not":{"maxProperties":0}}}"#,
                FIND,
            ),
        },
        clients: &[OpenAi],
        is_on_by_default: true,
        is_refusal: true,
        alternative: "constrain the single parameters, and check the rest in the server",
        scope: Scope::InputSchema(find::enum_or_not),
    },
    Restriction {
        rule: Rule {
            name: "array-without-items",
            severity: Severity::Warning,
            what: "An array in an `inputSchema` has no `items`, even if it has `prefixItems`.",
            why: "VS Code and OpenAI's API fail the whole request.",
            clause: "toolSchemaNormalizer.ts in microsoft/vscode at 1e35be9c, \
                     microsoft/vscode#257537 and PrefectHQ/fastmcp#2464, as of 2027-01-02",
            example: parameter!(
                r#"{"type":"array"}"#,
                r#"{"type":"array","items":{"type":"string"}}"#
            ),
        },
        clients: &[VsCode, OpenAi],
        is_on_by_default: true,
        is_refusal: true,
        alternative: r#"add `items`, such as `"items": {"type": "string"}`"#,
        scope: Scope::EachSchema(find::array_without_items),
    },
    Restriction {
        rule: Rule {
            name: "unportable-parameter-name",
            severity: Severity::Warning,
            what: "A top-level parameter's name is not 1 to 64 ASCII letters, digits, `_`, `.` and `-`.",
            why: "Claude's API fails the whole request.",
            clause: "Claude Code's MCP documentation and twilio-labs/mcp#56, as of 2027-01-02",
            example: example(
                r#"{"name":"find","inputSchema":{"type":"object","properties":{"filter[year]":{"type":"integer"}}}}"#,
                r#"{"name":"find","inputSchema":{"type":"object","properties":{"filter_year":{"type":"integer"}}}}"#,
            ),
        },
        clients: &[Claude],
        is_on_by_default: true,
        is_refusal: true,
        alternative: "use up to 64 ASCII letters, digits, `_`, `.` and `-`, as in `filter_year`",
        scope: Scope::InputSchema(find::unportable_parameter_name),
    },
    Restriction {
        rule: Rule {
            name: "dot-in-tool-name",
            severity: Severity::Warning,
            what: "A tool's name has a dot.",
            why: "The protocol allows it, but the APIs of Claude, OpenAI and Bedrock do not.",
            clause: "`FunctionDefinition` in the Python package openai 3.77.0, Bedrock's \
                     `ToolSpecification` and evoila/meho#2745, as of 2027-01-02",
            example: example(
                r#"{"name":"book.find","inputSchema":{"type":"object","properties":{}}}"#,
                FIND,
            ),
        },
        clients: &[Claude, OpenAi, Bedrock],
        is_on_by_default: true,
        is_refusal: true,
        alternative: "use `_` or `-` instead",
        scope: Scope::Tool(find::dot_in_name),
    },
    Restriction {
        rule: Rule {
            name: "long-tool-name",
            severity: Severity::Warning,
            what: "A tool's name has over 64 characters.",
            why: "The protocol allows 128, but OpenAI, Bedrock and Cursor do not. Clients also add \
                  a prefix such as `mcp__SERVER__`, which counts.",
            clause: "`FunctionDefinition` in the Python package openai 3.77.0, Bedrock's \
                     `ToolSpecification` and ChromeDevTools/chrome-devtools-mcp#1169, as of 2027-01-02",
            example: example(
                r#"{"name":"find_a_book_in_the_catalogue_by_its_title_its_author_or_its_year_of_print","inputSchema":{"type":"object","properties":{}}}"#,
                FIND,
            ),
        },
        clients: &[OpenAi, Bedrock, Cursor],
        is_on_by_default: true,
        is_refusal: true,
        alternative: "shorten it well below 64 characters, since clients add the server's name",
        scope: Scope::Tool(find::long_name),
    },
    Restriction {
        rule: Rule {
            name: "draft-07-only-form",
            severity: Severity::Warning,
            what: "An `inputSchema` uses a form that its own dialect allows and 2020-12 forbids, \
                   such as a list in `items`.",
            why: "Claude's API reads every schema as 2020-12, and fails the whole request.",
            clause: "Claude Code's MCP documentation and hyperdxio/hyperdx#2925, as of 2027-01-02",
            example: example(
                r#"{"name":"find","inputSchema":{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","properties":{"at":{"type":"array","items":[{"type":"number"},{"type":"number"}]}}}}"#,
                r#"{"name":"find","inputSchema":{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","properties":{"at":{"type":"array","items":{"type":"number"},"minItems":2,"maxItems":2}}}}"#,
            ),
        },
        clients: &[Claude],
        is_on_by_default: true,
        is_refusal: true,
        alternative: "use a form that both allow: one schema in `items`, a number as an exclusive \
                      bound, and no fragment in `$id`",
        scope: Scope::EachSchemaOfOlderDialect(find::older_form),
    },
    Restriction {
        rule: Rule {
            name: "long-tool-name-for-cursor",
            severity: Severity::Error,
            what: "A tool's name has 61 to 64 characters.",
            why: "Cursor allows 60 for the names of the server and the tool together.",
            clause: "ChromeDevTools/chrome-devtools-mcp#1169, as of 2027-01-02",
            example: example(
                r#"{"name":"find_a_book_in_the_catalogue_by_its_title_its_author_or_its_id","inputSchema":{"type":"object","properties":{}}}"#,
                FIND,
            ),
        },
        clients: &[Cursor],
        is_on_by_default: false,
        is_refusal: true,
        alternative: "keep the names of the server and the tool within 60 characters together",
        scope: Scope::Tool(find::long_name_for_cursor),
    },
    Restriction {
        rule: Rule {
            name: "schema-without-properties",
            severity: Severity::Error,
            what: "An `inputSchema` has no `properties`.",
            why: "OpenAI's API fails the whole request, although the specification recommends this \
                  form for a tool without parameters.",
            clause: "github/copilot-cli#2223 and openai/openai-agents-python#454, as of 2027-01-02",
            example: example(r#"{"name":"find_book","inputSchema":{"type":"object"}}"#, FIND),
        },
        clients: &[OpenAi],
        is_on_by_default: false,
        is_refusal: true,
        alternative: r#"add `"properties": {}`"#,
        scope: Scope::InputSchema(find::no_properties),
    },
    Restriction {
        rule: Rule {
            name: "unicode-property-in-pattern",
            severity: Severity::Error,
            what: r"A `pattern` in an `inputSchema` has `\p{…}`.",
            why: "Users report that OpenAI's API fails the whole request. The vendor does not say so.",
            clause: "langfuse/langfuse#14770, as of 2027-01-02",
            example: parameter!(
                r#"{"type":"string","pattern":"^\\p{L}+$"}"#,
                r#"{"type":"string","pattern":"^[A-Za-z]+$"}"#
            ),
        },
        clients: &[OpenAi],
        is_on_by_default: false,
        is_refusal: true,
        alternative: "list the characters, as in `[A-Za-z]`, or check the value in the server",
        scope: Scope::EachSchema(find::unicode_property),
    },
    Restriction {
        rule: Rule {
            name: "non-strict-schema",
            severity: Severity::Error,
            what: "An `inputSchema` has an open object, an optional property, `allOf`, or the \
                   format `uri`.",
            why: "OpenAI's strict mode takes only a subset of JSON Schema.",
            clause: "OpenAI's guide to structured outputs and github/github-mcp-server#376, as of \
                     2027-01-02",
            example: parameter!(r#"{"type":"string","format":"uri"}"#, r#"{"type":"string"}"#),
        },
        clients: &[OpenAiStrict],
        is_on_by_default: false,
        is_refusal: true,
        alternative: "set `additionalProperties` to false, require every property and allow null \
                      for the optional ones, merge `allOf`, and leave out the format `uri`",
        scope: Scope::EachSchema(find::non_strict),
    },
    Restriction {
        rule: Rule {
            name: "list-of-types",
            severity: Severity::Error,
            what: "A `type` in an `inputSchema` is a list.",
            why: "The `parameters` field of Gemini's API takes one type. Clients that use \
                  `parametersJsonSchema`, such as its CLI, are not affected.",
            clause: "`Schema` in the Python package google-genai 3.12.0 and \
                     zed-industries/zed#44875, as of 2027-01-02",
            example: parameter!(r#"{"type":["string","null"]}"#, r#"{"type":"string"}"#),
        },
        clients: &[Gemini],
        is_on_by_default: false,
        is_refusal: true,
        alternative: "give one type and make the property optional, or use `anyOf`",
        scope: Scope::EachSchema(find::list_of_types),
    },
    Restriction {
        rule: Rule {
            name: "keyword-unknown-to-gemini",
            severity: Severity::Error,
            what: "An `inputSchema` has `$schema`, `const`, `exclusiveMinimum`, `exclusiveMaximum`, \
                   `propertyNames` or `uniqueItems`.",
            why: "The `parameters` field of Gemini's API refuses keywords that it does not know.",
            clause: "`Schema` in the Python package google-genai 3.12.0 and \
                     promptfoo/promptfoo#6902, as of 2027-01-02",
            example: parameter!(
                r#"{"type":"integer","exclusiveMinimum":0}"#,
                r#"{"type":"integer","minimum":1}"#
            ),
        },
        clients: &[Gemini],
        is_on_by_default: false,
        is_refusal: true,
        alternative: "use `minimum` or `maximum` for a bound and an `enum` of one string for \
                      `const`, and leave the others out",
        scope: Scope::EachSchema(find::keyword_unknown_to_gemini),
    },
    Restriction {
        rule: Rule {
            name: "unportable-enum",
            severity: Severity::Error,
            what: "An `enum` in an `inputSchema` has an empty string or a number, or has no `type`.",
            why: "The `parameters` field of Gemini's API takes only enums of non-empty strings.",
            clause: "`Schema` in the Python package google-genai 3.12.0 and \
                     sbroenne/mcp-server-excel#607, as of 2027-01-02",
            example: parameter!(
                r#"{"type":"integer","enum":[1,2]}"#,
                r#"{"type":"string","enum":["1","2"]}"#
            ),
        },
        clients: &[Gemini],
        is_on_by_default: false,
        is_refusal: true,
        alternative: r#"use `"type": "string"` with non-empty strings, or a range for numbers"#,
        scope: Scope::EachSchema(find::unportable_enum),
    },
    Restriction {
        rule: Rule {
            name: "empty-tool-description",
            severity: Severity::Error,
            what: "A tool's `description` is an empty string.",
            why: "Bedrock fails the whole request. A tool without a description is fine.",
            clause: "Bedrock's `ToolSpecification` and danny-avila/LibreChat#13209, as of 2027-01-02",
            example: example(
                r#"{"name":"find_book","description":"","inputSchema":{"type":"object","properties":{}}}"#,
                FIND,
            ),
        },
        clients: &[Bedrock],
        is_on_by_default: false,
        is_refusal: true,
        alternative: "describe the tool, or leave `description` out",
        scope: Scope::Tool(find::empty_description),
    },
    Restriction {
        rule: Rule {
            name: "truncated-description",
            severity: Severity::Warning,
            what: "A tool's `description` or a server's `instructions` has over 2,048 characters.",
            why: "Claude Code cuts off the rest, so the model never sees it.",
            clause: "anthropics/claude-code#87650, as of 2027-01-02",
            example: None,
        },
        clients: &[Claude],
        is_on_by_default: false,
        is_refusal: false,
        alternative: "shorten it to 2,048 characters, or put what matters first",
        scope: Scope::Prose(find::long_prose),
    },
    Restriction {
        rule: Rule {
            name: "too-many-tools",
            severity: Severity::Error,
            what: "A server lists more than 128 tools.",
            why: "VS Code and OpenAI's API took at most 128, counted over all of a user's servers. \
                  There is no report of this after 2025.",
            clause: "microsoft/vscode-copilot-release#9375, as of 2027-01-02",
            example: None,
        },
        clients: &[VsCode, OpenAi],
        is_on_by_default: false,
        is_refusal: true,
        alternative: "merge tools, or let users choose which groups of tools are listed",
        scope: Scope::ToolCount(128),
    },
];
