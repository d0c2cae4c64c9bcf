"""A server on the official Python SDK, which the checks of `init` and `check` edit and commit."""

from typing import Literal

from mcp.server.mcpserver import MCPServer

server = MCPServer("library")


@server.tool()
def find_books(query: str, sort: Literal["title", "author", "year"]) -> str:
    """Finds books in the catalogue."""
    return f'No book has "{query}", by {sort}.'


server.run()
