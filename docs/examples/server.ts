// A stdio server with one tool, for every revision of the protocol. Its types come from
//   mcplumb gen 2026-07-28 --since 2024-11-05 --lenient --lang typescript --out lenient
import { createInterface } from "node:readline";
import type * as mcp from "./lenient/index.js";
import * as rpc from "./lenient/rpc.js";

const capabilities = { tools: {} };
const cache = { ttlMs: 0, cacheScope: "public" } as const;

function handle(id: rpc.Id, request: mcp.ClientRequest): object {
  switch (request.method) {
    case "initialize": {
      const asked = request.params.protocolVersion;
      const known = rpc.PROTOCOL_VERSIONS.find((it) => it === asked);
      return rpc.response<mcp.InitializeResult>(id, {
        protocolVersion: known ?? "2025-11-25",
        capabilities,
        serverInfo: { name: "echo", version: "1.0.0" },
      });
    }
    case "server/discover":
      return rpc.response<mcp.DiscoverResult>(id, {
        supportedVersions: [...rpc.PROTOCOL_VERSIONS],
        capabilities,
        ...cache,
      });
    case "tools/list":
      return rpc.response<mcp.ListToolsResult>(id, {
        tools: [{ name: "echo", inputSchema: { type: "object" } }],
        ...cache,
      });
    case "tools/call": {
      const text = String(request.params.arguments?.["text"] ?? "");
      return rpc.response<mcp.CallToolResult>(id, {
        content: [{ type: "text", text }],
      });
    }
    default:
      return rpc.errorResponse(id, {
        code: rpc.METHOD_NOT_FOUND,
        message: "Method not found",
      });
  }
}

function answer(line: string): object | undefined {
  try {
    const message = rpc.decodeMessage("client", line);
    if (message.kind !== "request") return undefined;
    return handle(message.id, message.request);
  } catch (error) {
    if (error instanceof rpc.DecodeError) return error.response();
    throw error;
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const response = answer(line);
  if (response) console.log(JSON.stringify(response));
}
