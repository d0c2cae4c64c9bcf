//! Follows the messages of a recording or log, and keeps the latest whole list of each kind.

use std::collections::HashMap;

use mcplumb_scan::json::{Json, Kind as JsonKind};

use crate::entry;
use crate::error::Problem;
use crate::listing::{Entries, Kind, Listing};

const METHOD_NOT_FOUND: f64 = -32601.0;

#[derive(Default)]
pub struct Traffic {
    /// In the order in which they began.
    sessions: Vec<Session>,
    /// The index of the current session on each of the scanner's channels.
    current: HashMap<u64, usize>,
    /// The channel and id of the latest request that a probe sent wrong on purpose.
    ignored: Option<(u64, String)>,
}

#[derive(Default)]
struct Session {
    server: Option<String>,
    listing: Listing,
    /// The list requests that await a response, by the JSON text of their id.
    pending: HashMap<String, Request>,
    /// For each kind, the latest list if it is not whole, or what was wrong with it.
    unfinished: [Option<Result<Entries, Problem>>; 3],
}

#[derive(Clone, Copy)]
struct Request {
    kind: Kind,
    has_cursor: bool,
}

impl Traffic {
    /// The answer to a deliberately wrong request shows nothing that a client would get.
    pub fn ignore_answer_to(&mut self, request: Json<'_>, channel: u64) {
        self.ignored = request.get("id").map(|id| (channel, id.raw().to_owned()));
    }

    pub fn add(&mut self, message: Json<'_>, channel: u64) {
        let id = message.get("id").map_or("", Json::raw);
        if self.ignored.as_ref().is_some_and(|ignored| (ignored.0, &*ignored.1) == (channel, id)) {
            return;
        }
        let handshake = message.get("result").filter(|result| {
            let version = result.get("protocolVersion").or_else(|| result.get("supportedVersions"));
            version.is_some() && result.get("capabilities").is_some()
        });
        let session = self.session(channel, handshake.is_some());
        if let Some(result) = handshake {
            session.server = server_info(result, "name");
            session.listing = server_details(result).or(std::mem::take(&mut session.listing));
        } else if let Some(method) = message.get("method") {
            if let Some(kind) = Kind::ALL.into_iter().find(|kind| method.is_str(kind.method())) {
                let has_cursor = message.at("/params/cursor").is_some_and(is_cursor);
                session.pending.insert(id.to_owned(), Request { kind, has_cursor });
            }
        } else {
            session.add_response(id, message);
        }
    }

    /// A second handshake on a channel begins a new session.
    fn session(&mut self, channel: u64, is_handshake: bool) -> &mut Session {
        let continues =
            |&index: &usize| !is_handshake || self.sessions[index].listing.capabilities.is_none();
        let index = self.current.get(&channel).copied().filter(continues).unwrap_or_else(|| {
            self.sessions.push(Session::default());
            self.sessions.len() - 1
        });
        self.current.insert(channel, index);
        &mut self.sessions[index]
    }

    /// What the server offered last.
    pub fn finish(mut self) -> Result<Listing, Problem> {
        let listed = self.sessions.iter().filter(|session| session.has_listed());
        let mut servers = listed.filter_map(|session| session.server.clone());
        let server = servers.next();
        if let Some(other) = servers.find(|name| Some(name) != server.as_ref()) {
            return Err(Problem::SeveralServers(server.unwrap_or_default(), other));
        }
        if server.is_some() {
            self.sessions.retain(|session| session.server.is_none() || session.server == server);
        }
        let mut listing = Listing::default();
        let mut problems = [None, None, None];
        for mut session in self.sessions {
            for kind in Kind::ALL {
                let entries = session.listing.entries(kind);
                match session.unfinished[kind as usize].take() {
                    Some(Ok(_)) if entries.or(listing.entries(kind)).is_none() => {
                        problems[kind as usize] = Some(Problem::MissingLastPage(kind));
                    }
                    Some(Err(problem)) => problems[kind as usize] = Some(problem),
                    _ if entries.is_some() => problems[kind as usize] = None,
                    _ => {}
                }
            }
            listing = session.listing.or(listing);
        }
        if let Some(problem) = problems.into_iter().flatten().next() {
            return Err(problem);
        }
        for kind in Kind::ALL {
            if listing.capabilities.as_ref().is_some_and(|it| it[kind.capability()].is_null()) {
                listing.entries_mut(kind).get_or_insert_default();
            }
        }
        Ok(listing)
    }
}

impl Session {
    fn has_listed(&self) -> bool {
        self.listing.shows_entries() || self.unfinished.iter().any(Option::is_some)
    }

    fn add_response(&mut self, id: &str, response: Json<'_>) {
        if response.at("/error/code").and_then(Json::as_f64) == Some(METHOD_NOT_FOUND) {
            if let Some(request) = self.pending.remove(id) {
                self.listing.entries_mut(request.kind).get_or_insert_default();
            }
            return;
        }
        let Some(result) = response.get("result") else { return };
        // Both sides number their own requests, so only the result's shape tells whose this is.
        for kind in Kind::ALL {
            let Some(page) = result.get(kind.field()).filter(|it| it.kind() == JsonKind::Array)
            else {
                continue;
            };
            let has_cursor = self.pending.remove(id).map(|request| request.has_cursor);
            let earlier = match (self.unfinished[kind as usize].take(), has_cursor) {
                (_, Some(false)) | (None | Some(Err(_)), None) => Ok(Entries::new()),
                (Some(earlier), _) => earlier,
                (None, Some(true)) => {
                    (self.listing.entries(kind).cloned()).ok_or(Problem::MissingEarlierPage(kind))
                }
            };
            let entries = earlier
                .and_then(|mut entries| entry::add_all(&mut entries, kind, page).map(|()| entries));
            match entries {
                Ok(entries) if !has_next_page(result) => {
                    *self.listing.entries_mut(kind) = Some(entries);
                }
                unfinished => self.unfinished[kind as usize] = Some(unfinished),
            }
        }
    }
}

/// What the result of `initialize` or `server/discover` says of the server.
pub fn server_details(result: Json<'_>) -> Listing {
    let text = |key| Some(result.get(key)?.as_str()?.into_owned());
    let newest_supported = || {
        let versions = result.get("supportedVersions")?.items().filter_map(Json::as_str);
        Some(versions.max()?.into_owned())
    };
    let capabilities = result.get("capabilities").filter(|it| it.kind() == JsonKind::Object);
    Listing {
        version: server_info(result, "version"),
        protocol_version: text("protocolVersion").or_else(newest_supported),
        capabilities: capabilities.map(Json::to_value),
        instructions: text("instructions"),
        ..Listing::default()
    }
}

fn server_info(result: Json<'_>, key: &str) -> Option<String> {
    let in_meta = || result.get("_meta")?.get("io.modelcontextprotocol/serverInfo");
    Some(result.get("serverInfo").or_else(in_meta)?.get(key)?.as_str()?.into_owned())
}

pub fn has_next_page(result: Json<'_>) -> bool {
    result.get("nextCursor").or_else(|| result.get("next_cursor")).is_some_and(is_cursor)
}

/// Servers that serialize every field end a list with `null` or an empty string.
fn is_cursor(value: Json<'_>) -> bool {
    value.as_str().is_some_and(|cursor| !cursor.is_empty())
}
