//! `Codecs.java`: a function that reads each item, and one that writes it.

use std::collections::HashMap;

use super::names::{component, local};
use super::types::{Scope, string};
use crate::classes::{Source, known_tags, one_of};
use crate::lower::{Attempt, Case, Choice, Item, JsonKind, Kind, Struct, Type, Union, Variant};

pub struct Binder<'a> {
    pub scope: Scope<'a>,
    pub wrappers: &'a HashMap<&'a str, String>,
    pub out: &'a mut Source,
}

impl Binder<'_> {
    pub fn item(&mut self, item: &Item) {
        let (scope, ty) = (self.scope, &self.scope.name(&Type::Named(item.id)));
        let reader = |name: &str| format!("static {ty} read{name}(JsonInput in)");
        let writer = |name: &str| format!("static void write{name}(JsonOutput out, {ty} value)");
        let mut name = item.name.clone();
        if let Some(check) = &item.check {
            // No item's name starts with an underscore.
            let (schema, inner) = (string(&check.json), format!("_{name}"));
            self.out.gap();
            self.out.block(
                reader(&name),
                format!("return Checks.read(in, {schema}, Codecs::read{inner});"),
            );
            self.out.gap();
            self.out.block(
                writer(&name),
                format!("Checks.write(out, value, {schema}, Codecs::write{inner});"),
            );
            name = inner;
        }
        let is_erased = scope.model.erased(item.id).is_some();
        self.out.gap();
        self.out.open(reader(&name));
        match &item.kind {
            Kind::Struct(object) => self.read_struct(ty, object),
            Kind::Enum(cases) => self.read_enum(ty, cases, item.is_open),
            Kind::Union(union) => self.read_union(ty, union),
            Kind::Alias(it) if is_erased => self.out.line(format!("return {};", scope.read(it, 0))),
            Kind::Alias(it) => self.out.line(format!("return new {ty}({});", scope.read(it, 0))),
        }
        self.out.close();
        self.out.gap();
        self.out.open(writer(&name));
        let inside = "JsonOutput.present(value, \"a value\").value()";
        match &item.kind {
            Kind::Struct(object) => self.write_struct(object),
            Kind::Enum(_) => self.out.line(format!("out.string({inside});")),
            Kind::Union(union) => self.write_union(ty, union),
            Kind::Alias(it) => {
                self.out.line(scope.write(it, if is_erased { "value" } else { inside }, 0) + ";");
            }
        }
        self.out.close();
    }

    fn read_struct(&mut self, ty: &str, object: &Struct) {
        let (scope, model) = (self.scope, self.scope.model);
        let extra = local(&object.extra_name);
        let mut other = "in.never();".to_owned();
        self.out.line("in.startObject();");
        for field in &object.fields {
            self.out.line(format!("{} {} = null;", scope.or_absent(&field.ty), local(&field.name)));
        }
        if object.extra != Type::Never {
            self.out.line(format!("Map<String, {}> {extra} = null;", scope.name(&object.extra)));
            other =
                format!("{extra} = Values.put({extra}, key, {});", scope.read(&object.extra, 0));
        }
        self.with_path(|out| {
            out.open("while ((key = in.nextKey()) != null)");
            let lenient = object.fields.iter().filter(|field| field.keeps_null);
            let lenient: Vec<_> = lenient.map(|field| string(&field.key)).collect();
            if !lenient.is_empty() {
                let test = out.list("if (in.isNull() && List.of(", &lenient, ").contains(key))");
                out.block(test, format!("{other}\ncontinue;"));
            }
            out.open("switch (key)");
            for field in &object.fields {
                let mut value = scope.read(&field.ty, 0);
                if model.uses_null(&field.ty) {
                    value = format!("Optional.ofNullable({value})");
                }
                out.line(format!(
                    "case {} -> {} = {value};",
                    string(&field.key),
                    local(&field.name)
                ));
            }
            out.line(format!("default -> {other}"));
            out.close();
            out.close();
        });
        let mut arguments = Vec::new();
        for field in &object.fields {
            let name = local(&field.name);
            let required = format!("Values.required({}, {name})", string(&field.key));
            match field.required {
                true if model.fixed_field(field).is_some() => self.out.line(required + ";"),
                true if model.uses_null(&field.ty) => arguments.push(required + ".orElse(null)"),
                true => arguments.push(required),
                false => arguments.push(name),
            }
        }
        arguments.extend((object.extra != Type::Never).then_some(extra));
        self.out.line(self.out.list(&format!("return new {ty}("), &arguments, ");"));
    }

    fn write_struct(&mut self, object: &Struct) {
        let (scope, model) = (self.scope, self.scope.model);
        let extra = format!("value.{}()", component(&object.extra_name));
        self.out.line("out.startObject(value);");
        self.with_path(|out| {
            for field in &object.fields {
                let (key, json_key) = (string(&field.key), serde_json::Value::from(&*field.key));
                if let Some(fixed) = model.fixed_field(field) {
                    out.line(format!("out.literal({});", string(&format!("{json_key}:{fixed}"))));
                    continue;
                }
                let method = if key.contains('\\') { "escapedKey" } else { "key" };
                let value = format!("value.{}()", component(&field.name));
                let is_boxed = !field.required && model.uses_null(&field.ty);
                let held = if is_boxed { format!("{value}.orElse(null)") } else { value.clone() };
                let write =
                    format!("key = out.{method}({key});\n{};", scope.write(&field.ty, &held, 0));
                if field.required {
                    out.line(write);
                    continue;
                }
                out.open(format!("if ({value} != null)"));
                out.line(write);
                if field.keeps_null {
                    out.reopen("else");
                    out.line(format!("out.keptNull({key}, {extra});"));
                }
                out.close();
            }
        });
        if object.extra != Type::Never {
            let mut arguments = vec![extra.clone(), scope.writer(&object.extra, 0)];
            arguments.extend(object.fields.iter().map(|field| string(&field.key)));
            self.out.open(format!("if (!{extra}.isEmpty())"));
            self.out.line(self.out.list("out.extra(", &arguments, ");"));
            self.out.close();
        }
        self.out.line("out.endObject();");
    }

    /// Adds the variable `key` to the path of an error in `body`.
    fn with_path(&mut self, body: impl FnOnce(&mut Source)) {
        self.out.line("String key = null;");
        self.out.open("try");
        body(self.out);
        self.out.reopen("catch (ValidationException e)");
        self.out.line("throw e.under(key);");
        self.out.close();
    }

    fn read_enum(&mut self, ty: &str, cases: &[Case], is_open: bool) {
        if is_open {
            let known = format!("{ty} known = {ty}.Known.byValue.get(in.string());");
            self.out.line(format!(
                "{known}\nreturn known != null ? known : new {ty}.Unknown(in.string());"
            ));
        } else {
            let listed = one_of(cases.iter().map(|case| case.value.as_str()));
            self.out.line(format!("return Values.listed(in, {ty}.byValue, {listed});"));
        }
    }

    fn read_union(&mut self, ty: &str, union: &Union) {
        self.out.open("return switch (in.token())");
        union.choices.iter().for_each(|choice| self.choice(ty, union, choice));
        let kinds = string(&union.expected_kinds());
        self.out.line(format!("default -> throw ValidationException.expected({kinds});"));
        self.out.close_with(";");
    }

    fn choice(&mut self, ty: &str, union: &Union, choice: &Choice) {
        let label = match choice.kind {
            JsonKind::String => "case VALUE_STRING",
            JsonKind::Number => "case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT",
            JsonKind::Boolean => "case VALUE_TRUE, VALUE_FALSE",
            JsonKind::Array => "case START_ARRAY",
            JsonKind::Object => "case START_OBJECT",
            JsonKind::Null => "case VALUE_NULL",
        };
        let Some(tag) = &choice.tag else { return self.arm(label, ty, union, &choice.attempts) };
        let (key, mut absent) = (string(&tag.key), String::new());
        while tag.cases.iter().any(|(value, _)| *value == absent) {
            absent.push('?');
        }
        self.out.open(format!("{label} -> switch (in.tag({key}, {}))", string(&absent)));
        for (value, attempts) in &tag.cases {
            self.arm(&format!("case {}", string(value)), ty, union, attempts);
        }
        if choice.attempts.is_empty() {
            let error = format!("ValidationException.expected({}).under({key})", known_tags(tag));
            self.out.line(format!("default -> throw {error};"));
        } else {
            self.arm("default", ty, union, &choice.attempts);
        }
        self.out.close_with(";");
    }

    fn arm(&mut self, label: &str, ty: &str, union: &Union, attempts: &[Attempt]) {
        let read = |it: &Attempt, depth| self.read_variant(ty, &union.variants[it.variant], depth);
        let code = match attempts {
            [only] => format!("{label} -> {};", read(only, 0)),
            _ => {
                let attempts = attempts.iter().map(|it| {
                    let keys: String =
                        it.keys.iter().map(|key| format!(", {}", string(key))).collect();
                    format!("new JsonInput.Attempt<{ty}>(in1 -> {}{keys})", read(it, 1))
                });
                self.out.list(
                    &format!("{label} -> in.firstOf("),
                    &attempts.collect::<Vec<_>>(),
                    ");",
                )
            }
        };
        self.out.line(code);
    }

    fn read_variant(&self, ty: &str, variant: &Variant, depth: usize) -> String {
        let (model, value) = (self.scope.model, self.scope.read(&variant.ty, depth));
        let wrapper = format!("{ty}.{}", self.wrappers[&*variant.name]);
        match (model.implementor(variant), model.fixed(&variant.ty)) {
            (Some(_), _) => value,
            (None, Some(_)) => format!("Values.after({value}, new {wrapper}())"),
            (None, None) => format!("new {wrapper}({value})"),
        }
    }

    fn write_union(&mut self, ty: &str, union: &Union) {
        let (scope, model) = (self.scope, self.scope.model);
        let records = model.implementors(union).into_iter().map(Type::Named);
        let mut branches: Vec<_> =
            records.map(|it| (scope.name(&it) + " it", scope.write(&it, "it", 0))).collect();
        for variant in union.variants.iter().filter(|it| model.implementor(it).is_none()) {
            let wrapper = format!("{ty}.{}", self.wrappers[&*variant.name]);
            branches.push(match model.fixed(&variant.ty) {
                Some(fixed) => (wrapper, format!("out.literal({})", string(&fixed.to_string()))),
                None => (wrapper + " it", scope.write(&variant.ty, "it.value()", 0)),
            });
        }
        for (index, (pattern, write)) in branches.into_iter().enumerate() {
            match index {
                0 => self.out.open(format!("if (value instanceof {pattern})")),
                _ => self.out.reopen(&format!("else if (value instanceof {pattern})")),
            }
            self.out.line(write + ";");
        }
        self.out.reopen("else");
        self.out.line("throw ValidationException.expected(\"a value, not null\");");
        self.out.close();
    }
}
