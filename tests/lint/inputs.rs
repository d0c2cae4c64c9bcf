use super::*;

#[test]
fn a_walk_is_ordered_and_leaves_out_what_is_ignored_or_test_code() {
    let names = [
        "b/x.json",
        ".cassettes/x.json",
        "a.json",
        "ignored/x.json",
        "node_modules/x.json",
        "test.py",
    ];
    let project = Project::with(&names.map(|name| (name, FAULTY)));
    project.write(".gitignore", "ignored/\n");
    assert_eq!(
        project.findings(""),
        [".cassettes/x.json:1 error", "a.json:1 error", "b/x.json:1 error"]
    );
    project.lint("").says(1, "Skipped 1 path: source code of tests.");
    assert_eq!(project.report("test.py ignored/x.json")["summary"]["files"], 2);
}

#[test]
fn a_file_is_checked_once_however_often_it_is_named() {
    let project = Project::with(&[("a/x.json", FAULTY)]);
    assert_eq!(project.findings("a/x.json . ./a/../a/x.json a"), ["a/x.json:1 error"]);
}

#[test]
fn a_missing_file_fails_the_run_and_the_others_are_still_checked() {
    let run = Project::with(&[("a.json", FAULTY)]).lint("--format json missing.json a.json");
    run.says(2, "error: cannot read missing.json: ");
    assert_eq!(run.json()["failures"][0]["file"], "missing.json");
    assert_eq!(run.json()["summary"]["errors"], 1);
}

#[test]
fn finding_no_message_fails_unless_that_is_allowed() {
    let project = Project::with(&[("package.json", r#"{"name": "x"}"#)]);
    let run = project.lint("--format json");
    run.says(2, "mcplumb record");
    assert_eq!(run.json()["summary"]["messages"], 0);
    project.lint("--allow-empty").says(0, "Checked 0 messages in 1 file.");
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let project = Project::with(&[("many.jsonl", &FAULTY.repeat(300))]);
    for index in 0..60 {
        project.write(&format!("{index}/x.json"), [CLEAN, FAULTY, DOUBTFUL][index % 3]);
    }
    for format in FORMATS {
        let [one, many] = [1, 5].map(|n| project.lint(&format!("--format {format} --threads {n}")));
        assert_eq!(one, many);
    }
    assert_eq!(project.findings("").len(), 340);
}

#[cfg(unix)]
#[test]
fn links_to_files_are_followed_and_loops_and_pipes_do_no_harm() {
    let project = Project::with(&[("outside.json", FAULTY), ("in/z.json", FAULTY)]);
    let setup = "cd in; ln -s ../outside.json a.json; ln -s z.json b.json; ln -s . up; ln -s me me";
    assert_eq!(project.shell(&format!("{setup}; mkfifo pipe")).code, 0);
    assert_eq!(project.findings("in"), ["in/z.json:1 error", "in/a.json:1 error"]);
    project.lint("in").says(1, "Skipped 2 paths: a link that leads to no file.");
    project.lint("in/me").says(2, "cannot read in/me: ");
}

#[cfg(unix)]
#[test]
fn standard_input_and_named_pipes_are_read() {
    let project = Project::with(&[("a", FAULTY), ("mcplumb.toml", "exclude = ['b.json']")]);
    project.shell("cat a | $0 lint -").says(1, "<stdin>:1:28");
    project.shell("cat a | $0 lint /dev/stdin").says(1, "/dev/stdin:1:28");
    project.shell("$0 lint - --stdin-filename c.json < a").says(1, "c.json:1:28");
    project.shell("$0 lint - --stdin-filename b.json --allow-empty < a").says(0, "excluded");
}

#[cfg(unix)]
#[test]
fn a_report_that_is_saved_into_the_folder_is_not_checked() {
    let project = Project::with(&[("a.json", FAULTY)]);
    project.shell("$0 lint --threads 1 > z.txt; cat z.txt").says(0, "1 message in 1 file");
}

#[test]
fn a_folder_of_ignored_logs_gets_a_hint() {
    let project =
        Project::with(&[("logs/a.log", FAULTY), (".gitignore", "*.log"), (".git/HEAD", "")]);
    project.lint("logs").says(2, "--no-ignore");
    project.lint("logs --no-ignore").says(1, "1 error");
}
