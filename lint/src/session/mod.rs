//! Tracks the sessions in a file: it pairs responses with requests, and works out each message's
//! sender, type and revision. It emits [`Event`]s, and knows no rule.
//!
//! A log may show one side only, start late, lose lines or mix servers. A rule that compares
//! messages must therefore ask whether the session [is proven](state::Session::is_proven).

mod calls;
mod capabilities;
mod channel;
mod channels;
mod event;
mod exchange;
mod history;
pub(crate) mod http;
mod pending;
mod request;
mod responses;
mod state;
mod tasks;
mod tools;
mod tracker;
mod unmatched;
mod used_ids;
mod versions;

pub(crate) use capabilities::capability_for;
pub(crate) use event::{Answer, Event, SessionView};
pub(crate) use request::{Request, argument_key};
pub(crate) use state::Handshake;
pub(crate) use tasks::{TaskMap, final_status};
pub(crate) use tools::{ListedTool, TaskSupport};
pub(crate) use tracker::SessionTracker;
pub(crate) use versions::{Era, Version};
