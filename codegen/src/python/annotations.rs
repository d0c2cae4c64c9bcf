//! Spells types, and notes what they need imported.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::layout::{Code, call, enclosed, json_literal, list, literal, number, quoted, row};
use crate::lower::{Check, Item, Kind, Model, Rule, Type, Union};

pub struct Annotations<'a> {
    model: &'a Model,
    pub imports: BTreeSet<&'static str>,
}

impl<'a> Annotations<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, imports: BTreeSet::new() }
    }

    pub fn import(&mut self, name: &'static str) -> &'static str {
        self.imports.insert(name);
        name
    }

    pub fn of(&mut self, ty: &Type) -> Code {
        match ty {
            Type::Any => self.import("Any").into(),
            Type::Never => self.import("NoValue").into(),
            Type::Null => "None".into(),
            Type::Boolean => self.import("StrictBool").into(),
            Type::String => "str".into(),
            Type::Number(it) => {
                let kind = self.import(if it.integer { "JsonInteger" } else { "JsonNumber" });
                let bounds = [("minimum", it.minimum), ("maximum", it.maximum)].into_iter();
                let bounds = bounds.filter_map(|(key, it)| Some(format!("{key}={}", number(it?))));
                self.constrained(kind.into(), "Within", bounds.collect())
            }
            Type::Constant(value) => self.constant(value),
            Type::Array { items, max_items } => {
                let list = enclosed("list[", self.of(items), "]");
                self.constrained(
                    list,
                    "Field",
                    max_items.iter().map(|it| format!("max_length={it}")).collect(),
                )
            }
            Type::Map(values) => list("dict[", vec!["str".into(), self.of(values)], "]"),
            Type::Nullable(inner) => Code::Alternatives(vec![self.of(inner), "None".into()]),
            Type::Checked(inner, check) => {
                let inner = self.of(inner);
                self.checked(inner, check)
            }
            Type::Named(id) => match renaming_in_cycle(self.model, self.model.item(*id)) {
                Some(target) => self.of(target),
                None => (&self.model.item(*id).name).into(),
            },
        }
    }

    fn checked(&mut self, ty: Code, check: &Check) -> Code {
        self.constrained(ty, "Checked", vec![json_literal(&check.json)])
    }

    fn constant(&mut self, value: &Value) -> Code {
        let ty = match value.is_f64() {
            true => "float".into(),
            false => self.generic("Literal", scalar(value).into()),
        };
        if value.is_string() {
            return ty;
        }
        let exactly = call(self.import("Exactly"), vec![scalar(value).into()]);
        self.annotated(ty, exactly)
    }

    pub fn union(&mut self, union: &Union, check: Option<&Check>) -> Code {
        let members = self.members(union);
        let mut rules: Vec<_> = union.rules(self.model).iter().map(|it| self.rule(it)).collect();
        rules.extend(union.discriminator().map(|key| row!["discriminator=", quoted(key)]));
        let picker = call(self.import("OneOf"), rules);
        let ty = self.annotated(members, picker);
        check.into_iter().fold(ty, |ty, check| self.checked(ty, check))
    }

    /// As ruff wants them: the strings in one `Literal`, and `None` last.
    fn members(&mut self, union: &Union) -> Code {
        let (mut members, mut strings, mut null) = (Vec::new(), Vec::new(), None);
        for variant in &union.variants {
            match &variant.ty {
                Type::Constant(Value::String(text)) => strings.push(quoted(text).into()),
                Type::Null => null = Some(self.of(&Type::Null)),
                other => members.push(self.of(other)),
            }
        }
        if !strings.is_empty() {
            members.push(self.literal(strings));
        }
        members.extend(null);
        Code::Alternatives(members)
    }

    fn rule(&mut self, rule: &Rule) -> Code {
        let member = self.of(&rule.variant.ty);
        if rule.tag.or(rule.hint).is_none() {
            return member;
        }
        let mut arguments = vec![member];
        arguments.extend(rule.tag.map(|tag| row!["tag=", quoted(tag)]));
        arguments.extend(rule.hint.map(|key| row!["has=", quoted(key)]));
        call(self.import("When"), arguments)
    }

    pub fn literal(&mut self, values: Vec<Code>) -> Code {
        list(format!("{}[", self.import("Literal")), values, "]")
    }

    pub fn generic(&mut self, name: &'static str, argument: Code) -> Code {
        enclosed(format!("{}[", self.import(name)), argument, "]")
    }

    /// `ty`, with any `settings` as the arguments of a `Field`.
    pub fn constrained(&mut self, ty: Code, by: &'static str, settings: Vec<String>) -> Code {
        if settings.is_empty() {
            return ty;
        }
        let note = call(self.import(by), settings.into_iter().map(Code::from).collect());
        self.annotated(ty, note)
    }

    fn annotated(&mut self, ty: Code, note: Code) -> Code {
        list(format!("{}[", self.import("Annotated")), vec![ty, note], "]")
    }
}

/// What `item` is only another name for, if that mentions `item` again. Such a name is left out of
/// the cycle, because it crashes pydantic 2.12.
pub fn renaming_in_cycle<'a>(model: &Model, item: &'a Item) -> Option<&'a Type> {
    match &item.kind {
        Kind::Alias(target @ Type::Named(_)) if model.is_recursive(item.id) => Some(target),
        _ => None,
    }
}

pub fn scalar(value: &Value) -> String {
    match value {
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        other => literal(other),
    }
}
