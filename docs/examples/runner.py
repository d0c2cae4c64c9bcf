"""Checks the official Python SDK's types.

mcplumb vectors 2025-11-25 -- python runner.py
"""

import json
import sys
from functools import cache
from typing import Any

from mcp import types
from pydantic import TypeAdapter, ValidationError


@cache
def adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(getattr(types, name))


def answer(name: str, text: str) -> dict[str, Any]:
    if not hasattr(types, name):
        return {"skip": True}
    value, envelope = json.loads(text), {}
    try:
        # The SDK's requests and notifications leave the envelope to its transport.
        for kind in ("Request", "Notification"):
            if name.endswith(kind) and not name.startswith("JSONRPC"):
                message = adapter(f"JSONRPC{kind}").validate_python(value)
                envelope = message.model_dump(include={"jsonrpc", "id"})
        decoded = adapter(name).validate_python(value, by_name=False)
    except ValidationError as error:
        return {"error": error.errors()[0]["msg"]}
    # This is how the SDK writes a message.
    encoded = adapter(name).dump_python(
        decoded, mode="json", by_alias=True, exclude_none=True
    )
    return {"json": json.dumps(envelope | encoded if envelope else encoded)}


for line in sys.stdin:
    question = json.loads(line)
    print(json.dumps(answer(question["type"], question["json"])))
