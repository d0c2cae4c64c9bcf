//! Which items need which.

use std::collections::BTreeSet;

use super::{Item, ItemId, Kind, Model, Type};
use crate::Error;

impl Model {
    /// Keeps the named definitions and what they need, which for a request includes its results.
    /// The name of a tool stands for its arguments and its result.
    /// With no names, keeps everything.
    pub fn only(mut self, names: &[String]) -> Result<Self, Error> {
        if names.is_empty() {
            return Ok(self);
        }
        let mut roots = Vec::new();
        for name in names {
            match self.tools.iter().flatten().find(|tool| tool.name == *name) {
                Some(tool) => roots.extend(tool.result.iter().chain([&tool.arguments])),
                None => roots.push(self.find(name)?),
            }
        }
        let mut needed = BTreeSet::new();
        postorder(&roots, &mut needed, |id| {
            let methods = self.methods.iter().filter(|method| method.message == id);
            let results = methods.flat_map(|it| it.result.iter().chain(&it.interim_results));
            self.item(id).needs().into_iter().chain(results.copied()).collect()
        });
        self.rpc = None;
        self.selected.retain(|id| needed.contains(id));
        self.methods.retain(|method| needed.contains(&method.message));
        if let Some(tools) = &mut self.tools {
            tools
                .retain(|it| it.result.iter().chain([&it.arguments]).all(|id| needed.contains(id)));
        }
        Ok(self)
    }

    fn find(&self, name: &str) -> Result<ItemId, Error> {
        let by_schema = self.items().find(|item| item.schema_name.as_deref() == Some(name));
        let found = by_schema.or_else(|| self.items().find(|item| item.name == name));
        let tools = self.tools.iter().flatten().map(|tool| tool.name.as_str());
        let known = self.items().map(|item| item.name.as_str()).chain(tools);
        found.map(|item| item.id).ok_or_else(|| Error::UnknownType {
            schema: self.label.clone(),
            name: name.to_owned(),
            closest: mcplumb_schema::closest(name, known).map(str::to_owned),
        })
    }

    pub(super) fn has(&self, id: ItemId) -> bool {
        let name = &self.item(id).name;
        self.selected.binary_search_by(|each| self.item(*each).name.cmp(name)).is_ok()
    }

    /// Whether a value of this item can hold another.
    pub fn is_recursive(&self, id: ItemId) -> bool {
        let component = &self.cycles.mentioning;
        self.item(id).needs().iter().any(|needed| component[needed.0] == component[id.0])
    }

    /// Whether `ty`, the type of a field or variant of `owner`, holds an `owner` with no array or
    /// map between them, so that it needs a pointer.
    pub fn embeds(&self, ty: &Type, owner: ItemId) -> bool {
        let component = &self.cycles.embedding;
        ty.embedded().is_some_and(|id| component[id.0] == component[owner.0])
    }

    /// The items to print, each after those that it needs, as far as recursion allows.
    pub fn items_in_dependency_order(&self) -> Vec<&Item> {
        let ordered = postorder(&self.selected, &mut BTreeSet::new(), |id| self.item(id).needs());
        ordered.into_iter().map(|id| self.item(id)).collect()
    }
}

/// The strongly connected component of each item, in two graphs.
#[derive(Debug, Default)]
pub(super) struct Cycles {
    mentioning: Vec<ItemId>,
    embedding: Vec<ItemId>,
}

impl Cycles {
    pub fn of(items: &[Item]) -> Self {
        let embedded = |item: &Item| match &item.kind {
            Kind::Struct(it) => it.fields.iter().filter_map(|field| field.ty.embedded()).collect(),
            _ => item.parts().into_iter().filter_map(Type::embedded).collect(),
        };
        Self { mentioning: components(items, Item::needs), embedding: components(items, embedded) }
    }
}

/// Kosaraju's algorithm. A component is known by one of its items.
fn components(items: &[Item], next: impl Fn(&Item) -> Vec<ItemId>) -> Vec<ItemId> {
    let mut component: Vec<_> = items.iter().map(|item| item.id).collect();
    let mut previous = vec![Vec::new(); items.len()];
    for item in items {
        next(item).into_iter().for_each(|id| previous[id.0].push(item.id));
    }
    let order = postorder(&component, &mut BTreeSet::new(), |id| next(&items[id.0]));
    let mut seen = BTreeSet::new();
    for root in order.into_iter().rev() {
        for member in postorder(&[root], &mut seen, |id| previous[id.0].clone()) {
            component[member.0] = root;
        }
    }
    component
}

/// The items not yet `seen` that `roots` lead to, each after those that it leads to.
fn postorder(
    roots: &[ItemId],
    seen: &mut BTreeSet<ItemId>,
    next: impl Fn(ItemId) -> Vec<ItemId>,
) -> Vec<ItemId> {
    let mut ordered = Vec::new();
    let mut open: Vec<_> = roots.iter().rev().map(|id| (*id, false)).collect();
    while let Some((id, ready)) = open.pop() {
        if ready {
            ordered.push(id);
        } else if seen.insert(id) {
            open.push((id, true));
            open.extend(next(id).into_iter().rev().map(|id| (id, false)));
        }
    }
    ordered
}

impl Type {
    fn embedded(&self) -> Option<ItemId> {
        match self {
            Self::Named(id) => Some(*id),
            Self::Nullable(inner) | Self::Checked(inner, _) => inner.embedded(),
            _ => None,
        }
    }
}

impl Item {
    fn needs(&self) -> Vec<ItemId> {
        self.parts().into_iter().filter_map(Type::mentions).collect()
    }
}
