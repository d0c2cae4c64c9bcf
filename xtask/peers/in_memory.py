"""Uses the manual's recipe for recording the Python SDK's in-memory transport."""

import asyncio

from mcp import Client

from recorded import recorded
from server import server


async def main() -> None:
    async with Client(recorded(server, "python.jsonl")) as client:
        await client.list_tools()
        await client.call_tool("add", {"left": 1, "right": 2})


asyncio.run(main())
