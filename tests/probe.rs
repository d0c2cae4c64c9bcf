//! `mcplumb probe` as a user runs it. The walk and the transports are tested in their own crate.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::tempdir;

/// It speaks 2025-11-25, and finds its one item, whose title is `$TITLE`, by value alone.
const SERVER: &str = r#"
reply() { id=${line#*\"id\":}; printf '{"jsonrpc":"2.0","id":%s,%s}\n' "${id%%,*}" "$1"; }
while read -r line; do case $line in
  *discover*) reply '"error":{"code":-32601,"message":"Method not found"}';;
  *clientInfo*) reply '"result":{"protocolVersion":"2025-11-25","serverInfo":{"name":"s\u001b","version":"1"},"capabilities":{"prompts":{},"completions":{}}}';;
  *prompts/list*) reply '"result":{"prompts":[{"name":"p","arguments":[{"name":"a"}]}]}';;
  *no-such*) reply '"error":{"code":-32602,"message":"Unknown prompt"}';;
  *'"value":""'* | *'"value":"4"'*) reply '"result":{"completion":{"values":[{"value":"41","title":"'"$TITLE"'"}]}}';;
  *complete*) reply '"result":{"completion":{"values":[]}}';;
  *'"id"'*) reply '"error":{"code":-32601,"message":"Method not found"}';;
esac; done"#;

fn mcplumb(folder: &Path, options: &str, script: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcplumb"));
    command.current_dir(folder).env("TITLE", "Lisbon").args(options.split(' '));
    if !script.is_empty() {
        command.args(["--", "sh", "-c", script]);
    }
    command.output().unwrap()
}

fn rules(output: &Output) -> Value {
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    report["findings"].as_array().unwrap().iter().map(|finding| finding["rule"].clone()).collect()
}

fn printed(output: &Output) -> String {
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

#[test]
fn the_probes_own_findings_appear_in_every_format() {
    let folder = tempdir().unwrap();
    for format in ["text", "json", "sarif", "github", "junit"] {
        let options = format!("probe --proposal sep-2293 --deny-warnings --format {format}");
        let output = mcplumb(folder.path(), &options, SERVER);
        assert_eq!(output.status.code(), Some(1), "{format}");
        assert!(String::from_utf8_lossy(&output.stdout).contains("its title does not"), "{format}");
        assert!(printed(&output).contains("ms  a of p") && !printed(&output).contains('\u{1b}'));
    }
}

#[test]
fn a_finding_points_into_the_saved_traffic_which_gives_it_again() {
    let folder = tempdir().unwrap();
    let options = "--proposal sep-2293 --format json";
    let output = mcplumb(folder.path(), &format!("probe {options} --out saved.jsonl"), SERVER);
    assert_eq!((rules(&output), output.status.code()), (json!(["title-not-matched"]), Some(0)));

    let path = folder.path().join("saved.jsonl");
    let finding = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["findings"][0];
    let [line, column] = ["line", "column"].map(|key| finding[key].as_u64().unwrap() as usize - 1);
    let saved = fs::read_to_string(&path).unwrap();
    assert!(saved.lines().nth(line).unwrap()[column..].starts_with("\"Lisbon\""));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(
        rules(&mcplumb(folder.path(), &format!("lint {options}"), "")),
        json!(["title-not-matched"])
    );
}

#[test]
fn the_configuration_sets_levels_and_the_revision_that_is_spoken() {
    let folder = tempdir().unwrap();
    let config =
        "revision = '2025-11-25'\nproposals = ['sep-2293']\nrules.title-not-matched = 'off'";
    fs::write(folder.path().join("mcplumb.toml"), config).unwrap();
    assert_eq!(
        rules(&mcplumb(folder.path(), "probe --format json --out saved", SERVER)),
        json!([])
    );
    assert!(!fs::read_to_string(folder.path().join("saved")).unwrap().contains("discover"));
}

#[test]
fn a_leak_is_masked_in_the_probes_own_findings_too() {
    let password = "k3".repeat(3) + "Zq8vR2";
    let script = format!("TITLE=postgres://app:{password}@db.example.com\n{SERVER}");
    let text = printed(&mcplumb(tempdir().unwrap().path(), "probe --proposal sep-2293", &script));
    assert!(text.contains("leaked-credential") && text.contains("title-not-matched"), "{text}");
    assert!(!text.contains(&password[..6]), "{text}");
}

#[test]
fn a_banner_or_a_log_record_on_standard_output_is_an_error() {
    let options = "probe --proposal sep-2293 --format json";
    for line in ["Ready", r#"{"level":30,"msg":"up"}"#] {
        let output =
            mcplumb(tempdir().unwrap().path(), options, &format!("echo '{line}'\n{SERVER}"));
        assert_eq!(rules(&output), json!(["non-json-on-stream", "title-not-matched"]));
        assert_eq!(output.status.code(), Some(1));
    }
}

#[test]
fn a_dead_server_fails_the_run_and_spares_the_fixture() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("saved"), "precious").unwrap();
    let output =
        mcplumb(folder.path(), "probe --format json --out saved", "echo no config >&2; exit 3");
    assert_eq!((rules(&output), output.status.code()), (json!(["incomplete-probe"]), Some(2)));
    assert!(printed(&output).contains("server's stderr: no config"));
    assert_eq!(fs::read_to_string(folder.path().join("saved")).unwrap(), "precious");
    let partial = fs::read_to_string(folder.path().join("saved.partial")).unwrap();
    assert!(partial.contains(r#""from":"client""#) && printed(&output).contains("saved.partial"));
}

#[test]
fn a_malformed_header_is_not_printed() {
    let output = mcplumb(tempdir().unwrap().path(), "probe --url no-url --header hush-hush", "");
    assert_eq!(output.status.code(), Some(2));
    assert!(printed(&output).contains("Name: value") && !printed(&output).contains("hush"));
}

#[test]
fn an_interrupted_probe_ends_its_server() {
    let folder = tempdir().unwrap();
    let output = mcplumb(folder.path(), "probe", "echo $$ > pid; kill -TERM $PPID; exec sleep 600");
    assert_eq!(output.status.signal(), Some(15));
    let is_alive =
        Command::new("sh").args(["-c", "kill -0 $(cat pid)"]).current_dir(&folder).output();
    assert!(!is_alive.unwrap().status.success());
}

#[test]
fn a_baseline_hides_what_an_earlier_probe_found() {
    let folder = tempdir().unwrap();
    let run = |options: &str, script: &str| {
        mcplumb(folder.path(), &format!("probe --proposal sep-2293 --format json{options}"), script)
    };
    assert_eq!(run(" --write-baseline", SERVER).status.code(), Some(0));
    assert_eq!(run(" --write-baseline", "exit 1").status.code(), Some(2));
    assert_eq!(rules(&run("", &format!("echo Ready\n{SERVER}"))), json!(["non-json-on-stream"]));
    assert_eq!(rules(&run(" --no-baseline", SERVER)), json!(["title-not-matched"]));
}

#[test]
fn calls_come_from_a_file_or_the_configuration() {
    let folder = tempdir().unwrap();
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let server =
        SERVER.replace("  *no-such*)", "  *prompts/get*) reply '\"result\":{}';;\n  *no-such*)");
    write("calls.json", "\u{feff}[{\"prompt\": \"p\"}]");
    let output = mcplumb(
        folder.path(),
        "probe --calls calls.json --proposal sep-2293 --format json",
        &server,
    );
    assert_eq!(rules(&output), json!(["title-not-matched", "missing-field"]));
    assert!(printed(&output).contains("1 completed argument, 1 call."));

    write("server.sh", &server);
    for calls in ["'calls.json'", "[{ prompt = 'p' }]"] {
        write("mcplumb.toml", &format!("[server]\ncommand = ['sh', 'server.sh']\ncalls = {calls}"));
        assert!(printed(&mcplumb(folder.path(), "check", "")).contains("missing-field"), "{calls}");
    }

    write("calls.json", r#"[{"prompt": "p"}, {"tool": "a", "prompt": "b"}]"#);
    let output = mcplumb(folder.path(), "probe --calls calls.json", &server);
    assert!(printed(&output).contains("calls.json: call 2: it needs exactly one of"));
}

#[test]
fn bytes_that_are_not_utf8_are_named() {
    let script = format!("TITLE=$(printf 'Bel\\351m')\n{SERVER}");
    assert!(printed(&mcplumb(tempdir().unwrap().path(), "probe", &script)).contains("not UTF-8"));
}

#[test]
fn a_running_server_gets_a_checklist_with_each_change_once() {
    let folder = tempdir().unwrap();
    let server = SERVER.replace(r#""completions":{}"#, r#""logging":{}"#);
    let output = mcplumb(folder.path(), "migrate --to 2026-07-28", &server);
    let text = printed(&output);
    let items: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("  [ ] ")).collect();
    let expected = [
        "Offer the new revision in `server/discover`",
        "Serve each request without a handshake",
        "Add `resultType` to every result",
        "Add `ttlMs` and `cacheScope` to listings and resource reads",
        "Log only for the requests that ask for it",
    ];
    assert_eq!((&items[..], output.status.code()), (&expected[..], Some(1)));
    assert!(
        text.contains(r#"today: "logging":{}"#)
            && text.contains("spec: 2026-07-28, server/discover"),
        "{text}"
    );
    let output = mcplumb(folder.path(), "migrate --to 2026-07-28 --format json", &server);
    assert_eq!(rules(&output).as_array().unwrap().len(), expected.len());

    let output = mcplumb(folder.path(), "migrate --to 2025-11-25", &server);
    assert!(printed(&output).contains("already speaks 2025-11-25") && output.status.success());
    assert_eq!(mcplumb(folder.path(), "migrate --to 2026-07-28", "exit 1").status.code(), Some(2));
}
