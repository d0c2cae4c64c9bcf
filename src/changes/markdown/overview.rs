//! The table that opens the report: which features break which receivers.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use mcplumb_diff::{Change, Receiver, Verdict};
use mcplumb_schema::{Revision, method};

use crate::markdown::{cell, prose};

/// A change that reaches more features than this is to something that all of them share.
const MAX_FEATURES: usize = 3;
const SHARED: &str = "shared types";
const BASE: &str = "base protocol";
const CAPABILITIES: &str = "capabilities";

#[derive(Default)]
struct Row {
    at_risk: BTreeMap<(Receiver, Verdict), usize>,
    compatible: usize,
}

pub fn write(out: &mut impl Write, changes: &[Change]) -> io::Result<()> {
    let rows = rows(changes);
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "\n| Feature | Old clients | Old servers | New clients | New servers | Compatible |"
    )?;
    writeln!(out, "| --- | --- | --- | --- | --- | --- |")?;
    for (feature, row) in rows {
        write!(out, "| {} |", cell(&prose(feature)))?;
        for receiver in Receiver::ALL {
            let counts = row.at_risk.iter().filter(|((each, _), _)| *each == receiver);
            let counts: Vec<_> = counts
                .map(|((_, verdict), count)| match verdict {
                    Verdict::Accepted => format!("{count} accepted"),
                    _ => format!("**{count} {}**", verdict.name()),
                })
                .collect();
            write!(out, " {} |", if counts.is_empty() { "–".into() } else { counts.join(", ") })?;
        }
        match row.compatible {
            0 => writeln!(out, " – |")?,
            count => writeln!(out, " {count} |")?,
        }
    }
    Ok(())
}

/// A change counts once in each feature that it affects.
fn rows(changes: &[Change]) -> BTreeMap<&str, Row> {
    let mut rows = BTreeMap::<_, Row>::new();
    for change in changes {
        let features: BTreeSet<_> = change.methods.iter().map(|name| feature(name)).collect();
        let is_capability = change.places.iter().all(|place| place.name.contains("Capabilities."));
        let only = match features.len() {
            _ if is_capability => Some(CAPABILITIES),
            1..=MAX_FEATURES => None,
            _ => Some(SHARED),
        };
        if change.verdict == Verdict::Compatible {
            for feature in only.map_or(features, |only| BTreeSet::from([only])) {
                rows.entry(feature).or_default().compatible += 1;
            }
            continue;
        }
        let breaks = change.breaks.iter().map(|it| (it.receiver, &it.method, Verdict::Breaking));
        let doubts =
            change.undecided.iter().map(|it| (it.receiver, &it.method, Verdict::Undecided));
        let mut verdicts = BTreeMap::new();
        for (receiver, method, verdict) in breaks.chain(doubts) {
            let feature = only.unwrap_or_else(|| feature(method));
            verdicts.entry((feature, receiver)).or_insert(verdict.max(change.verdict));
        }
        for ((feature, receiver), verdict) in verdicts {
            *rows.entry(feature).or_default().at_risk.entry((receiver, verdict)).or_default() += 1;
        }
    }
    rows
}

/// The capability that a method needs, or else the first part of its name.
fn feature(name: &str) -> &str {
    let needed = Revision::LATEST.profile().capability_for(name, |_, _| false);
    let by_capability = needed.and_then(|path| path.split('.').next());
    let namespace = name.trim_start_matches("notifications/").split_once('/').map(|it| it.0);
    by_capability.or(namespace.filter(|_| name != method::DISCOVER)).unwrap_or(BASE)
}
