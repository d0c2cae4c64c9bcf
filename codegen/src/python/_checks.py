"""Interprets the constraints that pydantic does not express exactly."""

import json
import re
from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler, model_validator
from pydantic_core import (
    CoreSchema,
    InitErrorDetails,
    PydanticCustomError,
    ValidationError,
    core_schema,
    to_jsonable_python,
)

from ._runtime import by_value

_Path = tuple[str | int, ...]
_Violations = list[tuple[_Path, str]]
_parse = cache(json.loads)

# How each part of the value fared against each definition. Without this, a recursive
# `anyOf` would take exponential time.
_followed: ContextVar[dict[tuple[int, str], _Violations]] = ContextVar("followed")


@dataclass(frozen=True)
class Checked:
    """The value must also meet this JSON Schema."""

    text: str

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        schema = handler(source)
        return core_schema.no_info_after_validator_function(self.validate, schema)

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        # Its references would dangle there.
        if '"$ref"' in self.text:
            return handler(schema)
        described, added = handler(schema), json.loads(self.text)
        return described | ({"allOf": [added]} if described.keys() & added else added)

    def validate(self, value: Any) -> Any:
        wire = to_jsonable_python(by_value(value), by_alias=True)
        token = _followed.set({})
        try:
            found = _first_violation(wire, self.text)
        finally:
            _followed.reset(token)
        for path, message in found:
            error = PydanticCustomError("constraint", "{text}", {"text": message})
            details = InitErrorDetails(type=error, loc=path, input=value)
            raise ValidationError.from_exception_data("constraint", [details])
        return value


def checked_model(text: str) -> Any:
    """Makes a model's instances meet this JSON Schema too."""

    def validate(model: Any) -> Any:
        return Checked(text).validate(model)

    return model_validator(mode="after")(validate)


def _first_violation(value: Any, schema: str) -> _Violations:
    return list(islice(_violations(value, _parse(schema), ()), 1))


def _follow(value: Any, name: str) -> _Violations:
    known, key = _followed.get(), (id(value), name)
    if key not in known:
        known[key] = _first_violation(value, _DEFINITIONS[name])
    return known[key]


def _violations(value: Any, check: Any, path: _Path) -> Iterator[tuple[_Path, str]]:
    if check is False:
        yield path, "Not allowed here"
    if not isinstance(check, dict):
        return
    for keyword, wanted in check.items():
        kind, holds = _KEYWORDS.get(keyword, (None, None))
        if holds and kind in (None, _type(value)) and not holds(value, wanted, check):
            whole = f"{keyword}: {json.dumps(wanted)}"
            yield path, f"Must satisfy {keyword if len(whole) > 80 else whole}"
    if "$ref" in check:
        for inside, message in _follow(value, check["$ref"]):
            yield (*path, *inside), message
    others = list(check.get("allOf", ()))
    if "if" in check:
        others.append(check.get("then" if _passes(value, check["if"]) else "else"))
    for other in others:
        yield from _violations(value, other, path)
    if isinstance(value, list):
        prefix = check.get("prefixItems", ())
        for index, item in enumerate(value):
            wanted = prefix[index] if index < len(prefix) else check.get("items")
            yield from _violations(item, wanted, (*path, index))
    elif isinstance(value, dict):
        for key, entry in value.items():
            for wanted in _checks_for(key, check):
                yield from _violations(entry, wanted, (*path, key))


def _checks_for(key: str, check: dict[str, Any]) -> list[Any]:
    patterns = check.get("patternProperties", {}).items()
    found = [wanted for pattern, wanted in patterns if _matches(pattern, key)]
    if key in check.get("properties", ()):
        found.append(check["properties"][key])
    return found or [check.get("additionalProperties")]


def _passes(value: Any, check: Any) -> bool:
    return next(_violations(value, check, ()), None) is None


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    # Python's `$` would also match before a final line break.
    return re.compile(pattern.replace("$", r"\Z"), re.ASCII)


def _matches(pattern: str, text: str) -> bool:
    return _compile(pattern).search(text) is not None


def _type(value: object) -> str:
    names = {bool: "boolean", str: "string", list: "array", dict: "object"}
    return "null" if value is None else names.get(type(value), "number")


def _has_type(value: Any, name: str, _: Any) -> bool:
    if name == "integer":
        return _type(value) == "number" and value % 1 == 0
    return _type(value) == name


def _canonical(value: Any) -> Hashable:
    """The same for equal values, such as `1` and `1.0`, but not `1` and `True`."""
    if isinstance(value, list):
        return "array", tuple(map(_canonical, value))
    if isinstance(value, dict):
        return frozenset((key, _canonical(entry)) for key, entry in value.items())
    return _type(value), value


def _contains(items: list[Any], wanted: Any, check: dict[str, int]) -> bool:
    count = sum(_passes(item, wanted) for item in items)
    return check.get("minContains", 1) <= count <= check.get("maxContains", count)


def _is_multiple(value: float, step: float, _: Any) -> bool:
    """Divides in decimal, where 0.3 is a multiple of 0.1."""
    return value - value == 0 and Fraction(str(value)) % Fraction(str(step)) == 0


# The type of value that each keyword is about, and whether a value meets it.
_KEYWORDS: dict[str, tuple[str | None, Callable[[Any, Any, Any], bool]]] = {
    "type": (None, _has_type),
    "enum": (None, lambda it, listed, _: _canonical(it) in map(_canonical, listed)),
    "not": (None, lambda it, check, _: not _passes(it, check)),
    "anyOf": (None, lambda it, checks, _: any(_passes(it, c) for c in checks)),
    "oneOf": (None, lambda it, checks, _: sum(_passes(it, c) for c in checks) == 1),
    "minimum": ("number", lambda it, bound, _: it >= bound),
    "maximum": ("number", lambda it, bound, _: it <= bound),
    "exclusiveMinimum": ("number", lambda it, bound, _: it > bound),
    "exclusiveMaximum": ("number", lambda it, bound, _: it < bound),
    "multipleOf": ("number", _is_multiple),
    "minLength": ("string", lambda it, bound, _: len(it) >= bound),
    "maxLength": ("string", lambda it, bound, _: len(it) <= bound),
    "pattern": ("string", lambda it, pattern, _: _matches(pattern, it)),
    "minItems": ("array", lambda it, bound, _: len(it) >= bound),
    "maxItems": ("array", lambda it, bound, _: len(it) <= bound),
    "uniqueItems": ("array", lambda it, *_: len(set(map(_canonical, it))) == len(it)),
    "contains": ("array", _contains),
    "minProperties": ("object", lambda it, bound, _: len(it) >= bound),
    "maxProperties": ("object", lambda it, bound, _: len(it) <= bound),
    "required": ("object", lambda it, keys, _: all(key in it for key in keys)),
    "propertyNames": ("object", lambda it, c, _: all(_passes(key, c) for key in it)),
}
