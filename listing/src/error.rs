use crate::listing::Kind;

/// Why a listing could not be read. The message names the input and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{input} {problem}")]
pub struct Error {
    input: String,
    problem: Problem,
}

/// What is wrong with an input, worded to follow its name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] std::io::Error),
    #[error("is not valid JSON: {0}")]
    Syntax(String),
    #[error("has a message on line {line} that is {limit}")]
    OverLimit { line: u64, limit: mcplumb_scan::Limit },
    #[error("is neither an MCP schema nor a listing of tools, prompts or resource templates")]
    NoListing,
    #[error("has no listing that can be read: a message in it is {0}")]
    Skipped(mcplumb_scan::Skip),
    #[error("shows only part of the {}s: the page after `nextCursor` is missing", .0.noun())]
    MissingLastPage(Kind),
    #[error("shows only part of the {}s: an earlier page is missing", .0.noun())]
    MissingEarlierPage(Kind),
    #[error("shows only part of the {}s: a placeholder stands for the rest", .0.noun())]
    Placeholder(Kind),
    #[error("lists a {} without a string `{}`", .0.noun(), .0.key())]
    Unnamed(Kind),
    #[error("defines the {} {:?} twice, in different ways", .0.noun(), .1)]
    Duplicate(Kind, String),
    #[error("defines the {} {:?} differently from another file of its folder", .0.noun(), .1)]
    Conflict(Kind, String),
    #[error("has listings of several servers, such as {0:?} and {1:?}; give one server at a time")]
    SeveralServers(String, String),
    #[error("is a snapshot of version {0}, which this release cannot read; upgrade mcplumb")]
    UnknownVersion(String),
    #[error("is a damaged snapshot: {0}")]
    DamagedSnapshot(String),
    #[error("is a server's listing, and a proposal applies only to a protocol schema")]
    Proposal,
}

impl Problem {
    pub fn of(self, input: impl ToString) -> Error {
        Error { input: input.to_string(), problem: self }
    }
}
