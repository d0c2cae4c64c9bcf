//! What `lint` says about the files that it chose, skipped and covered.

use std::process::Command;

use serde_json::Value;

use crate::{CLEAN, FAULTY, Project};

#[test]
fn verbose_lists_every_block_and_file() {
    let page = format!("```json\n{CLEAN}```\n```json\n{{}}\n```\n");
    let log = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}\n".repeat(3);
    let files =
        [("2025-06-18/a.md", &*page), ("b.txt", "text"), ("c.jsonl", &log), ("d_test.go", "")];
    let run = Project::with(&files).lint("--verbose");
    let expected = [
        "d_test.go: skipped: source code of tests",
        "2025-06-18/a.md:2: checked as a result of `completion/complete`, against 2025-06-18",
        "2025-06-18/a.md:4: skipped: a JSON block that matches no MCP message or definition",
        "b.txt: skipped: no MCP message in it",
        "c.jsonl:1: checked as a call of `tools/list`, against 2025-11-25 (the best fit) (and 2 more)",
    ];
    assert_eq!(run.stderr.lines().collect::<Vec<_>>(), expected);
    assert!(run.stdout.contains("Checked 1 of 2 JSON blocks"), "{}", run.stdout);
}

#[test]
fn coverage_joins_all_files() {
    let total = r#"{"completion": {"values": [], "total": 0}}"#;
    let project = Project::with(&[("a.json", CLEAN), ("b.json", total)]);
    let report: Value = serde_json::from_str(
        &project.lint("--coverage --revision 2025-06-18 --format json").stdout,
    )
    .unwrap();
    let fields = ["CompleteResult._meta", "CompleteResult.completion.hasMore"];
    assert_eq!(report["summary"]["coverage"][0]["fields"], serde_json::json!(fields));
    assert!(project.lint("--coverage").stdout.contains("\n    CallToolResult\n"));
}

#[test]
fn a_tracked_file_is_checked_even_if_it_is_ignored() {
    let files = [
        (".gitignore", "*.log\nout/\n"),
        ("a.log", FAULTY),
        ("b.log", FAULTY),
        ("out/c.json", FAULTY),
    ];
    let project = Project::with(&files);
    for arguments in [&["init", "-q"][..], &["add", "-f", "a.log", "out"]] {
        assert_eq!(project.run(Command::new("git").args(arguments)).code, 0);
    }
    let checked = || project.lint("--format github").stdout.matches("::error ").count();
    assert_eq!(checked(), 2);
    project.write("mcplumb.toml", "exclude = [\"out\"]");
    assert_eq!(checked(), 1);
}

#[test]
fn a_problem_that_recurs_in_a_file_is_shown_once() {
    let project = Project::with(&[("a.jsonl", &FAULTY.repeat(30)), ("b.jsonl", &FAULTY.repeat(4))]);
    let shown = project.lint("").stdout;
    assert_eq!(shown.matches("error[").count(), 5, "{shown}");
    assert!(
        shown.contains("this occurs 30 times in the file") && shown.contains("--write-baseline")
    );
    assert!(shown.contains("34 errors"));
    assert_eq!(project.lint("--show-all").stdout.matches("error[").count(), 34);
}
