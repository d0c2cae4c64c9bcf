use super::*;

fn level(level: &str) -> String {
    format!("[rules]\n{RULE} = '{level}'\n")
}

#[test]
fn the_nearest_file_wins_and_inherits_nothing() {
    let project = Project::with(&["a.json", "b/c/x.json", "d/x.json"].map(|name| (name, FAULTY)));
    project.write("mcplumb.toml", level("off"));
    project.write("b/mcplumb.toml", level("warning"));
    project.write("d/mcplumb.toml", "");
    assert_eq!(project.findings(""), ["b/c/x.json:1 warning", "d/x.json:1 error"]);
    assert_eq!(project.findings("d/../a.json"), [""; 0]);
    assert_eq!(project.findings("--config d/mcplumb.toml").len(), 3);
    project.lint("b").says(0, "1 warning");
    project.lint("b --deny-warnings").says(1, "1 warning");
}

#[test]
fn excludes_hold_for_named_files_and_for_fixes() {
    let names = ["old/deep/x.json", "a.snap", "keep.snap", "b/old/x.json"];
    let project = Project::with(&names.map(|name| (name, FAULTY)));
    project.write("mcplumb.toml", "exclude = ['./old/', '*.snap', '!keep.snap']");
    let kept = ["b/old/x.json:1 error", "keep.snap:1 error"];
    assert_eq!(project.findings(""), kept);
    assert_eq!(project.findings("old/deep/x.json b/old/x.json a.snap keep.snap"), kept);
    project.lint("--fix --allow-empty a.snap").says(0, "excluded by the configuration");
    assert_eq!(project.read("a.snap"), FAULTY);
}

#[test]
fn the_last_override_wins_and_the_command_line_over_that() {
    let rich = r#"{"completion": {"values": [{"value": "a", "title": "A"}]}}"#;
    let project = Project::with(&["a.json", "new/b.json", "new/c.json"].map(|name| (name, rich)));
    let config = "revision = 2025-11-25
        [[overrides]]
        paths = ['new/']
        proposals = ['sep-2293']
        [[overrides]]
        paths = ['c.json']
        proposals = []
        rules = { rich-value-without-proposal = 'warning' }";
    project.write("mcplumb.toml", config);
    assert_eq!(project.findings(""), ["a.json:1 error", "new/c.json:1 warning"]);
    assert_eq!(project.findings("--proposal sep-2293"), [""; 0]);
}

#[test]
fn a_fixture_that_is_wrong_on_purpose_must_stay_wrong() {
    let project = Project::with(&[("bad/x.json", FAULTY), ("bad/README.md", "Bad fixtures.")]);
    project.write(
        "mcplumb.toml",
        format!("[[wrong-on-purpose]]\npaths = ['bad/']\nrules = ['{RULE}']"),
    );
    project.lint("--fix").says(0, "Allowed 1 finding");
    assert_eq!(project.read("bad/x.json"), FAULTY);
    project.write("bad/x.json", DOUBTFUL);
    project.lint("").says(1, "error[unmet-expectation]");
    project.lint("").says(1, "warning[duplicate-completion-value]");
}

#[test]
fn a_leak_is_on_purpose_only_where_its_rule_is_named() {
    let project = Project::with(&[("a.json", &leaking().0)]);
    project.write("mcplumb.toml", "[[wrong-on-purpose]]\npaths = ['a.json']");
    project.lint("").says(1, "error[leaked-credential]");
}

#[test]
fn patterns_allow_and_add_leaks() {
    let (text, token) = leaking();
    let project = Project::with(&[("a.json", &text.replace("Deploy", "acme_1234"))]);
    let leaks = format!("[leaks]\nallow = ['^{token}$']\nextra = ['acme_\\d+']");
    project.write("mcplumb.toml", level("off") + &leaks);
    let run = project.lint("");
    run.says(1, "1 error");
    assert!(!run.stdout.contains("acme_1234"));
}

#[test]
fn a_file_saved_as_utf_16_means_the_same() {
    let project = Project::with(&[("a.json", FAULTY)]);
    project.write("mcplumb.toml", utf_16(&level("off").replace('\n', "\r\n")));
    project.lint("").says(0, "no errors");
}
