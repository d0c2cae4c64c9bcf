//! Schemas that the binary does not have: revisions, proposals and extensions from files.

use mcplumb_schema::Schema;
use serde_json::json;

use super::*;

const TOOL: &str = r#"{"name": "find", "inputSchema": {"type": "object"}}"#;
const NEEDS_TITLE: &str = r#"{"changes": [{"at": "/Tool/required", "add": ["title"]}]}"#;
const EXTENSION: &str = r#"{"$schema": "https://json-schema.org/draft/2020-12/schema", "$defs": {
    "OpenRequest": {"type": "object", "properties": {"method": {"const": "ui/open"},
        "params": {"type": "object", "required": ["url"]}}}}}"#;
const OPEN: &str = r#"{"jsonrpc": "2.0", "id": 1, "method": "ui/open", "params": {}}"#;

/// A checkout whose only revision is `base` with a required title for tools, under a future date.
fn checkout(base: &str) -> Project {
    let mut schema = Schema::load(base).unwrap().to_json();
    schema["$defs"]["Tool"]["required"].as_array_mut().unwrap().push("title".into());
    Project::with(&[("spec/schema/2099-01-01/schema.json", &schema.to_string())])
}

fn errors(project: &Project, arguments: &str) -> Vec<String> {
    let report = project.lint(&format!("--format json {arguments}")).json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|it| format!("{}: {}", it["line"], it["message"].as_str().unwrap())).collect()
}

fn assert_title_is_missing(project: &Project, arguments: &str, line: usize) {
    let errors = errors(project, arguments);
    let is_title = |it: &String| it.starts_with(&format!("{line}: ")) && it.contains("`title`");
    assert!(matches!(&errors[..], [only] if is_title(only)), "{arguments}: {errors:?}");
}

fn listing(id: i64, mut fields: Value) -> Value {
    fields["tools"] = json!([TOOL.parse::<Value>().unwrap()]);
    json!({"jsonrpc": "2.0", "id": id, "result": fields})
}

#[test]
fn an_unknown_revision_is_chosen_by_its_folder_a_flag_or_a_request() {
    let project = checkout("2026-07-28");
    project.write("spec/schema/2099-01-01/examples/Tool/a.json", TOOL);
    project.write("Tool/a.json", TOOL);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2099-01-01",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let request =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}});
    let response =
        listing(1, json!({"resultType": "complete", "ttlMs": 0, "cacheScope": "public"}));
    project.write("a.jsonl", format!("{request}\n{response}\n"));

    assert_title_is_missing(&project, "--spec spec spec/schema/2099-01-01/examples", 1);
    assert_title_is_missing(&project, "--spec spec --revision 2099-01-01 Tool", 1);
    assert_title_is_missing(&project, "--spec spec a.jsonl", 2);
    assert_title_is_missing(&project, "--spec spec/schema/2099-01-01/schema.json a.jsonl", 2);
    let run = project.lint("--revision 2099-01-01 Tool");
    assert!(run.code == 2 && run.stderr.contains("needs `--spec`"), "{run:?}");
}

#[test]
fn an_unknown_revision_has_a_handshake_if_its_schema_does() {
    let project = checkout("2025-11-25");
    let info = json!({"name": "a", "version": "1"});
    let hello = json!({
        "protocolVersion": "2099-01-01", "capabilities": {"tools": {}}, "clientInfo": info, "serverInfo": info,
    });
    let messages = [
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "id": 0, "result": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
        listing(1, json!({})),
    ];
    project.write("a.jsonl", messages.map(|it| format!("{it}\n")).concat());
    assert_title_is_missing(&project, "--spec spec a.jsonl", 5);
    assert_title_is_missing(&project, "--spec spec --revision 2099-01-01 a.jsonl", 5);
}

#[test]
fn a_proposal_applies_to_the_revisions_that_it_fits() {
    let newer = r#"{"changes": [{"at": "/DiscoverResult/required", "add": ["instructions"]}]}"#;
    let typo = NEEDS_TITLE.replace("Tool", "Tol");
    let files = [
        ("Tool/a.json", TOOL),
        ("title.json", NEEDS_TITLE),
        ("newer.json", newer),
        ("typo.json", &typo),
    ];
    let project = Project::with(&files);
    assert_title_is_missing(&project, "--proposal newer.json --proposal title.json Tool", 1);
    for (arguments, expected) in [
        ("--proposal typo.json", "did you mean `Tool`?"),
        ("--proposal newer.json --revision 2025-11-25", "the schema has no `/DiscoverResult`"),
        ("--proposal gone.json", "cannot read gone.json"),
        ("--extension gone.json", "cannot read gone.json"),
    ] {
        let run = project.lint(&format!("{arguments} Tool"));
        assert!(run.code == 2 && run.stderr.contains(expected), "{run:?}");
    }
}

#[test]
fn a_keyword_that_is_not_enforced_is_listed_once_for_any_kind_of_file() {
    let remote = json!({"$ref": "other.json"});
    let mut spec = Schema::load("2026-07-28").unwrap().to_json();
    spec["$defs"]["Remote"] = remote.clone();
    let mut extension: Value = EXTENSION.parse().unwrap();
    extension["$defs"]["OpenRequest"]["properties"]["params"]["properties"] = json!({"a": remote});
    let proposal = json!({"$defs": {"Remote": remote}, "changes": []});
    let project = Project::with(&[("Tool/a.json", TOOL)]);
    for (flag, file) in [("spec", spec), ("extension", extension), ("proposal", proposal)] {
        project.write("own.json", file.to_string());
        let run = project.lint(&format!("--{flag} own.json Tool"));
        assert_eq!(run.stderr.matches("$ref is not enforced").count(), 1, "{flag}: {run:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_proposal_may_come_from_a_pipe() {
    let project = Project::with(&[("Tool/a.json", TOOL), ("title.json", NEEDS_TITLE)]);
    project.shell("cat title.json | $0 lint --proposal /dev/stdin Tool").says(1, "`title`");
}

#[cfg(unix)]
#[test]
fn the_configuration_names_files_relative_to_itself() {
    let project = Project::with(&[
        ("mcplumb.toml", "proposals = ['title.json']\nextensions = ['ui.json', 'tasks']"),
        ("title.json", NEEDS_TITLE),
        ("ui.json", EXTENSION),
        ("inner/Tool/a.json", TOOL),
        ("inner/open.jsonl", OPEN),
    ]);
    let run = project.shell("cd inner && $0 lint");
    run.says(1, "`title`");
    run.says(1, "`url`");
    for (revision, has_tasks) in [("2026-07-28", true), ("2025-06-18", false)] {
        let run =
            project.shell(&format!("cd inner && $0 gen {revision} --lang rust --out {revision}"));
        let types = project.read(&format!("inner/{revision}/types.rs"));
        assert!(run.code == 0 && types.contains("struct OpenRequest "), "{run:?}");
        assert_eq!(types.contains("struct GetTaskRequest "), has_tasks);
    }
}

#[cfg(unix)]
#[test]
fn a_migration_leaves_an_extension_alone() {
    let project = Project::with(&[("ui.json", EXTENSION), ("open.jsonl", OPEN)]);
    let run = project.shell("$0 migrate --to 2026-07-28 --extension ui.json open.jsonl");
    run.says(0, "belongs to an extension");
}
