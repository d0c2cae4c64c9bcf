"""What the models need beyond pydantic to follow JSON Schema exactly."""

import json
import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn, TypeAlias, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
)
from pydantic_core import (
    CoreSchema,
    InitErrorDetails,
    PydanticCustomError,
    PydanticKnownError,
    PydanticSerializationUnexpectedValue,
    core_schema,
)

_T = TypeVar("_T")


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


class OpenModel(BaseModel):
    """An object that keeps undeclared keys, in `model_extra`.

    The constructor takes attribute names and fills in constants. `model_validate`
    takes the wire form as it is, so there `has_more` is not `hasMore`.
    """

    model_config = ConfigDict(
        alias_generator=_camel_case,
        defer_build=True,
        extra="allow",
        polymorphic_serialization=True,
        protected_namespaces=(),
        serialize_by_alias=True,
        strict=True,
        validate_assignment=True,
    )

    # Type checkers would stop checking arguments and assignments if they saw these.
    if not TYPE_CHECKING:

        def __init__(self, /, **values: Any) -> None:
            type(self).model_rebuild()
            wire = {}
            for name, field in type(self).model_fields.items():
                notes = field.json_schema_extra
                if name in values:
                    value = values.pop(name)
                    if value is not None or field.default is not None:
                        wire[field.alias] = value
                elif isinstance(notes, dict) and "const" in notes:
                    wire[field.alias] = notes["const"]
            super().__init__(**(wire | values))

        # Without this, pydantic would send the wire form through `__init__` too.
        __init__.__pydantic_base_init__ = True

        def __setattr__(self, name: str, value: Any) -> None:
            fields = type(self).model_fields
            if value is None and name in fields and fields[name].default is None:
                self.__dict__[name] = None
                return
            # Pydantic would move an undeclared `has_more` into the field of that name.
            extra = self.model_extra or {}
            twins = {key: extra.pop(key) for key in fields if key in extra}
            try:
                super().__setattr__(name, value)
            finally:
                if twins:
                    self.model_extra.update(twins)


class ClosedModel(OpenModel):
    """An object that refuses undeclared keys."""

    model_config = ConfigDict(extra="forbid")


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


Omittable: TypeAlias = Annotated[
    _T | None, _NotNull(), Field(exclude_if=lambda value: value is None)
]
"""`None` stands for an absent key; `null` on the wire is refused."""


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


def _as_written(value: Any) -> Any:
    if not isinstance(value, int | float):
        # This sends a union on to its next member.
        raise PydanticSerializationUnexpectedValue("Expected a number")
    return float(value) if isinstance(value, _WrittenAsFloat) else value


JsonNumber: TypeAlias = Annotated[
    float,
    PlainValidator(_number, json_schema_input_type=float),
    PlainSerializer(_as_written),
]
"""A finite number. An `int` stays an `int`."""

JsonInteger: TypeAlias = Annotated[
    int,
    PlainValidator(_integer, json_schema_input_type=int),
    PlainSerializer(_as_written),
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
            serialization=core_schema.plain_serializer_function_ser_schema(_as_written),
        )

    def _validate(self, value: object) -> object:
        same_kind = isinstance(value, bool) == isinstance(self.value, bool)
        if not same_kind or value != self.value:
            raise PydanticKnownError("literal_error", {"expected": repr(self.value)})
        return value


@dataclass(eq=False)
class When:
    """Tries `member` if the discriminator holds `tag` and the key `has` is there."""

    member: Any
    tag: str | None = None
    has: str | None = None

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.member)


class OneOf:
    """Picks the first member that accepts a value, or fails as the closest one did."""

    def __init__(self, *rules: Any, discriminator: str | None = None) -> None:
        self._rules = [rule if isinstance(rule, When) else When(rule) for rule in rules]
        self._discriminator = discriminator

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_wrap_validator_function(self._pick, handler(source))

    def _pick(self, value: Any, as_declared: ValidatorFunctionWrapHandler) -> Any:
        if isinstance(value, BaseModel):
            return as_declared(value)
        keys = value if isinstance(value, dict) else {}
        tag = keys.get(self._discriminator)
        failures = []
        for rule in self._rules:
            if rule.tag in (None, tag) and (rule.has is None or rule.has in keys):
                try:
                    return rule.adapter.validate_python(value)
                except ValidationError as failure:
                    failures.append(failure)
        raise self._explain(value, failures)

    def _explain(self, value: Any, failures: list[ValidationError]) -> ValueError:
        if of_kind := [each for each in failures if not _is_wrong_kind(each)]:
            return min(of_kind, key=_lacks_key)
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


def _lacks_key(failure: ValidationError) -> bool:
    return any(e["type"] == "missing" and len(e["loc"]) == 1 for e in failure.errors())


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
