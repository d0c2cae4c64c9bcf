use std::fs::File;
use std::process::Command;

use super::*;

fn every_output(project: &Project) -> impl Iterator<Item = String> {
    let formats = FORMATS.map(|format| format!("--format {format}"));
    formats.into_iter().chain(["--diff".to_owned()]).map(|arguments| {
        let run = project.lint(&arguments);
        assert_eq!(run.code, 1, "{run:?}");
        run.stdout + &run.stderr
    })
}

#[test]
fn no_output_shows_what_was_leaked() {
    let (text, token) = leaking();
    for output in every_output(&Project::with(&[("a.json", &text)])) {
        assert!(!output.contains(&token[4..12]), "{output}");
    }
}

#[cfg(unix)]
#[test]
fn no_output_passes_on_characters_that_a_terminal_obeys() {
    let line = "\x1b[2J {\"completion\": {\"values\": [45, {\"value\": \"a\", \"title\": \"\u{202e}\", \"\u{9b}\\u001b\\n::error::\": 1}]}}";
    for output in every_output(&Project::with(&[("a\x1b[1m\n::error::.log", line)])) {
        assert!(!output.contains(['\x1b', '\u{9b}', '\u{202e}']), "{output:?}");
        assert!(!output.contains("\n::error::"), "{output:?}");
    }
}

#[test]
fn text_groups_repeats_and_the_other_formats_keep_them() {
    let project = Project::with(&[("a.jsonl", &(FAULTY.repeat(1200) + DOUBTFUL))]);
    // The findings of a pipe are not held back, so they cannot be folded into the first.
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcplumb"));
    command.args(["lint", "-", "--stdin-filename", "a.jsonl"]);
    let run = project.run(command.stdin(File::open(project.path("a.jsonl")).unwrap()));
    run.says(1, "1,190 more findings like those above at /completion/values/*");
    run.says(1, "at a.jsonl:11:28, a.jsonl:12:28, a.jsonl:13:28, …");
    run.says(1, "a.jsonl:1201:");
    assert_eq!(run.stdout.matches(RULE).count(), 11);
    for arguments in ["--show-all", "--format json", "--format github"] {
        assert_eq!(project.lint(arguments).stdout.matches(RULE).count(), 1200);
    }
}

#[test]
fn junit_fails_a_warning_only_when_warnings_are_denied() {
    let project = Project::with(&[("a.json", DOUBTFUL), ("b.json", CLEAN)]);
    project.lint("--format junit").says(0, r#"tests="2" failures="0" errors="0""#);
    project.lint("--format junit --deny-warnings").says(1, r#"tests="2" failures="1" errors="0""#);
}

#[test]
fn junit_cases_have_distinct_names() {
    // Both fields are missing at the same position.
    let call = r#"{"jsonrpc": "2.0", "id": 1, "method": "completion/complete", "params": {}}"#;
    let run = Project::with(&[("a.jsonl", call)]).lint("--format junit");
    let cases =
        run.stdout.lines().filter_map(|line| line.split_once("<testcase ")?.1.split_once('>'));
    let names: Vec<_> = cases.map(|(attributes, _)| attributes).collect();
    assert!(
        names.iter().any(|name| name.contains("at a.jsonl:1:") && name.contains("(case 2)")),
        "{names:?}"
    );
    assert_eq!(names.iter().collect::<std::collections::HashSet<_>>().len(), names.len());
}

#[test]
fn sarif_drops_warnings_first_to_stay_within_githubs_limit() {
    let run =
        Project::with(&[("a.jsonl", &(DOUBTFUL.repeat(25_002) + FAULTY))]).lint("--format sarif");
    assert!(run.stderr.contains("leaves out 3 findings"), "{}", run.stderr);
    let sarif = &run.json()["runs"][0];
    let results = sarif["results"].as_array().unwrap();
    assert_eq!((results.len(), &results[24_999]["ruleId"]), (25_000, &RULE.into()));
    assert_eq!(sarif["properties"]["resultsLeftOut"], 3);
    assert_eq!(sarif["invocations"][0]["toolExecutionNotifications"][0]["level"], "warning");
}

#[cfg(unix)]
#[test]
fn the_github_format_adds_to_the_job_summary() {
    let (leak, token) = leaking();
    let files =
        [("a|b.jsonl", &*(DOUBTFUL.repeat(600) + FAULTY)), ("c.json", &leak), ("page", "Before\n")];
    let project = Project::with(&files);
    let run = project.shell("GITHUB_STEP_SUMMARY=page $0 lint --format github *.json*");
    let page = project.read("page");
    assert!(run.code == 1 && page.starts_with("Before\n## mcplumb\n"), "{page}");
    assert!(page.contains("| `duplicate-completion-value` | warning | 600 |"), "{page}");
    assert!(page.contains(&format!(r"| `a\|b.jsonl:601:28` | error | `{RULE}` |")), "{page}");
    let left_out = run.stdout.lines().filter(|line| line.starts_with("::")).count() - 500;
    assert!(page.contains(&format!("The job's log has {left_out} more findings.")));
    assert!(page.contains("`c.json:1:") && !page.contains(&token[4..12]));

    project.shell("GITHUB_STEP_SUMMARY=page $0 diff 2026-07-28 draft --format github");
    assert!(project.read("page").contains("\n## Breaks old clients\n"));
    let run = project.shell("GITHUB_STEP_SUMMARY=gone/page $0 lint --format github c.json");
    assert!(run.code == 1 && run.stderr.contains("cannot write the job summary gone/page"));
}

#[test]
fn sarif_names_files_by_uri() {
    let sarif = Project::with(&[("a b/é#1.json", FAULTY)]).lint("--format sarif").json();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%20b/%C3%A9%231.json");
    let region = serde_json::json!({"startLine": 1, "startColumn": 28, "endColumn": 30});
    assert_eq!(place["region"], region);
}

#[cfg(unix)]
#[test]
fn colour_follows_the_flag_and_then_the_environment() {
    let project = Project::with(&[("a.json", FAULTY)]);
    let is_coloured = |script| project.shell(script).stdout.contains('\x1b');
    assert!(is_coloured("NO_COLOR=1 $0 lint --color always"));
    assert!(is_coloured("NO_COLOR= CLICOLOR_FORCE=1 $0 lint"));
    assert!(!is_coloured("NO_COLOR=1 CLICOLOR_FORCE=1 $0 lint"));
    assert!(!is_coloured("$0 lint --color always --format json"));
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let project = Project::with(&[("a.jsonl", &FAULTY.repeat(3000))]);
    for format in FORMATS {
        let run = project.shell(&format!("$0 lint --show-all --format {format} | head -n 1"));
        assert_eq!((run.stdout.lines().count(), &*run.stderr), (1, ""));
    }
}
