"""Completes a journal entry with the official Python client, and prints what came of it.

Usage: python client.py COMMAND...
"""

import asyncio
import sys

from mcp import Client, StdioServerParameters
from mcp.types import PromptReference
from pydantic import ValidationError

QUESTIONS = [("reflect", "entry", "lisb"), ("summarize", "tag", "f")]


async def main(command: str, *args: str) -> None:
    async with Client(StdioServerParameters(command=command, args=list(args))) as client:
        await client.list_prompts()
        for prompt, argument, value in QUESTIONS:
            reference = PromptReference(type="ref/prompt", name=prompt)
            try:
                result = await client.complete(reference, {"name": argument, "value": value})
            except ValidationError:
                print("rejected")
            else:
                print(*result.completion.values)


asyncio.run(main(*sys.argv[1:]))
