//! Python: a package of pydantic models.

mod annotations;
mod names;

use annotations::{Annotations, renaming_in_cycle};
pub use names::reserved;

use crate::File;
use crate::layout::{Code, Page, block, call, dedented, enclosed, json_literal, list, quoted, row};
use crate::lower::{Doc, Field, Item, ItemId, Kind, Method, Model, Rpc, Struct, Tool, Type};

pub fn print(model: &Model) -> Vec<File> {
    let mut printer = Printer { model, types: Annotations::new(model), page: page() };
    printer.page.text.clear();
    printer.types.imports.extend(["ABSENT", "Absent"]);
    printer.types.imports.extend(model.lenient.then_some("check_strict"));
    let mut after_class = false;
    let mut items = model.items_in_dependency_order();
    items.sort_by_key(|item| renaming_in_cycle(model, item).is_some());
    for item in items {
        let is_class = matches!(item.kind, Kind::Struct(_));
        printer.separate(after_class || is_class);
        printer.item(item);
        after_class = is_class;
    }
    printer.separate(after_class);
    match &model.tools {
        Some(tools) => printer.tools(tools),
        None => printer.methods(),
    }
    let mut files = vec![
        File::new("__init__.py", printer.header() + &printer.page.text),
        File::new("_runtime.py", page().text + include_str!("_runtime.py")),
        File::new("py.typed", page().text),
    ];
    files.extend(model.has_checks().then(|| File::new("_checks.py", checks(model))));
    files.extend(model.rpc.as_ref().map(|it| File::new("rpc.py", rpc(it))));
    files
}

fn rpc(rpc: &Rpc) -> String {
    let (imports, rest) = include_str!("rpc.py").split_once("Sender: ").expect("the file has it");
    let mut page = page();
    page.text += imports;
    page.line(0, format!("PROTOCOL_VERSION = {}", quoted(&rpc.versions[0])));
    page.line(0, r#""""The newest revision that these types describe.""""#);
    page.blank();
    page.line(
        0,
        list(
            "PROTOCOL_VERSIONS = [",
            rpc.versions.iter().map(|it| quoted(it).into()).collect(),
            "]",
        ),
    );
    page.line(0, r#""""Every revision that these types describe, newest first.""""#);
    page.blank();
    for (name, code) in &rpc.codes {
        page.line(0, format!("{} = {code}", name.to_uppercase()));
    }
    page.blank();
    page.line(
        0,
        format!("_OMITS_UNKNOWN_ID = {}", annotations::scalar(&rpc.omits_unknown_id.into())),
    );
    page.text + "\nSender: " + rest
}

fn checks(model: &Model) -> String {
    let mut page = page();
    page.text += concat!(include_str!("_checks.py"), "\n");
    if model.lenient {
        page.text += concat!("\n", include_str!("_strict.py"), "\n\n");
    }
    let rows =
        model.definitions.iter().map(|(name, json)| row![quoted(name), ": ", json_literal(json)]);
    page.line(0, block("_DEFINITIONS: dict[str, str] = {", rows.collect(), "}"));
    page.text
}

/// `text` as a string literal, in the quotes that need fewer escapes.
fn string_literal(text: &str) -> String {
    let count = |quote| text.matches(quote).count();
    let quote = if count('"') > count('\'') { '\'' } else { '"' };
    format!("{quote}{}{quote}", text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
}

fn page() -> Page {
    Page::new("#", 88, "    ")
}

struct Printer<'a> {
    model: &'a Model,
    types: Annotations<'a>,
    page: Page,
}

impl Printer<'_> {
    fn header(&self) -> String {
        let mut page = page();
        page.line(0, r#""""Types of the Model Context Protocol, as pydantic models.""""#);
        page.blank();
        page.line(0, "from __future__ import annotations");
        for section in names::IMPORTS {
            let mut lines = Vec::new();
            for (module, names) in *section {
                let used = names.iter().copied().filter(|name| self.types.imports.contains(name));
                let (exported, used): (Vec<_>, Vec<_>) =
                    used.partition(|it| names::EXPORTS.contains(it));
                // This form tells type checkers that the name is exported.
                let mut statements: Vec<_> = exported
                    .into_iter()
                    .map(|name| (name, format!("from {module} import {name} as {name}").into()))
                    .collect();
                if let Some(first) = used.first() {
                    let line = format!("from {module} import {}", used.join(", "));
                    statements.push((
                        first,
                        match page.fits(0, line.len()) {
                            true => line.into(),
                            false => block(
                                format!("from {module} import ("),
                                used.iter().map(|it| Code::from(*it)).collect(),
                                ")",
                            ),
                        },
                    ));
                }
                statements.sort_by_key(|(first, _)| names.iter().position(|name| name == first));
                lines.extend(statements.into_iter().map(|(_, code)| code));
            }
            if !lines.is_empty() {
                page.blank();
            }
            lines.into_iter().for_each(|line| page.line(0, line));
        }
        page.text
    }

    fn separate(&mut self, beside_class: bool) {
        self.page.text += if beside_class { "\n\n" } else { "\n" };
    }

    fn item(&mut self, item: &Item) {
        let name = &item.name;
        let value = match &item.kind {
            Kind::Struct(object) => return self.class(item, object),
            Kind::Enum(cases) => {
                let listed = self
                    .types
                    .literal(cases.iter().map(|case| quoted(&case.value).into()).collect());
                match item.is_open {
                    true => {
                        Code::Alternatives(vec![listed, self.types.import("UnknownValue").into()])
                    }
                    false => listed,
                }
            }
            Kind::Union(union) => self.types.union(union, item.check.as_ref()),
            Kind::Alias(target) => self.types.of(target),
        };
        if self.model.is_recursive(item.id) && renaming_in_cycle(self.model, item).is_none() {
            // Only text can mention what is not defined yet.
            let text = string_literal(&value.on_one_line());
            let open = format!("{name} = {}(", self.types.import("TypeAliasType"));
            self.page.line(0, block(open, vec![quoted(name).into(), text.into()], ")"));
        } else {
            let head = format!("{name}: {} = ", self.types.import("TypeAlias"));
            match value {
                Code::Text(text) if !self.page.fits(0, head.len() + text.len()) => {
                    self.page.line(0, enclosed(head + "(", text.into(), ")"));
                }
                value => self.page.line(0, self.after(0, head, value)),
            }
        }
        self.doc(0, &item.doc);
    }

    fn class(&mut self, item: &Item, object: &Struct) {
        let base = match object.extra {
            Type::Never => "ClosedModel",
            Type::Any if object.extensible => "ExtensibleModel",
            Type::Any => "OpenModel",
            _ => "MapModel",
        };
        if item.doc.deprecated {
            // Without `category=None`, decoding a peer's message would warn.
            let arguments =
                vec![r#""The schema deprecates this type.""#.into(), "category=None".into()];
            self.page.line(0, call(&format!("@{}", self.types.import("deprecated")), arguments));
        }
        let base = match (base, object.fields.iter().any(|field| field.keeps_null)) {
            ("OpenModel", true) => self.types.import("KeepsNulls").to_owned(),
            (_, true) => {
                format!("{}, {}", self.types.import("KeepsNulls"), self.types.import(base))
            }
            (_, false) => self.types.import(base).to_owned(),
        };
        self.page.line(0, enclosed(format!("class {}(", item.name), base.into(), "):"));
        let mut spaced = self.doc(1, &item.doc);
        let is_map = !matches!(object.extra, Type::Any | Type::Never);
        if object.fields.is_empty() && !spaced && !is_map && item.check.is_none() {
            self.page.line(1, "pass");
        }
        for field in &object.fields {
            if spaced {
                self.page.blank();
            }
            let declaration = self.field(field);
            self.page.line(1, declaration);
            spaced = self.doc(1, &field.doc);
        }
        let has_body = spaced || !object.fields.is_empty();
        if is_map {
            let extra = self.types.of(&Type::Map(Box::new(object.extra.clone())));
            let hidden = format!(" = {}(init=False)", self.types.import("Field"));
            if has_body {
                self.page.blank();
            }
            self.page.line(1, row!["__pydantic_extra__: ", extra, hidden]);
        }
        if let Some(check) = &item.check {
            if has_body || is_map {
                self.page.blank();
            }
            let validator =
                call(self.types.import("checked_model"), vec![json_literal(&check.json).into()]);
            self.page.line(1, row!["_check = ", validator]);
        }
    }

    fn field(&mut self, field: &Field) -> Code {
        let name = names::attribute(field);
        let mut ty = self.types.of(&field.ty);
        let default = match self.model.resolve(&field.ty) {
            Type::Constant(value) if field.required => {
                let value = annotations::scalar(value).into();
                Some(call(self.types.import("constant"), vec![value]))
            }
            _ if field.required => field
                .fallback
                .map(|it| call(self.types.import("fallback"), vec![quoted(it).into()])),
            _ if let Some(fallback) = field.fallback => {
                if field.keeps_null {
                    ty = self.types.generic("NullAsDefault", ty);
                }
                Some(call(self.types.import("reads_as"), vec![quoted(fallback).into()]))
            }
            _ if field.keeps_null => {
                ty = self.types.generic("NullOrOmitted", ty);
                Some("None".into())
            }
            // Here `None` is a value, so absence needs another.
            resolved if self.model.accepts_null(resolved) => {
                ty = self.types.generic("MaybeAbsent", ty);
                Some("ABSENT".into())
            }
            _ => {
                ty = self.types.generic("Omittable", ty);
                Some("None".into())
            }
        };
        let alias = (names::default_alias(&name) != field.key)
            .then(|| format!("alias={}", quoted(&field.key)));
        let deprecated = field.doc.deprecated.then(|| "deprecated=True".to_owned());
        ty = self.types.constrained(ty, "Field", alias.into_iter().chain(deprecated).collect());
        let target = self.after(1, format!("{name}: "), ty);
        let fits = |rest: &str| self.page.fits(1, target.on_one_line().len() + rest.len());
        match default {
            None => target,
            // ruff would rather wrap a bare name than break the annotation.
            Some(Code::Text(bare)) if fits(" = (") && !fits(&format!(" = {bare}")) => {
                row![target.on_one_line(), enclosed(" = (", bare.into(), ")")]
            }
            Some(default) => row![target, " = ", default],
        }
    }

    /// `head` and a type. A union needs parentheses to span several lines.
    fn after(&self, depth: usize, head: String, ty: Code) -> Code {
        match ty {
            Code::Alternatives(_)
                if !self.page.fits(depth, head.len() + ty.on_one_line().len()) =>
            {
                enclosed(head + "(", ty, ")")
            }
            _ => row![head, ty],
        }
    }

    fn tools(&mut self, tools: &[Tool]) {
        let info = self.types.import("ToolInfo");
        let entries = tools.iter().map(|tool| {
            let mut arguments = vec![row!["arguments=", &self.model.item(tool.arguments).name]];
            arguments.extend(tool.result.map(|id| row!["result=", &self.model.item(id).name]));
            block(format!("{}: {info}(", quoted(&tool.name)), arguments, ")")
        });
        let table = block(format!("TOOLS: dict[str, {info}] = {{"), entries.collect(), "}");
        self.page.line(0, table);
        self.page.line(0, r#""""Each tool, by its name.""""#);
    }

    fn methods(&mut self) {
        let info = self.types.import("MethodInfo");
        let entries = self.model.methods.iter().map(|method| {
            block(format!("{}: {info}(", quoted(&method.name)), self.method(method), ")")
        });
        let table = block(format!("METHODS: dict[str, {info}] = {{"), entries.collect(), "}");
        self.page.line(0, table);
        self.page.line(0, r#""""Each method, by its name on the wire.""""#);
    }

    fn method(&mut self, method: &Method) -> Vec<Code> {
        let name = |id: &ItemId| Code::from(&self.model.item(*id).name);
        let senders = method.senders.iter().map(|side| quoted(side.name()).into());
        let mut arguments = vec![
            row!["kind=", quoted(method.kind_name())],
            list("senders=[", senders.collect(), "]"),
            row!["message=", name(&method.message)],
        ];
        arguments.extend(method.params.iter().map(|ty| row!["params=", self.types.of(ty)]));
        arguments.extend(method.result.iter().map(|id| row!["result=", name(id)]));
        if !method.interim_results.is_empty() {
            let interim = method.interim_results.iter().map(name);
            arguments.push(list("interim_results=[", interim.collect(), "]"));
        }
        arguments
    }

    /// Writes a docstring, if there is anything to say.
    fn doc(&mut self, depth: usize, doc: &Doc) -> bool {
        let text = doc.render(self.model, |link| match link.label {
            Some(label) => format!("{label} (`{}{}`)", link.target.name, link.path),
            None => link.plain(),
        });
        let text = if doc.deprecated { text + "\n\nDeprecated." } else { text };
        // No escape hides a prompt from doctest, which reads the docstring's value.
        let text = text.replace('\\', "\\\\").replace("\"\"", "\"\\\"").replace(">>>", "> > >");
        let lines: Vec<_> = text.trim().lines().collect();
        let Some((first, rest)) = lines.split_first() else { return false };
        let open = if first.starts_with('"') { "\"\"\" " } else { "\"\"\"" };
        if rest.is_empty() {
            let is_escaped =
                |before: &str| (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
            let gap =
                if first.strip_suffix('"').is_some_and(|it| !is_escaped(it)) { " " } else { "" };
            self.page.line(depth, format!("{open}{first}{gap}\"\"\""));
        } else {
            self.page.line(depth, format!("{open}{}", first.trim_end()));
            dedented(rest).into_iter().for_each(|line| self.page.line(depth, line));
            self.page.line(depth, "\"\"\"");
        }
        true
    }
}
