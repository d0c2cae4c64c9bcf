//! Plants secrets in and around faulty messages, in every input form, and looks for them in the
//! output of every command.

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use serde_json::json;

use super::*;

const SEEDS: u64 = 2;
/// Output must not hold this many bytes in a row of any secret.
const FRAGMENT: usize = 7;

struct Planter {
    rng: Rng,
    secrets: Vec<String>,
}

impl Planter {
    fn random(&mut self, length: usize, character: fn(&mut Rng) -> char) -> String {
        let secret: String = (0..length).map(|_| character(&mut self.rng)).collect();
        self.secrets.push(secret.clone());
        secret
    }

    /// Only its place shows that this is a secret.
    fn words(&mut self) -> String {
        [(); 3].map(|()| self.random(FRAGMENT + 1, Rng::lowercase)).join(" ")
    }

    fn token(&mut self) -> String {
        format!("gh{}_{}", "p", self.random(36, Rng::alphanumeric))
    }

    fn key(&mut self) -> String {
        let body = [64, 64, 24].map(|length| self.random(length, Rng::alphanumeric)).join("\n");
        let [begin, end] = ["BEGIN", "END"].map(|it| format!("-----{it} PRIVATE KEY-----"));
        format!("{begin}\n{body}\n{end}")
    }

    /// An object that holds a secret in one of the usual ways.
    fn holder(&mut self) -> Value {
        let word = self.random(20, Rng::lowercase);
        match self.rng.u8(..12) {
            0 => json!({"password": self.words()}),
            1 => json!({"headers": {"X-Api-Key": [word]}}),
            2 => json!({"env": [{"name": "DB_PASSWORD", "value": self.words()}]}),
            3 => json!({"env": [{"value": word, "name": "API_TOKEN"}]}),
            4 => json!({"args": ["--password", self.words()]}),
            5 => json!({"headers": [["authorization", format!("Bearer {word}")]]}),
            6 => json!({"note": format!("é \"quoted\"\n{}", self.token())}),
            7 => json!({"pem": self.key()}),
            8 => json!({"url": format!("postgres://app:{word}@db/orders")}),
            9 => json!({"run": format!("mysql -u root -p{word} shop")}),
            10 => json!({"nested": json!({"client_secret": self.words()}).to_string()}),
            _ => json!({self.token(): 1}),
        }
    }

    /// A message with a fault beside, around or in a secret.
    fn message(&mut self) -> Value {
        let (holder, id) = (self.holder(), self.rng.u32(..));
        let call =
            |params| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        let answer = |result| json!({"jsonrpc": "2.0", "id": id, "result": result});
        match self.rng.u8(..7) {
            0 => call(json!({"arguments": holder, "name": 5})),
            1 => call(json!({"name": 5, "arguments": holder})),
            2 => call(json!({"name": "a", "arguments": [holder]})),
            3 => call(json!({"name": "a", "arguments": holder.to_string()})),
            4 => answer(json!({"content": [{"type": self.token()}], "_meta": holder})),
            5 => answer(json!({"_meta": holder, "completion": {"values": [45]}})),
            _ => answer(json!({"completion": {"values": [45]}, "_meta": holder})),
        }
    }

    /// One file for each form, with secrets in the text around the messages too.
    fn files(&mut self) -> Vec<(&'static str, String)> {
        type Form = fn(Value, Value) -> String;
        let forms: [(&str, Form); 17] = [
            ("a.jsonl", |message, _| format!("{message}\n")),
            // The repeated id gives a finding with a second place.
            ("twice.jsonl", |message, _| format!("{message}\n{message}\n")),
            ("pretty.json", |message, around| {
                format!("{:#}\n", json!({"a": around, "b": message}))
            }),
            ("prefix.log", |message, around| format!("INFO {around} {message} {around}\n")),
            ("above.log", |message, around| format!("{around:#}\n{message}\n{around:#}\n")),
            ("cut.log", |message, _| format!("INFO {}\n", message.to_string().replace("}}", "}]"))),
            ("docker.log", |message, around| {
                format!("{}\n", json!({"log": format!("{around} {message}\n")}))
            }),
            ("python.log", |message, around| {
                format!("{around} {message}\n")
                    .replace("\\\"", "\0")
                    .replace('"', "'")
                    .replace('\0', "\"")
            }),
            ("events.sse", |message, around| format!(": {around}\ndata: {message}\n\n")),
            ("lines.sse", |message, _| prefixed("data: ", &message) + "\n"),
            ("compose.log", |message, _| prefixed("api-1  | ", &message)),
            ("a.md", |message, around| format!("`{around}`\n```json\n{message:#}\n```\n")),
            ("a.csv", |message, around| {
                let [a, b] = [around, message].map(|it| it.to_string().replace('"', "\"\""));
                format!("\"{a}\",\"{b}\"\n")
            }),
            ("a.yaml", |message, around| yaml(&json!([{"a": around, "b": message}]), 0) + "\n"),
            ("a.http", |message, around| {
                format!("POST /mcp HTTP/1.1\nX-Note: {around}\n\n{message}\n")
            }),
            ("text.har", |message, around| har(&around, json!({"text": message.to_string()}))),
            ("base64.har", |message, around| {
                let text = BASE64_STANDARD.encode(message.to_string());
                har(&around, json!({"encoding": "base64", "text": text}))
            }),
        ];
        let mut contents =
            |form: Form| (0..8).map(|_| form(self.message(), self.holder())).collect();
        forms.map(|(name, form)| (name, contents(form))).into()
    }

    #[track_caller]
    fn assert_absent(&self, command: &str, output: &str) {
        let shown: std::collections::HashSet<_> = output.as_bytes().windows(FRAGMENT).collect();
        let mut fragments = self.secrets.iter().flat_map(|it| it.as_bytes().windows(FRAGMENT));
        if let Some(fragment) = fragments.find(|it| shown.contains(it)) {
            let fragment = String::from_utf8_lossy(fragment);
            let at = output.find(&*fragment).unwrap();
            let around = output.floor_char_boundary(at.saturating_sub(400))
                ..output.floor_char_boundary(at + 100);
            panic!("`{command}` shows `{fragment}`:\n{}", &output[around]);
        }
    }
}

fn prefixed(prefix: &str, message: &Value) -> String {
    format!("{message:#}").lines().map(|line| format!("{prefix}{line}\n")).collect()
}

fn har(around: &Value, content: Value) -> String {
    let request = json!({"method": "POST", "url": "/mcp", "comment": around});
    let response = json!({"status": 200, "content": content});
    format!("{}\n", json!({"log": {"entries": [{"request": request, "response": response}]}}))
}

/// Writes block style, with plain and literal scalars where they are possible.
fn yaml(value: &Value, depth: usize) -> String {
    let start = format!("\n{}", "  ".repeat(depth));
    let is_plain =
        |text: &str| text.bytes().all(|it| it.is_ascii_alphabetic() || b" _".contains(&it));
    match value {
        Value::Object(members) => members
            .iter()
            .map(|(key, it)| format!("{start}{key}:{}", yaml(it, depth + 1)))
            .collect(),
        Value::Array(items) => {
            items.iter().map(|it| format!("{start}-{}", yaml(it, depth + 1))).collect()
        }
        Value::String(text) if text.contains('\n') => {
            format!(" |-{start}{}", text.replace('\n', &start))
        }
        Value::String(text) if is_plain(text) => format!(" {text}"),
        _ => format!(" {value}"),
    }
}

#[test]
fn no_planted_secret_is_in_any_output() {
    let reports = FORMATS.map(|format| format!("lint --show-all --format {format}"));
    let others = [
        "lint --show-all --color always",
        "lint --diff",
        "migrate --to 2026-07-28 --show-all",
        "migrate --to 2026-07-28 --format json",
        "migrate --to 2026-07-28 --diff",
        "lint --fix --show-all",
        "lint --write-baseline",
    ];
    for seed in 0..SEEDS {
        let mut planter = Planter { rng: Rng::with_seed(seed), secrets: Vec::new() };
        let project = Project::with(&[]);
        let mut names = Vec::new();
        for (name, text) in planter.files() {
            project.write(name, text);
            names.push(format!("{name}:"));
        }
        let findings = project.findings("");
        for name in names {
            assert!(findings.iter().any(|it| it.starts_with(&name)), "{name} has no finding");
        }
        for command in reports.iter().map(String::as_str).chain(others) {
            let run =
                project.run(Command::new(env!("CARGO_BIN_EXE_mcplumb")).args(command.split(' ')));
            planter.assert_absent(command, &(run.stdout + &run.stderr));
        }
        planter.assert_absent("the baseline", &project.read("mcplumb-baseline.json"));
    }
}

#[cfg(unix)]
#[test]
fn a_failing_server_cannot_make_a_command_print_a_secret() {
    let mut planter = Planter { rng: Rng::with_seed(1), secrets: Vec::new() };
    let [option, variable] = [(); 2].map(|()| planter.random(20, Rng::lowercase));
    let key = planter.key();
    let lines: String = (0..8).map(|_| format!("{}\n", planter.holder())).collect();
    let project = Project::with(&[
        ("said", &format!("{lines}{key}\n")),
        ("server", "cat said >&2; echo \"refused $2 and $DB_PASSWORD\" >&2; exit 1"),
        ("mcplumb.toml", &format!("[server]\ncommand = ['sh', 'server', '--token', '{option}']")),
    ]);
    for command in [&format!("probe -- sh server --token {option}"), "snapshot", "check"] {
        let run = project.shell(&format!("DB_PASSWORD={variable} $0 {command}"));
        run.says(2, "refused ****");
        planter.assert_absent(command, &(run.stdout + &run.stderr));
    }
}

#[cfg(unix)]
#[test]
fn the_secrets_of_a_url_are_never_repeated() {
    let mut planter = Planter { rng: Rng::with_seed(1), secrets: Vec::new() };
    let [password, path, query] = [(); 3].map(|()| planter.random(32, Rng::alphanumeric));
    // No request is sent: the scheme is refused, or the arguments are.
    let url = format!("'none://app:{password}@localhost/s/{path}/mcp?k={query}'");
    for command in [format!("probe --url {url}"), format!("probe {url}"), format!("lint {url}")] {
        let run = Project::with(&[]).shell(&format!("$0 {command}"));
        run.says(2, "error");
        planter.assert_absent(&command, &(run.stdout + &run.stderr));
    }
}

#[test]
fn a_diff_of_two_servers_shows_no_secret() {
    let mut planter = Planter { rng: Rng::with_seed(1), secrets: Vec::new() };
    let project = Project::with(&[]);
    for name in ["old.json", "new.json"] {
        let description = format!(
            "Uses {} and password={}",
            planter.token(),
            planter.random(12, Rng::alphanumeric)
        );
        let properties = json!({"key": {"type": "string", "enum": [planter.token()], "default": planter.token()}});
        let schema = json!({"type": "object", "properties": properties});
        let tool = json!({"name": "a", "description": description, "inputSchema": schema});
        project.write(name, json!({"tools": [tool]}).to_string());
    }
    for format in ["text", "json", "markdown", "github"] {
        let args = ["diff", "old.json", "new.json", "--format", format];
        let run = project.run(Command::new(env!("CARGO_BIN_EXE_mcplumb")).args(args));
        run.says(1, "****");
        planter.assert_absent(format, &(run.stdout + &run.stderr));
    }
}
