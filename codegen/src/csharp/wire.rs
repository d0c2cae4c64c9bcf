//! `Wire.cs`: a function that reads each item, and one that writes it.

use std::collections::{BTreeMap, HashMap};

use super::names::{RESERVED, member, wrapped};
use super::types::{name, or_absent, read, read_lambda, write, writer};
use crate::classes::{Source, known_tags, one_of, string};
use crate::lower::names::{Namer, pascal};
use crate::lower::{
    Attempt, Case, Choice, Field, Item, JsonKind, Kind, Model, Struct, Type, Union, Variant,
};

pub struct Binder<'a> {
    model: &'a Model,
    wrappers: &'a HashMap<&'a str, String>,
    /// The field of `Keys` that holds each key, already encoded.
    keys: BTreeMap<&'a str, String>,
    out: &'a mut Source,
}

pub fn print(model: &Model, wrappers: &HashMap<&str, String>, out: &mut Source) {
    let (mut namer, mut keys) = (Namer::reserving(RESERVED), BTreeMap::new());
    for item in model.items() {
        let Kind::Struct(object) = &item.kind else { continue };
        for Field { key, .. } in &object.fields {
            keys.entry(key.as_str()).or_insert_with(|| namer.take(&[&pascal(key)]));
        }
    }
    let mut binder = Binder { model, wrappers, keys, out };
    binder.lookup();
    model.items().for_each(|item| binder.item(item));
    binder.out.gap();
    binder.out.open("private static class Keys");
    for (key, field) in &binder.keys {
        let value = format!("JsonEncodedText.Encode({})", string(key));
        binder.out.line(format!("public static readonly JsonEncodedText {field} = {value};"));
    }
    binder.out.close();
}

/// The variable that holds a property while it is decoded. The decoder's own have no underscore.
fn local(name: &str) -> String {
    format!("_{}", heck::AsLowerCamelCase(name))
}

impl Binder<'_> {
    fn lookup(&mut self) {
        self.out.open("public static ICodec CodecOf(System.Type type) => (type.DeclaringType ?? type).Name switch");
        for Item { name, .. } in self.model.items() {
            self.out.line(format!("\"{name}\" => Codecs.{name},"));
        }
        self.out
            .line("_ => throw new System.ArgumentException($\"{type} is not a generated type\"),");
        self.out.close_with(";");
    }

    fn item(&mut self, item: &Item) {
        let (model, ty) = (self.model, &name(self.model, &Type::Named(item.id)));
        let heads = |name: &str| {
            [
                format!("public static {ty} read{name}(ref Utf8JsonReader input)"),
                format!("public static void write{name}(Utf8JsonWriter output, {ty} value)"),
            ]
        };
        let [mut reader, mut writer] = heads(&item.name);
        if let Some(check) = &item.check {
            let (schema, inner) = (string(&check.json), format!("_{}", item.name));
            self.out.line(format!(
                "\n{reader} =>\n    Checks.Read<{ty}>(ref input, {schema}, read{inner});"
            ));
            self.out.line(format!(
                "\n{writer} =>\n    Checks.Write<{ty}>(output, value, {schema}, write{inner});"
            ));
            [reader, writer] = heads(&inner);
        }
        self.out.gap();
        match &item.kind {
            Kind::Struct(object) => {
                self.read_struct(reader, ty, object);
                self.write_struct(writer, ty, object);
            }
            Kind::Union(union) => {
                self.read_union(reader, ty, union);
                self.write_union(writer, ty, union);
            }
            Kind::Enum(_) if item.is_open => {
                self.out.line(format!("{reader} => new(JsonInput.String(ref input));\n\n"));
                self.out
                    .line(format!("{writer} => JsonOutput.String(output, value.{});", wrapped(ty)));
            }
            Kind::Enum(cases) => self.enumeration([reader, writer], ty, cases),
            Kind::Alias(target) => {
                let (mut made, mut held) = (read(model, target, 0), "value".to_owned());
                if model.erased(item.id).is_none() {
                    made = format!("new({made})");
                    held = format!("JsonOutput.NotNull(value, \"a value\").{}", wrapped(ty));
                }
                self.out.line(format!("{reader} =>\n    {made};\n\n"));
                self.out.line(format!("{writer} =>\n    {};", write(model, target, &held, 0)));
            }
        }
    }

    fn read_struct(&mut self, head: String, ty: &str, object: &Struct) {
        let (model, extra) = (self.model, local(&object.extra_name));
        self.out.open(head);
        self.out.line("JsonInput.StartObject(ref input);");
        for field in &object.fields {
            self.out.line(format!(
                "{} {} = null;",
                or_absent(model, &field.ty),
                local(&field.name)
            ));
        }
        let mut other = read(model, &object.extra, 0);
        if object.extra != Type::Never {
            self.out.line(format!(
                "Dictionary<string, {}>? {extra} = null;",
                name(model, &object.extra)
            ));
            other = format!("({extra} ??= [])[JsonInput.Text(key)] = {other}");
        }
        self.out.line("System.ReadOnlySpan<byte> key = default;");
        self.out.open("try");
        self.out.open("while (JsonInput.NextKey(ref input, out key))");
        let mut otherwise = "";
        for field in &object.fields {
            let null =
                if field.keeps_null { " && input.TokenType != JsonTokenType.Null" } else { "" };
            let mut value = read(model, &field.ty, 0);
            if model.uses_null(&field.ty) {
                value = format!("new Present<{}>({value})", name(model, &field.ty));
            }
            self.out
                .line(format!("{otherwise}if (key.SequenceEqual({}u8){null})", string(&field.key)));
            self.out.line(format!("    {} = {value};", local(&field.name)));
            otherwise = "else ";
        }
        self.out.line(if otherwise.is_empty() {
            other + ";"
        } else {
            format!("else\n    {other};")
        });
        self.out.close();
        self.out.close();
        self.out.line("catch (ValidationException e) when (e.Passing(JsonInput.Text(key))) { }");
        let mut properties = String::new();
        for field in &object.fields {
            let mut value = local(&field.name);
            if field.required {
                value += &format!(" ?? throw ValidationException.Missing({})", string(&field.key));
            }
            if model.fixed_field(field).is_some() {
                self.out.line(format!("_ = {value};"));
                continue;
            }
            if field.required && model.uses_null(&field.ty) {
                value = format!("({value}).Value");
            }
            properties += &format!("{} = {value},\n", member(ty, &field.name));
        }
        if object.extra != Type::Never {
            properties += &format!("{} = {extra},\n", member(ty, &object.extra_name));
        }
        self.out.open("return new()");
        self.out.line(properties);
        self.out.close_with(";");
        self.out.close();
    }

    fn write_struct(&mut self, head: String, ty: &str, object: &Struct) {
        let (model, extra) = (self.model, format!("value.{}", member(ty, &object.extra_name)));
        self.out.gap();
        self.out.open(head);
        self.out.line("JsonOutput.StartObject(output, value);\nstring key = \"\";");
        self.out.open("try");
        for field in &object.fields {
            let (key, value) = (string(&field.key), format!("value.{}", member(ty, &field.name)));
            let start =
                format!("key = JsonOutput.Key(output, Keys.{}, {key});", self.keys[&*field.key]);
            let statements =
                |value: &str| format!("{start}\n{};", write(model, &field.ty, value, 0));
            if field.required {
                self.out.line(statements(&value));
                continue;
            }
            let (held, inner) =
                (local(&field.name), if model.uses_null(&field.ty) { ".Value" } else { "" });
            self.out.block(
                format!("if ({value} is {{ }} {held})"),
                statements(&(held.clone() + inner)),
            );
            if field.keeps_null {
                self.out.line(format!("else\n    JsonOutput.KeptNull(output, {key}, {extra});"));
            }
        }
        self.out.close();
        self.out.line("catch (ValidationException e) when (e.Passing(key)) { }");
        if object.extra != Type::Never {
            let mut arguments =
                vec!["output".to_owned(), "extra".to_owned(), writer(model, &object.extra, 0)];
            arguments.extend(object.fields.iter().map(|field| string(&field.key)));
            let call = format!("JsonOutput.Extra<{}>(", name(model, &object.extra));
            self.out.open(format!("if ({extra} is {{ }} extra)"));
            self.out.line(self.out.list(&call, &arguments, ");"));
            self.out.close();
        }
        self.out.line("output.WriteEndObject();");
        self.out.close();
    }

    fn enumeration(&mut self, [reader, writer]: [String; 2], ty: &str, cases: &[Case]) {
        let listed = one_of(cases.iter().map(|case| case.value.as_str()));
        let pairs = cases.iter().map(|case| (string(&case.value), format!("{ty}.{}", case.name)));
        let otherwise = format!("_ => throw ValidationException.Expected({listed}),");
        self.out.open(format!("{reader} => JsonInput.Listed(ref input, {listed}) switch"));
        pairs.clone().for_each(|(text, case)| self.out.line(format!("{text} => {case},")));
        self.out.line(&otherwise);
        self.out.close_with(";\n\n");
        self.out.open(format!("{writer} => output.WriteStringValue(value switch"));
        pairs.for_each(|(text, case)| self.out.line(format!("{case} => {text},")));
        self.out.line(&otherwise);
        self.out.close_with(");");
    }

    fn read_union(&mut self, head: String, ty: &str, union: &Union) {
        self.out.open(head + " => input.TokenType switch");
        union.choices.iter().for_each(|choice| self.choice(ty, union, choice));
        self.out.line(format!(
            "_ => throw ValidationException.Expected({}),",
            string(&union.expected_kinds())
        ));
        self.out.close_with(";");
    }

    fn choice(&mut self, ty: &str, union: &Union, choice: &Choice) {
        let token = match choice.kind {
            JsonKind::String => "JsonTokenType.String",
            JsonKind::Number => "JsonTokenType.Number",
            JsonKind::Boolean => "JsonTokenType.True or JsonTokenType.False",
            JsonKind::Array => "JsonTokenType.StartArray",
            JsonKind::Object => "JsonTokenType.StartObject",
            JsonKind::Null => "JsonTokenType.Null",
        };
        let Some(tag) = &choice.tag else { return self.arm(token, ty, union, &choice.attempts) };
        let key = string(&tag.key);
        self.out.open(format!("{token} => JsonInput.Tag(input, {key}) switch"));
        tag.cases
            .iter()
            .for_each(|(value, attempts)| self.arm(&string(value), ty, union, attempts));
        match choice.attempts.is_empty() {
            true => self.out.line(format!(
                "_ => throw ValidationException.Expected({}).Under({key}),",
                known_tags(tag)
            )),
            false => self.arm("_", ty, union, &choice.attempts),
        }
        self.out.close_with(",");
    }

    fn arm(&mut self, pattern: &str, ty: &str, union: &Union, attempts: &[Attempt]) {
        let read = |it: &Attempt, depth| self.read_variant(ty, &union.variants[it.variant], depth);
        if let [only] = attempts {
            return self.out.line(format!("{pattern} => {},", read(only, 0)));
        }
        let mut arguments = vec!["ref input".to_owned()];
        for attempt in attempts {
            let parts = [read_lambda(1, &read(attempt, 1))]
                .into_iter()
                .chain(attempt.keys.iter().map(|key| string(key)));
            arguments.push(format!("new Attempt<{ty}>({})", parts.collect::<Vec<_>>().join(", ")));
        }
        self.out.line(self.out.list(&format!("{pattern} => JsonInput.FirstOf("), &arguments, "),"));
    }

    fn read_variant(&self, ty: &str, variant: &Variant, depth: usize) -> String {
        let (value, wrapper) =
            (read(self.model, &variant.ty, depth), &self.wrappers[&*variant.name]);
        if self.model.implementor(variant).is_some() {
            value
        } else if self.model.fixed(&variant.ty).is_some() {
            format!("Values.After({value}, new {ty}.{wrapper}())")
        } else {
            format!("new {ty}.{wrapper}({value})")
        }
    }

    fn write_union(&mut self, head: String, ty: &str, union: &Union) {
        let model = self.model;
        self.out.gap();
        self.out.open(head);
        self.out.open("switch (value)");
        let mut case = |pattern: String, write: String| {
            self.out.line(format!("case {pattern}:\n    {write};\n    break;"));
        };
        for record in model.implementors(union).into_iter().map(Type::Named) {
            case(name(model, &record) + " it", write(model, &record, "it", 0));
        }
        for variant in union.variants.iter().filter(|it| model.implementor(it).is_none()) {
            let wrapper = format!("{ty}.{}", self.wrappers[&*variant.name]);
            match model.fixed(&variant.ty).map(|fixed| string(&fixed.to_string())) {
                Some(json) => case(wrapper, format!("output.WriteRawValue({json})")),
                None => case(wrapper + " it", write(model, &variant.ty, "it.Value", 0)),
            }
        }
        self.out
            .line("default:\n    throw ValidationException.Expected(\"a member of the union\");");
        self.out.close();
        self.out.close();
    }
}
