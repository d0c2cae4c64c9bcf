//! Where a JSON Schema holds other schemas, and where its references lead.

use foldhash::HashSet;
use mcplumb_scan::json::{Json, Kind};
use percent_encoding::percent_decode_str;

/// What a keyword applies its schemas to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Itself,
    /// The member whose name is the schema's key.
    Member,
    /// Any members or items.
    Children,
    Nothing,
}

/// What a keyword applies its schemas to, and whether it holds them by name.
fn applicator(keyword: &[u8]) -> Option<(Target, bool)> {
    Some(match keyword {
        b"allOf" | b"anyOf" | b"oneOf" | b"not" | b"if" | b"then" | b"else" => {
            (Target::Itself, false)
        }
        b"dependentSchemas" | b"dependencies" => (Target::Itself, true),
        b"properties" => (Target::Member, true),
        b"patternProperties" => (Target::Children, true),
        b"items"
        | b"prefixItems"
        | b"additionalItems"
        | b"unevaluatedItems"
        | b"contains"
        | b"additionalProperties"
        | b"unevaluatedProperties"
        | b"propertyNames" => (Target::Children, false),
        b"$defs" | b"definitions" => (Target::Nothing, true),
        _ => return None,
    })
}

/// Calls `visit` on the schemas directly within `schema`, each with its key or else its keyword.
#[inline]
fn for_each_child<'a>(schema: Json<'a>, mut visit: impl FnMut(Target, Json<'a>, Json<'a>)) {
    for (keyword, value) in schema.members() {
        if matches!(value.kind(), Kind::Object | Kind::Array)
            && let Some((target, is_table)) = applicator(&keyword.bytes())
        {
            let mut visit = |key, child: Json<'a>| {
                if child.kind() == Kind::Object {
                    visit(target, key, child);
                }
            };
            match value.kind() {
                Kind::Array => value.items().for_each(|child| visit(keyword, child)),
                _ if is_table => value.members().for_each(|(key, child)| visit(key, child)),
                _ => visit(keyword, value),
            }
        }
    }
}

pub(super) fn children(schema: Json<'_>) -> Vec<(Target, Json<'_>, Json<'_>)> {
    let mut found = Vec::new();
    for_each_child(schema, |target, key, child| found.push((target, key, child)));
    found
}

/// `root` and every schema within it, in the order of the text.
pub(crate) fn subschemas(root: Json<'_>) -> Vec<Json<'_>> {
    fn collect<'a>(schema: Json<'a>, found: &mut Vec<Json<'a>>) {
        found.push(schema);
        for_each_child(schema, |_, _, child| collect(child, found));
    }
    let mut found = Vec::with_capacity(16);
    collect(root, &mut found);
    found
}

/// Follows a reference that is a JSON Pointer into `root`.
pub(crate) fn follow<'a>(root: Json<'a>, reference: &str) -> Option<Json<'a>> {
    root.at(&percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?)
}

/// Every schema that a reference may lead to. An `$id` or a dynamic anchor can make that depend on
/// where the reference stands, which this does not track.
pub(super) fn targets<'a>(subschemas: &[Json<'a>], reference: &str) -> Vec<Json<'a>> {
    let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    let names = |schema: &Json<'_>, key, name: &str| {
        schema
            .get(key)
            .and_then(Json::as_str)
            .is_some_and(|it| it.trim_matches('#').ends_with(name))
    };
    if !fragment.is_empty() && !fragment.starts_with('/') {
        let is_anchor = |it: &Json<'_>| {
            ["$anchor", "$dynamicAnchor", "$id"].iter().any(|key| names(it, key, fragment))
        };
        return subschemas.iter().copied().filter(is_anchor).collect();
    }
    let file = address.rsplit('/').next().unwrap_or_default();
    let resources = subschemas.iter().enumerate();
    let bases = resources
        .filter(|(index, it)| names(it, "$id", file) || (*index == 0 && address.is_empty()));
    bases.filter_map(|(_, base)| follow(*base, &format!("#{fragment}"))).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reference {
    Dangling,
    External,
}

/// The references that do not lead to a schema within `root`.
pub(crate) fn references<'a>(
    root: Json<'a>,
    subschemas: &[Json<'a>],
) -> Vec<(Json<'a>, Reference)> {
    if subschemas.iter().all(|schema| schema.get("$ref").is_none()) {
        return Vec::new();
    }
    let named = |key: &'static str| subschemas.iter().filter_map(move |it| it.get(key)?.as_str());
    // An `$id` gives the references below it another base, which this does not track.
    if subschemas
        .iter()
        .skip(1)
        .filter_map(|it| it.get("$id")?.as_str())
        .any(|id| !id.starts_with('#'))
    {
        return Vec::new();
    }
    let anchors = named("$anchor").chain(named("$dynamicAnchor")).map(|name| format!("#{name}"));
    let mut sound: HashSet<String> = anchors.chain(named("$id").map(Into::into)).collect();
    let own_id = root.get("$id").and_then(|id| id.as_str()).unwrap_or_default();
    let mut check = |token: Json<'a>| {
        let text = token.as_str()?;
        let local = text.strip_prefix(own_id.trim_end_matches('#')).unwrap_or(&text);
        if local.is_empty() || sound.contains(local) {
            None
        } else if follow(root, local).is_some() {
            sound.insert(local.to_owned());
            None
        } else {
            Some((
                token,
                if local.starts_with('#') { Reference::Dangling } else { Reference::External },
            ))
        }
    };
    subschemas.iter().filter_map(|schema| check(schema.get("$ref")?)).collect()
}

/// The schemas that apply to one and the same value: one schema with its `allOf`, `if` and so on.
pub(crate) struct DescribedValue<'a> {
    pub own: Vec<Json<'a>>,
    /// Whether other schemas than these may apply to the value too.
    pub may_be_part: bool,
}

/// Groups `root` and the schemas within it by the value that they describe. A value whose schema
/// has only scalar keywords is left out.
pub(crate) fn described_values(root: Json<'_>) -> Vec<DescribedValue<'_>> {
    let mut values = vec![DescribedValue { own: vec![root], may_be_part: false }];
    let mut pending = vec![(root, 0, false)];
    while let Some((schema, value, is_branch)) = pending.pop() {
        for (target, key, child) in children(schema) {
            // Under `not`, a keyword says what must be absent.
            if target == Target::Itself && key.is_str("not") {
                continue;
            }
            if target == Target::Itself {
                values[value].own.push(child);
                pending.push((child, value, true));
            } else if child.members().any(|(_, keyword)| !keyword.is_empty()) {
                let may_be_part = is_branch || target == Target::Nothing;
                pending.push((child, values.len(), false));
                values.push(DescribedValue { own: vec![child], may_be_part });
            }
        }
    }
    values
}

impl<'a> DescribedValue<'a> {
    /// Its own schemas and those that they refer to. `None` if some of those cannot be found.
    pub fn with_references(&self, root: Json<'a>) -> Option<Vec<Json<'a>>> {
        const MAX_REFERENCES: usize = 64;
        let (mut schemas, mut followed) = (self.own.clone(), HashSet::default());
        let mut next = 0;
        while let Some(&schema) = schemas.get(next) {
            if next >= self.own.len() {
                let branches = children(schema).into_iter().filter(|it| it.0 == Target::Itself);
                schemas.extend(branches.map(|(_, _, branch)| branch));
            }
            if let Some(reference) = schema.get("$ref").and_then(Json::as_str)
                && followed.insert(reference.clone())
            {
                schemas
                    .push(follow(root, &reference).filter(|_| followed.len() <= MAX_REFERENCES)?);
            }
            next += 1;
        }
        Some(schemas)
    }
}

/// The first place where one of zod's own objects stands for a schema, or for a whole property of
/// the root, as when a raw shape is passed.
pub(crate) fn serialized_validator<'a>(subschemas: &[Json<'a>]) -> Option<Json<'a>> {
    let is_validator = |object: &Json<'_>| {
        object.members().filter(|(_, value)| !value.is_empty()).any(|(key, value)| {
            let has = |inner| value.get(inner).is_some_and(|it| it.kind() == Kind::String);
            match &*key.bytes() {
                b"~standard" => has("vendor"),
                b"_def" => has("typeName") || has("type"),
                b"def" => has("type"),
                _ => false,
            }
        })
    };
    let tables = ["properties", "patternProperties", "$defs", "definitions", "default"];
    let root_members = subschemas.first().into_iter().flat_map(|root| root.members());
    let shape = root_members.filter(|(key, _)| !tables.iter().any(|it| key.is_str(it)));
    subschemas.iter().copied().chain(shape.map(|(_, value)| value)).find(is_validator)
}
