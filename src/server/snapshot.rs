//! Reads, compares and writes a server's snapshot file.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use mcplumb_listing::{Entries, Kind, Listing};

use crate::files;
use crate::terminal::counted;

const DIFFERENCES_SHOWN: usize = 4;

/// The stored listing in its canonical form, so that a formatter or an editor makes no difference.
pub fn read(path: &Path) -> Result<Listing> {
    let name = files::shown(path);
    let text = files::read_text(path).with_context(|| format!("cannot read {name}"))?;
    Ok(Listing::parse(&name, &Listing::parse(&name, &text)?.to_snapshot())?)
}

pub fn write(path: &Path, listing: &Listing) -> Result<()> {
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        files::replace(path, listing.to_snapshot().as_bytes())
    };
    write().with_context(|| format!("cannot write {}", files::shown(path)))
}

/// Names what differs between two canonical listings, if anything does.
pub fn differences(stored: &Listing, live: &Listing) -> Option<String> {
    let mut found = Vec::new();
    let empty = Entries::new();
    for kind in Kind::ALL {
        let [old, new] = [stored, live].map(|listing| listing.entries(kind).unwrap_or(&empty));
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let verb = match (old.get(name), new.get(name)) {
                (None, _) => "is new",
                (_, None) => "is gone",
                (old, new) if old == new => continue,
                _ => "changed",
            };
            found.push(format!("the {} `{name}` {verb}", kind.noun()));
        }
    }
    let details = [
        ("capabilities", stored.capabilities != live.capabilities),
        ("instructions", stored.instructions != live.instructions),
        ("protocol version", stored.protocol_version != live.protocol_version),
    ];
    let changed = details.into_iter().filter(|(_, differs)| *differs);
    found.extend(changed.map(|(what, _)| format!("the {what} changed")));
    if found.len() > DIFFERENCES_SHOWN {
        let rest = found.split_off(DIFFERENCES_SHOWN - 1).len();
        found.push(format!("and {}", counted(rest, "more difference")));
    }
    (!found.is_empty()).then(|| found.join(", "))
}
