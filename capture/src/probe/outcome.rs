//! What a probe reports.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::Server;

/// What a probe saw, however far it got.
#[derive(Debug, Default)]
pub struct Outcome {
    pub recording: String,
    pub server: Option<Server>,
    /// How many of each thing the server lists, by its name in the singular.
    pub listed: Vec<(&'static str, usize)>,
    pub arguments: Vec<Argument>,
    /// How many of the user's calls were answered.
    pub calls: usize,
    /// What was checked at the HTTP level, as noun phrases.
    pub transport_checks: Vec<&'static str>,
    /// What could not be checked, and what else is worth telling, as sentences.
    pub notes: Vec<String>,
    /// Why the probe ended early.
    pub failure: Option<String>,
    /// The end of the server's standard error.
    pub stderr: String,
}

/// How one argument of a prompt or template completed.
#[derive(Debug)]
pub struct Argument {
    pub target: String,
    pub name: String,
    /// The part of the recording that is about it.
    pub lines: RangeInclusive<usize>,
    /// The most values in one answer, or `None` if every request was refused.
    pub values: Option<usize>,
    /// One for each request, from the fastest to the slowest.
    pub latencies: Vec<Duration>,
}
