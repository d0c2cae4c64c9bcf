"""Answers the questions on standard input."""

import json
import sys
from functools import cache
from importlib import import_module
from typing import Any

from pydantic import TypeAdapter, ValidationError


@cache
def adapter(schema: str, name: str) -> TypeAdapter[Any]:
    return TypeAdapter(getattr(import_module(schema), name))


def answer(codec: TypeAdapter[Any], text: str, from_text: bool) -> dict[str, str]:
    try:
        if from_text:
            value = codec.validate_json(text)
        else:
            value = codec.validate_python(json.loads(text))
    except ValidationError as error:
        return {"error": str([each["loc"] for each in error.errors()])}
    encoded = codec.dump_json(value, warnings="error").decode()
    return {"json": encoded, "variant": type(value).__name__}


for question in map(json.loads, sys.stdin.buffer):
    codec = adapter(question["schema"], question["type"])
    # Pydantic has separate code for text and for Python objects.
    first, second = (answer(codec, question["json"], it) for it in (True, False))
    if first.get("json") != second.get("json"):
        sys.exit(f"text gives {first} but objects give {second} for {question}")
    print(json.dumps(first))
