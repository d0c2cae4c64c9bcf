//! The probe against mock servers: shell scripts on stdio, and closures on a loopback port.

mod http;
mod mock;
#[cfg(unix)]
mod stdio;
mod walk;

use std::time::Duration;

use mcplumb_capture::Limits;
use mcplumb_capture::probe::{Fault, Outcome};
use serde_json::Value;

const LIMITS: Limits =
    Limits { timeout: Duration::from_secs(30), max_requests: 200, max_time: Duration::MAX };
/// For servers that never answer.
const IMPATIENT: Limits = Limits { timeout: Duration::from_millis(200), ..LIMITS };

fn entries(outcome: &Outcome) -> Vec<Value> {
    outcome.recording.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The methods that the probe sent, in order.
fn methods(outcome: &Outcome) -> Vec<String> {
    let sent = entries(outcome).into_iter().filter(|entry| entry["from"] == "client");
    sent.filter_map(|entry| Some(entry["message"]["method"].as_str()?.to_owned())).collect()
}

/// Each fault, with the value that it points at.
fn faults(outcome: &Outcome) -> Vec<(Fault, Value)> {
    let entries = entries(outcome);
    let found = outcome.observations.iter().map(|seen| {
        (seen.fault, entries[seen.line - 1]["message"].pointer(&seen.pointer).unwrap().clone())
    });
    found.collect()
}

#[track_caller]
fn assert_stopped(outcome: &Outcome, reason: &str) {
    let failure = outcome.failure.as_deref().unwrap_or_default();
    assert!(failure.contains(reason), "{failure:?} does not say {reason:?}");
    assert_eq!(outcome.observations.last().unwrap().fault, Fault::IncompleteProbe);
}
