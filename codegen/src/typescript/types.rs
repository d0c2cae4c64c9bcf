//! `index.ts`: an alias for each item, and the map of methods.

use super::{page, property};
use crate::layout::{Page, literal, quoted};
use crate::lower::{Doc, Item, ItemId, Kind, Link, Method, Model, Struct, Tool, Type};

pub fn print(model: &Model) -> String {
    let mut printer = Printer { model, page: page() };
    model.items().for_each(|item| printer.item(item));
    printer.page.blank();
    printer
        .page
        .line(0, "/** `T` with any undeclared keys, which decoding keeps on every open object. */");
    printer.page.line(0, "export type WithExtra<T> = T & { [key: string]: unknown };");
    if model.lenient {
        printer.page.blank();
        printer.page.line(
            0,
            "/** Any tag that is not known. The value is what the peer sent, never this text. */",
        );
        printer.page.line(0, r#"export type UnknownTag = "(unknown)";"#);
    }
    match &model.tools {
        Some(tools) => printer.tools(tools),
        None => printer.methods(),
    }
    printer.page.text
}

struct Printer<'a> {
    model: &'a Model,
    page: Page,
}

impl Printer<'_> {
    fn item(&mut self, item: &Item) {
        self.page.blank();
        self.doc(0, &item.doc);
        let members = match &item.kind {
            Kind::Struct(object) => return self.object(&item.name, object),
            Kind::Enum(cases) => {
                let other = item.is_open.then(|| "(string & {})".to_owned());
                cases.iter().map(|case| quoted(&case.value)).chain(other).collect()
            }
            Kind::Union(it) => it.variants.iter().flat_map(|it| self.members(&it.ty)).collect(),
            Kind::Alias(target) => self.members(target),
        };
        self.declare(0, format!("export type {} =", item.name), members);
    }

    /// Unlike an interface, an alias can be passed where any keys are expected.
    fn object(&mut self, name: &str, object: &Struct) {
        let head = format!("export type {name} =");
        let depth = usize::from(!self.page.fits(0, head.len() + 2));
        if depth == 0 {
            self.page.line(0, head + " {");
        } else {
            self.page.line(0, head);
            self.page.line(1, "{");
        }
        for field in &object.fields {
            self.doc(depth + 1, &field.doc);
            let mark = if field.required { "" } else { "?" };
            let mut members = match object.is_unknown {
                true => vec!["UnknownTag".to_owned()],
                false => self.members(&field.ty),
            };
            members.extend(field.keeps_null.then(|| "null".to_owned()));
            self.declare(depth + 1, format!("{}{mark}:", property(&field.key)), members);
        }
        if object.extensible || object.fields.is_empty() {
            self.declare(depth + 1, "[key: string]:".to_owned(), self.indexed(object));
        }
        self.page.line(depth, "};");
    }

    /// An index signature has to cover the declared properties too.
    fn indexed(&self, object: &Struct) -> Vec<String> {
        if object.is_unknown {
            // Any other type would keep `in` from narrowing to a known member.
            return vec!["never".to_owned()];
        }
        let mut members = self.members(&object.extra);
        if object.extra != Type::Any {
            let declared = object.fields.iter().flat_map(|field| self.members(&field.ty));
            let absent = object.fields.iter().any(|field| !field.required);
            for member in declared.chain(absent.then(|| "undefined".to_owned())) {
                if !members.contains(&member) {
                    members.push(member);
                }
            }
        }
        members
    }

    fn tools(&mut self, tools: &[Tool]) {
        self.page.blank();
        self.page
            .line(0, "/** Each tool: the type of its arguments and of its structured content. */");
        if tools.is_empty() {
            return self.page.line(0, "export interface Tools {}");
        }
        self.page.line(0, "export interface Tools {");
        for tool in tools {
            let name = |id| self.model.item(id).name.clone();
            let (arguments, result) =
                (name(tool.arguments), tool.result.map_or("unknown".into(), name));
            self.doc(1, &tool.doc);
            self.page.line(1, format!("{}: {{", property(&tool.name)));
            self.declare(2, "arguments:".to_owned(), vec![arguments]);
            self.declare(2, "result:".to_owned(), vec![result]);
            self.page.line(1, "};");
        }
        self.page.line(0, "}");
    }

    fn methods(&mut self) {
        self.page.blank();
        self.page.line(0, "/** Each method: who sends it, what it carries and what answers it. */");
        if self.model.methods.is_empty() {
            return self.page.line(0, "export interface Methods {}");
        }
        self.page.line(0, "export interface Methods {");
        self.model.methods.iter().for_each(|method| self.method(method));
        self.page.line(0, "}");
    }

    fn method(&mut self, method: &Method) {
        let names =
            |ids: &[ItemId]| ids.iter().map(|id| self.model.item(*id).name.clone()).collect();
        let mut params = method.params.as_ref().map(|ty| self.members(ty)).unwrap_or_default();
        params.extend((!method.params_required).then(|| "undefined".to_owned()));
        let rows: [(_, Vec<_>); 6] = [
            ("kind", vec![quoted(method.kind_name())]),
            ("sender", method.senders.iter().map(|side| quoted(side.name())).collect()),
            ("message", names(&[method.message])),
            ("params", params),
            ("result", names(method.result.as_slice())),
            ("interimResult", names(&method.interim_results)),
        ];
        self.page.line(1, format!("{}: {{", property(&method.name)));
        for (key, members) in rows {
            self.declare(2, format!("{key}:"), members);
        }
        self.page.line(1, "};");
    }

    /// `head a | b;`
    fn declare(&mut self, depth: usize, head: String, members: Vec<String>) {
        let union = if members.is_empty() { "never".to_owned() } else { members.join(" | ") };
        let line = format!("{head} {union};");
        if self.page.fits(depth, line.len()) || members.len() < 2 && !head.ends_with('=') {
            return self.page.line(depth, line);
        }
        self.page.line(depth, head);
        if members.len() < 2 || self.page.fits(depth + 1, union.len() + 1) {
            return self.page.line(depth + 1, format!("{union};"));
        }
        for (index, member) in members.iter().enumerate() {
            let end = if index + 1 == members.len() { ";" } else { "" };
            self.page.line(depth + 1, format!("| {member}{end}"));
        }
    }

    /// The type, as the members of a union.
    fn members(&self, ty: &Type) -> Vec<String> {
        vec![match ty {
            Type::Any => "unknown".to_owned(),
            Type::Never => "never".to_owned(),
            Type::Null => "null".to_owned(),
            Type::Boolean => "boolean".to_owned(),
            Type::Number(_) => "number".to_owned(),
            Type::String => "string".to_owned(),
            Type::Constant(value) => literal(value),
            Type::Array { items, .. } => match self.members(items).as_slice() {
                [only] => format!("{only}[]"),
                several => format!("({})[]", several.join(" | ")),
            },
            Type::Map(values) => {
                format!("{{ [key: string]: {} }}", self.members(values).join(" | "))
            }
            Type::Nullable(inner) => {
                return [self.members(inner), vec!["null".to_owned()]].concat();
            }
            Type::Checked(inner, _) => return self.members(inner),
            Type::Named(id) => self.model.item(*id).name.clone(),
        }]
    }

    fn doc(&mut self, depth: usize, doc: &Doc) {
        let text = doc.render(self.model, |Link { target, path, label }| match label {
            Some(label) => format!("{{@link {}{path} | {label}}}", target.name),
            None => format!("{{@link {}{path}}}", target.name),
        });
        // The compiler obeys `@ts-ignore` and its like, and may strip what is `@internal`.
        let text =
            text.replace("*/", "*\\/").replace("@ts-", "@ ts-").replace("@internal", "@ internal");
        match text.lines().chain(doc.deprecated.then_some("@deprecated")).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => self.page.line(depth, format!("/** {only} */")),
            ref lines => {
                self.page.line(depth, "/**");
                lines.iter().for_each(|it| self.page.line(depth, format!(" * {}", it.trim_end())));
                self.page.line(depth, " */");
            }
        }
    }
}
