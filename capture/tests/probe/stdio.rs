use std::process::Command;

use mcplumb_capture::probe::{Options, Outcome, probe};
use mcplumb_capture::{Endpoint, Error, Limits};
use mcplumb_schema::Revision;

use crate::{IMPATIENT, LIMITS, assert_stopped, entries, methods};

/// `reply MEMBER` answers the request in `$line`.
const PRELUDE: &str = r#"
reply() { id=${line#*\"id\":}; printf '{"jsonrpc":"2.0","id":%s,%s}\n' "${id%%,*}" "$1"; }
welcome() { reply '"result":{"protocolVersion":"2025-11-25","capabilities":{}}'; }
discovered() { reply '"result":{"supportedVersions":["2026-07-28"],"capabilities":{}}'; }
"#;

fn run(script: &str, revision: Option<Revision>, limits: Limits) -> Outcome {
    let words = ["sh", "-c", &format!("{PRELUDE}{script}")].map(Into::into);
    let options = Options { listings_only: true, ..Options::new(revision, limits) };
    probe(Endpoint::Command(words.to_vec().into()), &options).unwrap()
}

fn serve(cases: &str, revision: Option<Revision>) -> Outcome {
    run(&format!("while read -r line; do case $line in {cases} esac; done"), revision, LIMITS)
}

#[test]
fn a_server_that_refuses_ignores_or_dies_of_discovery_gets_the_handshake() {
    for reaction in [r#"reply '"error":{"code":-32602,"message":"?"}'"#, ":", "exit 1"] {
        let outcome = serve(
            &format!(
                "*discover*) {reaction};; *ping*) reply '\"result\":{{}}';; *clientInfo*) welcome;;"
            ),
            None,
        );
        assert_eq!(outcome.failure, None, "{reaction}");
        assert!(
            methods(&outcome).ends_with(&["initialize".into(), "notifications/initialized".into()])
        );
    }
}

#[test]
fn a_stateless_server_that_is_slow_to_start_is_started_once() {
    let cases = "*discover*) discovered;; *clientInfo*) welcome;;";
    let outcome = run(
        &format!("sleep 3.2; while read -r line; do case $line in {cases} esac; done"),
        None,
        LIMITS,
    );
    assert_eq!(methods(&outcome), ["server/discover", "ping"]);
    assert_eq!(outcome.server.unwrap().revision, Revision::LATEST);
    assert!(outcome.notes[0].contains("s to start"), "{:?}", outcome.notes);
}

#[test]
fn a_revision_that_is_not_built_in_can_be_asked_for() {
    let cases = r#"*discover*2098-01-01*) reply '"result":{"supportedVersions":["2026-07-28","2098-01-01"],"capabilities":{}}';;"#;
    let future = Revision::date("2098-01-01");
    assert_eq!(serve(cases, Some(future)).server.unwrap().revision, future);
}

#[test]
fn a_revision_that_is_asked_for_is_the_only_one_spoken() {
    let cases = r#"*discover*) reply '"error":{"code":-32601}';; *clientInfo*) welcome;;"#;
    let outcome = serve(cases, Some(Revision::V2025_11_25));
    assert_eq!(methods(&outcome), ["initialize", "notifications/initialized"]);
    assert_eq!(outcome.failure, None);
    assert_stopped(&serve(cases, Some(Revision::V2025_03_26)), "does not speak 2025-03-26");
    assert_stopped(&serve(cases, Some(Revision::DRAFT)), "does not speak 2026-07-28");
}

#[test]
fn banners_and_parting_words_are_recorded() {
    let outcome = run("echo Ready; read -r line; discovered; cat; echo Bye", None, LIMITS);
    let texts: Vec<_> = entries(&outcome).iter().filter_map(|it| it.get("text").cloned()).collect();
    assert_eq!((texts, outcome.failure), (vec!["Ready".into(), "Bye".into()], None));
}

#[test]
fn a_retyped_id_still_answers() {
    let answer = r#"{"id":"1","result":{"supportedVersions":["2026-07-28"]}}"#;
    assert_eq!(serve(&format!("*) echo '{answer}';;"), None).failure, None);
}

#[test]
fn a_server_that_dies_shows_its_status_and_stderr() {
    let outcome = run("echo no database >&2; exit 3", None, LIMITS);
    assert_stopped(&outcome, "exit status: 3");
    assert_eq!(outcome.stderr, "no database\n");
}

#[test]
fn floods_and_undecodable_answers_stop_the_probe() {
    assert_stopped(&run("yes", None, LIMITS), "none was the answer");
    assert_stopped(&run("cat /dev/zero", None, LIMITS), "longer than 64 MiB");
    assert_stopped(&serve(r#"*) reply '"result":{"a":"\ud83d"}';;"#, None), "cannot be decoded");
}

#[test]
fn a_hung_server_is_ended_with_its_children() {
    let outcome = run("trap '' TERM; sleep 600 & echo $$,$! >&2; wait", None, IMPATIENT);
    assert_stopped(&outcome, "did not answer `initialize` within 200ms");
    assert!(outcome.stderr.contains(','));
    let states = Command::new("ps").args(["-o", "stat=", "-p", outcome.stderr.trim()]).output();
    let states = String::from_utf8(states.unwrap().stdout).unwrap();
    assert!(states.split_whitespace().all(|state| state.starts_with('Z')), "{states}");
}

#[test]
fn a_missing_program_is_named() {
    let error = probe(
        Endpoint::Command(vec!["./no-such-server".into()].into()),
        &Options::new(None, LIMITS),
    )
    .unwrap_err();
    assert!(matches!(error, Error::Start { program, .. } if program == "./no-such-server"));
}

#[test]
fn a_ping_before_the_handshake_is_answered() {
    let script = r#"read -r first; echo '{"jsonrpc":"2.0","id":"p","method":"ping"}'; read -r pong
        line=$first; reply '"error":{"code":-32601,"message":"?"}'; read -r line; welcome; cat >&2"#;
    let outcome = run(script, None, LIMITS);
    assert_eq!(
        entries(&outcome)[2]["message"].to_string(),
        r#"{"jsonrpc":"2.0","id":"p","result":{}}"#
    );
    assert_eq!(outcome.failure, None);
}

#[test]
fn output_in_the_wrong_format_is_named() {
    let limits = Limits { timeout: IMPATIENT.timeout * 5, ..LIMITS };
    let frame = r"printf 'Content-Length: 2\r\n\r\n{}'";
    let waits_for_a_frame =
        format!("while read -r line; do case $line in Content*) {frame};; esac; done");
    for (script, cause) in [
        (frame, "Content-Length"),
        (&waits_for_a_frame, "Content-Length"),
        (r"printf '\377\376{\0}\0\n\0'", "UTF-16"),
        (r#"printf '{"jsonrpc":"2.0","id":1,"result":{}}'"#, "without a newline"),
    ] {
        assert_stopped(&run(&format!("{script}; cat >&2"), None, limits), cause);
    }
}
