//! `mcplumb lint` on files that each test makes. What it prints is pinned in tests/transcripts.

mod accounts;
mod baseline;
mod configuration;
mod fixes;
mod inputs;
mod live;
mod migration;
mod reports;
mod schemas;
mod secrets;
mod snapshots;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

const RULE: &str = "non-string-completion-value";
const CLEAN: &str = "{\"completion\": {\"values\": [\"45\"]}}\n";
const FAULTY: &str = "{\"completion\": {\"values\": [45]}}\n";
const DOUBTFUL: &str = "{\"completion\": {\"values\": [\"a\", \"a\"]}}\n";
const FORMATS: [&str; 5] = ["text", "json", "sarif", "github", "junit"];

/// A scratch folder, where the commands run.
struct Project(tempfile::TempDir);

#[derive(Debug, PartialEq)]
struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn lint(&self, arguments: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcplumb"));
        self.run(command.arg("lint").args(arguments.split_whitespace()))
    }

    /// Runs a script in which `$0` is mcplumb.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Run {
        self.run(Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_mcplumb")]))
    }

    fn run(&self, command: &mut Command) -> Run {
        let output = command
            .current_dir(&self.0)
            .env_remove("CLICOLOR_FORCE")
            .env_remove("GITHUB_STEP_SUMMARY")
            .output()
            .unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|it| it.try_into().unwrap());
        Run { code: output.status.code().unwrap(), stdout, stderr }
    }

    fn report(&self, arguments: &str) -> Value {
        self.lint(&format!("--format json {arguments}")).json()
    }

    /// Each finding as `FILE:LINE SEVERITY`.
    fn findings(&self, arguments: &str) -> Vec<String> {
        let brief = |it: &Value| format!("{}:{} {}", it["file"], it["line"], it["severity"]);
        let report = self.report(arguments);
        report["findings"].as_array().unwrap().iter().map(|it| brief(it).replace('"', "")).collect()
    }
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }

    #[track_caller]
    fn says(&self, code: i32, text: &str) {
        let is_said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(self.code == code && is_said, "wanted {code} and `{text}`: {self:#?}");
    }
}

/// A completion with an integer value, and a title that leaks. Also returns what it leaks.
fn leaking() -> (String, String) {
    let token = format!("gh{}_{}", "p", "Zq8Xw3Lm5Nk7Rt2Vb9Yc4Hd6Jf1Gs0PaUeTi");
    let value = serde_json::json!({"value": 45, "title": format!("Deploy with {token}")});
    (format!("{{\"completion\": {{\"values\": [{value}]}}}}\n"), token)
}

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
