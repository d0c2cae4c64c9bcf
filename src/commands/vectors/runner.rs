//! Feeds vectors to a program, one line each, and reads its answers.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use mcplumb_vectors::Answer;
use serde_json::{Value, json};

use super::Suite;

/// Vectors are small, so a longer line than this is not an answer.
const MAX_ANSWER_BYTES: u64 = 4 << 20;

/// Ends the runner when it is no longer needed, also after an error.
struct Runner(Child);

impl Drop for Runner {
    fn drop(&mut self) {
        // It has usually exited already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The answer to each vector, in order. `None` if the runner skipped it.
pub fn ask(
    words: &[OsString],
    schema: &str,
    suites: &[Suite],
    timeout: Duration,
) -> Result<Vec<Option<Answer>>> {
    let (program, arguments) = words.split_first().context("no runner is given")?;
    let child =
        Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut runner =
        Runner(child.with_context(|| format!("cannot start `{}`", program.display()))?);
    let (mut input, output) =
        runner.0.stdin.take().zip(runner.0.stdout.take()).expect("both are piped");

    let vectors =
        || suites.iter().flat_map(|(name, vectors)| vectors.iter().map(move |it| (name, it)));
    let questions = vectors().map(|(name, it)| {
        format!("{}\n", json!({"schema": schema, "type": name, "json": it.value.to_string()}))
    });
    let questions: String = questions.collect();
    // All questions go out at once, so a runner may buffer its input and its output. If it stops
    // reading, that shows as a missing answer.
    thread::spawn(move || input.write_all(questions.as_bytes()));
    let (sender, lines) = mpsc::sync_channel(64);
    thread::spawn(move || {
        let mut output = BufReader::new(output);
        let mut line = Vec::new();
        while output
            .by_ref()
            .take(MAX_ANSWER_BYTES)
            .read_until(b'\n', &mut line)
            .is_ok_and(|size| size > 0)
        {
            if !line.trim_ascii().is_empty() && sender.send(line.clone()).is_err() {
                break;
            }
            line.clear();
        }
    });

    let answers = vectors().map(|(name, vector)| {
        let about = || format!("`{name}` where {}", vector.reason);
        match lines.recv_timeout(timeout) {
            Ok(line) => {
                parse(&line).with_context(|| format!("cannot read the answer for {}", about()))
            }
            Err(RecvTimeoutError::Timeout) => {
                bail!(
                    "the runner gave no answer for {} within {}",
                    about(),
                    humantime::format_duration(timeout)
                )
            }
            Err(RecvTimeoutError::Disconnected) => {
                bail!("the runner ended before it answered for {}", about())
            }
        }
    });
    answers.collect()
}

fn parse(line: &[u8]) -> Result<Option<Answer>> {
    let answer: Value = serde_json::from_slice(line).unwrap_or_default();
    if let Some(text) = answer["json"].as_str() {
        Ok(Some(Answer::Encoded(text.parse().context("the text in `json` is not JSON")?)))
    } else if let Some(message) = answer["error"].as_str() {
        Ok(Some(Answer::Rejected(message.to_owned())))
    } else if answer["skip"] == true {
        Ok(None)
    } else {
        let start: String = String::from_utf8_lossy(line).trim().chars().take(80).collect();
        bail!(
            r#"expected {{"json": TEXT}}, {{"error": MESSAGE}} or {{"skip": true}}, found `{start}`"#
        )
    }
}
