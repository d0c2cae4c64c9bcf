//! Finds the definition that a value in a code block is an example of, from the schema alone.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{Definition, Object, Property, Schema, Shape};

use crate::typo::is_typo_of;
use crate::validate::{Problem, Walk, takes_kind};

/// These tags and keys also occur in any JSON Schema, so they do not show that a value is MCP.
const JSON_SCHEMA_WORDS: &[&str] = &[
    "array",
    "boolean",
    "integer",
    "number",
    "object",
    "string",
    "anyOf",
    "oneOf",
    "enumNames",
    "maxItems",
    "maxLength",
    "minItems",
    "minLength",
];

/// How strongly a value suggests a definition.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    /// It has some of the definition's keys, and no others.
    Partial,
    /// It has all the required keys too, but they are common words.
    Complete,
    /// It has a tag or keys that few other formats have.
    Distinctive,
    /// It has such a tag or several such keys, and no key is missing, unknown or misspelt.
    Certain,
}

#[derive(Clone, Copy)]
pub(crate) struct Fragment<'s> {
    pub definition: &'s str,
    /// The value is an object whose only member is the example, as in `{"capabilities": {…}}`.
    pub is_wrapped: bool,
    pub evidence: Evidence,
    /// A constant such as `"type": "image"` selects the definition.
    pub has_tag: bool,
}

/// The best match among the definitions of `schema`. Between equal matches, the one that the name
/// of the `page` mentions wins.
pub(crate) fn identify<'s>(
    schema: &'s Schema,
    value: Json<'_>,
    page: &str,
) -> Option<Fragment<'s>> {
    let wrapped =
        value.members().next().filter(|(_, it)| value.len() == 1 && it.kind() == Kind::Object);
    let wrapped = wrapped.and_then(|(key, inner)| Some((key.as_str()?, inner)));
    let matches = schema.definitions().iter().flat_map(|definition| {
        let inner = wrapped.as_ref().filter(|(key, _)| is_named_after(definition, key));
        let values = [Some((value, false)), inner.map(|(_, inner)| (*inner, true))];
        values.into_iter().flatten().filter_map(move |(value, is_wrapped)| {
            let keys = KeyMatch::of(schema, schema.object(&definition.node)?, value)?;
            let evidence = keys.evidence(is_wrapped)?;
            let (wrong, undeclared) = problems(schema, definition, value);
            // One familiar key says little if what it holds is both wrong and unfamiliar.
            if evidence == Evidence::Partial && !keys.has_tag && wrong > 0 && undeclared > 0 {
                return None;
            }
            let rank = (keys.unknown, wrong + undeclared, keys.missing, keys.misspelt);
            let first_word = definition.name[1..]
                .find(char::is_uppercase)
                .map_or(definition.name.len(), |at| at + 1);
            let is_mentioned = page.starts_with(&definition.name[..first_word].to_lowercase());
            let fragment = Fragment {
                definition: &definition.name,
                is_wrapped,
                evidence,
                has_tag: keys.has_tag,
            };
            Some(((rank, !keys.has_tag, !is_mentioned, definition.name.len()), fragment))
        })
    });
    matches.min_by_key(|(rank, _)| *rank).map(|(_, fragment)| fragment)
}

/// Whether the definition's name ends with `key`, as `ServerCapabilities` does with `capabilities`.
fn is_named_after(definition: &Definition, key: &str) -> bool {
    let start = definition.name.len().checked_sub(key.len());
    let last_words = start.and_then(|start| definition.name.get(start..));
    last_words.is_some_and(|it| it.starts_with(char::is_uppercase) && it.eq_ignore_ascii_case(key))
}

/// How many parts of `value`, at any depth, are wrong, and how many are undeclared.
fn problems(schema: &Schema, definition: &Definition, value: Json<'_>) -> (usize, usize) {
    let mut walk = Walk::new(schema);
    walk.definition(definition.id, value);
    let wrong = walk.mismatches.iter().filter(|it| !matches!(it.problem, Problem::Missing(_)));
    (wrong.count(), walk.undeclared.len())
}

/// How the keys of a value compare with the properties of a definition.
#[derive(Default)]
struct KeyMatch {
    /// Declared keys whose values are of the right JSON type.
    matching: usize,
    mistyped: usize,
    misspelt: usize,
    unknown: usize,
    missing: usize,
    /// Declared keys that are compound words, such as `mimeType`.
    distinctive: usize,
    has_tag: bool,
    has_distinctive_tag: bool,
    /// A field holds an object that does not belong there, as the `text` of other APIs' blocks does.
    is_reshaped: bool,
}

impl KeyMatch {
    /// Returns `None` for a whole message, and if the keys or a tag rule the definition out.
    fn of(schema: &Schema, declared: &Object, value: Json<'_>) -> Option<Self> {
        let shares_key = declared.properties.iter().any(|it| value.get(&it.name).is_some());
        if !shares_key || declared.property("jsonrpc").or(declared.property("method")).is_some() {
            return None;
        }
        let missing = declared.properties.iter().filter(|it| it.required).count();
        let mut keys = Self { missing, ..Self::default() };
        for (key, member) in value.members() {
            let name = key.as_str()?;
            let is_meant =
                |it: &&Property| value.get(&it.name).is_none() && is_typo_of(&name, &it.name);
            let property = if let Some(property) = declared.property(&name) {
                keys.add_declared(schema, property, member)?;
                property
            } else if let Some(property) = declared.properties.iter().find(is_meant) {
                keys.misspelt += 1;
                property
            } else {
                keys.unknown += usize::from(name != "...");
                continue;
            };
            keys.missing = keys.missing.saturating_sub(property.required.into());
        }
        Some(keys)
    }

    fn add_declared(
        &mut self,
        schema: &Schema,
        property: &Property,
        member: Json<'_>,
    ) -> Option<()> {
        if let Shape::Literals(tags) = &property.node.shape
            && (tags.len() == 1 || property.name == "type")
        {
            let tag = tags.iter().filter_map(|it| it.as_str()).find(|tag| member.is_str(tag))?;
            self.has_tag = true;
            self.has_distinctive_tag |=
                property.name == "type" && !JSON_SCHEMA_WORDS.contains(&tag);
        }
        if member.kind() == Kind::Placeholder || takes_kind(schema, &property.node, member.kind()) {
            self.matching += 1;
            let is_compound = property.name.contains(char::is_uppercase);
            self.distinctive +=
                usize::from(is_compound && !JSON_SCHEMA_WORDS.contains(&&*property.name));
        } else {
            self.mistyped += 1;
            self.is_reshaped |= member.kind() == Kind::Object;
        }
        Some(())
    }

    /// The key that a value `is_wrapped` in names the definition, and so counts as a tag.
    fn evidence(&self, is_wrapped: bool) -> Option<Evidence> {
        let known = self.matching + self.mistyped + self.misspelt;
        let is_tagged =
            self.has_distinctive_tag && known > 1 || is_wrapped && self.matching > self.mistyped;
        let is_distinctive = is_tagged || self.distinctive > 0 && known > 1;
        let is_plausible = self.unknown == 0 && self.matching > self.mistyped;
        if is_distinctive && !self.is_reshaped && self.missing == 0 && self.unknown * 2 <= known {
            let is_exact = self.unknown + self.misspelt == 0;
            let is_certain = is_exact && (is_tagged || self.distinctive > 1);
            Some(if is_certain { Evidence::Certain } else { Evidence::Distinctive })
        } else if is_plausible && self.missing == 0 {
            Some(Evidence::Complete)
        } else {
            (is_plausible || self.has_tag && self.unknown < known).then_some(Evidence::Partial)
        }
    }
}
