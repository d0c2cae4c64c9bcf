//! The small types that the items need: numbers within bounds, constants and constraints.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{RESERVED, literal, raw};
use crate::lower::names::{self, Namer};
use crate::lower::{Check, Model, Number};

pub(super) struct Scalars {
    namer: Namer,
    /// The name and source of each type, by what it expects.
    declared: BTreeMap<String, (String, String)>,
}

impl Scalars {
    pub fn new(model: &Model) -> Self {
        let markers = model.tools.iter().flatten().map(|tool| tool.marker.as_str());
        let taken: Vec<_> = model
            .items()
            .map(|item| item.name.as_str())
            .chain(markers)
            .chain(RESERVED.to_vec())
            .collect();
        Self { namer: Namer::reserving(&taken), declared: BTreeMap::new() }
    }

    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.declared.values().map(|(_, source)| source.as_str())
    }

    pub fn number(&mut self, number: &Number) -> String {
        let kind = if number.integer { "Integer" } else { "Number" };
        let word = |bound: f64| format!("{bound}").replace('-', "Minus").replace('.', "Point");
        const SAFE: f64 = 9_007_199_254_740_991.0;
        let (suffix, test) = match (number.minimum, number.maximum) {
            (None, None) => return kind.to_owned(),
            (Some(0.0), None) if number.integer => return "NonNegativeInteger".to_owned(),
            (Some(min), None) => (format!("From{}", word(min)), format!("it >= {min:?}")),
            (None, Some(max)) => (format!("UpTo{}", word(max)), format!("it <= {max:?}")),
            (Some(min), Some(max)) => (
                format!("From{}To{}", word(min), word(max)),
                format!("({min:?}..={max:?}).contains(&it)"),
            ),
        };
        let whole = if number.integer { "it.fract() == 0.0 && " } else { "" };
        let expected = expected_number(number);
        // zod gives every integer these bounds.
        let wish = match (number.minimum, number.maximum) {
            (Some(min), Some(SAFE)) if min == -SAFE => format!("Safe{kind}"),
            (Some(min), Some(SAFE)) => format!("Safe{kind}From{}", word(min)),
            _ => format!("{kind}{suffix}"),
        };
        self.declare(&wish, &expected, |name| {
            format!("number! {{\n    /// Holds {expected}.\n    {name}, {expected:?}, |it| {whole}{test}\n}}\n")
        })
    }

    pub fn constant(&mut self, value: &Value) -> String {
        let spelled = literal(value);
        self.declare(&format!("{}Literal", names::of_constant(value)), &spelled, |name| {
            let (head, rest) = match value.as_f64() {
                Some(it) => {
                    ("number", format!(", {spelled:?}, |it| it == {it:?}, default {spelled:?}"))
                }
                None => ("literal", format!(" = {spelled}")),
            };
            format!("{head}! {{\n    /// Always `{spelled}`.\n    {name}{rest}\n}}\n")
        })
    }

    pub fn constraint(&mut self, check: &Check) -> String {
        let json = raw(&check.json);
        self.declare(&check.name, &json, |name| {
            format!(
                "super::checks::constraint! {{\n    /// The constraint `{}`.\n    {name} = {json}\n}}\n",
                check.json
            )
        })
    }

    fn declare(&mut self, wish: &str, expected: &str, source: impl Fn(&str) -> String) -> String {
        let declared = self.declared.entry(expected.to_owned()).or_insert_with(|| {
            let name = self.namer.take(&[wish]);
            let source = source(&name);
            (name, source)
        });
        declared.0.clone()
    }
}

pub(super) fn expected_number(number: &Number) -> String {
    let kind = if number.integer { "an integer" } else { "a number" };
    match (number.minimum, number.maximum) {
        (None, None) => kind.to_owned(),
        (Some(min), None) => format!("{kind} of at least {min}"),
        (None, Some(max)) => format!("{kind} of at most {max}"),
        (Some(min), Some(max)) => format!("{kind} from {min} to {max}"),
    }
}
