//! `Types.cs`: a record, interface or enum for each item.

use std::collections::HashMap;

use super::names::{known_value, member, wrapped};
use super::types::{literal, name, or_absent};
use crate::classes::{Markup, Source, comment_lines, string};
use crate::lower::{Case, Doc, Field, Item, ItemId, Kind, Model, Struct, Type, Union};

const XML: Markup = Markup {
    paragraph: ["<para>", "</para>"],
    code: ["<c>", "</c>"],
    code_block: ["<code>", "</code>"],
    link: ["<see cref=\"", "\"/>"],
};

/// Spelled in full, since a type may be called `JsonConverter`.
const CONVERTER: &str = "[JsonConverterAttribute(typeof(CodecFactory))]";

pub struct Declarer<'a> {
    pub model: &'a Model,
    pub interfaces: HashMap<ItemId, Vec<&'a str>>,
    pub wrappers: &'a HashMap<&'a str, String>,
    pub out: &'a mut Source,
}

impl Declarer<'_> {
    pub fn item(&mut self, item: &Item) {
        if self.model.erased(item.id).is_some() {
            return;
        }
        document(self.model, &item.doc, self.out);
        self.out.line(CONVERTER);
        match &item.kind {
            Kind::Struct(object) => self.record(item, object),
            Kind::Union(union) => self.union(&item.name, union),
            Kind::Enum(cases) if item.is_open => self.open_enum(&item.name, cases),
            Kind::Enum(cases) => {
                let cases = cases.iter().map(|case| format!("{},\n", case.name));
                self.out.block(format!("public enum {}", item.name), cases.collect::<String>());
            }
            Kind::Alias(target) => {
                let value = format!("{} {}", name(self.model, target), wrapped(&item.name));
                self.out.line(format!("public sealed record {}({value}) : ITyped;", item.name));
            }
        }
    }

    fn record(&mut self, item: &Item, object: &Struct) {
        let interfaces = self.interfaces.get(&item.id).cloned().unwrap_or(vec!["ITyped"]);
        let interfaces: Vec<_> = interfaces.into_iter().map(str::to_owned).collect();
        let head = format!("public sealed partial record {} : ", item.name);
        self.out.open(self.out.list(&head, &interfaces, ""));
        object.fields.iter().for_each(|field| self.property(&item.name, field));
        if object.extra != Type::Never {
            let ty = format!("IReadOnlyDictionary<string, {}>?", name(self.model, &object.extra));
            self.out.gap();
            self.out.line("/// <summary>The keys that the schema does not declare.</summary>");
            self.out.line(format!(
                "public {ty} {} {{ get; init; }}",
                member(&item.name, &object.extra_name)
            ));
        }
        self.out.close();
    }

    fn property(&mut self, owner: &str, field: &Field) {
        let (model, property) = (self.model, member(owner, &field.name));
        let ty = if field.required { name(model, &field.ty) } else { or_absent(model, &field.ty) };
        document(model, &field.doc, self.out);
        self.out.line(match (model.fixed_field(field), model.preset(field)) {
            (Some(value), _) => format!("public {ty} {property} => {};", literal(value)),
            (_, Some(it)) => format!("public {ty} {property} {{ get; init; }} = {};", literal(&it)),
            _ if field.required => format!("public required {ty} {property} {{ get; init; }}"),
            _ => format!("public {ty} {property} {{ get; init; }}"),
        });
        if let Some(fallback) = field.fallback.map(string) {
            self.out.line(format!(
                "\n/// <summary>The value, or {fallback} if it is absent.</summary>"
            ));
            self.out
                .line(format!("public string {property}OrDefault => {property} ?? {fallback};"));
        }
    }

    fn union(&mut self, owner: &str, union: &Union) {
        let model = self.model;
        self.out.open(format!("public interface {owner} : ITyped"));
        for variant in union.variants.iter().filter(|it| model.implementor(it).is_none()) {
            let value = match model.fixed(&variant.ty) {
                Some(_) => String::new(),
                None => format!("({} Value)", name(model, &variant.ty)),
            };
            document(model, &variant.doc, self.out);
            self.out.line(CONVERTER);
            self.out.line(format!(
                "public sealed record {}{value} : {owner};",
                self.wrappers[&*variant.name]
            ));
        }
        self.out.close();
    }

    fn open_enum(&mut self, owner: &str, cases: &[Case]) {
        let value = wrapped(owner);
        self.out.open(format!("public readonly record struct {owner}(string {value}) : ITyped"));
        for case in cases {
            let (property, text) = (known_value(owner, &case.name), string(&case.value));
            self.out.line(format!("public static {owner} {property} => new({text});\n\n"));
        }
        let listed: Vec<_> = cases.iter().map(|case| string(&case.value)).collect();
        self.out.line("/// <summary>Whether the schema lists this value.</summary>");
        self.out.line(format!("public bool IsKnown => {value} is {};", listed.join(" or ")));
        self.out.close();
    }
}

/// Starts a declaration with its comment and its deprecation.
pub fn document(model: &Model, doc: &Doc, out: &mut Source) {
    out.gap();
    match &comment_lines(model, doc, &XML)[..] {
        [] => {}
        [only] => out.line(format!("/// <summary>{only}</summary>")),
        lines => out.line(format!("/// <summary>\n/// {}\n/// </summary>", lines.join("\n/// "))),
    }
    if doc.deprecated {
        out.line("[ObsoleteAttribute(\"The schema deprecates this.\")]");
    }
}
