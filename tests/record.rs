//! `mcplumb record` around small shell servers.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::thread;

use serde_json::Value;
use tempfile::tempdir;

/// `setup` runs in the shell that then becomes the recorder.
fn start(setup: &str, out: &Path, server: &str) -> Child {
    let line = format!("{setup}\nexec \"$0\" record --out \"$1\" -- sh -c \"$2\"");
    let mut command = Command::new("sh");
    command.args(["-c", &line, env!("CARGO_BIN_EXE_mcplumb")]).arg(out).arg(server);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn converse(mut recorder: Child, input: &[u8]) -> Output {
    let mut stdin = recorder.stdin.take().unwrap();
    thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        recorder.wait_with_output().unwrap()
    })
}

fn entries(path: &Path) -> Vec<Value> {
    let text = fs::read_to_string(path).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn signal(name: &str, process: &Child) {
    let kill = format!("kill -{name} {}", process.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn bytes_stderr_and_the_exit_code_pass_unchanged() {
    let folder = tempdir().unwrap();
    let out = folder.path().join("traffic.jsonl");
    let long = format!("\"{}\"\n", "é".repeat(200_000));
    let input =
        [b"{\"id\": 1.0}\r\n\xff not JSON\n", long.as_bytes(), b"[\"no line end\"]"].concat();
    let output = converse(start("", &out, "cat; echo done >&2; exit 7"), &input);
    assert!(output.stdout == input);
    assert_eq!((&output.stderr[..], output.status.code()), (&b"done\n"[..], Some(7)));

    for side in ["client", "server"] {
        let said: Vec<_> =
            entries(&out).into_iter().filter(|entry| entry["from"] == side).collect();
        assert_eq!(said.len(), 4);
        assert_eq!(said[0]["message"]["id"], 1.0);
        assert_eq!(said[1]["text"], "\u{fffd} not JSON");
        assert_eq!(said[3]["message"][0], "no line end");
    }
}

#[test]
fn runs_append_under_their_own_names_to_a_private_file() {
    let folder = tempdir().unwrap();
    let out = folder.path().join("traffic.jsonl");
    fs::write(&out, "{}").unwrap();
    fs::set_permissions(&out, PermissionsExt::from_mode(0o644)).unwrap();
    for _ in 0..2 {
        converse(start("", &out, "cat"), b"1\n");
    }
    let sessions: Vec<_> = entries(&out).iter().map(|entry| entry["session"].clone()).collect();
    let [Value::Null, first, first_again, second, _] = &sessions[..] else {
        panic!("{sessions:?}")
    };
    assert!(first == first_again && first != second);
    assert_eq!(fs::metadata(&out).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_failure_to_record_leaves_the_conversation_and_the_file_whole() {
    let folder = tempdir().unwrap();
    let limited = folder.path().join("limited.jsonl");
    let input = "[\"a message\"]\n".repeat(100);
    let cases =
        [("", folder.path()), ("", &folder.path().join("no/such")), ("ulimit -f 1", &limited)];
    for (setup, out) in cases {
        let output = converse(start(setup, out, "cat"), input.as_bytes());
        assert_eq!((&output.stdout[..], output.status.code()), (input.as_bytes(), Some(0)));
        assert_eq!(String::from_utf8_lossy(&output.stderr).matches("cannot record").count(), 1);
    }
    assert!(!entries(&limited).is_empty());
}

#[test]
fn signals_reach_the_server_and_its_death_by_one_is_repeated() {
    let folder = tempdir().unwrap();
    let out = folder.path().join("traffic.jsonl");
    for (trap, ending) in [("trap 'exit 9' TERM", (Some(9), None)), (":", (None, Some(15)))] {
        let mut recorder =
            start("", &out, &format!("{trap}; printf up; while :; do sleep 0.05; done"));
        // A line that has not ended is passed on all the same.
        recorder.stdout.as_mut().unwrap().read_exact(&mut [0; 2]).unwrap();
        signal("TERM", &recorder);
        let status = recorder.wait().unwrap();
        assert_eq!((status.code(), status.signal()), ending);
    }
}

#[test]
fn a_killed_recorder_has_written_all_that_it_passed_on() {
    let folder = tempdir().unwrap();
    let out = folder.path().join("traffic.jsonl");
    let mut recorder = start("", &out, "cat");
    recorder.stdin.as_mut().unwrap().write_all(b"{}\n").unwrap();
    BufReader::new(recorder.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    signal("KILL", &recorder);
    recorder.wait().unwrap();
    let sides: Vec<_> = entries(&out).iter().map(|entry| entry["from"].clone()).collect();
    assert_eq!(sides, ["client", "server"]);
}

#[test]
fn a_process_that_outlives_the_server_does_not_hold_the_recorder() {
    let folder = tempdir().unwrap();
    let mut recorder = start("", &folder.path().join("out"), "exec 3<&0; cat <&3 & exit 4");
    let _still_open = recorder.stdin.take();
    assert_eq!(recorder.wait().unwrap().code(), Some(4));
}
