//! Edits to `not`, `if`, dependencies and the other conditions.
//!
//! What a condition rules out can grow when a type inside it shrinks, so each is compared whole.

use crate::Kind;
use crate::pairs::{Edit, PairId, Pairs};
use crate::search::Step;
use crate::types::{Form, NEW, OLD, Rule, Ty};

impl<'s> Pairs<'s> {
    /// Whether either type has conditions, and is not merely one member of the other.
    pub(super) fn has_conditions(&self, pair: [Ty; 2]) -> bool {
        let types = self.types();
        let is_union = |ty: Ty| matches!(types[ty].form, Form::Union(_));
        [OLD, NEW].into_iter().any(|age| {
            matches!(types[pair[age]].form, Form::Refined(..))
                && (is_union(types.base(pair[age])) || !is_union(types.resolve(pair[1 - age])))
        })
    }

    /// Returns the types without their conditions.
    pub(super) fn compare_conditions(&mut self, id: PairId, pair: [Ty; 2]) -> [Ty; 2] {
        let [(old_base, mut old), (new_base, mut new)] =
            pair.map(|ty| match &self.types()[self.types().resolve(ty)].form {
                Form::Refined(base, rules) => (*base, rules.to_vec()),
                _ => (ty, Vec::new()),
            });
        let is_twin = |a: &Rule, b: &Rule| (a.keyword, a.property) == (b.keyword, b.property);
        old.retain(|rule| {
            let same = new.iter().position(|it| {
                is_twin(rule, it) && self.search.types.are_identical([rule.ty, it.ty])
            });
            same.map(|index| new.remove(index)).is_none()
        });
        for rule in old {
            match new.iter().position(|it| is_twin(&rule, it)).map(|index| new.remove(index)) {
                Some(twin) if rule.keyword == "allOf" => {
                    self.link(id, [rule.ty, twin.ty], [rule.ty, twin.ty].map(Step::Member));
                }
                Some(twin)
                    if rule.keyword != "oneOf" && self.search.are_equal([rule.ty, twin.ty]) => {}
                twin => self.condition(id, rule, [Some(rule.ty), twin.map(|it| it.ty)]),
            }
        }
        new.into_iter().for_each(|rule| self.condition(id, rule, [None, Some(rule.ty)]));
        [old_base, new_base]
    }

    fn condition(&mut self, id: PairId, rule: Rule, stated: [Option<Ty>; 2]) {
        let name = match rule.property {
            Some(property) => format!("dependency of `{property}`"),
            None => format!("`{}` condition", rule.keyword),
        };
        let (kind, summary) = match (rule.keyword, stated) {
            ("uniqueItems", [None, _]) => {
                (Kind::UniqueItemsChanged, "items must now be unique".into())
            }
            ("uniqueItems", _) => (Kind::UniqueItemsChanged, "items may now repeat".into()),
            ("oneOf", [None, _]) => (Kind::ConditionAdded, "must now match only one member".into()),
            ("oneOf", [_, None]) => {
                (Kind::ConditionRemoved, "may now match several members".into())
            }
            ("oneOf", _) => {
                (Kind::ConditionChanged, "the members of `oneOf` overlap differently".into())
            }
            (_, [None, _]) => (Kind::ConditionAdded, format!("new {name}")),
            (_, [_, None]) => (Kind::ConditionRemoved, format!("{name} removed")),
            _ => (Kind::ConditionChanged, format!("{name} changed")),
        };
        let detail = match kind {
            Kind::UniqueItemsChanged => stated[NEW].is_some().to_string(),
            _ => [Some(rule.keyword), rule.property]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join("."),
        };
        let mut edit = Edit {
            is_indirect: rule.keyword == "oneOf" && kind == Kind::ConditionChanged,
            ..self.edit(id, kind, summary).detail(detail)
        };
        for age in [OLD, NEW] {
            edit.shown_by.extend(stated[1 - age].map(|limit| (age, vec![Step::Outside(limit)])));
        }
        self.record(id, edit);
    }
}
