//! Interprets the constraints that no Rust type expresses. Each is a small JSON Schema.

use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{Error, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value};

use super::decode::{self, Decode, Path, Scalar};
use super::definitions::{definition, matches};
use super::values::{InvalidValue, JsonObject, whole};

/// What a [`Checked`] value has to meet.
pub trait Constraint {
    /// The constraint, as JSON Schema.
    fn schema() -> &'static Value;
}

/// A `T` that meets the constraint `C`. It dereferences to the `T`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Checked<T, C>(T, PhantomData<C>);

impl<T: Serialize, C: Constraint> Checked<T, C> {
    /// Checks `value`.
    pub fn new(value: impl Into<T>) -> Result<Self, InvalidValue> {
        let value = value.into();
        validate(&value, C::schema(), &Path::Root).map(|()| Self(value, PhantomData))
    }

    /// The value, free of the constraint.
    pub fn into_inner(self) -> T {
        self.0
    }

    fn at<E: Error>(value: T, at: &Path<'_>) -> Result<Self, E> {
        verify(value, C::schema(), at).map(|value| Self(value, PhantomData))
    }
}

impl<T, C> Deref for Checked<T, C> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: fmt::Debug, C> fmt::Debug for Checked<T, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Serialize, C> Serialize for Checked<T, C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: Decode + Serialize, C: Constraint> Deserialize<'de> for Checked<T, C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        decode::root(deserializer)
    }
}

impl<T: Decode + Serialize, C: Constraint> Decode for Checked<T, C> {
    const EXPECTED: &'static str = T::EXPECTED;

    fn scalar<E: Error>(value: Scalar<'_>, at: &Path<'_>) -> Result<Self, E> {
        Self::at(T::scalar(value, at)?, at)
    }

    fn array<'de, A: SeqAccess<'de>>(items: A, at: &Path<'_>) -> Result<Self, A::Error> {
        Self::at(T::array(items, at)?, at)
    }

    fn object<'de, A: MapAccess<'de>>(
        entries: A,
        at: &Path<'_>,
        slot: &mut Option<Self>,
    ) -> Result<(), A::Error> {
        let mut value = None;
        T::object(entries, at, &mut value)?;
        *slot = value.map(|value| Self::at(value, at)).transpose()?;
        Ok(())
    }
}

/// A lenient type, whose values may not meet the schema.
pub trait Strict: Serialize + Sized {
    #[doc(hidden)]
    const DEFINITION: &'static str;

    /// Whether the types that are generated without `--lenient` would accept this value.
    fn check_strict(&self) -> Result<(), InvalidValue> {
        validate(self, definition(Self::DEFINITION), &Path::Root)
    }
}

/// Passes a decoded value on if it meets `schema`.
pub fn verify<T: Serialize, E: Error>(value: T, schema: &Value, at: &Path<'_>) -> Result<T, E> {
    validate(&value, schema, at).map(|()| value).map_err(E::custom)
}

/// Checks the JSON form of `value`, which is what it was decoded from.
pub fn validate(value: &impl Serialize, schema: &Value, at: &Path<'_>) -> Result<(), InvalidValue> {
    check(&serde_json::to_value(value).map_err(InvalidValue::custom)?, schema, at)
}

fn check(value: &Value, schema: &Value, at: &Path<'_>) -> Result<(), InvalidValue> {
    let Value::Object(keywords) = schema else {
        return if *schema == false { Err(at.error(format_args!("not allowed here"))) } else { Ok(()) };
    };
    let passes = |value: &Value, schema: &Value| check(value, schema, &Path::Root).is_ok();
    for (keyword, wanted) in keywords {
        let mut list = wanted.as_array().into_iter().flatten();
        let size = |unit: &str, size: &dyn Fn() -> usize| match keyword.strip_suffix(unit) {
            Some("min") => wanted.as_u64() <= Some(size() as u64),
            Some("max") => wanted.as_u64() >= Some(size() as u64),
            _ => true,
        };
        let holds = match (keyword.as_str(), value) {
            ("$ref", _) => check(value, definition(wanted.as_str().unwrap_or_default()), at).map(|()| true)?,
            ("allOf", _) => list.try_for_each(|part| check(value, part, at)).map(|()| true)?,
            ("if", _) => {
                let branch = if passes(value, wanted) { "then" } else { "else" };
                check(value, &schema[branch], at).map(|()| true)?
            }
            ("anyOf", _) => list.any(|member| passes(value, member)),
            ("oneOf", _) => list.filter(|member| passes(value, member)).count() == 1,
            ("not", _) => !passes(value, wanted),
            ("enum", _) => list.map(canonical).any(|listed| listed == canonical(value)),
            ("type", _) => has_type(value, wanted),
            (_, Value::Number(it)) => wanted.as_number().is_none_or(|bound| number(it, keyword, bound)),
            ("pattern", Value::String(text)) => matches(wanted.as_str().unwrap_or_default(), text),
            (_, Value::String(text)) => size("Length", &|| text.chars().count()),
            ("uniqueItems", Value::Array(items)) => {
                let distinct: std::collections::HashSet<_> = items.iter().map(canonical).collect();
                distinct.len() == items.len()
            }
            ("contains", Value::Array(items)) => {
                let count = items.iter().filter(|item| passes(item, wanted)).count() as u64;
                let (least, most) = (schema["minContains"].as_u64(), schema["maxContains"].as_u64());
                (least.unwrap_or(1)..=most.unwrap_or(u64::MAX)).contains(&count)
            }
            (_, Value::Array(items)) => size("Items", &|| items.len()),
            ("required", Value::Object(entries)) => {
                match list.filter_map(Value::as_str).find(|key| !entries.contains_key(*key)) {
                    Some(key) => return Err(at.missing(&[key])),
                    None => true,
                }
            }
            ("propertyNames", Value::Object(it)) => it.keys().all(|key| passes(&key.as_str().into(), wanted)),
            (_, Value::Object(entries)) => size("Properties", &|| entries.len()),
            _ => true,
        };
        if !holds {
            return Err(at.error(format_args!("must satisfy {}", describe(keyword, wanted))));
        }
    }
    match value {
        Value::Array(items) => items.iter().enumerate().try_for_each(|(index, item)| {
            let wanted = schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
            check(item, wanted, &Path::Index(at, index))
        }),
        Value::Object(entries) => properties(entries, schema, at),
        _ => Ok(()),
    }
}

fn properties(entries: &JsonObject, schema: &Value, at: &Path<'_>) -> Result<(), InvalidValue> {
    entries.iter().try_for_each(|(key, value)| {
        let patterns = schema["patternProperties"].as_object().into_iter().flatten();
        let matching = patterns.filter(|(pattern, _)| matches(pattern, key)).map(|(_, it)| it);
        let mut wanted: Vec<_> = schema["properties"].get(key).into_iter().chain(matching).collect();
        if wanted.is_empty() {
            wanted.push(&schema["additionalProperties"]);
        }
        wanted.into_iter().try_for_each(|wanted| check(value, wanted, &Path::Key(at, key)))
    })
}

fn describe(keyword: &str, wanted: &Value) -> String {
    const LONGEST: usize = 80;
    Some(format!("{keyword}: {wanted}")).filter(|it| it.len() <= LONGEST).unwrap_or(keyword.into())
}

fn has_type(value: &Value, name: &Value) -> bool {
    match value {
        Value::Null => *name == "null",
        Value::Bool(_) => *name == "boolean",
        Value::Number(it) => *name == "number" || *name == "integer" && decimal(it).1 >= 0,
        Value::String(_) => *name == "string",
        Value::Array(_) => *name == "array",
        Value::Object(_) => *name == "object",
    }
}

/// Text that is the same for equal values, such as `1` and `1.0`.
fn canonical(value: &Value) -> String {
    match value {
        Value::Number(it) => format!("{}{:?}", it.as_f64() < Some(0.0), decimal(it)),
        Value::Array(items) => format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(",")),
        Value::Object(entries) => {
            let mut entries: Vec<_> = entries.iter().map(|(key, it)| format!("{key:?}{}", canonical(it))).collect();
            entries.sort();
            format!("{{{}}}", entries.join(","))
        }
        other => other.to_string(),
    }
}

fn number(value: &Number, keyword: &str, bound: &Number) -> bool {
    let exact = |it: &Number| whole(it).or(it.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < 1e38).map(|it| it as i128));
    let order = match (exact(value), exact(bound)) {
        (Some(value), Some(bound)) => Some(value.cmp(&bound)),
        _ => value.as_f64().partial_cmp(&bound.as_f64()),
    };
    match keyword {
        "minimum" => order.is_some_and(Ordering::is_ge),
        "maximum" => order.is_some_and(Ordering::is_le),
        "exclusiveMinimum" => order.is_some_and(Ordering::is_gt),
        "exclusiveMaximum" => order.is_some_and(Ordering::is_lt),
        "multipleOf" => is_multiple(value, bound),
        _ => true,
    }
}

/// Divides in decimal, where 0.3 is a multiple of 0.1.
fn is_multiple(value: &Number, step: &Number) -> bool {
    // The divisor has at most 128 bits, so further zeros add no factor that it needs.
    const ENOUGH_ZEROS: i64 = 128;
    let ((digits, exponent), (step, step_exponent)) = (decimal(value), decimal(step));
    let (zeros, Ok(step)) = (exponent - step_exponent, step.parse::<u128>()) else { return false };
    let padded = digits.bytes().chain((0..zeros.min(ENOUGH_ZEROS)).map(|_| b'0'));
    let rest = padded.fold(0, |rest, digit| (rest * 10 + u128::from(digit - b'0')) % step);
    digits.is_empty() || zeros >= 0 && rest == 0
}

/// The significant digits, and the power of ten that they are multiplied by. Zero has no digits.
fn decimal(number: &Number) -> (String, i64) {
    let text = number.to_string().to_lowercase();
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    let digits = all.trim_end_matches('0');
    let shift = (all.len() - digits.len()) as i64 - fraction.len() as i64;
    match digits.trim_start_matches(['-', '0']) {
        "" => (String::new(), 0),
        digits => (digits.to_owned(), i64::from(exponent.parse().unwrap_or(i32::MAX)) + shift),
    }
}

/// A type that stands for a constraint in `Checked<T, C>`.
macro_rules! constraint {
    ($(#[$doc:meta])* $name:ident = $json:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name;

        impl super::checks::Constraint for $name {
            fn schema() -> &'static serde_json::Value {
                schema!($json)
            }
        }
    };
}

/// `Strict` for each type.
macro_rules! strict {
    ($($name:ident)*) => {$(
        impl super::checks::Strict for $name {
            const DEFINITION: &'static str = stringify!($name);
        }
    )*};
}

pub(super) use {constraint, strict};
