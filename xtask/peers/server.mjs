// A sound server on version 2 of the official TypeScript SDK.
// Usage: node server.mjs stdio|http
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";
import { localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { completable, createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

function atlas() {
  const server = new McpServer({ name: "atlas", version: "1.0.0" });
  const left = z.int().meta({ "x-mcp-header": "Left" });
  server.registerTool(
    "add",
    { description: "Adds two numbers.", inputSchema: z.object({ left, right: z.int() }) },
    ({ left, right }) => ({ content: [{ type: "text", text: String(left + right) }] }),
  );
  server.registerTool("count", { description: "Counts to three, slowly." }, async ({ mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    for (const progress of [1, 2, 3]) {
      if (progressToken !== undefined) {
        const params = { progressToken, progress, total: 3 };
        await mcpReq.notify({ method: "notifications/progress", params });
      }
      await setTimeout(200);
    }
    return { content: [{ type: "text", text: "done" }] };
  });
  const country = completable(z.string(), (typed) =>
    ["norway", "portugal"].filter((name) => name.startsWith(typed)),
  );
  server.registerPrompt(
    "visit",
    { description: "Plans a visit.", argsSchema: z.object({ country, city: z.string() }) },
    ({ country, city }) => ({
      messages: [{ role: "user", content: { type: "text", text: `Visit ${city}, ${country}.` } }],
    }),
  );
  return server;
}

if (process.argv[2] === "stdio") {
  serveStdio(atlas);
} else {
  const isAllowed = localhostOriginValidation();
  const handle = toNodeHandler(createMcpHandler(atlas));
  const listener = createServer((request, response) => {
    if (isAllowed(request, response)) void handle(request, response);
  }).listen(0, "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());
    console.log(`http://127.0.0.1:${port}/mcp`);
  });
}
