//! Which items need which.

use std::collections::BTreeSet;

use super::{Item, ItemId, Kind, Model, Type};
use crate::Error;

impl Model {
    /// Keeps the named definitions and what they need, which for a request includes its results.
    /// With no names, keeps everything.
    pub fn only(mut self, names: &[String]) -> Result<Self, Error> {
        if names.is_empty() {
            return Ok(self);
        }
        let roots = names.iter().map(|name| self.find(name)).collect::<Result<Vec<_>, _>>()?;
        let needed = self.reach(roots, |item| {
            let methods = self.methods.iter().filter(|method| method.message == item.id);
            let results = methods.flat_map(|it| it.result.iter().chain(&it.interim_results));
            item.needs().into_iter().chain(results.copied()).collect()
        });
        self.selected.retain(|id| needed.contains(id));
        self.methods.retain(|method| needed.contains(&method.message));
        Ok(self)
    }

    fn find(&self, name: &str) -> Result<ItemId, Error> {
        let by_schema = self.items().find(|item| item.schema_name.as_deref() == Some(name));
        let found = by_schema.or_else(|| self.items().find(|item| item.name == name));
        found.map(|item| item.id).ok_or_else(|| Error::UnknownType {
            schema: self.label.clone(),
            name: name.to_owned(),
            closest: mcplumb_schema::closest(name, self.items().map(|item| item.name.as_str()))
                .map(str::to_owned),
        })
    }

    pub(super) fn has(&self, id: ItemId) -> bool {
        let name = &self.item(id).name;
        self.selected.binary_search_by(|each| self.item(*each).name.cmp(name)).is_ok()
    }

    /// Whether a value of this item can hold another.
    pub fn is_recursive(&self, id: ItemId) -> bool {
        self.reach(self.item(id).needs(), Item::needs).contains(&id)
    }

    /// Whether `ty` holds an `owner` with no array or map between them, so that a field or variant
    /// of `owner` with this type needs a pointer.
    pub fn embeds(&self, ty: &Type, owner: ItemId) -> bool {
        fn direct(ty: &Type) -> Option<ItemId> {
            match ty {
                Type::Named(id) => Some(*id),
                Type::Nullable(inner) => direct(inner),
                _ => None,
            }
        }
        let embedded = |item: &Item| match &item.kind {
            Kind::Struct(it) => it.fields.iter().filter_map(|field| direct(&field.ty)).collect(),
            _ => item.parts().into_iter().filter_map(direct).collect(),
        };
        self.reach(direct(ty).into_iter().collect(), embedded).contains(&owner)
    }

    /// The items to print, each after those that it needs, as far as recursion allows.
    pub fn items_in_dependency_order(&self) -> Vec<&Item> {
        let mut ordered = Vec::new();
        let mut seen = BTreeSet::new();
        let mut open: Vec<_> = self.selected.iter().rev().map(|id| (*id, false)).collect();
        while let Some((id, ready)) = open.pop() {
            if ready {
                ordered.push(self.item(id));
            } else if seen.insert(id) {
                open.push((id, true));
                open.extend(self.item(id).needs().into_iter().rev().map(|id| (id, false)));
            }
        }
        ordered
    }

    fn reach(
        &self,
        mut open: Vec<ItemId>,
        next: impl Fn(&Item) -> Vec<ItemId>,
    ) -> BTreeSet<ItemId> {
        let mut reached = BTreeSet::new();
        while let Some(id) = open.pop() {
            if reached.insert(id) {
                open.extend(next(self.item(id)));
            }
        }
        reached
    }
}

impl Item {
    fn needs(&self) -> Vec<ItemId> {
        self.parts().into_iter().filter_map(Type::mentions).collect()
    }
}
