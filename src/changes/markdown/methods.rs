//! Describes a new method: who sends it, its parameters, its result and their new types.

use std::collections::{HashSet, VecDeque};
use std::io::{self, Write};

use mcplumb_schema::{DefId, Method, MethodKind, Node, Object, Schema, Shape};

use crate::changes::listed;
use crate::markdown::{cell, code, inline, prose};

/// Such as `` `ping`: a request from the client ``.
pub fn title(method: &Method) -> String {
    let kind = match method.kind {
        MethodKind::Request => "a request",
        MethodKind::Notification => "a notification",
        MethodKind::InputRequest => "an input request",
    };
    let senders: Vec<_> = method.senders.iter().map(|side| side.name()).collect();
    format!("`{}`: {kind} from the {}", method.name, senders.join(" or the "))
}

/// Describes each new type once, under the first method that uses it.
pub struct Describer<'a> {
    old: &'a Schema,
    new: &'a Schema,
    /// The new definitions that have been named, and are still to be described.
    queue: VecDeque<DefId>,
    seen: HashSet<DefId>,
}

impl<'a> Describer<'a> {
    pub fn new([old, new]: [&'a Schema; 2]) -> Self {
        Self { old, new, queue: VecDeque::new(), seen: HashSet::new() }
    }

    pub fn write(&mut self, out: &mut impl Write, method: &Method) -> io::Result<()> {
        let new = self.new;
        let message = &new.definition(method.definition).node;
        if let Some(description) = &message.description {
            // A quotation keeps a description that starts like a list or a rule in its place.
            writeln!(out, "> {}\n", prose(description))?;
        }
        if let Some(params) = new.object(message).and_then(|it| it.property("params")) {
            let heading = if params.required { "Parameters" } else { "Optional parameters" };
            self.describe(out, heading, &params.node)?;
        }
        if let Some(result) = method.result {
            let heading = format!("Result `{}`", new.definition(result).name);
            self.seen.insert(result);
            self.describe(out, &heading, &new.definition(result).node)?;
        }
        if !method.interim_results.is_empty() {
            let names = method.interim_results.iter().map(|id| format!("`{}`", self.name(*id)));
            writeln!(
                out,
                "{}\n",
                inline(&format!("It may also be answered by {}.", listed(names)))
            )?;
        }
        while let Some(id) = self.queue.pop_front() {
            let definition = new.definition(id);
            self.describe(out, &format!("New type `{}`", definition.name), &definition.node)?;
        }
        Ok(())
    }

    fn describe(&mut self, out: &mut impl Write, heading: &str, node: &'a Node) -> io::Result<()> {
        let heading = inline(heading);
        let Some(object) = self.new.object(node).filter(|it| !it.properties.is_empty()) else {
            return writeln!(out, "**{heading}**: {}\n", code(&self.label(node)));
        };
        writeln!(out, "**{heading}**\n\n| Property | Type | Required | Description |")?;
        writeln!(out, "| --- | --- | --- | --- |")?;
        self.rows(out, "", object)?;
        writeln!(out)
    }

    /// An object without a name of its own is described under its property.
    fn rows(&mut self, out: &mut impl Write, prefix: &str, object: &'a Object) -> io::Result<()> {
        for property in &object.properties {
            let (name, node) = (format!("{prefix}{}", property.name), &property.node);
            let required = if property.required { "yes" } else { "no" };
            let description = prose(node.description.as_deref().unwrap_or_default());
            let cells = [&code(&name), &code(&self.label(node)), required, &description].map(cell);
            writeln!(out, "| {} |", cells.join(" | "))?;
            match &node.shape {
                Shape::Object(inner) => self.rows(out, &format!("{name}."), inner)?,
                Shape::Array(array) => {
                    if let Shape::Object(inner) = &array.items.shape {
                        self.rows(out, &format!("{name}[]."), inner)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A type in the notation of TypeScript, which the specification uses.
    fn label(&mut self, node: &'a Node) -> String {
        match &node.shape {
            Shape::Any => "any".to_owned(),
            Shape::Never => "never".to_owned(),
            Shape::Null => "null".to_owned(),
            Shape::Boolean => "boolean".to_owned(),
            Shape::Number(number) => if number.integer { "integer" } else { "number" }.to_owned(),
            Shape::String { .. } => "string".to_owned(),
            Shape::Literals(values) => alternatives(values.iter().map(ToString::to_string)),
            Shape::Array(array) => match self.label(&array.items) {
                items if items.contains(" | ") => format!("({items})[]"),
                items => format!("{items}[]"),
            },
            Shape::Object(object) => match object.additional.shape {
                Shape::Any | Shape::Never => "object".to_owned(),
                _ => format!("Record<string, {}>", self.label(&object.additional)),
            },
            Shape::Refined(refined) => self.label(&refined.base),
            Shape::Union(members) | Shape::OneOf(members) => {
                alternatives(members.iter().map(|it| self.label(it)))
            }
            Shape::Ref(id) => self.name(*id).to_owned(),
        }
    }

    fn name(&mut self, id: DefId) -> &'a str {
        let name = &self.new.definition(id).name;
        if self.old.find(name).is_none() && self.seen.insert(id) {
            self.queue.push_back(id);
        }
        name
    }
}

fn alternatives(labels: impl Iterator<Item = String>) -> String {
    labels.collect::<Vec<_>>().join(" | ")
}
