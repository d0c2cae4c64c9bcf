// A server on the TypeScript SDK's low-level API, which sends whatever its handlers return.
import { randomBytes } from "node:crypto";

import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CompleteRequestSchema,
  ErrorCode,
  ListPromptsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";

const password = randomBytes(12).toString("hex");

/** Each argument has one fault. @type {Record<string, (typed: string) => unknown[]>} */
const completers = {
  integer: () => [{ value: 45, title: "Entry 45" }],
  many: () => Array.from({ length: 101 }, (_, index) => `item-${index}`),
  leak: () => [{ value: "db-7", title: `postgres://app:${password}@db.example.com/shop` }],
  byValue: (typed) =>
    [{ value: "py-3", title: "Snake language" }].filter(({ value }) => value.startsWith(typed)),
};

const server = new Server(
  { name: "faulty", version: "1.0.0" },
  { capabilities: { prompts: {}, completions: {} } },
);
server.setRequestHandler(ListPromptsRequestSchema, () => ({
  prompts: Object.keys(completers).map((name) => ({ name, arguments: [{ name }] })),
}));
server.setRequestHandler(CompleteRequestSchema, ({ params: { argument } }) => {
  const complete = completers[argument.name];
  if (!complete) throw new McpError(ErrorCode.InvalidParams, "Unknown prompt");
  return { completion: { values: complete(argument.value) } };
});
await server.connect(new StdioServerTransport());
