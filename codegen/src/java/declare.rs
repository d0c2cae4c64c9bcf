//! `Types.java`: a record, sealed interface or enum for each item.

use std::collections::HashMap;

use heck::ToUpperCamelCase;

use super::names::{component, constant};
use super::types::{Scope, literal, string};
use crate::classes::{Markup, Source, comment_lines};
use crate::lower::{Case, Doc, Field, Item, ItemId, Kind, Model, Struct, Type, Union};

const JAVADOC: Markup = Markup {
    paragraph: ["\n<p>", ""],
    code: ["<code>", "</code>"],
    code_block: ["<pre>", "</pre>"],
    link: ["{@link ", "}"],
};

pub struct Declarer<'a> {
    pub scope: Scope<'a>,
    pub interfaces: HashMap<ItemId, Vec<&'a str>>,
    pub wrappers: &'a HashMap<&'a str, String>,
    pub out: &'a mut Source,
}

/// A component of a record.
struct Component<'a> {
    ty: String,
    name: String,
    /// The undeclared keys have none.
    field: Option<&'a Field>,
}

impl Component<'_> {
    fn declaration(&self) -> String {
        format!("{} {}", self.ty, self.name)
    }

    /// What the short constructor passes, if it does not ask for this component.
    fn default(&self, model: &Model) -> Option<String> {
        let Some(field) = self.field else { return Some("null".to_owned()) };
        let preset = model.preset(field).as_ref().map(literal);
        preset.or_else(|| (!field.required).then(|| "null".to_owned()))
    }
}

impl Declarer<'_> {
    pub fn item(&mut self, item: &Item) {
        let (model, name) = (self.scope.model, &item.name);
        self.out.gap();
        match &item.kind {
            Kind::Struct(object) => self.record(item, object),
            Kind::Union(union) => self.union(item, union),
            Kind::Enum(cases) if item.is_open => self.open_enum(item, cases),
            Kind::Enum(cases) => {
                self.javadoc(&item.doc, Vec::new());
                self.enumeration(&format!("public enum {name} implements Typed"), name, cases);
                self.codec(item, "public static final ");
            }
            Kind::Alias(_) if model.erased(item.id).is_some() => {
                let note = "<p>This type has no class of its own. It only names a codec.";
                self.javadoc(&item.doc, vec![note.to_owned()]);
                self.out.open(format!("public interface {name}"));
                self.codec(item, "");
            }
            Kind::Alias(target) => {
                self.javadoc(&item.doc, Vec::new());
                let target = self.scope.name(target);
                self.out.open(format!("public record {name}({target} value) implements Typed"));
                self.codec(item, "public static final ");
            }
        }
        self.out.close();
    }

    fn codec(&mut self, item: &Item, modifiers: &str) {
        let (name, ty) = (&item.name, self.scope.name(&Type::Named(item.id)));
        let arguments =
            [string(name), format!("Codecs::read{name}"), format!("Codecs::write{name}")];
        let open = format!("{modifiers}Codec<{ty}> CODEC = new Codec<>(");
        self.out.gap();
        self.out.line(self.out.list(&open, &arguments, ");"));
    }

    fn record(&mut self, item: &Item, object: &Struct) {
        let (scope, name) = (self.scope, &item.name);
        let stored = object.fields.iter().filter(|it| scope.model.fixed_field(it).is_none());
        let mut components: Vec<_> = stored
            .map(|it| Component {
                ty: scope.component(it),
                name: component(&it.name),
                field: Some(it),
            })
            .collect();
        let extra = (object.extra != Type::Never).then(|| component(&object.extra_name));
        components.extend(extra.iter().map(|name| Component {
            ty: format!("Map<String, {}>", scope.name(&object.extra)),
            name: name.clone(),
            field: None,
        }));

        self.javadoc(&item.doc, components.iter().flat_map(|it| self.parameter_doc(it)).collect());
        let interfaces =
            self.interfaces.get(&item.id).map_or("Typed".to_owned(), |it| it.join(", "));
        let declared: Vec<_> = components.iter().map(Component::declaration).collect();
        let close = format!(") implements {interfaces}");
        self.out.open(self.out.list(&format!("public record {name}("), &declared, &close));
        self.codec(item, "public static final ");

        let numbers = components.iter().filter(|it| it.ty == "Number");
        let mut fixes: Vec<_> = numbers.map(|it| normalize(&it.name)).collect();
        fixes.extend(extra.map(|it| format!("{it} = {it} == null ? Map.of() : {it};")));
        if !fixes.is_empty() {
            self.out.gap();
            self.out.block(format!("public {name}"), fixes.join("\n"));
        }
        self.short_constructor(name, &components);
        object.fields.iter().for_each(|field| self.accessors(field));
        let all: Vec<_> = components.iter().map(|it| it.name.clone()).collect();
        for it in components.iter().filter(|it| it.default(scope.model).is_some()) {
            self.out.gap();
            if it.field.is_some_and(|field| field.doc.deprecated) {
                self.out.line("@Deprecated");
            }
            let method = format!("with{}", it.name.to_upper_camel_case());
            self.out.open(format!("public {name} {method}({})", it.declaration()));
            self.out.line(self.out.list(&format!("return new {name}("), &all, ");"));
            self.out.close();
        }
    }

    /// A constructor that takes only what the programmer has to give.
    fn short_constructor(&mut self, name: &str, components: &[Component]) {
        let model = self.scope.model;
        let needed = components.iter().filter(|it| it.default(model).is_none());
        let needed: Vec<_> = needed.map(Component::declaration).collect();
        if needed.len() == components.len() {
            return;
        }
        let arguments = components.iter().map(|it| it.default(model).unwrap_or(it.name.clone()));
        self.out.gap();
        self.out.open(self.out.list(&format!("public {name}("), &needed, ")"));
        self.out.line(self.out.list("this(", &arguments.collect::<Vec<_>>(), ");"));
        self.out.close();
    }

    fn accessors(&mut self, field: &Field) {
        let name = component(&field.name);
        let head = format!("public {} {name}()", self.scope.component(field));
        if let Some(value) = self.scope.model.fixed_field(field) {
            self.out.gap();
            self.javadoc(&field.doc, Vec::new());
            self.out.block(head, format!("return {};", literal(value)));
        } else if field.doc.deprecated {
            self.out.gap();
            self.out.line("@Deprecated\n@Override");
            self.out.block(head, format!("return {name};"));
        }
        if let Some(fallback) = field.fallback.map(string) {
            self.out.gap();
            self.out.line(format!("/** Returns the value, or {fallback} if it is absent. */"));
            let value = format!("return {name} == null ? {fallback} : {name};");
            self.out.block(format!("public String {name}OrDefault()"), value);
        }
    }

    fn union(&mut self, item: &Item, union: &Union) {
        let (model, name) = (self.scope.model, &item.name);
        let wrapped = union.variants.iter().filter(|it| model.implementor(it).is_none());
        let records = model.implementors(union).into_iter().map(|id| model.item(id).name.clone());
        let wrappers = wrapped.clone().map(|it| format!("{name}.{}", self.wrappers[&*it.name]));
        let members: Vec<_> = records.chain(wrappers).collect();
        self.javadoc(&item.doc, Vec::new());
        let open = format!("public sealed interface {name} extends Typed permits ");
        self.out.open(self.out.list(&open, &members, ""));
        self.codec(item, "");
        for variant in wrapped {
            let (wrapper, ty) = (&self.wrappers[&*variant.name], self.scope.name(&variant.ty));
            let value = model.fixed(&variant.ty).map_or(format!("{ty} value"), |_| String::new());
            let head = format!("record {wrapper}({value}) implements {name}");
            self.out.gap();
            self.javadoc(&variant.doc, Vec::new());
            if ty == "Number" {
                self.out.open(head);
                self.out.block(format!("public {wrapper}"), normalize("value"));
                self.out.close();
            } else {
                self.out.line(head + " {}");
            }
        }
    }

    fn open_enum(&mut self, item: &Item, cases: &[Case]) {
        let name = &item.name;
        self.javadoc(&item.doc, Vec::new());
        self.out.open(format!("public sealed interface {name} extends Typed"));
        for case in cases.iter().map(|case| constant(&case.name)) {
            self.out.line(format!("{name} {case} = Known.{case};"));
        }
        self.codec(item, "");
        self.out.gap();
        self.out.line("/** Returns the string on the wire. */\nString value();\n\n");
        self.out.line("/** A value that the schema does not list. */");
        self.out.line(format!("record Unknown(String value) implements {name} {{}}\n\n"));
        self.out.line("/** The values that the schema lists. */");
        self.enumeration(&format!("enum Known implements {name}"), "Known", cases);
        self.out.close();
    }

    /// Leaves the enum's block open.
    fn enumeration(&mut self, head: &str, name: &str, cases: &[Case]) {
        let cases = cases.iter().map(|it| format!("{}({})", constant(&it.name), string(&it.value)));
        self.out.open(head);
        self.out
            .line(cases.collect::<Vec<_>>().join(",\n") + ";\n\nprivate final String value;\n\n");
        let index = format!("Values.index(values(), {name}::value)");
        self.out.line(format!("static final Map<String, {name}> byValue = {index};\n\n"));
        self.out.block(format!("{name}(String value)"), "this.value = value;");
        self.out.line("\n/** Returns the string on the wire. */");
        self.out.block("public String value()", "return value;");
    }

    fn parameter_doc(&self, component: &Component) -> Vec<String> {
        let mut lines = match component.field {
            Some(field) => comment_lines(self.scope.model, &field.doc, &JAVADOC),
            None => vec!["The keys that the schema does not declare.".to_owned()],
        };
        lines.retain(|line| !line.is_empty());
        for (index, line) in lines.iter_mut().enumerate() {
            let lead = if index == 0 { &format!("@param {} ", component.name) } else { "    " };
            line.insert_str(0, lead);
        }
        lines
    }

    fn javadoc(&mut self, doc: &Doc, mut tags: Vec<String>) {
        let mut lines = comment_lines(self.scope.model, doc, &JAVADOC);
        match tags.first_mut().filter(|_| lines.is_empty()) {
            Some(first) => *first = first.trim_start_matches("<p>").to_owned(),
            None => lines.extend((!tags.is_empty()).then(String::new)),
        }
        lines.extend(tags);
        match &lines[..] {
            [] => {}
            [only] => self.out.line(format!("/** {only} */")),
            _ => self.out.line(format!("/**\n * {}\n */", lines.join("\n * "))),
        }
        if doc.deprecated {
            self.out.line("@Deprecated");
        }
    }
}

fn normalize(name: &str) -> String {
    format!("{name} = Values.normalized({name});")
}
