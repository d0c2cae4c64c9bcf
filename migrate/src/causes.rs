//! Finds the schema change behind a rejected token.

use std::borrow::Cow;

use mcplumb_diff::{Change, Kind};
use mcplumb_lint::Cause;
use mcplumb_lint::fit::Fit;
use mcplumb_lint::validate::{Constraint, Mismatch, Problem, Role};
use mcplumb_scan::json::{self, Json};

use crate::target::Changes;

pub(crate) fn of_change(change: &Change) -> Cause {
    Cause { id: change.id.clone(), message: change.message.clone() }
}

/// A definition that a walk gave to a value around the token.
struct Holder<'a> {
    name: &'a str,
    /// How many steps the value is from the message.
    depth: usize,
}

/// The innermost change around a mismatch. `fits` are those of today's revision and of the target.
pub(crate) fn find<'c, 'a>(
    mismatch: &Mismatch<'a>,
    root: Json<'a>,
    changes: &'c Changes,
    fits: [&Fit<'a>; 2],
) -> Option<&'c Change> {
    let (mut path, values) = descend(root, mismatch.at);
    if let Problem::Missing(property) = mismatch.problem {
        path.push(Some(property.name.as_str().into()));
    }
    let [today, target] = fits.map(|Fit { schema, walk }| {
        let holders = walk.roles.iter().filter_map(|(role, value)| {
            let Role::Definition(id) = role else { return None };
            let depth = values.iter().position(|it| it.same(*value))?;
            Some(Holder { name: &schema.schema.definition(*id).name, depth })
        });
        holders.collect::<Vec<_>>()
    });
    let changes = changes.within(target.iter().map(|holder| holder.name));
    (0..=path.len()).rev().find_map(|end| {
        let is_here = |change: &&Change| {
            change.places.iter().any(|place| {
                let mut holders = target.iter().filter(|holder| holder.depth <= end);
                holders.any(|holder| names(&place.name, holder.name, &path[holder.depth..end]))
            })
        };
        let rank = |change: &&Change| {
            let is_this_member = |holder: &Holder| {
                holder.depth == end && change.id.rsplit(':').next() == Some(holder.name)
            };
            let breaks_target = change.breaks.iter().any(|proof| !proof.receiver.is_old());
            (breaks_target, today.iter().any(is_this_member))
        };
        let is_token = end == path.len();
        changes
            .iter()
            .copied()
            .filter(|it| may_cause(it.kind, mismatch, is_token))
            .filter(is_here)
            .max_by_key(rank)
    })
}

/// Whether a change of this kind can be why, if it is at the token itself or else around it.
fn may_cause(kind: Kind, mismatch: &Mismatch<'_>, is_token: bool) -> bool {
    let is_too_small = |range: &mcplumb_schema::Number| {
        mcplumb_schema::Decimal::parse(mismatch.at.raw()).is_some_and(|it| range.is_too_small(&it))
    };
    match (kind, &mismatch.problem) {
        (Kind::VariantRemoved | Kind::TypeNarrowed | Kind::TypeChanged, _) => true,
        (Kind::PropertyAdded | Kind::ObjectClosed | Kind::MethodRemoved, _) => true,
        (Kind::RequiredPropertyAdded | Kind::ConditionAdded | Kind::ConditionChanged, _) => true,
        (Kind::UniqueItemsChanged, Problem::Violates(Constraint::Unique))
        | (Kind::PropertyNamesChanged, Problem::Violates(Constraint::PropertyName(_))) => true,
        _ if !is_token => false,
        (Kind::PropertyMadeRequired, Problem::Missing(_))
        | (Kind::PropertyRemoved | Kind::RequiredPropertyRemoved, _)
        | (Kind::ValueRemoved | Kind::ValueChanged, Problem::NotAmong(_))
        | (Kind::MaxItemsChanged, Problem::TooManyItems(_)) => true,
        (Kind::MultipleOfChanged, Problem::OutOfRange(_)) => true,
        (
            Kind::MinLengthChanged | Kind::MaxLengthChanged | Kind::MinItemsChanged,
            Problem::Violates(it),
        )
        | (Kind::MinPropertiesChanged | Kind::MaxPropertiesChanged, Problem::Violates(it)) => {
            matches!(it, Constraint::Size { .. })
        }
        (Kind::PatternChanged, Problem::Violates(Constraint::Pattern(_))) => true,
        (Kind::MinimumChanged, Problem::OutOfRange(range)) => is_too_small(range),
        (Kind::MaximumChanged, Problem::OutOfRange(range)) => !is_too_small(range),
        _ => false,
    }
}

/// The steps from `root` to `token`, each a key or `None` for an item, and the values on the way.
fn descend<'a>(root: Json<'a>, token: Json<'a>) -> (Vec<Option<Cow<'a, str>>>, Vec<Json<'a>>) {
    let (mut path, mut values) = (Vec::new(), vec![root]);
    let mut value = root;
    let is_past = |inner: &Json<'_>| inner.span().end > token.span().start;
    while !value.same(token) {
        let inner = match value.kind() {
            json::Kind::Array => value.items().find(is_past).map(|item| (None, item)),
            _ => (value.members().find(|(_, member)| is_past(member)))
                .map(|(key, member)| (key.as_str(), member)),
        };
        let Some((step, inner)) = inner else { break };
        path.push(step);
        values.push(inner);
        value = inner;
        // The token is this member's key.
        if token.span().start < inner.span().start {
            break;
        }
    }
    (path, values)
}

/// Whether a place such as `Tool.icons[]` is `definition` followed by `path`.
fn names(place: &str, definition: &str, path: &[Option<Cow<'_, str>>]) -> bool {
    let rest = place.strip_prefix(definition).and_then(|rest| {
        path.iter().try_fold(rest, |rest, step| match step {
            None => rest.strip_prefix("[]"),
            Some(key) => {
                let rest = rest.strip_prefix('.')?;
                rest.strip_prefix('*').or(rest.strip_prefix(&**key))
            }
        })
    });
    rest == Some("")
}
