//! How the Rust types of two schemas differ, and what stops users' code from compiling.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use mcplumb_schema::Schema;

use super::declare::{Body, Declaration, Declarations, variant_name};
use super::{RESERVED, literal, types};
use crate::lower::{Settings, lower};

/// How the generated Rust types differ.
#[derive(Debug)]
pub struct TypeDiff {
    /// Sorted by item. An item that changed in several ways is listed once for each.
    pub changes: Vec<TypeChange>,
    /// `types.rs` before.
    pub old_source: String,
    /// `types.rs` after.
    pub new_source: String,
}

#[derive(Debug)]
pub struct TypeChange {
    /// The Rust type's name.
    pub item: String,
    pub kind: TypeChangeKind,
    pub message: String,
    /// Whether code that uses the old types may stop compiling.
    pub breaking: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TypeChangeKind {
    Added,
    Removed,
    Changed,
}

impl TypeDiff {
    pub fn between(old: &Schema, new: &Schema) -> Self {
        let settings = Settings { reserved: RESERVED, ..Settings::default() };
        let (old, new) = (lower(old, settings), lower(new, settings));
        let (old, new) = (Declarations::of(&old), Declarations::of(&new));
        let mut changes = Vec::new();
        for name in old.items.keys().chain(new.items.keys()).collect::<BTreeSet<_>>() {
            let mut note = |kind, message, breaking| {
                changes.push(TypeChange { item: (*name).to_owned(), kind, message, breaking });
            };
            match (old.surface(name), new.surface(name)) {
                (Some(before), Some(after)) => {
                    for (message, breaking) in differences(&before, &after) {
                        note(TypeChangeKind::Changed, message, breaking);
                    }
                }
                (Some(it), None) => {
                    note(TypeChangeKind::Removed, format!("{} removed", it.form), true)
                }
                (None, Some(it)) => note(TypeChangeKind::Added, format!("new {}", it.form), false),
                (None, None) => {}
            }
        }
        Self { changes, old_source: types::print(&old), new_source: types::print(&new) }
    }

    /// How many items have a change of this kind.
    pub fn count(&self, kind: TypeChangeKind) -> usize {
        let of_kind = self.changes.iter().filter(|change| change.kind == kind);
        of_kind.map(|change| &change.item).collect::<BTreeSet<_>>().len()
    }

    pub fn breaking(&self) -> impl Iterator<Item = &TypeChange> {
        self.changes.iter().filter(|change| change.breaking)
    }
}

impl fmt::Display for TypeChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`: {}", self.item, self.message)
    }
}

/// What users' code can see of an item.
struct Surface {
    form: &'static str,
    /// By name, such as ``field `total` ``.
    members: BTreeMap<String, Member>,
    /// The constructor's parameters.
    arguments: Vec<String>,
}

struct Member {
    /// Its type or value, as written.
    shown: String,
    /// What the compiler tells apart: the type without aliases.
    compiled: String,
    /// Whether code must mention it: a constructor's argument, or an arm of a `match`.
    demanded: bool,
}

impl Declarations<'_> {
    fn surface(&self, name: &str) -> Option<Surface> {
        let Declaration { item, body } = self.items.get(name)?;
        let (mut members, mut arguments) = (BTreeMap::new(), Vec::new());
        let mut add = |name: String, ty: &str, shown: Option<String>, demanded| {
            let shown = shown.unwrap_or_else(|| ty.to_owned());
            members.insert(name, Member { shown, compiled: self.canonical(ty), demanded });
        };
        let form = match body {
            Body::Alias(target) | Body::Newtype(target) => {
                add("target".to_owned(), target, None, true);
                if matches!(body, Body::Alias(_)) { "alias" } else { "tuple struct" }
            }
            Body::Enum(cases) => {
                for case in *cases {
                    let name = format!("variant `{}`", variant_name(&case.name));
                    add(name, "", Some(format!("{:?}", case.value)), true);
                }
                "enum"
            }
            Body::Union(_, variants) => {
                variants
                    .iter()
                    .for_each(|it| add(format!("variant `{}`", it.name), &it.ty, None, true));
                "enum"
            }
            Body::Struct(object) => {
                for (field, value) in &object.constants {
                    let name = format!("constant `{}`", field.source.name.to_uppercase());
                    add(name, &field.ty, Some(literal(value)), false);
                }
                for field in &object.fields {
                    add(format!("field `{}`", field.name), &field.ty, None, field.is_argument);
                    arguments.extend(field.is_argument.then(|| field.name.clone()));
                }
                object
                    .extra
                    .iter()
                    .for_each(|(name, ty)| add(format!("field `{name}`"), ty, None, false));
                if let Some(result) = types::method_of(self.model, item).and_then(|it| it.result) {
                    add("result type".to_owned(), &self.model.item(result).name, None, false);
                }
                "struct"
            }
        };
        Some(Surface { form, members, arguments })
    }
}

/// Each difference in words, and whether it breaks.
fn differences(old: &Surface, new: &Surface) -> Vec<(String, bool)> {
    if old.form != new.form {
        return vec![(format!("changed from {} to {}", old.form, new.form), true)];
    }
    let names: BTreeSet<_> = old.members.keys().chain(new.members.keys()).collect();
    let differences =
        names.into_iter().filter_map(|name| match (old.members.get(name), new.members.get(name)) {
            (Some(old), Some(new)) if old.shown != new.shown => Some((
                format!("{name} changed from `{}` to `{}`", old.shown, new.shown),
                old.compiled != new.compiled,
            )),
            (Some(old), Some(new)) if old.compiled != new.compiled => Some((
                format!("{name} changed from `{}` to `{}`", old.compiled, new.compiled),
                true,
            )),
            (Some(_), None) => Some((format!("{name} removed"), true)),
            (None, Some(new)) => {
                let required =
                    if new.demanded && name.starts_with("field") { "required " } else { "" };
                Some((format!("new {required}{name}"), new.demanded))
            }
            _ => None,
        });
    let kept = |of: &Surface, other: &Surface| -> Vec<String> {
        of.arguments.iter().filter(|name| other.arguments.contains(name)).cloned().collect()
    };
    let reordered = (kept(old, new) != kept(new, old))
        .then(|| (format!("`new` now takes `{}`", new.arguments.join(", ")), true));
    differences.chain(reordered).collect()
}
