//! The probe and the proxy against mock servers: shell scripts on stdio, and closures on a loopback port.

mod calls;
mod http;
mod mock;
mod proxy;
#[cfg(unix)]
mod stdio;
mod walk;

use std::time::Duration;

use mcplumb_capture::Limits;
use mcplumb_capture::probe::Outcome;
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

/// The client's messages that carry `purpose`.
fn sent_for(outcome: &Outcome, purpose: &str) -> Vec<Value> {
    let marked = entries(outcome).into_iter().filter(|entry| entry["purpose"] == purpose);
    marked.filter_map(|entry| entry.get("message").cloned()).collect()
}

#[track_caller]
fn assert_stopped(outcome: &Outcome, reason: &str) {
    let failure = outcome.failure.as_deref().unwrap_or_default();
    assert!(failure.contains(reason), "{failure:?} does not say {reason:?}");
    let last: Value = serde_json::from_str(outcome.recording.lines().last().unwrap()).unwrap();
    assert_eq!(last["stopped"], failure);
}
