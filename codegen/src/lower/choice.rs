//! How a union picks its member.
//!
//! Look at the value's JSON kind, then at the tag if there is one, and run that list of attempts:
//! the first variant that accepts the value wins. Only variants that cannot accept the value are
//! left out of a list, so the union accepts exactly what `anyOf` does.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::{Kind, Model, Struct, Type, Variant};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum JsonKind {
    String,
    Number,
    Boolean,
    Array,
    Object,
    Null,
}

#[derive(Debug)]
pub struct Choice {
    pub kind: JsonKind,
    /// Only objects have one.
    pub tag: Option<Tag>,
    /// For a value with no tag, or with one that no case lists. Empty if the tag is needed.
    pub attempts: Vec<Attempt>,
}

/// A property whose string tells variants apart.
#[derive(Debug)]
pub struct Tag {
    pub key: String,
    pub cases: Vec<(String, Vec<Attempt>)>,
}

/// Lists are ordered most specific first, and a variant may appear in one more than once.
#[derive(Debug, Clone, PartialEq)]
pub struct Attempt {
    /// An index into the union's variants.
    pub variant: usize,
    /// Skip this attempt unless the object has all of these keys.
    pub keys: Vec<String>,
}

pub(super) fn choices(model: &Model, variants: &[Variant]) -> Vec<Choice> {
    use JsonKind::*;
    let choice = |kind| {
        let members = variants.iter().enumerate();
        let members = members.filter(|(_, variant)| model.json_kind(&variant.ty) == Some(kind));
        let mut members: Vec<_> =
            members.map(|(index, it)| Member { model, index, ty: model.resolve(&it.ty) }).collect();
        members.sort_by_cached_key(|member| Reverse(member.specificity()));
        let unknown: Vec<_> =
            members.extract_if(.., |it| it.object().is_some_and(|it| it.is_unknown)).collect();
        let key = tag_key(&members);
        let untagged = members.iter().filter(|it| key.is_none_or(|key| !it.needs_tag(key)));
        (!members.is_empty()).then(|| Choice {
            kind,
            tag: key.map(|key| tag(&members, key, &unknown)),
            attempts: [attempts(untagged), attempts(unknown.iter())].concat(),
        })
    };
    [String, Number, Boolean, Array, Object, Null].into_iter().filter_map(choice).collect()
}

impl Model {
    /// The one kind of JSON value that `ty` accepts, if there is just one.
    pub fn json_kind(&self, ty: &Type) -> Option<JsonKind> {
        Some(match self.unchecked(ty) {
            Type::Null => JsonKind::Null,
            Type::Boolean | Type::Constant(Value::Bool(_)) => JsonKind::Boolean,
            Type::Number(_) | Type::Constant(Value::Number(_)) => JsonKind::Number,
            Type::String | Type::Constant(_) => JsonKind::String,
            Type::Array { .. } => JsonKind::Array,
            Type::Map(_) => JsonKind::Object,
            Type::Named(id) => match self.item(*id).kind {
                Kind::Struct(_) => JsonKind::Object,
                Kind::Enum(_) => JsonKind::String,
                _ => return None,
            },
            Type::Any | Type::Never | Type::Nullable(_) | Type::Checked(..) => return None,
        })
    }
}

struct Member<'a> {
    model: &'a Model,
    index: usize,
    ty: &'a Type,
}

impl<'a> Member<'a> {
    fn object(&self) -> Option<&'a Struct> {
        self.model.as_struct(self.ty)
    }

    fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.object().into_iter().flat_map(|it| &it.fields).map(|field| field.key.as_str())
    }

    fn required(&self) -> Vec<String> {
        let fields = self.object().into_iter().flat_map(|object| &object.fields);
        let mut keys: Vec<_> = fields.filter(|it| it.required).map(|it| it.key.clone()).collect();
        keys.sort();
        keys
    }

    fn specificity(&self) -> (usize, u8) {
        let narrowness = match self.ty {
            Type::Checked(..) => 2,
            Type::Constant(_) => 3,
            Type::Named(_) => 2,
            Type::Number(number) => u8::from(number.integer),
            Type::Array { items: inner, .. } | Type::Map(inner) => u8::from(**inner != Type::Any),
            _ => 0,
        };
        (self.required().len(), narrowness)
    }

    /// The strings that `key` may hold, if the member lists them.
    fn tags(&self, key: &str) -> Option<Vec<&'a str>> {
        match self.model.resolve(&self.object()?.field(key)?.ty) {
            Type::Constant(Value::String(tag)) => Some(vec![tag]),
            Type::Named(id) => match &self.model.item(*id).kind {
                Kind::Enum(cases) if !self.model.item(*id).is_open => {
                    Some(cases.iter().map(|case| case.value.as_str()).collect())
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn needs_tag(&self, key: &str) -> bool {
        self.tags(key).is_some() && self.required().iter().any(|required| required == key)
    }
}

/// The key whose constants split the members into the most groups.
fn tag_key<'a>(members: &[Member<'a>]) -> Option<&'a str> {
    let mut listed: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for member in members {
        for key in member.keys() {
            listed.entry(key).or_default().extend(member.tags(key));
        }
    }
    let groups = listed.into_iter().filter_map(|(key, mut groups)| {
        let has_untagged = groups.len() < members.len();
        let has_constant = groups.iter().any(|tags| tags.len() == 1);
        groups.sort();
        groups.dedup();
        (has_constant || !has_untagged).then(|| (key, groups.len() + usize::from(has_untagged)))
    });
    let best = groups.filter(|(_, count)| *count > 1).min_by_key(|(_, count)| Reverse(*count));
    best.map(|(key, _)| key)
}

fn tag(members: &[Member], key: &str, unknown: &[Member]) -> Tag {
    let mut tagged: HashMap<_, Vec<_>> = HashMap::new();
    for member in members {
        for value in member.tags(key).into_iter().flatten() {
            tagged.entry(value).or_default().push(member);
        }
    }
    let untagged = attempts(members.iter().filter(|member| member.tags(key).is_none()));
    // An unknown member that requires the tag takes only the tags that are not listed.
    let untagged =
        [untagged, attempts(unknown.iter().filter(|it| !it.required().iter().any(|it| it == key)))]
            .concat();
    let mut in_schema_order: Vec<_> = members.iter().collect();
    in_schema_order.sort_by_key(|member| member.index);
    let values = in_schema_order.into_iter().filter_map(|member| member.tags(key)).flatten();
    let cases = values.filter_map(|value| {
        let tagged = attempts(tagged.remove(value)?.into_iter());
        Some((value.to_owned(), [tagged, untagged.clone()].concat()))
    });
    Tag { key: key.to_owned(), cases: cases.collect() }
}

/// Of members that require the same keys, a later one goes first when the value has a key that
/// only it declares.
fn attempts<'a>(members: impl Iterator<Item = &'a Member<'a>>) -> Vec<Attempt> {
    let (mut order, mut groups) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for member in members {
        order.push(member.required());
        groups.entry(member.required()).or_default().push(member);
    }
    let mut attempts = Vec::new();
    for required in order {
        let Some(peers) = groups.remove(&required) else { continue };
        let mut declared: HashSet<_> = peers[0].keys().collect();
        for member in &peers[1..] {
            attempts.extend(member.keys().filter(|key| declared.insert(key)).map(|key| Attempt {
                variant: member.index,
                keys: required.iter().cloned().chain([key.to_owned()]).collect(),
            }));
        }
        attempts
            .extend(peers.iter().map(|it| Attempt { variant: it.index, keys: required.clone() }));
    }
    attempts
}
