//! `schemas.ts`: a zod schema for each item, which the compiler checks against its type.

use std::collections::BTreeSet;

use super::{page, property};
use crate::layout::{Code, Page, block, call, json_literal, list, literal, number, quoted, row};
use crate::lower::{Check, Item, ItemId, Kind, Method, Model, Struct, Tool, Type, Union};

pub fn print(model: &Model) -> String {
    let mut printer = Printer { model, declared: BTreeSet::new(), helpers: BTreeSet::new() };
    let mut body = page();
    body.text.clear();
    for item in model.items_in_dependency_order() {
        body.blank();
        printer.item(item, &mut body);
    }
    body.blank();
    if let Some(tools) = &model.tools {
        body.line(0, "/** The schemas of each tool's arguments and structured content. */");
        let tools = tools.iter().map(|tool| printer.tool(tool)).collect();
        body.line(0, block("export const tools = {", tools, "} as const;"));
    } else {
        body.line(0, "/** The schemas of each method's message, and of what may answer it. */");
        let methods = model.methods.iter().map(|method| printer.method(method)).collect();
        body.line(0, block("export const methods = {", methods, "} as const;"));
    }
    imports(model, &body.text, printer.helpers.into_iter().collect()) + &body.text
}

/// A small selection may not need them all, and `noUnusedLocals` refuses those left over.
fn imports(model: &Model, body: &str, helpers: Vec<&str>) -> String {
    let mut page = page();
    page.blank();
    if body.contains("z.") {
        page.line(0, r#"import * as z from "zod";"#);
    }
    if model.checks().next().is_some() {
        let more = if model.checks().any(has_references) { ", references" } else { "" };
        page.line(0, format!(r#"import {{ checked{more} }} from "./checks.js";"#));
    }
    if body.contains("<t.") {
        page.line(0, r#"import type * as t from "./index.js";"#);
    }
    let import = format!(r#"import {{ {} }} from "./runtime.js";"#, helpers.join(", "));
    if !page.fits(0, import.len()) {
        let helpers = helpers.into_iter().map(Code::from).collect();
        page.line(0, block("import {", helpers, r#"} from "./runtime.js";"#));
    } else if !helpers.is_empty() {
        page.line(0, import);
    }
    page.text
}

/// A call whose last argument opens on the call's own line, if there is room.
fn hugging(function: &str, first: Option<Code>, last: Code) -> Code {
    let lead = first.iter().map(|first| first.on_one_line() + ", ").collect::<String>();
    let hugged = row![format!("{function}({lead}"), last.clone(), ")"];
    Code::Either(Box::new([hugged, call(function, first.into_iter().chain([last]).collect())]))
}

/// `key: value`. Prettier moves a name that is too long to the next line, unless the key is short.
fn entry(key: &str, value: Code) -> Code {
    match (property(key), value) {
        (key, Code::Text(name)) if key.len() > 4 && !name.contains('(') => {
            row![key, ":", Code::Hanging(name)]
        }
        (key, value) => row![key, ": ", value],
    }
}

fn checked(schema: Code, check: &Check) -> Code {
    let mut arguments = vec![schema, json_literal(&check.json).into()];
    arguments.extend(has_references(check).then(|| "references".into()));
    call("checked", arguments)
}

fn has_references(check: &Check) -> bool {
    check.json.contains(r#""$ref""#)
}

struct Printer<'a> {
    model: &'a Model,
    declared: BTreeSet<ItemId>,
    /// What the output imports from `runtime.ts`.
    helpers: BTreeSet<&'static str>,
}

impl Printer<'_> {
    fn item(&mut self, item: &Item, page: &mut Page) {
        let mut schema = match &item.kind {
            Kind::Struct(object) => self.object(&item.name, object),
            Kind::Enum(_) if item.is_open => "z.string()".into(),
            Kind::Enum(cases) => {
                let values = cases.iter().map(|case| quoted(&case.value).into());
                hugging("z.enum", None, list("[", values.collect(), "]"))
            }
            Kind::Union(union) => self.union(union),
            Kind::Alias(target) => self.schema(target),
        };
        if let Some(check) = &item.check {
            schema = checked(schema, check);
        }
        self.declared.insert(item.id);
        let (name, ty) = (self.name(item.id), format!("t.{}", item.name));
        if item.doc.deprecated {
            page.line(0, "/** @deprecated */");
        }
        let mut head = format!("export const {name} =");
        if self.model.is_recursive(item.id) {
            // The compiler cannot infer the type of a schema that mentions itself.
            let open = format!("export const {name}: z.ZodType<");
            head = format!("{open}{ty}, {ty}> =");
            if !page.fits(0, head.len()) {
                page.line(0, open);
                page.line(1, format!("{ty},"));
                page.line(1, &ty);
                head = "> =".to_owned();
            }
        }
        let checked = matches!(item.kind, Kind::Enum(_) | Kind::Union(_));
        let end = if checked { format!(" satisfies z.ZodType<{ty}>;") } else { ";".to_owned() };
        if let Kind::Alias(Type::Named(id)) = item.kind
            && self.name(id) == schema.on_one_line()
        {
            // A bare name has no side effect to hide.
            let line = format!("{head} {};", self.name(id));
            if page.fits(0, line.len()) {
                return page.line(0, line);
            }
            page.line(0, head);
            return page.line(1, row![schema, ";"]);
        }
        schema = Code::Arrow(format!("{}(() =>", self.helper("pure")), Box::new(schema));
        page.line(0, head);
        page.line(1, "/* @__PURE__ */");
        page.line(1, row![schema, end]);
    }

    fn object(&mut self, name: &str, object: &Struct) -> Code {
        let mut shape = Vec::new();
        for field in &object.fields {
            let mut schema = self.schema(&field.ty);
            if object.is_unknown {
                schema = call(self.helper("unknownTag"), vec![schema]);
            }
            if field.keeps_null {
                schema = call("z.nullable", vec![schema]);
            }
            if !field.required {
                schema = call(self.helper("optional"), vec![schema]);
            } else if *self.model.unchecked(&field.ty) == Type::Any {
                // Zod 4.2 would let the key be absent.
                schema = call("z.nonoptional", vec![schema]);
            }
            shape.push(entry(&field.key, schema));
        }
        let (function, rest) = match &object.extra {
            Type::Any => ("object", None),
            Type::Never => ("closedObject", None),
            rest => ("objectOf", Some(self.schema(rest))),
        };
        hugging(&format!("{}<t.{name}>", self.helper(function)), rest, block("{", shape, "}"))
    }

    fn union(&mut self, union: &Union) -> Code {
        let rules = union.rules(self.model);
        let mut seen = BTreeSet::new();
        let variants = rules.iter().map(|rule| rule.variant).filter(|it| seen.insert(&it.name));
        let members: Vec<_> = variants.map(|variant| &variant.ty).collect();
        // Zod's own needs a tag for each member alone, and has to see the member's shape.
        let tags: BTreeSet<_> = rules.iter().filter_map(|rule| rule.tag).collect();
        let is_plain = |ty: &&Type| {
            let extra = self.model.as_struct(ty).map(|object| &object.extra);
            matches!(extra, Some(Type::Any | Type::Never))
                && ty.mentions().is_some_and(|id| !self.model.is_recursive(id))
        };
        let key = union.discriminator().map(|key| quoted(key).into());
        let function = match key {
            Some(_) if tags.len() == rules.len() && members.iter().all(is_plain) => {
                "z.discriminatedUnion"
            }
            Some(_) => self.helper("taggedUnion"),
            None => self.helper("union"),
        };
        hugging(
            function,
            key,
            list("[", members.into_iter().map(|ty| self.schema(ty)).collect(), "]"),
        )
    }

    fn schema(&mut self, ty: &Type) -> Code {
        match ty {
            Type::Any => "z.unknown()".into(),
            Type::Never => "z.never()".into(),
            Type::Null => "z.null()".into(),
            Type::Boolean => "z.boolean()".into(),
            Type::String => "z.string()".into(),
            Type::Number(it) => {
                let bound = |name, value: Option<f64>| {
                    value.map(|value| format!(".{name}({})", number(value))).unwrap_or_default()
                };
                let kind = if it.integer { "z.int()" } else { "z.number()" };
                row![kind, bound("min", it.minimum), bound("max", it.maximum)]
            }
            Type::Constant(value) => call("z.literal", vec![literal(value).into()]),
            Type::Array { items, max_items } => row![
                call("z.array", vec![self.schema(items)]),
                max_items.map(|most| format!(".max({most})")).unwrap_or_default(),
            ],
            Type::Map(values) => call(self.helper("record"), vec![self.schema(values)]),
            Type::Nullable(inner) => call("z.nullable", vec![self.schema(inner)]),
            Type::Checked(inner, check) => checked(self.schema(inner), check),
            Type::Named(id) if self.declared.contains(id) => self.name(*id).into(),
            Type::Named(id) => format!("z.lazy(() => {})", self.name(*id)).into(),
        }
    }

    fn method(&self, method: &Method) -> Code {
        let mut rows = vec![row!["message: ", self.name(method.message)]];
        if let Some(result) = method.result {
            let interim = method.interim_results.iter().map(|id| self.name(*id).into());
            rows.push(row!["result: ", self.name(result)]);
            rows.push(list("interimResults: [", interim.collect(), "]"));
        }
        block(format!("{}: {{", property(&method.name)), rows, "}")
    }

    fn tool(&self, tool: &Tool) -> Code {
        let mut rows = vec![entry("arguments", self.name(tool.arguments).into())];
        rows.extend(tool.result.map(|id| entry("result", self.name(id).into())));
        block(format!("{}: {{", property(&tool.name)), rows, "}")
    }

    fn name(&self, id: ItemId) -> String {
        format!("{}Schema", self.model.item(id).name)
    }

    fn helper(&mut self, name: &'static str) -> &'static str {
        self.helpers.insert(name);
        name
    }
}
