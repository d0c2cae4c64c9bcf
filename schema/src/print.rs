//! Writes the model back as JSON Schema.

use serde_json::{Map, Value, json};

use crate::{Array, Bound, Condition, Node, Number, Object, Schema, Shape, Text, pointer_to};

impl Schema {
    /// The schema as mcplumb sees it: in dialect 2020-12, with `allOf` merged.
    pub fn to_json(&self) -> Value {
        let definitions = self.definitions.iter();
        let table: Map<_, _> =
            definitions.map(|it| (it.name.clone(), self.print(&it.node))).collect();
        let mut document = json!({"$schema": "https://json-schema.org/draft/2020-12/schema"});
        if let Some(root) = self.root() {
            document["$ref"] = reference(&root.name);
        }
        document["$defs"] = table.into();
        document
    }

    /// One node as JSON Schema. Its references lead into the `$defs` of [`Self::to_json`].
    pub fn print(&self, node: &Node) -> Value {
        if matches!(node.shape, Shape::Never) {
            return Value::Bool(false);
        }
        let mut printer = Printer { schema: self, keywords: Map::new() };
        printer.set("description", node.description.as_deref());
        printer.shape(&node.shape);
        printer.set("default", node.default.clone());
        printer.set("deprecated", node.deprecated.then_some(true));
        printer.keywords.into()
    }
}

struct Printer<'a> {
    schema: &'a Schema,
    keywords: Map<String, Value>,
}

impl Printer<'_> {
    fn set(&mut self, key: &str, value: Option<impl Into<Value>>) {
        self.keywords.extend(value.map(|value| (key.to_owned(), value.into())));
    }

    /// Sets keywords that belong together. If one is taken, they go into `allOf`.
    fn add(&mut self, group: Value) {
        let Value::Object(group) = group else { return };
        if group.keys().all(|key| !self.keywords.contains_key(key)) {
            return self.keywords.extend(group);
        }
        self.also(group.into());
    }

    fn also(&mut self, schema: Value) {
        if let Value::Array(all) = self.keywords.entry("allOf").or_insert(json!([])) {
            all.push(schema);
        }
    }

    fn set_node(&mut self, key: &str, node: &Node) {
        self.set(key, (!matches!(node.shape, Shape::Any)).then(|| self.schema.print(node)));
    }

    fn set_list(&mut self, key: &str, nodes: &[Node]) {
        let printed: Vec<_> = nodes.iter().map(|node| self.schema.print(node)).collect();
        self.set(key, Some(printed).filter(|it| !it.is_empty()));
    }

    fn set_counts(&mut self, noun: &str, min: usize, max: Option<usize>) {
        self.set(&format!("min{noun}"), Some(min).filter(|min| *min > 0));
        self.set(&format!("max{noun}"), max);
    }

    fn shape(&mut self, shape: &Shape) {
        self.set("type", type_name(shape));
        match shape {
            Shape::Never => self.set("not", Some(json!({}))),
            Shape::Any | Shape::Null | Shape::Boolean => {}
            Shape::Number(number) => self.number(number),
            Shape::String(text) => self.text(text),
            Shape::Literals(values) => match values.as_slice() {
                [only] => self.set("const", Some(only.clone())),
                _ => self.set("enum", Some(values.clone())),
            },
            Shape::Array(array) => self.array(array),
            Shape::Object(object) => self.object(object),
            Shape::Union(members) => self.set_list("anyOf", members),
            Shape::OneOf(members) => self.set_list("oneOf", members),
            Shape::Refined(refined) => {
                self.shape(&refined.base.shape);
                refined.conditions.iter().for_each(|condition| self.condition(condition));
            }
            Shape::Ref(id) => self.set("$ref", Some(reference(&self.schema.definition(*id).name))),
        }
    }

    fn number(&mut self, number: &Number) {
        for (bound, keys) in [
            (&number.minimum, ["minimum", "exclusiveMinimum"]),
            (&number.maximum, ["maximum", "exclusiveMaximum"]),
        ] {
            if let Some(Bound { value, exclusive }) = bound {
                self.set(keys[usize::from(*exclusive)], value.to_json());
            }
        }
        self.set("multipleOf", number.multiple_of.as_ref().and_then(|step| step.to_json()));
    }

    fn text(&mut self, text: &Text) {
        self.set("format", text.format.as_deref());
        self.set_counts("Length", text.min_length, text.max_length);
        text.patterns.iter().for_each(|pattern| self.add(json!({"pattern": pattern.as_str()})));
    }

    fn array(&mut self, array: &Array) {
        self.set_list("prefixItems", &array.prefix);
        self.set_node("items", &array.items);
        self.set_counts("Items", array.min_items, array.max_items);
        self.set("uniqueItems", array.unique.then_some(true));
        for contains in &array.contains {
            let mut group = json!({"contains": self.schema.print(&contains.node)});
            if contains.min != 1 {
                group["minContains"] = contains.min.into();
            }
            if let Some(max) = contains.max {
                group["maxContains"] = max.into();
            }
            self.add(group);
        }
    }

    fn object(&mut self, object: &Object) {
        let schema = self.schema;
        let declared = object.properties.iter();
        let required = declared.clone().filter(|it| it.required);
        let required: Vec<_> = required.map(|it| it.name.as_str()).collect();
        let table: Map<_, _> =
            declared.map(|it| (it.name.clone(), schema.print(&it.node))).collect();
        self.set("properties", Some(table).filter(|it| !it.is_empty()));
        self.set("required", Some(required).filter(|it| !it.is_empty()));
        let mut patterns = Map::new();
        for each in &object.patterns {
            let mut printed = schema.print(&each.node);
            if let Some(earlier) = patterns.get(each.pattern.as_str()) {
                printed = json!({"allOf": [earlier, printed]});
            }
            patterns.insert(each.pattern.to_string(), printed);
        }
        self.set("patternProperties", Some(patterns).filter(|it| !it.is_empty()));
        self.set_node("additionalProperties", &object.additional);
        self.set("additionalProperties", object.is_explicitly_open.then_some(true));
        object.names.iter().for_each(|names| self.set_node("propertyNames", names));
        self.set_counts("Properties", object.min_properties, object.max_properties);
    }

    fn condition(&mut self, condition: &Condition) {
        let print = |node: &Node| self.schema.print(node);
        match condition {
            Condition::Also(node) => self.also(print(node)),
            Condition::Not(node) => self.add(json!({"not": print(node)})),
            Condition::If { test, then, otherwise } => {
                self.add(json!({"if": print(test), "then": print(then), "else": print(otherwise)}));
            }
            Condition::Dependency { property, then } => {
                self.add(json!({"dependentSchemas": {property: print(then)}}));
            }
            Condition::Unsupported(it) => self.add(json!({&it.keyword: it.value})),
        }
    }
}

fn reference(name: &str) -> Value {
    pointer_to("#/$defs", name).replace('%', "%25").replace(' ', "%20").into()
}

fn type_name(shape: &Shape) -> Option<&'static str> {
    Some(match shape {
        Shape::Null => "null",
        Shape::Boolean => "boolean",
        Shape::Number(number) if number.integer => "integer",
        Shape::Number(_) => "number",
        Shape::String(_) => "string",
        Shape::Literals(values) if values.iter().all(Value::is_string) => "string",
        Shape::Array(_) => "array",
        Shape::Object(_) => "object",
        _ => return None,
    })
}
