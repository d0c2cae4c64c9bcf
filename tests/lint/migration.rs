//! If `migrate --write` exits 0, then so does `lint` against the target.

use fastrand::Rng;
use serde_json::json;

use super::*;

const TARGETS: [&str; 4] = ["2025-03-26", "2025-11-25", "2026-07-28", "draft"];

fn migrate(project: &Project, arguments: &str) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcplumb"));
    project.run(command.arg("migrate").args(arguments.split(' ')))
}

/// Messages that are valid in 2025-11-25, of which some need a person to migrate them.
fn exchange(rng: &mut Rng, id: usize) -> Vec<Value> {
    let call =
        |method, params| json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
    let answer = |result| json!({"jsonrpc": "2.0", "id": id, "result": result});
    let refusal =
        |code| json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": "No"}});
    let notice = |method, params| json!({"jsonrpc": "2.0", "method": method, "params": params});
    let (tool, read) = (json!({"name": "a"}), json!({"uri": "file:///a"}));
    let listed = json!({"name": "a", "inputSchema": {"type": "object"}});
    match rng.u8(..16) {
        0 | 1 => vec![call("tools/list", json!({})), answer(json!({"tools": [listed]}))],
        2 | 3 => vec![call("tools/call", tool), answer(json!({"content": []}))],
        4 | 5 => vec![call("resources/read", read), refusal(-32002)],
        6 | 7 => vec![call("prompts/list", json!({"_meta": {}})), answer(json!({"prompts": []}))],
        8 => vec![call("acme/status", json!({})), answer(json!({"up": true}))],
        9 => vec![call("tools/call", tool), refusal(rng.choice([-32002, -32001, -32050]).unwrap())],
        10 => vec![notice("notifications/message", json!({"level": "info", "data": "a"}))],
        11 => vec![notice("notifications/tools/list_changed", json!({}))],
        12 => vec![call("ping", json!({})), answer(json!({}))],
        13 => vec![
            call("tools/call", tool),
            notice("notifications/cancelled", json!({"requestId": id})),
        ],
        14 => {
            vec![call("tools/call", tool), answer(json!({"content": [], "structuredContent": {}}))]
        }
        _ => vec![notice("notifications/resources/updated", read)],
    }
}

fn file(rng: &mut Rng) -> (&'static str, String) {
    let messages: Vec<_> = (1..=rng.usize(1..4)).flat_map(|id| exchange(rng, id)).collect();
    let each = |form: fn(&Value) -> String| messages.iter().map(form).collect();
    match rng.u8(..5) {
        0 => ("json", format!("{:#}", json!(messages))),
        1 => ("log", each(|it| format!("INFO {it}\n"))),
        2 => ("md", each(|it| format!("```json\n{it:#}\n```\n"))),
        3 => {
            let head = "POST /mcp HTTP/1.1\nMCP-Protocol-Version: 2025-11-25";
            let calls = messages.iter().filter(|it| it.get("method").and(it.get("id")).is_some());
            ("http", calls.map(|it| format!("{head}\n\n{it}\n\n###\n")).collect())
        }
        _ => ("jsonl", each(|it| format!("{it}\n"))),
    }
}

/// The files of a report that have an error.
fn failing(report: &Value) -> Vec<Value> {
    let errors =
        report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    errors.map(|finding| finding["file"].clone()).collect()
}

#[test]
fn a_file_that_migrates_without_errors_passes_the_targets_linter() {
    for (seed, target) in TARGETS.into_iter().enumerate() {
        let (mut rng, project) = (Rng::with_seed(seed as u64), Project::with(&[]));
        for index in 0..150 {
            let (extension, text) = file(&mut rng);
            project.write(&format!("{index}.{extension}"), text);
        }
        let before = failing(&project.report(""));
        let unfinished =
            failing(&migrate(&project, &format!("--to {target} --write --format json")).json());
        let after = project.report(&format!("--revision {target}"));
        for file in failing(&after).iter().filter(|file| !before.contains(file)) {
            assert!(
                unfinished.contains(file),
                "{target}: {}",
                project.read(file.as_str().unwrap())
            );
        }
        let names: std::collections::HashSet<_> = unfinished.iter().chain(&before).collect();
        assert!(names.len() < 120, "{target}: only {} files are done", 150 - names.len());
    }
}

#[test]
fn an_error_that_only_the_targets_linter_knows_is_listed_for_its_side() {
    let log = json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": "a"}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "a"}});
    let project = Project::with(&[("a.jsonl", &format!("{call}\n{log}\n"))]);
    migrate(&project, "--to 2026-07-28 --write")
        .says(1, "To do for the server\n  [ ] the target's rule");
}

#[test]
fn an_error_from_before_is_counted_and_does_not_fail_the_migration() {
    let project = Project::with(&[("a.json", FAULTY)]);
    migrate(&project, "--to 2026-07-28 --write").says(0, "has errors in its own revision too");
}

#[cfg(unix)]
#[test]
fn the_diff_of_a_large_file_does_what_writing_does() {
    let mut rng = Rng::with_seed(1);
    let messages: Vec<_> = (1..2500).flat_map(|id| exchange(&mut rng, id)).collect();
    let lines: String = messages.iter().map(|it| format!("{it}\r\n")).collect();
    let files =
        [("a.jsonl", &*format!("\u{feff}{lines}")), ("b.json", &format!("{:#}", json!(messages)))];
    let [patched, written] = [(); 2].map(|()| Project::with(&files));
    let script =
        "$0 migrate --to 2026-07-28 --diff | git -c core.autocrlf=false apply --whitespace=nowarn";
    patched.shell(script).says(0, "Would fix");
    migrate(&written, "--to 2026-07-28 --write");
    for (name, before) in files {
        assert!(patched.read(name) == written.read(name) && written.read(name) != before, "{name}");
    }
}

#[test]
fn a_diff_masks_a_secret_that_a_step_copies_from_far_away() {
    let capabilities = json!({"experimental": {"acme": {"password": "two words"}}});
    let client = json!({"name": "a", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client});
    let handshake = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    let request = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"});
    let log = format!("{handshake}\n{}{request}\n", "waiting\n".repeat(1000));
    let run = migrate(&Project::with(&[("a.log", &log)]), "--to 2026-07-28 --diff");
    assert!(run.stdout.contains(r#""password":"*********""#), "{run:?}");
    assert!(!run.stdout.contains("two words"), "{run:?}");
}
