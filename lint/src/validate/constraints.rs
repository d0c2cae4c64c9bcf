//! The keywords that the protocol's own schemas do not use, kept off the common path.

use std::collections::HashSet;

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{
    Array, Condition, Node, Object, Refined, Shape, Text, count_within, is_within,
};

use super::{Constraint, Problem, Walk, canonical_text};

const COSTLY_PATTERN: &str = "its pattern is too costly to run";

impl<'a> Walk<'a> {
    #[cold]
    pub(super) fn text(&mut self, text: &'a Text, value: Json<'a>) {
        let content = value.as_str().unwrap_or_default();
        if !self.has_size(
            value,
            "character",
            content.chars().count(),
            text.min_length,
            text.max_length,
        ) {
            return;
        }
        for pattern in &text.patterns {
            match pattern.matches(&content) {
                Some(true) => {}
                Some(false) => return self.violates(value, Constraint::Pattern(pattern)),
                None => self.mismatch(value, Problem::Unchecked(COSTLY_PATTERN)),
            }
        }
    }

    #[cold]
    pub(super) fn constrained_array(&mut self, array: &'a Array, value: Json<'a>) {
        self.has_size(value, "item", value.len(), array.min_items, None);
        let mut seen = HashSet::new();
        for (index, item) in value.items().enumerate() {
            // An ellipsis hides the positions of the items that follow it.
            if !value.is_elided() || array.prefix.is_empty() {
                self.value(array.item(index), item);
            }
            if array.unique && !seen.insert(canonical_text(item)) {
                self.violates(item, Constraint::Unique);
            }
        }
        for contains in &array.contains {
            let matches: Vec<_> =
                value.items().map(|it| self.matches(&contains.node, it)).collect();
            let holds = count_within(matches, contains.min, contains.max);
            self.demand(holds, value, Constraint::Contains(contains));
        }
    }

    /// The demands on an object's keys and their number.
    #[cold]
    pub(super) fn keys(&mut self, declared: &'a Object, object: Json<'a>) {
        let count = object.members().map(|(key, _)| key.bytes()).collect::<HashSet<_>>().len();
        self.has_size(object, "field", count, declared.min_properties, declared.max_properties);
        let Some(names) = &declared.names else { return };
        for (key, _) in object.members() {
            let holds = self.matches(names, key);
            self.demand(holds, key, Constraint::PropertyName(names));
        }
    }

    /// Walks an undeclared member by the patterns that its key matches, if there is one.
    #[cold]
    pub(super) fn by_patterns(
        &mut self,
        declared: &'a Object,
        key: Json<'a>,
        value: Json<'a>,
    ) -> bool {
        let name = key.as_str().unwrap_or_default();
        let mut is_matched = false;
        for each in &declared.patterns {
            match (each.pattern.matches(&name), &each.node.shape) {
                (Some(false), _) => continue,
                (Some(true), Shape::Never) => self.mismatch(key, Problem::NotAllowedIn(declared)),
                (Some(true), _) => self.value(&each.node, value),
                (None, _) => self.mismatch(key, Problem::Unchecked(COSTLY_PATTERN)),
            }
            is_matched = true;
        }
        is_matched
    }

    #[cold]
    pub(super) fn one_of(&mut self, node: &'a Node, members: &'a [Node], value: Json<'a>) {
        let matches: Vec<_> = members.iter().map(|member| self.matches(member, value)).collect();
        match matches.iter().position(|matches| *matches == Some(true)) {
            Some(first) => {
                self.value(&members[first], value);
                self.demand(count_within(matches, 1, Some(1)), value, Constraint::OneOf(node));
            }
            None => self.union(node, members, value),
        }
    }

    #[cold]
    pub(super) fn refined(&mut self, refined: &'a Refined, value: Json<'a>) {
        let earlier = self.mismatches.len();
        self.value(&refined.base, value);
        for condition in &refined.conditions {
            // A condition often restates a part of the base, and one mistake is reported once.
            if self.verdict_since(earlier) == Some(false) {
                return;
            }
            match condition {
                Condition::Also(node) => self.further(node, value),
                Condition::Not(node) => {
                    let holds = self.matches(node, value).map(|matches| !matches);
                    self.demand(holds, value, Constraint::Not(node));
                }
                Condition::If { test, then, otherwise } => match self.matches(test, value) {
                    _ if is_sketch(value) => {}
                    Some(matches) => self.further(if matches { then } else { otherwise }, value),
                    None => self.undecided(value),
                },
                Condition::Dependency { property, then } => {
                    if value.get(property).is_some() {
                        self.further(then, value);
                    }
                }
                Condition::Unsupported(keyword) => {
                    if self.matches(&keyword.known_valid, value) != Some(true) {
                        self.mismatch(value, Problem::Unchecked(&keyword.reason));
                    }
                }
            }
        }
    }

    /// Walks a value once more. The first walk has already said what each part of it is.
    fn further(&mut self, node: &'a Node, value: Json<'a>) {
        let (roles, undeclared) = (self.roles.len(), self.undeclared.len());
        self.value(node, value);
        self.roles.truncate(roles);
        self.undeclared.truncate(undeclared);
    }

    /// Whether `node` allows `value`, without reporting anything. `None` if that is unknown.
    fn matches(&mut self, node: &'a Node, value: Json<'a>) -> Option<bool> {
        let question = (std::ptr::from_ref(node).addr(), value.span().start);
        if let Some(answer) = self.answers.as_ref().and_then(|it| it.get(&question)) {
            return *answer;
        }
        let reported = std::mem::take(&mut self.mismatches);
        self.further(node, value);
        let answer = self.verdict_since(0);
        self.mismatches = reported;
        self.answers.get_or_insert_default().insert(question, answer);
        answer
    }

    fn has_size(
        &mut self,
        value: Json<'a>,
        unit: &'static str,
        found: usize,
        min: usize,
        max: Option<usize>,
    ) -> bool {
        let holds = is_within(found, min, max);
        self.demand(Some(holds), value, Constraint::Size { unit, found, min, max });
        holds
    }

    fn demand(&mut self, holds: Option<bool>, value: Json<'a>, constraint: Constraint<'a>) {
        match holds {
            Some(true) => {}
            Some(false) => self.violates(value, constraint),
            None => self.undecided(value),
        }
    }

    fn violates(&mut self, value: Json<'a>, constraint: Constraint<'a>) {
        if !is_sketch(value) {
            self.mismatch(value, Problem::Violates(constraint));
        }
    }

    fn undecided(&mut self, value: Json<'a>) {
        self.mismatch(value, Problem::Unchecked("it depends on a keyword that is not supported"));
    }
}

/// Whether an example leaves a part of the value out, so that nothing is known of the whole.
fn is_sketch(value: Json<'_>) -> bool {
    let is_gap = |part: Json<'_>| part.kind() == Kind::Placeholder || part.is_elided();
    is_gap(value) || value.descendants().any(is_gap)
}
