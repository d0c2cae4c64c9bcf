"""Calls a server's `echo` tool with the official Python client, without a handshake."""

import asyncio
import sys

from mcp import Client, StdioServerParameters


async def main(command: str, *args: str) -> None:
    server = StdioServerParameters(command=command, args=list(args))
    async with Client(server) as client:
        assert client.protocol_version >= "2026-07-28", client.protocol_version
        [tool] = (await client.list_tools()).tools
        result = await client.call_tool(tool.name, {"text": "hi"})
        print(tool.name, result.model_dump()["content"][0]["text"])


asyncio.run(main(*sys.argv[1:]))
