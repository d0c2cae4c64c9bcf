//! Says whom a change to the Model Context Protocol schema breaks, and proves it.
//!
//! A receiver breaks when it rejects something that the other side's revision may send. Senders
//! send only the properties that their revision declares.
//!
//! ```
//! use mcplumb_diff::{Receiver, compare};
//! use mcplumb_schema::Schema;
//!
//! let diff = compare(&Schema::load("2025-11-25")?, &Schema::load("2025-11-25+sep-2293")?)?;
//! let proof = &diff.changes[0].breaks[0];
//! assert_eq!((proof.receiver, &*proof.method), (Receiver::OldClient, "completion/complete"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod causes;
mod describe;
mod edits;
mod envelope;
mod judge;
mod kind;
mod pairs;
mod report;
mod results;
mod routes;
mod scalars;
mod search;
mod slots;
mod types;

use std::collections::{BTreeSet, HashSet};

use mcplumb_schema::Schema;

use crate::causes::Causes;
use crate::judge::Trial;
pub use crate::kind::Kind;
use crate::pairs::{PairId, Pairs};
pub use crate::report::{
    ANY_METHOD, Acceptance, Break, Change, Description, Diff, Doubt, Place, Receiver, Verdict,
};
use crate::types::{NEW, OLD, Types};

/// A schema that says nothing of what goes on the wire, so that nothing could be compared.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoMethods(String);

impl NoMethods {
    pub fn check(schema: &Schema) -> Result<(), Self> {
        let label = schema.label();
        if let Some(node) = schema.first_advanced_node() {
            return Err(Self(format!(
                "{label}#{}: this constraint cannot be compared yet",
                node.pointer
            )));
        }
        if schema.methods().is_empty() {
            let hint = "an MCP schema lists them in unions such as `ClientRequest`";
            return Err(Self(format!("{label} has no methods: {hint}")));
        }
        Ok(())
    }
}

/// Compares what two schemas put on the wire, method by method and in both directions.
pub fn compare(old: &Schema, new: &Schema) -> Result<Diff, NoMethods> {
    [old, new].into_iter().try_for_each(NoMethods::check)?;
    let mut pairs = Pairs::new(Types::new([old, new]));
    let routes = routes::all(&mut pairs);
    let unused = unused_definitions(&mut pairs);
    let changed = pairs.changed();
    let mut causes = Causes::default();
    for route in routes.iter().filter(|route| changed[route.pair]) {
        for id in changed_within(&pairs, &changed, route.pair) {
            for edit in &pairs.all[id].edits {
                causes.reach(edit, route.method);
            }
        }
        for sender in [OLD, NEW] {
            let mut trial = Trial { pairs: &mut pairs, changed: &changed, route, sender };
            for ((id, index), outcome) in trial.run() {
                causes.reach(&pairs.all[id].edits[index], route.method).add(outcome);
            }
        }
    }
    let unused = unused.into_iter().filter(|(_, root)| {
        let within = changed_within(&pairs, &changed, *root);
        within.into_iter().flat_map(|id| &pairs.all[id].edits).any(|edit| !causes.has(edit))
    });
    Ok(Diff {
        old: old.label().to_owned(),
        new: new.label().to_owned(),
        descriptions: pairs.reworded.values().cloned().collect(),
        unused_definitions_changed: unused.map(|(name, _)| name.to_owned()).collect(),
        unlinked_definitions: unlinked(new)
            .difference(&unlinked(old))
            .map(|&it| it.into())
            .collect(),
        changes: causes.into_changes(),
    })
}

/// The messages that nobody sends, and the results that answer nothing.
fn unlinked(schema: &Schema) -> BTreeSet<&str> {
    let unsent = schema.messages().filter(|(method, _)| schema.method(method).is_none());
    let all = unsent.map(|(_, message)| message).chain(results::unclaimed(schema));
    all.map(|definition| definition.name.as_str()).collect()
}

/// Pairs the definitions that both schemas have and that no route has reached.
fn unused_definitions<'s>(pairs: &mut Pairs<'s>) -> Vec<(&'s str, PairId)> {
    // These restate what the methods and their envelopes say.
    const SUMMARIES: [&str; 6] = ["Client", "Server", "Input", "JSONRPC", "Paginated", ""];
    const OF: [&str; 5] = ["Request", "Notification", "Result", "Response", "Message"];
    let is_summary = |name: &str| {
        name.ends_with("ResultResponse")
            || OF.iter().any(|of| name.strip_suffix(of).is_some_and(|it| SUMMARIES.contains(&it)))
    };
    let types = pairs.types();
    let reached =
        pairs.all.iter().flat_map(|pair| pair.types).flat_map(|ty| [ty, types.resolve(ty)]);
    let reached: HashSet<_> = reached.filter_map(|ty| types[ty].name).collect();
    let names = types.schemas[NEW].definitions().iter().map(|definition| definition.name.as_str());
    let unused: Vec<_> = names
        .filter(|name| !reached.contains(name) && !is_summary(name))
        .filter_map(|name| Some((name, [types.find(OLD, name)?, types.find(NEW, name)?])))
        .collect();
    unused.into_iter().map(|(name, types)| (name, pairs.root(types))).collect()
}

/// `root` and the pairs inside it, as far as they have an edit in them.
fn changed_within(pairs: &Pairs, changed: &[bool], root: PairId) -> Vec<PairId> {
    let (mut found, mut seen) = (vec![root], HashSet::from([root]));
    let mut next = 0;
    while let Some(&id) = found.get(next) {
        let inside = pairs.all[id].inside.iter().map(|(child, _)| *child);
        found.extend(inside.filter(|child| changed[*child] && seen.insert(*child)));
        next += 1;
    }
    found
}
