//! What shows the inside of a network or a machine: private addresses, host names, home folders.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::text::{head, is_among, labels, leading, runs, tail};
use crate::{Class, Leak};

pub(crate) const ADDRESS: &str = "a private network address";
pub(crate) const NETWORK_WORDS: &str = "ip address addr host server node replica gateway router \
    proxy subnet dns vpn db database agent runner on at via";

/// IPv4 addresses and host names.
pub(crate) fn dotted_names(text: &str, leaks: &mut Vec<Leak>) {
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_');
    let mut end = 0;
    while let Some(dot) = text[end..].find('.').map(|offset| end + offset) {
        let start = dot - text[..dot].bytes().rev().take_while(|byte| in_name(*byte)).count();
        end = dot + leading(&text[dot..], in_name);
        let name = text[start..end].trim_end_matches(['.', '-']);
        // Of a range such as `10.0.0.1-10.0.0.9`, both ends.
        let first = name.split('-').next().unwrap_or_default();
        let is_range = name[first.len()..].bytes().all(|byte| !byte.is_ascii_alphabetic());
        let range = start..start + name.len();
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let address = first.parse().ok().filter(|address| is_range && is_private(*address));
        if address.is_some_and(|it| !is_version(before, it, after)) {
            leaks.push(Class::Internal.at(range, ADDRESS));
        } else if is_internal_host(before, name, after) {
            leaks.push(Class::Internal.at(range, "an internal host name"));
        }
    }
}

/// The names of the blocks themselves, and the address that every cloud uses, reveal nothing.
fn is_private(address: Ipv4Addr) -> bool {
    match address.octets() {
        [10, 0, 0, 0] | [172, 16, 0, 0] | [192, 168, 0, 0] | [169, 254, 0, 0] => false,
        [169, 254, 169, 254] => false,
        [100, 64..=127, ..] => true,
        _ => address.is_private() || address.is_link_local(),
    }
}

/// `10.2.14.1` could be either. The nearest word that leans one way decides, and without one a
/// final 0 does, which hosts seldom have.
fn is_version(before: &str, address: Ipv4Addr, after: &str) -> bool {
    const VERSION: &str = "version versions ver v release releases released build rev revision tag \
        update updated upgrade upgraded downgrade bump patch hotfix firmware driver sdk edition \
        changelog notes section chapter clause oracle windows macos ios chrome";
    let [first, .., last] = address.octets();
    if first != 10 || has_port(after) || before.ends_with("//") {
        return false;
    }
    let next = head(after, 16).split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    let mut words = labels(before).chain(next);
    ["==", ">=", "<=", "~", "^"].iter().any(|sign| before.ends_with(sign))
        || words
            .find(|word| is_among(word, VERSION) || is_among(word, NETWORK_WORDS))
            .map_or(last == 0, |word| is_among(word, VERSION))
}

/// Whether a port or a prefix length follows an address.
pub(crate) fn has_port(after: &str) -> bool {
    after.strip_prefix([':', '/']).is_some_and(|it| it.starts_with(char::is_numeric))
}

fn is_internal_host(before: &str, name: &str, after: &str) -> bool {
    /// How Java packages, local settings and well-known hosts start.
    const NO_HOSTS: &str = "com org net io java javax jdk sun android kotlin scala this self env \
        config conf settings rc threading compose docker-compose dockerfile makefile storage \
        localhost example chrome browser";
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

pub(crate) fn ipv6_addresses(text: &str, leaks: &mut Vec<Leak>) {
    const LONGEST: usize = 40;
    let is_private = |it: Ipv6Addr| {
        (it.is_unique_local() || it.is_unicast_link_local()) && it.segments()[1..] != [0; 7]
    };
    // The first group of a private address is four digits, of which the first is an `f`.
    for start in memchr::memchr_iter(b':', text.as_bytes()).filter_map(|colon| colon.checked_sub(4))
    {
        if !matches!(text.as_bytes()[start], b'f' | b'F') {
            continue;
        }
        let (before, rest) = (&text[..start], head(&text[start..], LONGEST));
        let address = &rest[..leading(rest, |byte| byte.is_ascii_alphanumeric() || byte == b':')];
        // A label may come first, as in `addr:fd12::1`, but no other group.
        let mut label = tail(before, 5).trim_end_matches(':').bytes().rev().take(2).peekable();
        let is_inside = label.peek().is_some() && label.all(|byte| byte.is_ascii_hexdigit());
        if !is_inside && address.parse().is_ok_and(is_private) {
            leaks.push(Class::Internal.at(start..start + address.len(), ADDRESS));
        }
    }
}

/// From `/home`, `/Users` or `\Users` to the end of the user's name.
pub(crate) fn home_folders(text: &str, leaks: &mut Vec<Leak>) {
    /// Stock accounts, stand-ins, and pages of a web site.
    const NOBODY: &str = "user username name yourname you me example shared public default guest \
        all runner node app ubuntu vscode linuxbrew index dashboard settings profile feed";
    let is_slash = |byte: u8| matches!(byte, b'/' | b'\\');
    let folders = ["home", "Users", "Documents and Settings", "users"];
    if !folders.iter().any(|folder| text.contains(folder)) {
        return;
    }
    for slashes in runs(text, is_slash) {
        let (before, rest) = (&text[..slashes.start], &text[slashes.end..]);
        let is_windows = text.as_bytes()[slashes.start] == b'\\';
        // In small letters and with forward slashes, `/users/ann` is a route.
        let mut folders = folders.iter().filter(|folder| is_windows || **folder != "users");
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
