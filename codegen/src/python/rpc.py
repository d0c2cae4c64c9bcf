"""Decodes a line into a JSON-RPC message, and writes responses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Literal, TypeAlias

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from . import METHODS, RequestId
from ._runtime import ABSENT, by_value, validator

Sender: TypeAlias = Literal["client", "server"]


@dataclass(frozen=True)
class Request:
    """`request` is an instance of the method's class in `METHODS`."""

    id: RequestId
    request: Any


@dataclass(frozen=True)
class Notification:
    """`notification` is an instance of the method's class in `METHODS`."""

    notification: Any


@dataclass(frozen=True)
class Response:
    """A successful response. A decoded `result` is a dict, for its class to validate."""

    id: RequestId
    result: Any

    def to_json(self) -> str:
        return _encode({"id": self.id, "result": self.result})


@dataclass(frozen=True)
class ErrorResponse:
    """A response that reports a failure. `id` is `None` if it could not be read."""

    id: RequestId | None
    code: int
    message: str
    data: Any = ABSENT

    def to_json(self) -> str:
        error = {"code": self.code, "message": self.message}
        if self.data is not ABSENT:
            error["data"] = self.data
        known = {} if self.id is None and _OMITS_UNKNOWN_ID else {"id": self.id}
        return _encode({**known, "error": error})


Message: TypeAlias = Request | Notification | Response | ErrorResponse


class DecodeError(ValueError):
    """Why a line is not a message. A notification has no `id`."""

    code: ClassVar[int]
    """The JSON-RPC error code."""

    def __init__(self, message: str, id: RequestId | None = None) -> None:
        super().__init__(message)
        self.id = id

    def response(self) -> ErrorResponse | None:
        """What to answer. A notification or a response is never answered."""
        is_owed = self.id is not None or isinstance(self, NotJson | InvalidRequest)
        if is_owed and not isinstance(self, InvalidResponse):
            return ErrorResponse(self.id, self.code, str(self))
        return None


class NotJson(DecodeError):
    """The line is not JSON."""

    code = PARSE_ERROR


class InvalidRequest(DecodeError):
    """The JSON is not a JSON-RPC message."""

    code = INVALID_REQUEST


class InvalidResponse(DecodeError):
    """The JSON is a malformed response."""

    code = INVALID_REQUEST


class UnknownMethod(DecodeError):
    """The peer has no such request or notification."""

    code = METHOD_NOT_FOUND


class InvalidParams(DecodeError):
    """The method is known, but the message does not meet its schema."""

    code = INVALID_PARAMS


def decode_message(sender: Sender, line: str | bytes) -> Message:
    """Decodes one line that `sender` has sent, or raises a `DecodeError`."""
    try:
        parsed = from_json(line, allow_inf_nan=False)
    except (TypeError, ValueError) as error:
        raise NotJson(f"Parse error: {error}") from error
    value = parsed if isinstance(parsed, dict) else {}
    id, method = _read_id(value.get("id")), value.get("method")
    if "method" not in value and ("result" in value or "error" in value):
        return _decode_response(value, id)
    has_bad_id = "id" in value and id is None
    if value.get("jsonrpc") != "2.0" or not isinstance(method, str) or has_bad_id:
        wanted = '"jsonrpc": "2.0", a method, and any id as a string or integer'
        raise InvalidRequest(f"Invalid request: expected {wanted}", id)
    info, kind = METHODS.get(method), "notification" if id is None else "request"
    if info is None or info.kind != kind or sender not in info.senders:
        raise UnknownMethod(f"Method not found: {method}", id)
    try:
        message = _validator(method)(value)
    except ValidationError as error:
        first = error.errors()[0]
        path = "/".join(map(str, first["loc"]))
        raise InvalidParams(f"Invalid params: /{path}: {first['msg']}", id) from error
    return Notification(message) if id is None else Request(id, message)


def _decode_response(value: dict[str, Any], id: RequestId | None) -> Message:
    result = value.get("result")
    if "error" not in value:
        if value.get("jsonrpc") == "2.0" and type(result) is dict and id is not None:
            return Response(id, result)
    elif "result" not in value and value.get("jsonrpc") == "2.0":
        match value["error"]:
            case {"code": code, "message": str(text)} as error:
                is_code = type(code) in (int, float) and code % 1 == 0
                if is_code and (id is not None or value.get("id") is None):
                    return ErrorResponse(id, int(code), text, error.get("data", ABSENT))
    wanted = '"jsonrpc": "2.0", an id, and either a result or an error'
    raise InvalidResponse(f"Invalid response: expected {wanted}", id)


@cache
def _validator(method: str | None) -> Callable[[Any], Any]:
    return validator(RequestId if method is None else METHODS[method].message)


def _read_id(value: Any) -> Any:
    try:
        return None if value is None else _validator(None)(value)
    except ValidationError:
        return None


def _encode(members: dict[str, Any]) -> str:
    return to_json(by_value({"jsonrpc": "2.0", **members}), by_alias=True).decode()
