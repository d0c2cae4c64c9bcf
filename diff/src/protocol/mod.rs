//! Compares two versions of the protocol, or of any other schema.

mod definitions;
mod envelope;
mod results;
mod route;
mod routes;
mod witness;

use std::collections::BTreeSet;

use foldhash::HashSet;
use mcplumb_schema::Schema;

use crate::Diff;
use crate::blame::{Blame, Scope};
use crate::causes::Causes;
use crate::pairs::{Pairs, Subject};
use crate::search::Search;
use crate::types::{NEW, OLD, Types};

/// Compares what two schemas put on the wire, method by method and in both directions. Schemas
/// without methods, and the rest of an extension, are compared definition by definition.
pub fn compare(old: &Schema, new: &Schema) -> Diff {
    let search = Search::new(Types::new([old, new]), Default::default());
    let mut pairs = Pairs::new(search, Subject::Protocol);
    let mut routes = routes::all(&mut pairs);
    let of_messages = routes.len();
    routes.extend(definitions::routes(&mut pairs));
    let unused = definitions::unused(&mut pairs);
    pairs.finish();
    let definitions: HashSet<_> = routes[of_messages..].iter().map(|route| route.pair).collect();
    let mut causes = Causes::default();
    for (index, route) in routes.iter().enumerate() {
        let scope =
            Scope::new(&pairs, route.pair, |id| index >= of_messages && definitions.contains(&id));
        for edit in scope.edits(&pairs) {
            causes.reach(pairs.edit_at(edit), route.method);
        }
        for sender in [OLD, NEW] {
            let accepted = route.accepted[1 - sender];
            for (edit, found) in
                (Blame { pairs: &mut pairs, scope: &scope, sender, accepted }).run()
            {
                let outcome = witness::outcome(&pairs, route, sender, found);
                causes.reach(pairs.edit_at(edit), route.method).add(outcome);
            }
        }
    }
    let is_news = |edit| !causes.has(pairs.edit_at(edit));
    let unused = unused.into_iter().filter(|(_, root)| {
        Scope::new(&pairs, *root, |_| false).edits(&pairs).into_iter().any(is_news)
    });
    Diff {
        old: old.label().to_owned(),
        new: new.label().to_owned(),
        descriptions: pairs.reworded.values().cloned().collect(),
        unused_definitions_changed: unused.map(|(name, _)| name.to_owned()).collect(),
        unlinked_definitions: unlinked(new)
            .difference(&unlinked(old))
            .map(|&it| it.into())
            .collect(),
        changes: causes.into_changes("types"),
        release: None,
    }
}

/// The messages that nobody sends, and the results that answer nothing.
fn unlinked(schema: &Schema) -> BTreeSet<&str> {
    let unsent = schema.messages().filter(|(method, _)| schema.method(method).is_none());
    let all = unsent.map(|(_, message)| message).chain(results::unclaimed(schema));
    all.map(|definition| definition.name.as_str()).collect()
}
