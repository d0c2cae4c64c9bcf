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
fn nothing_in_a_baseline_depends_on_a_leaked_text() {
    let (text, token) = leaking();
    let [first, second] = [text.clone(), text.replace(&token[10..14], "aB3d")].map(|text| {
        let project = Project::with(&[("a.json", &text)]);
        project.lint("--write-baseline").says(0, "holds 2 findings");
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
