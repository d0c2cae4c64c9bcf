//! Edits to the keywords that limit a number, a string, an array or the size of an object.

use std::fmt::Display;

use mcplumb_schema::{Bound, Number, Text};

use crate::Kind;
use crate::pairs::{PairId, Pairs};
use crate::search::Step;
use crate::types::{Array, Form, NEW, OLD, Object, Ty};

impl<'s> Pairs<'s> {
    /// Records an edit if one keyword differs. `alone` gives the type that has only that keyword.
    fn limit<T: PartialEq + Display>(
        &mut self,
        (id, parts): (PairId, [Ty; 2]),
        (kind, keyword): (Kind, &str),
        values: [Option<T>; 2],
        alone: impl Fn(usize) -> Form<'s>,
    ) {
        if values[OLD] != values[NEW] {
            let limits = [OLD, NEW].map(|age| self.search.types.add(alone(age)));
            self.record(id, self.setting(id, kind, keyword, values).between(parts, limits));
        }
    }

    /// The lower and upper limit of a size. `alone` gives the type that has only those.
    fn sizes(
        &mut self,
        at: (PairId, [Ty; 2]),
        [lower, upper]: [(Kind, &str); 2],
        sizes: [(usize, Option<usize>); 2],
        alone: fn(usize, Option<usize>) -> Form<'s>,
    ) {
        let least = sizes.map(|(min, _)| Some(min).filter(|min| *min > 0));
        self.limit(at, lower, least, |age| alone(sizes[age].0, None));
        self.limit(at, upper, sizes.map(|(_, max)| max), |age| alone(0, sizes[age].1));
    }

    pub(super) fn compare_numbers(&mut self, id: PairId, parts: [Ty; 2], numbers: [&Number; 2]) {
        let (at, any) = ((id, parts), Number::default);
        if numbers[OLD].integer != numbers[NEW].integer {
            let kind = if numbers[OLD].integer { Kind::TypeWidened } else { Kind::TypeNarrowed };
            let alone =
                numbers.map(|it| Form::Number(Number { integer: it.integer, ..any() }.into()));
            let limits = alone.map(|form| self.search.types.add(form));
            self.record(id, self.retyped(id, kind, parts).between(parts, limits));
        }
        let words = |bound: &Option<Bound>| {
            bound
                .as_ref()
                .map(|it| format!("{}{}", it.value, if it.exclusive { " (exclusive)" } else { "" }))
        };
        self.limit(
            at,
            (Kind::MinimumChanged, "minimum"),
            numbers.map(|it| words(&it.minimum)),
            |age| Form::Number(Number { minimum: numbers[age].minimum.clone(), ..any() }.into()),
        );
        self.limit(
            at,
            (Kind::MaximumChanged, "maximum"),
            numbers.map(|it| words(&it.maximum)),
            |age| Form::Number(Number { maximum: numbers[age].maximum.clone(), ..any() }.into()),
        );
        let steps = numbers.map(|it| it.multiple_of.as_ref());
        self.limit(at, (Kind::MultipleOfChanged, "multipleOf"), steps, |age| {
            Form::Number(Number { multiple_of: steps[age].cloned(), ..any() }.into())
        });
    }

    pub(super) fn compare_texts(&mut self, id: PairId, parts: [Ty; 2], texts: [&Text; 2]) {
        let keywords =
            [(Kind::MinLengthChanged, "minLength"), (Kind::MaxLengthChanged, "maxLength")];
        let lengths = texts.map(|it| (it.min_length, it.max_length));
        self.sizes((id, parts), keywords, lengths, |min_length, max_length| {
            Form::String(Text { min_length, max_length, ..Text::default() }.into())
        });
        let sources = texts.map(|text| {
            let sources: Vec<_> = text.patterns.iter().map(|it| it.as_str()).collect();
            (!sources.is_empty()).then(|| sources.join("` and `"))
        });
        self.limit((id, parts), (Kind::PatternChanged, "pattern"), sources, |age| {
            Form::String(Text { patterns: texts[age].patterns.clone(), ..Text::default() }.into())
        });
    }

    pub(super) fn compare_arrays(&mut self, id: PairId, parts: [Ty; 2], arrays: [&Array; 2]) {
        for index in 0..=arrays[OLD].prefix.len().max(arrays[NEW].prefix.len()) {
            self.link(id, arrays.map(|array| array.item(index)), [Step::Item(index); 2]);
        }
        let keywords = [(Kind::MinItemsChanged, "minItems"), (Kind::MaxItemsChanged, "maxItems")];
        let lengths = arrays.map(|it| (it.min_items, it.max_items));
        self.sizes((id, parts), keywords, lengths, |min_items, max_items| {
            Form::Array(Array { min_items, max_items, ..Array::default() }.into())
        });
    }

    pub(super) fn compare_keys(&mut self, id: PairId, parts: [Ty; 2], objects: [&Object<'s>; 2]) {
        let keywords = [
            (Kind::MinPropertiesChanged, "minProperties"),
            (Kind::MaxPropertiesChanged, "maxProperties"),
        ];
        let counts = objects.map(|it| (it.min_fields, it.max_fields));
        self.sizes((id, parts), keywords, counts, |min_fields, max_fields| {
            Form::Object(Object { min_fields, max_fields, ..Object::default() }.into())
        });
        let names = objects.map(|object| object.names);
        if !self.search.are_equal(names) {
            let alone =
                names.map(|names| Form::Object(Object { names, ..Object::default() }.into()));
            let limits = alone.map(|form| self.search.types.add(form));
            let edit = self.edit(
                id,
                Kind::PropertyNamesChanged,
                "the allowed names of properties changed",
            );
            self.record(id, edit.between(parts, limits));
        }
    }
}
