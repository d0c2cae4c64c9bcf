//! Go: `types.go` declares the types, and `json.go` binds each one to its JSON form.

mod comment;
mod names;
mod types;

use std::collections::{BTreeMap, HashMap};

pub use names::{RESERVED, is_package};
use types::{GoType, needs_wrapper, synonym};

use crate::File;
use crate::layout::{Code, Page, block, list, literal, quoted, row};
use crate::lower::names::Namer;
use crate::lower::{Case, Doc, Item, ItemId, Kind, Model, Rpc, Struct, Tool, Type, Union, Variant};

pub const DEFAULT_PACKAGE: &str = "mcp";

/// The hand-written files that every package has.
const RUNTIME: [(&str, &str); 9] = [
    ("codec.go", include_str!("runtime/codec.go")),
    ("containers.go", include_str!("runtime/containers.go")),
    ("failure.go", include_str!("runtime/failure.go")),
    ("objects.go", include_str!("runtime/objects.go")),
    ("reader.go", include_str!("runtime/reader.go")),
    ("scalars.go", include_str!("runtime/scalars.go")),
    ("unions.go", include_str!("runtime/unions.go")),
    ("values.go", include_str!("runtime/values.go")),
    ("writer.go", include_str!("runtime/writer.go")),
];

pub fn print(model: &Model, package: &str) -> Vec<File> {
    let taken: Vec<_> = model.items().map(|it| it.name.as_str()).chain(RESERVED.to_vec()).collect();
    let constants = Namer::reserving(&taken);
    let mut printer = Printer { model, constants, types: page(), json: page() };
    let clause = format!("package {package}");
    let about = format!("// Package {package} holds the types of the Model Context Protocol.");
    printer.types.line(0, about);
    printer.types.line(0, clause.as_str());
    printer.json.line(0, clause.as_str());
    model.items().for_each(|item| printer.item(item));
    match &model.tools {
        Some(tools) => printer.tools(tools),
        None => printer.methods(),
    }
    let rpc = model.rpc.as_ref().map(|it| rpc(it, &mut printer.constants));
    let written =
        |name, text: &str| File::new(name, page().text + &text.replacen("package mcp", &clause, 1));
    let mut files =
        vec![File::new("json.go", printer.json.text), File::new("types.go", printer.types.text)];
    files.extend(RUNTIME.map(|(name, text)| written(name, text)));
    files.extend(model.has_checks().then(|| written("checks.go", &checks(model))));
    files.extend(model.lenient.then(|| written("strict.go", include_str!("runtime/strict.go"))));
    files.extend(rpc.map(|text| written("rpc.go", &text)));
    files
}

fn rpc(rpc: &Rpc, constants: &mut Namer) -> String {
    let codes = rpc.codes.iter().map(|(name, code)| {
        let name = format!("Code{}", names::exported(name));
        (if RESERVED.contains(&name.as_str()) { name } else { constants.take(&[&name]) }, code)
    });
    let codes: Vec<_> = codes.collect();
    let width = codes.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    format!(
        "{}
// ProtocolVersion is the newest revision that these types describe.
const ProtocolVersion = {}

// ProtocolVersions lists every revision that these types describe, newest first.
var ProtocolVersions = []string{{{}}}

// The error codes.
const (
{})

const omitsUnknownID = {}
",
        include_str!("runtime/rpc.go"),
        quoted(&rpc.versions[0]),
        rpc.versions.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(", "),
        codes.iter().map(|(name, code)| format!("\t{name:width$} = {code}\n")).collect::<String>(),
        rpc.omits_unknown_id,
    )
}

fn checks(model: &Model) -> String {
    let rows = model.definitions.iter().map(|(name, json)| format!("\n\t{name:?}: `{json}`,\n"));
    // The blank lines keep gofmt from aligning the rows.
    format!(
        "{}\nvar definitions = map[string]string{{{}}}\n",
        include_str!("runtime/checks.go"),
        rows.collect::<String>()
    )
}

fn page() -> Page {
    let mut page = Page::new("//", 100, "\t");
    page.blank();
    page
}

struct Printer<'a> {
    model: &'a Model,
    /// Constants share the package's namespace with the types.
    constants: Namer,
    types: Page,
    json: Page,
}

/// A line of a struct or of a group of constants.
struct Row {
    comment: Vec<String>,
    name: String,
    rest: String,
}

impl Printer<'_> {
    fn item(&mut self, item: &Item) {
        let name = &item.name;
        let note = match &item.kind {
            Kind::Union(it) if it.is_scalar() => Some("It compares by value, so it can key a map."),
            Kind::Union(_) => Some("Exactly one field is set."),
            _ => None,
        };
        self.types.blank();
        for line in self.comment(&item.doc, note) {
            self.types.line(0, line);
        }
        if let Some(target) = synonym(item) {
            let target = GoType::of(self.model, target).name;
            return self.types.line(0, format!("type {name} = {target}"));
        }
        let body = match &item.kind {
            Kind::Struct(object) => self.object(item, object),
            Kind::Enum(cases) => self.enumeration(name, cases, item.is_open),
            Kind::Union(union) if union.is_scalar() => self.scalar_union(name, union),
            Kind::Union(union) => self.union(name, union),
            Kind::Alias(target) => self.defined(name, target),
        };
        let bind = format!("(*{name}).bind");
        let mut method = |signature, body| procedure(&mut self.json, Vec::new(), signature, body);
        method(
            format!("(v {name}) MarshalJSON() ([]byte, error)"),
            Body::returning(format!("marshal(v, {bind})")),
        );
        method(
            format!("(v *{name}) UnmarshalJSON(data []byte) error"),
            Body::returning(format!("unmarshal(data, v, {bind})")),
        );
        let signature = |suffix| format!("(v *{name}) bind{suffix}(c *codec) *failure");
        if let Some(check) = &item.check {
            let checked = format!("meeting(`{}`, {bind}Unchecked)(v, c)", check.json);
            method(signature(""), Body::returning(checked));
        }
        method(signature(if item.check.is_some() { "Unchecked" } else { "" }), body);
    }

    fn object(&mut self, item: &Item, object: &Struct) -> Body {
        let (mut rows, mut hidden, mut getters) = (Vec::new(), Vec::new(), Vec::new());
        // Keys are written in alphabetical order, as encoding/json writes those of a map.
        let mut properties = BTreeMap::new();
        for field in &object.fields {
            let (key, name) = (quoted(&field.key), names::exported(&field.name));
            let mut comment = self.comment(&field.doc, None);
            let (presence, ty) = match self.model.resolve(&field.ty) {
                // A number keeps its field, since it can be written in more than one way.
                constant @ Type::Constant(value) if field.required && !value.is_number() => {
                    let ty = GoType::of(self.model, constant).name;
                    let signature = format!("({}) {}() {ty}", item.name, names::getter(name));
                    getters.push((comment, signature, literal(value)));
                    properties
                        .insert(&field.key, format!("constant(o, {key}, {})", literal(value)));
                    continue;
                }
                _ if !field.required && field.fallback.is_none() => {
                    let presence = if field.keeps_null { "optionalOrNull" } else { "optional" };
                    (presence, GoType::or_nil(self.model, &field.ty))
                }
                _ if self.model.as_struct(&field.ty).is_some()
                    && self.model.embeds(&field.ty, item.id) =>
                {
                    ("required", GoType::of(self.model, &field.ty).pointer())
                }
                _ => ("required", GoType::of(self.model, &field.ty)),
            };
            let name = names::field(name);
            let is_id =
                |rpc: &Rpc| field.key == "id" && field.required && field.ty == Type::Named(rpc.id);
            let is_message = || self.model.methods.iter().any(|it| it.message == item.id);
            if self.model.rpc.as_ref().is_some_and(is_id) && is_message() {
                let signature = format!("(v *{}) requestID() RequestId", item.name);
                function(&mut self.json, Vec::new(), signature, format!("v.{name}").into());
            }
            let mut arguments = format!("{presence}(o, {key}, &v.{name}");
            if let Some(fallback) = field.fallback.map(quoted) {
                let allowed = match (field.required, field.keeps_null) {
                    (true, _) => "neverAbsent",
                    (false, false) => "maybeAbsent",
                    (false, true) => "maybeAbsentOrNull",
                };
                arguments = format!(
                    "defaulted(o, {key}, &v.{name}, &v.arrived{name}, {fallback}, {allowed}"
                );
                comment.extend((!comment.is_empty()).then(|| "//".to_owned()));
                comment.push(format!("// The zero value is encoded as {fallback}."));
                let (name, rest) = (format!("arrived{name}"), "arrival".to_owned());
                hidden.push(Row { comment: Vec::new(), name, rest });
            }
            properties.insert(&field.key, format!("{arguments}, {})", ty.bind));
            rows.push(Row { comment, name, rest: ty.name });
        }
        let (mut extras, mut end) = ("0".to_owned(), "closed(o)".to_owned());
        if object.extra != Type::Never {
            let (name, ty) =
                (names::exported(&object.extra_name), GoType::of(self.model, &object.extra));
            extras = format!("len(v.{name})");
            end = format!("undeclared(o, &v.{name}, {})", ty.bind);
            let comment =
                vec![format!("// {name} holds the keys that the schema does not declare.")];
            rows.push(Row { comment, name, rest: format!("map[string]{}", ty.name) });
        }
        rows.extend(hidden);
        self.structure(&item.name, rows);
        for (comment, signature, value) in getters {
            function(&mut self.types, comment, signature, value.into());
        }
        let start = format!("o := c.object({extras})");
        Body {
            statements: [start].into_iter().chain(properties.into_values()).collect(),
            value: end.into(),
        }
    }

    fn enumeration(&mut self, name: &str, cases: &[Case], is_open: bool) -> Body {
        let row = |case: &Case| Row {
            comment: Vec::new(),
            name: self.constants.take(&[&format!("{name}{}", names::exported(&case.name))]),
            rest: format!("{name} = {}", quoted(&case.value)),
        };
        let rows: Vec<_> = cases.iter().map(row).collect();
        self.types.line(0, format!("type {name} string"));
        self.types.blank();
        self.group("const (", &rows, ")");
        if is_open {
            let comment = vec!["// Known reports whether the schema lists v.".to_owned()];
            let cases = rows.into_iter().map(|row| row.name.into()).collect();
            let listed = list(format!("contains([]{name}{{"), cases, "}, v)");
            function(&mut self.types, comment, format!("(v {name}) Known() bool"), listed);
            return Body::returning("asString((*string)(v), c)");
        }
        let arguments =
            ["v, c".into()].into_iter().chain(rows.into_iter().map(|row| row.name.into()));
        Body::returning(list("enum(", arguments.collect(), ")"))
    }

    fn union(&mut self, name: &str, union: &Union) -> Body {
        let ty = |variant: &Variant| GoType::or_nil(self.model, &variant.ty);
        let field = |variant: &Variant| names::field(variant.name.clone());
        let members = union.rules(self.model).into_iter().map(|rule| {
            let mut when = "u".to_owned();
            when.extend(rule.tag.map(|tag| format!(".tagged({})", quoted(tag))));
            when.extend(rule.hint.map(|key| format!(".having({})", quoted(key))));
            format!("member({when}, &v.{}, {})", field(rule.variant), ty(rule.variant).bind)
        });
        let body = Body::of_union(union, members);
        let row =
            |it| Row { name: field(it), rest: ty(it).name, comment: self.comment(&it.doc, None) };
        self.structure(name, union.variants.iter().map(row).collect());
        body
    }

    fn scalar_union(&mut self, name: &str, union: &Union) -> Body {
        self.types.line(0, format!("type {name} struct{{ choice }}"));
        let mut members = HashMap::new();
        for (variant, number) in union.variants.iter().zip(1..) {
            let (member, ty) = (&variant.name, GoType::of(self.model, &variant.ty));
            let from = self.constants.take(&[&format!("{name}From{member}")]);
            let comment = self.comment(&variant.doc, Some(&format!("{from} wraps value.")));
            let value = format!("{name}{{choose({number}, value)}}");
            function(
                &mut self.types,
                comment,
                format!("{from}(value {}) {name}", ty.name),
                value.into(),
            );
            let comment = format!("// As{member} returns that member, and whether v holds it.");
            let signature = format!("(v {name}) As{member}() ({}, bool)", ty.name);
            let value = format!("chosen[{}](v.choice, {number})", ty.name);
            function(&mut self.types, vec![comment], signature, value.into());
            members.insert(member, format!("scalarMember(u, &v.choice, {number}, {})", ty.bind));
        }
        let rules = union.rules(self.model).into_iter();
        Body::of_union(union, rules.map(|it| members[&it.variant.name].clone()))
    }

    fn defined(&mut self, name: &str, target: &Type) -> Body {
        let GoType { name: underlying, bind } = GoType::of(self.model, target);
        if needs_wrapper(self.model, target) {
            let comment = vec!["// Value is nil for null.".to_owned()];
            self.structure(name, vec![Row { comment, name: "Value".to_owned(), rest: underlying }]);
            return Body::returning(format!("{bind}(&v.Value, c)"));
        }
        self.types.line(0, format!("type {name} {underlying}"));
        Body::returning(format!("{bind}((*{underlying})(v), c)"))
    }

    fn structure(&mut self, name: &str, rows: Vec<Row>) {
        match rows.is_empty() {
            true => self.types.line(0, format!("type {name} struct{{}}")),
            false => self.group(&format!("type {name} struct {{"), &rows, "}"),
        }
    }

    /// gofmt aligns neighbouring lines, so a row with a comment stands apart.
    fn group(&mut self, open: &str, rows: &[Row], close: &str) {
        self.types.line(0, open);
        let runs = rows.chunk_by(|a, b| a.comment.is_empty() && b.comment.is_empty());
        for (index, run) in runs.enumerate() {
            if index > 0 {
                self.types.blank();
            }
            let width = run.iter().map(|row| row.name.len()).max().unwrap_or_default();
            for Row { comment, name, rest } in run {
                comment.iter().for_each(|line| self.types.line(1, line));
                self.types.line(1, format!("{name:width$} {rest}"));
            }
        }
        self.types.line(0, close);
    }

    fn tools(&mut self, tools: &[Tool]) {
        let new = |id: ItemId| format!("newOf[{}]", self.model.item(id).name);
        let entries = tools.iter().map(|tool| {
            let mut rows = vec![row!["NewArguments: ", new(tool.arguments)]];
            rows.extend(tool.result.map(|id| row!["NewResult:    ", new(id)]));
            block(format!("{}: {{", quoted(&tool.name)), rows, "}")
        });
        let table = block("var Tools = map[string]ToolInfo{", entries.collect(), "}");
        self.types.blank();
        self.types.line(0, "// Tools describes each tool, by its name.");
        self.types.line(0, table);
    }

    fn methods(&mut self) {
        let new = |id: &ItemId| format!("newOf[{}]", self.model.item(*id).name);
        let entries = self.model.methods.iter().map(|method| {
            let senders: Vec<_> = method.senders.iter().map(|side| quoted(side.name())).collect();
            let interim: Vec<_> = method.interim_results.iter().map(new).collect();
            let mut rows = vec![
                ("Kind:", quoted(method.kind_name())),
                ("Senders:", format!("[]string{{{}}}", senders.join(", "))),
                ("NewMessage:", new(&method.message)),
            ];
            rows.extend(method.result.iter().map(|id| ("NewResult:", new(id))));
            if !interim.is_empty() {
                rows.push((
                    "NewInterimResults:",
                    format!("[]func() any{{{}}}", interim.join(", ")),
                ));
            }
            let width = rows.iter().map(|(key, _)| key.len()).max().unwrap_or_default();
            let rows = rows.iter().map(|(key, value)| format!("{key:width$} {value}").into());
            block(format!("{}: {{", quoted(&method.name)), rows.collect(), "}")
        });
        self.types.blank();
        self.types.line(0, "// Methods describes each method, by its name on the wire.");
        self.types.line(0, block("var Methods = map[string]MethodInfo{", entries.collect(), "}"));
    }

    fn comment(&self, doc: &Doc, note: Option<&str>) -> Vec<String> {
        let text = doc.render(self.model, |link| match link.label {
            Some(label) => format!("{label} ([{}]{})", link.target.name, link.path),
            None => format!("[{}]{}", link.target.name, link.path),
        });
        let deprecated =
            if doc.deprecated { "Deprecated: The schema deprecates this." } else { "" };
        comment::lines(&format!("{text}\n\n{}\n\n{deprecated}", note.unwrap_or_default()))
    }
}

/// A function's statements, and the value that it then returns.
struct Body {
    statements: Vec<String>,
    value: Code,
}

impl Body {
    fn returning(value: impl Into<Code>) -> Self {
        Self { statements: Vec::new(), value: value.into() }
    }

    fn of_union(union: &Union, members: impl Iterator<Item = String>) -> Self {
        let start =
            format!("u := c.union(v, {})", quoted(union.discriminator().unwrap_or_default()));
        Self { statements: [start].into_iter().chain(members).collect(), value: "u.end()".into() }
    }
}

fn function(page: &mut Page, comment: Vec<String>, signature: String, value: Code) {
    procedure(page, comment, signature, Body::returning(value));
}

fn procedure(page: &mut Page, comment: Vec<String>, signature: String, body: Body) {
    page.blank();
    comment.into_iter().for_each(|line| page.line(0, line));
    page.line(0, format!("func {signature} {{"));
    body.statements.into_iter().for_each(|line| page.line(1, line));
    page.line(1, row!["return ", body.value]);
    page.line(0, "}");
}
