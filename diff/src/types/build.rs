//! Fills the table from the two schemas.

use mcplumb_schema::{self as model, Condition, Node, Pattern, Schema, Shape, Text, canonical};
use serde_json::Value;

use super::{Age, Array, Contains, Field, Form, Interned, Object, Part, Rule, Ty, Type, Types};

impl<'s> Types<'s> {
    pub fn new(schemas: [&'s Schema; 2]) -> Self {
        let (table, first, interned, unions, equal_to) = Default::default();
        let mut types = Self { schemas, table, first, interned, unions, equal_to };
        for form in [
            Form::Any,
            Form::Union([].into()),
            Form::Unique,
            Form::Null,
            Form::Boolean,
            Form::Number(Default::default()),
            Form::String(Default::default()),
            Form::Array(Default::default()),
            Form::Object(Default::default()),
        ] {
            types.add(form);
        }
        for (age, schema) in schemas.into_iter().enumerate() {
            types.first[age] = types.table.len();
            types.table.extend(schema.definitions().iter().map(|definition| Type {
                form: Form::Any,
                name: Some(&definition.name),
                node: Some(&definition.node),
                within: None,
            }));
            for definition in schema.definitions() {
                let ty = types.definition(age, definition.id);
                let form = Builder { types: &mut types, age }.form(ty, &definition.node);
                types.replace(ty, form);
            }
        }
        types
    }

    /// The type whose only value is `value`.
    pub fn exactly(&mut self, value: &Value) -> Ty {
        self.intern(Interned::Constant(canonical(value)), |types| match value {
            Value::Array(items) => {
                let prefix = items.iter().map(|item| types.exactly(item)).collect();
                let (min_items, max_items) = (items.len(), Some(items.len()));
                Form::Array(Array { prefix, items: Ty::NEVER, min_items, max_items }.into())
            }
            Value::Object(members) => {
                // Keys are given as patterns of one string each, since a field borrows its name.
                let patterns = members.iter().map(|(key, value)| {
                    [types.exactly(&key.as_str().into()), types.exactly(value)]
                });
                let (patterns, min_fields) = (patterns.collect(), members.len());
                let object =
                    Object { patterns, others: Ty::NEVER, min_fields, ..Object::default() };
                Form::Object(object.into())
            }
            scalar => Form::literals(vec![scalar.clone()]),
        })
    }

    /// The types that between them have just these values. All scalars share the first.
    pub fn exactly_these(&mut self, values: &[Value]) -> Vec<Ty> {
        let scalars: Vec<_> = values.iter().filter(|it| is_scalar(it)).cloned().collect();
        let scalars = (!scalars.is_empty()).then(|| self.add(Form::literals(scalars)));
        let others = values.iter().filter(|it| !is_scalar(it)).map(|it| self.exactly(it));
        scalars.into_iter().chain(others).collect()
    }

    fn matching(&mut self, pattern: &Pattern) -> Ty {
        let text = || Text { patterns: vec![pattern.clone()], ..Text::default() };
        self.intern(Interned::Pattern(pattern.to_string()), |_| Form::String(text().into()))
    }
}

fn is_scalar(value: &Value) -> bool {
    !value.is_array() && !value.is_object()
}

struct Builder<'t, 's> {
    types: &'t mut Types<'s>,
    age: Age,
}

impl<'s> Builder<'_, 's> {
    fn stated(&mut self, outer: Ty, part: Part<'s>, node: &'s Node) -> Ty {
        let within = Some((outer, part));
        let ty = self.types.push(Type { form: Form::Any, name: None, node: Some(node), within });
        let form = self.form(ty, node);
        self.types.replace(ty, form);
        ty
    }

    fn form(&mut self, ty: Ty, node: &'s Node) -> Form<'s> {
        match &node.shape {
            Shape::Any => Form::Any,
            Shape::Never => Form::Union([].into()),
            Shape::Null => Form::Null,
            Shape::Boolean => Form::Boolean,
            Shape::Number(number) => Form::Number(number.clone().into()),
            Shape::String(text) => Form::String(text.clone().into()),
            Shape::Literals(values) if values.iter().all(is_scalar) => {
                Form::literals(values.clone())
            }
            Shape::Literals(values) => Form::Union(self.types.exactly_these(values).into()),
            Shape::Array(array) => self.array(ty, array),
            Shape::Object(object) => Form::Object(self.object(ty, object).into()),
            Shape::Union(members) => Form::Union(self.members(ty, members).into()),
            Shape::OneOf(members) => {
                let members = self.members(ty, members);
                let exclusive = self.types.add(Form::AtMostOne(members.as_slice().into()));
                self.refine(ty, Form::Union(members.into()), vec![Rule::new(exclusive, "oneOf")])
            }
            Shape::Refined(refined) => {
                let base = self.stated(ty, Part::Whole, &refined.base);
                let rules = refined.conditions.iter().map(|it| self.rule(ty, &refined.base, it));
                Form::Refined(base, rules.collect())
            }
            Shape::Ref(id) => Form::Ref(self.types.definition(self.age, *id)),
        }
    }

    fn members(&mut self, ty: Ty, members: &'s [Node]) -> Vec<Ty> {
        members.iter().map(|member| self.stated(ty, Part::Whole, member)).collect()
    }

    fn refine(&mut self, ty: Ty, form: Form<'s>, rules: Vec<Rule<'s>>) -> Form<'s> {
        if rules.is_empty() {
            return form;
        }
        let (node, within) = (self.types[ty].node, Some((ty, Part::Whole)));
        Form::Refined(self.types.push(Type { form, name: None, node, within }), rules.into())
    }

    fn array(&mut self, ty: Ty, array: &'s model::Array) -> Form<'s> {
        let prefix = array.prefix.iter().enumerate();
        let plain = Array {
            prefix: prefix.map(|(index, it)| self.stated(ty, Part::Index(index), it)).collect(),
            items: self.stated(ty, Part::OtherItem, &array.items),
            min_items: array.min_items,
            max_items: array.max_items,
        };
        let mut rules = Vec::from_iter(array.unique.then(|| Rule::new(Ty::UNIQUE, "uniqueItems")));
        for &model::Contains { ref node, min, max } in &array.contains {
            let contains = Contains { ty: self.stated(ty, Part::OtherItem, node), min, max };
            rules.push(Rule::new(self.types.add(Form::Contains(contains)), "contains"));
        }
        self.refine(ty, Form::Array(plain.into()), rules)
    }

    fn object(&mut self, ty: Ty, object: &'s model::Object) -> Object<'s> {
        let fields = object.properties.iter().map(|property| Field {
            name: &property.name,
            required: property.required,
            ty: self.stated(ty, Part::Key(&property.name), &property.node),
        });
        let mut fields: Vec<_> = fields.collect();
        fields.sort_by_key(|field| field.name);
        let patterns = object.patterns.iter().map(|it| {
            [self.types.matching(&it.pattern), self.stated(ty, Part::OtherKey, &it.node)]
        });
        let patterns: Vec<_> = patterns.collect();
        Object {
            is_map: (fields.is_empty() && patterns.is_empty())
                || object.min_properties > fields.len(),
            fields,
            patterns,
            others: self.stated(ty, Part::OtherKey, &object.additional),
            names: object.names.as_ref().map_or(Ty::ANY, |it| self.stated(ty, Part::Whole, it)),
            min_fields: object.min_properties,
            max_fields: object.max_properties,
            is_explicitly_open: object.is_explicitly_open,
        }
    }

    fn rule(&mut self, ty: Ty, base: &Node, condition: &'s Condition) -> Rule<'s> {
        let declared = self.types.schemas[self.age].object(base);
        let declares = |node: &Node| declares_more(node, declared);
        match condition {
            Condition::Also(node) => Rule {
                declares: declares(node),
                ..Rule::new(self.stated(ty, Part::Whole, node), "allOf")
            },
            Condition::Not(node) => {
                let excluded = self.stated(ty, Part::Whole, node);
                Rule::new(self.types.add(Form::Not(excluded)), "not")
            }
            Condition::If { test, then, otherwise } => {
                let nodes = [test, then, otherwise];
                let [test, then, otherwise] = nodes.map(|it| self.stated(ty, Part::Whole, it));
                let either = self.either(test, then, otherwise);
                Rule { declares: nodes.iter().any(|it| declares(it)), ..Rule::new(either, "if") }
            }
            Condition::Dependency { property, then } => {
                let fields = vec![Field { name: property, required: true, ty: Ty::ANY }];
                let present =
                    self.types.add(Form::Object(Object { fields, ..Object::default() }.into()));
                let absent = self.types.add(Form::Not(present));
                let members = [absent, self.stated(ty, Part::Whole, then)];
                let ty = self.types.add(Form::Union(members.into()));
                Rule {
                    ty,
                    keyword: "dependencies",
                    property: Some(property),
                    declares: declares(then),
                }
            }
            Condition::Unsupported(keyword) => {
                let key = Interned::Unsupported(keyword.fingerprint);
                Rule::new(self.types.intern(key, |_| Form::Unsupported(keyword)), &keyword.keyword)
            }
        }
    }

    fn either(&mut self, test: Ty, then: Ty, otherwise: Ty) -> Ty {
        let fails = self.types.add(Form::Not(test));
        let branches = [vec![fails, otherwise], vec![test, then]];
        let branches = branches.map(|parts| self.types.intersection(parts));
        self.types.add(Form::Union(branches.into()))
    }
}

/// Whether `node` may declare a property, at any depth, that `base` does not.
fn declares_more(node: &Node, base: Option<&model::Object>) -> bool {
    let in_parts = || node.shape.children().into_iter().any(|part| declares_more(part, None));
    match &node.shape {
        Shape::Ref(_) => true,
        Shape::Object(object) => {
            let is_new =
                |it: &model::Property| base.is_none_or(|base| base.property(&it.name).is_none());
            object.properties.iter().any(is_new)
                || !object.patterns.is_empty()
                || !matches!(object.additional.shape, Shape::Any | Shape::Never)
                || in_parts()
        }
        Shape::Array(_) => in_parts(),
        Shape::Literals(values) => !values.iter().all(is_scalar),
        shape => shape.children().into_iter().any(|member| declares_more(member, base)),
    }
}
