"""A stdio server with one tool, for every revision of the protocol. Its types come from

mcplumb gen 2026-07-28 --since 2024-11-05 --lenient --lang python --out lenient
"""

import sys
from typing import Any

import lenient as mcp
from lenient import rpc

CAPABILITIES = mcp.ServerCapabilities(tools=mcp.ServerCapabilitiesTools())


def handle(request: Any) -> Any:
    match request:
        case mcp.InitializeRequest(params=params):
            known = params.protocol_version in rpc.PROTOCOL_VERSIONS
            return mcp.InitializeResult(
                protocol_version=params.protocol_version if known else "2025-11-25",
                capabilities=CAPABILITIES,
                server_info=mcp.Implementation(name="echo", version="1.0.0"),
            )
        case mcp.DiscoverRequest():
            return mcp.DiscoverResult(
                supported_versions=rpc.PROTOCOL_VERSIONS,
                capabilities=CAPABILITIES,
                ttl_ms=0,
                cache_scope="public",
            )
        case mcp.ListToolsRequest():
            tool = mcp.Tool(
                name="echo", input_schema=mcp.ToolInputSchema(type="object")
            )
            return mcp.ListToolsResult(tools=[tool], ttl_ms=0, cache_scope="public")
        case mcp.CallToolRequest(params=params):
            text = str((params.arguments or {}).get("text", ""))
            return mcp.CallToolResult(content=[mcp.TextContent(text=text)])
    return None


def answer(line: str) -> rpc.Response | rpc.ErrorResponse | None:
    try:
        message = rpc.decode_message("client", line)
    except rpc.DecodeError as error:
        return error.response()
    if not isinstance(message, rpc.Request):
        return None
    if result := handle(message.request):
        return rpc.Response(message.id, result)
    return rpc.ErrorResponse(message.id, rpc.METHOD_NOT_FOUND, "Method not found")


for line in sys.stdin:
    if response := answer(line):
        print(response.to_json(), flush=True)
