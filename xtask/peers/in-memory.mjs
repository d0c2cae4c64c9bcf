// Uses the manual's recipe for recording the TypeScript SDK's in-memory transport.
import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { recorded } from "./recorded.mjs";

const server = new McpServer({ name: "atlas", version: "1.0.0" });
server.registerTool("greet", { description: "Says hello." }, () => ({
  content: [{ type: "text", text: "Hello" }],
}));
const [clientSide, serverSide] = recorded(InMemoryTransport.createLinkedPair(), "typescript.jsonl");
await server.connect(serverSide);
const client = new Client({ name: "conformance", version: "1.0.0" });
await client.connect(clientSide);
await client.listTools();
await client.callTool({ name: "greet" });
await client.close();
