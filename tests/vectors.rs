//! `mcplumb vectors`, with shell commands as runners.
#![cfg(unix)]

use std::fs;
use std::process::Command;

use serde_json::Value;

/// The exit code, and all that was printed.
fn vectors(arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcplumb"));
    let output = command.args(["vectors", "2026-07-28"]).args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn check(script: &str, code: i32, text: &str) {
    let (status, printed) =
        vectors(&["--only", "Role", "--timeout", "5s", "--", "sh", "-c", script]);
    assert!(status == Some(code) && printed.contains(text), "{status:?}\n{printed}");
}

#[test]
fn drift_is_reported_by_type() {
    check("cat", 1, "Role\n  accepts an invalid value where the value is \"other\"");
    check(r#"sed 's/.*/{"error":"no"}/'"#, 1, "2 wrongly rejected, 0 with data lost");
    check(r#"sed 's/.*/{"json":"1"}/'"#, 1, "loses the whole value where");
    check(r#"sed -E '/user|assistant/!s/.*/{"error":"no"}/'"#, 0, "the runner follows the schema");
}

#[test]
fn a_runner_that_checks_nothing_does_not_pass() {
    check(r#"sed 's/.*/{"skip":true}/'"#, 2, "skipped every type");
    check("head -n 1", 2, "the runner ended before it answered for `Role`");
    check("echo Starting", 2, "found `Starting`");
    let (status, printed) = vectors(&["--timeout", "100ms", "--", "sleep", "30"]);
    assert!(status == Some(2) && printed.contains("no answer"), "{printed}");
}

#[test]
fn files_are_json_and_only_generated_ones_are_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().to_str().unwrap();
    fs::write(folder.path().join("mine.json"), "{}").unwrap();
    assert_eq!(vectors(&["--out", out, "--only", "Role,Tool"]).0, Some(0));
    assert_eq!(vectors(&["--out", out, "--only", "Tool"]).0, Some(0));
    assert_eq!(fs::read_dir(out).unwrap().count(), 2);
    let file: Value = fs::read_to_string(folder.path().join("Tool.json")).unwrap().parse().unwrap();
    assert_eq!((&file["type"], &file["vectors"][0]["valid"]), (&"Tool".into(), &true.into()));
}
