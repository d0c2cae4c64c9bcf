use super::*;

const BASELINE: &str = "mcplumb-baseline.json";

#[test]
fn old_faults_pass_after_moving_and_new_ones_fail() {
    let project = Project::with(&[("logs/a.jsonl", FAULTY)]);
    project.lint("--write-baseline").says(0, "mcplumb-baseline.json now holds 1 finding");
    project.write("logs/a.jsonl", format!("\n{CLEAN}  {}", FAULTY.replace('[', "[\"a\", ")));
    project.lint("").says(0, "The baseline hides 1 finding.");
    project.lint("--no-baseline").says(1, "1 error");

    project.write("logs/a.jsonl", FAULTY.repeat(2));
    assert_eq!(project.findings(""), ["logs/a.jsonl:2 error"]);
    project.write("logs/a.jsonl", CLEAN);
    project.lint("").says(0, "no longer found");
}

#[test]
fn writing_keeps_the_entries_of_other_files_that_still_exist() {
    let project = Project::with(&["a.json", "b.json", "c.json"].map(|name| (name, FAULTY)));
    project.lint("--write-baseline").says(0, "holds 3 findings");
    project.write("a.json", CLEAN);
    fs::remove_file(project.path("c.json")).unwrap();
    project.lint("--write-baseline a.json").says(0, "holds 1 finding");
    project.lint("").says(0, "hides 1 finding");
}

#[test]
fn a_baseline_may_lie_elsewhere() {
    let project = Project::with(&[("a.json", FAULTY), ("ci/empty", "")]);
    project.lint("--baseline ci/known.json").says(2, "does not exist");
    project.lint("--baseline ci/known.json --write-baseline").says(0, "holds 1 finding");
    assert!(project.read("ci/known.json").contains("\"../a.json\""));
    project.lint("--baseline ci/known.json").says(0, "hides 1 finding");
}

#[test]
fn fixes_leave_baselined_findings_alone() {
    let project = Project::with(&[("a.json", FAULTY)]);
    project.lint("--write-baseline");
    project.lint("--fix");
    assert_eq!(project.read("a.json"), FAULTY);
    project.lint("--fix --no-baseline");
    assert_eq!(project.read("a.json"), CLEAN);
}

#[test]
fn an_entry_for_one_credential_does_not_hide_another() {
    let (text, token) = leaking();
    let project = Project::with(&[("a.json", &text)]);
    project.lint("--write-baseline").says(0, "holds 2 findings");
    project.lint("").says(0, "hides 2 findings");
    project.write("a.json", text.replace(&token[36..], "aB3d"));
    project.lint("").says(1, "leaked-credential");
}

#[test]
fn nothing_in_a_baseline_depends_on_a_password_that_is_not_reported() {
    let [first, second] = ["12345678", "87654321"].map(|password| {
        let call =
            r#"{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"a","arguments":"#;
        let project =
            Project::with(&[("a.json", &format!(r#"{call}{{"password":{password}}}}}}}"#))]);
        project.lint("--write-baseline").says(0, "holds 1 finding");
        project.read(BASELINE)
    });
    assert_eq!(first, second);
}

#[test]
fn a_baseline_that_cannot_be_understood_is_neither_used_nor_replaced() {
    for (text, cause) in [(r#"{"version": 2}"#, "needs a newer mcplumb"), ("<<<<<<<", "line 1")] {
        let project = Project::with(&[("a.json", FAULTY), (BASELINE, text)]);
        project.lint("").says(2, cause);
        project.lint("--write-baseline").says(2, cause);
        assert_eq!(project.read(BASELINE), text);
    }
}

/// Users commit baselines, so what this release writes must hold in every later one.
#[test]
fn a_baseline_of_the_first_release_still_holds() {
    let stored =
        format!(r#"{{"version": 1, "files": {{"a.json": {{"{RULE}:480d791ae40e2973": 1}}}}}}"#);
    Project::with(&[("a.json", FAULTY), (BASELINE, &stored)]).lint("").says(0, "hides 1 finding");
}

/// These entries were written by 0.1.0, which masked less and told no credentials apart.
#[test]
fn entries_for_sensitive_text_of_the_first_release_still_hold() {
    let password = r#"{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"a","arguments":{"password":12345678}}}"#;
    let values =
        r#"{"completion":{"values":["PIN 4821","PIN 4821","Acme 10.2.3.4","Acme 10.2.3.4"]}}"#;
    let stored = serde_json::json!({"version": 1, "files": {
        "a.json": {"leaked-credential:c4182025a30b1fe8": 1, format!("{RULE}:6fa7ae217598faa5"): 1},
        "b.json": {"wrong-type:7900f89114e5c0eb": 1},
        "c.json": {
            "duplicate-completion-value:23a0eb7d39527636": 1,
            "duplicate-completion-value:aebefcd714d8946c": 1,
        },
    }});
    let project =
        Project::with(&[("a.json", &leaking().0), ("b.json", password), ("c.json", values)]);
    project.write(BASELINE, stored.to_string());
    // The PINs are findings that the first release missed.
    project.lint("").says(1, "2 errors.\nThe baseline hides 5 findings.");
}
