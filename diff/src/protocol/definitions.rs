//! The definitions that no message of both schemas uses.

use foldhash::HashSet;
use mcplumb_schema::{Schema, Side};

use super::route::Route;
use crate::pairs::{Edit, PairId, Pairs};
use crate::types::{NEW, OLD, Ty};
use crate::{ANY_METHOD, Kind, Place};

/// Each side declares these, whichever message carries them in a revision.
const CAPABILITIES: [(&str, Side); 2] =
    [("ClientCapabilities", Side::Client), ("ServerCapabilities", Side::Server)];

/// The routes of the definitions that are compared in their own right.
pub(super) fn routes<'s>(pairs: &mut Pairs<'s>) -> Vec<Route<'s>> {
    let schemas = pairs.types().schemas;
    let mut routes = Vec::new();
    for (name, types) in unreached(pairs) {
        if let Some((_, sender)) = CAPABILITIES.iter().find(|(each, _)| *each == name) {
            let pair = pairs.root(types);
            routes.push(Route::new(pairs, ANY_METHOD, *sender, pair));
        }
    }
    if !schemas.iter().any(|it| it.is_extension() || it.methods().is_empty()) {
        return routes;
    }
    let mut found = Vec::new();
    if let [Some(old), Some(new)] = schemas.map(Schema::root) {
        found.push([(OLD, old), (NEW, new)].map(|(age, it)| pairs.types().definition(age, it.id)));
    }
    found.extend(unreached(pairs).into_iter().map(|(_, types)| types));
    let mut found: Vec<_> = found.into_iter().map(|types| pairs.root(types)).collect();
    found.dedup();
    if schemas.iter().all(|schema| schema.methods().is_empty()) {
        found.extend(lone_definitions(pairs));
    }
    // Nothing says who sends these, so either side may.
    for sender in [Side::Client, Side::Server] {
        routes.extend(found.iter().map(|pair| Route::new(pairs, ANY_METHOD, sender, *pair)));
    }
    routes
}

/// The definitions that only one schema has, unless they were renamed, extracted or inlined.
fn lone_definitions(pairs: &mut Pairs) -> Vec<PairId> {
    let mut found = Vec::new();
    for age in [OLD, NEW] {
        let types = pairs.types();
        let reached =
            pairs.all.iter().flat_map(|pair| [pair.types[age], types.resolve(pair.types[age])]);
        let reached: HashSet<_> = reached.collect();
        for definition in types.schemas[age].definitions() {
            let (name, ty) = (&definition.name, pairs.types().definition(age, definition.id));
            if pairs.types().find(1 - age, name).is_some() || reached.contains(&ty) {
                continue;
            }
            let pointer = if age == NEW { definition.node.pointer.clone() } else { String::new() };
            let place = Place { name: name.clone(), pointer };
            found.push(match age {
                NEW => pairs.lone(
                    [Ty::NEVER; 2],
                    Edit::new(Kind::DefinitionAdded, place, name, "new definition"),
                ),
                _ => {
                    let edit =
                        Edit::new(Kind::DefinitionRemoved, place, name, "definition removed");
                    let edit = Edit { is_unannounced: pairs.is_unannounced(ty), ..edit };
                    pairs.lone([ty, Ty::NEVER], edit.shown_by(OLD, []))
                }
            });
        }
    }
    found
}

/// Pairs the definitions that are left, so that a change to one can at least be mentioned.
pub(super) fn unused<'s>(pairs: &mut Pairs<'s>) -> Vec<(&'s str, PairId)> {
    unreached(pairs).into_iter().map(|(name, types)| (name, pairs.root(types))).collect()
}

/// The definitions that both schemas have and that no route has reached.
fn unreached<'s>(pairs: &Pairs<'s>) -> Vec<(&'s str, [Ty; 2])> {
    // These restate what the methods and their envelopes say.
    const SUMMARIES: [&str; 6] = ["Client", "Server", "Input", "JSONRPC", "Paginated", ""];
    const OF: [&str; 5] = ["Request", "Notification", "Result", "Response", "Message"];
    let types = pairs.types();
    let has_methods = types.schemas.iter().all(|schema| !schema.methods().is_empty());
    let is_summary = |name: &str| {
        name.ends_with("ResultResponse")
            || OF.iter().any(|of| name.strip_suffix(of).is_some_and(|it| SUMMARIES.contains(&it)))
    };
    let reached =
        pairs.all.iter().flat_map(|pair| pair.types).flat_map(|ty| [ty, types.resolve(ty)]);
    let reached: HashSet<_> = reached.filter_map(|ty| types[ty].name).collect();
    let names = types.schemas[NEW].definitions().iter().map(|definition| definition.name.as_str());
    names
        .filter(|name| !(reached.contains(name) || has_methods && is_summary(name)))
        .filter_map(|name| Some((name, [types.find(OLD, name)?, types.find(NEW, name)?])))
        .collect()
}
