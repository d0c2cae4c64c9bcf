//! What shows the inside of a network or a machine: private addresses, host names, home folders.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::text::{head, is_among, labels, leading, runs, tail};
use super::{Class, Leak};

const ADDRESS: &str = "a private network address";

/// IPv4 addresses and host names.
pub(super) fn dotted_names(text: &str, leaks: &mut Vec<Leak>) {
    for run in runs(text, |byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte)) {
        let name = text[run.clone()].trim_end_matches(['.', '-']);
        if !name.contains('.') {
            continue;
        }
        // Of a range such as `10.0.0.1-10.0.0.9`, both ends.
        let first = name.split('-').next().unwrap_or_default();
        let is_range = name[first.len()..].bytes().all(|byte| !byte.is_ascii_alphabetic());
        let range = run.start..run.start + name.len();
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let address = first.parse().ok().filter(|address| is_range && is_private(*address));
        if address.is_some_and(|it| it.octets()[0] != 10 || !is_version(before, after)) {
            leaks.push(Class::Internal.at(range, ADDRESS));
        } else if is_internal_host(before, name, after) {
            leaks.push(Class::Internal.at(range, "an internal host name"));
        }
    }
}

/// The names of the private blocks themselves, such as 192.168.0.0, reveal nothing.
fn is_private(address: Ipv4Addr) -> bool {
    match address.octets() {
        [10, 0, 0, 0] | [172, 16, 0, 0] | [192, 168, 0, 0] | [169, 254, 0, 0] => false,
        [100, 64..=127, ..] => true,
        _ => address.is_private() || address.is_link_local(),
    }
}

/// `10.2.14.1` could be either. The nearest word that leans one way decides.
fn is_version(before: &str, after: &str) -> bool {
    const VERSION: &str = "version versions ver v release releases released build rev revision tag \
        update updated upgrade upgraded downgrade bump patch hotfix firmware driver sdk edition \
        changelog notes section chapter clause oracle windows macos ios chrome";
    const NETWORK: &str = "ip address addr host server node replica gateway router proxy subnet \
        dns vpn db database agent runner on at via";
    let has_port =
        after.strip_prefix([':', '/']).is_some_and(|it| it.starts_with(char::is_numeric));
    if has_port || before.ends_with("//") {
        return false;
    }
    let next = head(after, 16).split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    let mut words = labels(before).chain(next);
    ["==", ">=", "<=", "~", "^"].iter().any(|sign| before.ends_with(sign))
        || words
            .find(|word| is_among(word, VERSION) || is_among(word, NETWORK))
            .is_some_and(|word| is_among(word, VERSION))
}

fn is_internal_host(before: &str, name: &str, after: &str) -> bool {
    /// How Java packages, local settings and well-known hosts start.
    const NO_HOSTS: &str = "com org net io java javax jdk sun android kotlin scala this self env \
        config conf settings rc threading compose docker-compose dockerfile makefile storage \
        localhost example";
    let Some((rest, last)) = name.rsplit_once('.') else { return false };
    let is_inside = |label: &str| matches!(label, "internal" | "intranet" | "intra" | "corp");
    let is_private = match last {
        "local" | "LOCAL" | "lan" | "localdomain" | "svc" | "consul" => true,
        "arpa" => rest.ends_with(".home"),
        "com" | "net" | "org" | "io" | "dev" | "co" | "cloud" => {
            rest.split('.').rev().skip(1).any(is_inside)
        }
        _ => is_inside(last),
    };
    let first = rest.split('.').next().unwrap_or_default();
    let is_file = before.ends_with('/') && !before.ends_with("//");
    is_private
        && !first.is_empty()
        && !is_among(first, NO_HOSTS)
        && !is_among(name, "host.docker.internal metadata.google.internal cluster.local")
        && !is_file
        && !after.starts_with('(')
}

pub(super) fn ipv6_addresses(text: &str, leaks: &mut Vec<Leak>) {
    for run in runs(text, |byte| byte.is_ascii_alphanumeric() || byte == b':') {
        // A label may come first, as in `addr:fd12::1`.
        let whole = &text[run.clone()];
        let unlabelled = whole.split_once(':').map(|(_, rest)| rest);
        let is_private = |it: Ipv6Addr| {
            (it.is_unique_local() || it.is_unicast_link_local()) && it.segments()[1..] != [0; 7]
        };
        let found = [whole].into_iter().chain(unlabelled).find(|candidate| {
            candidate.starts_with(['f', 'F']) && candidate.parse().is_ok_and(is_private)
        });
        leaks.extend(found.map(|it| Class::Internal.at(run.end - it.len()..run.end, ADDRESS)));
    }
}

/// From `/home`, `/Users` or `\Users` to the end of the user's name.
pub(super) fn home_folders(text: &str, leaks: &mut Vec<Leak>) {
    /// Stock accounts, stand-ins, and pages of a web site.
    const NOBODY: &str = "user username name yourname you me example shared public default guest \
        all runner node app ubuntu vscode linuxbrew index dashboard settings profile feed";
    let is_slash = |byte: u8| matches!(byte, b'/' | b'\\');
    for slashes in runs(text, is_slash) {
        let (before, rest) = (&text[..slashes.start], &text[slashes.end..]);
        let is_windows = text.as_bytes()[slashes.start] == b'\\';
        let folders = ["home", "Users", "Documents and Settings", "users"];
        let mut folders = folders.into_iter().take(if is_windows { 4 } else { 3 });
        let Some(rest) = folders.find_map(|folder| rest.strip_prefix(folder)) else { continue };
        let inside = &rest[leading(rest, is_slash)..];
        let name = user_name(inside, is_windows);
        let is_host = before.ends_with(':') && &text[slashes.clone()] == "//";
        if inside.len() < rest.len()
            && name.starts_with(char::is_alphabetic)
            && !is_among(name, NOBODY)
            && !name.ends_with(".html")
            && !is_host
            && is_root(before)
        {
            let end = text.len() - inside.len() + name.len();
            leaks.push(Class::Internal.at(slashes.end - 1..end, "a home folder"));
        }
    }
}

/// A name on Windows may hold spaces, if a backslash shows where it ends.
fn user_name(text: &str, is_windows: bool) -> &str {
    let text = head(text, 64);
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, '.' | '_' | '-');
    let spaced = text.trim_start_matches(|c| in_name(c) || c == ' ');
    let rest = if is_windows && spaced.starts_with('\\') {
        spaced
    } else {
        text.trim_start_matches(in_name)
    };
    text[..text.len() - rest.len()].trim_end_matches('.')
}

/// Whether a path starts after `before`, or goes on from a drive or a usual mount point.
fn is_root(before: &str) -> bool {
    let in_path = |c: char| c.is_alphanumeric() || matches!(c, '/' | '.' | '_' | '-' | '~' | '}');
    let near = tail(before, 32);
    let path = &near[near.trim_end_matches(in_path).len()..];
    path.is_empty()
        || is_among(path, "/var /usr /export /c /mnt/c /cygdrive/c /System/Volumes/Data")
}
