// Calls a slow tool with an official TypeScript client, and fails unless progress is streamed.
// Usage: node progress-client.mjs URL TOOL ARGUMENTS
import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url = "", name = "", args = "{}"] = process.argv.slice(2);
const requestInit = { headers: { Authorization: `Bearer ${process.env.TOKEN}` } };
const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit });
const client = new Client(
  { name: "conformance", version: "1.0.0" },
  { versionNegotiation: { mode: "auto" } },
);
await client.connect(transport);
await client.listTools();

/** @type {number[]} */
const times = [];
const onprogress = () => void times.push(performance.now());
await client.callTool({ name, arguments: JSON.parse(args) }, { onprogress });
assert(times.length >= 2, "the progress notifications were lost");
assert(performance.now() - (times[0] ?? 0) > 100, "the progress came only with the result");

await transport.terminateSession();
await client.close();
