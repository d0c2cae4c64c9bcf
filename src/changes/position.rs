//! Finds the token that an edit touched, since GitHub shows annotations only on changed lines.

use mcplumb_diff::{Change, Kind};
use mcplumb_scan::json::{Json, Kind as JsonKind};

/// The offset of the change in the `new` file. The `old` file tells which item of a list is new.
pub fn offset(change: &Change, old: Option<Json>, new: Json, is_listing: bool) -> Option<usize> {
    let find = |root, pointer: &str| {
        if is_listing { in_listing(root, pointer) } else { Json::at(root, pointer) }
    };
    let edited = change.places.iter().find_map(|place| {
        let (pointer, keywords) = match change.kind {
            Kind::PropertyMadeRequired | Kind::PropertyMadeOptional => {
                (place.pointer.rsplit_once("/properties/")?.0, &["required"][..])
            }
            kind => (place.pointer.as_str(), keywords(kind)),
        };
        let (before, after) = (old.and_then(|root| find(root, pointer)), find(new, pointer)?);
        keywords
            .iter()
            .find_map(|key| first_difference(before.and_then(|it| it.get(key)), after.get(key)?))
    });
    // What is not in the file, such as a proposal's additions, is shown on the nearest thing that is.
    let mut outward =
        std::iter::successors(Some(change.pointer.as_str()), |it| Some(it.rsplit_once('/')?.0));
    Some(edited.or_else(|| outward.find_map(|pointer| find(new, pointer)))?.span().start)
}

/// The keywords that an edit of this kind is made to.
fn keywords(kind: Kind) -> &'static [&'static str] {
    use Kind::*;
    match kind {
        VariantAdded | VariantRemoved | MethodRemoved | SenderRemoved => {
            &["anyOf", "oneOf", "$ref", "type"]
        }
        TypeWidened | TypeNarrowed | TypeChanged => {
            &["$ref", "type", "anyOf", "oneOf", "enum", "const"]
        }
        ValueAdded | ValueRemoved | ValueChanged => &["enum", "const", "anyOf", "oneOf"],
        PropertyRemoved | RequiredPropertyRemoved => &["properties"],
        ObjectClosed | ObjectOpened => &["additionalProperties"],
        MinimumChanged => &["minimum", "exclusiveMinimum"],
        MaximumChanged => &["maximum", "exclusiveMaximum"],
        MultipleOfChanged => &["multipleOf"],
        MinLengthChanged => &["minLength"],
        MaxLengthChanged => &["maxLength"],
        PatternChanged => &["pattern"],
        MinItemsChanged => &["minItems"],
        MaxItemsChanged => &["maxItems"],
        UniqueItemsChanged => &["uniqueItems"],
        MinPropertiesChanged => &["minProperties"],
        MaxPropertiesChanged => &["maxProperties"],
        PropertyNamesChanged => &["propertyNames"],
        PatternPropertiesChanged => &["patternProperties"],
        ConditionAdded | ConditionChanged => &[
            "not",
            "if",
            "then",
            "else",
            "dependentRequired",
            "dependentSchemas",
            "dependencies",
            "contains",
            "oneOf",
            "allOf",
            "unevaluatedProperties",
            "unevaluatedItems",
            "$dynamicRef",
        ],
        FormatChanged => &["format"],
        DefaultChanged => &["default"],
        Deprecated => &["deprecated"],
        DescriptionChanged => &["description"],
        _ => &[],
    }
}

/// The first item or key that is not where it was, or the value itself if it differs otherwise.
fn first_difference<'a>(before: Option<Json>, after: Json<'a>) -> Option<Json<'a>> {
    fn parts(value: Json<'_>) -> Vec<Json<'_>> {
        value.items().chain(value.members().map(|(key, _)| key)).collect()
    }
    let Some(before) = before else { return Some(after) };
    if before.to_value() == after.to_value() {
        return None;
    }
    let (old, new) = (parts(before), parts(after));
    let kept = old.iter().zip(&new).take_while(|(a, b)| a.to_value() == b.to_value()).count();
    let is_same_keys = kept == old.len() && kept == new.len();
    Some(new.get(kept).or(new.last()).filter(|_| !is_same_keys).copied().unwrap_or(after))
}

/// A pointer into a listing names its entry, as in `/tools/find/inputSchema`, and the file may
/// hold that entry anywhere.
fn in_listing<'a>(root: Json<'a>, pointer: &str) -> Option<Json<'a>> {
    let mut tokens = jsonptr::Pointer::parse(pointer).ok()?.tokens();
    let (list, name) = (tokens.next()?, tokens.next());
    let key = match list.encoded() {
        "tools" | "prompts" => "name",
        "resourceTemplates" => "uriTemplate",
        _ => return root.at(pointer),
    };
    let lists = root
        .descendants()
        .filter(|it| it.kind() == JsonKind::Object)
        .filter_map(|it| it.get(list.encoded()));
    let Some(name) = name else { return root.get(list.encoded()) };
    let entries =
        root.get(list.encoded()).into_iter().chain(lists).chain([root]).flat_map(Json::items);
    let entry = entries
        .chain([root])
        .find(|it| it.get(key).is_some_and(|it| it.is_str(&name.decoded())))?;
    entry.at(&pointer[list.encoded().len() + name.encoded().len() + 2..])
}
