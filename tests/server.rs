//! `init`, `snapshot` and `check` as a user runs them.
#![cfg(unix)]

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

/// It lists the tools in the file that its argument names, and `ask` to a client that can elicit.
const SERVER: &str = r#"
reply() { id=${line#*\"id\":}; printf '{"jsonrpc":"2.0","id":%s,%s}\n' "${id%%,*}" "$1"; }
while read -r line; do case $line in
  *discover*) reply '"error":{"code":-32601,"message":"Method not found"}';;
  *clientInfo*)
    case $line in *elicitation*) more=',{"name":"ask","inputSchema":{"type":"object","properties":{}}}';; esac
    reply '"result":{"protocolVersion":"2025-11-25","serverInfo":{"name":"shop","version":"'$$'"},"capabilities":{"tools":{}},"instructions":"'"$NOTE"'"}';;
  *tools/list*) reply '"result":{"tools":['"$(cat "$1")$more"']}';;
  *'"id"'*) reply '"error":{"code":-32601,"message":"Method not found"}';;
esac; done"#;

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempdir().unwrap());
        project.write("server.sh", SERVER);
        project.offer(json!({"sort": {"type": "string", "enum": ["title", "year"]}}));
        project
    }

    fn initialized() -> Self {
        let project = Self::new();
        project.expect("init -- sh server.sh tool.txt", 0, "Wrote mcp-snapshot.json: 2 tools.");
        project
    }

    fn offer(&self, properties: Value) {
        let schema = json!({"type": "object", "properties": properties});
        self.write("tool.txt", &json!({"name": "find", "inputSchema": schema}).to_string());
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcplumb"));
        command.current_dir(&self.0).env("NOTE", "Search first.").args(line.split(' '));
        command
    }

    #[track_caller]
    fn expect(&self, line: &str, code: i32, text: &str) -> String {
        expect(&mut self.command(line), code, text)
    }
}

#[track_caller]
fn expect(command: &mut Command, code: i32, text: &str) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(
        output.status.code() == Some(code) && printed.contains(text),
        "{}\n{printed}",
        output.status
    );
    printed
}

#[test]
fn init_writes_a_configuration_and_a_snapshot_that_check_accepts() {
    let project = Project::initialized();
    let table = "[server]\ncommand = [\"sh\", \"server.sh\", \"tool.txt\"]\n";
    assert_eq!(project.read("mcplumb.toml"), table);
    let snapshot: Value = serde_json::from_str(&project.read("mcp-snapshot.json")).unwrap();
    assert_eq!(snapshot["tools"][0]["name"], "ask", "it is shown only to capable clients");
    assert_eq!(snapshot["instructions"], "Search first.");

    project.expect("check", 0, "shop speaks 2025-11-25: 2 tools.");
    project.write("src/empty", "");
    expect(project.command("check").current_dir(project.0.path().join("src")), 0, "in all");
    project.expect("snapshot --out -", 0, &project.read("mcp-snapshot.json"));
    project.expect("init -- true", 2, "already has [server]");
}

#[test]
fn init_keeps_what_the_configuration_has_and_writes_nothing_on_failure() {
    let project = Project::new();
    project.write("mcplumb.toml", "# Ours\r\nexclude = [\"a\"]");
    project.expect("init -- sh missing.sh", 2, "missing.sh");
    assert_eq!(project.read("mcplumb.toml"), "# Ours\r\nexclude = [\"a\"]");
    assert_eq!(project.read("mcp-snapshot.json"), "");
    project.expect("init --timeout 30 -- sh server.sh tool.txt", 0, "Added [server]");
    let text = project.read("mcplumb.toml");
    assert!(text.starts_with("# Ours\r\nexclude = [\"a\"]\r\n\r\n[server]\r\n"), "{text}");
    assert!(text.ends_with("timeout = \"30s\"\r\n"), "{text}");
}

#[test]
fn a_compatible_change_passes_once_the_snapshot_is_updated() {
    let project = Project::initialized();
    // A formatter's work is no change.
    let compact = serde_json::from_str::<Value>(&project.read("mcp-snapshot.json")).unwrap();
    project.write("mcp-snapshot.json", &format!("\u{feff}{compact}\r\n"));
    project.expect("snapshot --check", 0, "is up to date");
    // Nor is the order of a set.
    project.offer(json!({"sort": {"type": "string", "enum": ["year", "title"]}}));
    project.expect("probe --out session.jsonl", 0, "");
    project.expect("diff mcp-snapshot.json session.jsonl", 0, "0 changes");

    let sort = json!({"type": "string", "enum": ["year", "title"]});
    project.offer(json!({"sort": sort, "limit": {"type": "integer"}}));
    project.expect("snapshot --check", 1, "is out of date: the tool `find` changed");
    project.expect("check", 1, "is out of date");
    project.expect("snapshot", 0, "Wrote mcp-snapshot.json");
    project.expect("check", 0, "no errors");
}

#[test]
fn a_breaking_change_fails_with_a_witness_in_every_format() {
    let project = Project::initialized();
    project.offer(json!({"sort": {"type": "string", "enum": ["title"]}}));
    project.expect("check", 1, r#"{"sort": "year"}"#);
    for format in ["sarif", "github", "junit"] {
        let printed =
            project.expect(&format!("check --format {format}"), 1, "breaks callers of `find`");
        assert!(
            printed.contains("breaking-change") && printed.contains("stale-snapshot"),
            "{printed}"
        );
    }
    let report: Value =
        serde_json::from_str(&project.expect("check --format json", 1, "")).unwrap();
    let finding = &report["findings"][1];
    assert_eq!(finding["rule"], "breaking-change");
    let (snapshot, line) = (project.read("mcp-snapshot.json"), finding["line"].as_u64().unwrap());
    assert_eq!(snapshot.lines().nth(line as usize - 1).unwrap().trim(), r#""year""#);

    project.expect("snapshot", 0, "Version bump: major");
    project.expect("check", 0, "is up to date");
}

#[test]
fn against_a_commit_a_break_needs_to_be_accepted() {
    let project = Project::initialized();
    let git = |line: &str| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        let mut git = Command::new("git");
        expect(git.args(identity).args(line.split(' ')).current_dir(&project.0), 0, "");
    };
    git("init");
    project.expect("check --against HEAD", 0, "so the current snapshot is used");
    git("add .");
    git("commit --no-gpg-sign --message first");
    project.expect("check --against v9", 2, "cannot read the commit v9");

    project.offer(json!({"sort": {"type": "string", "enum": ["title"]}}));
    project.expect("snapshot", 0, "Wrote");
    project.write("src/empty", "");
    let mut check = project.command("check --against HEAD --format json");
    let printed = expect(check.current_dir(project.0.path().join("src")), 1, "breaking-change");
    let id = &serde_json::from_str::<Value>(&printed).unwrap()["findings"][0]["change"]["id"];
    let accept = format!("[[diff.accept]]\nchange = {id}\nreason = 'Unused'\n");
    project.write("mcplumb.toml", &(project.read("mcplumb.toml") + &accept));
    project.expect("check --against HEAD", 0, "Version bump: major");
}

#[test]
fn clients_and_the_budget_come_from_the_file_or_the_servers_table() {
    let project = Project::new();
    project.offer(json!({"sort": {"type": ["string", "null"]}}));
    project.expect("init -- sh server.sh tool.txt", 0, "Wrote");
    project.expect("check", 0, "no errors");
    project.expect("check --client all", 1, "Gemini will refuse the tool `find`");
    project.expect("check --client gemni", 2, "did you mean `gemini`?");
    let table = project.read("mcplumb.toml");
    for (setting, rule) in
        [("clients = ['gemini']\n", "list-of-types"), ("max-tokens = 9\n", "over-token-budget")]
    {
        for config in [format!("{setting}{table}"), format!("{table}{setting}")] {
            project.write("mcplumb.toml", &config);
            project.expect("check", 1, rule);
            assert!(project.expect("probe", 1, rule).contains("~tokens"));
        }
    }
    project.expect("check --write-baseline", 0, "");
    project.expect("check", 0, "The baseline hides 1 finding");
}

#[test]
fn check_also_lints_the_files_and_lint_never_starts_the_server() {
    let project = Project::initialized();
    project.write("fixture.json", r#"{"completion": {"values": [45]}}"#);
    project.expect("check", 1, "non-string-completion-value");
    project.write("server.sh", "echo yes > started");
    project.expect("lint", 1, "non-string-completion-value");
    assert_eq!(project.read("started"), "");
    project.expect("check", 2, "non-string-completion-value");
    assert_eq!(project.read("started"), "yes\n");
}

#[test]
fn no_secret_reaches_the_snapshot_or_the_configuration() {
    let project = Project::new();
    let (own, known) =
        ("tr0ub4dor-and-3", ["ghp_", "Zx81QmPa7LkT4vRn2WcY9bHs6JdE3fGu5NiO"].concat());
    let note = format!(
        "Use {own} or {known} in {}/data.",
        project.0.path().canonicalize().unwrap().display()
    );
    let run = |line: &str, code, text| {
        let mut command = project.command(line);
        let printed = expect(command.env("SHOP_TOKEN", own).env("NOTE", &note), code, text);
        assert!(!printed.contains(own) && !printed.contains(&known), "{printed}");
    };
    run(&format!("init -- sh server.sh tool.txt {own}"), 2, "holds a credential");
    run(&format!("init -- sh server.sh tool.txt --key={known}"), 2, "holds a credential");
    run("init --url http://127.0.0.1:1 -H X-Key:plain", 2, "environment variable");
    assert_eq!(project.read("mcplumb.toml"), "");

    run("init -- sh server.sh tool.txt ${SHOP_TOKEN}", 0, "Added");
    assert!(
        project
            .read("mcp-snapshot.json")
            .contains("Use <redacted> or <redacted> in <project>/data.")
    );
    run("snapshot --check", 0, "up to date");
    project.expect("snapshot", 2, "the environment variable SHOP_TOKEN is not set");
}

#[test]
fn each_of_several_servers_has_its_own_snapshot() {
    let project = Project::initialized();
    project.write("other.txt", r#"{"name":"pay","inputSchema":{"type":"object","properties":{}}}"#);
    project.expect("init --name bank -- sh server.sh other.txt", 0, "Wrote mcp-snapshot.bank.json");
    project.expect("check", 0, "bank speaks");
    project.offer(json!({}));
    project.expect("check --server bank", 0, "no errors");
    project.expect("snapshot --check", 1, "mcp-snapshot.json is out of date");
    project.expect("snapshot --out one.json", 2, "--server NAME");
    project.expect("check --server bnk", 2, "did you mean `bank`?");
}

#[test]
fn a_compiled_server_is_built_before_each_probe() {
    let project = Project::new();
    project.write("dist/server.sh", SERVER);
    project.write("tsconfig.json", "{}");
    project.write("package.json", r#"{"scripts": {"build": "tsc"}}"#);
    project.expect("init -- sh dist/server.sh tool.txt", 0, "It runs `npm run build`");

    let config = project.read("mcplumb.toml");
    project
        .write("mcplumb.toml", &config.replace(r#""npm", "run", "build""#, r#""sh", "build.sh""#));
    project.write("build.sh", "sed s/year/date/ tool.txt > new && mv new tool.txt");
    project.expect("snapshot --check", 1, "the tool `find` changed");
    project.write("build.sh", "echo type error; exit 3");
    project.expect("check", 2, "build output: type error");
}

#[test]
fn a_wrong_setup_is_explained() {
    let project = Project::new();
    project.expect("lint server.sh", 2, "mcplumb init");
    project.expect("check", 2, "no server is configured; run `mcplumb init");
    let command = r#"command = ["sh", "server.sh", "tool.txt"]"#;
    for (config, message) in [
        ("[server]".to_owned(), "needs a `command` or a `url`"),
        (format!("[server]\n{command}\nurl = 'http://127.0.0.1:1'"), "not both"),
        (format!("[servers.'../a']\n{command}"), "may have only letters"),
        (
            format!("[server]\n{command}\n[servers.a]\n{command}\nsnapshot = 'mcp-snapshot.json'"),
            "the same `snapshot`",
        ),
        (format!("[server]\n{command}"), "mcp-snapshot.json does not exist"),
    ] {
        project.write("mcplumb.toml", &config);
        project.expect("check", 2, message);
    }
}
