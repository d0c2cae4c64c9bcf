// A server on the official TypeScript SDK, which the checks of `init` and `check` edit and commit.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "library", version: "1.0.0" });

server.registerTool(
  "find_books",
  {
    description: "Finds books in the catalogue.",
    inputSchema: {
      query: z.string(),
      sort: z.enum(["title", "author", "year"]),
    },
  },
  ({ query, sort }) => ({
    content: [{ type: "text", text: `No book has "${query}", by ${sort}.` }],
  }),
);

await server.connect(new StdioServerTransport());
