"""What the models need beyond pydantic to follow JSON Schema exactly."""

import json
import math
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum
from functools import cache, cached_property, partial
from operator import is_
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Final,
    Literal,
    NoReturn,
    TypeAlias,
    TypeVar,
    Union,
    cast,
    get_args,
)

from pydantic import (
    VERSION,
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
)
from pydantic.fields import FieldInfo
from pydantic_core import (
    CoreSchema,
    InitErrorDetails,
    PydanticCustomError,
    PydanticKnownError,
    core_schema,
)

_T = TypeVar("_T")
_Model = TypeVar("_Model", bound="OpenModel")


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


class Absent(Enum):
    """The type of `ABSENT`."""

    ABSENT = "absent"

    def __bool__(self) -> Literal[False]:
        return False

    def __repr__(self) -> str:
        return "ABSENT"


ABSENT: Final = Absent.ABSENT
"""Stands for an absent key where `None` is a value. Like `None`, it is false."""

# The context of validation in a constructor or an assignment. There, a dict that
# stands for a model may use attribute names too.
_BY_NAME = object()


class OpenModel(BaseModel):
    """An object that keeps undeclared keys, in `model_extra`.

    The constructor takes attribute names, fills in constants and refuses keywords
    that it does not know. `model_validate` takes the wire form as it is, so there
    `has_more` is not `hasMore`.
    """

    model_config = ConfigDict(
        alias_generator=_camel_case,
        defer_build=True,
        extra="allow",
        protected_namespaces=(),
        serialize_by_alias=True,
        strict=True,
        validate_assignment=True,
    )
    # With this, pydantic 2.13 and later write a subclass's own fields.
    model_config.update(cast(ConfigDict, {"polymorphic_serialization": True}))

    _takes_any_keyword: ClassVar[bool] = False

    def with_extra(self: _Model, keys: Mapping[str, Any]) -> _Model:  # noqa: PYI019
        """A copy that also has these undeclared keys."""
        return self.model_validate(self.model_dump() | dict(keys))

    # Type checkers would stop checking arguments and assignments if they saw these.
    if not TYPE_CHECKING:

        def __init__(self, /, **values: Any) -> None:
            type(self).model_rebuild()
            wire = {}
            for name, field in type(self).model_fields.items():
                notes = field.json_schema_extra
                keyword = name if name in values else field.alias
                if keyword in values:
                    value = values.pop(keyword)
                    if not _means_absent(value, field):
                        wire[field.alias] = value
                elif isinstance(notes, dict) and notes.keys() & {"const", "default"}:
                    wire[field.alias] = notes.get("const", notes.get("default"))
            if values and not self._takes_any_keyword:
                raise TypeError(self._no_such_field(next(iter(values))))
            self.__pydantic_validator__.validate_python(
                wire | values, self_instance=self, by_name=True, context=_BY_NAME
            )

        # Without this, pydantic would send the wire form through `__init__` too.
        __init__.__pydantic_base_init__ = True

        def model_dump_json(self, **options: Any) -> str:
            # The wire form needs no options, and passing their defaults takes as long
            # as writing a small model.
            if options:
                return super().model_dump_json(**options)
            return self.__pydantic_serializer__.to_json(self).decode()

        def __setattr__(self, name: str, value: Any) -> None:
            fields, extra = type(self).model_fields, self.model_extra or {}
            if name not in fields:
                known = name in extra or name.startswith("_") or hasattr(self, name)
                if not known and not self._takes_any_keyword:
                    raise AttributeError(self._no_such_field(name))
                return super().__setattr__(name, value)
            # This is where a lenient model keeps a null.
            extra.pop(fields[name].alias, None)
            if _means_absent(value, fields[name]):
                self.__dict__[name] = value
                return None
            # Pydantic would move an undeclared `has_more` into the field of that name.
            twins = {key: extra.pop(key) for key in fields if key in extra}
            try:
                self.__pydantic_validator__.validate_assignment(
                    self, name, value, by_name=True, context=_BY_NAME
                )
            finally:
                if twins:
                    self.model_extra.update(twins)

    @classmethod
    def _no_such_field(cls, name: str) -> str:
        similar = get_close_matches(name, cls.model_fields, n=1)
        hint = f"; did you mean {similar[0]!r}?" if similar else ""
        return f"{cls.__name__} has no field {name!r}{hint}"


class ExtensibleModel(OpenModel):
    """An object that is made for undeclared keys, so its constructor takes any."""

    _takes_any_keyword: ClassVar[bool] = True


class MapModel(ExtensibleModel):
    """An object whose undeclared keys all hold one type."""

    def model_post_init(self, context: Any, /) -> None:
        # Pydantic 2.12 writes these by their class, and would turn `50.0` into `50`.
        if self.model_extra:
            self.model_extra.update(by_value(self.model_extra))


class ClosedModel(OpenModel):
    """An object that refuses undeclared keys."""

    model_config = ConfigDict(extra="forbid")


class KeepsNulls(OpenModel):
    """Reads null for an optional field as `None`, and writes it back as null."""

    def model_post_init(self, context: Any, /) -> None:
        super().model_post_init(context)
        extra, fields = self.__pydantic_extra__, type(self).__pydantic_fields__
        for name in self.model_fields_set:
            if extra is None or name in extra or self.__dict__.get(name, 0) is not None:
                continue
            default = fields[name].default
            if default is None or isinstance(default, _Unsent):
                extra[fields[name].alias or name] = None
                self.__dict__[name] = default


class _Unsent(str):
    """A string that a field reads as if its key is absent, and that is not written."""


def reads_as(value: str) -> Any:
    """An optional field that reads as `value` if absent. The constructor sets it."""
    return Field(
        _Unsent(value),
        exclude_if=lambda it: isinstance(it, _Unsent),
        json_schema_extra={"default": value},
    )


class UnknownValue(str):
    """A string that an enumeration does not list."""

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        text = core_schema.str_schema()
        return core_schema.no_info_after_validator_function(cls, text)


def _means_absent(value: object, field: FieldInfo) -> bool:
    return value is field.default and (value is None or value is ABSENT)


def fallback(value: str) -> Any:
    """A field that the wire requires, and the constructor sets unless it is given."""
    return Field(json_schema_extra={"default": value})


def constant(value: str | float) -> Any:
    """A field that the wire requires and the constructor fills in."""
    return Field(json_schema_extra={"const": value})


class _NotNull:
    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        schema = handler(source)
        inner: CoreSchema = schema["schema"] if schema["type"] == "nullable" else schema
        return inner


# This runs for each optional field that is written, and is faster than a lambda.
_is_none = partial(is_, None)

Omittable: TypeAlias = Annotated[_T | None, _NotNull(), Field(exclude_if=_is_none)]
"""`None` stands for an absent key; `null` on the wire is refused."""

NullOrOmitted: TypeAlias = Annotated[_T | None, Field(exclude_if=_is_none)]
"""`None` stands for an absent key, or for a `null` that `KeepsNulls` writes back."""


class _NullToo:
    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.nullable_schema(handler(source))


NullAsDefault: TypeAlias = Annotated[_T, _NullToo()]
"""Takes `null`, which `KeepsNulls` then replaces with the field's default."""


class _NotAbsent:
    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        members = tuple(each for each in get_args(source) if each is not Absent)
        return handler(Union[members])  # noqa: UP007


def _drop_default(schema: dict[str, Any]) -> None:
    schema.pop("default", None)


MaybeAbsent: TypeAlias = Annotated[
    _T | Absent,
    _NotAbsent(),
    Field(exclude_if=partial(is_, ABSENT), json_schema_extra=_drop_default),
]
"""`ABSENT` stands for an absent key, and `None` for `null`."""


class _WrittenAsFloat(int):
    """An integer that arrived as `50.0`, and leaves that way."""


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise PydanticKnownError("float_type")
    if isinstance(value, float) and not math.isfinite(value):
        raise PydanticKnownError("finite_number")
    return value


def _integer(value: object) -> int:
    if isinstance(value, float) and value.is_integer():
        return _WrittenAsFloat(value)
    if isinstance(value, bool) or not isinstance(value, int):
        raise PydanticKnownError("int_type")
    return value


def _nothing(value: object) -> NoReturn:
    raise PydanticCustomError("forbidden", "No value is allowed here")


_WRITTEN_AS_IS = frozenset({str, int})


def by_value(value: Any) -> Any:
    """Lets pydantic write `value` by its own class, not by trying each member."""
    if type(value) in _WRITTEN_AS_IS:
        return value
    if isinstance(value, BaseModel):
        if not value.__pydantic_complete__:
            type(value).model_rebuild()
    elif isinstance(value, _WrittenAsFloat):
        return float(value)
    elif isinstance(value, list):
        return [by_value(item) for item in value]
    elif isinstance(value, dict):
        return {key: by_value(item) for key, item in value.items()}
    return value


JsonNumber: TypeAlias = Annotated[
    float,
    PlainValidator(_number, json_schema_input_type=float),
    PlainSerializer(by_value),
]
"""A finite number. An `int` stays an `int`."""

JsonInteger: TypeAlias = Annotated[
    int,
    PlainValidator(_integer, json_schema_input_type=int),
    PlainSerializer(by_value),
]
"""A whole number: `50` or `50.0`, but not `True` or `"50"`."""

NoValue: TypeAlias = Annotated[object, PlainValidator(_nothing)]


@dataclass(frozen=True)
class Within:
    """Bounds on a number. Those of `Field` would not reach its JSON Schema."""

    minimum: float | None = None
    maximum: float | None = None

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        schema = handler(source)
        return core_schema.no_info_after_validator_function(self._check, schema)

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        bounds = {key: value for key, value in vars(self).items() if value is not None}
        return handler(schema) | bounds

    def _check(self, value: float) -> float:
        if self.minimum is not None and value < self.minimum:
            raise PydanticKnownError("greater_than_equal", {"ge": self.minimum})
        if self.maximum is not None and value > self.maximum:
            raise PydanticKnownError("less_than_equal", {"le": self.maximum})
        return value


@dataclass(frozen=True, eq=False)
class Exactly:
    """A constant number or boolean. `Literal` alone would take `True` for `1`."""

    value: float

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(
            self._validate,
            json_schema_input_schema=core_schema.literal_schema([self.value]),
            serialization=core_schema.plain_serializer_function_ser_schema(by_value),
        )

    def _validate(self, value: object) -> object:
        same_kind = isinstance(value, bool) == isinstance(self.value, bool)
        if not same_kind or value != self.value:
            raise PydanticKnownError("literal_error", {"expected": repr(self.value)})
        return value


# A recursive alias is evaluated again for each schema that mentions it, and its rules
# are then new objects. Without the cache, each level of a value would build a schema.
@cache
def validator(annotation: Any) -> Callable[..., Any]:
    """`TypeAdapter.validate_python`, without the cost of its layer of Python."""
    adapter = TypeAdapter(annotation)
    adapter.rebuild()
    return adapter.validator.validate_python


@dataclass(eq=False)
class When:
    """Tries `member` if the discriminator holds `tag` and the key `has` is there."""

    member: Any
    tag: str | None = None
    has: str | None = None

    @cached_property
    def validate(self) -> Callable[..., Any]:
        return validator(self.member)

    def attempt(self, value: Any, context: Any) -> Any:
        """The member's value, or its `ValidationError`."""
        try:
            if context is None:
                return self.validate(value)
            return self.validate(value, by_name=context is _BY_NAME, context=context)
        except ValidationError as failure:
            return failure


_Outcomes: TypeAlias = dict[tuple[object, int], tuple[Any, Any]]

# Members that overlap each validate the unions inside them, which at every level of
# nesting would multiply the time. So after a member has failed, outcomes are kept.
_outcomes: ContextVar[_Outcomes | None] = ContextVar("outcomes", default=None)


# Whether pydantic can write a model by its class before that class has been built.
_WRITES_DEFERRED_MODELS = tuple(map(int, VERSION.split(".")[:2])) >= (2, 14)


class OneOf:
    """Picks the first member that accepts a value, or fails as the closest one did."""

    def __init__(self, *rules: Any, discriminator: str | None = None) -> None:
        self._rules = [rule if isinstance(rule, When) else When(rule) for rule in rules]
        self._discriminator = discriminator
        self._by_tag = {
            tag: [rule for rule in self._rules if rule.tag in (None, tag)]
            for tag in {None, *(rule.tag for rule in self._rules)}
        }
        self._taken_as_is = {
            kind
            for member, kind in [(str, str), (JsonInteger, int), (JsonNumber, int)]
            if any(rule is member for rule in rules)
        }

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        classes = (type, type(BaseModel))
        needs_help = any(type(rule.member) not in classes for rule in self._rules)
        serialization = (
            core_schema.plain_serializer_function_ser_schema(by_value)
            if needs_help or not _WRITES_DEFERRED_MODELS
            else core_schema.simple_ser_schema("any")
        )
        return core_schema.with_info_wrap_validator_function(
            self._pick, handler(source), serialization=serialization
        )

    def _pick(
        self,
        value: Any,
        as_declared: ValidatorFunctionWrapHandler,
        info: ValidationInfo,
    ) -> Any:
        if type(value) in self._taken_as_is:
            return value
        if type(value) is not dict and isinstance(value, BaseModel):
            return as_declared(value)
        keys = value if isinstance(value, dict) else {}
        tag, by_tag = keys.get(self._discriminator), self._by_tag
        failures, outcomes, token = [], _outcomes.get(), None
        try:
            for rule in by_tag[tag if isinstance(tag, str) and tag in by_tag else None]:
                if rule.has is not None and rule.has not in keys:
                    continue
                if outcomes is None:
                    outcome = rule.attempt(value, info.context)
                else:
                    if (key := (rule.validate, id(value))) not in outcomes:
                        # Holding the value keeps its id from being used again.
                        outcomes[key] = value, rule.attempt(value, info.context)
                    outcome = outcomes[key][1]
                if not isinstance(outcome, ValidationError):
                    return outcome
                failures.append(outcome)
                if outcomes is None:
                    token = _outcomes.set(outcomes := {})
        finally:
            if token is not None:
                _outcomes.reset(token)
        raise self._explain(value, failures)

    def _explain(self, value: Any, failures: list[ValidationError]) -> ValueError:
        if of_kind := [each for each in failures if not _is_wrong_kind(each)]:
            return min(of_kind, key=_is_poor_match)
        tags = dict.fromkeys(rule.tag for rule in self._rules if rule.tag is not None)
        if self._discriminator is not None and isinstance(value, dict):
            error = InitErrorDetails(
                type="literal_error" if self._discriminator in value else "missing",
                loc=(self._discriminator,),
                input=value.get(self._discriminator, value),
                ctx={"expected": " or ".join(map(json.dumps, tags))},
            )
            return ValidationError.from_exception_data("union", [error])
        kinds = [_expected(each) for each in failures] + ["an object"] * bool(tags)
        context = {"expected": " or ".join(dict.fromkeys(kinds))}
        return PydanticCustomError("union_type", "Input should be {expected}", context)


def _is_wrong_kind(failure: ValidationError) -> bool:
    error = failure.errors()[0]
    return not error["loc"] and error["type"].endswith(("_type", "_error", "_required"))


def _is_poor_match(failure: ValidationError) -> bool:
    faults = {(error["type"], len(error["loc"])) for error in failure.errors()}
    return bool(faults & {("missing", 1), ("constraint", 0)})


def _expected(failure: ValidationError) -> str:
    error = failure.errors()[0]
    if error["type"] in ("model_type", "dict_type"):
        return "an object"
    return error["msg"].removeprefix("Input should be ")


@dataclass(frozen=True)
class MethodInfo:
    """Who sends a method, and the types of its message and of what answers it."""

    kind: Literal["request", "notification", "input-request"]
    senders: list[Literal["client", "server"]]
    message: Any
    params: Any = None
    result: Any = None
    interim_results: list[Any] | None = None


@dataclass(frozen=True)
class ToolInfo:
    """The types of a tool's arguments, and of its structured content if it has any."""

    arguments: Any
    result: Any = None
