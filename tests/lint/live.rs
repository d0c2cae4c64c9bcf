//! Findings in a slow pipe are printed as their lines arrive.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

#[test]
fn a_finding_is_printed_while_the_pipe_is_open() {
    for (format, expected) in [("text", "<stdin>:#:"), ("github", "line=#,")] {
        let mut child = Command::new(env!("CARGO_BIN_EXE_mcplumb"))
            .args(["lint", "--format", format, "-"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let (sender, lines) = channel();
        thread::spawn(move || BufReader::new(output).lines().try_for_each(|it| sender.send(it)));
        for id in 1..=2 {
            let result = r#"{"completion":{"values":[45]}}"#;
            writeln!(input, r#"INFO {{"jsonrpc":"2.0","id":{id},"result":{result}}}"#).unwrap();
            let next = || lines.recv_timeout(Duration::from_secs(30)).unwrap().unwrap();
            while !next().contains(&expected.replace('#', &id.to_string())) {}
        }
        drop(input);
        assert_eq!(child.wait().unwrap().code(), Some(1));
    }
}
