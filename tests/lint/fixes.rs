use super::*;

#[test]
fn a_fix_keeps_the_byte_order_mark_and_line_ends_and_reports_what_remains() {
    let saved = |first: &str| format!("\u{feff}{first}\n{DOUBTFUL}").replace('\n', "\r\n");
    let project = Project::with(&[("a.jsonl", &saved(FAULTY))]);
    let summary = &project.report("--fix")["summary"];
    assert_eq!([&summary["fixed"], &summary["errors"], &summary["warnings"]], [1, 0, 1]);
    assert_eq!(project.read("a.jsonl"), saved(CLEAN));
    assert_eq!(project.report("--fix")["summary"]["fixed"], 0);
}

#[test]
fn a_fix_that_loses_data_must_be_asked_for() {
    let values: Vec<_> = (0..101).map(|index| format!("v{index}")).collect();
    let text = serde_json::json!({"completion": {"values": values}}).to_string();
    let project = Project::with(&[("a.json", &text)]);
    project.lint("--fix").says(1, "--fix --unsafe-fixes");
    assert_eq!(project.read("a.json"), text);
    project.lint("--fix --unsafe-fixes").says(0, "Fixed 1 problem.");
}

#[test]
fn a_file_that_is_not_utf_8_stays_as_it_is_and_the_report_says_so() {
    for bytes in [utf_16(FAULTY), [b"caf\xe9\n", FAULTY.as_bytes()].concat()] {
        let project = Project::with(&[]);
        project.write("a.log", &bytes);
        project.lint("--fix").says(1, "because the file is not valid UTF-8");
        assert_eq!(fs::read(project.path("a.log")).unwrap(), bytes);
    }
}

#[test]
fn a_preview_changes_nothing_and_git_can_apply_it() {
    let saved = |line: &str| format!("{}{}", CLEAN.repeat(5), line.trim()).replace('\n', "\r\n");
    let project = Project::with(&[("a.jsonl", &saved(FAULTY))]);
    let run = project.lint("--fix --diff");
    run.says(1, "Would fix 1 problem.");
    assert_eq!(project.read("a.jsonl"), saved(FAULTY));
    project.write("patch", run.stdout);
    project.run(Command::new("git").args(["-c", "core.autocrlf=false", "apply", "patch"]));
    assert_eq!(project.read("a.jsonl"), saved(CLEAN));
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_shows_the_fix() {
    let project = Project::with(&[("a.json", FAULTY)]);
    project.shell("ln -s a.json b.json");
    project.lint("--fix --threads 2 b.json a.json").says(0, "Fixed 1 problem.");
    project.shell("test -L b.json && cat b.json").says(0, CLEAN);
}

#[cfg(unix)]
#[test]
fn a_file_with_hard_links_is_refused() {
    let project = Project::with(&[("a.json", FAULTY)]);
    project.shell("ln a.json b.json");
    project.lint("--fix a.json").says(2, "cannot fix a.json: it has other hard links");
    project.shell("test a.json -ef b.json && cat b.json").says(0, FAULTY);
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_is_killed_while_it_writes_leaves_nothing_behind() {
    let text = FAULTY.repeat(100);
    let project = Project::with(&[("a.jsonl", &text)]);
    project.shell("ulimit -c 0; ulimit -f 1; $0 lint --fix; kill -l $?").says(0, "XFSZ");
    assert_eq!(project.read("a.jsonl"), text);
    assert_eq!(fs::read_dir(&project.0).unwrap().count(), 1);
}

#[test]
fn a_temporary_file_that_was_left_behind_is_not_linted() {
    let project = Project::with(&[("a.json", CLEAN), (".mcplumb-a1B2c3", FAULTY)]);
    assert_eq!(project.findings(""), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_loses_nothing() {
    let text = FAULTY.repeat(100);
    let project = Project::with(&[("a.jsonl", &text)]);
    // A limit on the size of files fails a write as a full disk does.
    project.shell("trap '' XFSZ; ulimit -f 1; $0 lint --fix").says(2, "cannot fix a.jsonl: ");
    project.shell("trap '' XFSZ; ulimit -f 0; $0 lint --write-baseline").says(2, "cannot write");
    assert_eq!(project.read("a.jsonl"), text);
    assert_eq!(fs::read_dir(&project.0).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn standard_input_can_be_previewed_but_not_fixed() {
    let project = Project::with(&[("a.json", FAULTY)]);
    project.shell("$0 lint --diff - < a.json").says(1, &format!("+{CLEAN}"));
    project.shell("$0 lint --fix - < a.json").says(2, "save it to a file");
}

#[cfg(target_os = "linux")]
#[test]
fn a_log_that_is_still_open_is_not_replaced() {
    let project = Project::with(&[("a.jsonl", FAULTY)]);
    let log = fs::File::options().append(true).open(project.path("a.jsonl")).unwrap();
    project.lint("--fix").says(2, "cannot fix a.jsonl: another program is writing to it");
    assert_eq!(project.read("a.jsonl"), FAULTY);
    drop(log);
    project.lint("--fix").says(0, "Fixed 1 problem.");
}
