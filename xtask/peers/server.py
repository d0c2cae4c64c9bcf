"""A sound server on the official Python SDK.

Usage: python server.py stdio|http
"""

from __future__ import annotations

import socket
import sys

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.types import (
    Completion,
    CompletionArgument,
    CompletionContext,
    PromptReference,
    ResourceTemplateReference,
)

CITIES = {"norway": ["oslo", "bergen"], "portugal": ["lisbon", "porto"]}
server = MCPServer("atlas")


@server.tool()
def add(left: int, right: int) -> int:
    """Adds two numbers."""
    return left + right


@server.prompt()
def visit(country: str, city: str) -> str:
    """Plans a visit."""
    return f"Plan a day in {city}, {country}."


@server.resource("atlas://{country}")
def cities(country: str) -> str:
    """Lists a country's cities."""
    return ", ".join(CITIES[country])


@server.completion()  # type: ignore[no-untyped-call, untyped-decorator]
async def complete(
    _reference: PromptReference | ResourceTemplateReference,
    argument: CompletionArgument,
    context: CompletionContext | None,
) -> Completion:
    chosen = (context and context.arguments) or {}
    names = CITIES.get(chosen.get("country", ""), []) if argument.name == "city" else list(CITIES)
    return Completion(values=[name for name in names if name.startswith(argument.value)])


def main(transport: str) -> None:
    if transport == "stdio":
        server.run()
        return
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    config = uvicorn.Config(server.streamable_http_app(), log_level="warning")
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    main(sys.argv[1])
